//! The explanation of a whole decision: one step for each entry, rule, value, destination and pool in its trace.

use allot_base::prelude::*;
use allot_base::source::{Place, Span};
use allot_engine::decide::{Attempt, Decision, DestinationRun, Matched, Options, RuleOutcome, RuleRun, Trace};
use allot_engine::rules::{Entity, Field, Kind, RuleSet};
use allot_lang::script::host::PoolClaim;
use allot_model::job::Job;
use serde::{Deserialize, Serialize};

use super::nodes::{self, NodeStep};
use super::values::{self, ValueStep};
use super::wording;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Explanation {
    pub decision: Decision,
    /// The tool, role and user entries that were merged, weakest first.
    pub entries: Vec<EntryStep>,
    /// Each rule whose condition ran, in order.
    pub rules: Vec<RuleStep>,
    /// The final values; for a job that was not placed, what it asked for.
    pub values: Vec<ValueStep>,
    /// Those that accept the job, best first; then the others.
    pub destinations: Vec<DestinationStep>,
    pub pools: Vec<PoolStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EntryStep {
    pub kind: Kind,
    pub key: Str,
    /// The tool id, role or email that it was taken for.
    pub subject: Str,
    /// Taken as `default_inherits`, not by its pattern.
    pub is_default: bool,
    /// Where it and its parents are written, weakest first.
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RuleStep {
    pub id: Option<Str>,
    /// The key of the entry that it is written in.
    pub entry: Str,
    /// The destination being tried, for one of that one's rules.
    pub destination: Option<Str>,
    pub place: Place,
    pub condition: Str,
    pub outcome: RuleOutcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DestinationStep {
    pub id: Str,
    pub place: Place,
    pub outcome: DestinationOutcome,
    /// How well the tags match, if it accepts the job.
    pub score: Option<i64>,
    /// Its position among the ranked, from 1.
    pub rank: Option<usize>,
    pub reasons: Vec<Note>,
    /// Each of its `nodes`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<NodeStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DestinationOutcome {
    Chosen,
    /// It accepts the job, but was not tried.
    Accepts,
    /// It accepts the job, but its rules passed it on, deferred it or stopped it.
    Declined,
    Refuses,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PoolStep {
    pub pool: Str,
    pub place: Place,
    /// Cores, memory and GPUs, each against its budget.
    pub message: String,
    pub oversize: bool,
}

/// One reason, and the text that it is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Note {
    pub message: String,
    pub place: Option<Place>,
}

impl Note {
    pub(super) fn new(rules: &RuleSet, span: Option<Span>, message: impl Into<String>) -> Self {
        Self { message: message.into(), place: span.map(|span| rules.sources().place(span)) }
    }
}

pub fn explain(rules: &RuleSet, job: &Rc<Job>, options: &Options) -> Explanation {
    let (decision, trace) = rules.trace(job, options);
    of_trace(rules, job, decision, &trace)
}

/// The explanation of a decision that [`RuleSet::trace`] has already made.
pub fn of_trace(rules: &RuleSet, job: &Rc<Job>, decision: Decision, trace: &Trace) -> Explanation {
    let mut destinations: Vec<_> =
        trace.destinations.iter().map(|run| destination_step(rules, &decision, run)).collect();
    destinations.sort_by_key(|step| (step.rank.is_none(), step.rank, step.score.is_none()));
    Explanation {
        entries: trace.matched.iter().map(|matched| entry_step(rules, matched)).collect(),
        rules: trace.rules.iter().map(|run| rule_step(rules, run)).collect(),
        values: values::steps(rules, &decision, trace),
        destinations,
        pools: trace.pools.iter().map(|claim| pool_step(rules, job, claim)).collect(),
        decision,
    }
}

fn entry_step(rules: &RuleSet, matched: &Matched) -> EntryStep {
    let entry = &matched.entry;
    EntryStep {
        kind: entry.entity.kind,
        key: entry.key.clone(),
        subject: matched.subject.clone(),
        is_default: matched.is_default,
        places: entry.lineage.iter().map(|definition| rules.sources().place(definition.entity.span)).collect(),
    }
}

fn rule_step(rules: &RuleSet, run: &RuleRun) -> RuleStep {
    let rule = &run.rule;
    RuleStep {
        id: written_id(rule),
        entry: rule.owner.as_ref().map(|owner| owner.1.clone()).unwrap_or_default(),
        destination: run.destination.clone(),
        place: rules.sources().place(rule.span),
        condition: rule[Field::If].as_ref().map(|it| wording::plain(&it.form.unevaluated()).into()).unwrap_or_default(),
        outcome: run.outcome,
    }
}

pub(super) fn written_id(rule: &Entity) -> Option<Str> {
    rule.has_written_id.then(|| rule.id.text())
}

pub(super) fn destination_step(rules: &RuleSet, decision: &Decision, run: &DestinationRun) -> DestinationStep {
    let outcome = match run.attempt {
        _ if !run.objections.is_empty() && run.rank.is_none() => DestinationOutcome::Refuses,
        Attempt::None => DestinationOutcome::Accepts,
        Attempt::Chosen => DestinationOutcome::Chosen,
        _ => DestinationOutcome::Declined,
    };
    let reasons = match outcome {
        DestinationOutcome::Refuses => {
            run.objections.iter().map(|it| Note::new(rules, it.span(), it.to_string())).collect()
        }
        DestinationOutcome::Declined => vec![Note::new(rules, None, run.attempt.to_string())],
        _ => Vec::new(),
    };
    DestinationStep {
        id: run.entry.key.clone(),
        place: rules.sources().place(run.entry.entity.span),
        outcome,
        score: run.objections.is_empty().then_some(run.score),
        rank: run.rank.map(|rank| rank + 1),
        reasons,
        nodes: nodes::steps(decision, run),
    }
}

fn pool_step(rules: &RuleSet, job: &Job, claim: &PoolClaim) -> PoolStep {
    let held = || job.active.iter().filter(|held| held.pool == claim.pool && !held.oversize);
    let parts = [
        ("cores", claim.request.cores, claim.budget.cores, held().map(|held| held.cores).sum::<f64>()),
        ("mem", claim.request.mem, claim.budget.mem, held().map(|held| held.mem).sum()),
        ("gpus", claim.request.gpus, claim.budget.gpus, held().map(|held| held.gpus).sum()),
    ];
    let limited = parts.iter().filter_map(|(name, asked, budget, used)| {
        let in_use = if *used > 0.0 { format!(" with {used} in use") } else { String::new() };
        Some(format!("{name} {asked} of {}{in_use}", (*budget)?))
    });
    let message = limited.collect::<Vec<_>>().join(", ");
    let span = rules.entries(Kind::Pool).get(&claim.pool).map(|pool| pool.entity.span).unwrap_or_default();
    PoolStep {
        pool: claim.pool.clone(),
        place: rules.sources().place(span),
        message: if message.is_empty() { "no limits".into() } else { message },
        oversize: claim.oversize,
    }
}

/// Each time that the rule written at `span` was tested.
pub(super) fn runs_of(trace: &Trace, span: Span) -> impl Iterator<Item = &RuleRun> {
    trace.rules.iter().filter(move |run| run.rule.span == span)
}
