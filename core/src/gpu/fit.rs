//! Holds a job against each node type: whether it fits, how many times, and what stops more.

use serde::{Deserialize, Serialize};

use super::{Accelerator, Card, Catalogue, Node, amount, counted, distinct, duration, listed, round_up};
use crate::prelude::*;

/// All that one job asks of a machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demand {
    pub cores: Option<f64>,
    /// GiB.
    pub mem: Option<f64>,
    /// Less than 1 is a share of a card.
    pub gpus: f64,
    /// Applies only when `gpus` is not 0.
    pub accelerator: Accelerator,
    /// Seconds.
    pub walltime: Option<u64>,
    pub exclusive: bool,
    pub queue: Option<Str>,
}

impl Demand {
    pub fn wants_gpus(&self) -> bool {
        self.gpus > 0.0
    }

    /// The shares of one card that it takes, if it takes less than the card.
    pub fn shares_of(&self, card: &Card) -> Option<u64> {
        let shares = round_up(self.gpus * f64::from(card.shares)).max(1);
        (shares < card.shares.into() && self.accelerator.whole != Some(true)).then_some(shares)
    }

    pub fn whole_gpus(&self) -> u64 {
        round_up(self.gpus).max(self.wants_gpus().into())
    }

    /// The cards that it takes: a fraction only where the scheduler shares them out.
    pub fn gpus_of(&self, card: &Card) -> f64 {
        self.shares_of(card).map_or(self.whole_gpus() as f64, |shares| shares as f64 / f64::from(card.shares))
    }

    /// "2 GPUs with at least 20 GiB".
    pub fn describe_gpus(&self) -> String {
        format!("{} {}", counted(self.gpus, "GPU"), self.accelerator.conditions().join(", ")).trim_end().into()
    }

    /// "4 cores, 16 GiB and 1 GPU of model A100".
    pub fn describe(&self) -> String {
        let parts = [
            self.cores.map(|cores| counted(cores, "core")),
            self.mem.map(|mem| format!("{} GiB", amount(mem))),
            self.walltime.map(duration),
            self.wants_gpus().then(|| self.describe_gpus()),
        ];
        Some(listed(&parts.into_iter().flatten().collect::<Vec<_>>()))
            .filter(|text| !text.is_empty())
            .unwrap_or("a job".into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    Exclusive,
    Gpus,
    Cores,
    Mem,
}

impl Limit {
    pub fn name(self) -> &'static str {
        ["exclusive", "gpus", "cores", "mem"][self as usize]
    }
}

/// An item of a decision's `fit`. The last two are null for a node type that states nothing to run out of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    pub nodes: Str,
    pub jobs_per_node: Option<u64>,
    pub limited_by: Option<Limit>,
}

/// A node filled with copies of one job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub jobs_per_node: Option<u64>,
    pub limited_by: Option<Limit>,
    pub cores_per_job: f64,
    /// GiB.
    pub mem_per_job: f64,
    /// Cards that each job takes.
    pub gpus_per_job: f64,
    /// Cards that more such jobs could use, had the cores or memory not run out.
    pub stranded_gpus: u32,
}

/// What one node type makes of a job.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeVerdict {
    pub node: Rc<Node>,
    /// Why its card will not do. Each follows the card's name.
    pub card_objections: Vec<String>,
    /// Why the machine will not do. Each follows the node type's name.
    pub node_objections: Vec<String>,
    /// Present when there is no objection.
    pub holding: Option<Holding>,
}

impl NodeVerdict {
    pub fn fit(&self) -> Option<Fit> {
        let Holding { jobs_per_node, limited_by, .. } = *self.holding.as_ref()?;
        Some(Fit { nodes: self.node.name.clone(), jobs_per_node, limited_by })
    }

    /// "`small` holds 4 (limited by gpus)", or what it has in place of what is needed.
    pub fn describe(&self) -> String {
        let name = &self.node.name;
        match &self.holding {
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

/// A verdict for each node type, in order. For a job without GPUs, a machine with several kinds of card comes once.
pub fn judge(demand: &Demand, nodes: &[Rc<Node>], catalogue: &Catalogue) -> Vec<NodeVerdict> {
    let mut verdicts: Vec<NodeVerdict> = Vec::with_capacity(nodes.len());
    for node in nodes {
        if demand.wants_gpus() || !verdicts.iter().any(|earlier| earlier.node.is_same_machine(node)) {
            verdicts.push(judge_node(demand, node, catalogue));
        }
    }
    prefer_whole_cards(demand, &mut verdicts);
    verdicts
}

/// Why no node type holds the job: what it asks, and what each has. `None` when one does.
pub fn shortfall(demand: &Demand, verdicts: &[NodeVerdict]) -> Option<String> {
    if verdicts.iter().any(|verdict| verdict.holding.is_some()) {
        return None;
    }
    let reasons = distinct(verdicts.iter().map(NodeVerdict::describe));
    let reasons = if reasons.is_empty() { "its `nodes` list is empty".into() } else { reasons.join("; ") };
    Some(format!("no node holds {}: {reasons}", demand.describe()))
}

fn judge_node(demand: &Demand, node: &Rc<Node>, catalogue: &Catalogue) -> NodeVerdict {
    let card = node.card.as_ref().filter(|_| demand.wants_gpus());
    let gpus_per_job = card.map_or(0.0, |card| demand.gpus_of(card));
    let mut card_objections =
        card.map(|card| card.objections(&demand.accelerator, gpus_per_job.min(1.0), catalogue)).unwrap_or_default();
    if card.is_some_and(Card::is_slice) && gpus_per_job > 1.0 {
        card_objections.push("is a MIG slice, and a process can use only one".into());
    }
    let node_objections = node_objections(demand, node, if card_objections.is_empty() { gpus_per_job } else { 0.0 });
    let holds = card_objections.is_empty() && node_objections.is_empty();
    let holding = holds.then(|| fill(demand, node, gpus_per_job));
    NodeVerdict { node: node.clone(), card_objections, node_objections, holding }
}

fn node_objections(demand: &Demand, node: &Node, gpus_per_job: f64) -> Vec<String> {
    let short = |has: Option<f64>, needs: Option<f64>| has.filter(|has| needs.is_some_and(|needs| needs > has + 1e-9));
    let objections = [
        (node.count == 0).then(|| "has no machines".into()),
        demand.queue.as_ref().filter(|queue| !node.is_in(queue)).map(|queue| format!("is not in queue `{queue}`")),
        short(node.cores, demand.cores).map(|cores| format!("has only {}", counted(cores, "core"))),
        short(node.mem, demand.mem).map(|mem| format!("has only {} GiB", amount(mem))),
        node.max_walltime
            .filter(|longest| demand.walltime.is_some_and(|walltime| walltime > *longest))
            .map(|longest| format!("allows only {}", duration(longest))),
        (demand.wants_gpus() && node.gpus == 0).then(|| "has no GPU".into()),
        (node.card.as_ref().filter(|_| gpus_per_job > node.gpus.into()))
            .map(|card| format!("has only {} ({card})", counted(node.gpus.into(), "GPU"))),
    ];
    objections.into_iter().flatten().collect()
}

fn fill(demand: &Demand, node: &Node, gpus_per_job: f64) -> Holding {
    let times = |has: Option<f64>, takes: f64| has.filter(|_| takes > 0.0).map(|has| (has / takes + 1e-9) as u64);
    // A share lies within one card, so what is left over on each card is lost.
    let by_gpus = match gpus_per_job < 1.0 {
        true => times(Some(1.0), gpus_per_job).map(|on_one_card| on_one_card.saturating_mul(node.gpus.into())),
        false => times(Some(node.gpus.into()), gpus_per_job),
    };
    let (cores_per_job, mem_per_job) =
        (demand.cores.filter(|cores| *cores > 0.0).unwrap_or(1.0), demand.mem.unwrap_or(0.0));
    let limits = [
        (Limit::Exclusive, demand.exclusive.then_some(1)),
        (Limit::Gpus, by_gpus),
        (Limit::Cores, times(node.cores, cores_per_job)),
        (Limit::Mem, times(node.mem, mem_per_job)),
    ];
    let least =
        limits.into_iter().filter_map(|(limit, jobs)| Some((limit, jobs?.max(1)))).min_by_key(|(_, jobs)| *jobs);
    let stranded_gpus = match least {
        Some((Limit::Cores | Limit::Mem, jobs)) if gpus_per_job > 0.0 => {
            u64::from(node.gpus).saturating_sub(round_up(jobs as f64 * gpus_per_job)) as u32
        }
        _ => 0,
    };
    Holding {
        jobs_per_node: least.map(|(_, jobs)| jobs),
        limited_by: least.map(|(limit, _)| limit),
        cores_per_job,
        mem_per_job,
        gpus_per_job,
        stranded_gpus,
    }
}

/// A job that has not said that a slice is enough gets one only where there is nothing else.
fn prefer_whole_cards(demand: &Demand, verdicts: &mut [NodeVerdict]) {
    let need = &demand.accelerator;
    let holds_on_slice =
        |verdict: &NodeVerdict| Some(verdict.holding.as_ref().and(verdict.node.card.as_ref())?.is_slice());
    let takes_slices = need.least_mem().is_some() || !need.models().is_empty() || need.whole == Some(false);
    if !demand.wants_gpus() || takes_slices || !verdicts.iter().any(|verdict| holds_on_slice(verdict) == Some(false)) {
        return;
    }
    for verdict in verdicts.iter_mut().filter(|verdict| holds_on_slice(verdict) == Some(true)) {
        verdict.holding = None;
        verdict.card_objections.push("is a MIG slice, and no `min_mem` says that a slice is enough".into());
    }
}
