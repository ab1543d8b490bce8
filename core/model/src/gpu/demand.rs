//! What a job asks of a machine.

use allot_base::prelude::*;

use super::accelerator::Accelerator;
use super::card::Card;
use super::wording::{amount, counted, duration, listed, round_up};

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
        if card.is_never_whole && card.shares > 1 && !self.exclusive {
            return Some(1);
        }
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
