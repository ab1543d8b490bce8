//! The record of how a decision came about. `explain`, `lint`, `diff` and coverage are all read from it.

use core::fmt;
use core::ops::Range;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::script::host::PoolClaim;
use allot_lang::script::ops;
use allot_lang::value::{Observation, Runtime, Value};
use serde::{Deserialize, Serialize};

use crate::rules::acceptance::Objection;
use crate::rules::{Entity, Entry, Field, Setting};

/// A decision that stops early leaves the later parts empty.
#[derive(Default)]
pub struct Trace {
    /// The tool, role and user entries that were merged, weakest first.
    pub matched: Vec<Matched>,
    /// Everything that was laid over the job, weakest first: each definition behind the matched entries, each rule
    /// that fired (for `execute`, the entity as it left it), and the same for the destination last tried.
    pub layers: Vec<Rc<Entity>>,
    /// Each rule whose condition ran, in order.
    pub rules: Vec<RuleRun>,
    /// The job's entity after its rules.
    pub job: Option<Rc<Entity>>,
    /// The GPUs, cores and memory that destinations were matched against.
    pub asked: Vec<Sized>,
    /// Each destination that is not abstract.
    pub destinations: Vec<DestinationRun>,
    /// The job's entity with its destination, after that one's rules.
    pub placed: Option<Rc<Entity>>,
    /// The GPUs, cores and memory as last evaluated: for a placed job, what it gets.
    pub sized: Vec<Sized>,
    /// `walltime`, `accelerator.min_mem` and their kin as last evaluated, each with what set it.
    pub needs: Vec<(allot_lang::value::Name, Rc<Setting>, Data)>,
    /// The seconds that `max_walltime` cut that `walltime` to, if it did.
    pub clamped_walltime: Option<u64>,
    pub pools: Vec<PoolClaim>,
    /// Whether rule code made a random draw. Known only for a decision with a seed.
    pub drew: bool,
    pub(super) watched: Vec<Span>,
}

pub struct Matched {
    /// The tool id, role or email.
    pub subject: Str,
    pub entry: Entry,
    /// Taken as `default_inherits`, not by its pattern.
    pub is_default: bool,
}

pub struct RuleRun {
    /// Its `span` tells which written rule it is, and its `owner` in which entry.
    pub rule: Rc<Entity>,
    /// The destination being tried, if the rule is one of that one's.
    pub destination: Option<Str>,
    pub outcome: RuleOutcome,
    /// For a watched rule: each expression of its condition, in the order evaluated, inner ones first.
    pub seen: Vec<ObservedValue>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RuleOutcome {
    Fired,
    NotMet,
    /// Its condition failed.
    Raised,
}

/// The value that an expression had.
pub struct ObservedValue {
    /// Bytes of the condition's text.
    pub range: Range<u32>,
    /// Its `repr`, cut short.
    pub shown: String,
    pub truth: bool,
    /// The value itself, unless it is an object.
    pub data: Option<Data>,
}

#[derive(Clone)]
pub struct Sized {
    pub field: Field,
    pub setting: Rc<Setting>,
    pub unclamped: Data,
    pub value: Data,
    pub clamped_by: Option<(Field, Rc<Setting>)>,
}

pub struct DestinationRun {
    pub entry: Entry,
    /// Empty if it accepts the job.
    pub objections: Vec<Objection>,
    /// What each of its `nodes` makes of the job.
    pub nodes: Vec<allot_model::gpu::NodeVerdict>,
    /// How well the tags match, which decides the order unless there is a `rank`.
    pub score: i64,
    /// Its position among the ranked, from 0.
    pub rank: Option<usize>,
    pub attempt: Attempt,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attempt {
    None,
    Chosen,
    /// It raised `TryNextDestinationOrFail` with this message.
    Passed(String),
    /// It raised `TryNextDestinationOrWait` with this message.
    Deferred(String),
    /// The decision ended here, without a placement.
    Stopped,
}

impl fmt::Display for Attempt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (what, why) = match self {
            Self::None => ("it was not tried", ""),
            Self::Chosen => ("it was chosen", ""),
            Self::Passed(why) => ("one of its rules passed the job on", why.as_str()),
            Self::Deferred(why) => ("one of its rules said to wait", why.as_str()),
            Self::Stopped => ("the decision ended there", ""),
        };
        if why.is_empty() { out.write_str(what) } else { write!(out, "{what}: {why}") }
    }
}

impl Trace {
    fn run_of(&mut self, destination: &Entity) -> Option<&mut DestinationRun> {
        self.destinations.iter_mut().find(|run| run.entry.entity.span == destination.span)
    }

    pub(super) fn note_ranking(&mut self, ranked: &[Rc<Entity>]) {
        for (position, destination) in ranked.iter().enumerate() {
            self.run_of(destination).map(|run| run.rank.get_or_insert(position));
        }
    }

    /// Adds the destination's layers, and says how many there were before.
    pub(super) fn start_attempt(&mut self, destination: &Entity) -> usize {
        let before = self.layers.len();
        let lineage = self.run_of(destination).map(|run| run.entry.lineage.clone()).unwrap_or_default();
        self.layers.extend(lineage.iter().map(|definition| definition.entity.clone()));
        before
    }

    pub(super) fn note_attempt(&mut self, destination: &Entity, attempt: Attempt) {
        if let Some(run) = self.run_of(destination) {
            run.attempt = attempt;
        }
    }
}

/// Copies observed values out of the decision. It uses a runtime of its own, so that watching changes nothing.
pub(super) fn observed_values(runtime: &Runtime, observations: Vec<Observation>) -> Vec<ObservedValue> {
    const MOST: usize = 5000;
    const LONGEST: usize = 160;
    let mut aside = Runtime::for_job(runtime.job.clone());
    let latest = observations.len().saturating_sub(MOST);
    let seen = observations.into_iter().skip(latest).map(|Observation { range, value }| {
        let mut shown = ops::repr(&mut aside, &value).unwrap_or_else(|_| format!("<{}>", ops::type_name(&value)));
        if shown.len() > LONGEST {
            shown.replace_range(shown.floor_char_boundary(LONGEST - 3).., "...");
        }
        let is_object = matches!(value, Value::Object(_) | Value::Function(_) | Value::Class(_) | Value::Module(_));
        let data = if is_object { None } else { ops::to_data(&mut aside, &value).ok() };
        ObservedValue { range, shown, truth: ops::truth(&mut aside, &value).unwrap_or(true), data }
    });
    seen.collect()
}
