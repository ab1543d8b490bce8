//! What the playground works on, and the forms in which it is kept and shared. Nothing here needs a browser.

pub mod job;
pub mod link;
pub mod saved;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: Rc<str>,
    pub text: Rc<str>,
}

/// Rule files in load order.
pub type Files = Rc<[File]>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    pub files: Files,
    /// The job document, as YAML.
    pub job: Rc<str>,
    /// A test suite, as YAML.
    #[serde(default)]
    pub tests: Rc<str>,
    /// The variables of Jinja templates, as YAML.
    #[serde(default)]
    pub variables: Rc<str>,
}

/// `wanted`, or the first of `wanted` with `-2`, `-3` and so on before its extensions that no file has.
/// Places name their file, so two files must never share a name.
pub fn unused_name(files: &[File], wanted: &str) -> Rc<str> {
    let wanted = if wanted.trim().is_empty() { "rules.yml" } else { wanted.trim() };
    let (stem, extensions) = wanted.split_at(wanted.find('.').unwrap_or(wanted.len()));
    let mut name = wanted.to_owned();
    let mut copy = 1;
    while files.iter().any(|file| *file.name == name) {
        copy += 1;
        name = format!("{stem}-{copy}{extensions}");
    }
    name.into()
}

impl Workspace {
    /// More files than any site has, and few enough to show as tabs.
    pub const MAX_FILES: usize = 200;

    fn check(&self) -> Result<(), String> {
        if self.files.len() > Self::MAX_FILES {
            return Err(format!("it holds more than {} files", Self::MAX_FILES));
        }
        let is_repeat =
            |(index, file): &(usize, &File)| self.files[..*index].iter().any(|other| other.name == file.name);
        match self.files.iter().enumerate().find(is_repeat) {
            Some(_) => Err("two of its files have the same name".into()),
            None => Ok(()),
        }
    }
}
