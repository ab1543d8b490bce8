//! A job that fires one rule.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::decide::{Options, RuleOutcome, Verdict};
use allot_engine::rules::RuleSet;
use allot_lang::script::host::idle;
use allot_model::job::Job;

use super::aspect::set_answer;
use super::goal::{Goal, heirs};
use super::plainer;
use super::prober::{FakeHost, met_limit};
use super::real::RealTools;
use super::search::{Judge, Search, Trial};
use crate::tools::Catalogue;

/// How many jobs are decided before the whole rule set is surveyed for better starts, and how many after.
const FIRST_TRIALS: usize = 1000;
const LATER_TRIALS: usize = 4000;
const MOST_LIMITS: usize = 3;

/// A job for which the rule that is written at `rule` fires, checked by deciding it. `None` says only that the search
/// found none, not that there is none.
pub fn job_firing(rules: &RuleSet, options: &Options, rule: Span) -> Option<Rc<Job>> {
    let (definition, rule) = rules.written_in(rule)?;
    let (rule, kind) = (rule?, definition.entity.kind);
    let entries = heirs(rules, kind, &definition.key).into_iter().map(|entry| entry.key.clone()).collect();
    let goal = Goal { kind: Some(kind), entries, rules: vec![rule.clone()], ..Goal::default() };
    let mut judge = Firing { rules, options, rule: rule.span, found: None, limits_met: 0 };
    let mut search =
        Search::new(&[rules], &[RealTools::of(&Catalogue::default(), rules)], options, &[], FakeHost::EmptyAnswers);
    search.run(&goal, 0, &mut judge, &mut { FIRST_TRIALS });
    if !judge.is_satisfied() {
        for probe in search.survey(0).jobs {
            judge.judge(probe.job, None).inspect(|trial| search.learn(0, trial));
        }
        search.run(&goal, 0, &mut judge, &mut { LATER_TRIALS });
    }
    let mut job = judge.found.take()?;
    for step in plainer::STEPS {
        let mut plain = Job::clone(&job);
        step(&mut plain);
        judge.note(Rc::new(plain));
        job = judge.found.take().unwrap_or(job);
    }
    Some(job)
}

struct Firing<'a> {
    rules: &'a RuleSet,
    options: &'a Options,
    rule: Span,
    found: Option<Rc<Job>>,
    limits_met: usize,
}

impl Judge for Firing<'_> {
    fn judge(&mut self, job: Rc<Job>, seed: Option<u64>) -> Option<Trial> {
        // A job that fires the rule only by chance would not do so for whoever tries it.
        if self.is_satisfied() || seed.is_some() {
            return None;
        }
        let (decision, trace) = self.rules.trace(&job, self.options);
        self.limits_met += usize::from(met_limit(&decision));
        if trace.rules.iter().any(|run| run.outcome == RuleOutcome::Fired && run.rule.span == self.rule) {
            self.found = Some(job.clone());
        } else if matches!(decision.verdict, Verdict::NeedsHost(_)) && idle::rows(&job).is_none() {
            let mut job = Job::clone(&job);
            set_answer(&mut job, idle::KEY, Some(&idle::answer(Vec::new()).1));
            return self.judge(Rc::new(job), None);
        }
        Some(Trial { job, trace: Rc::new(trace), is_rerouted: false, is_placed: decision.placement().is_some() })
    }

    fn note(&mut self, job: Rc<Job>) {
        self.judge(job, None);
    }

    fn is_satisfied(&self) -> bool {
        self.found.is_some() || self.limits_met >= MOST_LIMITS
    }

    fn finds(&self) -> Vec<Rc<Job>> {
        Vec::new()
    }
}
