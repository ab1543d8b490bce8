//! A job as its format gives it, or why its row cannot be used.

use allot_base::prelude::*;

use super::doubt::Doubt;
use super::records::{Asker, Ending};

/// A job as its format gives it. Sizes are bytes.
#[derive(Default)]
pub(super) struct Entry {
    pub submitted: Time,
    pub input: Option<f64>,
    pub peak: Option<f64>,
    /// Where `peak` is only that of the job's largest part: the sum of the parts, whose peaks need not have coincided.
    pub summed_peak: Option<f64>,
    pub allocated: Option<f64>,
    pub gpu_peak: Option<f64>,
    pub seconds: Option<f64>,
    pub cores: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub ending: Ending,
    pub asker: Asker,
    pub doubts: Vec<Doubt>,
    pub queued: Queued,
}

/// What only a scheduler records of a job.
#[derive(Default)]
pub(super) struct Queued {
    /// When nothing but the queue held it back any more, if that is later than its submission.
    pub eligible: Option<u32>,
    pub started: Option<u32>,
    pub never_started: bool,
    /// Seconds.
    pub limit: Option<f64>,
    pub timed_out: bool,
    pub nodes: Option<f64>,
    pub is_spread: bool,
    /// On each node, as are the GPUs. It may have been given more.
    pub asked_cores: Option<f64>,
    pub gpus: Option<f64>,
    pub has_shards: bool,
    pub gpu_type: Option<Str>,
    pub user: Option<Str>,
    pub account: Option<Str>,
    pub queue: Option<Str>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Time {
    #[default]
    Missing,
    Known(u32),
    Unreadable(Str),
}

impl Time {
    pub fn known(self) -> Option<u32> {
        if let Self::Known(time) = self { Some(time) } else { None }
    }
}

/// Why a row cannot be used.
#[derive(Clone)]
pub(super) struct Unusable {
    pub reason: String,
    pub example: Option<String>,
    /// Set if the tool's other jobs could mislead without this one.
    pub doubt: Option<Doubt>,
}

impl Unusable {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), example: None, doubt: None }
    }

    pub fn showing(reason: impl Into<String>, example: &str) -> Self {
        let visible = example.chars().map(|next| if next.is_control() { ' ' } else { next });
        Self { reason: reason.into(), example: Some(visible.take(60).collect()), doubt: None }
    }

    pub fn casting(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..self }
    }

    pub fn total() -> Self {
        Self::new("the row is a spreadsheet's total")
    }

    pub fn unfinished(state: &str) -> Self {
        Self::showing("the job had not finished", state)
    }
}

/// The rows that one job came from.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub file: usize,
    pub line: u64,
    pub rows: u64,
}
