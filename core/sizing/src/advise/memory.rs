//! Whether a tool's memory should change, and to what.

use core::fmt::Write;

use allot_base::prelude::*;

use super::envelope::{Envelope, Evidence, Point, quantile};
use super::formula::{Formula, hundredths, tidy, tidy_down};
use super::options::Options;
use super::report::{Action, LARGE_CUT};
use super::workload::{Case, Workload, charge, exceeds};
use crate::history::Ending;
use crate::wording::count;

pub(super) const FEWEST_JOBS: usize = 5;
/// GiB. No rule should give less, whatever the floor.
const LEAST_MEMORY: f64 = 0.1;
/// A tool keeps failing when at least two jobs, and more than this share, run out of memory.
pub(super) const TOLERATED_FAILURES: f64 = 0.02;
/// A smaller saving is not worth a change.
const LEAST_SAVING: f64 = 0.05;
/// A cut must be larger than this many times the scatter, since one retry costs as much as several jobs save.
const CUT_PER_SPREAD: f64 = 0.7;
/// Scatter is no obstacle when every job has this many times its peak.
const FAR_BELOW: f32 = 4.0;
/// Less scatter than this is a tool whose need does not depend on its input.
const STEADY: f64 = 0.1;
/// So many jobs within so many seconds are one submission, if the history as a whole lasts at least half a day.
const BATCH: (usize, u32) = (30, 15 * 60);

#[derive(Clone)]
pub(super) struct Memory {
    pub action: Action,
    pub reason: String,
    /// What is advised, unless the tool is left alone.
    pub formula: Option<Formula>,
    /// What the peaks call for, before the floor and rounding.
    pub raw: Option<Formula>,
    /// For a tool that is left alone: GiB for those of its jobs that nothing else gives any.
    pub fallback: Option<f64>,
}

impl Memory {
    pub fn kept(reason: impl Into<String>) -> Self {
        Self { action: Action::Keep, reason: reason.into(), formula: None, raw: None, fallback: None }
    }
}

/// One tool's jobs, or those of some of its versions.
pub(super) struct Sample<'a> {
    pub workload: &'a Workload<'a>,
    pub cases: &'a [Case<'a>],
    pub options: &'a Options,
    /// Whether the history is long enough for a quarter of an hour to stand out.
    pub is_long: bool,
}

/// The median of what the latest jobs get, or NaN.
pub(super) fn usual(cases: &[Case], amount: fn(&Case) -> f32) -> f32 {
    quantile(&mut cases.iter().rev().map(amount).filter(|amount| !amount.is_nan()).take(100).collect::<Vec<_>>(), 0.5)
}

impl Sample<'_> {
    pub fn advise(&self) -> Memory {
        let (evidence, now) = (self.evidence(), f64::from(usual(self.cases, |case| case.now.mem)));
        let floor = self.options.floor.max(LEAST_MEMORY);
        let Some(envelope) = evidence.envelope() else {
            if now.is_nan() && self.cases.is_empty() && self.workload.tool.too_brief > 0 {
                let reason = "its jobs end before their memory is sampled, so the floor will do".to_owned();
                return Memory { action: Action::Set, formula: Some(Formula::constant(floor)), ..Memory::kept(reason) };
            }
            let tool = self.workload.tool;
            let fallback = (tool.runs.is_empty() && (tool.timings.is_empty() || tool.too_brief > 0)).then_some(floor);
            return Memory { fallback, ..Memory::kept("no job has a peak or a limit to go by") };
        };
        let (raw, measured) = (envelope.formula, evidence.measured.len());
        let advised = |action, reason: String, formula| Memory {
            action,
            reason,
            formula: Some(formula),
            raw: Some(raw),
            fallback: None,
        };
        if now.is_nan() {
            let doubt = if measured < FEWEST_JOBS { "; so few jobs make it a rough figure" } else { "" };
            return advised(
                Action::Set,
                format!("what it gets now is not known{doubt}"),
                raw.tidied(floor, f64::INFINITY),
            );
        }
        let step = self.options.max_step.unwrap_or(f64::INFINITY);
        let least = floor.max(tidy(now / step));
        let failing = self.cases.iter().filter(|case| would_fail(case)).count();
        if failing >= 2 && failing as f64 > TOLERATED_FAILURES * self.cases.len() as f64 {
            let formula = raw.tidied(least, tidy_down(now * step).max(floor));
            let rises = self.cases.iter().any(|case| f64::from(formula.at(case.run)) > now);
            let reason = format!("{failing} of {} run out of memory", count(self.cases.len() as u64, "job"));
            // Otherwise the failures date from a smaller allocation, which has been put right since.
            if rises {
                return advised(Action::Raise, reason, formula);
            }
        }
        let most = self.priced().map(|case| f64::from(case.now.mem)).fold(0.0, f64::max);
        let mut formula = raw.tidied(least, tidy(most).max(least));
        formula.within_request = self.workload.follows_request
            && self.priced().any(|case| exceeds(formula.at(case.run), case.now.mem * 1.01));
        match self.obstacle(&envelope, &formula, measured, now) {
            None => {
                let shape = if formula.line.is_some() {
                    "its peaks follow input size"
                } else {
                    "its peaks are well below what it gets"
                };
                let is_stepped = least > floor && raw.tidied(floor, f64::INFINITY).constant < least;
                advised(
                    Action::Cut,
                    format!("{shape}{}", if is_stepped { "; this is one step of a larger cut" } else { "" }),
                    formula,
                )
            }
            Some(obstacle) => {
                let has_unsized = self.workload.passes_request && self.cases.iter().any(|case| case.now.mem.is_nan());
                Memory {
                    raw: Some(raw),
                    fallback: has_unsized.then(|| tidy(raw.constant).max(floor)),
                    ..Memory::kept(obstacle)
                }
            }
        }
    }

    /// Why the tool should not be cut to `formula`.
    fn obstacle(&self, envelope: &Envelope, formula: &Formula, measured: usize, now: f64) -> Option<&'static str> {
        let raw = Formula { within_request: formula.within_request, ..envelope.formula };
        let total = |amount: &dyn Fn(&Case) -> f64| self.priced().map(amount).sum::<f64>();
        let cost = |given: &dyn Fn(&Case) -> f32| {
            total(&|case| charge(given(case), case.least_need()) * self.workload.hours(case.run))
        };
        let saves = cost(&|case| formula.at(case.run)) < (1.0 - LEAST_SAVING) * cost(&|case| case.now.mem);
        let cut = libm::log(total(&|case| case.now.mem.into()) / total(&|case| raw.at(case.run).into()));
        let is_far_below = self.priced().all(|case| case.least_need() * FAR_BELOW <= case.now.mem);
        let is_clear = saves && (is_far_below || cut >= LEAST_SAVING + CUT_PER_SPREAD * envelope.spread);
        let reaches = |case: &Case| !exceeds(case.now.mem * 0.99, case.least_need());
        Some(if measured < FEWEST_JOBS {
            "fewer than five of its jobs succeeded"
        } else if is_clear && envelope.spread > STEADY && self.is_one_batch() {
            "its jobs came in one batch, which says little of other inputs"
        } else if is_clear {
            return None;
        } else if self.priced().any(|case| case.run.ending == Ending::Killed && reaches(case)) {
            "a job ran out of memory, though too few did to raise it"
        } else if self.priced().any(|case| case.run.is_at_limit() && reaches(case)) {
            "some jobs fill their limit and succeed, as page cache does, so their need is not known"
        } else if self.options.floor > (1.0 - LEAST_SAVING) * now {
            "it is already at the floor, or below"
        } else if envelope.spread > STEADY && !self.priced().any(|case| case.least_need() > 0.8 * case.now.mem) {
            "its peaks scatter too much for the gain to be clear"
        } else {
            "it gets about what it needs"
        })
    }

    fn priced(&self) -> impl Iterator<Item = &Case<'_>> {
        self.cases.iter().filter(|case| !case.now.mem.is_nan())
    }

    fn is_one_batch(&self) -> bool {
        let span =
            self.cases.first().zip(self.cases.last()).map(|(first, last)| (first.run.submitted, last.run.submitted));
        self.is_long
            && self.cases.len() >= BATCH.0
            && span.is_some_and(|(first, last)| (1..=BATCH.1).contains(&(last - first)))
    }

    fn evidence(&self) -> Evidence {
        let point =
            |case: &Case, need| Point { input: case.run.input, need, hours: self.workload.hours(case.run) as f32 };
        let has_succeeded = |case: &&Case| case.run.ending == Ending::Succeeded;
        let measured: Vec<Point> =
            self.cases.iter().filter(has_succeeded).map(|case| point(case, case.run.peak)).collect();
        let largest = measured.iter().map(|point| point.need).fold(0.0, f32::max);
        let bound = |case: &Case| match (case.run.ending, case.least_need()) {
            // Where larger jobs finished, their peaks tell how much is needed. Otherwise do as a retry would.
            (Ending::Killed, least) if least < largest => point(case, 1.25 * least),
            (Ending::Killed, least) => point(case, 2.0 * least / 1.001),
            (_, least) => point(case, (1.0 + self.options.margin as f32 / 100.0) * least),
        };
        let bounds =
            self.cases.iter().filter(|case| !has_succeeded(case) && !case.least_need().is_nan()).map(bound).collect();
        // Data managers build an index of whatever genome comes next, from no input dataset.
        let is_data_manager = self.workload.tool.name.contains("data_manager");
        // The few heavy tasks of a process may be all the tasks of one workflow that calls it.
        let takes_maximum = is_data_manager || self.workload.tool.callers.len() > 1;
        Evidence { measured, bounds, margin: self.options.margin / 100.0, takes_maximum }
    }
}

/// Whether the job needs more than it gets now. A peak that page cache pushed up to its limit does not show that.
fn would_fail(case: &Case) -> bool {
    exceeds(case.least_need(), case.now.mem) && (case.run.ending == Ending::Killed || !case.run.is_at_limit())
}

/// The comment on a `mem:` line: the figure before rounding, the evidence, and a flag on a large cut.
pub(super) fn memory_comment(memory: &Memory, cases: &[Case]) -> String {
    let (Some(formula), Some(raw)) = (memory.formula, memory.raw) else { return memory.reason.clone() };
    let raw = raw.line.map_or_else(
        || hundredths(raw.constant).to_string(),
        |line| format!("{:.2} + {:.3} * input_size", line.base, line.per_gib),
    );
    let mut comment = format!("raw {raw} from {}", count(cases.len() as u64, "job"));
    let now = usual(cases, |case| case.now.mem);
    let advised = super::envelope::quantile(
        &mut cases.iter().rev().take(100).map(|case| formula.at(case.run)).collect::<Vec<_>>(),
        0.5,
    );
    let _ = match f64::from(now / advised) {
        _ if now.is_nan() => Ok(()),
        _ if memory.action == Action::Raise => write!(comment, "; was {}; {}", hundredths(now), memory.reason),
        cut if cut >= LARGE_CUT => write!(comment, "; was {}; LARGE CUT ({cut:.0}x)", hundredths(now)),
        _ => write!(comment, "; was {}", hundredths(now)),
    };
    comment
}
