//! What the user may set about a replay.

use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Scheduler {
    /// Slurm's: in order, but a later job may go first if it delays no earlier one.
    #[default]
    Backfill,
    /// HTCondor's and Kubernetes': any job starts as soon as some node has room.
    FirstFit,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub scheduler: Scheduler,
    /// Slurm's `bf_interval`, in seconds. By default it is told from the history's start times.
    pub backfill_interval: Option<u32>,
    /// More machines of a node type, each as `NAME=COUNT`.
    pub add: Vec<String>,
    /// Fewer, each as `NAME=COUNT`, or as `NAME` for all of them.
    pub drain: Vec<String>,
    /// Jobs come this many times as fast.
    pub load: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { scheduler: Scheduler::default(), backfill_interval: None, add: Vec::new(), drain: Vec::new(), load: 1.0 }
    }
}

impl Options {
    /// Says which option is out of range, and what would do.
    pub fn check(&self) -> Result<(), (String, String)> {
        if !(0.01..=100.0).contains(&self.load) {
            return Err((
                format!("the load must be from 0.01 to 100, not {}", self.load),
                "1.5 is half as many jobs again".into(),
            ));
        }
        match self.backfill_interval {
            Some(seconds) if !(1..=10_800).contains(&seconds) => Err((
                format!("the backfill interval must be from 1 to 10800 seconds, not {seconds}"),
                "Slurm's default is 30".into(),
            )),
            Some(_) if self.scheduler == Scheduler::FirstFit => {
                Err(("first fit has no backfill interval".into(), "leave it out".into()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn changes_anything(&self) -> bool {
        *self != self.without_changes()
    }

    pub(super) fn without_changes(&self) -> Self {
        Self { scheduler: self.scheduler, backfill_interval: self.backfill_interval, ..Self::default() }
    }
}
