//! What is kept of a history: its tools, their runs, and a summary of each file.

use allot_base::prelude::*;
use serde::Serialize;

use super::doubt::Doubt;
use super::names::Naming;
use crate::wording::count;

/// A peak of this share of the allocation, or more, was held down by the limit.
pub(super) const AT_LIMIT: f32 = 0.99;
pub(super) const LONGEST_RUN: f64 = 366.0 * 86_400.0;
/// An earlier time than this (1990) is only a counter.
pub(crate) const EARLIEST_TIME: u32 = 631_152_000;

/// The jobs of one tool, of all its versions.
#[derive(Clone, Debug, Default)]
pub struct ToolHistory {
    /// The tool's id, without a version at its end.
    pub name: Str,
    /// The full ids that its jobs ran under. Of names that are made anew for each job, it holds one.
    pub ids: Vec<Str>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// Jobs that succeeded before their memory was first sampled.
    pub too_brief: u32,
    /// The ways in which its next job may be named, besides `name`.
    pub namings: Vec<Naming>,
    /// The qualified names of a Nextflow process: one for each place from which it was called.
    pub callers: Vec<Str>,
    pub doubts: Vec<Doubt>,
    /// Its jobs that had a time limit, with a peak or without. Oldest first.
    pub timings: Vec<Timing>,
}

/// How long one job ran, and how long it might have, in seconds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timing {
    pub submitted: u32,
    pub seconds: f32,
    pub limit: f32,
    /// As in [`Run`].
    pub version: u16,
    pub has_succeeded: bool,
    pub has_timed_out: bool,
}

/// One job. An amount that the history lacks is NaN, which keeps this to 36 bytes.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// Seconds since the Unix epoch, or any other number that rises with time.
    pub submitted: u32,
    /// GiB, as are the next three.
    pub input: f32,
    pub peak: f32,
    pub allocated: f32,
    pub gpu_peak: f32,
    pub seconds: f32,
    pub cores: f32,
    pub cpu_seconds: f32,
    /// The position of its id in [`ToolHistory::ids`].
    pub version: u16,
    pub ending: Ending,
    pub asker: Asker,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Succeeded,
    /// It ran out of memory, so it needed more than it had.
    Killed,
    /// It stopped early for another reason, so it needed at least its peak.
    Failed,
    /// A signal ended it, or it vanished. That may be for memory or for time, so it justifies neither less memory nor more.
    MaybeKilled,
}

impl Ending {
    /// Whether the job neither succeeded nor is known to have run out of memory, so that its need is not known.
    pub(crate) fn is_inconclusive(self) -> bool {
        matches!(self, Self::Failed | Self::MaybeKilled)
    }
}

/// Who chose a job's allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Asker {
    #[default]
    Unknown,
    /// The site's rules, as in Galaxy.
    Rules,
    /// Whoever submitted it, as with `sbatch`.
    Submitter,
}

impl Timing {
    pub(crate) fn without_limit(&Run { submitted, seconds, version, ending, .. }: &Run) -> Self {
        Self {
            submitted,
            seconds,
            limit: f32::NAN,
            version,
            has_succeeded: ending == Ending::Succeeded,
            has_timed_out: false,
        }
    }
}

impl Run {
    pub(crate) const UNKNOWN: Self = Self {
        submitted: 0,
        input: f32::NAN,
        peak: f32::NAN,
        allocated: f32::NAN,
        gpu_peak: f32::NAN,
        seconds: f32::NAN,
        cores: f32::NAN,
        cpu_seconds: f32::NAN,
        version: 0,
        ending: Ending::Succeeded,
        asker: Asker::Unknown,
    };

    /// Whether it reached its limit and went no further. Page cache does that, so the peak is not its need.
    pub fn is_at_limit(&self) -> bool {
        self.peak >= AT_LIMIT * self.allocated && self.peak <= self.allocated
    }
}

/// What became of one file's rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileSummary {
    pub file: Str,
    pub format: &'static str,
    /// Without headers, comments and blank lines. A job may take several.
    pub rows: u64,
    /// The jobs that were kept.
    pub jobs: u64,
    pub set_aside: Vec<SetAside>,
    /// What was assumed or passed over.
    pub notes: Vec<String>,
}

impl FileSummary {
    pub(super) fn add_set_aside(&mut self, reason: String, example: Option<String>, first_line: u64, rows: u64) {
        match self.set_aside.iter_mut().find(|known| known.reason == reason) {
            Some(known) => known.rows += rows,
            None => self.set_aside.push(SetAside { reason, rows, first_line, example }),
        }
    }

    /// "sacct.psv (sacct): 260 jobs from 520 rows."
    pub(crate) fn headline(&self) -> String {
        // A table of metrics has no jobs of its own.
        let jobs = if self.jobs > 0 { format!("{} from ", count(self.jobs, "job")) } else { String::new() };
        format!("{} ({}): {jobs}{}.", self.file, self.format, count(self.rows, "row"))
    }

    /// The rows that were set aside, and what was assumed.
    pub(crate) fn caveats(&self) -> impl Iterator<Item = String> {
        let remarks = self.set_aside.iter().map(ToString::to_string).chain(self.notes.iter().cloned());
        remarks.map(|remark| format!("{}: {remark}", self.file))
    }
}

/// The rows of one file that could not be used, for one reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SetAside {
    pub reason: String,
    pub rows: u64,
    pub first_line: u64,
    /// What was written there, if that helps.
    pub example: Option<String>,
}

impl core::fmt::Display for SetAside {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        let (rows, first) = if self.rows == 1 { ("row", "") } else { ("rows", "first ") };
        write!(out, "{} {rows} set aside: {} ({first}at line {}", self.rows, self.reason, self.first_line)?;
        self.example.iter().try_for_each(|example| write!(out, ": `{example}`"))?;
        out.write_str(")")
    }
}

/// A tool's id without its version, and the version: for a Tool Shed id, and for its short form `name/1.2`.
pub fn split_version(id: &str) -> Option<(&str, &str)> {
    let (name, version) = id.rsplit_once('/')?;
    let is_tool_shed =
        name.split_once("/repos/").is_some_and(|(host, path)| !host.is_empty() && path.matches('/').count() >= 2);
    let is_short = !name.is_empty() && !name.contains('/') && version.starts_with(|first: char| first.is_ascii_digit());
    ((is_tool_shed && !id.starts_with('/')) || (is_short && name != ".")).then_some((name, version))
}
