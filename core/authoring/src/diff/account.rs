//! What came of each edit: the jobs that it changes, or why it can change none, or that none was found.

use alloc::collections::BTreeSet;

use allot_base::data::Data;
use allot_base::prelude::*;
use serde::Serialize;

use super::difference::Effect;
use super::edit::{Cause, Edit};
use super::group::{Group, Outcome};
use super::wording::{is_unlisted, parted};

const MOST_TOOLS: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    ChangesJobs,
    /// No job that was tried changes, but another may.
    NoneFound,
    /// It is proved that no job can change.
    Harmless,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "DiffEdit"))]
pub struct Account {
    #[serde(flatten)]
    pub cause: Cause,
    /// That of its gravest key.
    pub standing: Standing,
    pub keys: Vec<EditedKey>,
    pub jobs: u64,
    /// The gravest among its jobs.
    pub effect: Option<Effect>,
    /// The tools of its jobs, by their short names. `unlisted_tool` stands for any tool that has no entry.
    pub tools: BTreeSet<String>,
    /// For each of `cores`, `mem` and `gpus` that rises for any job, the largest rise.
    pub rises: Vec<Shift>,
    pub cuts: Vec<Shift>,
    /// Its jobs that no other edit has a part in, and the rest.
    #[serde(skip)]
    pub(super) groups: [Group; 2],
    #[serde(skip)]
    pub(super) effects: [u64; 6],
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EditedKey {
    /// Such as `cores`, `env.TMPDIR` or `scheduling.gpu`; empty for a whole entry or rule.
    pub key: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub standing: Standing,
    /// Why it is harmless, or what stood in the way of the search.
    pub reason: Option<String>,
}

#[derive(Clone, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Shift {
    pub key: String,
    pub old: f64,
    pub new: f64,
    pub tool: String,
}

/// What one job adds to the account of one edit.
pub(super) struct Share {
    pub edit: usize,
    pub keys: Vec<usize>,
    pub outcome: Outcome,
    pub is_alone: bool,
    pub tool: String,
    pub shifts: Vec<Shift>,
}

impl Account {
    pub(super) fn new(edit: &Edit) -> Self {
        let keys = edit.keys.iter().map(|key| {
            let values = key.leaves.each_ref().map(|leaf| leaf.as_ref().map(|leaf| &leaf.value));
            let [old, new] = parted(values.map(|value| value.map(shown)), || values.map(|it| it.map(Data::to_string)));
            let standing = if key.harmless.is_some() { Standing::Harmless } else { Standing::NoneFound };
            EditedKey { key: key.name.clone(), old, new, standing, reason: key.harmless.clone() }
        });
        let standing = if edit.is_harmless() { Standing::Harmless } else { Standing::NoneFound };
        let (cause, keys, groups) = (edit.cause.clone(), keys.collect(), [Vec::new(), Vec::new()].map(Group::new));
        let (jobs, effect, tools, rises, cuts, effects) = Default::default();
        Self { cause, standing, keys, jobs, effect, tools, rises, cuts, groups, effects }
    }

    /// Gives the reason to each key that has neither jobs nor a proof.
    pub(super) fn leave_open(&mut self, reason: String) {
        let open = self.keys.iter_mut().filter(|key| key.standing == Standing::NoneFound);
        open.for_each(|key| key.reason = Some(reason.clone()));
    }

    pub(super) fn add(&mut self, Share { keys, outcome, is_alone, tool, shifts, .. }: Share) {
        for index in keys {
            (self.keys[index].standing, self.keys[index].reason) = (Standing::ChangesJobs, None);
        }
        (self.standing, self.jobs) = (Standing::ChangesJobs, self.jobs + 1);
        self.effect = Some(self.effect.map_or(outcome.effect, |effect| effect.min(outcome.effect)));
        self.effects[outcome.effect as usize] += 1;
        self.groups[usize::from(!is_alone)].add(outcome);
        if self.tools.len() < MOST_TOOLS {
            self.tools.insert(tool);
        }
        for shift in shifts {
            let largest = if shift.new > shift.old { &mut self.rises } else { &mut self.cuts };
            let size = |it: &Shift| ((it.new - it.old).abs(), !is_unlisted(&it.tool));
            match largest.iter_mut().find(|known| known.key == shift.key) {
                Some(known) if size(&shift) > size(known) => *known = shift,
                Some(_) => {}
                None => largest.push(shift),
            }
        }
    }
}

fn shown(value: &Data) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
