//! What recorded jobs would get under the rules, one by one and in sum.

use core::fmt;

use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options};
use allot_engine::rules::RuleSet;
use allot_model::job::Job;
use serde::Serialize;

use super::ran::Ran;
use super::record::Recorded;

/// A decision's own keys, with the job and what it was given when it ran.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Replayed {
    #[serde(flatten)]
    pub decision: Decision,
    pub job: Rc<Job>,
    pub ran: Ran,
}

#[derive(Default)]
pub struct Tally {
    /// By destination, or else by status.
    outcomes: OrderedMap<String, u64>,
    /// By key, the jobs for which it is not what ran.
    differences: OrderedMap<Str, u64>,
}

impl Tally {
    pub fn replay(&mut self, rules: &RuleSet, Recorded { job, ran, .. }: Recorded, options: &Options) -> Replayed {
        let job = Rc::new(job);
        let decision = rules.decide(&job, options);
        let placed = decision.placement().map(|placed| format!("on {}", placed.destination.escape_debug()));
        *self.outcomes.entry(placed.unwrap_or_else(|| decision.status().into())).or_default() += 1;
        for difference in ran.compare(&decision).differences {
            *self.differences.entry(difference.key).or_default() += 1;
        }
        Replayed { decision, job, ran }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.outcomes.is_empty() {
            return out.write_str("the file has no jobs");
        }
        let mut outcomes = Vec::from_iter(&self.outcomes);
        outcomes.sort_by_key(|(_, count)| core::cmp::Reverse(**count));
        let jobs: u64 = self.outcomes.values().sum();
        let outcomes = Vec::from_iter(outcomes.iter().map(|(outcome, count)| format!("{count} {outcome}")));
        write!(out, "{jobs} job{}: {}", if jobs == 1 { "" } else { "s" }, outcomes.join(", "))?;
        let differences = self.differences.iter().map(|(key, count)| format!("{} for {count}", key.escape_debug()));
        match Vec::from_iter(differences).join(", ") {
            none if none.is_empty() => Ok(()),
            some => write!(out, "\nnot as they ran: {some}"),
        }
    }
}
