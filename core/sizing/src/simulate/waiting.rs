//! The jobs that wait, and the scheduler's quick pass: each queue in order, until a job of it finds no room.

use alloc::collections::VecDeque;

use allot_base::prelude::*;

use super::grants::Grant;
use super::machines::{Machines, Seat};

/// One try of one job.
#[derive(Clone)]
pub(super) struct Attempt {
    /// Its position among the arrivals.
    pub job: u32,
    pub grant: Rc<Grant>,
    pub since: u64,
    /// Its place in the order of all that wait.
    pub turn: u64,
}

/// Gives a job its seats.
pub(super) type Start<'a> = &'a mut dyn FnMut(&mut Machines, Attempt, &[Seat]);

#[derive(Default)]
pub(super) struct Waiting {
    /// By the grants' `line`.
    pub lines: Vec<VecDeque<Attempt>>,
    turns: u64,
}

impl Waiting {
    pub fn join(&mut self, attempt: Attempt) {
        let line = attempt.grant.line;
        self.lines.resize_with(self.lines.len().max(line + 1), VecDeque::new);
        self.turns += 1;
        self.lines[line].push_back(Attempt { turn: self.turns, ..attempt });
    }

    pub fn is_empty(&self) -> bool {
        self.lines.iter().all(VecDeque::is_empty)
    }

    /// In Slurm, a job that finds no room also keeps the machines of its queue from later jobs of other queues.
    /// `kinds_of` gives those of a line.
    pub fn start_in_order(&mut self, machines: &mut Machines, is_slurm: bool, kinds_of: &[Vec<usize>], start: Start) {
        let mut open: Vec<usize> = (0..self.lines.len()).filter(|line| !self.lines[*line].is_empty()).collect();
        let mut kept: Vec<bool> = Vec::new();
        let turn = |line: &VecDeque<Attempt>| line.front().map(|head| head.turn);
        while let Some(position) = (0..open.len()).min_by_key(|position| turn(&self.lines[open[*position]])) {
            let (line, all) = (&mut self.lines[open[position]], machines.cluster);
            let is_allowed = |machine: usize| !kept.get(machine).is_some_and(|is_kept| *is_kept);
            let seats = line.front().and_then(|head| machines.choose(&head.grant.shape, !is_slurm, is_allowed));
            match seats.and_then(|seats| Some((line.pop_front()?, seats))) {
                Some((attempt, seats)) => start(machines, attempt, &seats),
                None => {
                    let (is_stuck, line) = (!line.is_empty(), open.swap_remove(position));
                    if is_slurm && is_stuck && !open.is_empty() {
                        kept.resize(machines.free.len(), false);
                        kinds_of[line].iter().for_each(|kind| kept[all.kinds[*kind].machines.clone()].fill(true));
                    }
                }
            }
        }
    }
}
