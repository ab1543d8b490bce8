//! A script or config, and stretches of it.

use core::ops::Range;

use allot_base::prelude::*;

pub struct File {
    pub path: String,
    pub text: String,
}

impl File {
    pub fn new(path: &str, text: &str) -> Rc<Self> {
        Rc::new(Self {
            path: path.into(),
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
        })
    }

    /// `path:line`.
    pub fn place(&self, at: usize) -> String {
        format!("{}:{}", self.path, 1 + self.text.bytes().take(at).filter(|byte| *byte == b'\n').count())
    }

    /// The path of a file that this one includes.
    pub fn beside(&self, path: &str) -> String {
        let folder = if path.starts_with('/') { "" } else { self.path.trim_end_matches(|letter| letter != '/') };
        Self::tidy_path(&format!("{folder}{path}"))
    }

    pub fn tidy_path(path: &str) -> String {
        let mut parts: Vec<&str> = Vec::new();
        for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
                parts.push(part);
            }
        }
        format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
    }
}

#[derive(Clone)]
pub struct Excerpt {
    pub file: Rc<File>,
    pub bytes: Range<usize>,
}

impl Excerpt {
    pub fn text(&self) -> &str {
        self.file.text.get(self.bytes.clone()).unwrap_or_default()
    }

    pub fn place(&self) -> String {
        self.file.place(self.bytes.start)
    }

    pub fn through(&self, last: &Self) -> Self {
        Self { file: self.file.clone(), bytes: self.bytes.start..last.bytes.end }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
    }
}
