//! What each of a destination's node types makes of the job.

use serde::{Deserialize, Serialize};

use crate::Decision;
use crate::decide::{Attempt, DestinationRun};
use crate::gpu::{Holding, NodeVerdict};
use crate::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeStep {
    pub name: Str,
    pub count: u32,
    pub cores: Option<f64>,
    /// GiB.
    pub mem: Option<f64>,
    pub gpus: u32,
    pub card: Option<CardStep>,
    /// Present if it holds the job.
    pub holding: Option<Holding>,
    /// Why the machine will not do, whatever its card.
    pub objections: Vec<String>,
    /// All of it in one sentence.
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardStep {
    pub name: String,
    /// Nominal GiB.
    pub mem: Option<f64>,
    pub compute: Option<String>,
    /// Why it will not do.
    pub objections: Vec<String>,
}

/// The chosen destination's are from after its own rules ran.
pub(super) fn steps(decision: &Decision, run: &DestinationRun) -> Vec<NodeStep> {
    let last = decision.placement().and_then(|placement| placement.allotment.submission.as_ref());
    let verdicts = last.filter(|_| run.attempt == Attempt::Chosen).map_or(&run.nodes, |submission| &submission.nodes);
    verdicts.iter().map(step).collect()
}

fn step(verdict: &NodeVerdict) -> NodeStep {
    let node = &verdict.node;
    NodeStep {
        name: node.name.clone(),
        count: node.count,
        cores: node.cores,
        mem: node.mem,
        gpus: node.gpus,
        card: node.card.as_ref().map(|card| CardStep {
            name: card.to_string(),
            mem: card.mem,
            compute: card.compute.map(|compute| compute.to_string()),
            objections: verdict.card_objections.clone(),
        }),
        holding: verdict.holding.clone(),
        objections: verdict.node_objections.clone(),
        summary: verdict.describe(),
    }
}
