//! What one partition allows on machines that other partitions may use more fully.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::read::{Fields, Invalid, Read};

/// An item of a node type's `queue_limits`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct QueueLimits {
    pub queue: Str,
    /// Seconds.
    pub max_walltime: Option<u64>,
    /// For all of the partition's jobs on one machine together.
    pub max_cores: Option<f64>,
    /// GiB a job.
    pub max_mem: Option<f64>,
}

impl QueueLimits {
    pub const KEYS: [&str; 3] = ["max_walltime", "max_cores", "max_mem"];

    /// `queues` are those that the node type is in.
    pub(super) fn read_all(data: &Data, queues: &[Str]) -> Read<Vec<Self>> {
        let entries = data.as_map().ok_or_else(|| Invalid::expected("queue_limits", "a mapping of queues", data))?;
        super::read::within_limit(entries.len(), "queues")?;
        let read = |queue: &Str, limits: &Data| {
            if !queues.contains(queue) {
                let invalid = Invalid::new(format!("the node has limits for `{queue}`, but is not in that queue"));
                return Err(invalid.help(format!("add `{queue}` to its `queue`")));
            }
            let fields = Fields::new(limits, queue, &Self::KEYS)?;
            Ok(Self {
                queue: queue.clone(),
                max_walltime: fields.seconds("max_walltime")?,
                max_cores: fields.number("max_cores")?,
                max_mem: fields.size("max_mem")?,
            })
        };
        entries.iter().map(|(queue, limits)| read(queue, limits).map_err(|invalid| invalid.at(queue))).collect()
    }
}
