//! Slurm's partitions, each of which has its own limits, even on nodes that it shares with others.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_model::gpu::{QueueLimits, duration, number};

/// A partition's limits, as any listing words them.
#[derive(Clone, Copy, Default)]
pub struct Limits<'a> {
    pub time: Option<&'a str>,
    pub cores: Option<&'a str>,
    pub mebibytes: Option<&'a str>,
}

impl Limits<'_> {
    pub fn read(&self, queue: &str) -> Result<QueueLimits, String> {
        let amount = |text: Option<&str>| {
            let fault = |text| format!("the limit `{text}` of partition `{queue}` is not a whole number");
            limited(text).map(|text| count(text).map(|count| count as f64).ok_or_else(|| fault(text))).transpose()
        };
        Ok(QueueLimits {
            queue: queue.into(),
            max_walltime: limited(self.time).map(quantity::seconds).transpose()?.map(|seconds| seconds as u64),
            max_cores: amount(self.cores)?,
            max_mem: amount(self.mebibytes)?.filter(|mib| *mib > 0.0).map(|mib| mib / 1024.0),
        })
    }
}

fn limited(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !["infinite", "unlimited"].iter().any(|word| word.eq_ignore_ascii_case(text)))
}

/// A whole number as Slurm prints it: a round one is shortened (`1.50K` is 1536), and `+` marks the least of several.
pub fn count(text: &str) -> Option<u64> {
    let text = text.trim_end_matches('+');
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    match text.ends_with(['K', 'M', 'G', 'k', 'm', 'g']) {
        true => quantity::size(text, 1.0).ok().filter(|it| *it < 1e15 && libm::trunc(*it) == *it).map(|it| it as u64),
        false => text.parse::<u32>().ok().map(u64::from),
    }
}

pub fn time(seconds: u64) -> Data {
    duration(seconds).as_str().into()
}

/// A node type's `max_walltime`, which is the longest that any of its partitions allows, and its `queue_limits`.
pub fn written(queues: &[QueueLimits]) -> (Option<Data>, Option<Data>) {
    let each: Option<Vec<u64>> = queues.iter().map(|limits| limits.max_walltime).collect();
    let longest = each.and_then(|each| each.into_iter().max());
    let own = |limits: &QueueLimits| {
        let lower = [
            ("max_walltime", limits.max_walltime.filter(|seconds| Some(*seconds) != longest).map(time)),
            ("max_cores", limits.max_cores.map(number)),
            ("max_mem", limits.max_mem.map(|mem| number(libm::floor(mem * 100.0 + 1e-6) / 100.0))),
        ];
        let lower: Vec<(&str, Data)> = lower.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        (!lower.is_empty()).then(|| (limits.queue.clone(), Data::map(lower)))
    };
    let limits: Vec<(Str, Data)> = queues.iter().filter_map(own).collect();
    (longest.map(time), (!limits.is_empty()).then(|| Data::map(limits)))
}
