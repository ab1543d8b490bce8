//! Who waits less in one replay than in another, and who more.

use allot_base::prelude::*;

use super::report::{Change, Changes};
use crate::history::{Arrival, Arrivals};

/// A wait counts as changed if it differs by this many seconds, and by a tenth.
const NOTICEABLE: u32 = 10;

/// Only the jobs that ran in both count.
pub(super) fn between(arrivals: &Arrivals, old: &[Option<u32>], new: &[Option<u32>]) -> Changes {
    let pairs =
        || arrivals.jobs.iter().zip(old.iter().zip(new)).filter_map(|(job, (old, new))| Some((job, (*old)?, (*new)?)));
    let is_less = |less: u32, more: u32| more.saturating_sub(less) >= NOTICEABLE.max(more / 10);
    let by = |name_of: &dyn Fn(&Arrival) -> Option<Str>| {
        let mut groups = OrderedMap::<Str, (u64, f64, f64)>::default();
        for (name, old, new) in pairs().filter_map(|(job, old, new)| Some((name_of(job)?, old, new))) {
            let (jobs, old_sum, new_sum) = groups.entry(name).or_default();
            (*jobs, *old_sum, *new_sum) = (*jobs + 1, *old_sum + f64::from(old), *new_sum + f64::from(new));
        }
        let change = |(name, (jobs, old, new)): (Str, (u64, f64, f64))| Change {
            name,
            jobs,
            old_wait: old / jobs as f64,
            new_wait: new / jobs as f64,
        };
        let mut changes: Vec<Change> = groups.into_iter().map(change).collect();
        changes.retain(|it| {
            is_less(it.old_wait as u32, it.new_wait as u32) || is_less(it.new_wait as u32, it.old_wait as u32)
        });
        changes.sort_by_key(|it| ((it.new_wait - it.old_wait) * it.jobs as f64) as i64);
        changes
    };
    Changes {
        jobs: pairs().count() as u64,
        sooner: pairs().filter(|(_, old, new)| is_less(*new, *old)).count() as u64,
        later: pairs().filter(|(_, old, new)| is_less(*old, *new)).count() as u64,
        tools: by(&|job| Some(arrivals.tool(job).name.clone())),
        users: by(&|job| arrivals.name(job.user).cloned()),
        accounts: by(&|job| arrivals.name(job.account).cloned()),
    }
}
