//! Findings added up. However many jobs there are, a report keeps only so many groups, outcomes and examples.

use alloc::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::{Cause, Change, Difference, Effect, Finding};
use crate::decide::{Decision, Reason};
use crate::job::Job;
use crate::prelude::*;

const MOST_GROUPS: usize = 2000;
const MOST_OUTCOMES: usize = 20;
const MOST_HOST_NEEDS: usize = 50;
const MOST_BAD_LINES: usize = 5;
const MOST_DIFFERENCES: usize = 40;
const LONGEST_TEXT: usize = 2000;

#[derive(Default, Serialize)]
pub struct Report {
    /// Whether the jobs were made from the rules.
    pub probed: bool,
    pub totals: Totals,
    /// Gravest first, then largest first.
    #[serde(serialize_with = "in_order")]
    pub(super) groups: OrderedMap<Vec<Cause>, Group>,
    /// Changed jobs whose causes came after the most groups that are kept.
    pub ungrouped: u64,
    pub needs_host: Vec<HostNeed>,
    /// The first few lines that are not jobs, each with what is wrong.
    pub bad_lines: Vec<String>,
    /// The answers that probe jobs made up for the live host, as `NAME=JSON`.
    pub assumed: BTreeSet<String>,
    /// The places of entries for which no probe job could be made.
    pub not_probed: BTreeSet<String>,
}

#[derive(Default, Serialize)]
pub struct Totals {
    pub jobs: u64,
    pub changed: u64,
    #[serde(flatten, serialize_with = "by_effect")]
    pub effects: [u64; 6],
    /// Jobs that need the live host on either side. Those that need it on both count as unchanged, but are not known.
    pub needs_host: u64,
    pub bad_lines: u64,
    /// What the changed jobs that are placed on both sides gain in all; `mem` is in GiB.
    pub cores: f64,
    pub mem: f64,
    pub gpus: f64,
}

/// The jobs that the same edits change.
#[derive(Serialize)]
pub struct Group {
    pub causes: Vec<Cause>,
    /// The gravest among its jobs.
    pub effect: Effect,
    pub jobs: u64,
    /// Their jobs add up to fewer when there were too many kinds to keep.
    pub outcomes: Vec<Outcome>,
}

/// The jobs of a group that change in the same way.
#[derive(Serialize)]
pub struct Outcome {
    pub effect: Effect,
    pub summary: String,
    pub jobs: u64,
    pub example: Example,
}

#[derive(Serialize)]
pub struct Example {
    /// In a few words.
    pub job: String,
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
pub struct HostNeed {
    pub message: String,
    /// The key of `answers` that would do.
    pub answer: Option<String>,
    pub jobs: u64,
    pub example: String,
}

pub(super) struct Changed {
    causes: Vec<Cause>,
    outcome: Outcome,
    gains: [f64; 3],
}

fn shortened(mut text: String) -> String {
    if text.len() > LONGEST_TEXT {
        text.replace_range(text.floor_char_boundary(LONGEST_TEXT).., "...");
        text.shrink_to_fit();
    }
    text
}

impl HostNeed {
    pub(super) fn new(reason: &Reason, job: &Job) -> Self {
        let (message, example) = (shortened(reason.message.clone()), shortened(super::text::describe(job)));
        Self { message, answer: reason.answer.as_deref().map(String::from), jobs: 1, example }
    }
}

impl Changed {
    pub fn new(change: &Change) -> Self {
        let short = |Difference { key, old, new }| Difference {
            key: shortened(key),
            old: old.map(shortened),
            new: new.map(shortened),
        };
        let differences: Vec<_> = change.differences.iter().take(MOST_DIFFERENCES).cloned().map(short).collect();
        let is_placed = matches!(change.effect, Effect::Moved | Effect::Resized | Effect::Reconfigured);
        let main = differences.iter().filter(|it| it.is_main() && (is_placed || it.key != "destination"));
        let mut parts: Vec<String> = main.map(Difference::to_string).collect();
        if parts.is_empty() {
            parts = differences.iter().map(|difference| difference.key.clone()).collect();
        }
        let amounts = |decision: &Decision| match decision.placement().filter(|_| is_placed) {
            Some(placed) => [&placed.cores, &placed.mem, &placed.gpus].map(|amount| amount.as_f64().unwrap_or(0.0)),
            None => [0.0; 3],
        };
        let (old, new) = (amounts(&change.old), amounts(&change.new));
        let example = Example { job: shortened(super::text::describe(&change.job)), differences };
        let outcome = Outcome { effect: change.effect, summary: shortened(parts.join(", ")), jobs: 1, example };
        Self { causes: change.causes.clone(), outcome, gains: core::array::from_fn(|index| new[index] - old[index]) }
    }
}

impl Report {
    pub fn add(&mut self, finding: Finding) {
        self.totals.jobs += 1;
        if let Some(need) = finding.needs_host {
            self.totals.needs_host += 1;
            match self.needs_host.iter().position(|known| known.message == need.message) {
                Some(index) => self.needs_host[index].jobs += 1,
                None if self.needs_host.len() < MOST_HOST_NEEDS => self.needs_host.push(need),
                None => {}
            }
        }
        let Some(Changed { causes, outcome, gains: [cores, mem, gpus] }) = finding.change else { return };
        let totals = &mut self.totals;
        totals.changed += 1;
        totals.effects[outcome.effect as usize] += 1;
        (totals.cores, totals.mem, totals.gpus) = (totals.cores + cores, totals.mem + mem, totals.gpus + gpus);
        if self.groups.len() >= MOST_GROUPS && !self.groups.contains_key(&causes) {
            return self.ungrouped += 1;
        }
        let new_group = |causes: &Vec<Cause>| Group {
            causes: causes.clone(),
            effect: outcome.effect,
            jobs: 0,
            outcomes: Vec::new(),
        };
        self.groups.entry(causes).or_insert_with_key(new_group).add(outcome);
    }

    pub fn add_bad_line(&mut self, message: String) {
        self.totals.bad_lines += 1;
        if self.bad_lines.len() < MOST_BAD_LINES {
            self.bad_lines.push(shortened(message));
        }
    }

    /// Gravest first, then largest first.
    pub fn groups(&self) -> Vec<&Group> {
        ordered(&self.groups)
    }
}

impl Group {
    fn add(&mut self, outcome: Outcome) {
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

fn ordered(groups: &OrderedMap<Vec<Cause>, Group>) -> Vec<&Group> {
    let ranks: BTreeSet<_> =
        groups.values().enumerate().map(|(index, group)| (group.effect, u64::MAX - group.jobs, index)).collect();
    ranks.into_iter().map(|(_, _, index)| &groups[index]).collect()
}

fn in_order<S: Serializer>(groups: &OrderedMap<Vec<Cause>, Group>, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(ordered(groups))
}

fn by_effect<S: Serializer>(counts: &[u64; 6], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(Effect::ALL.iter().map(|effect| effect.word()).zip(counts))
}
