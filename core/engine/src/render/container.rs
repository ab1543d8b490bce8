//! Docker and Apptainer. They run on the machine that they are started on, so they can limit a job but not place it.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{NodeVerdict, Vendor, amount, counted, distinct, duration};

use super::draft::{Draft, GpuNode, text};
use super::quote;
use super::settings::Executor;

const AMD_DEVICES: [&str; 4] = ["--device", "/dev/kfd", "--device", "/dev/dri"];

pub fn docker(draft: &mut Draft) -> (String, Data) {
    let mut arguments = limits(draft, "Docker");
    if let Some(count) = draft.whole_gpus() {
        match vendor(draft) {
            Vendor::Nvidia => arguments.extend(["--gpus".into(), count.to_string()]),
            other => {
                let devices = if other == Vendor::Amd { &AMD_DEVICES[..] } else { &AMD_DEVICES[2..] };
                arguments.extend(devices.iter().copied().map(String::from));
                warn_of_every_card(draft, count, "Docker");
            }
        }
        if matches!(executor(draft), Some(Executor::Slurm | Executor::Condor)) {
            let message = "Docker picks cards without asking the scheduler, so inside a batch job use `{render.docker}`, \
                           which passes the ones that the job was given";
            draft.warn("docker-picks-cards", message);
        }
    }
    for (name, value) in variables(draft) {
        arguments.extend(["--env".into(), format!("{name}={value}")]);
    }
    written(arguments)
}

pub fn apptainer(draft: &mut Draft) -> (String, Data) {
    let mut arguments = limits(draft, "Apptainer");
    arguments.extend(gpu_flag(draft).map(|(flag, _)| String::from(flag)));
    if let Some(count) = draft.whole_gpus() {
        warn_of_every_card(draft, count, "Apptainer");
    }
    let variables = variables(draft);
    if !variables.is_empty() {
        arguments.push("--no-eval".into());
    }
    for (name, value) in variables {
        // `--env` is read as a line of CSV as soon as it holds a second `=`, and otherwise loses outer quotes.
        let pair = format!("{name}={value}");
        if value.contains('=') {
            arguments.extend(["--env".into(), format!("\"{}\"", pair.replace('"', "\"\""))]);
        } else if value.ends_with('"') {
            draft.cannot(format!("`{name}` in `env` ends with a double quote, which Apptainer would drop"));
        } else {
            arguments.extend(["--env".into(), pair]);
        }
    }
    written(arguments)
}

/// Shell text that passes on the cards that the scheduler gave the job. Docker's daemon is outside the job's cgroup, so
/// `--gpus all` would reach other jobs' cards.
pub fn docker_inside_job(draft: &mut Draft) -> String {
    if !draft.demand.wants_gpus() {
        return String::new();
    }
    match vendor(draft) {
        Vendor::Nvidia => {
            // Inside a cgroup, CUDA_VISIBLE_DEVICES counts from 0, while Docker counts all of the machine's cards.
            let given = match executor(draft) {
                Some(Executor::Slurm) => "${SLURM_JOB_GPUS:-$CUDA_VISIBLE_DEVICES}",
                _ => "$CUDA_VISIBLE_DEVICES",
            };
            format!(r#"--gpus "\"device={given}\"""#)
        }
        Vendor::Amd => format!("{} --env ROCR_VISIBLE_DEVICES", AMD_DEVICES.join(" ")),
        Vendor::Intel => AMD_DEVICES[2..].join(" "),
    }
}

/// Shell text that shows the container the cards, and tells it which are the job's. Galaxy starts it with `--cleanenv`,
/// which drops the scheduler's variable.
pub fn apptainer_inside_job(draft: &mut Draft) -> String {
    gpu_flag(draft).map_or_else(String::new, |(flag, given)| format!("{flag} ${{{given}+--env={given}=${given}}}"))
}

/// For Nextflow, which clears the environment as well, and has a setting for what to keep.
pub fn apptainer_flag(draft: &mut Draft) -> Option<&'static str> {
    let (flag, given) = gpu_flag(draft)?;
    if may_see_other_cards(draft, draft.demand.whole_gpus()) && !draft.demand.exclusive {
        let message = format!(
            "`{flag}` shows the container every card that no cgroup hides: add {given} to `apptainer.envWhitelist`, so \
             that the task keeps to its own"
        );
        draft.warn("container-sees-every-gpu", message);
    }
    Some(flag)
}

/// Apptainer's flag for the job's cards, and the variable in which a scheduler names them.
fn gpu_flag(draft: &mut Draft) -> Option<(&'static str, &'static str)> {
    draft.demand.wants_gpus().then(|| match vendor(draft) {
        Vendor::Nvidia => ("--nv", "CUDA_VISIBLE_DEVICES"),
        Vendor::Amd => ("--rocm", "ROCR_VISIBLE_DEVICES"),
        Vendor::Intel => ("--bind=/dev/dri", "ZE_AFFINITY_MASK"),
    })
}

fn executor(draft: &Draft) -> Option<Executor> {
    draft.settings.executor.or_else(|| Executor::of_runner(draft.job.runner.as_deref()?))
}

fn vendor(draft: &mut Draft) -> Vendor {
    if distinct(draft.wanted().iter().filter_map(|seat| seat.card.vendor)).len() > 1 {
        draft.cannot("the job may land on cards of several vendors, which need different flags (set `vendor`)");
    }
    draft.vendor().unwrap_or(Vendor::Nvidia)
}

fn limits(draft: &mut Draft, engine: &str) -> Vec<String> {
    if let Some(seconds) = draft.walltime() {
        draft.cannot(format!("the job has a `walltime` of {}, but {engine} has no time limit", duration(seconds)));
    }
    if draft.demand.exclusive {
        draft.cannot(format!("the job is `exclusive`, but {engine} cannot keep other jobs off a machine"));
    }
    if draft.demand.queue.is_some() {
        draft.warn("queue-not-written", format!("{engine} has no queues, so `queue` is left to the scheduler"));
    }
    // The flag itself says which vendor.
    let beyond_vendor = allot_model::gpu::Accelerator { vendor: None, api: None, ..draft.demand.accelerator.clone() };
    if beyond_vendor.is_choosy() {
        draft.require_any_card(&format!("{engine} cannot choose a card by what it is"));
    }
    let cores = draft.demand.cores.filter(|cores| *cores > 0.0).map(|cores| ("--cpus", amount(cores.max(0.01))));
    let mem = draft.mebibytes().map(|mem| ("--memory", format!("{mem}m")));
    cores.into_iter().chain(mem).flat_map(|(flag, value)| [flag.into(), value]).collect()
}

fn may_see_other_cards(draft: &Draft, count: u64) -> bool {
    let (wanted, all) = (draft.wanted(), &draft.job.nodes);
    let has_others = |seat: &GpuNode| {
        let is_other_kind =
            |other: &NodeVerdict| other.node.is_same_machine(seat.node) && other.node.card != seat.node.card;
        u64::from(seat.node.gpus) > count || all.iter().any(is_other_kind)
    };
    wanted.is_empty() || wanted.iter().any(has_others)
}

fn warn_of_every_card(draft: &mut Draft, count: u64, engine: &str) {
    if may_see_other_cards(draft, count) {
        let message = format!(
            "{engine} shows the container every card of the machine; only the scheduler's CUDA_VISIBLE_DEVICES or \
             ROCR_VISIBLE_DEVICES keeps the job to its {}",
            counted(count as f64, "GPU")
        );
        draft.warn("container-sees-every-gpu", message);
    }
}

fn variables<'a>(draft: &mut Draft<'a>) -> Vec<(&'a str, String)> {
    let mut variables = draft.variables();
    for (name, _) in variables.extract_if(.., |(_, value)| value.contains('\0')) {
        draft.cannot(format!("`{name}` in `env` holds a null character, which no argument can"));
    }
    variables
}

fn written(arguments: Vec<String>) -> (String, Data) {
    let words: Vec<String> = arguments.iter().map(|argument| quote::shell(argument)).collect();
    let line = if words.is_empty() { String::new() } else { words.join(" ") + "\n" };
    (line, Data::list(arguments.into_iter().map(text)))
}
