//! Prices jobs under what they get now and under the advice, with retries charged.

use allot_base::quantity::format_moment;
use allot_engine::rules::RuleSet;

use super::formula::hundredths;
use super::plan::{FITTED_PERCENT, Period, Plan};
use super::report::{Action, Backtest, Failure, Tally};
use super::workload::{Case, Decider, Workload, charge, exceeds};

const MOST_LISTED_FAILURES: usize = 1000;

/// What jobs get under one plan: what the rules decide with it on top, or else what its formula says.
pub(super) struct Advised<'a> {
    workload: &'a Workload<'a>,
    plan: &'a Plan,
    decider: Option<Decider<'a>>,
}

impl<'a> Advised<'a> {
    pub fn new(workload: &'a Workload<'a>, plan: &'a Plan, rules: Option<&'a RuleSet>) -> Self {
        Self { workload, plan, decider: rules.map(Decider::new) }
    }

    pub fn memory(&mut self, case: &Case) -> f32 {
        let Some(formula) = self.plan.memory.formula else {
            return self
                .plan
                .entry
                .fallback
                .filter(|_| case.now.mem.is_nan())
                .map_or(case.now.mem, |amount| amount as f32);
        };
        let decided = self.decider.as_mut().and_then(|decider| decider.given(self.workload, case.run));
        decided.map(|given| given.mem).filter(|mem| !mem.is_nan()).unwrap_or_else(|| formula.at(case.run))
    }
}

impl Tally {
    /// Counts a job, unless it failed for another reason than memory, or its need is not known.
    pub(super) fn add(&mut self, case: &Case, hours: f64, now: f32, advised: f32) -> bool {
        let need = case.least_need();
        if case.run.ending.is_inconclusive() || need.is_nan() || advised.is_nan() {
            return false;
        }
        self.jobs += 1;
        self.gib_hours_advised += charge(advised, need) * hours;
        self.failed_advised += u64::from(exceeds(need, advised));
        if !now.is_nan() {
            self.gib_hours_now += charge(now, need) * hours;
            self.failed_now += u64::from(exceeds(need, now));
        }
        true
    }

    pub(super) fn plus(self, other: &Self) -> Self {
        Self {
            jobs: self.jobs + other.jobs,
            gib_hours_now: self.gib_hours_now + other.gib_hours_now,
            gib_hours_advised: self.gib_hours_advised + other.gib_hours_advised,
            failed_now: self.failed_now + other.failed_now,
            failed_advised: self.failed_advised + other.failed_advised,
        }
    }

    /// The share of the present GiB-hours that is saved.
    pub fn saving(&self) -> Option<f64> {
        (self.gib_hours_now > 0.0).then(|| 1.0 - self.gib_hours_advised / self.gib_hours_now)
    }
}

/// Tries plans that were made from the older jobs on the newer ones.
pub(super) fn backtest(workloads: &[Workload], plans: &[Plan], rules: Option<&RuleSet>) -> Backtest {
    let mut backtest = Backtest { fitted_percent: FITTED_PERCENT, ..Backtest::default() };
    for plan in plans {
        let workload = &workloads[plan.workload];
        let mut advised = Advised::new(workload, plan, rules);
        backtest.tools_changed += u64::from(plan.memory.action != Action::Keep);
        for timing in Period::Newer.timings(workload, &plan.versions) {
            backtest.walltime.add(&timing, plan.entry.walltime.map_or(timing.limit, |walltime| walltime.at(&timing)));
        }
        for case in plan.cases(workload, Period::Newer).iter() {
            let (given, need) = (advised.memory(case), case.least_need());
            let tally = if case.now.mem.is_nan() { &mut backtest.without_baseline } else { &mut backtest.compared };
            let is_counted = tally.add(case, workload.hours(case.run), case.now.mem, given);
            if is_counted
                && exceeds(need, given)
                && !exceeds(need, case.now.mem)
                && backtest.failures.len() < MOST_LISTED_FAILURES
            {
                backtest.failures.push(Failure {
                    tool: workload.id(case.run).clone(),
                    submitted: (case.run.submitted > 0)
                        .then(|| format_moment(i64::from(case.run.submitted) * 1_000_000)),
                    needed: hundredths(need),
                    advised: hundredths(given),
                });
            }
        }
    }
    backtest
}
