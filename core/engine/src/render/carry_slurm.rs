//! Carries a decision's native specification over to `sbatch`'s options.
//!
//! Where it contradicts the decision's own cores, memory, time, queue or GPUs, those stay, and a warning says so.

use allot_base::prelude::*;
use allot_base::quantity;

use super::draft::Draft;
use super::native_specification::{self, Fault, Item, bare_gres};
use super::{params, quote};

fn specification<'a>(draft: &Draft<'a>) -> Option<(&'static str, Vec<Item<'a>>)> {
    let (key, line) = native_specification::of(&draft.job.params, draft.job.runner.as_deref())?;
    Some((key, native_specification::read(line.trim())))
}

/// Comes before the choice of card, which must be one that the partition has.
pub fn take_partition(draft: &mut Draft) {
    let Some((_, items)) = specification(draft).filter(|_| draft.demand.queue.is_none()) else { return };
    draft.partition =
        items.iter().rfind(|item| item.name == Some("partition")).and_then(|item| item.value.map(unquoted));
    if !draft.job.nodes.is_empty() && draft.holders().next().is_none() {
        draft.partition = None;
    }
}

/// `reserved` are options that whatever submits the job sets itself.
pub fn add_options(draft: &mut Draft, flags: &mut Vec<Flag>, reserved: &[&str]) {
    let Some((key, items)) = specification(draft) else { return };
    draft.carried.push(key);
    let own = flags.clone();
    for item in &items {
        let is_readable = !matches!(item.fault, Some(Fault::NoValue))
            && !item
                .value
                .is_some_and(|value| value.contains(char::is_control) || unquoted(value).contains(['"', '\'']));
        let Some(name) = item.name.filter(|name| is_readable && !reserved.contains(name)) else {
            if !own.iter().any(|flag| line(core::slice::from_ref(flag)) == item.written) {
                let message = format!("`{}` in `params.{key}` is left out", item.written.escape_debug());
                draft.warn("param-not-written", message);
            }
            continue;
        };
        let value = item.value.map(|value| in_sbatch_form(name, unquoted(value)));
        let outcome = match name {
            "gres" => add_gres(draft, flags, &own, &value.unwrap_or_default()),
            _ => add(draft, flags, &own, (name, value)),
        };
        if let Err(rival) = outcome {
            params::warn_of_conflict(draft, key, &item.written, &line(&[rival]));
        }
    }
}

fn unquoted(value: &str) -> &str {
    ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(value)
}

fn in_sbatch_form(name: &str, value: &str) -> String {
    match native_specification::minutes(value).filter(|_| name == "time") {
        Some(minutes) => format!("{}:{:02}:00", minutes / 60, minutes % 60),
        None => value.into(),
    }
}

fn set(flags: &mut Vec<Flag>, flag: Flag) {
    match flags.iter_mut().find(|(name, _)| *name == flag.0) {
        Some(earlier) => *earlier = flag,
        None => flags.push(flag),
    }
}

/// Fails with the decision's own option that it contradicts.
fn add(draft: &Draft, flags: &mut Vec<Flag>, own: &[Flag], flag: Flag) -> Result<(), Flag> {
    let (name, value) = (flag.0, flag.1.as_deref().unwrap_or_default());
    let rival_name = match name {
        "ntasks" | "ntasks-per-node" | "nodes" | "mincpus" if value != "1" => "cpus-per-task",
        "mem-per-cpu" => "mem",
        "oversubscribe" => "exclusive",
        // The tool's id is only a default.
        "job-name" => "",
        same => same,
    };
    let Some(rival) = own.iter().find(|(name, _)| *name == rival_name) else {
        set(flags, flag);
        return Ok(());
    };
    let ours = rival.1.as_deref().unwrap_or_default();
    let agrees = match name {
        // A template may round where the output rounds up.
        "mem" => (quantity::size(value, MIB).ok().zip(draft.mebibytes()))
            .is_some_and(|(bytes, mib)| (bytes / MIB - mib as f64).abs() <= 1.0),
        "time" => quantity::seconds(value).ok() == quantity::seconds(ours).ok(),
        "exclude" if value != ours => {
            set(flags, (name, Some(format!("{ours},{value}"))));
            true
        }
        _ => name == rival_name && value == ours,
    };
    if agrees { Ok(()) } else { Err(rival.clone()) }
}

const MIB: f64 = 1_048_576.0;

/// Other resources join the decision's GPUs. So does a type of card, for a job that would take any.
fn add_gres(draft: &Draft, flags: &mut Vec<Flag>, own: &[Flag], list: &str) -> Result<(), Flag> {
    let own_gpus = own.iter().find(|(name, _)| matches!(*name, "gres" | "gpus"));
    let ours = own_gpus.and_then(|(_, value)| value.as_deref()).unwrap_or_default();
    let mut kept: Vec<&str> = own_gpus.filter(|(name, _)| *name == "gres").map(|_| ours).into_iter().collect();
    let mut outcome = Ok(());
    for item in list.split(',').map(bare_gres) {
        let parts: Vec<&str> = item.split(':').collect();
        match (own_gpus, &parts[..]) {
            (Some(_), ["gpu", _, count])
                if kept.first().is_some_and(|first| *first == format!("gpu:{count}"))
                    && !draft.demand.accelerator.is_choosy() =>
            {
                kept[0] = item;
            }
            (Some(_), ["gpu" | "shard", ..]) if item == ours || item.strip_prefix("gpu:") == Some(ours) => {}
            (Some(rival), ["gpu" | "shard" | "mps", ..]) => outcome = Err(rival.clone()),
            _ => kept.push(item),
        }
    }
    if !kept.is_empty() {
        set(flags, ("gres", Some(kept.join(","))));
    }
    outcome
}

/// A long option, and its value unless it is a bare flag.
pub type Flag = (&'static str, Option<String>);

pub fn line(flags: &[Flag]) -> String {
    flags.iter().map(written).collect::<Vec<_>>().join(" ")
}

pub(super) fn written((name, value): &Flag) -> String {
    value.as_ref().map_or_else(|| format!("--{name}"), |value| format!("--{name}={}", quote::sbatch(value)))
}
