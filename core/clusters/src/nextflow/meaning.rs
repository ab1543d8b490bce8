//! What one option of a scheduler or a container engine asks for.

use super::task::Resource;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Amount(Resource),
    MemoryPerCpu,
    /// Slurm's cores or memory for each GPU, and its least cores on a node.
    Derived(Resource),
    /// Slurm's options that tie tasks, cores and GPUs to each other.
    Tied,
    /// It bears on this resource, in a way that is each site's own or that one number cannot say.
    Unclear(Resource),
    /// Slurm's tasks or nodes, which multiply the amounts.
    Tasks,
    TasksPerNode,
    Nodes,
    Queue,
    Exclusive,
    /// A container engine's flag for GPUs.
    Devices,
    /// Slurm takes only the last of each of these.
    Single(&'static str),
}

/// sbatch also takes the start of a long option, if it starts no other.
pub fn slurm_meaning(option: &str) -> Option<Meaning> {
    use Resource::{Cpus, Gpus, Memory, Time};
    const OPTIONS: [(&str, Meaning); 16] = [
        ("-c --cpus-per-task", Meaning::Amount(Cpus)),
        ("--mem", Meaning::Amount(Memory)),
        ("--mem-per-cpu", Meaning::MemoryPerCpu),
        ("-t --time", Meaning::Amount(Time)),
        ("-G --gpus --gpus-per-node --gpus-per-task", Meaning::Amount(Gpus)),
        ("--cpus-per-gpu --mincpus", Meaning::Derived(Cpus)),
        ("--mem-per-gpu", Meaning::Derived(Memory)),
        ("--gpus-per-socket --ntasks-per-gpu --tres-per-task", Meaning::Tied),
        ("-n --ntasks", Meaning::Tasks),
        ("--ntasks-per-node --tasks-per-node", Meaning::TasksPerNode),
        ("-N --nodes", Meaning::Nodes),
        ("-p --partition", Meaning::Queue),
        ("--exclusive", Meaning::Exclusive),
        ("--gres", Meaning::Single("--gres")),
        ("-C --constraint", Meaning::Single("--constraint")),
        ("-x --exclude", Meaning::Single("--exclude")),
    ];
    let all = || OPTIONS.iter().flat_map(|(names, meaning)| names.split(' ').map(move |name| (name, *meaning)));
    let mut started = all().filter(|(name, _)| option.len() > 3 && name.starts_with(option));
    let only = started.next().filter(|_| started.next().is_none());
    all().find(|(name, _)| *name == option).or(only).map(|(_, meaning)| meaning)
}
