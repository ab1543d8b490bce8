//! What each of a destination's kinds of machine makes of the job.

use allot_base::prelude::*;
use allot_engine::decide::{Attempt, Decision, DestinationRun};
use allot_model::gpu::{Holding, NodeVerdict, describe_machine, machines, with_own_cards};
use serde::{Deserialize, Serialize};

/// One kind of machine, however many entries of `nodes` its cards take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NodeStep {
    /// As in the decision's `fit`.
    pub name: Str,
    pub count: u32,
    pub cores: Option<f64>,
    /// GiB.
    pub mem: Option<f64>,
    /// Of all kinds together.
    pub gpus: u32,
    /// That of the entry which gave the name.
    pub card: Option<CardStep>,
    /// Each kind of card that the machine has.
    #[serde(default)]
    pub cards: Vec<CardStep>,
    /// Present if it holds the job.
    pub holding: Option<Holding>,
    /// Why the machine will not do, whatever its card.
    pub objections: Vec<String>,
    /// All of it in one sentence.
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CardStep {
    pub name: String,
    /// Nominal GiB.
    pub mem: Option<f64>,
    pub compute: Option<String>,
    /// Why it will not do.
    pub objections: Vec<String>,
    /// How many of them one machine has.
    #[serde(default)]
    pub count: u32,
    /// Whether the job can be given one.
    #[serde(default)]
    pub qualifies: bool,
    /// How many of them a full machine's jobs take.
    #[serde(default)]
    pub taken: f64,
}

/// The chosen destination's are from after its own rules ran.
pub(super) fn steps(decision: &Decision, run: &DestinationRun) -> Vec<NodeStep> {
    let last = decision.placement().and_then(|placement| placement.allotment.submission.as_ref());
    let verdicts = last.filter(|_| run.attempt == Attempt::Chosen).map_or(&run.nodes, |submission| &submission.nodes);
    machines(verdicts).iter().map(|entries| step(entries, verdicts)).collect()
}

fn step(entries: &[usize], verdicts: &[NodeVerdict]) -> NodeStep {
    let holders = || entries.iter().copied().filter(|index| verdicts[*index].holding.is_some());
    let first = &verdicts[holders().next().unwrap_or(entries[0])];
    let kinds = with_own_cards(holders().chain(entries.iter().copied()), verdicts);
    let kinds = entries.iter().filter(|index| kinds.contains(index));
    let cards: Vec<CardStep> = kinds.filter_map(|index| card_step(&verdicts[*index])).collect();
    NodeStep {
        name: first.node.name.clone(),
        count: first.node.count,
        cores: first.node.cores,
        mem: first.node.mem,
        gpus: cards.iter().map(|card| card.count).fold(0, u32::saturating_add),
        card: card_step(first),
        cards,
        holding: first.holding.clone(),
        objections: first.node_objections.clone(),
        summary: describe_machine(entries, verdicts),
    }
}

fn card_step(verdict: &NodeVerdict) -> Option<CardStep> {
    verdict.node.card.as_ref().map(|card| CardStep {
        name: card.to_string(),
        mem: card.mem,
        compute: card.compute.map(|compute| compute.to_string()),
        objections: verdict.card_objections.clone(),
        count: verdict.node.gpus,
        qualifies: verdict.holding.as_ref().is_some_and(|holding| holding.gpus_per_job > 0.0),
        taken: verdict.gpus_taken,
    })
}
