//! The work that a browser keeps between visits.

use serde::{Deserialize, Serialize};

use crate::{Files, Workspace};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    pub workspace: Workspace,
    /// The rules as they were loaded, which Compare holds the present ones against.
    pub baseline: Files,
    /// Whether there is anything here that no example or link could bring back.
    pub edited: bool,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    work: T,
}

impl Saved {
    pub fn encode(&self) -> String {
        serde_json::to_string(&Versioned { version: VERSION, work: self }).unwrap_or_default()
    }

    pub fn decode(text: &str) -> Result<Self, String> {
        const DAMAGED: &str = "it is damaged";
        let header: Versioned<serde::de::IgnoredAny> = serde_json::from_str(text).map_err(|_| DAMAGED)?;
        if header.version != VERSION {
            return Err("it was saved by a newer playground".into());
        }
        let Versioned::<Self> { work, .. } = serde_json::from_str(text).map_err(|_| DAMAGED)?;
        work.workspace.check()?;
        Ok(work)
    }
}
