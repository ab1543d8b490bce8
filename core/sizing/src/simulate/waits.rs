//! The mean, median and 95th percentile of waits, for all jobs and for groups of them.

use allot_base::prelude::*;

use super::report::{Group, Recorded, Waits};
use crate::history::Arrivals;

pub(super) fn of(mut waits: Vec<u32>) -> Waits {
    waits.sort_unstable();
    let by_rank =
        |percent: usize| waits.get((waits.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0);
    let mean_wait = waits.iter().map(|wait| f64::from(*wait)).sum::<f64>() / waits.len().max(1) as f64;
    Waits { jobs: waits.len() as u64, mean_wait, median_wait: by_rank(50), p95_wait: by_rank(95) }
}

/// The group that waits longest in all comes first.
pub(super) fn by<'a>(waits: &[Option<u32>], name_of: impl Fn(usize) -> &'a Str) -> Vec<Group> {
    let mut groups = OrderedMap::<&Str, Vec<u32>>::default();
    for (job, wait) in waits.iter().enumerate().filter_map(|(job, wait)| Some((job, (*wait)?))) {
        groups.entry(name_of(job)).or_default().push(wait);
    }
    let mut groups: Vec<Group> =
        groups.into_iter().map(|(name, waits)| Group { name: name.clone(), waits: of(waits) }).collect();
    groups.sort_by_key(|group| u64::MAX - (group.waits.mean_wait * group.waits.jobs as f64) as u64);
    groups
}

/// What really happened to the jobs that have a start time.
pub(super) fn recorded(arrivals: &Arrivals) -> Option<Recorded> {
    let started = || arrivals.jobs.iter().filter_map(|job| Some((job, job.started?)));
    let last = started().map(|(job, start)| u64::from(start) + job.seconds as u64).max()?;
    let span = last - u64::from(started().next()?.0.submitted);
    Some(Recorded { waits: of(started().map(|(job, start)| start - job.submitted).collect()), span })
}
