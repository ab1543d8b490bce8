//! How often the scheduler looks at the queue. That decides the waits of jobs that run for only minutes.

use allot_base::prelude::*;

use super::options::{Options, Scheduler};
use crate::history::Arrivals;

/// Slurm's `bf_interval`, unless the site has set it.
const USUAL_INTERVAL: u32 = 30;
const FEWEST_GAPS: usize = 8;

/// Seconds.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub scheduler: Scheduler,
    /// Between two passes of backfill.
    pub interval: u32,
    /// Between two passes over the heads of the queues: `batch_sched_delay`.
    pub delay: u64,
    /// Backfill's plan is made in steps of this: `bf_resolution`.
    pub resolution: u64,
}

impl Pace {
    pub fn of(arrivals: &Arrivals, Options { scheduler, backfill_interval, .. }: &Options) -> Self {
        let scheduler = *scheduler;
        if scheduler == Scheduler::FirstFit {
            return Self { scheduler, interval: 1, delay: 0, resolution: 1 };
        }
        match backfill_interval.or_else(|| observed_interval(arrivals)).unwrap_or(USUAL_INTERVAL) {
            interval @ USUAL_INTERVAL.. => Self { scheduler, interval, delay: 3, resolution: 60 },
            // A site that backfills this often has turned the other two down as well.
            interval => Self { scheduler, interval, delay: 1, resolution: interval.into() },
        }
    }
}

/// Only backfill lets a job pass an earlier one of its queue, so the starts of such jobs are whole intervals apart.
fn observed_interval(arrivals: &Arrivals) -> Option<u32> {
    let (mut latest_starts, mut passings) = (OrderedMap::<u32, u32>::default(), Vec::new());
    for (job, started) in arrivals.jobs.iter().filter_map(|job| Some((job, job.started?))) {
        let latest = latest_starts.entry(job.queue).or_default();
        // Within a few seconds, it may be one pass that took its time.
        if started + 3 < *latest {
            passings.push(started);
        }
        *latest = started.max(*latest);
    }
    passings.sort_unstable();
    let mut gaps: Vec<u32> = passings.windows(2).map(|pair| pair[1] - pair[0]).filter(|gap| *gap > 1).collect();
    gaps.sort_unstable();
    gaps.get(gaps.len() / 10).filter(|gap| gaps.len() >= FEWEST_GAPS && **gap < USUAL_INTERVAL / 2).map(|_| 2)
}
