//! What a whole site has besides the files that are edited.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::document::{File, Files};

/// Of tools, in a link or in the browser's storage, which holds about five times this in all.
const MOST_KEPT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    /// The tools' XML with its macros, listings and lock files.
    pub tools: Files,
    /// What the live host would say, for every job, as JSON.
    pub answers: Option<Rc<str>>,
    /// How many files of tools there were, if they were too large to keep.
    pub tools_left_out: usize,
}

impl Site {
    /// As it is saved and shared.
    pub fn kept(&self) -> Self {
        match self.tools.iter().map(|file| file.text.len()).sum::<usize>() > MOST_KEPT_BYTES {
            true => Self { tools: Files::default(), tools_left_out: self.tools.len(), ..self.clone() },
            false => self.clone(),
        }
    }

    /// It takes the place of one of its name.
    pub(crate) fn put_tool(&mut self, new: File) {
        self.tools = self.tools.iter().filter(|old| old.name != new.name).cloned().chain([new.clone()]).collect();
    }
}
