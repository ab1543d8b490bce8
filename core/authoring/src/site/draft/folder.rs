//! The files that a site is worked out from, and their paths.

use core::cell::RefCell;

use allot_base::prelude::*;
use allot_base::source::is_template;

/// Words in the path of a file that is not the one in production.
const SIDE_WORDS: [&str; 16] = [
    "dev",
    "devel",
    "development",
    "test",
    "tests",
    "testing",
    "stage",
    "staging",
    "sample",
    "samples",
    "example",
    "examples",
    "doc",
    "docs",
    "old",
    "backup",
];

pub struct Folder<'a> {
    paths: Vec<String>,
    read: &'a dyn Fn(&str) -> Option<String>,
    texts: RefCell<OrderedMap<String, Option<Rc<str>>>>,
}

impl<'a> Folder<'a> {
    /// `paths` are all its files, relative to it and with `/` between their parts. `read` is asked for the text of
    /// those that may matter, and of files outside it that they name.
    pub fn new(mut paths: Vec<String>, read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        paths.sort();
        Self { paths, read, texts: RefCell::default() }
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.binary_search_by(|known| known.as_str().cmp(path)).is_ok()
    }

    pub(super) fn text(&self, path: &str) -> Option<Rc<str>> {
        self.texts.borrow_mut().entry(path.into()).or_insert_with(|| (self.read)(path).map(Rc::from)).clone()
    }

    /// The YAML files and templates whose text passes the test.
    pub(super) fn yaml_where(&self, test: impl Fn(&str) -> bool) -> Vec<String> {
        let passes = |path: &&str| is_yaml(path) && self.text(path).is_some_and(|text| test(&text));
        self.paths().filter(passes).map(String::from).collect()
    }
}

pub(super) fn is_yaml(path: &str) -> bool {
    [".yml", ".yaml"].iter().any(|ending| untemplated(path).ends_with(ending))
}

/// The name that a template has once it is rendered.
pub(super) fn untemplated(path: &str) -> &str {
    path.rsplit_once('.').filter(|_| is_template(path)).map_or(path, |(rest, _)| rest)
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `path` as seen from `folder`, in its shortest spelling.
pub(super) fn join(folder: &str, path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    let (root, folder) = if path.starts_with('/') { ("/", "") } else { ("", folder) };
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// Whether the path is that of a trial server, a test or a sample.
pub(super) fn is_aside(path: &str) -> bool {
    let mut words = path.split(|character: char| !character.is_ascii_alphabetic());
    words.any(|word| SIDE_WORDS.iter().any(|side| side.eq_ignore_ascii_case(word)))
}

/// By lines, so that it works on a template too.
pub(super) fn has_top_key(text: &str, keys: &[&str]) -> bool {
    text.lines().any(|line| line.split_once(':').is_some_and(|(key, _)| keys.contains(&key)))
}

/// Whether it has a section of rules. In Ansible's and Ephemeris's files, the same keys hold lists.
pub fn is_rule_file(text: &str) -> bool {
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')).collect();
    lines.iter().enumerate().any(|(index, line)| {
        has_top_key(line, &["global", "tools", "users", "roles", "destinations"])
            && !line.contains('[')
            && lines.get(index + 1).is_none_or(|next| !next.trim_start().starts_with('-'))
    })
}

/// Whether `text` has this file name, and not just a longer one that holds it.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    let is_of_name = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    text.match_indices(name)
        .any(|(at, _)| !text[..at].ends_with(is_of_name) && !text[at + name.len()..].starts_with(is_of_name))
}
