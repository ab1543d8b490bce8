//! Holds a job against each node type: whether it fits, how many times, and what stops more.

use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

use super::card::Card;
use super::catalogue::Catalogue;
use super::demand::Demand;
use super::node::{Node, short, too_brief};
use super::packing::{self, Holding, Limit};
use super::wording::{amount, counted, distinct, duration, listed};

/// An item of a decision's `fit`: one kind of machine, by the first of its entries that holds the job. The last two
/// are null for a node type that states nothing to run out of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fit {
    pub nodes: Str,
    pub jobs_per_node: Option<u64>,
    pub limited_by: Option<Limit>,
}

/// What one node type makes of a job.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeVerdict {
    pub node: Rc<Node>,
    /// Why its card will not do. Each follows the card's name.
    pub card_objections: Vec<String>,
    /// Why the machine will not do. Each follows the node type's name.
    pub node_objections: Vec<String>,
    /// Present when there is no objection. It is the whole machine's, so entries for the same machines have the same.
    pub holding: Option<Holding>,
    /// An earlier entry for the same machines holds the job too, and stands for both.
    pub is_counted_already: bool,
    /// How many of this entry's cards a full machine's jobs take.
    pub gpus_taken: f64,
}

impl NodeVerdict {
    fn has_no_objection(&self) -> bool {
        self.card_objections.is_empty() && self.node_objections.is_empty()
    }

    pub fn fit(&self) -> Option<Fit> {
        let Holding { jobs_per_node, limited_by, .. } = *self.holding.as_ref().filter(|_| !self.is_counted_already)?;
        Some(Fit { nodes: self.node.name.clone(), jobs_per_node, limited_by })
    }

    /// "`small` holds 4 (limited by gpus)", or what it has in place of what is needed.
    pub fn describe(&self) -> String {
        let name = &self.node.name;
        match &self.holding {
            Some(_) if self.is_counted_already => format!("that counts the cards of `{name}`"),
            Some(Holding { jobs_per_node: Some(jobs), limited_by: Some(limit), .. }) => {
                format!("`{name}` holds {} a node, limited by {}", counted(*jobs as f64, "job"), limit.name())
            }
            Some(_) => format!("`{name}` holds it"),
            None => {
                let card = self.node.card.as_ref().filter(|_| !self.card_objections.is_empty());
                let card = card
                    .map(|card| format!("has {} x {card}, which {}", self.node.gpus, listed(&self.card_objections)));
                let all: Vec<String> = self.node_objections.iter().cloned().chain(card).collect();
                format!("`{name}` {}", listed(&all))
            }
        }
    }
}

/// A verdict for each node type, in order.
pub fn judge(demand: &Demand, nodes: &[Rc<Node>], catalogue: &Catalogue) -> Vec<NodeVerdict> {
    let mut verdicts: Vec<NodeVerdict> = nodes.iter().map(|node| judge_node(demand, node, catalogue)).collect();
    prefer_whole_cards(demand, &mut verdicts);
    for machine in machines(&verdicts) {
        let holders: Vec<usize> = machine.into_iter().filter(|index| verdicts[*index].has_no_objection()).collect();
        let Some(&first) = holders.first() else { continue };
        let counted = with_own_cards(holders.iter().copied(), &verdicts);
        let kinds: Vec<&Node> = counted.iter().map(|index| &*nodes[*index]).collect();
        let (holding, taken) = packing::fill(demand, &nodes[first], &kinds);
        counted.into_iter().zip(taken).for_each(|(index, cards)| verdicts[index].gpus_taken = cards);
        for index in holders {
            (verdicts[index].holding, verdicts[index].is_counted_already) = (Some(holding.clone()), index != first);
        }
    }
    verdicts
}

/// For each kind of machine, the positions of its entries.
pub fn machines(verdicts: &[NodeVerdict]) -> Vec<Vec<usize>> {
    let mut machines: Vec<Vec<usize>> = Vec::new();
    for (index, verdict) in verdicts.iter().enumerate() {
        match machines.iter_mut().find(|entries| verdicts[entries[0]].node.is_same_machine(&verdict.node)) {
            Some(entries) => entries.push(index),
            None => machines.push(vec![index]),
        }
    }
    machines
}

/// Of one machine's entries, those that do not repeat an earlier one's cards, as one for another queue would.
pub fn with_own_cards(entries: impl Iterator<Item = usize>, verdicts: &[NodeVerdict]) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    for index in entries {
        if kept.iter().all(|earlier| verdicts[*earlier].node.card != verdicts[index].node.card) {
            kept.push(index);
        }
    }
    kept
}

/// What one machine's entries make of the job, in one sentence. The one that stands for them in `fit` comes first.
pub fn describe_machine(entries: &[usize], verdicts: &[NodeVerdict]) -> String {
    let (mut holders, mut others): (Vec<&NodeVerdict>, Vec<&NodeVerdict>) = (Vec::new(), Vec::new());
    for verdict in entries.iter().map(|index| &verdicts[*index]) {
        let is_repeat = |other: &&NodeVerdict| {
            verdict.card_objections.is_empty() && other.node_objections == verdict.node_objections
        };
        match verdict.holding {
            Some(_) if verdict.is_counted_already && verdict.gpus_taken == 0.0 => {}
            Some(_) => holders.push(verdict),
            None if others.iter().any(is_repeat) => {}
            None => others.push(verdict),
        }
    }
    holders.into_iter().chain(others).map(NodeVerdict::describe).collect::<Vec<_>>().join("; ")
}

/// Why no node type holds the job: what it asks, and what each has. `None` when one does.
pub fn shortfall(demand: &Demand, verdicts: &[NodeVerdict]) -> Option<String> {
    if verdicts.iter().any(|verdict| verdict.holding.is_some()) {
        return None;
    }
    let reasons = distinct(machines(verdicts).iter().map(|entries| describe_machine(entries, verdicts)));
    let reasons = if reasons.is_empty() { "its `nodes` list is empty".into() } else { reasons.join("; ") };
    Some(format!("no node holds {}: {reasons}", demand.describe()))
}

fn judge_node(demand: &Demand, node: &Rc<Node>, catalogue: &Catalogue) -> NodeVerdict {
    let card = node.card.as_ref().filter(|_| demand.wants_gpus());
    let gpus_per_job = packing::gpus_per_job(demand, node);
    let mut card_objections =
        card.map(|card| card.objections(&demand.accelerator, gpus_per_job.min(1.0), catalogue)).unwrap_or_default();
    if card.is_some_and(Card::is_slice) && demand.gpus > 1.0 {
        card_objections.push("is a MIG slice, and a process can use only one".into());
    } else if card.is_some() && gpus_per_job < 1.0 && demand.gpus > 1.0 {
        card_objections.push("is only handed out in shares, and two of those may be one card".into());
    }
    let node_objections = node_objections(demand, node, if card_objections.is_empty() { gpus_per_job } else { 0.0 });
    NodeVerdict {
        node: node.clone(),
        card_objections,
        node_objections,
        holding: None,
        is_counted_already: false,
        gpus_taken: 0.0,
    }
}

fn node_objections(demand: &Demand, node: &Node, gpus_per_job: f64) -> Vec<String> {
    let objections = [
        (node.count == 0).then(|| "has no machines".into()),
        demand.queue.as_ref().filter(|queue| !node.is_in(queue)).map(|queue| format!("is not in queue `{queue}`")),
        short(node.cores, demand.cores).map(|cores| format!("has only {}", counted(cores, "core"))),
        short(node.mem, demand.mem).map(|mem| format!("has only {} GiB", amount(mem))),
        too_brief(node.max_walltime, demand.walltime)
            .map(|longest| format!("allows only {}", duration(longest)))
            .or_else(|| node.queue_objection(demand)),
        (demand.wants_gpus() && node.gpus == 0).then(|| "has no GPU".into()),
        (node.card.as_ref().filter(|_| gpus_per_job > node.gpus.into()))
            .map(|card| format!("has only {} ({card})", counted(node.gpus.into(), "GPU"))),
    ];
    objections.into_iter().flatten().collect()
}

/// A job that has not said that part of a card is enough gets one only where there is nothing else.
fn prefer_whole_cards(demand: &Demand, verdicts: &mut [NodeVerdict]) {
    let need = &demand.accelerator;
    if !demand.wants_gpus() || need.whole == Some(false) {
        return;
    }
    let takes_slices = need.least_mem().is_some() || !need.models().is_empty();
    let objection = |verdict: &NodeVerdict| match verdict.node.card.as_ref()? {
        card if card.is_slice() && !takes_slices => {
            Some("is a MIG slice, and no `min_mem` says that a slice is enough")
        }
        card if demand.gpus >= 1.0 && demand.shares_of(card).is_some() => Some("is only handed out in shares"),
        _ => None,
    };
    if verdicts.iter().any(|verdict| verdict.has_no_objection() && objection(verdict).is_none()) {
        for verdict in verdicts.iter_mut().filter(|verdict| verdict.has_no_objection()) {
            verdict.card_objections.extend(objection(verdict).map(String::from));
        }
    }
}
