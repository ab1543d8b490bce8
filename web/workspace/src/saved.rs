//! The forms in which a browser keeps the work, and the shelf, between visits.

use std::rc::Rc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::document::{Document, Id};
use crate::shelf::{Shelf, Shelved, Thing};
use crate::version1;
use crate::work::Work;
use crate::workspace::Workspace;

/// Version 2 had no `site` in its workspace.
const VERSION: u32 = 3;
const DAMAGED: &str = "it is damaged";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    work: T,
}

#[derive(Serialize, Deserialize)]
struct SavedWork {
    id: Id,
    workspace: Workspace,
    baseline: Vec<Loaded>,
    example: Option<Workspace>,
}

/// Storage is scarce, and most files are as they were loaded.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Loaded {
    Unchanged(Id),
    Was(Document),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedThing {
    Work(SavedWork),
    File(Document),
    Job(Rc<str>),
}

impl SavedWork {
    fn new(Work { id, workspace, baseline, example, .. }: &Work) -> Self {
        let loaded = |file: &Document| match workspace.get(file.id) {
            Some(present) if present == file => Loaded::Unchanged(file.id),
            _ => Loaded::Was(file.clone()),
        };
        let baseline = baseline.iter().map(loaded).collect();
        Self { id: *id, workspace: workspace.kept(), baseline, example: example.clone() }
    }

    fn open(self) -> Result<Work, String> {
        let Self { id, workspace, baseline, example } = self;
        workspace.check()?;
        let file = |loaded| match loaded {
            Loaded::Unchanged(id) => workspace.get(id).cloned().ok_or(DAMAGED),
            Loaded::Was(file) => Ok(file),
        };
        let baseline = baseline.into_iter().map(file).collect::<Result<Vec<_>, _>>()?.into();
        Ok(Work { id, workspace, baseline, example, histories: Rc::default() })
    }
}

fn write(work: impl Serialize) -> String {
    serde_json::to_string(&Versioned { version: VERSION, work }).unwrap_or_default()
}

fn read<T: DeserializeOwned>(text: &str) -> Result<Versioned<T>, String> {
    serde_json::from_str(text).map_err(|_| DAMAGED.into())
}

fn version_of(text: &str) -> Result<u32, String> {
    match read::<IgnoredAny>(text)?.version {
        version @ 1..=VERSION => Ok(version),
        _ => Err("it was saved by a newer playground".into()),
    }
}

pub fn encode(work: &Work) -> String {
    write(SavedWork::new(work))
}

/// The work, or why there is none, as the end of "Your saved work cannot be opened: ".
pub fn decode(text: &str) -> Result<Work, String> {
    if version_of(text)? > 1 {
        return read::<SavedWork>(text)?.work.open();
    }
    let work = Work::from(read::<version1::Saved>(text)?.work);
    work.workspace.check().map(|()| work)
}

pub fn encode_shelf(shelf: &Shelf) -> String {
    let saved = |shelved: &Rc<Shelved>| match &shelved.thing {
        Thing::Work(work) => (shelved.time, SavedThing::Work(SavedWork::new(work))),
        Thing::File(file) => (shelved.time, SavedThing::File(file.clone())),
        Thing::Job(job) => (shelved.time, SavedThing::Job(job.clone())),
    };
    write(shelf.iter().map(saved).collect::<Vec<_>>())
}

pub fn decode_shelf(text: &str) -> Result<Shelf, String> {
    version_of(text)?;
    let shelved = |(time, saved)| {
        let thing = match saved {
            SavedThing::Work(work) => Thing::Work(work.open()?),
            SavedThing::File(file) => Thing::File(file),
            SavedThing::Job(job) => Thing::Job(job),
        };
        Ok(Rc::new(Shelved { thing, time }))
    };
    read::<Vec<(u64, SavedThing)>>(text)?.work.into_iter().map(shelved).collect()
}
