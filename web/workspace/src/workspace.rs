//! The files and the job: all that a link or an example holds.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::document::{Document, Files, Id, Kind, is_default};
use crate::site::Site;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    /// By kind, and each kind in load order.
    pub files: Rc<[Document]>,
    /// The job document, as YAML.
    pub job: Rc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub site: Site,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { files: Rc::default(), job: "tool: my_tool\n".into(), site: Site::default() }
    }
}

impl Workspace {
    /// More files than any site has.
    pub const MAX_FILES: usize = 200;

    pub fn get(&self, id: Id) -> Option<&Document> {
        self.files.iter().find(|file| file.id == id)
    }

    pub fn named(&self, name: &str) -> Option<&Document> {
        self.files.iter().find(|file| *file.name == *name)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Document> {
        self.files.iter().filter(move |file| file.kind == kind)
    }

    pub fn rules(&self) -> Files {
        self.all(Kind::Rules).map(Document::file).collect()
    }

    /// The files of variables, as the JSON in which the engine takes them.
    pub fn variables(&self) -> Rc<str> {
        let files: Files = self.all(Kind::Variables).map(Document::file).collect();
        serde_json::to_string(&files).unwrap_or_default().into()
    }

    /// The same, as it is outside this browser.
    pub fn without_ids(&self) -> Self {
        self.with_each(|file| file.id = Id::default())
    }

    /// The same, as it is saved and shared.
    pub(crate) fn kept(&self) -> Self {
        Self { site: self.site.kept(), ..self.clone() }
    }

    /// The same, as an example.
    pub fn made_up(&self) -> Self {
        self.with_each(|file| file.made_up = true)
    }

    pub(crate) fn with_each(&self, change: impl FnMut(&mut Document)) -> Self {
        let mut changed = self.clone();
        changed.edit(|files| files.iter_mut().for_each(change));
        changed
    }

    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut Vec<Document>)) {
        let mut files = self.files.to_vec();
        change(&mut files);
        let of_kind = |kind| files.iter().filter(move |file| file.kind == kind).cloned();
        self.files = Kind::ALL.into_iter().flat_map(of_kind).collect();
    }

    pub(crate) fn edit_file(&mut self, id: Id, change: impl FnOnce(&mut Document)) {
        self.edit(|files| files.iter_mut().find(|file| file.id == id).map_or((), change));
    }

    /// Why it cannot be opened, if it cannot.
    pub(crate) fn check(&self) -> Result<(), String> {
        // The first version had its tests and its variables beside that many.
        if self.all(Kind::Rules).count() > Self::MAX_FILES || self.files.len() > Self::MAX_FILES + 2 {
            return Err(format!("it holds more than {} files", Self::MAX_FILES));
        }
        let is_repeat =
            |(index, file): &(usize, &Document)| self.files[..*index].iter().any(|other| other.name == file.name);
        match self.files.iter().enumerate().find(is_repeat) {
            Some(_) => Err("two of its files have the same name".into()),
            None => Ok(()),
        }
    }
}
