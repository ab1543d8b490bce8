//! What a job takes of each kind of machine that could hold it.

use core::cell::Cell;

use allot_base::prelude::*;
use allot_model::gpu::{self, Card, Demand, Node};

use super::cluster::{Cluster, Kind, Site, mebibytes, millicores};

/// Machines that are listed as alike differ in memory by up to this, and a job may have asked for all of the largest.
const MEMORY_SLACK: f64 = 1.006;

/// All that a job asks of the cluster.
#[derive(Clone)]
pub(super) struct Need {
    pub site: usize,
    /// Of each node.
    pub demand: Demand,
    pub nodes: u32,
    /// Whether its cores may lie on any number of nodes.
    pub is_spread: bool,
}

/// One piece of a job, on one kind of machine.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub kind: usize,
    pub cores: u32,
    pub mem: u32,
    /// The cards that will do.
    pub cards: u64,
    /// How many of them it takes whole; or else how many shares of one, out of how many.
    pub whole: u32,
    pub shares: Option<(u32, u32)>,
}

pub(super) struct Shape {
    /// One for each kind of machine that holds it.
    pub pieces: Vec<Piece>,
    /// How many pieces it has, and how many may share a machine.
    pub count: u32,
    pub most_together: u32,
    /// The number of machines that it is planned on.
    pub nodes: u32,
    /// Seconds. What it may run for, if it states no limit itself.
    pub longest: Option<u64>,
    /// How many machines had been given room back when it last found none.
    pub unfit_at: Cell<Option<usize>>,
}

impl Shape {
    /// The error says why it can never start.
    pub fn new(need: &Need, cluster: &Cluster) -> Result<Self, String> {
        let (site, demand) = (&cluster.sites[need.site].1, &need.demand);
        let (cores, mem) = (demand.cores.filter(|cores| *cores > 0.0).unwrap_or(1.0), demand.mem.unwrap_or(0.0));
        let is_spread = need.is_spread && !demand.wants_gpus() && !demand.exclusive;
        let count = if is_spread { libm::round(cores * f64::from(need.nodes)).max(1.0) as u32 } else { need.nodes };
        let part = f64::from(need.nodes) / f64::from(count);
        let each = Demand { cores: Some(cores * part), mem: Some(mem * part / MEMORY_SLACK), ..demand.clone() };
        let is_open = |node: &Node| {
            let queue_is_open = each.queue.as_ref().is_none_or(|queue| node.is_open_in(queue, &each));
            queue_is_open && node.max_walltime.zip(each.walltime).is_none_or(|(longest, asked)| asked <= longest)
        };
        let usable = usable_cards(site, demand, cluster);
        let mut pieces: Vec<Piece> = Vec::new();
        let mut longest = Some(0);
        for ((node, kind, _), cards) in site.entries.iter().zip(usable).filter(|((node, ..), _)| is_open(node)) {
            let Kind { cores: all_cores, mem: all_mem, .. } = cluster.kinds[*kind];
            let shares = node
                .card
                .as_ref()
                .filter(|_| cards != 0)
                .and_then(|card| Some((demand.shares_of(card)? as u32, card.shares)));
            let piece = Piece {
                kind: *kind,
                cores: millicores(cores * part).max(1),
                mem: mebibytes(mem * part),
                cards,
                whole: if shares.is_some() { 0 } else { demand.whole_gpus().min(u32::MAX.into()) as u32 },
                shares,
            };
            if piece.cores > all_cores
                || f64::from(piece.mem) > f64::from(all_mem) * MEMORY_SLACK
                || (demand.wants_gpus() && cards == 0)
            {
                continue;
            }
            longest = longest.zip(node.max_walltime).map(|(one, other)| other.max(one));
            match pieces.iter_mut().find(|other| other.kind == *kind) {
                Some(other) if other.shares == shares => other.cards |= cards,
                Some(_) => {}
                None => {
                    let cores = if demand.exclusive { all_cores } else { piece.cores };
                    pieces.push(Piece { cores, mem: piece.mem.min(all_mem), ..piece });
                }
            }
        }
        pieces.retain(|piece| piece.cards.count_ones() >= piece.whole);
        pieces.sort_by_key(|piece| piece.kind);
        let most_together = if is_spread { count } else { 1 };
        let room = |piece: &Piece| {
            let kind = &cluster.kinds[piece.kind];
            kind.machines.len() as u64 * u64::from(piece.times_in(kind.cores, kind.mem).min(most_together))
        };
        if pieces.iter().map(room).sum::<u64>() < count.into() {
            return Err(why_not(need, site, pieces.is_empty()));
        }
        Ok(Self { pieces, count, most_together, nodes: need.nodes, longest, unfit_at: Cell::new(None) })
    }
}

impl Piece {
    /// How many fit in so many cores and so much memory.
    pub fn times_in(&self, cores: u32, mem: u32) -> u32 {
        (cores / self.cores).min(mem.checked_div(self.mem).unwrap_or(u32::MAX))
    }

    /// The GPUs that it keeps from other jobs.
    pub fn gpus(&self) -> f64 {
        self.shares.map_or(self.whole.into(), |(shares, all)| f64::from(shares) / f64::from(all))
    }
}

/// For each of the site's entries, the bits of its cards if they will do.
fn usable_cards(site: &Site, demand: &Demand, cluster: &Cluster) -> Vec<u64> {
    let one_card = Demand { gpus: demand.gpus.min(1.0), accelerator: demand.accelerator.clone(), ..Demand::default() };
    let nodes = || site.entries.iter().map(|(node, ..)| node);
    let mut will_do: Vec<bool> = if !demand.wants_gpus() {
        vec![false; site.entries.len()]
    } else if site.is_in_rules {
        let in_queue = Demand { queue: demand.queue.clone(), ..one_card };
        gpu::judge(&in_queue, &nodes().cloned().collect::<Vec<_>>(), &cluster.catalogue)
            .iter()
            .map(|it| it.card_objections.is_empty())
            .collect()
    } else {
        // Left to itself, the scheduler hands out any card, a slice too.
        let models = demand.accelerator.models();
        let is_type =
            nodes().filter_map(|node| node.card.as_ref()).any(|card| models.iter().any(|name| card.has_type(name)));
        let suits = |card: &Card| match models {
            [name] if is_type && demand.accelerator.conditions().len() == 1 => card.has_type(name),
            _ => card.objections(&one_card.accelerator, one_card.gpus_of(card).min(1.0), &cluster.catalogue).is_empty(),
        };
        nodes().map(|node| node.card.as_ref().is_some_and(suits)).collect()
    };
    // A job that asks for a share is given a whole card only where none is shared out.
    let is_shared = |node: &Node| {
        demand.queue.as_ref().is_none_or(|queue| node.is_in(queue))
            && node.card.as_ref().is_some_and(|card| demand.shares_of(card).is_some())
    };
    if demand.gpus < 1.0 && nodes().zip(&will_do).any(|(node, will_do)| *will_do && is_shared(node)) {
        nodes().zip(&mut will_do).for_each(|(node, will_do)| *will_do &= is_shared(node));
    }
    site.entries.iter().zip(will_do).map(|((.., bits), will_do)| if will_do { *bits } else { 0 }).collect()
}

fn why_not(Need { demand, nodes, .. }: &Need, site: &Site, fits_none: bool) -> String {
    let place = demand.queue.as_ref().map(|queue| format!(" in queue `{queue}`")).unwrap_or_default();
    match &demand.queue {
        Some(queue) if site.entries.iter().all(|(node, ..)| !node.is_in(queue)) => format!("no node is{place}"),
        _ if fits_none => format!("no node{place} holds {}", demand.describe()),
        _ if *nodes == 1 => format!("the nodes{place} that hold {} are all drained", demand.describe()),
        _ => format!("fewer than {nodes} nodes{place} hold {}", demand.describe()),
    }
}
