//! Makes sure that advice takes effect over a site's rules, by deciding the history's jobs with it.
//!
//! The mildest wording that works is kept: a plain entry, then a rule that runs last, then that rule with the tool's own
//! `min_mem` or `max_mem` moved. Limits that are the site's policy, such as a destination's, are left to hold.

use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_engine::decide::Decision;
use allot_engine::rules::{self, Field, Kind, RuleSet};

use super::entry::{self, Entry};
use super::formula::{Formula, hundredths, tidy};
use super::plan::Plan;
use super::workload::{Allocation, Case, Workload};

/// How many of a tool's jobs are tried, over the range of its input sizes, besides one of each version.
const PROBES: usize = 40;

type Rewording = fn(&mut Entry, &Trial);

/// One plan's jobs, as the site's rules decide them now.
struct Trial<'a> {
    workload: &'a Workload<'a>,
    probes: Vec<Case<'a>>,
    before: Vec<Decision>,
    /// The entries that match this tool and not every other.
    own: Vec<&'a rules::Entry>,
}

/// Rewords or withdraws plans as needed, and gives the rules with the advice on top.
pub(super) fn make_effective(rules: &RuleSet, workloads: &[Workload], plans: &mut [Plan]) -> Result<RuleSet, String> {
    for plan in plans.iter_mut().filter(|plan| plan.entry.changes_anything()) {
        // Under one of the site's own keys, it would move that entry past the others, and reach the entry's heirs.
        while rules.entries(Kind::Tool).contains_key(plan.entry.pattern.as_str()) {
            plan.entry.pattern = format!("(?:{})", plan.entry.pattern);
        }
    }
    let trials: Vec<Option<Trial>> =
        plans.iter().map(|plan| Trial::new(rules, &workloads[plan.workload], plan)).collect();
    let mut advised = on_top(rules, plans.iter().map(|plan| &plan.entry))?;
    for (plan, trial) in plans.iter_mut().zip(&trials) {
        trial.iter().for_each(|trial| trial.keep_memory(plan, &advised));
    }
    let mut candidates: Vec<Entry> = plans.iter().map(|plan| plan.entry.clone()).collect();
    let mut misses = vec![f64::MAX; plans.len()];
    let rewordings: [Rewording; 3] = [|_, _| {}, as_rule, past_own_limits];
    for reword in rewordings {
        let is_open = |index: &usize| misses[*index] > 0.0;
        let open: Vec<(usize, &Trial)> =
            (0..plans.len()).filter(is_open).filter_map(|index| Some((index, trials[index].as_ref()?))).collect();
        if open.is_empty() {
            break;
        }
        open.iter().for_each(|(index, trial)| reword(&mut candidates[*index], trial));
        advised = on_top(rules, candidates.iter())?;
        for (index, trial) in open {
            let miss = trial.miss(&candidates[index], &advised);
            if miss < misses[index] {
                (misses[index], plans[index].entry) = (miss, candidates[index].clone());
            }
        }
    }
    advised = on_top(rules, plans.iter().map(|plan| &plan.entry))?;
    for ((plan, trial), miss) in plans.iter_mut().zip(&trials).zip(misses) {
        trial.iter().for_each(|trial| trial.conclude(plan, &advised, miss > 0.0));
        check_walltime(&workloads[plan.workload], plan, &advised);
    }
    on_top(rules, plans.iter().map(|plan| &plan.entry))
}

/// Drops a time limit that the site's own rules would not let stand.
fn check_walltime(workload: &Workload, plan: &mut Plan, advised: &RuleSet) {
    let timings = plan.period.timings(workload, &plan.versions);
    let Some((walltime, timing)) = plan.entry.walltime.zip(timings.last()) else { return };
    if workload.walltime(advised, timing).is_some_and(|given| !is_near(given, walltime.at(timing))) {
        plan.entry.walltime = None;
        plan.notes
            .push(format!("a time limit of {} would do, but a rule or a destination sets its own", walltime.words()));
    }
}

fn on_top<'a>(rules: &RuleSet, entries: impl Iterator<Item = &'a Entry>) -> Result<RuleSet, String> {
    let mut files = rules.sources().0.clone();
    files.push(SourceFile::new("<advice>", &entry::file(entries)));
    let explain = |errors: Vec<_>| {
        format!(
            "the rules do not load with the advice on top: {}",
            errors.first().map_or(String::new(), ToString::to_string)
        )
    };
    RuleSet::load(files).map_err(explain)
}

fn as_rule(entry: &mut Entry, trial: &Trial) {
    let largest = trial.probes.iter().map(|case| case.run.input).fold(f32::NAN, f32::max);
    entry.rule_reach = Some(if largest.is_nan() { f64::INFINITY } else { tidy(2.0 * f64::from(largest)) });
}

fn past_own_limits(entry: &mut Entry, trial: &Trial) {
    let Some(formula) = entry.mem else { return };
    let (least, most) = formula.line.map_or((formula.constant, formula.constant), |line| (line.least, line.most));
    let amounts = || trial.probes.iter().map(|case| (formula.at(case.run), case.now.mem));
    entry.min_mem = (trial.sets(Field::MinMem) && amounts().any(|(advised, now)| advised < now))
        .then_some(least.min(formula.constant));
    entry.max_mem = (trial.sets(Field::MaxMem) && amounts().any(|(advised, now)| advised > now))
        .then_some(most.max(formula.constant));
}

/// A few jobs that stand for all.
pub(super) fn probes<'a>(cases: &[Case<'a>]) -> Vec<Case<'a>> {
    let mut by_size: Vec<&Case> = cases.iter().step_by(cases.len().div_ceil(100 * PROBES).max(1)).collect();
    by_size.sort_by(|left, right| left.run.input.total_cmp(&right.run.input));
    let largest = cases
        .iter()
        .filter(|case| !case.run.input.is_nan())
        .max_by(|left, right| left.run.input.total_cmp(&right.run.input));
    let versions: OrderedMap<u16, &Case> = cases.iter().map(|case| (case.run.version, case)).collect();
    let spread = by_size.iter().copied().step_by(by_size.len().div_ceil(PROBES).max(1));
    spread.chain(largest).chain(versions.into_values().take(PROBES)).copied().collect()
}

pub(super) fn is_near(left: f32, right: f32) -> bool {
    (left - right).abs() <= 0.001 * right || (left.is_nan() && right.is_nan())
}

impl<'a> Trial<'a> {
    fn new(rules: &'a RuleSet, workload: &'a Workload<'a>, plan: &Plan) -> Option<Self> {
        plan.entry.changes_anything().then_some(())?;
        let probes = probes(&plan.cases(workload, plan.period));
        let before = probes.iter().map(|case| workload.decide(rules, case.run).1).collect();
        let matching = |id: &str| rules.matching(Kind::Tool, id).map(Iterator::collect::<Vec<_>>).unwrap_or_default();
        let mut own: Vec<&rules::Entry> = workload.tool.ids.iter().take(PROBES).flat_map(|id| matching(id)).collect();
        let general =
            [matching("any_other_tool"), matching("toolshed.g2.bx.psu.edu/repos/any/other/tool/1.0")].concat();
        own.retain(|entry| general.iter().all(|other| other.key != entry.key));
        Some(Self { workload, probes, before, own })
    }

    fn sets(&self, field: Field) -> bool {
        self.own.iter().any(|entry| entry.entity[field].is_some()) || self.has_rule_for(field)
    }

    fn has_rule_for(&self, field: Field) -> bool {
        self.own.iter().flat_map(|entry| entry.entity.rules()).any(|(_, rule)| rule[field].is_some())
    }

    /// Each job that is placed now, with its decision then and its decision under `advised`.
    fn outcomes<'b>(&'b self, advised: &'b RuleSet) -> impl Iterator<Item = (&'b Case<'a>, &'b Decision, Decision)> {
        let placed = self.probes.iter().zip(&self.before).filter(|(_, before)| before.placement().is_some());
        placed.map(|(case, before)| (case, before, self.workload.decide(advised, case.run).1))
    }

    /// Where memory is reckoned from cores and is to be left alone, fewer cores must not take it away.
    fn keep_memory(&self, plan: &mut Plan, advised: &RuleSet) {
        if plan.entry.mem.is_some() || plan.cores.is_none() {
            return;
        }
        let memory = |decision: &Decision| Allocation::of(decision).map_or(f32::NAN, |given| given.mem);
        if self.outcomes(advised).all(|(_, before, after)| is_near(memory(&after), memory(before))) {
            return;
        }
        let now = self.before.iter().find_map(|decision| decision.placement()?.mem.as_f64());
        let is_constant = |now: &f64| self.probes.iter().all(|case| is_near(case.now.mem, *now as f32));
        if let Some(now) = now.filter(is_constant) {
            plan.entry.mem = Some(Formula::constant(libm::round(now * 1e6) / 1e6));
            plan.entry.mem_comment = "as before, when it was reckoned from cores".to_owned();
        } else {
            (plan.cores, plan.entry.cores) = (None, None);
            plan.notes.push("it could do with fewer cores, but its memory is reckoned from them".to_owned());
        }
    }

    /// How far the decisions are from what the entry says; zero if it takes full effect.
    fn miss(&self, entry: &Entry, advised: &RuleSet) -> f64 {
        let gap = |got: f32, wanted: Option<f32>| {
            wanted
                .filter(|wanted| !is_near(got, *wanted))
                .map_or(0.0, |wanted| f64::from(((got - wanted) / wanted).abs().min(1e6)))
        };
        let miss = |(case, _, after): (&Case, _, Decision)| match Allocation::of(&after) {
            Some(got) => {
                gap(got.mem, entry.mem.map(|formula| formula.at(case.run)))
                    + gap(got.cores, entry.cores.map(|cores| cores as f32))
            }
            None => 1e12,
        };
        self.outcomes(advised).map(miss).sum()
    }

    /// Withdraws advice that does harm or nothing, and notes whatever else an admin should know.
    fn conclude(&self, plan: &mut Plan, advised: &RuleSet, falls_short: bool) {
        let outcomes: Vec<_> = self.outcomes(advised).collect();
        if let Some(reason) = outcomes.iter().find_map(|(.., after)| after.reason()) {
            let reason = reason.gist().lines().next().unwrap_or_default();
            return plan.withdraw(format!("the rules would no longer place its jobs: {reason}"));
        }
        let changes = || {
            outcomes
                .iter()
                .filter_map(|(case, before, after)| Some((*case, Allocation::of(before)?, Allocation::of(after)?)))
        };
        if falls_short
            && changes().all(|(_, before, after)| is_near(after.mem, before.mem) && is_near(after.cores, before.cores))
        {
            return plan.withdraw("a limit or a destination in the rules would undo the advice");
        }
        let differs = |(case, _, after): &(&Case, Allocation, Allocation)| {
            plan.entry.mem.is_some_and(|formula| !is_near(after.mem, formula.at(case.run)))
        };
        if let Some((.., after)) = changes().find(differs) {
            plan.notes.push(format!(
                "a limit or a destination in the rules holds some jobs at {} GiB",
                hundredths(after.mem)
            ));
        }
        if let Some((.., after)) =
            changes().find(|(.., after)| plan.entry.cores.is_some_and(|cores| !is_near(after.cores, cores as f32)))
        {
            plan.notes.push(format!(
                "a limit or a destination in the rules holds some jobs at {} cores",
                hundredths(after.cores)
            ));
        }
        let mut places = outcomes.iter().filter_map(|(_, before, after)| before.placement().zip(after.placement()));
        if let Some((before, after)) = places.find(|(before, after)| before.destination != after.destination) {
            plan.notes.push(format!("jobs move from `{}` to `{}`", before.destination, after.destination));
        }
        if outcomes.is_empty() && !self.probes.is_empty() {
            plan.notes
                .push("the rules place none of its jobs here, so the advice could not be tried on them".to_owned());
        } else if plan.entry.rule_reach.is_some() && plan.entry.job_comment.is_none() {
            plan.notes.push(
                "the advice is a rule that runs last, since earlier rules or limits would undo a plain entry"
                    .to_owned(),
            );
        } else if plan.entry.mem.is_some() && self.has_rule_for(Field::Mem) {
            plan.notes.push("its own rules that set `mem` still apply to the jobs that they match".to_owned());
        }
    }
}
