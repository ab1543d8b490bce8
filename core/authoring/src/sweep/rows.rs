//! A sweep as a short table: a row for each change that matters.

use allot_base::prelude::*;
use allot_base::quantity::{self, format_bytes};

use super::sampling::{Sample, Sweep};

/// More changes in a row than this, all of one kind, are a staircase, and are told as one.
const FEW_STEPS: usize = 6;

/// A stretch of sizes over which the job ends alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row<'a> {
    /// Never empty.
    pub samples: &'a [Sample],
    /// Whether it holds thresholds that have no row of their own.
    pub has_steps: bool,
}

/// What happens between a sample and the one before it.
struct Change {
    at: usize,
    is_new_ending: bool,
    /// By how much each amount moves.
    moves: [f64; 3],
    /// The largest of those, as a share of its amount.
    share: f64,
}

impl Sweep {
    /// A row for each change of status or destination, and as far as `most` allows, for the largest steps in what the job
    /// gets and for the ends of each ramp or staircase.
    pub fn rows(&self, most: usize) -> Vec<Row<'_>> {
        let all = self.changes();
        let runs = all.chunk_by(|one, next| !one.is_new_ending && !next.is_new_ending && one.way() == next.way());
        let mut kept: Vec<&Change> = runs.flat_map(without_staircases).collect();
        let endings = kept.iter().filter(|change| change.is_new_ending).count();
        kept.sort_by(|one, other| other.is_new_ending.cmp(&one.is_new_ending).then(other.share.total_cmp(&one.share)));
        kept.truncate(endings.max(most.saturating_sub(1)));
        let has_row = |at: &usize| [0, self.samples.len()].contains(at) || kept.iter().any(|change| change.at == *at);
        let starts: Vec<usize> = (0..=self.samples.len()).filter(has_row).collect();
        let row = |ends: &[usize]| Row {
            samples: &self.samples[ends[0]..ends[1]],
            has_steps: all.iter().any(|change| (ends[0] + 1..ends[1]).contains(&change.at)),
        };
        starts.windows(2).map(row).collect()
    }

    fn changes(&self) -> Vec<Change> {
        let samples = &self.samples;
        let is_step = |at: usize| samples.get(at).is_some_and(|_| at > 0 && samples[at - 1].steps_to(&samples[at]));
        let touches = |at: usize| samples[at].size - samples[at - 1].size == 1;
        let is_beside_step = |at: usize| [at - 1, at + 1].into_iter().any(|other| is_step(other) && touches(other));
        let is_change = |at: &usize| is_step(*at) || (touches(*at) && self.bends_at(*at) && !is_beside_step(*at));
        let change = |at: usize| {
            let (low, high) = (samples[at - 1].amounts(), samples[at].amounts());
            let moves = [0, 1, 2].map(|which| high[which] - low[which]);
            let share = (0..3).map(|which| moves[which].abs() / low[which].max(high[which])).fold(0.0, f64::max);
            Change { at, is_new_ending: !samples[at - 1].ends_as(&samples[at]), moves, share }
        };
        (1..samples.len()).filter(is_change).map(change).collect()
    }
}

impl Change {
    fn way(&self) -> [Option<core::cmp::Ordering>; 3] {
        self.moves.map(|amount| amount.partial_cmp(&0.0))
    }
}

/// Of a long run, its two ends, and any step that is much taller than those beside it.
fn without_staircases(run: &[Change]) -> impl Iterator<Item = &Change> {
    let is_kept = move |index: &usize| {
        let (Some(before), Some(after)) = (index.checked_sub(1), run.get(index + 1)) else { return true };
        let beside = |which: usize| run[before].moves[which].abs().max(after.moves[which].abs());
        run.len() <= FEW_STEPS || (0..3).any(|which| run[*index].moves[which].abs() > 1.5 * beside(which))
    };
    (0..run.len()).filter(is_kept).map(|index| &run[index])
}

impl Row<'_> {
    pub fn ends(&self) -> (&Sample, &Sample) {
        (&self.samples[0], &self.samples[self.samples.len() - 1])
    }

    /// Where the row starts, such as `from 21.34 GiB` or `over 10 GiB`. A size after `from` is always inside the row.
    pub fn label(&self) -> String {
        let (first, last) = self.ends();
        let below = format_bytes((first.size - 1) as f64);
        if first.size == last.size {
            format!("exactly {}", self.example().1)
        } else if first.size % 1024 == 1 && quantity::bytes(&below) == Ok(first.size - 1) {
            format!("over {below}")
        } else {
            format!("from {}", self.example().1)
        }
    }

    /// The first size of the row that is short to write, and how it is written.
    pub fn example(&self) -> (i64, String) {
        let (first, last) = self.ends();
        let rounded = format_bytes(first.size as f64);
        let unit = rounded.split_once(' ').map_or("B", |(_, unit)| unit);
        let amount = first.size as f64 / quantity::size(&format!("1 {unit}"), 1.0).unwrap_or(1.0);
        let written = (2..=13).flat_map(|decimals| {
            let scale = libm::pow(10.0, decimals as f64);
            [libm::floor, libm::ceil].map(|round| format!("{:.decimals$}", round(amount * scale) / scale))
        });
        let mut sizes = written.filter_map(|number| {
            let text = format!("{} {unit}", number.trim_end_matches('0').trim_end_matches('.'));
            Some((quantity::bytes(&text).ok()?, text))
        });
        let inside = sizes.find(|(size, _)| (first.size..=last.size).contains(size));
        inside.unwrap_or_else(|| (first.size, format!("{} B", first.size)))
    }
}
