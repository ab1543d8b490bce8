//! From a job to a decision: select entries, combine them, apply rules, size, match, rank, finish and admit.

mod allotment;
mod apply;
mod decider;
mod decision;
mod finish;
mod idle_host;
mod lack;
mod machine;
mod matching;
mod pools;
mod rendering;
mod select;
mod size;
mod stop;
mod summary;
mod trace;

use allot_base::prelude::*;
use allot_base::source::{Span, Warning, did_you_mean};
use allot_model::job::Job;

use self::decider::Decider;
use crate::rules::RuleSet;

pub use crate::rules::acceptance::Objection;
pub use allotment::Allotment;
pub use decider::{Circumstances, Ledger, Options};
pub use decision::{Decision, Placement, Reason, Verdict};
pub use machine::MODEL_VARIABLES;
pub use pools::has_room;
pub use rendering::Rendering;
pub use trace::{Attempt, DestinationRun, Matched, ObservedValue, RuleOutcome, RuleRun, Sized, Trace};

impl RuleSet {
    pub fn decide(&self, job: &Rc<Job>, options: &Options) -> Decision {
        Decider::new(self, job, options, None).decide()
    }

    /// The same under these circumstances. With a `trace`, it records how the decision came about.
    pub fn decide_in(
        &self,
        job: &Rc<Job>,
        options: &Options,
        circumstances: Circumstances,
        trace: Option<&mut Trace>,
    ) -> Decision {
        let keys = self.destinations().iter().map(|entry| &entry.key);
        let up: Option<Vec<Str>> = (!circumstances.down.is_empty())
            .then(|| keys.clone().filter(|key| !circumstances.down.contains(key)).cloned().collect());
        let mut decider = Decider::new(self, job, options, trace);
        (decider.among, decider.circumstances) = (up.as_deref(), circumstances);
        let mut decision = decider.decide();
        for id in circumstances.down.iter().filter(|id| keys.clone().all(|key| key != *id)) {
            let help =
                did_you_mean(id, keys.clone().map(Str::as_str)).map(|help| format!("; {help}")).unwrap_or_default();
            let message = format!("`{id}` is said to be down, but no destination has that id{help}");
            decision.warnings.push(Warning { code: "unknown-destination".into(), message });
        }
        if let Verdict::NoDestination(reason) = &mut decision.verdict {
            let down: Vec<&str> = circumstances.down.iter().map(Str::as_str).collect();
            reason
                .message
                .extend(up.is_some().then(|| format!("\nsaid to be down, and so not tried: {}", down.join(", "))));
        }
        decision
    }

    /// The decision as if every node were large enough, which shows what the rules themselves limit. `among` has the
    /// ids of the only destinations to try.
    pub fn decide_limits(&self, job: &Rc<Job>, options: &Options, among: Option<&[Str]>) -> Decision {
        let mut decider = Decider::new(self, job, options, None);
        (decider.ignores_node_sizes, decider.among) = (true, among);
        decider.decide()
    }

    /// The same decision, with a record of how it came about.
    pub fn trace(&self, job: &Rc<Job>, options: &Options) -> (Decision, Trace) {
        self.trace_watching(job, options, &[])
    }

    /// As [`RuleSet::trace`], and records every value in the conditions of the rules with these spans.
    pub fn trace_watching(&self, job: &Rc<Job>, options: &Options, rules: &[Span]) -> (Decision, Trace) {
        let mut trace = Trace { watched: rules.to_vec(), ..Trace::default() };
        (Decider::new(self, job, options, Some(&mut trace)).decide(), trace)
    }
}
