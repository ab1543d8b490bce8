//! Takes the jobs that the formats find: checks each one, keeps it with its tool, or counts why not.

use allot_base::prelude::*;
use allot_base::quantity::{GIB, format_bytes};

use super::arrivals::Arrivals;
use super::doubt::Doubt;
use super::entry::{Entry, Origin, Time, Unusable};
use super::names::{self, Naming};
use super::records::{AT_LIMIT, Asker, Ending, FileSummary, LONGEST_RUN, Run, Timing, ToolHistory, split_version};
use super::table::Refusal;

const MOST_JOBS: u64 = 50_000_000;
/// Less than this is no process's memory: a missed sample, or a number in another unit.
const SMALLEST_SIZE: f64 = 16.0 * 1024.0;
/// More than this is a way to write "no limit".
pub(super) const LARGEST_SIZE: f64 = 65_536.0 * GIB;
/// Limits that are not enforced get overrun, but a peak of this many times the allocation is the whole node's.
const LARGEST_OVERRUN: f64 = 4.0;
/// A cgroup's peak can pass its limit by a hair.
const HAIR: f64 = 1.01;
/// Seconds. A longer job with a peak of zero was not too brief to sample; its measuring failed.
const LONGEST_UNSAMPLED: f64 = 60.0;
const MOST_CALLERS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct History {
    /// In order of first appearance.
    pub tools: Vec<ToolHistory>,
    pub files: Vec<FileSummary>,
    /// Unless the history was read for the queue, only the jobs that name their user or account.
    pub arrivals: Arrivals,
}

#[derive(Default)]
pub(super) struct Intake {
    /// Whether every job is kept as an arrival too, and one with no peak is of use.
    pub is_for_queue: bool,
    pub arrivals: Arrivals,
    /// The tool of jobs that have no name of their own.
    pub unnamed: Option<Str>,
    pub files: Vec<FileSummary>,
    tools: OrderedMap<Str, ToolHistory>,
    /// Each full id's tool and version.
    ids: OrderedMap<Str, (usize, u16)>,
    /// The version that stands for all of a tool's names of one form.
    examples: OrderedMap<(usize, Naming), u16>,
    /// What each job name that has been looked at casts doubt on.
    name_doubts: OrderedMap<Str, Option<Doubt>>,
    /// The notes that are made for the first file alone.
    noted: Vec<&'static str>,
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

    /// Takes a job that ran under its tool's id.
    pub fn add(&mut self, origin: Origin, tool: Option<&str>, entry: Result<Entry, Unusable>) {
        self.add_named(origin, tool.map(|tool| (tool, tool)), &[], entry);
    }

    /// Takes a job with its tool and its own name, which has one of the forms in `namings`.
    pub fn add_named(
        &mut self,
        origin: Origin,
        names: Option<(&str, &str)>,
        namings: &[Naming],
        entry: Result<Entry, Unusable>,
    ) {
        let unnamed = if names.is_none() { self.unnamed.clone() } else { None };
        let names = names.or(unnamed.as_deref().map(|tool| (tool, tool)));
        self.jobs += 1;
        self.add_arrival(origin, names, namings, &entry);
        let kept = entry.and_then(|entry| {
            let names = names.ok_or_else(|| Unusable::new("no tool is named"))?;
            self.keep_timing(names, namings, &entry)?;
            self.keep(origin, names, namings, &entry)
        });
        match kept {
            Ok(()) => {
                self.files.get_mut(origin.file).into_iter().for_each(|file| file.jobs += 1);
            }
            Err(unusable) => {
                if let Some((doubt, names)) = unusable.doubt.zip(names)
                    && let Ok((tool, _)) = self.place(names, namings)
                {
                    add_new(&mut self.tools[tool].doubts, doubt);
                }
                set_aside(&mut self.files, origin, unusable);
            }
        }
    }

    fn add_arrival(
        &mut self,
        origin: Origin,
        names: Option<(&str, &str)>,
        namings: &[Naming],
        entry: &Result<Entry, Unusable>,
    ) {
        let has_owner = |entry: &Entry| entry.queued.user.is_some() || entry.queued.account.is_some();
        if !self.is_for_queue && !entry.as_ref().is_ok_and(has_owner) {
            return;
        }
        match entry.as_ref().map_err(Unusable::clone).and_then(|entry| self.arrivals.add(names, namings, entry)) {
            Ok(()) => self.arrivals.files.get_mut(origin.file).into_iter().for_each(|file| file.jobs += 1),
            Err(unusable) => set_aside(&mut self.arrivals.files, origin, unusable),
        }
    }

    fn keep_timing(&mut self, names: (&str, &str), namings: &[Naming], entry: &Entry) -> Result<(), Unusable> {
        let seconds = entry.seconds.filter(|seconds| *seconds <= LONGEST_RUN && !entry.queued.never_started);
        let Some((seconds, limit)) = seconds.zip(entry.queued.limit.filter(|limit| *limit > 0.0)) else {
            return Ok(());
        };
        let (tool, version) = self.place(names, namings)?;
        let history = &mut self.tools[tool];
        let name_doubts = entry.doubts.iter().filter(|doubt| matches!(doubt, Doubt::CommonName | Doubt::NameOfOneRun));
        name_doubts.for_each(|doubt| _ = add_new(&mut history.doubts, *doubt));
        history.timings.push(Timing {
            submitted: entry.submitted.clone().known().unwrap_or(self.last_time),
            seconds: seconds as f32,
            limit: limit as f32,
            version,
            has_succeeded: entry.ending == Ending::Succeeded,
            has_timed_out: entry.queued.timed_out,
        });
        Ok(())
    }

    /// Whether any job is of use for what the history is read for.
    pub fn has_jobs(&self) -> bool {
        self.files.iter().any(|file| file.jobs > 0)
            || self.tools.values().any(|tool| !tool.timings.is_empty())
            || (self.is_for_queue && !self.arrivals.jobs.is_empty())
    }

    pub fn start_file(&mut self, name: &str) {
        let summary = FileSummary { file: name.into(), ..FileSummary::default() };
        self.arrivals.files.push(summary.clone());
        self.files.push(summary);
    }

    /// Takes a job whose name may be a scheduler's default, and so no tool's.
    pub fn add_scheduled(&mut self, origin: Origin, name: Option<&str>, mut entry: Result<Entry, Unusable>) {
        if let (Some(name), Ok(entry)) = (name, &mut entry) {
            let known = self.name_doubts.get(name).copied();
            entry
                .doubts
                .extend(known.unwrap_or_else(|| *self.name_doubts.entry(name.into()).or_insert(names::doubt(name))));
        }
        self.add(origin, name, entry);
    }

    pub fn set_aside(&mut self, origin: Origin, unusable: Unusable) {
        set_aside(&mut self.arrivals.files, origin, unusable.clone());
        set_aside(&mut self.files, origin, unusable);
    }

    /// For what bears on the queue alone.
    pub fn note_for_queue(&mut self, note: &str) {
        self.arrivals.files.last_mut().into_iter().for_each(|file| _ = add_new(&mut file.notes, note.to_owned()));
    }

    pub fn note(&mut self, note: String) {
        if let Some(file) = self.files.last_mut().filter(|file| !file.notes.contains(&note)) {
            file.notes.push(note);
        }
    }

    /// For what holds of a whole format, which may come as thousands of files.
    pub fn note_once(&mut self, note: &'static str) {
        if add_new(&mut self.noted, note) {
            self.note(note.into());
        }
    }

    pub fn check_room(&self) -> Result<(), Refusal> {
        if self.jobs <= MOST_JOBS {
            return Ok(());
        }
        Err(Refusal::new("the history has more than 50 million jobs", "export a shorter period"))
    }

    pub fn into_history(mut self) -> History {
        let mut tools: Vec<ToolHistory> = self.tools.into_values().collect();
        for tool in &mut tools {
            tool.runs.shrink_to_fit();
            if !tool.runs.is_sorted_by_key(|run| run.submitted) {
                tool.runs.sort_by_key(|run| run.submitted);
            }
            tool.timings.sort_by_key(|timing| timing.submitted);
        }
        self.arrivals.jobs.sort_by_key(|job| job.submitted);
        for (own, file) in self.arrivals.files.iter_mut().zip(&self.files) {
            (own.format, own.rows) = (file.format, file.rows);
        }
        History { tools, files: self.files, arrivals: self.arrivals }
    }

    fn keep(&mut self, origin: Origin, names: (&str, &str), namings: &[Naming], entry: &Entry) -> Result<(), Unusable> {
        let run = checked(entry);
        // What a submitter asked for is a better guess than the floor.
        let is_unsampled = entry.ending == Ending::Succeeded
            && entry.peak == Some(0.0)
            && (entry.asker != Asker::Submitter || entry.allocated.is_none());
        let is_too_brief = is_unsampled && !entry.seconds.is_some_and(|seconds| seconds > LONGEST_UNSAMPLED);
        if run.is_err() && !is_unsampled && entry.doubts.iter().all(|doubt| doubt.is_only_about_cores()) {
            return run.map(drop);
        }
        let (tool, version) = self.place(names, namings)?;
        let history = &mut self.tools[tool];
        history.too_brief = history.too_brief.saturating_add(is_too_brief.into());
        for doubt in &entry.doubts {
            add_new(&mut history.doubts, *doubt);
        }
        let run = run?;
        if entry.summed_peak.zip(entry.allocated).is_some_and(|(sum, limit)| sum > limit && limit > 0.0)
            && run.is_at_limit()
            && entry.peak < entry.allocated
            && run.ending != Ending::Killed
        {
            add_new(&mut history.doubts, Doubt::TasksMayFillNode);
        }
        match &entry.submitted {
            Time::Known(time) => self.last_time = *time,
            Time::Unreadable(text) if self.noted_time != Some(origin.file) => {
                self.noted_time = Some(origin.file);
                let note = format!(
                    "a time such as `{}` (line {}) is unclear or does not exist, so such jobs are taken in the file's order; write 2026-01-15T12:00:00",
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

    /// The positions of the tool, and of the id by which the rules would decide the job.
    fn place(&mut self, (tool, name): (&str, &str), namings: &[Naming]) -> Result<(usize, u16), Unusable> {
        let place = match namings {
            [naming] if *naming != Naming::Qualified => self.place_example(tool, name, *naming)?,
            _ => self.place_id(tool)?,
        };
        let history = &mut self.tools[place.0];
        // Snakemake's rules are identifiers, but `--unnamed` could give any name.
        for naming in namings.iter().filter(|naming| **naming != Naming::Commented || names::is_identifier(tool)) {
            add_new(&mut history.namings, *naming);
        }
        let is_new_caller = |callers: &[Str]| callers.len() < MOST_CALLERS && callers.iter().all(|known| known != name);
        if namings == [Naming::Qualified] && is_new_caller(&history.callers) {
            history.callers.push(name.into());
        }
        Ok(place)
    }

    fn place_id(&mut self, id: &str) -> Result<(usize, u16), Unusable> {
        if let Some(known) = self.ids.get(id) {
            return Ok(*known);
        }
        let place = self.add_id(split_version(id).map_or(id, |(name, _)| name), id)?;
        self.ids.insert(id.into(), place);
        Ok(place)
    }

    /// Each job has a name of its own, so the first stands for all.
    fn place_example(&mut self, tool: &str, name: &str, naming: Naming) -> Result<(usize, u16), Unusable> {
        let known =
            self.tools.get_index_of(tool).and_then(|index| Some((index, *self.examples.get(&(index, naming))?)));
        let (index, version) = known.map_or_else(|| self.add_id(tool, name), Ok)?;
        self.examples.insert((index, naming), version);
        Ok((index, version))
    }

    fn add_id(&mut self, name: &str, id: &str) -> Result<(usize, u16), Unusable> {
        let is_text =
            |next: char| !next.is_control() && !matches!(next, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
        if id.len().max(name.len()) > 1000 || !id.chars().all(is_text) {
            return Err(Unusable::showing("the tool's name is too long or is not text", id));
        }
        let slot = self.tools.entry(name.into());
        let index = slot.index();
        let tool = slot.or_insert_with(|| ToolHistory { name: name.into(), ..ToolHistory::default() });
        let version =
            u16::try_from(tool.ids.len()).map_err(|_| Unusable::showing("the tool has too many versions", id))?;
        tool.ids.push(id.into());
        Ok((index, version))
    }
}

fn set_aside(files: &mut [FileSummary], origin: Origin, Unusable { reason, example, .. }: Unusable) {
    if let Some(file) = files.get_mut(origin.file) {
        file.add_set_aside(reason, example, origin.line, origin.rows);
    }
}

/// Whether it was new.
fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = !list.contains(&item);
    list.extend(is_new.then_some(item));
    is_new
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
        (peak, _) if matches!(entry.ending, Ending::Killed | Ending::MaybeKilled) => {
            peak.filter(|peak| is_size(peak) && allocated.is_none_or(|limit| *peak <= limit * LARGEST_OVERRUN))
        }
        (None, _) => return Err(Unusable::new("no peak memory was recorded")),
        (Some(0.0), _) => return Err(Unusable::new("the peak is zero, so memory was never sampled")),
        (Some(peak), _) if !is_size(&peak) => {
            return Err(Unusable::showing("the peak is impossible", &format_bytes(peak)));
        }
        (Some(peak), Some(limit)) if peak > limit * LARGEST_OVERRUN => {
            let example = format!("{} of {}", format_bytes(peak), format_bytes(limit));
            let unusable =
                Unusable::showing("the peak is far above the allocation, as a whole node's would be", &example);
            // Schedulers and workflow engines measure the job's own processes, so there the peak may well be true.
            return Err(if entry.asker == Asker::Submitter {
                unusable.casting(Doubt::FarOverAllocation)
            } else {
                unusable
            });
        }
        (peak, _) => peak,
    };
    let amount = |amount: Option<f64>| amount.map_or(f32::NAN, |amount| amount as f32);
    let gib = |bytes: Option<f64>| amount(bytes.filter(|bytes| *bytes > 0.0 && *bytes < 1e18).map(|bytes| bytes / GIB));
    let failed_at_limit = entry.ending.is_inconclusive() && gib(peak) >= AT_LIMIT * gib(allocated);
    // The sum may count shared pages many times over, so it cannot show that the job needs more than it had.
    let summed = entry.summed_peak.map(|sum| allocated.map_or(sum, |limit| sum.min(limit)));
    let (peak, allocated) = (gib(peak.map(|peak| summed.map_or(peak, |sum| sum.max(peak)))), gib(allocated));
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
