//! What each user and each account was given and did not use.

use allot_base::prelude::*;

use super::report::Waste;
use crate::history::{Arrival, Arrivals};

/// The one with the most idle memory comes first.
pub(super) fn by(arrivals: &Arrivals, owner: fn(&Arrival) -> u32) -> Vec<Waste> {
    let mut owners = OrderedMap::<&Str, Waste>::default();
    for (job, name) in arrivals.jobs.iter().filter_map(|job| Some((job, arrivals.name(owner(job))?))) {
        let waste = owners.entry(name).or_insert_with(|| Waste { name: name.clone(), ..Waste::default() });
        let hours = f64::from(job.seconds) / 3600.0;
        // A job counts towards an amount only if both what it had and what it used are known.
        let count = |totals: [&mut f64; 2], had: f32, used: f32, weight: f64| {
            if !had.is_nan() && !used.is_nan() {
                *totals[0] += f64::from(had) * weight;
                *totals[1] += f64::from((had - used).max(0.0)) * weight;
            }
        };
        let node_hours = hours * f64::from(job.nodes);
        waste.jobs += 1;
        count([&mut waste.gib_hours, &mut waste.idle_gib_hours], job.mem, job.peak, node_hours);
        count(
            [&mut waste.core_hours, &mut waste.idle_core_hours],
            job.held_cores,
            job.cpu_seconds / job.seconds,
            node_hours,
        );
        count([&mut waste.limit_hours, &mut waste.unused_limit_hours], job.limit, job.seconds, 1.0 / 3600.0);
    }
    let mut owners: Vec<Waste> = owners.into_values().collect();
    owners.sort_by_key(|it| {
        core::cmp::Reverse([it.idle_gib_hours, it.idle_core_hours, it.unused_limit_hours].map(|it| (it * 100.0) as u64))
    });
    owners
}
