//! Changed jobs, gathered by the way in which they change.

use allot_base::prelude::*;
use allot_model::job::Job;
use serde::Serialize;

use super::difference::{Difference, Effect};
use super::edit::Cause;
use super::wording::{brief, describe, parted, shortened};

const MOST_OUTCOMES: usize = 20;
const MOST_DIFFERENCES: usize = 40;

/// The jobs that the same edits change.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "DiffGroup"))]
pub struct Group {
    pub causes: Vec<Cause>,
    /// The gravest among its jobs.
    pub effect: Effect,
    pub jobs: u64,
    /// Their jobs add up to fewer when there were too many kinds to keep.
    pub outcomes: Vec<Outcome>,
}

/// The jobs of a group that change in the same way.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "DiffOutcome"))]
pub struct Outcome {
    pub effect: Effect,
    pub summary: String,
    pub jobs: u64,
    pub example: Example,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Example {
    /// In a few words.
    pub job: String,
    pub differences: Vec<Difference>,
    /// The keys of the differences that only follow from the job's new size or destination.
    pub folded: Vec<String>,
}

impl Outcome {
    pub(super) fn new(
        job: &Job,
        seed: Option<u64>,
        effect: Effect,
        differences: &[Difference],
        folded: &[String],
    ) -> Self {
        let short = |Difference { key, old, new }: &Difference| {
            let [old, new] = parted([old.clone(), new.clone()], || [old.clone(), new.clone()]);
            Difference { key: shortened(key.clone()), old, new }
        };
        let (last, first): (Vec<_>, Vec<_>) = differences.iter().partition(|it| folded.contains(&it.key));
        let differences: Vec<_> = first.iter().chain(&last).take(MOST_DIFFERENCES).map(|it| short(it)).collect();
        let is_placed = matches!(effect, Effect::Moved | Effect::Resized | Effect::Reconfigured);
        let main = differences.iter().filter(|it| it.is_main() && (is_placed || it.key != "destination"));
        let mut parts: Vec<String> = main.map(brief).collect();
        if parts.is_empty() {
            parts = first.iter().take(MOST_DIFFERENCES).map(|difference| difference.key.clone()).collect();
        }
        let job = [describe(job), seed.map(|seed| format!(", by chance (--seed {seed})")).unwrap_or_default()].concat();
        let folded = last.iter().take(MOST_DIFFERENCES).map(|it| shortened(it.key.clone())).collect();
        Self { effect, summary: shortened(parts.join(", ")), jobs: 1, example: Example { job, differences, folded } }
    }
}

impl Group {
    pub(super) fn new(causes: Vec<Cause>) -> Self {
        Self { causes, effect: Effect::Fixed, jobs: 0, outcomes: Vec::new() }
    }

    pub(super) fn add(&mut self, outcome: Outcome) {
        self.jobs += 1;
        self.effect = self.effect.min(outcome.effect);
        let same_effect = self.outcomes.iter().filter(|known| known.effect == outcome.effect).count();
        let known =
            self.outcomes.iter().position(|known| known.effect == outcome.effect && known.summary == outcome.summary);
        let mut index = match known {
            Some(index) => (index, self.outcomes[index].jobs += 1).0,
            // Each effect has its own room, so that many harmless outcomes cannot crowd out a grave one.
            None if same_effect < MOST_OUTCOMES => (self.outcomes.len(), self.outcomes.push(outcome)).0,
            None => return,
        };
        let rank = |outcome: &Outcome| (outcome.effect, u64::MAX - outcome.jobs);
        while index > 0 && rank(&self.outcomes[index]) < rank(&self.outcomes[index - 1]) {
            self.outcomes.swap(index, index - 1);
            index -= 1;
        }
    }
}
