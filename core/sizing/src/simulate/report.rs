//! A replay's results as data. Times are in seconds throughout.

use allot_base::prelude::*;
use serde::Serialize;

use super::options::Scheduler;
use crate::history::FileSummary;

pub(super) const LEFT_OUT: [&str; 6] = [
    "fair share and other priorities: jobs are taken in order of arrival",
    "dependencies: a job comes when it really became eligible, however early those before it end",
    "reservations, preemption, node features and limits on accounts",
    "other people's jobs, and any that were running or waiting when the history begins",
    "that a job's run time changes with its cores, or with the node that it gets",
    "that people submit more when they wait less",
];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "QueueReport"))]
#[non_exhaustive]
pub struct Report {
    /// Of this document's form.
    pub version: u32,
    pub files: Vec<FileSummary>,
    pub scheduler: Scheduler,
    pub backfill_interval: Option<u32>,
    /// With the rules and the what-if.
    pub simulated: Outcome,
    /// With the old rules; or else without the what-if; or else as the jobs were submitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Outcome>,
    /// From `baseline` to `simulated`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// What really happened, where the history has start times.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<Accuracy>,
    pub warnings: Vec<String>,
    /// What the model does not have.
    pub left_out: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Waits {
    /// The jobs that ran.
    pub jobs: u64,
    pub mean_wait: f64,
    pub median_wait: u32,
    pub p95_wait: u32,
}

/// One replay.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "QueueOutcome"))]
#[non_exhaustive]
pub struct Outcome {
    /// Such as "Old rules".
    pub label: String,
    #[serde(flatten)]
    pub waits: Waits,
    /// From the first arrival to the last end.
    pub span: u64,
    #[serde(rename = "use")]
    pub used: Use,
    /// Of idle cards on machines that had too few cores or too little memory left for any job that wants one.
    pub stranded_gpu_hours: f64,
    /// Tries that were killed. Each is tried again with double.
    pub killed_for_memory: u64,
    pub killed_for_time: u64,
    /// The one that waits longest in all comes first, here and in `tools`.
    pub queues: Vec<Group>,
    pub tools: Vec<Group>,
    pub never_started: Vec<NeverStarted>,
    pub timeline: Timeline,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "WaitGroup"))]
#[non_exhaustive]
pub struct Group {
    pub name: Str,
    #[serde(flatten)]
    pub waits: Waits,
}

/// The share that was given out, over the whole span. It is null where there are none, or their number is not known.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "MachineUse"))]
#[non_exhaustive]
pub struct Use {
    pub cores: Option<f64>,
    pub mem: Option<f64>,
    pub gpus: Option<f64>,
}

/// The jobs that cannot run, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NeverStarted {
    pub reason: Str,
    pub jobs: u64,
    /// That of the first of them.
    pub tool: Str,
}

/// Means over each `step` from the first arrival: the number of jobs that wait, and the shares that are in use.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Timeline {
    pub step: u64,
    pub waiting: Vec<f64>,
    pub cores: Vec<f64>,
    pub mem: Vec<f64>,
    pub gpus: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "RecordedWaits"))]
#[non_exhaustive]
pub struct Recorded {
    #[serde(flatten)]
    pub waits: Waits,
    pub span: u64,
}

/// The jobs replayed as they ran, beside what they really waited.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Accuracy {
    /// Those that have a wait in both.
    pub jobs: u64,
    pub recorded_wait: f64,
    pub mean_wait: f64,
    pub span: u64,
    /// Of the mean wait, as a share: -0.1 is a tenth too low. Null if no job really waited.
    pub error: Option<f64>,
    /// Jobs that really ran, and cannot start on these nodes.
    pub lost: u64,
    pub is_trusted: bool,
}

/// Over the jobs that ran in both replays. Each list has those that gain most first, and those that lose most last.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "WaitChanges"))]
#[non_exhaustive]
pub struct Changes {
    pub jobs: u64,
    pub sooner: u64,
    pub later: u64,
    pub tools: Vec<Change>,
    pub users: Vec<Change>,
    pub accounts: Vec<Change>,
}

/// A mean wait that differs by at least a tenth, and ten seconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "WaitChange"))]
#[non_exhaustive]
pub struct Change {
    pub name: Str,
    pub jobs: u64,
    pub old_wait: f64,
    pub new_wait: f64,
}
