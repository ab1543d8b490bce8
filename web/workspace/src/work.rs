//! A workspace with what is known of where it came from, and the joining of two changes to it.

use std::rc::Rc;

use allot_core::Str;
use serde::{Deserialize, Serialize};

use crate::document::{Document, Id, Kind, parse};
use crate::workspace::Workspace;

/// A job history, which the page holds by number for the workers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldFile {
    pub number: u32,
    pub name: Rc<str>,
    #[serde(skip)]
    pub made_up: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// New whenever the whole is replaced.
    pub id: Id,
    pub workspace: Workspace,
    /// The files as they were loaded, which Compare holds the present ones against.
    pub baseline: Rc<[Document]>,
    /// The example that this began as, until it leaves or the user keeps it as their own.
    pub example: Option<Workspace>,
    /// Neither saved nor shared.
    pub histories: Rc<[HeldFile]>,
}

impl Work {
    pub fn as_loaded(&self) -> Workspace {
        Workspace { files: self.baseline.clone(), ..self.workspace.clone() }
    }

    /// Whether there is anything here that the list of examples could not bring back.
    pub fn is_worth_keeping(&self) -> bool {
        self.workspace != self.example.clone().unwrap_or_default()
    }

    pub fn has_made_up_rules(&self) -> bool {
        self.workspace.all(Kind::Rules).any(|file| file.made_up)
    }

    /// Whether the job is still an example's. It is the user's own once it names another tool.
    pub(crate) fn has_made_up_job(&self) -> bool {
        self.example.as_ref().is_some_and(|example| tool_of(&example.job) == tool_of(&self.workspace.job))
    }

    /// Whether anything that would leave with the example has been changed.
    pub(crate) fn has_edited_example(&self) -> bool {
        self.example.as_ref().is_some_and(|example| {
            !self.workspace.files.iter().filter(|file| file.made_up).eq(&*example.files)
                || (self.has_made_up_job() && example.job != self.workspace.job)
        })
    }

    pub(crate) fn real_histories(&self) -> Rc<[HeldFile]> {
        self.histories.iter().filter(|held| !held.made_up).cloned().collect()
    }

    pub(crate) fn edit_baseline(&mut self, change: impl FnOnce(&mut Vec<Document>)) {
        let mut loaded = self.as_loaded();
        loaded.edit(change);
        self.baseline = loaded.files;
    }

    /// `self` with both the change that led to `one` and the change that led to `other`, unless they touch the same.
    pub(crate) fn merge(&self, one: &Self, other: &Self) -> Option<Self> {
        if let Some(only) = changed(self, one, other) {
            return Some(only.clone());
        }
        if (one.id, other.id) != (self.id, self.id) {
            return None;
        }
        let workspace = Workspace {
            files: merge_files(&self.workspace.files, &one.workspace.files, &other.workspace.files)?,
            job: changed(&self.workspace.job, &one.workspace.job, &other.workspace.job)?.clone(),
            site: changed(&self.workspace.site, &one.workspace.site, &other.workspace.site)?.clone(),
        };
        workspace.check().ok()?;
        // Files that were added to an example that the user kept must not end up in one that is to leave.
        let example = [one, other].iter().all(|work| work.example == self.example).then(|| self.example.clone())?;
        Some(Self {
            id: self.id,
            workspace,
            baseline: merge_files(&self.baseline, &one.baseline, &other.baseline)?,
            example,
            histories: changed(&self.histories, &one.histories, &other.histories)?.clone(),
        })
    }
}

fn tool_of(job: &str) -> Option<Str> {
    let job = parse(job)?;
    job.get("tool").map(|tool| tool.get("id").unwrap_or(tool).key_text())
}

/// Whichever of the two is not `base`, unless they differ from it and from each other.
fn changed<T: PartialEq>(base: T, one: T, other: T) -> Option<T> {
    if one == base { Some(other) } else { (other == base || other == one).then_some(one) }
}

fn merge_files(base: &[Document], one: &[Document], other: &[Document]) -> Option<Rc<[Document]>> {
    let find = |files: &[Document], id: Id| files.iter().find(|file| file.id == id).cloned();
    let is_in_all = |id: &Id| [base, one, other].iter().all(|files| find(files, *id).is_some());
    let order = |files: &[Document]| files.iter().map(|file| file.id).filter(is_in_all).collect::<Vec<_>>();
    let is_ones_order = changed(order(base), order(one), order(other))? == order(one);
    let (leading, following) = if is_ones_order { (one, other) } else { (other, one) };
    let mut ids: Vec<Id> = leading.iter().map(|file| file.id).collect();
    let mut next = 0;
    for file in following {
        next = ids.iter().position(|id| *id == file.id).unwrap_or_else(|| {
            ids.insert(next, file.id);
            next
        }) + 1;
    }
    let files = ids.into_iter().map(|id| changed(find(base, id), find(one, id), find(other, id)));
    let files: Vec<_> = files.collect::<Option<_>>()?;
    let mut merged = Workspace::default();
    merged.edit(|all| all.extend(files.into_iter().flatten()));
    Some(merged.files)
}
