//! Puts together each tool's advice from one period of its history, and ranks the tools by saving.

use alloc::borrow::Cow;

use allot_base::prelude::*;

use super::entry::Entry;
use super::formula::{Formula, hundredths, tidy_down};
use super::memory::{self, Memory, Sample};
use super::processors::{self, Amount};
use super::versions::Versions;
use super::walltime;
use super::workload::{Case, Workload, charge};
use super::{caution, keys};
use crate::history::{Asker, Timing, split_version};
use crate::wording::duration;

/// The backtest fits on this percentage of each tool's jobs, the oldest, and tries the result on the rest.
pub(super) const FITTED_PERCENT: u64 = 70;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Period {
    Older,
    Newer,
    Whole,
}

pub(super) struct Plan {
    pub workload: usize,
    pub versions: Versions,
    pub period: Period,
    pub memory: Memory,
    pub cores: Option<Amount>,
    pub gpu_memory: Option<Amount>,
    pub entry: Entry,
    pub notes: Vec<String>,
    /// Whether its memory is left alone because its history may mislead.
    pub is_in_doubt: bool,
    /// GiB-hours, as the formula has it.
    pub saving: f64,
}

impl Period {
    pub fn of<'a, 'b>(self, workload: &'b Workload<'a>) -> &'b [Case<'a>] {
        self.part(&workload.cases)
    }

    /// The jobs of these versions that have a time limit.
    pub fn timings(self, workload: &Workload, versions: &Versions) -> Vec<Timing> {
        let covered: Vec<bool> = workload.tool.ids.iter().map(|id| versions.cover(id)).collect();
        self.part(&workload.timings)
            .iter()
            .filter(|it| covered.get(usize::from(it.version)) == Some(&true))
            .copied()
            .collect()
    }

    fn part<T>(self, all: &[T]) -> &[T] {
        let (older, newer) = all.split_at((all.len() as u64 * FITTED_PERCENT / 100) as usize);
        match self {
            Self::Older => older,
            Self::Newer => newer,
            Self::Whole => all,
        }
    }
}

impl Plan {
    pub fn new(index: usize, versions: Versions, period: Period, sample: &Sample, has_rules: bool) -> Self {
        let Sample { workload, cases, options, .. } = *sample;
        let name_doubt = caution::about_name(workload);
        let (mut memory, mut cores, mut gpu_memory) = if workload.is_excluded {
            (Memory::kept("it was named to be left out"), None, None)
        } else if let Some(doubt) = name_doubt {
            (Memory::kept(doubt.to_string()), None, None)
        } else if workload.lacks_sizes {
            (Memory::kept("its rules go by input size, which the history lacks"), None, None)
        } else {
            (sample.advise(), processors::cores(cases), processors::gpu_memory(cases, options.margin))
        };
        let mut notes = Vec::new();
        let is_advised = !workload.is_excluded && name_doubt.is_none();
        let is_in_doubt =
            !workload.is_excluded && (!is_advised || caution::restrain(sample, &mut memory, &mut cores, &mut notes));
        let walltime = is_advised.then(|| walltime::advise(&period.timings(workload, &versions), options.max_step));
        let walltime = walltime.and_then(|advice| advice.map_err(|why| notes.extend(why.map(String::from))).ok());
        let job_comment = keys::comment(workload.tool);
        if job_comment.is_some() {
            // These two belong to a whole entry, which here matches the jobs of every Snakemake rule.
            memory.fallback = None;
            notes.extend(
                gpu_memory
                    .take()
                    .map(|gpu| format!("it needs a GPU with {} GiB; ask for that in its rule", gpu.advised)),
            );
        }
        let saved = |case: &Case, formula: Formula| {
            (charge(case.now.mem, case.least_need()) - charge(formula.at(case.run), case.least_need()))
                * workload.hours(case.run)
        };
        let savings = cases.iter().filter_map(|case| Some(saved(case, memory.formula?)));
        let saving = savings.filter(|saving| !saving.is_nan()).fold(0.0, |total, saving| total + saving);
        let mut entry = Entry {
            pattern: versions.pattern(workload.tool),
            mem: memory.formula,
            cores: cores.map(|cores| cores.advised),
            gpu_memory: gpu_memory.map(|gpu| gpu.advised),
            walltime,
            fallback: memory.fallback,
            rule_reach: job_comment.as_ref().map(|_| f64::INFINITY),
            job_comment,
            ..Entry::default()
        };
        entry.mem_comment = memory::memory_comment(&memory, cases);
        entry.cores_comment =
            cores.map(|cores| format!("the busiest jobs used {}", hundredths(cores.used))).unwrap_or_default();
        entry.walltime_comment = walltime
            .map(|it| format!("the longest job took {}; was {}", duration(it.longest), duration(it.now)))
            .unwrap_or_default();
        entry.gpu_comment =
            gpu_memory.map(|gpu| format!("the largest peak was {}", hundredths(gpu.used))).unwrap_or_default();
        // Galaxy sites write `mem: cores * 3.8`, so with rules that are not known, fewer cores could take the memory too.
        let is_galaxy = cases.iter().any(|case| case.run.asker == Asker::Rules)
            || workload.tool.ids.iter().any(|id| split_version(id).is_some());
        if !has_rules && is_galaxy && cores.is_some() && entry.mem.is_none() {
            let least = cases.iter().map(|case| case.now.mem).fold(f32::NAN, f32::min);
            entry.min_mem = Some(tidy_down(least.into())).filter(|least| *least > 0.0);
        }
        Self { workload: index, versions, period, memory, cores, gpu_memory, entry, notes, is_in_doubt, saving }
    }

    pub fn cases<'a, 'b>(&self, workload: &'b Workload<'a>, period: Period) -> Cow<'b, [Case<'a>]> {
        self.versions.select(workload.tool, period.of(workload))
    }

    /// Leaves the tool alone after all.
    pub fn withdraw(&mut self, reason: impl Into<String>) {
        self.memory = Memory { raw: self.memory.raw, ..Memory::kept(reason) };
        (self.cores, self.gpu_memory) = (None, None);
        self.entry = Entry { pattern: core::mem::take(&mut self.entry.pattern), ..Entry::default() };
        self.notes.clear();
    }
}
