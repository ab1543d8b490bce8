//! Slurm. It can ask for one GPU type, and choose nodes by feature or name; it knows nothing of a card's memory.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::distinct;

use super::carry_slurm::{self, Flag, add_options, take_partition, written};
use super::draft::{Draft, GpuNode, text};
use super::quote;
use super::settings::SlurmGpus;

pub fn script(draft: &mut Draft) -> (String, Data) {
    let mut flags: Vec<Flag> = draft.name().map(|name| ("job-name", Some(name.into()))).into_iter().collect();
    carry_slurm::take_partition(draft);
    draft.partition = draft.partition.or(draft.job.request.partition.as_str().filter(|_| draft.demand.queue.is_none()));
    if let Some(partition) = draft.partition.filter(|_| !draft.job.nodes.is_empty() && draft.holders().next().is_none())
    {
        draft.cannot(format!(
            "no node of the partition `{}`, which the job asks for, holds it",
            partition.escape_debug()
        ));
    }
    flags.extend(options(draft));
    add_request(draft, &mut flags);
    carry_slurm::add_options(draft, &mut flags, &[]);
    draft.leave_out_env();
    let lines = flags.iter().map(|flag| format!("#SBATCH {}\n", written(flag))).collect();
    (lines, Data::map(flags.into_iter().map(|(name, value)| (name, value.map_or(Data::Bool(true), text)))))
}

/// Adds what the submitter asked for and no rule changes.
fn add_request(draft: &mut Draft, flags: &mut Vec<Flag>) {
    let request = &draft.job.request;
    let count = |data: &Data| data.as_f64().map(|count| count as u64);
    if let Some(nodes) = count(&request.nodes) {
        flags.retain(|(name, _)| *name != "nodes");
        // The decision's GPUs are for each node.
        flags.iter_mut().filter(|(name, _)| *name == "gpus" && nodes > 1).for_each(|flag| flag.0 = "gpus-per-node");
        flags.push(("nodes", Some(nodes.to_string())));
    }
    flags.extend(count(&request.tasks).map(|tasks| ("ntasks", Some(tasks.to_string()))));
    for (name, value) in [("account", &request.account), ("qos", &request.qos)] {
        let value = value.as_str().and_then(|text| draft.one_line(name, text));
        flags.extend(value.map(|value| (name, Some(value.into()))));
    }
}

pub fn options(draft: &mut Draft) -> Vec<Flag> {
    // The choice of card comes first, since it can leave fewer partitions.
    let rest = cluster_options(draft);
    let queues = draft.queues().join(",");
    let clock = |seconds: u64| {
        let minutes = seconds.div_ceil(60);
        format!("{}-{:02}:{:02}:00", minutes / 1440, minutes / 60 % 24, minutes % 60)
    };
    let valued = [
        ("partition", draft.one_line("the queue", &queues).map(String::from)),
        ("cpus-per-task", draft.whole_cores().map(|cores| cores.to_string())),
        ("mem", draft.mebibytes().map(|mem| format!("{mem}M"))),
        ("time", draft.walltime().map(clock)),
    ];
    valued.into_iter().filter(|(_, value)| value.is_some()).chain(rest).collect()
}

/// What Nextflow has no directive for.
pub fn cluster_options(draft: &mut Draft) -> Vec<Flag> {
    let mut flags = gpu_options(draft);
    if draft.demand.exclusive {
        flags.push(("exclusive", None));
        let (wanted, unwanted) = (draft.wanted(), draft.unwanted());
        if let Some(other) =
            unwanted.iter().find(|other| wanted.iter().any(|seat| seat.node.is_same_machine(other.node)))
        {
            let message = format!("Slurm gives an exclusive job every card of its node, the {} too", other.card);
            draft.warn("exclusive-mixed-node", message);
        }
    }
    flags
}

pub fn gpu_options(draft: &mut Draft) -> Vec<Flag> {
    if !draft.demand.wants_gpus() {
        return Vec::new();
    }
    let choice = choose(draft).unwrap_or_default();
    let typed = choice.gpu_type.map(|name| format!("{name}:")).unwrap_or_default();
    let mut flags = match (choice.shards, draft.settings.slurm_gpus) {
        (Some(shards), _) => vec![("gres", format!("shard:{typed}{shards}"))],
        // `--gpus` counts over the whole job, which could then be spread over nodes.
        (None, Some(SlurmGpus::Gpus)) => {
            vec![("nodes", "1".into()), ("gpus", format!("{typed}{}", draft.whole_gpus().unwrap_or(1)))]
        }
        (None, _) => vec![("gres", format!("gpu:{typed}{}", draft.whole_gpus().unwrap_or(1)))],
    };
    flags.extend((!choice.features.is_empty()).then(|| ("constraint", choice.features.join("|"))));
    flags.extend((!choice.excluded.is_empty()).then(|| ("exclude", choice.excluded.join(","))));
    flags.into_iter().map(|(name, value)| (name, Some(value))).collect()
}

/// A request that can only be given a card that qualifies.
#[derive(Default)]
struct Choice<'a> {
    gpu_type: Option<&'a str>,
    shards: Option<u64>,
    features: Vec<&'a str>,
    excluded: Vec<&'a str>,
}

/// Keeps all the cards that qualify if Slurm can tell them from the rest, and else the smallest type that it can,
/// from the first partition that has one.
fn choose<'a>(draft: &mut Draft<'a>) -> Option<Choice<'a>> {
    let (mut wanted, unwanted) = (draft.wanted(), draft.unwanted());
    let is_choosy = draft.demand.accelerator.is_choosy();
    let shards = wanted.iter().find_map(|seat| draft.demand.shares_of(seat.card));
    wanted.retain(|seat| draft.demand.shares_of(seat.card) == shards);
    // A choosy job names its type even where no other is listed, so that it stays right as nodes are added.
    let attempt = |seats: &[GpuNode<'a>]| {
        let name_type = !unwanted.is_empty() || (is_choosy && shards.is_none());
        Some(Choice { shards, ..separate(seats, &unwanted, name_type, shards.is_some())? })
    };
    if let Some(choice) = attempt(&wanted).filter(|_| !wanted.is_empty()) {
        return Some(choice);
    }
    let first_queue = draft.queues().first().copied().unwrap_or_default();
    let (near, far): (Vec<GpuNode>, Vec<GpuNode>) =
        wanted.iter().copied().partition(|seat| seat.node.is_in(first_queue));
    for gpu_type in distinct(near.iter().chain(&far).filter_map(|seat| seat.card.site_type.as_ref())) {
        let is_typed = |seat: &GpuNode| seat.card.site_type.as_ref() == Some(gpu_type);
        let (kept, left): (Vec<GpuNode>, Vec<GpuNode>) = wanted.iter().copied().partition(is_typed);
        if let Some(choice) = attempt(&kept) {
            draft.given_up = left.iter().map(|seat| seat.node.name.as_str()).collect();
            let left = distinct(left.iter().map(|seat| seat.card.to_string())).join(", ");
            let message =
                format!("Slurm takes one GPU type, so the job asks for `{gpu_type}`, though {left} would also do");
            draft.warn("gpu-choice-narrowed", message);
            return Some(choice);
        }
    }
    let odd_type = wanted.iter().filter_map(|seat| seat.card.site_type.as_ref()).find(|name| !is_plain(name));
    match odd_type {
        Some(name) => draft.cannot(format!("`{}` cannot be a GPU type in Slurm", name.escape_debug())),
        None if is_choosy => draft.cannot_choose(
            "Slurm chooses a card only by the site's name for its type",
            "give the nodes a `gpu_type`, `features` or `hosts` that tell the cards apart",
        ),
        None if unwanted.is_empty() => {}
        None => draft.warn("may-get-slice", "the job may be given a MIG slice: give the nodes a `gpu_type`"),
    }
    None
}

fn separate<'a>(
    wanted: &[GpuNode<'a>],
    unwanted: &[GpuNode<'a>],
    name_type: bool,
    sharing: bool,
) -> Option<Choice<'a>> {
    // A shard can only come from a node that has shards.
    let unwanted: Vec<GpuNode> = unwanted.iter().copied().filter(|seat| !sharing || seat.card.shares > 1).collect();
    let gpu_type = match distinct(wanted.iter().map(|seat| seat.card.site_type.as_deref()))[..] {
        [Some(only)] if name_type && !(sharing && unwanted.is_empty()) => Some(is_plain(only).then_some(only)?),
        _ => None,
    };
    // A card whose type is not stated may be of this one.
    let could_be_given =
        |seat: &&GpuNode| gpu_type.zip(seat.card.site_type.as_deref()).is_none_or(|(ours, its)| ours == its);
    let rivals: Vec<&GpuNode> = unwanted.iter().filter(could_be_given).collect();
    let choice = Choice { gpu_type, ..Choice::default() };
    if rivals.is_empty() {
        return Some(choice);
    }
    // Features and names pick nodes, not cards.
    if rivals
        .iter()
        .any(|rival| wanted.iter().any(|seat| rival.node.hosts.iter().any(|host| seat.node.hosts.contains(host))))
    {
        return None;
    }
    let is_telling =
        |feature: &&Str| is_plain(feature) && rivals.iter().all(|rival| !rival.node.features.contains(feature));
    let features = wanted.iter().map(|seat| seat.node.features.iter().find(is_telling).map(Str::as_str));
    if let Some(features) = features.collect::<Option<Vec<_>>>() {
        return Some(Choice { features: distinct(features), ..choice });
    }
    let excluded = distinct(rivals.iter().flat_map(|rival| &rival.node.hosts).map(Str::as_str));
    let all_named = rivals.iter().all(|rival| !rival.node.hosts.is_empty());
    (all_named && excluded.iter().all(|host| quote::is_made_of(host, "_-.[],")))
        .then_some(Choice { excluded, ..choice })
}

/// Slurm has no quoting inside a GRES or a constraint.
fn is_plain(name: &str) -> bool {
    quote::is_made_of(name, "_-.+")
}

/// For Nextflow, which has directives for the rest and names the job and its logs itself.
pub fn options_for_nextflow(draft: &mut Draft) -> Vec<Flag> {
    const DIRECTIVES: [&str; 4] = ["partition", "cpus-per-task", "mem", "time"];
    take_partition(draft);
    let mut flags = options(draft);
    let own = flags.iter().take_while(|(name, _)| DIRECTIVES.contains(name)).count();
    add_options(draft, &mut flags, &["job-name", "output", "error"]);
    flags.split_off(own)
}
