//! What each machine has free, now and as its jobs reach their limits, and which machines a job is given.

use allot_base::prelude::*;

use super::cluster::Cluster;
use super::shape::{Piece, Shape};

#[derive(Clone, Copy)]
pub(super) struct Free {
    pub cores: u32,
    pub mem: u32,
    /// A bit for each card that no job has any part of.
    pub cards: u64,
}

/// What one job has of one machine.
#[derive(Clone, Copy)]
pub(super) struct Hold {
    job: u32,
    /// When its time limit is up.
    until: u64,
    pub cores: u32,
    pub mem: u32,
    cards: u64,
    shares: u32,
    pub gpus: f64,
}

/// A machine, the position of its piece in the shape, and how many such pieces it takes.
pub(super) type Seat = (usize, usize, u32);

pub(super) struct Machines<'a> {
    pub cluster: &'a Cluster,
    pub free: Vec<Free>,
    pub kinds: Vec<u32>,
    /// The soonest limit first.
    holds: Vec<Vec<Hold>>,
    /// The machine of each hold that was given back, in turn. Only these can have room for a job that found none.
    freed: Vec<u32>,
    /// Roughly how many machines have been looked at.
    pub work: u64,
}

impl<'a> Machines<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        let each = || cluster.kinds.iter().zip(0..).flat_map(|kind| kind.0.machines.clone().map(move |_| kind));
        let free: Vec<Free> =
            each().map(|(kind, _)| Free { cores: kind.cores, mem: kind.mem, cards: kind.all_cards() }).collect();
        let (kinds, holds) = (each().map(|(_, position)| position).collect(), vec![Vec::new(); free.len()]);
        Self { cluster, free, kinds, holds, freed: Vec::new(), work: 0 }
    }

    #[inline]
    fn has_room(&self, machine: usize, piece: &Piece) -> bool {
        let free = self.free[machine];
        free.cores >= piece.cores
            && free.mem >= piece.mem
            && (piece.cards == 0 || self.cards_for(machine, piece).is_some())
    }

    /// A share goes on a card that is shared out already, if it can, so that whole cards stay whole.
    fn cards_for(&self, machine: usize, piece: &Piece) -> Option<u64> {
        let mut spare = self.free[machine].cards & piece.cards;
        let Some((shares, all)) = piece.shares else {
            let next = |_| {
                let card = spare & spare.wrapping_neg();
                spare ^= card;
                (card != 0).then_some(card)
            };
            return (0..piece.whole).map(next).sum();
        };
        let sharing = || self.holds[machine].iter().filter(|hold| hold.shares > 0 && hold.cards & piece.cards != 0);
        let taken = |card: u64| sharing().filter(|hold| hold.cards == card).map(|hold| hold.shares).sum::<u32>();
        let shared = sharing().map(|hold| hold.cards).find(|card| taken(*card) + shares <= all);
        shared.or((spare != 0).then(|| spare & spare.wrapping_neg()))
    }

    /// False if it is sure that the job has no room now.
    pub fn may_fit(&mut self, shape: &Shape) -> bool {
        let Some(since) = shape.unfit_at.get().and_then(|position| self.freed.get(position..)) else { return true };
        let has_room = |machine: &u32| {
            let machine = *machine as usize;
            shape.pieces.iter().any(|piece| piece.kind == self.kinds[machine] as usize && self.has_room(machine, piece))
        };
        let may_fit = since.len() > self.free.len() || since.iter().any(has_room);
        self.work += since.len().min(self.free.len()) as u64;
        shape.unfit_at.set((!may_fit).then_some(self.freed.len()));
        may_fit
    }

    /// The machines for a job to start on now, among those that are `allowed`. As in Slurm, a job on one node gets the
    /// one with the fewest cores to spare; with `takes_first`, it gets the first.
    pub fn choose(&mut self, shape: &Shape, takes_first: bool, allowed: impl Fn(usize) -> bool) -> Option<Vec<Seat>> {
        if !self.may_fit(shape) {
            return None;
        }
        let (mut seats, mut seated, mut room, mut fewest) = (Vec::new(), 0, 0, u32::MAX);
        'search: for (position, piece) in shape.pieces.iter().enumerate() {
            let machines = self.cluster.kinds[piece.kind].machines.clone();
            self.work += machines.len() as u64;
            for machine in machines {
                let free = self.free[machine];
                if (shape.count == 1 && free.cores >= fewest) || !self.has_room(machine, piece) {
                    continue;
                }
                let times = if shape.most_together == 1 { 1 } else { piece.times_in(free.cores, free.mem) };
                room += u64::from(times);
                if !allowed(machine) {
                    continue;
                }
                if shape.count == 1 {
                    (seated, fewest) = (0, free.cores);
                    seats.clear();
                }
                let times = times.min(shape.count - seated);
                seats.push((machine, position, times));
                seated += times;
                if seated == shape.count && (shape.count > 1 || takes_first || free.cores == piece.cores) {
                    break 'search;
                }
            }
        }
        if room < shape.count.into() {
            shape.unfit_at.set(Some(self.freed.len()));
        }
        (seated == shape.count).then_some(seats)
    }

    pub fn take(&mut self, job: u32, until: u64, machine: usize, piece: &Piece, times: u32) -> Hold {
        let cards = if piece.cards == 0 { 0 } else { self.cards_for(machine, piece).unwrap_or(0) };
        let shares = piece.shares.map_or(0, |(shares, _)| shares);
        let hold =
            Hold { job, until, cores: piece.cores * times, mem: piece.mem * times, cards, shares, gpus: piece.gpus() };
        let (free, holds) = (&mut self.free[machine], &mut self.holds[machine]);
        *free = Free { cores: free.cores - hold.cores, mem: free.mem - hold.mem, cards: free.cards & !cards };
        holds.insert(holds.partition_point(|other| other.until <= until), hold);
        hold
    }

    pub fn give_back(&mut self, job: u32, machine: usize) -> Option<Hold> {
        let (free, holds) = (&mut self.free[machine], &mut self.holds[machine]);
        let hold = holds.remove(holds.iter().position(|hold| hold.job == job)?);
        *free = Free {
            cores: free.cores + hold.cores,
            mem: free.mem + hold.mem,
            cards: free.cards | left_alone(&hold, holds),
        };
        self.freed.push(machine as u32);
        Some(hold)
    }

    /// Of these machines' jobs: the last limit to be reached by `time`, and the first after it.
    pub fn ends_around(&self, machines: impl Iterator<Item = usize>, time: u64) -> (Option<u64>, Option<u64>) {
        let (mut last, mut next) = (None, u64::MAX);
        for holds in machines.map(|machine| &self.holds[machine]) {
            let reached = holds.iter().take_while(|hold| hold.until <= time).count();
            last = last.max(holds[..reached].last().map(|hold| hold.until));
            next = holds.get(reached).map_or(next, |hold| next.min(hold.until));
        }
        (last, (next < u64::MAX).then_some(next))
    }

    /// The cores that will be free then, going by the limits.
    pub fn cores_at(&self, machine: usize, time: u64) -> u32 {
        self.holds[machine]
            .iter()
            .take_while(|hold| hold.until <= time)
            .fold(self.free[machine].cores, |cores, hold| cores + hold.cores)
    }

    /// When the machine will have room for so many pieces, going by its jobs' limits, unless that is not `before` then.
    #[inline]
    pub fn room_at(&self, machine: usize, piece: &Piece, times: u32, now: u64, before: u64) -> Option<u64> {
        let (mut free, holds) = (self.free[machine], &self.holds[machine]);
        let mut has_cards = piece.cards == 0 || self.cards_for(machine, piece).is_some();
        let (cores, mem) = (piece.cores.saturating_mul(times), piece.mem.saturating_mul(times));
        let mut time = now;
        for next in 0..=holds.len() {
            if has_cards && free.cores >= cores && free.mem >= mem {
                return Some(time);
            }
            let hold = holds.get(next).filter(|hold| hold.until < before)?;
            (free.cores, free.mem, time) = (free.cores + hold.cores, free.mem + hold.mem, hold.until.max(now + 1));
            if !has_cards && hold.cards & piece.cards != 0 {
                free.cards |= left_alone(hold, &holds[next + 1..]);
                has_cards = (free.cards & piece.cards).count_ones() >= piece.whole.max(1)
                    || piece.shares.is_some_and(|(shares, _)| hold.shares >= shares);
            }
        }
        None
    }
}

/// The cards of a hold that none of the others shares.
fn left_alone(hold: &Hold, others: &[Hold]) -> u64 {
    if hold.shares == 0 { hold.cards } else { others.iter().fold(hold.cards, |cards, other| cards & !other.cards) }
}
