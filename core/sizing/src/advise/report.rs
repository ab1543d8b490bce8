//! The advice as data. Memory is in GiB throughout.

use allot_base::prelude::*;
use allot_model::job::Job;
use serde::Serialize;

use super::entry::Entry;
use super::formula::Formula;
use super::options::Options;
use crate::history::FileSummary;
use crate::simulate;
use crate::wording::short_name;

/// A cut by this factor, or more, is flagged for a second look.
pub(super) const LARGE_CUT: f64 = 3.0;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AdviceReport"))]
pub struct Report {
    /// Of this document's form.
    pub version: u32,
    pub options: Options,
    pub files: Vec<FileSummary>,
    /// Largest saving first; those that are left alone come last.
    pub tools: Vec<ToolAdvice>,
    /// The advice on the very jobs that it was made from, which flatters it.
    pub expected: Tally,
    pub backtest: Backtest,
    pub later: Option<Later>,
    pub notes: Vec<String>,
    /// What was given and not used, where the history names its jobs' owners. The most idle memory comes first.
    pub users: Vec<Waste>,
    pub accounts: Vec<Waste>,
    /// Where the nodes are known.
    pub waiting: Option<Waiting>,
}

/// One user's or account's jobs, as they ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Waste {
    pub name: Str,
    pub jobs: u64,
    pub gib_hours: f64,
    /// Above each job's peak.
    pub idle_gib_hours: f64,
    pub core_hours: f64,
    pub idle_core_hours: f64,
    /// The sum of the time limits.
    pub limit_hours: f64,
    pub unused_limit_hours: f64,
}

/// The history replayed without the advice and with it. These are the jobs that it was made from, which flatters it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Waiting {
    pub now: simulate::Waits,
    pub advised: simulate::Waits,
    pub accuracy: Option<simulate::Accuracy>,
    /// The same in sentences.
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
}

/// How long some jobs ran and might have run, and how many of them run out of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TimeTally {
    pub jobs: u64,
    pub hours_run: f64,
    pub hours_now: f64,
    pub hours_advised: f64,
    pub timed_out_now: u64,
    pub timed_out_advised: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Cut,
    Raise,
    /// What the tool gets now is not known.
    Set,
    Keep,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ToolAdvice {
    /// Its id, without a version.
    pub tool: Str,
    /// Its short name, with its versions if this is not for all.
    pub label: String,
    /// Which versions this is for, unless it is for all.
    pub versions: Option<String>,
    /// The key of its entry in the rule file.
    pub pattern: String,
    pub jobs: u64,
    /// Jobs that ran out of memory.
    pub killed: u64,
    /// Jobs that reached their limit and succeeded.
    pub at_limit: u64,
    pub largest_peak: Option<f64>,
    /// What happens to its memory, and why.
    pub action: Action,
    pub reason: String,
    /// The median over its latest jobs.
    pub mem_now: Option<f64>,
    /// The same under the advice.
    pub mem: Option<f64>,
    /// The advice as rule code.
    pub mem_rule: Option<String>,
    pub formula: Option<Formula>,
    /// What the peaks call for, before the floor and rounding.
    pub raw: Option<Formula>,
    pub large_cut: bool,
    pub cores_now: Option<f64>,
    pub cores: Option<f64>,
    /// For each card.
    pub gpu_mem: Option<f64>,
    /// Seconds.
    pub walltime_now: Option<f64>,
    pub walltime: Option<f64>,
    pub expected: Tally,
    /// What the bare figures do not say.
    pub remarks: Vec<String>,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dots: Vec<Dot>,
    /// Whether it is left alone because its history may mislead.
    #[serde(skip)]
    pub(super) is_in_doubt: bool,
    #[serde(skip)]
    pub(super) entry: Entry,
    #[serde(skip)]
    pub(super) ids: Vec<Str>,
    /// Jobs, with the memory and cores that the rules give them once the advice is on top.
    #[serde(skip)]
    pub(super) probes: Vec<(Rc<Job>, f32, f32)>,
    /// The time limits of the same, if one is advised.
    #[serde(skip)]
    pub(super) probe_walltimes: Vec<Option<u64>>,
}

/// What some jobs cost, with retries charged, and how many of them fail at the first try.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tally {
    pub jobs: u64,
    pub gib_hours_now: f64,
    pub gib_hours_advised: f64,
    pub failed_now: u64,
    pub failed_advised: u64,
}

/// The same method, given only each tool's older jobs and tried on its newer ones.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Backtest {
    pub fitted_percent: u64,
    pub tools_changed: u64,
    #[serde(flatten)]
    pub compared: Tally,
    /// The jobs whose present allocation is not known.
    pub without_baseline: Tally,
    /// The jobs that fail only under the advice; at most 1,000.
    pub failures: Vec<Failure>,
    /// The jobs that have a time limit.
    pub walltime: TimeTally,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "BacktestFailure"))]
pub struct Failure {
    pub tool: Str,
    pub submitted: Option<String>,
    pub needed: f64,
    pub advised: f64,
}

/// The tools that were cut or raised, in a later history.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Later {
    pub files: Vec<FileSummary>,
    pub expected: Tally,
    /// What the later jobs would have got before, against what they really got.
    pub achieved: Tally,
    /// The same, against what the advice gives them.
    pub replayed: Tally,
    pub tools: Vec<LaterTool>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LaterTool {
    pub tool: Str,
    pub versions: Option<String>,
    pub expected: Tally,
    pub achieved: Tally,
    pub replayed: Tally,
    /// Whether most of the later jobs got what was advised.
    pub in_use: bool,
}

/// One job, for a plot.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Dot {
    /// Its place among the tool's jobs, oldest first, from 1.
    pub number: u64,
    pub input: Option<f32>,
    /// For a job that was killed, its limit.
    pub peak: f32,
    pub killed: bool,
    pub now: Option<f32>,
    pub advised: Option<f32>,
}

impl ToolAdvice {
    pub fn changes_anything(&self) -> bool {
        self.entry.changes_anything()
    }
}

pub(super) fn label(tool: &str, versions: Option<&str>) -> String {
    format!("{}{}", short_name(tool), versions.map_or(String::new(), |versions| format!(" ({versions})")))
}
