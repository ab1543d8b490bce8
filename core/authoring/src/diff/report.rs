//! Findings added up. However many jobs there are, a report keeps only so many groups, outcomes and examples.

use alloc::collections::BTreeSet;

use allot_base::prelude::*;
use allot_engine::decide::Reason;
use allot_engine::rules::RuleSet;
use allot_model::job::Job;
use serde::{Serialize, Serializer};

use super::account::{Account, Share};
use super::difference::Effect;
use super::edit::Cause;
use super::group::{Group, Outcome};
use super::wording::{describe, shortened};
use crate::probe::Probes;

const MOST_GROUPS: usize = 2000;
const MOST_HOST_NEEDS: usize = 50;
const MOST_BAD_LINES: usize = 5;

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "DiffReport"))]
pub struct Report {
    /// Whether the jobs were made from the rules.
    pub probed: bool,
    pub totals: Totals,
    /// Every edit, in the order of the files, and what came of it.
    pub edits: Vec<Account>,
    /// Gravest first, then largest first.
    #[serde(serialize_with = "in_order")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Group>"))]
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
    /// If probing was given up because jobs kept meeting a limit: the last one's message.
    pub stopped: Option<String>,
    /// Whether `edits` was filled in, so that an empty list means that there are none.
    #[serde(skip)]
    pub(super) knows_edits: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Totals {
    pub jobs: u64,
    pub changed: u64,
    #[serde(flatten, serialize_with = "by_effect")]
    #[cfg_attr(feature = "schema", schemars(with = "alloc::collections::BTreeMap<String, u64>"))]
    pub effects: [u64; 6],
    /// Jobs that need the live host on either side. Probe jobs that an idle server stood in for are left out.
    pub needs_host: u64,
    /// Jobs that were compared on a made-up server.
    pub assumed_idle: u64,
    pub bad_lines: u64,
    /// What the changed jobs that are placed on both sides gain in all; `mem` is in GiB.
    pub cores: f64,
    pub mem: f64,
    pub gpus: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct HostNeed {
    pub message: String,
    /// The key of `answers` that would do.
    pub answer: Option<String>,
    pub jobs: u64,
    pub example: String,
}

/// What a report needs to know of one job. Unlike a `Change`, it can be sent between threads.
#[derive(Default)]
pub struct Finding {
    pub(super) change: Option<Changed>,
    pub(super) needs_host: Option<HostNeed>,
    pub(super) assumed_idle: bool,
}

pub(super) struct Changed {
    pub causes: Vec<Cause>,
    pub outcome: Outcome,
    pub gains: [f64; 3],
    pub shares: Vec<Share>,
}

impl Finding {
    /// The edits that account for the change, each with its keys that do.
    pub(super) fn credits(&self) -> impl Iterator<Item = (usize, &[usize])> {
        self.change.iter().flat_map(|change| &change.shares).map(|share| (share.edit, &share.keys[..]))
    }
}

impl HostNeed {
    pub(super) fn new(reason: &Reason, job: &Job) -> Self {
        let (message, example) = (shortened(reason.message.clone()), describe(job));
        Self { message, answer: reason.answer.as_deref().map(String::from), jobs: 1, example }
    }
}

impl Report {
    pub fn add(&mut self, finding: Finding) {
        self.totals.jobs += 1;
        self.totals.assumed_idle += u64::from(finding.assumed_idle);
        if let Some(need) = finding.needs_host {
            self.totals.needs_host += 1;
            match self.needs_host.iter().position(|known| known.message == need.message) {
                Some(index) => self.needs_host[index].jobs += 1,
                None if self.needs_host.len() < MOST_HOST_NEEDS => self.needs_host.push(need),
                None => {}
            }
        }
        let Some(Changed { causes, outcome, gains: [cores, mem, gpus], shares }) = finding.change else { return };
        for share in shares {
            if let Some(account) = self.edits.get_mut(share.edit) {
                account.add(share);
            }
        }
        let totals = &mut self.totals;
        totals.changed += 1;
        totals.effects[outcome.effect as usize] += 1;
        (totals.cores, totals.mem, totals.gpus) = (totals.cores + cores, totals.mem + mem, totals.gpus + gpus);
        if self.groups.len() >= MOST_GROUPS && !self.groups.contains_key(&causes) {
            return self.ungrouped += 1;
        }
        self.groups.entry(causes).or_insert_with_key(|causes| Group::new(causes.clone())).add(outcome);
    }

    /// Notes what a survey of these rules assumed and left out.
    pub(super) fn note_gaps(&mut self, rules: &RuleSet, probes: &Probes) {
        self.assumed.extend(probes.assumed.iter().map(|(name, answer)| format!("{name}={answer}")));
        self.not_probed.extend(probes.missed.iter().map(|span| rules.sources().place(*span).to_string()));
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
