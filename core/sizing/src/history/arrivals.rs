//! Jobs as they came to the queue: when, whose, and what each asked for. Unlike a run, one needs no peak.

use allot_base::prelude::*;

use super::records::{Asker, Ending, FileSummary};

/// One job. An amount that the history lacks is NaN, and a name is 0.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrival {
    /// When it was first free to start, in seconds since the Unix epoch.
    pub submitted: u32,
    pub started: Option<u32>,
    pub seconds: f32,
    /// Its time limit, in seconds.
    pub limit: f32,
    /// GiB, as are the next two.
    pub input: f32,
    /// On its fullest node.
    pub peak: f32,
    /// On each node, as are the cores, CPU time and GPUs.
    pub mem: f32,
    pub cores: f32,
    /// More than `cores` if it was given whole nodes.
    pub held_cores: f32,
    pub cpu_seconds: f32,
    pub gpus: f32,
    pub nodes: u32,
    /// A position in [`Arrivals::tools`].
    pub tool: u32,
    /// Positions in [`Arrivals::names`].
    pub user: u32,
    pub account: u32,
    pub queue: u32,
    pub gpu_type: u32,
    /// Whether `gpus` counts Slurm's shards.
    pub has_shards: bool,
    /// Whether it let the scheduler spread its cores over as many nodes as it liked.
    pub is_spread: bool,
    pub ending: Ending,
    pub asker: Asker,
}

/// A tool under one of the names by which rules know it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QueuedTool {
    /// Without a version.
    pub name: Str,
    pub id: Str,
    /// The comment of its jobs, if only that tells them from other tools'.
    pub comment: Option<Str>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Arrivals {
    /// In order of arrival.
    pub jobs: Vec<Arrival>,
    pub tools: OrderedMap<Str, QueuedTool>,
    /// Users, accounts, queues and types of GPU.
    names: OrderedMap<Str, ()>,
    /// What became of each file's rows, as far as the queue is concerned.
    pub files: Vec<FileSummary>,
}

impl Arrivals {
    pub fn name(&self, position: u32) -> Option<&Str> {
        Some(self.names.get_index(position.checked_sub(1)? as usize)?.0)
    }

    pub fn tool(&self, job: &Arrival) -> &QueuedTool {
        &self.tools[job.tool as usize]
    }

    pub(super) fn position_of(&mut self, name: Option<&Str>) -> u32 {
        name.map_or(0, |name| self.names.insert_full(name.clone(), ()).0 as u32 + 1)
    }
}
