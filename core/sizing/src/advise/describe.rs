//! Turns one tool's plan into its part of the report.

use allot_base::prelude::*;
use allot_engine::rules::RuleSet;
use allot_lang::script::Language;

use super::effect;
use super::formula::hundredths;
use super::memory::usual;
use super::plan::{Period, Plan};
use super::replay::Advised;
use super::report::{Dot, LARGE_CUT, Tally, ToolAdvice, label};
use super::workload::{Allocation, Case, Workload};
use crate::history::Ending;
use crate::wording;

pub(super) fn describe(workload: &Workload, plan: &Plan, advised_rules: Option<&RuleSet>, dots: u32) -> ToolAdvice {
    let (cases, mut advised) = (plan.cases(workload, Period::Whole), Advised::new(workload, plan, advised_rules));
    let mut expected = Tally::default();
    for case in cases.iter().filter(|case| !case.now.mem.is_nan()) {
        expected.add(case, workload.hours(case.run), case.now.mem, advised.memory(case));
    }
    let known = |amount: f32| (!amount.is_nan()).then(|| hundredths(amount));
    let latest = cases
        .iter()
        .rev()
        .take(100)
        .map(|case| Case { now: Allocation { mem: advised.memory(case), ..case.now }, ..*case });
    let mem = plan
        .memory
        .formula
        .and_then(|formula| known(usual(&latest.collect::<Vec<_>>(), |case| case.now.mem)).or(Some(formula.constant)));
    let mem_now = known(usual(&cases, |case| case.now.mem));
    let jobs_where = |test: fn(&Case) -> bool| cases.iter().filter(|case| test(case)).count() as u64;
    let unbounded = jobs_where(|case| case.run.ending == Ending::Killed && case.least_need().is_nan());
    let mut notes = plan.notes.clone();
    if unbounded > 0 {
        notes.push(format!(
            "{} ran out of memory under a limit that is not recorded, so it may need more",
            wording::count(unbounded, "job")
        ));
    }
    let probe = |case: &Case| {
        let (job, decision) = workload.decide(advised_rules.filter(|_| plan.entry.changes_anything())?, case.run);
        let (given, seconds) = (Allocation::of(&decision)?, decision.placement()?.allotment.walltime);
        Some(((job, given.mem, given.cores), seconds))
    };
    let (probes, walltimes): (_, Vec<_>) = effect::probes(&cases).iter().filter_map(probe).unzip();
    let timings = Period::Whole.timings(workload, &plan.versions);
    let advice = ToolAdvice {
        tool: workload.tool.name.clone(),
        label: label(&workload.tool.name, plan.versions.label().as_deref()),
        remarks: Vec::new(),
        versions: plan.versions.label(),
        pattern: plan.entry.pattern.clone(),
        jobs: if cases.is_empty() { timings.len() } else { cases.len() } as u64,
        killed: jobs_where(|case| case.run.ending == Ending::Killed),
        at_limit: jobs_where(|case| case.run.ending == Ending::Succeeded && case.run.is_at_limit()),
        largest_peak: known(cases.iter().map(|case| case.run.peak).fold(f32::NAN, f32::max)),
        action: plan.memory.action,
        reason: plan.memory.reason.clone(),
        mem_now,
        mem,
        mem_rule: plan.memory.formula.map(|formula| formula.code(Language::default())),
        formula: plan.memory.formula,
        raw: plan.memory.raw,
        large_cut: mem_now.zip(mem).is_some_and(|(now, advised)| now >= LARGE_CUT * advised),
        cores_now: known(usual(&cases, |case| case.now.cores)),
        cores: plan.cores.map(|cores| cores.advised),
        gpu_mem: plan.gpu_memory.map(|gpu| gpu.advised),
        walltime_now: plan.entry.walltime.map(|it| it.now).or(timings.last().map(|it| it.limit.into())),
        walltime: plan.entry.walltime.map(|it| it.advised),
        expected,
        notes,
        dots: plot(&cases, &mut advised, dots as usize),
        is_in_doubt: plan.is_in_doubt,
        entry: plan.entry.clone(),
        ids: workload.tool.ids.iter().filter(|id| plan.versions.cover(id)).cloned().collect(),
        probes,
        probe_walltimes: if plan.entry.walltime.is_some() { walltimes } else { Vec::new() },
    };
    ToolAdvice { remarks: advice.remarks(), ..advice }
}

/// Where jobs must be left out, each stretch of them gives its first and its highest, so that no outlier is lost.
fn plot(cases: &[Case], advised: &mut Advised, most: usize) -> Vec<Dot> {
    if most == 0 {
        return Vec::new();
    }
    let stretch = if cases.len() <= most { 1 } else { cases.len().div_ceil((most / 2).max(1)) };
    let mut dots = Vec::new();
    for (number, jobs) in cases.chunks(stretch).enumerate() {
        let highest = (0..jobs.len())
            .max_by(|left, right| jobs[*left].least_need().max(0.0).total_cmp(&jobs[*right].least_need().max(0.0)));
        for index in core::iter::once(0).chain(highest.filter(|index| *index > 0)) {
            let (case, known) = (&jobs[index], |amount: f32| (!amount.is_nan()).then_some(amount));
            dots.extend(known(case.least_need()).map(|peak| Dot {
                number: (number * stretch + index + 1) as u64,
                input: known(case.run.input),
                peak,
                killed: case.run.ending == Ending::Killed,
                now: known(case.now.mem),
                advised: known(advised.memory(case)),
            }));
        }
    }
    dots
}
