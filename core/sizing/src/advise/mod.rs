//! Right-sizing: what each tool should get, going by its history, and what that would have saved.
//!
//! `workload` finds what each job gets now. `versions`, `envelope`, `memory`, `processors` and `walltime` make a `plan` for each
//! tool, which `caution` may hold back. `keys` and `effect` word it so that it reaches the next job and wins over the
//! site's rules, and `replay` prices it. The rest is output.

mod caution;
mod describe;
mod edit;
mod effect;
mod entry;
mod envelope;
mod formula;
mod keys;
mod later;
mod memory;
mod options;
mod plan;
mod processors;
mod prose;
mod replay;
mod report;
mod splice;
mod versions;
mod waiting;
mod walltime;
mod waste;
mod workload;

use allot_base::prelude::*;
use allot_engine::rules::RuleSet;
use allot_lang::pattern::Pattern;

use self::memory::Sample;
use self::plan::{Period, Plan};
use self::workload::Workload;
use crate::history::{EARLIEST_TIME, History};
use crate::wording;

pub use self::edit::{EditedFile, Edits, Unwritten};
pub use self::formula::{Formula, Line};
pub use self::options::Options;
pub use self::report::{
    Action, Backtest, Dot, Failure, Later, LaterTool, Report, Tally, TimeTally, ToolAdvice, Waiting, Waste,
};

/// Advises on every tool in `history`. With `rules`, what they decide is the baseline, and the advice is worded to take
/// effect over them. `later` holds newer jobs, on which the saving that was expected is checked.
pub fn advise(
    history: &History,
    rules: Option<&RuleSet>,
    later: Option<&History>,
    options: &Options,
) -> Result<Report, String> {
    options.check()?;
    let mut notes = Vec::new();
    let mut workloads = workload::all(history, rules, &mut notes);
    mark(&mut workloads, &options.exclude, "left out", &mut notes, |workload| workload.is_excluded = true);
    mark(&mut workloads, &options.include, "included", &mut notes, |workload| workload.is_included = true);

    let (older_plans, older_rules) = plan_all(&workloads, Period::Older, rules, options)?;
    let backtest = replay::backtest(&workloads, &older_plans, older_rules.as_ref());
    let (plans, advised_rules) = plan_all(&workloads, Period::Whole, rules, options)?;
    let describe =
        |plan: &Plan| describe::describe(&workloads[plan.workload], plan, advised_rules.as_ref(), options.dots);
    let tools: Vec<ToolAdvice> = plans.iter().map(describe).collect();
    let expected = tools.iter().fold(Tally::default(), |total, tool| total.plus(&tool.expected));
    let later = later.map(|later| later::compare(later, &workloads, &plans, &tools, rules.zip(advised_rules.as_ref())));

    let untimed = history.tools.iter().flat_map(|tool| &tool.runs).filter(|run| run.seconds.is_nan()).count();
    if untimed > 0 {
        notes.push(format!(
            "no runtime is known for {}; each counts as its tool's mean, or else an hour",
            wording::count(untimed as u64, "job")
        ));
    }
    let (options, files) = (options.clone(), history.files.clone());
    let (users, accounts) =
        (waste::by(&history.arrivals, |job| job.user), waste::by(&history.arrivals, |job| job.account));
    Ok(Report { version: 1, options, files, tools, expected, backtest, later, notes, users, accounts, waiting: None })
}

/// Applies `set` to the tools that `names` stand for, and notes each name that stands for none.
fn mark(workloads: &mut [Workload], names: &[String], purpose: &str, notes: &mut Vec<String>, set: fn(&mut Workload)) {
    for name in names {
        let pattern = Pattern::new(&format!("(?:{name})$")).ok();
        let fits =
            |text: &str| text == name || pattern.as_ref().is_some_and(|it| it.matches_start(text).unwrap_or(false));
        let mut is_used = false;
        for workload in &mut *workloads {
            let tool = workload.tool;
            if fits(&tool.name)
                || fits(wording::short_name(&tool.name))
                || tool.ids.iter().chain(&tool.callers).any(|id| fits(id))
            {
                set(workload);
                is_used = true;
            }
        }
        if !is_used {
            let names = workloads.iter().map(|workload| wording::short_name(&workload.tool.name));
            let hint = allot_base::source::did_you_mean(name, names).map_or(String::new(), |hint| format!("; {hint}"));
            notes.push(format!("`{name}` was to be {purpose}, but no tool in the history has that name{hint}"));
        }
    }
}

/// The plans, largest saving first, and the site's rules with them on top.
fn plan_all(
    workloads: &[Workload],
    period: Period,
    rules: Option<&RuleSet>,
    options: &Options,
) -> Result<(Vec<Plan>, Option<RuleSet>), String> {
    let ends =
        workloads.iter().flat_map(|workload| [period.of(workload).first(), period.of(workload).last()]).flatten();
    let times = ends.map(|case| case.run.submitted).filter(|time| *time >= EARLIEST_TIME);
    let is_long = times.clone().max().zip(times.min()).is_some_and(|(last, first)| last - first >= HALF_A_DAY);
    let mut plans = Vec::new();
    for (index, workload) in workloads.iter().enumerate() {
        for versions in versions::split(workload.tool, period.of(workload)) {
            let cases = versions.select(workload.tool, period.of(workload));
            let sample = Sample { workload, cases: &cases, options, is_long };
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
    let advised = rules.map(|rules| effect::make_effective(rules, workloads, &mut plans)).transpose()?;
    plans.sort_by_key(|plan| (plan.memory.action == Action::Keep, !plan.entry.changes_anything()));
    Ok((plans, advised))
}

pub(super) const HALF_A_DAY: u32 = 12 * 3600;
