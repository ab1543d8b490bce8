//! Warns of the `params` that say something to a scheduler, and that the output has not taken over.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::draft::Draft;
use super::settings::{Executor, Target};
use super::{native_specification, quote};

/// What Galaxy's other runners hand to their schedulers: Kubernetes, the command-line runner, PBS and the clouds.
const SCHEDULERS_PREFIXES: &str = "k8s_ requests_ limits_ job_ submit_ Resource_List node_selector affinity tolerations \
    max_pod_retries queue partition walltime vcpu memory machine_type";
/// What Galaxy and Pulsar use themselves.
const GALAXYS_PREFIXES: &str = "docker_ singularity_ apptainer_ container require_container tmp_dir metadata_ embed_ \
    outputs_ object_store tool_ remote_ use_ cleanup_ dependency_ shared_home galaxy_ job_plugin job_metrics";

pub fn warn_of_the_rest(draft: &mut Draft, target: Target) {
    let is_left_out = |(key, value): &&(Str, Data)| {
        text(value).is_some() && !draft.carried.contains(&key.as_str()) && concerns(draft, key, target)
    };
    let params = draft.job.params.as_map().unwrap_or_default();
    for (key, value) in params.iter().filter(is_left_out).collect::<Vec<_>>() {
        let value = text(value).unwrap_or_default();
        let message = format!("`{key}: {}` in `params` is not part of the output for {}", value.trim(), target.title());
        draft.warn("param-not-written", message.replace(char::is_control, " "));
    }
}

fn concerns(draft: &Draft, key: &str, target: Target) -> bool {
    let starts_with = |prefixes: &str| prefixes.split(' ').any(|prefix| key.starts_with(prefix));
    let is_the_engines = match target {
        Target::Docker => matches!(key, "docker_run_extra_arguments" | "docker_memory" | "docker_cpu"),
        Target::Apptainer => key == "singularity_run_extra_arguments",
        _ => false,
    };
    // Galaxy writes every parameter of such a destination into the submit file.
    let is_condor = draft.job.runner.as_deref().and_then(Executor::of_runner) == Some(Executor::Condor);
    is_the_engines
        || native_specification::KEYS.contains(&key)
        || command(key).is_some()
        || (!starts_with(GALAXYS_PREFIXES) && (is_condor || starts_with(SCHEDULERS_PREFIXES)))
}

/// A parameter's value as a runner would write it, unless it says nothing.
pub fn text(value: &Data) -> Option<String> {
    let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into());
    (*value != Data::Null && !text.is_empty()).then_some(text)
}

/// For a part of a parameter that the decision's own keys contradict.
pub fn warn_of_conflict(draft: &mut Draft, key: &str, theirs: &str, ours: &str) {
    let message = format!("`{theirs}` in `params.{key}` is left out, as the decision itself gives `{ours}`");
    draft.warn("param-not-written", message.replace(char::is_control, " "));
}

const HTCONDOR_COMMANDS: &str = "requirements require_gpus rank priority universe accounting_group accounting_group_user \
    concurrency_limits nice_user notification notify_user max_retries allowed_execute_duration allowed_job_duration \
    job_max_vacate_time job_lease_duration batch_name docker_image container_image cuda_version";

const HTCONDOR_PREFIXES: &str = "request_ gpus_minimum_ gpus_maximum_ periodic_ on_exit_ + my.";

/// The submit command that a parameter stands for. Pulsar's have `submit_` before them.
pub fn command(key: &str) -> Option<&str> {
    let name = key.strip_prefix("submit_").unwrap_or(key);
    let lower = name.to_ascii_lowercase();
    let is_command = HTCONDOR_COMMANDS.split(' ').any(|known| known == lower)
        || HTCONDOR_PREFIXES.split(' ').any(|prefix| lower.starts_with(prefix));
    // `request_walltime` is Galaxy's own, though it looks like a request for a resource.
    (is_command && lower != "request_walltime" && quote::is_made_of(name, "_.+")).then_some(name)
}
