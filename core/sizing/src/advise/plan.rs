//! Puts together each tool's advice from one period of its history, and ranks the tools by saving.

use alloc::borrow::Cow;

use allot_base::prelude::*;
use allot_engine::rules::RuleSet;

use super::entry::Entry;
use super::formula::{hundredths, tidy_down};
use super::memory::{Memory, Sample};
use super::processors::{self, Amount};
use super::replay::charge;
use super::subject::{Case, Subject};
use super::versions::{self, Versions};
use super::{Action, Formula, Options, caution, effect, keys, prose};
use crate::history::{Asker, split_version};

/// The backtest fits on this percentage of each tool's jobs, the oldest, and tries the result on the rest.
pub(super) const FITTED_PERCENT: u64 = 70;
const HALF_A_DAY: u32 = 12 * 3600;
/// An earlier time than this (1990) is only a counter.
const EARLIEST_TIME: u32 = 631_152_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Period {
    Older,
    Newer,
    Whole,
}

pub(super) struct Plan {
    pub subject: usize,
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
    saving: f64,
}

impl Period {
    fn of<'a, 'b>(self, subject: &'b Subject<'a>) -> &'b [Case<'a>] {
        let (older, newer) = subject.cases.split_at((subject.cases.len() as u64 * FITTED_PERCENT / 100) as usize);
        match self {
            Self::Older => older,
            Self::Newer => newer,
            Self::Whole => &subject.cases,
        }
    }
}

/// The plans, largest saving first, and the site's rules with them on top.
pub(super) fn all(
    subjects: &[Subject],
    period: Period,
    rules: Option<&RuleSet>,
    options: &Options,
) -> Result<(Vec<Plan>, Option<RuleSet>), String> {
    let ends = subjects.iter().flat_map(|subject| [period.of(subject).first(), period.of(subject).last()]).flatten();
    let times = ends.map(|case| case.run.submitted).filter(|time| *time >= EARLIEST_TIME);
    let is_long = times.clone().max().zip(times.min()).is_some_and(|(last, first)| last - first >= HALF_A_DAY);
    let mut plans = Vec::new();
    for (index, subject) in subjects.iter().enumerate() {
        for versions in versions::split(subject.tool, period.of(subject)) {
            let cases = versions.select(subject.tool, period.of(subject));
            let sample = Sample { subject, cases: &cases, options, is_long };
            plans.push(Plan::new(index, versions, period, &sample, rules.is_some()));
        }
    }
    plans.sort_by(|left, right| {
        right.saving.total_cmp(&left.saving).then_with(|| left.entry.pattern.cmp(&right.entry.pattern))
    });
    let optional = plans.iter_mut().filter(|plan| plan.memory.action != Action::Raise && plan.entry.changes_anything());
    optional
        .skip(options.top.map_or(usize::MAX, |top| top as usize))
        .for_each(|plan| plan.withdraw("other tools save more"));
    let advised = rules.map(|rules| effect::establish(rules, subjects, &mut plans)).transpose()?;
    plans.sort_by_key(|plan| (plan.memory.action == Action::Keep, !plan.entry.changes_anything()));
    Ok((plans, advised))
}

impl Plan {
    fn new(index: usize, versions: Versions, period: Period, sample: &Sample, has_rules: bool) -> Self {
        let Sample { subject, cases, options, .. } = *sample;
        let name_doubt = caution::about_name(subject);
        let (mut memory, mut cores, mut gpu_memory) = if subject.is_excluded {
            (Memory::kept("it was named to be left out"), None, None)
        } else if let Some(doubt) = name_doubt {
            (Memory::kept(doubt.to_string()), None, None)
        } else if subject.lacks_sizes {
            (Memory::kept("its rules go by input size, which the history lacks"), None, None)
        } else {
            (sample.advise(), processors::cores(cases), processors::gpu_memory(cases, options.margin))
        };
        let mut notes = Vec::new();
        let is_advised = !subject.is_excluded && name_doubt.is_none();
        let is_in_doubt =
            !subject.is_excluded && (!is_advised || caution::restrain(sample, &mut memory, &mut cores, &mut notes));
        let job_comment = keys::comment(subject.tool);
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
                * subject.hours(case.run)
        };
        let savings = cases.iter().filter_map(|case| Some(saved(case, memory.formula?)));
        let saving = savings.filter(|saving| !saving.is_nan()).fold(0.0, |total, saving| total + saving);
        let mut entry = Entry {
            pattern: versions.pattern(subject.tool),
            mem: memory.formula,
            cores: cores.map(|cores| cores.advised),
            gpu_memory: gpu_memory.map(|gpu| gpu.advised),
            fallback: memory.fallback,
            rule_reach: job_comment.as_ref().map(|_| f64::INFINITY),
            job_comment,
            ..Entry::default()
        };
        entry.mem_comment = prose::memory_comment(&memory, cases);
        entry.cores_comment =
            cores.map(|cores| format!("the busiest jobs used {}", hundredths(cores.used))).unwrap_or_default();
        entry.gpu_comment =
            gpu_memory.map(|gpu| format!("the largest peak was {}", hundredths(gpu.used))).unwrap_or_default();
        // Galaxy sites write `mem: cores * 3.8`, so with rules that are not known, fewer cores could take the memory too.
        let is_galaxy = cases.iter().any(|case| case.run.asker == Asker::Rules)
            || subject.tool.ids.iter().any(|id| split_version(id).is_some());
        if !has_rules && is_galaxy && cores.is_some() && entry.mem.is_none() {
            let least = cases.iter().map(|case| case.now.mem).fold(f32::NAN, f32::min);
            entry.min_mem = Some(tidy_down(least.into())).filter(|least| *least > 0.0);
        }
        Self { subject: index, versions, period, memory, cores, gpu_memory, entry, notes, is_in_doubt, saving }
    }

    pub fn cases<'a, 'b>(&self, subject: &'b Subject<'a>, period: Period) -> Cow<'b, [Case<'a>]> {
        self.versions.select(subject.tool, period.of(subject))
    }

    /// Leaves the tool alone after all.
    pub fn withdraw(&mut self, reason: impl Into<String>) {
        self.memory = Memory { raw: self.memory.raw, ..Memory::kept(reason) };
        (self.cores, self.gpu_memory) = (None, None);
        self.entry = Entry { pattern: core::mem::take(&mut self.entry.pattern), ..Entry::default() };
        self.notes.clear();
    }
}
