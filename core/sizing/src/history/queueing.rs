//! Keeps each job that the formats find as an arrival at the queue, or says why it cannot be one.

use allot_base::prelude::*;
use allot_base::quantity::GIB;

use super::arrivals::{Arrival, Arrivals, QueuedTool};
use super::entry::{Entry, Time, Unusable};
use super::names::{self, Naming};
use super::records::{EARLIEST_TIME, LONGEST_RUN, split_version};

impl Arrivals {
    /// `names` are the job's tool and its own name.
    pub(super) fn add(
        &mut self,
        names: Option<(&str, &str)>,
        namings: &[Naming],
        entry: &Entry,
    ) -> Result<(), Unusable> {
        let queued = &entry.queued;
        let submitted = match &entry.submitted {
            Time::Known(time) if *time < EARLIEST_TIME => {
                return Err(Unusable::new("its submission is a number, not a time"));
            }
            Time::Known(time) => queued.eligible.filter(|_| !queued.never_started).map_or(*time, |it| it.max(*time)),
            Time::Unreadable(text) => return Err(Unusable::showing("its time of submission cannot be read", text)),
            Time::Missing => return Err(Unusable::new("no time of submission was recorded")),
        };
        let seconds = match entry.seconds {
            _ if queued.never_started => return Err(Unusable::new("the job never started")),
            None => return Err(Unusable::new("no run time was recorded")),
            Some(seconds) if seconds > LONGEST_RUN => return Err(Unusable::new("the runtime is over a year")),
            Some(seconds) => seconds as f32,
        };
        let amount = |amount: Option<f64>| amount.filter(|it| *it > 0.0 && *it < 1e9).map_or(f32::NAN, |it| it as f32);
        let gib = |bytes: Option<f64>| amount(bytes.map(|bytes| bytes / GIB));
        let arrival = Arrival {
            submitted,
            // A requeued job is eligible anew, and clocks go back in autumn.
            started: queued.started.map(|started| started.max(submitted)),
            seconds,
            limit: amount(queued.limit),
            input: gib(entry.input),
            peak: gib(entry.peak),
            mem: gib(entry.allocated),
            cores: amount(queued.asked_cores.or(entry.cores)),
            held_cores: amount(entry.cores),
            cpu_seconds: amount(entry.cpu_seconds),
            gpus: amount(queued.gpus),
            nodes: queued.nodes.map_or(1, |nodes| nodes.clamp(1.0, 1e6) as u32),
            tool: self.position_of_tool(names.unwrap_or(("unnamed", "unnamed")), namings),
            user: self.position_of(queued.user.as_ref()),
            account: self.position_of(queued.account.as_ref()),
            queue: self.position_of(queued.queue.as_ref()),
            gpu_type: self.position_of(queued.gpu_type.as_ref()),
            has_shards: queued.has_shards,
            is_spread: queued.is_spread,
            ending: entry.ending,
            asker: entry.asker,
        };
        self.jobs.push(arrival);
        Ok(())
    }

    /// Of names that are made anew for each job, the first stands for all.
    fn position_of_tool(&mut self, (tool, name): (&str, &str), namings: &[Naming]) -> u32 {
        let new = || QueuedTool {
            name: split_version(tool).map_or(tool, |(name, _)| name).into(),
            id: if namings == [Naming::Qualified] { tool } else { name }.into(),
            comment: (namings.contains(&Naming::Commented) && names::is_identifier(tool))
                .then(|| format!("rule_{tool}").into()),
        };
        self.tools.get_index_of(tool).unwrap_or_else(|| self.tools.insert_full(tool.into(), new()).0) as u32
    }
}
