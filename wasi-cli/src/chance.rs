//! Chance and time, which the engine takes from its front end.

use std::hash::{BuildHasher, RandomState};
use std::time::{SystemTime, UNIX_EPOCH};

use allot_core::decide::Options;

#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Chance")]
pub struct ChanceArgs {
    /// Seed the rules' random draws, so that a run can be repeated
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Give each draw its likeliest outcome (the default everywhere but in `decide`)
    #[arg(long, conflicts_with = "seed")]
    pub no_random: bool,
}

impl ChanceArgs {
    /// Options for a command that draws only when given a seed.
    pub fn options(self) -> Options {
        let mut options = Options::default();
        (options.seed, options.now) = (self.seed, now());
        options
    }

    /// The same flags, with a fresh seed if they say nothing.
    pub fn or_fresh(self) -> Self {
        Self { seed: self.seed.or_else(|| (!self.no_random).then(entropy)), ..self }
    }

    /// The seed of the job on this line of a stream. It does not depend on the thread that decides the job.
    pub fn seed_for_line(self, line: u64) -> Option<u64> {
        const LARGE_AND_ODD: u64 = 0xd134_2543_de82_ef95;
        self.seed.map(|seed| seed ^ line.wrapping_sub(1).wrapping_mul(LARGE_AND_ODD))
    }
}

/// Microseconds since the Unix epoch.
pub fn now() -> Option<i64> {
    SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_micros().try_into().ok()
}

pub fn entropy() -> u64 {
    // The standard library seeds its hashers from the operating system.
    RandomState::new().hash_one(())
}
