//! What waits to enter the work: files on their way in, and a link or an example that would replace it.

use std::rc::Rc;

use allot_workspace::adding::{Answers, Incoming};
use allot_workspace::{File, HeldFile, Id, Workspace};
use serde::Deserialize;

#[derive(Clone, Default, PartialEq)]
pub struct Intake {
    pub loading: Vec<Loading>,
    pub waiting: Vec<Incoming>,
    /// The answers so far, while the user is being asked.
    pub answers: Option<Answers>,
}

/// A file that is being fetched.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Loading {
    pub number: u32,
    pub address: String,
    pub bytes: f64,
}

#[derive(Clone, PartialEq)]
pub struct Offer {
    /// As in "Opening NAME".
    pub name: Rc<str>,
    pub workspace: Workspace,
    pub is_example: bool,
    pub history: Option<HeldFile>,
    pub origin: Option<Origin>,
}

/// The folder or the server that a site came from.
#[derive(Clone, Default, PartialEq)]
pub struct Origin {
    /// What the page knows it by.
    pub number: u32,
    /// The work that it was opened as.
    pub work: Id,
    /// The files that can be saved there, with the text that they have there.
    pub files: Vec<File>,
    pub histories: Vec<HeldFile>,
    pub notes: Vec<String>,
}
