//! Measures, over time, how many jobs wait and how much of the machines is in use.

use allot_base::prelude::*;

use super::cluster::{Kind, UNLIMITED};
use super::machines::{Hold, Machines};
use super::report::{Timeline, Use};
use super::shape::Shape;

/// A timeline has from half as many points to this many.
const POINTS: usize = 200;
/// The order of the amounts: jobs that wait, cores, memory, GPUs, and stranded GPUs.
type Amounts = [f64; 5];

pub(super) struct Meter {
    /// Of the first four amounts. It is 1 for the jobs, and 0 where the machines do not say what they have.
    capacity: [f64; 4],
    present: Amounts,
    time: u64,
    /// Seconds that each of `sums` covers.
    step: u64,
    sums: Vec<Amounts>,
    /// For each kind of machine and of its cards: the fewest cores and the least memory that any job took with one.
    least: Vec<Vec<Option<(u32, u32)>>>,
    stranded: Vec<u32>,
}

impl Meter {
    pub fn new(machines: &Machines) -> Self {
        let kinds = &machines.cluster.kinds;
        let total = |amount: fn(&Kind) -> u32| {
            let each = kinds
                .iter()
                .map(|kind| (amount(kind) < UNLIMITED).then(|| f64::from(amount(kind)) * kind.machines.len() as f64));
            each.sum::<Option<f64>>().unwrap_or(0.0)
        };
        Self {
            capacity: [
                1.0,
                total(|kind| kind.cores),
                total(|kind| kind.mem),
                total(|kind| kind.all_cards().count_ones()),
            ],
            present: [0.0; 5],
            time: 0,
            step: 1,
            sums: Vec::new(),
            least: kinds.iter().map(|kind| vec![None; kind.cards.len()]).collect(),
            stranded: vec![0; machines.free.len()],
        }
    }

    pub fn advance(&mut self, now: u64) {
        while now > self.step * POINTS as u64 {
            let joined = |pair: &[Amounts]| core::array::from_fn(|index| pair.iter().map(|sums| sums[index]).sum());
            (self.sums, self.step) = (self.sums.chunks(2).map(joined).collect(), 2 * self.step);
        }
        while self.time < now {
            let point = (self.time / self.step) as usize;
            let until = now.min((point as u64 + 1) * self.step);
            self.sums.resize(self.sums.len().max(point + 1), [0.0; 5]);
            let seconds = (until - self.time) as f64;
            self.sums[point].iter_mut().zip(self.present).for_each(|(sum, amount)| *sum += amount * seconds);
            self.time = until;
        }
    }

    pub fn count_waiting(&mut self, change: f64) {
        self.present[0] += change;
    }

    /// `sign` is 1 for a hold that was taken, and -1 for one that was given back.
    pub fn count_hold(&mut self, machines: &Machines, machine: usize, hold: &Hold, sign: f64) {
        let amounts = [hold.cores.into(), hold.mem.into(), hold.gpus];
        self.present[1..].iter_mut().zip(amounts).for_each(|(present, amount): (_, f64)| *present += sign * amount);
        self.count_stranded(machines, machine);
    }

    /// Learns how little a job that wants a GPU can do with.
    pub fn meet(&mut self, machines: &Machines, shape: &Shape) {
        for piece in shape.pieces.iter().filter(|piece| piece.cards != 0) {
            let (kind, mut is_less) = (&machines.cluster.kinds[piece.kind], false);
            for (least, _) in
                self.least[piece.kind].iter_mut().zip(&kind.cards).filter(|(_, (_, bits))| bits & piece.cards != 0)
            {
                let (cores, mem) = least.unwrap_or((u32::MAX, u32::MAX));
                is_less |= piece.cores < cores || piece.mem < mem;
                *least = Some((cores.min(piece.cores), mem.min(piece.mem)));
            }
            kind.machines.clone().filter(|_| is_less).for_each(|machine| self.count_stranded(machines, machine));
        }
    }

    fn count_stranded(&mut self, machines: &Machines, machine: usize) {
        let (kind, free) = (machines.kinds[machine] as usize, machines.free[machine]);
        let cards = machines.cluster.kinds[kind].cards.iter().zip(&self.least[kind]);
        let useless = cards.filter(|(_, least)| least.is_some_and(|(cores, mem)| free.cores < cores || free.mem < mem));
        let stranded = useless.map(|((_, bits), _)| (bits & free.cards).count_ones()).sum();
        self.present[4] += f64::from(stranded) - f64::from(core::mem::replace(&mut self.stranded[machine], stranded));
    }

    /// The mean use, the GPU-hours that were stranded, and the timeline.
    pub fn finish(self) -> (Use, f64, Timeline) {
        let total = |index: usize| self.sums.iter().map(|sums| sums[index]).sum::<f64>();
        let share = |index: usize, sum: f64, seconds: u64| {
            let share = (self.capacity[index] > 0.0).then(|| sum / self.capacity[index] / seconds.max(1) as f64)?;
            Some(libm::round(share.max(0.0) * 1e4) / 1e4)
        };
        let series = |index: usize| {
            let seconds = |point: u64| self.step.min(self.time - point * self.step);
            self.sums.iter().zip(0..).filter_map(|(sums, point)| share(index, sums[index], seconds(point))).collect()
        };
        let [cores, mem, gpus] = [1, 2, 3].map(|index| share(index, total(index), self.time));
        let timeline =
            Timeline { step: self.step, waiting: series(0), cores: series(1), mem: series(2), gpus: series(3) };
        (Use { cores, mem, gpus }, total(4) / 3600.0, timeline)
    }
}
