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
use allot_base::source::Span;
use allot_model::job::Job;

use self::decider::Decider;
use crate::rules::RuleSet;

pub use crate::rules::acceptance::Objection;
pub use allotment::Allotment;
pub use decider::Options;
pub use decision::{Decision, Placement, Reason, Verdict};
pub use machine::MODEL_VARIABLES;
pub use pools::has_room;
pub use rendering::Rendering;
pub use trace::{Attempt, DestinationRun, Matched, ObservedValue, RuleOutcome, RuleRun, Sized, Trace};

impl RuleSet {
    pub fn decide(&self, job: &Rc<Job>, options: &Options) -> Decision {
        Decider::new(self, job, options, None).decide()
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
