//! The first form of links and saved work, in which the tests and the variables stood apart from the files.

use std::rc::Rc;

use serde::Deserialize;

use crate::document::{Document, File, Files, Id, Kind};
use crate::names;
use crate::work::Work;
use crate::workspace::Workspace;

/// The list of examples has this form too.
#[derive(Clone, Deserialize)]
pub struct Parts {
    files: Files,
    job: Rc<str>,
    #[serde(default)]
    tests: Rc<str>,
    #[serde(default)]
    variables: Rc<str>,
}

impl From<Parts> for Workspace {
    fn from(Parts { files, job, tests, variables }: Parts) -> Self {
        let rules = |File { name, text }: &File| Document::new(Kind::Rules, name, text);
        let mut files: Vec<_> = files.iter().map(rules).collect();
        for (kind, text) in [(Kind::Variables, variables), (Kind::Tests, tests)] {
            if !text.trim().is_empty() {
                files.push(Document::new(kind, &names::unused(&files, "", kind), &text));
            }
        }
        Self { files: files.into(), job, ..Self::default() }
    }
}

#[derive(Deserialize)]
pub(crate) struct Saved {
    workspace: Parts,
    baseline: Files,
    edited: bool,
}

impl From<Saved> for Work {
    fn from(Saved { workspace: parts, baseline, edited }: Saved) -> Self {
        let baseline = Workspace::from(Parts { files: baseline, ..parts.clone() });
        let workspace = Workspace::from(parts);
        // A file's name was its identity.
        let names: Vec<_> = workspace.files.iter().chain(&*baseline.files).map(|file| file.name.clone()).collect();
        // Unedited work came from an example or a link. It is taken for an edited example, so that the user is asked.
        let identify = |file: &mut Document| {
            file.id = Id(names.iter().position(|name| *name == file.name).unwrap_or_default() as u64 + 1);
            file.made_up = !edited;
        };
        let example = (!edited).then(|| Workspace { files: Rc::default(), ..workspace.clone() });
        let (workspace, baseline) = (workspace.with_each(identify), baseline.with_each(identify).files);
        Self { workspace, baseline, example, ..Self::default() }
    }
}
