//! Advice on cores, from CPU time, and on GPU memory.

use allot_base::prelude::*;

use super::memory::{FEWEST_JOBS, usual};
use super::workload::Case;
use crate::history::Ending;

/// Seconds. A shorter job is mostly start-up, which uses one core however many the work could.
const SHORTEST_RUN: f32 = 60.0;
/// The share of jobs, and of their time, that must keep all the cores they used.
const COVERED: f64 = 0.95;
/// A cut must leave no more than this share of the cores, since a mean hides a job's parallel phases.
const CLEAR_CUT: f64 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Amount {
    pub advised: f64,
    /// What the busiest jobs used.
    pub used: f64,
}

/// Never more than it gets now: a job that keeps its cores busy does not show that it could use others.
pub(super) fn cores(cases: &[Case]) -> Option<Amount> {
    let runs =
        cases.iter().map(|case| case.run).filter(|run| run.ending == Ending::Succeeded && run.seconds >= SHORTEST_RUN);
    let mut busy: Vec<(f32, f32)> =
        runs.map(|run| (run.cpu_seconds / run.seconds, run.seconds)).filter(|(cores, _)| *cores < 4096.0).collect();
    busy.sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.total_cmp(&right.1)));
    let covering = |weight: fn(f32) -> f64| {
        let mut left = COVERED * busy.iter().map(|(_, seconds)| weight(*seconds)).sum::<f64>();
        let last = busy.iter().find(|(_, seconds)| {
            left -= weight(*seconds);
            left <= 0.0
        });
        last.map(|(cores, _)| f64::from(*cores))
    };
    let used = covering(|_| 1.0)?.max(covering(f64::from)?);
    let advised = libm::ceil(1.1 * used - 0.25).max(1.0);
    // A tool that used all it had in the past may use all that it gets now.
    let now = usual(cases, |case| case.now.cores);
    let room = f64::from(now.min(usual(cases, |case| case.run.cores)));
    (busy.len() >= FEWEST_JOBS && (room.is_nan() || advised <= CLEAR_CUT * room)).then_some(Amount { advised, used })
}

/// Whole GiB that cover every job, since a retry on the same card would fail again.
pub(super) fn gpu_memory(cases: &[Case], margin_percent: f64) -> Option<Amount> {
    let peaks = || cases.iter().map(|case| f64::from(case.run.gpu_peak)).filter(|peak| !peak.is_nan());
    let used = peaks().reduce(f64::max).filter(|_| peaks().count() >= FEWEST_JOBS)?;
    Some(Amount { advised: libm::ceil(used * (1.0 + margin_percent / 100.0)), used })
}
