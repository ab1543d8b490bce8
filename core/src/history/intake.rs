//! Takes the jobs that the formats find: checks each one, keeps it with its tool, or counts why not.

use super::{AT_LIMIT, Asker, Ending, FileSummary, History, Refusal, Run, SetAside, ToolHistory, split_version};
use crate::prelude::*;
use crate::quantity::{GIB, format_bytes};

const MOST_JOBS: u64 = 50_000_000;
/// Less than this is no process's memory: a missed sample, or a number in another unit.
const SMALLEST_SIZE: f64 = 16.0 * 1024.0;
/// More than this is a way to write "no limit".
pub(super) const LARGEST_SIZE: f64 = 65_536.0 * GIB;
const LONGEST_RUN: f64 = 366.0 * 86_400.0;
/// Limits that are not enforced get overrun, but a peak of this many times the allocation is the whole node's.
const LARGEST_OVERRUN: f64 = 4.0;
/// A cgroup's peak can pass its limit by a hair.
const HAIR: f64 = 1.01;

/// A job as its format gives it. Sizes are bytes.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub tool: Option<&'a str>,
    pub submitted: Time,
    pub input: Option<f64>,
    pub peak: Option<f64>,
    pub allocated: Option<f64>,
    pub gpu_peak: Option<f64>,
    pub seconds: Option<f64>,
    pub cores: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub ending: Ending,
    pub asker: Asker,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Time {
    #[default]
    Missing,
    Known(u32),
    Unreadable(Str),
}

/// Why a row cannot be used.
#[derive(Clone)]
pub(super) struct Unusable {
    reason: String,
    example: Option<String>,
}

impl Unusable {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), example: None }
    }

    pub fn showing(reason: impl Into<String>, example: &str) -> Self {
        let visible = example.chars().map(|next| if next.is_control() { ' ' } else { next });
        Self { reason: reason.into(), example: Some(visible.take(60).collect()) }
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

#[derive(Default)]
pub(super) struct Intake {
    /// The tool of jobs that have no name of their own.
    pub unnamed: Option<Str>,
    pub files: Vec<FileSummary>,
    tools: OrderedMap<Str, ToolHistory>,
    /// Each full id's tool and version.
    ids: OrderedMap<Str, (usize, u16)>,
    /// A job with no time stays behind the one before it.
    last_time: u32,
    /// The last file that had a time which could not be read.
    noted_time: Option<usize>,
    jobs: u64,
}

impl Intake {
    /// One row of the file that is being read.
    pub fn at(&self, line: u64) -> Origin {
        Origin { file: self.files.len().saturating_sub(1), line, rows: 1 }
    }

    pub fn add(&mut self, origin: Origin, entry: Result<Entry, Unusable>) {
        match entry.and_then(|entry| self.keep(origin, &entry)) {
            Ok(()) => {
                self.jobs += 1;
                self.files.get_mut(origin.file).into_iter().for_each(|file| file.jobs += 1);
            }
            Err(unusable) => self.set_aside(origin, unusable),
        }
    }

    pub fn set_aside(&mut self, origin: Origin, Unusable { reason, example }: Unusable) {
        let Some(file) = self.files.get_mut(origin.file) else { return };
        match file.set_aside.iter_mut().find(|known| known.reason == reason) {
            Some(known) => known.rows += origin.rows,
            None => file.set_aside.push(SetAside { reason, rows: origin.rows, first_line: origin.line, example }),
        }
    }

    pub fn note(&mut self, note: String) {
        if let Some(file) = self.files.last_mut().filter(|file| !file.notes.contains(&note)) {
            file.notes.push(note);
        }
    }

    pub fn check_room(&self) -> Result<(), Refusal> {
        if self.jobs <= MOST_JOBS {
            return Ok(());
        }
        Err(Refusal::new("the history has more than 50 million jobs", "export a shorter period"))
    }

    pub fn into_history(self) -> History {
        let mut tools: Vec<ToolHistory> = self.tools.into_values().collect();
        for tool in &mut tools {
            tool.runs.shrink_to_fit();
            if !tool.runs.is_sorted_by_key(|run| run.submitted) {
                tool.runs.sort_by_key(|run| run.submitted);
            }
        }
        History { tools, files: self.files }
    }

    fn keep(&mut self, origin: Origin, entry: &Entry) -> Result<(), Unusable> {
        let unnamed = if entry.tool.is_none() { self.unnamed.clone() } else { None };
        let id = entry.tool.or(unnamed.as_deref()).ok_or_else(|| Unusable::new("no tool is named"))?;
        if entry.ending == Ending::Succeeded && entry.peak == Some(0.0) {
            let (tool, _) = self.place(id)?;
            self.tools[tool].too_brief = self.tools[tool].too_brief.saturating_add(1);
        }
        let run = checked(entry)?;
        let (tool, version) = self.place(id)?;
        match &entry.submitted {
            Time::Known(time) => self.last_time = *time,
            Time::Unreadable(text) if self.noted_time != Some(origin.file) => {
                self.noted_time = Some(origin.file);
                let note = format!(
                    "a time such as `{}` (line {}) is unclear, so such jobs are taken in the file's order; write 2026-01-15T12:00:00",
                    text.escape_debug(),
                    origin.line
                );
                self.files.get_mut(origin.file).into_iter().for_each(|file| file.notes.push(note.clone()));
            }
            _ => {}
        }
        let runs = &mut self.tools[tool].runs;
        if runs.len() == runs.capacity() {
            // Doubling would leave up to half of a large history's memory unused.
            runs.reserve_exact(4 + runs.len() / 4);
        }
        runs.push(Run { submitted: self.last_time, version, ..run });
        Ok(())
    }

    fn place(&mut self, id: &str) -> Result<(usize, u16), Unusable> {
        if let Some(known) = self.ids.get(id) {
            return Ok(*known);
        }
        if id.len() > 1000
            || id.contains(|next: char| {
                next.is_control() || matches!(next, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
            })
        {
            return Err(Unusable::showing("the tool's name is too long or is not text", id));
        }
        let name = Str::from(split_version(id).map_or(id, |(name, _)| name));
        let slot = self.tools.entry(name.clone());
        let index = slot.index();
        let tool = slot.or_insert_with(|| ToolHistory { name, ..ToolHistory::default() });
        let version =
            u16::try_from(tool.ids.len()).map_err(|_| Unusable::showing("the tool has too many versions", id))?;
        tool.ids.push(id.into());
        self.ids.insert(id.into(), (index, version));
        Ok((index, version))
    }
}

fn checked(entry: &Entry) -> Result<Run, Unusable> {
    let is_size = |bytes: &f64| (SMALLEST_SIZE..LARGEST_SIZE).contains(bytes);
    let allocated = entry.allocated.filter(|bytes| *bytes != 0.0 && *bytes < LARGEST_SIZE);
    if let Some(bytes) = allocated.filter(|bytes| !is_size(bytes)) {
        return Err(Unusable::showing("the allocation is impossibly small", &format_bytes(bytes)));
    }
    if entry.seconds.is_some_and(|seconds| seconds > LONGEST_RUN) {
        return Err(Unusable::new("the runtime is over a year"));
    }
    let peak = match (entry.peak, allocated) {
        (Some(peak), Some(limit)) if peak > limit && peak <= limit * HAIR => Some(limit),
        (peak, _) if entry.ending == Ending::Killed => {
            peak.filter(|peak| is_size(peak) && allocated.is_none_or(|limit| *peak <= limit * LARGEST_OVERRUN))
        }
        (None, _) => return Err(Unusable::new("no peak memory was recorded")),
        (Some(0.0), _) => return Err(Unusable::new("the peak is zero, so memory was never sampled")),
        (Some(peak), _) if !is_size(&peak) => {
            return Err(Unusable::showing("the peak is impossible", &format_bytes(peak)));
        }
        (Some(peak), Some(limit)) if peak > limit * LARGEST_OVERRUN => {
            let example = format!("{} of {}", format_bytes(peak), format_bytes(limit));
            return Err(Unusable::showing(
                "the peak is far above the allocation, as a whole node's would be",
                &example,
            ));
        }
        (peak, _) => peak,
    };
    let amount = |amount: Option<f64>| amount.map_or(f32::NAN, |amount| amount as f32);
    let gib = |bytes: Option<f64>| amount(bytes.filter(|bytes| *bytes > 0.0 && *bytes < 1e18).map(|bytes| bytes / GIB));
    let (peak, allocated) = (gib(peak), gib(allocated));
    let failed_at_limit = entry.ending == Ending::Failed && peak >= AT_LIMIT * allocated;
    Ok(Run {
        submitted: 0,
        input: gib(entry.input),
        peak,
        allocated,
        gpu_peak: gib(entry.gpu_peak.filter(is_size)),
        seconds: amount(entry.seconds),
        cores: amount(entry.cores.filter(|cores| *cores > 0.0 && *cores < 1e6)),
        cpu_seconds: amount(entry.cpu_seconds.filter(|seconds| *seconds > 0.0 && *seconds < 1e12)),
        version: 0,
        ending: if failed_at_limit { Ending::Killed } else { entry.ending },
        asker: entry.asker,
    })
}

/// How a job ended, from the word that Galaxy, Slurm or Nextflow has for it.
pub(super) fn ending(state: Option<&str>) -> Result<Ending, Unusable> {
    let Some(state) = state.filter(|state| *state != "ok") else { return Ok(Ending::Succeeded) };
    let lower = state.to_ascii_lowercase();
    let word = lower.split(" by ").next().unwrap_or_default().trim_end_matches('+').replace([' ', '-'], "_");
    match word.as_str() {
        "ok" | "completed" | "cd" | "cached" | "success" | "succeeded" | "done" => Ok(Ending::Succeeded),
        "oom" | "out_of_memory" | "out_of_me" | "oom_killed" | "oomkilled" | "killed" => Ok(Ending::Killed),
        "error" | "failed" | "f" | "timeout" | "to" | "cancelled" | "canceled" | "ca" | "aborted" | "deleted"
        | "deleting" | "stopped" | "stop" | "node_fail" | "boot_fail" | "deadline" | "preempted" | "requeued"
        | "revoked" => Ok(Ending::Failed),
        "new" | "queued" | "running" | "r" | "waiting" | "paused" | "upload" | "resubmitted" | "skipped"
        | "pending" | "pd" | "submitted" | "suspended" | "resizing" | "completing" => Err(Unusable::unfinished(state)),
        _ => Err(Unusable::showing("the state is not one of `ok`, `error` and `oom`", state)),
    }
}
