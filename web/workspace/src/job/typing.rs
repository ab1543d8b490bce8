//! A field as it is typed in, key by key.

use allot_core::Job;

use super::document::{JobDocument, Outcome};

/// Each key's value is laid over the job as it was before the first, so that what a half-typed value did to it (a user
/// signed out, inputs shrunk to a byte) is never built on.
#[derive(Default)]
pub struct Typing {
    /// The job before this field changed it, and as this field last left it.
    ends: Option<(JobDocument, JobDocument)>,
}

impl Typing {
    /// The job after `change`. If that fails, or the engine would refuse the result, it is the job as it was before the
    /// typing began, with the reason.
    pub fn apply(&mut self, job: &JobDocument, change: &dyn Fn(&mut JobDocument) -> Outcome) -> (JobDocument, Outcome) {
        let before = self.ends.take().filter(|(_, left)| left == job).map_or_else(|| job.clone(), |(before, _)| before);
        let refusal = |job: &JobDocument| Job::from_text(&job.to_yaml()).err().map(|error| error.message);
        let mut after = before.clone();
        let outcome = change(&mut after).and_then(|()| match refusal(&after) {
            Some(reason) if refusal(&before).is_none() => Err(reason),
            _ => Ok(()),
        });
        if outcome.is_err() {
            after = before.clone();
        }
        self.ends = Some((before, after.clone()));
        (after, outcome)
    }
}
