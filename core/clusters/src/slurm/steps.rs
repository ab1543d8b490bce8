//! Keeps `srun` working in a job that was changed, and says the change in sbatch's options.
//!
//! `srun` asks again for what the submitter asked for, which it reads from its own options or from the environment.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::request::{Request, given};
use super::tres::{Item, Tres};

/// Whether a step that repeats the submitted options would no longer fit. Slurm itself tells `srun` of a new `--mem`
/// or `--mem-per-cpu`.
pub fn would_fail(submitted: &Request, granted: &Request) -> bool {
    let is_less = |before: &Tres, after: &Tres| {
        let covers = |old: &Item, new: &Item| {
            old.name == new.name && old.count <= new.count && (old.kind.is_none() || old.kind == new.kind)
        };
        before.cards().iter().any(|old| !after.cards().iter().any(|new| covers(old, new)))
    };
    granted.cpus_of_task() < submitted.cpus_of_task()
        || submitted.gpu_lists().into_iter().zip(granted.gpu_lists()).any(|(before, after)| is_less(before, after))
        || is_less(&submitted.cpus_per_tres, &granted.cpus_per_tres)
        || is_less(&submitted.mem_per_tres, &granted.mem_per_tres)
}

/// `a100:2,t4:1`, as `--gpus` takes it.
fn gpus(list: &Tres) -> String {
    let amounts: Vec<String> = list.cards().iter().filter(|item| !item.is_share()).map(Item::amount).collect();
    if amounts.is_empty() { "0".into() } else { amounts.join(",") }
}

/// Each list of amounts by GPU that has changed, with its option.
fn changed_lists<'a>(before: &Request, after: &'a Request) -> Vec<(&'static str, &'a Tres)> {
    let lists = [
        ("cpus-per-gpu", &before.cpus_per_tres, &after.cpus_per_tres),
        ("mem-per-gpu", &before.mem_per_tres, &after.mem_per_tres),
        ("gpus", &before.tres_per_job, &after.tres_per_job),
        ("gpus-per-node", &before.tres_per_node, &after.tres_per_node),
        ("gpus-per-socket", &before.tres_per_socket, &after.tres_per_socket),
        ("gpus-per-task", &before.tres_per_task, &after.tres_per_task),
    ];
    lists.into_iter().filter(|(_, old, new)| old.cards() != new.cards()).map(|(name, _, new)| (name, new)).collect()
}

/// The variables to set in a batch job. `exported` has those that sbatch set.
pub fn environment(submitted: &Request, granted: &Request, exported: &Data) -> Vec<(String, String)> {
    let lists = changed_lists(submitted, granted).into_iter();
    let mut variables: Vec<(String, String)> = lists
        .map(|(name, list)| (format!("SLURM_{}", name.to_ascii_uppercase().replace('-', "_")), gpus(list)))
        .collect();
    if granted.tres_per_task != submitted.tres_per_task {
        variables.push(("SLURM_TRES_PER_TASK".into(), granted.tres_per_task.0.clone()));
        let binding = exported.get("SLURM_TRES_BIND").and_then(Data::as_str).unwrap_or_default();
        let [old, new] =
            [submitted, granted].map(|it| format!("gpu:per_task:{}", it.tres_per_task.gpus().unwrap_or(0)));
        variables.push(("SLURM_TRES_BIND".into(), binding.replace(&old, &new)));
    }
    let has_new_cores = granted.cpus_per_task != submitted.cpus_per_task;
    if has_new_cores {
        let names = ["SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK"];
        variables.extend(names.map(|name| (name.into(), granted.cpus_of_task().to_string())));
    }
    // Scripts size their threads by this one, so a job gets it even if it asked for no cores.
    let is_added = |name: &str| name == "SLURM_CPUS_PER_TASK" && granted.cpus_per_tres.cards().is_empty();
    variables.retain(|(name, _)| exported.get(name).is_some() || is_added(name));
    variables
}

/// What has changed, as options.
pub fn options(submitted: &Request, granted: &Request) -> String {
    let number = |name: &str, field: fn(&Request) -> Option<u64>, write: fn(u64) -> String| {
        field(granted).filter(|new| field(submitted) != Some(*new)).map(|new| format!("--{name}={}", write(new)))
    };
    let text = |name: &str, field: fn(&Request) -> &Option<String>| {
        field(granted).as_ref().filter(|_| field(granted) != field(submitted)).map(|new| format!("--{name}={new}"))
    };
    let (plain, size) = (|count: u64| count.to_string(), |mem: u64| format!("{mem}M"));
    let clock = |minutes: u64| format!("{}-{:02}:{:02}:00", minutes / 1440, minutes / 60 % 24, minutes % 60);
    let nodes = |it: &Request| it.min_nodes.zip(given(it.max_nodes));
    let nodes = nodes(granted).filter(|range| nodes(submitted) != Some(*range));
    let least_cores = |it: &Request| it.pn_min_cpus.filter(|least| *least > it.cpus_of_task());
    let options = [
        number("cpus-per-task", |it| it.cpus_per_task.filter(|_| it.cpus_per_tres.cards().is_empty()), plain),
        number("mincpus", |it| it.pn_min_cpus, plain).filter(|_| least_cores(submitted).is_some()),
        number("mem", |it| it.min_mem_per_node, size),
        number("mem-per-cpu", |it| it.min_mem_per_cpu, size),
        number("ntasks-per-node", |it| it.ntasks_per_node, plain),
        number("time", |it| it.time_limit, clock),
        number("time-min", |it| it.time_min, clock),
        nodes.map(
            |(fewest, most)| {
                if fewest == most { format!("--nodes={most}") } else { format!("--nodes={fewest}-{most}") }
            },
        ),
        text("partition", |it| &it.partition),
        text("constraint", |it| &it.features),
        text("exclude", |it| &it.exc_nodes),
        (granted.is_exclusive() && !submitted.is_exclusive()).then(|| "--exclusive".into()),
    ];
    let mut options: Vec<String> = options.into_iter().flatten().collect();
    for (name, list) in changed_lists(submitted, granted) {
        options.extend(list.cards().first().map(|item| match name {
            "gpus-per-node" => format!("--gres={}:{}", item.name, item.amount()),
            "mem-per-gpu" => format!("--{name}={}", size(item.count)),
            _ => format!("--{name}={}", gpus(list)),
        }));
    }
    let parts = [
        Some(options.join(" ")).filter(|options| !options.is_empty()),
        (granted.cards().is_empty() && !submitted.cards().is_empty()).then(|| "no GPU".into()),
        (submitted.is_exclusive() && !granted.is_exclusive()).then(|| "no --exclusive".into()),
    ];
    allot_model::gpu::listed(&parts.into_iter().flatten().collect::<Vec<_>>())
}
