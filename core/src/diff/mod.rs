//! Which jobs a change to the rules moves, resizes or breaks, and why.
//!
//! A [`Comparer`] turns each job into a [`Finding`], and a [`Report`] adds those up in constant memory.

mod difference;
mod edits;
mod report;
mod text;

pub use difference::{Difference, Effect};
pub use edits::Cause;
pub use report::{Example, Group, HostNeed, Outcome, Report, Totals};

use serde::Serialize;

use self::edits::Edits;
use crate::data::Data;
use crate::decide::{Decision, Options, Verdict};
use crate::job::Job;
use crate::prelude::*;
use crate::probe;
use crate::rules::RuleSet;

pub struct Comparer {
    old: Rc<RuleSet>,
    new: Rc<RuleSet>,
    edits: Edits,
}

/// A job whose decision differs.
#[derive(Serialize)]
pub struct Change {
    pub job: Rc<Job>,
    pub old: Decision,
    pub new: Decision,
    pub effect: Effect,
    pub differences: Vec<Difference>,
    pub causes: Vec<Cause>,
}

/// What a report needs to know of one job. Unlike a [`Change`], it can be sent between threads.
#[derive(Default)]
pub struct Finding {
    change: Option<report::Changed>,
    needs_host: Option<HostNeed>,
}

impl Comparer {
    pub fn new(old: impl Into<Rc<RuleSet>>, new: impl Into<Rc<RuleSet>>) -> Self {
        let (old, new) = (old.into(), new.into());
        Self { edits: Edits::between(&old, &new), old, new }
    }

    /// Decides the job under both rule sets, with the same chance and clock.
    pub fn compare(&self, job: &Rc<Job>, options: &Options) -> (Finding, Option<Change>) {
        let (old, new) = (self.old.decide(job, options), self.new.decide(job, options));
        let needs_host = [&new, &old].into_iter().find_map(|decision| match &decision.verdict {
            Verdict::NeedsHost(reason) => Some(HostNeed::new(reason, job)),
            _ => None,
        });
        let differences = difference::between((&self.old, &old), (&self.new, &new));
        if differences.is_empty() {
            return (Finding { change: None, needs_host }, None);
        }
        let sides = [&*self.old, &*self.new];
        let traces = sides.map(|rules| rules.trace(job, options).1);
        let (effect, causes) = (Effect::of(&old, &new, &differences), self.edits.behind(sides, &traces, &differences));
        let change = Change { job: job.clone(), old, new, effect, differences, causes };
        (Finding { change: Some(report::Changed::new(&change)), needs_host }, Some(change))
    }

    /// The probe jobs of both rule sets, each once, and a report that says what they leave out.
    pub fn probe_jobs(&self, options: &Options, answers: &[(Str, Data)]) -> (Vec<Rc<Job>>, Report) {
        let (mut jobs, mut report) = (OrderedMap::default(), Report { probed: true, ..Report::default() });
        for rules in [&self.new, &self.old] {
            let probes = probe::jobs(rules, options, answers);
            jobs.extend(probes.jobs.into_iter().map(|probe| (probe.job.to_data().to_string(), probe.job)));
            report.assumed.extend(probes.assumed.into_iter().map(|(name, answer)| format!("{name}={answer}")));
            report.not_probed.extend(probes.missed.iter().map(|span| rules.sources().place(*span).to_string()));
        }
        (jobs.into_values().collect(), report)
    }

    /// Compares `jobs`, or probe jobs if there are none, all in memory.
    pub fn compare_all(&self, jobs: Option<Vec<Rc<Job>>>, options: &Options) -> (Report, Vec<Change>) {
        let (jobs, mut report) = jobs.map_or_else(|| self.probe_jobs(options, &[]), |jobs| (jobs, Report::default()));
        let changes = jobs.iter().filter_map(|job| {
            let (finding, change) = self.compare(job, options);
            report.add(finding);
            change
        });
        let changes = changes.collect();
        (report, changes)
    }
}
