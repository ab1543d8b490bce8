//! Compares the saving that was expected with the one achieved, on jobs that ran after the advice was given.

use allot_base::prelude::*;
use allot_engine::rules::RuleSet;

use super::plan::{Period, Plan};
use super::replay::Advised;
use super::report::{Action, Later, LaterTool, Tally, ToolAdvice};
use super::workload::{self, Workload, charge};
use crate::history::{Ending, History};

/// `rules` are those from before the advice, without it and with it.
pub(super) fn compare(
    later: &History,
    workloads: &[Workload],
    plans: &[Plan],
    advice: &[ToolAdvice],
    rules: Option<(&RuleSet, &RuleSet)>,
) -> Later {
    let newer = workload::all(later, rules.map(|(before, _)| before), &mut Vec::new());
    let newer: OrderedMap<&Str, &Workload> = newer.iter().map(|workload| (&workload.tool.name, workload)).collect();
    let mut result = Later { files: later.files.clone(), ..Later::default() };
    for (plan, advice) in
        plans.iter().zip(advice).filter(|(plan, _)| matches!(plan.memory.action, Action::Cut | Action::Raise))
    {
        let Some(workload) = newer.get(&workloads[plan.workload].tool.name) else { continue };
        let mut advised = Advised::new(workload, plan, rules.map(|(_, after)| after));
        let (mut achieved, mut replayed, mut as_advised) = (Tally::default(), Tally::default(), 0);
        for case in plan.cases(workload, Period::Whole).iter().filter(|case| !case.run.ending.is_inconclusive()) {
            let before = if rules.is_some() { case.now.mem } else { advice.mem_now.map_or(f32::NAN, |now| now as f32) };
            let (hours, given, actual) = (workload.hours(case.run), advised.memory(case), case.run.allocated);
            if before.is_nan() || !replayed.add(case, hours, before, given) || actual.is_nan() {
                continue;
            }
            // The retry of a killed job is a row of its own, and the kill would not have happened with more memory.
            let was_killed = case.run.ending == Ending::Killed;
            let was_doomed = was_killed && actual >= 0.99 * before;
            let gib_before = if was_killed {
                f64::from(before) * f64::from(u8::from(was_doomed))
            } else {
                charge(before, case.run.peak)
            };
            achieved = achieved.plus(&Tally {
                jobs: 1,
                gib_hours_now: gib_before * hours,
                gib_hours_advised: f64::from(actual) * hours,
                failed_now: was_doomed.into(),
                failed_advised: was_killed.into(),
            });
            as_advised += u64::from((actual - given).abs() <= 0.05 * given);
        }
        if replayed.jobs > 0 {
            let (tool, versions, expected) = (advice.tool.clone(), advice.versions.clone(), advice.expected);
            result.expected = result.expected.plus(&expected);
            result.achieved = result.achieved.plus(&achieved);
            result.replayed = result.replayed.plus(&replayed);
            result.tools.push(LaterTool {
                tool,
                versions,
                expected,
                achieved,
                replayed,
                in_use: 2 * as_advised > achieved.jobs,
            });
        }
    }
    result
}
