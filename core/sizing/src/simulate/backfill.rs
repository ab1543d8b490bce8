//! The scheduler's thorough pass, which lets later jobs go first.
//!
//! As in Slurm, each job in turn either starts or is planned for its earliest time, going by the time limits, and a plan
//! takes its nodes whole. So a later job starts only where it will be gone by then. First fit makes no plans.

use allot_base::prelude::*;

use super::machines::Machines;
use super::options::Scheduler;
use super::pace::Pace;
use super::shape::{Piece, Shape};
use super::waiting::{Start, Waiting};

/// How many jobs of each queue are looked at: Slurm's `bf_max_job_test`.
const DEPTH: usize = 500;
/// How far ahead plans are made, in seconds: `bf_window`.
const WINDOW: u64 = 86_400;
/// Seconds. The ends of running jobs are first told apart this finely.
const FIRST_WINDOW: u64 = 30;

#[derive(Default)]
pub(super) struct Backfill {
    /// For each machine, the stretches of time that are promised, in order.
    plans: Vec<Vec<(u64, u64)>>,
    planned: Vec<usize>,
}

impl Backfill {
    pub fn pass(&mut self, waiting: &mut Waiting, machines: &mut Machines, now: u64, pace: Pace, start: Start) {
        self.plans.resize(machines.free.len(), Vec::new());
        self.planned.drain(..).for_each(|machine| self.plans[machine].clear());
        let mut order = Vec::new();
        for (line, attempts) in waiting.lines.iter().enumerate() {
            // Plans for the jobs behind the last that may fit now would hold nobody back.
            let considered = || attempts.iter().take(DEPTH);
            let last = considered().rposition(|attempt| machines.may_fit(&attempt.grant.shape));
            order.extend(
                considered().enumerate().map(|(place, attempt)| (attempt.turn, line, place, Some(place) <= last)),
            );
        }
        machines.work += 4 * order.len() as u64;
        order.sort_by_key(|(turn, ..)| *turn);
        order.truncate(order.iter().rposition(|(.., matters)| *matters).map_or(0, |last| last + 1));
        let (mut started, takes_first) = (vec![0; waiting.lines.len()], pace.scheduler == Scheduler::FirstFit);
        for (_, line, place, _) in order {
            let (attempts, place) = (&mut waiting.lines[line], place - started[line]);
            let grant = attempts[place].grant.clone();
            let length = grant.planned_length();
            let is_clear = |machine: usize| self.plans[machine].first().is_none_or(|(from, _)| now + length <= *from);
            match machines
                .choose(&grant.shape, takes_first, is_clear)
                .and_then(|seats| Some((attempts.remove(place)?, seats)))
            {
                Some((attempt, seats)) => {
                    started[line] += 1;
                    start(machines, attempt, &seats);
                }
                None if takes_first => {}
                None => self.plan(&grant.shape, length, machines, now, pace.resolution),
            }
        }
    }

    fn plan(&mut self, shape: &Shape, length: u64, machines: &mut Machines, now: u64, resolution: u64) {
        let found = if shape.nodes == 1 {
            self.soonest_one(shape, length, machines, now)
        } else {
            self.soonest_many(shape, length, machines, now)
        };
        let Some(exact) = found else { return };
        let (time, chosen) = self.as_slurm_sees_it(shape, length, machines, now, exact.0).unwrap_or(exact);
        let stretch = (time / resolution * resolution, (time + length) / resolution * resolution);
        for machine in chosen {
            let plans = &mut self.plans[machine];
            plans.insert(plans.partition_point(|other| *other < stretch), stretch);
            self.planned.push(machine);
        }
    }

    /// Slurm does not try each end in turn. It takes away the jobs that end within a window, which doubles until the job
    /// has room, and plans it for the last of those ends: see `bf_window_linear` in slurm.conf(5).
    fn as_slurm_sees_it(
        &self,
        shape: &Shape,
        length: u64,
        machines: &mut Machines,
        now: u64,
        soonest: u64,
    ) -> Option<(u64, Vec<usize>)> {
        machines.work += 12 * machines.free.len() as u64;
        let in_reach =
            || candidates(shape, machines).filter(|(_, machine)| self.gap(*machine, soonest, length) == soonest);
        let own: Vec<usize> = in_reach().map(|(_, machine)| machine).collect();
        let from = (machines.ends_around(own.iter().copied(), 0).1? / FIRST_WINDOW + 1) * FIRST_WINDOW;
        let doublings = (0..20_u32).find(|doublings| soonest <= from + (FIRST_WINDOW << doublings))?;
        let last_taken = |doublings: u32| {
            let until = from + (FIRST_WINDOW << doublings);
            let (last, next) = machines.ends_around(own.iter().copied(), until);
            // Where the window closes on a job of other machines, Slurm goes on to the next of its own.
            if machines.ends_around(0..machines.free.len(), until).0 > last { next.or(last) } else { last }
        };
        let time = (doublings.saturating_sub(1)..=doublings).filter_map(last_taken).find(|time| *time >= soonest)?;
        let times = shape.count.div_ceil(shape.nodes);
        let has_room = |(piece, machine): &(&Piece, usize)| {
            machines.room_at(*machine, piece, times, now, time + 1).is_some()
                && self.gap(*machine, time, length) == time
        };
        let open = in_reach().filter(has_room).map(|(_, machine)| machine);
        let chosen: Vec<usize> = match shape.nodes {
            1 => open.min_by_key(|machine| machines.cores_at(*machine, time)).into_iter().collect(),
            nodes => open.take(nodes as usize).collect(),
        };
        (chosen.len() == shape.nodes as usize).then_some((time, chosen))
    }

    /// The first time, `from` then on, at which the machine is not promised for so long.
    fn gap(&self, machine: usize, from: u64, length: u64) -> u64 {
        self.plans[machine]
            .iter()
            .fold(from, |time, (start, end)| if time + length <= *start { time } else { time.max(*end) })
    }

    fn soonest_one(&self, shape: &Shape, length: u64, machines: &mut Machines, now: u64) -> Option<(u64, Vec<usize>)> {
        let (mut soonest, mut chosen) = (now + WINDOW, None);
        for (piece, machine) in candidates(shape, machines) {
            let time =
                machines.room_at(machine, piece, shape.count, now, soonest).map(|time| self.gap(machine, time, length));
            if let Some(time) = time.filter(|time| *time < soonest) {
                (soonest, chosen) = (time, Some(machine));
            }
        }
        machines.work += 3 * machines.free.len() as u64;
        Some((soonest, vec![chosen?]))
    }

    fn soonest_many(&self, shape: &Shape, length: u64, machines: &mut Machines, now: u64) -> Option<(u64, Vec<usize>)> {
        let (times, wanted) = (shape.count.div_ceil(shape.nodes), shape.nodes as usize);
        let ready = |(piece, machine)| Some((machines.room_at(machine, piece, times, now, now + WINDOW)?, machine));
        let mut ready: Vec<(u64, usize)> = candidates(shape, machines).filter_map(ready).collect();
        let mut time = now;
        // Each round puts the time off to when enough machines could be clear, until they all are.
        while ready.len() >= wanted && time < now + WINDOW {
            machines.work += 12 * machines.free.len() as u64;
            ready.iter_mut().for_each(|(own, machine)| *own = self.gap(*machine, time.max(*own), length));
            let later = ready.select_nth_unstable(wanted - 1).1.0;
            if later == time {
                return Some((time, ready[..wanted].iter().map(|(_, machine)| *machine).collect()));
            }
            time = later;
        }
        None
    }
}

fn candidates<'a>(shape: &'a Shape, machines: &Machines<'a>) -> impl Iterator<Item = (&'a Piece, usize)> + use<'a> {
    let kinds = &machines.cluster.kinds;
    shape.pieces.iter().flat_map(|piece| kinds[piece.kind].machines.clone().map(move |machine| (piece, machine)))
}
