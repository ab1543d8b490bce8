//! Holds back a cut wherever the history may show less than a tool's jobs need.

use allot_base::prelude::*;

use super::envelope::MANY_JOBS;
use super::formula::{Formula, tidy};
use super::memory::{FEWEST_JOBS, Memory, Sample, TOLERATED_FAILURES};
use super::processors::Amount;
use super::report::Action;
use super::workload::{Case, Workload, exceeds};
use crate::history::{Doubt, Ending};

/// Why advice under this name would reach the wrong jobs, or none.
pub(super) fn about_name(workload: &Workload) -> Option<Doubt> {
    workload.tool.doubts.iter().copied().find(|doubt| doubt.is_about_name() && !workload.is_included)
}

/// Takes out of the advice whatever could give a job less on doubt. Returns whether memory is left alone for that.
pub(super) fn restrain(
    sample: &Sample,
    memory: &mut Memory,
    cores: &mut Option<Amount>,
    notes: &mut Vec<String>,
) -> bool {
    let doubts = || sample.workload.tool.doubts.iter().filter(|doubt| !doubt.is_about_name());
    let recorded = doubts().find(|doubt| !doubt.is_only_about_cores()).map(ToString::to_string);
    let Some(reason) = recorded.or_else(|| about_kills(sample.cases, memory).map(str::to_owned)) else {
        if let Some(doubt) = doubts().next().filter(|_| cores.is_some()) {
            *cores = None;
            notes.push(format!("its cores are not cut, since {doubt}"));
        }
        return false;
    };
    *cores = None;
    // It would not be cut in any case, and that is the plainer reason.
    if memory.action == Action::Keep && memory.fallback.is_none() && (1..FEWEST_JOBS).contains(&sample.cases.len()) {
        return false;
    }
    if memory.action != Action::Raise {
        *memory = Memory { raw: memory.raw, ..Memory::kept(reason) };
        return true;
    }
    // What shows a need for more still holds, but a rise for most jobs must not be a cut for those that get more.
    let most = sample.cases.iter().map(|case| f64::from(case.now.mem)).fold(0.0, f64::max);
    memory.formula = memory.formula.map(|formula| formula.tidied(tidy(most), f64::INFINITY));
    notes.push(format!("it may need still more, since {reason}"));
    false
}

/// Why jobs that were killed, or may have been, stand against the advice.
fn about_kills(cases: &[Case], memory: &Memory) -> Option<&'static str> {
    let advised = memory.formula.or(memory.fallback.map(Formula::constant));
    let advised = advised.map(|formula| Formula { within_request: false, ..formula });
    // As with peaks, a long history leaves its rarest cases to a retry.
    let tolerated = if cases.len() < MANY_JOBS { 0.0 } else { TOLERATED_FAILURES * cases.len() as f64 };
    let are_many = |test: &dyn Fn(&Case) -> bool| cases.iter().filter(|case| test(case)).count() as f64 > tolerated;
    let would_get_no_more = |case: &Case| {
        let limit = if case.run.allocated.is_nan() { case.now.mem } else { case.run.allocated };
        !exceeds(advised.map_or(case.now.mem, |formula| formula.at(case.run)), limit)
    };
    if are_many(&|case| case.run.ending == Ending::Killed && case.least_need().is_nan()) {
        Some("some jobs ran out of memory, and the history lacks what they were given, such as `memory` or `ReqMem`")
    } else if are_many(&|case| case.run.ending == Ending::MaybeKilled && would_get_no_more(case)) {
        Some("some jobs ended by a signal or with no exit code, which may be a kill for memory")
    } else {
        None
    }
}
