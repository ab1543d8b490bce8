//! What was removed or replaced. The browser keeps it, so that it can be brought back after a reload.

use std::rc::Rc;

use crate::document::Document;
use crate::work::Work;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Thing {
    Work(Work),
    File(Document),
    Job(Rc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shelved {
    pub thing: Thing,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
}

/// The newest first.
pub type Shelf = Vec<Rc<Shelved>>;

impl Thing {
    /// Whether `work` has this just as it is here.
    pub fn is_in(&self, work: &Work) -> bool {
        match self {
            Self::Work(own) => own.workspace.without_ids() == work.workspace.without_ids(),
            Self::File(own) => work.workspace.named(&own.name).is_some_and(|file| file.text == own.text),
            Self::Job(own) => *own == work.workspace.job,
        }
    }
}

/// Gives up the oldest single file or job, and whole work only when there is none of those. False if it is empty.
pub fn make_room(shelf: &mut Shelf) -> bool {
    let oldest = shelf.iter().skip(1).rposition(|shelved| !matches!(shelved.thing, Thing::Work(_))).map(|at| at + 1);
    oldest.or(shelf.len().checked_sub(1)).map(|index| shelf.remove(index)).is_some()
}
