//! Fills one machine with copies of a job. Its cores and memory count once, however many kinds of card it has.

use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

use super::demand::Demand;
use super::node::Node;
use super::wording::round_up;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

/// A machine filled with copies of one job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

/// The cards that one job takes of this entry's.
pub(super) fn gpus_per_job(demand: &Demand, node: &Node) -> f64 {
    node.card.as_ref().filter(|_| demand.wants_gpus()).map_or(0.0, |card| demand.gpus_of(card))
}

fn times(has: Option<f64>, takes: f64) -> Option<u64> {
    has.filter(|_| takes > 0.0).map(|has| (has / takes + 1e-9) as u64)
}

/// How many such jobs this entry's cards could serve.
pub(super) fn jobs_by_gpus(demand: &Demand, node: &Node) -> Option<u64> {
    match gpus_per_job(demand, node) {
        // A share lies within one card, so what is left over on each card is lost.
        share if share < 1.0 => times(Some(1.0), share).map(|on_one_card| on_one_card.saturating_mul(node.gpus.into())),
        cards => times(Some(node.gpus.into()), cards),
    }
}

/// `kinds` are the entries of one machine that hold the job. With its holding comes how many of each entry's cards the
/// jobs take; the first are filled first.
pub(super) fn fill(demand: &Demand, machine: &Node, kinds: &[&Node]) -> (Holding, Vec<f64>) {
    let (cores_per_job, mem_per_job) =
        (demand.cores.filter(|cores| *cores > 0.0).unwrap_or(1.0), demand.mem.unwrap_or(0.0));
    let limits = [
        (Limit::Exclusive, demand.exclusive.then_some(1)),
        (Limit::Gpus, kinds.iter().filter_map(|kind| jobs_by_gpus(demand, kind)).reduce(u64::saturating_add)),
        (Limit::Cores, times(machine.cores_open_to(demand), cores_per_job)),
        (Limit::Mem, times(machine.mem, mem_per_job)),
    ];
    let least =
        limits.into_iter().filter_map(|(limit, jobs)| Some((limit, jobs?.max(1)))).min_by_key(|(_, jobs)| *jobs);
    let (mut unseated, mut taken, mut idle) = (least.map_or(0, |(_, jobs)| jobs), Vec::new(), 0u32);
    for kind in kinds.iter().filter(|_| demand.wants_gpus()) {
        let seated = jobs_by_gpus(demand, kind).unwrap_or(0).min(unseated);
        let cards = seated as f64 * gpus_per_job(demand, kind);
        unseated -= seated;
        idle = idle.saturating_add(u64::from(kind.gpus).saturating_sub(round_up(cards)) as u32);
        taken.push(cards);
    }
    let holding = Holding {
        jobs_per_node: least.map(|(_, jobs)| jobs),
        limited_by: least.map(|(limit, _)| limit),
        cores_per_job,
        mem_per_job,
        gpus_per_job: gpus_per_job(demand, machine),
        stranded_gpus: if matches!(least, Some((Limit::Cores | Limit::Mem, _))) { idle } else { 0 },
    };
    (holding, taken)
}
