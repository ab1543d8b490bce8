//! From a job to a decision.

mod decision;

pub use decision::{Decision, Placement, Reason, Verdict};

/// What a decision takes from outside the job. The default has no chance and no clock.
#[derive(Clone, Default)]
pub struct Options {
    /// Seeds this decision's draws. Without it, each draw gives its likeliest outcome.
    pub seed: Option<u64>,
    /// Microseconds since the Unix epoch. The job's own `now` comes first.
    pub now: Option<i64>,
}
