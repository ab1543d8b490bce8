//! Carries the submit commands among a decision's `params` over, as Galaxy's HTCondor runner would write them.
//!
//! Where one contradicts the decision's own cores, memory, time or GPUs, those stay, and a warning says so.

use allot_base::prelude::*;
use allot_base::quantity;

use super::htcondor::{self, Command};
use super::{Draft, params, quote};

const COMMANDS: &str = "requirements require_gpus rank priority universe accounting_group accounting_group_user \
    concurrency_limits nice_user notification notify_user max_retries allowed_execute_duration allowed_job_duration \
    job_max_vacate_time job_lease_duration batch_name docker_image container_image cuda_version";
const PREFIXES: &str = "request_ gpus_minimum_ gpus_maximum_ periodic_ on_exit_ + my.";

/// The submit command that a parameter stands for. Pulsar's have `submit_` before them.
pub fn command(key: &str) -> Option<&str> {
    let name = key.strip_prefix("submit_").unwrap_or(key);
    let lower = name.to_ascii_lowercase();
    let is_command =
        COMMANDS.split(' ').any(|known| known == lower) || PREFIXES.split(' ').any(|prefix| lower.starts_with(prefix));
    // `request_walltime` is Galaxy's own, though it looks like a request for a resource.
    (is_command && lower != "request_walltime" && quote::is_made_of(name, "_.+")).then_some(name)
}

/// For Nextflow, which has directives for the rest.
pub fn cluster_commands(draft: &mut Draft) -> Vec<Command> {
    let (all, mut commands) = (htcondor::commands(draft), htcondor::cluster_commands(draft));
    let directives: Vec<Command> = all.into_iter().filter(|command| !commands.contains(command)).collect();
    add_commands(draft, &mut commands, &directives);
    commands
}

/// `elsewhere` are the decision's commands that reach the submit file by another way.
pub fn add_commands(draft: &mut Draft, commands: &mut Vec<Command>, elsewhere: &[Command]) {
    for (key, value) in draft.job.params.as_map().unwrap_or_default() {
        let Some((name, value)) = command(key).zip(params::text(value)) else { continue };
        // A backslash at the end would join the next line to this one.
        if value.contains(char::is_control) || value.ends_with('\\') {
            continue;
        }
        draft.carried.push(key);
        let is_same = |(other, _): &Command| other.eq_ignore_ascii_case(name);
        let is_test = ["requirements", "require_gpus"].iter().any(|test| test.eq_ignore_ascii_case(name));
        if let Some((_, ours)) = commands.iter_mut().find(|own| is_test && is_same(own)) {
            if *ours != value && value != "true" {
                *ours = format!("({ours}) && ({value})");
            }
        } else if let Some((_, ours)) = commands.iter().chain(elsewhere).find(|own| is_same(own)) {
            if !agree(name, ours, &value) {
                params::warn_of_conflict(draft, key, &value, &format!("{name} = {ours}"));
            }
        } else if !(name.eq_ignore_ascii_case("require_gpus") && value == "true") {
            commands.push((name.into(), value));
        }
    }
}

/// A template may round memory where the output rounds it up.
fn agree(name: &str, ours: &str, theirs: &str) -> bool {
    let (unit, slack) =
        if name.eq_ignore_ascii_case("request_memory") { (1_048_576.0, 1_048_576.0) } else { (1.0, 0.0) };
    let amounts = quantity::size(ours, unit).ok().zip(quantity::size(theirs, unit).ok());
    ours == theirs || amounts.is_some_and(|(ours, theirs)| (ours - theirs).abs() <= slack)
}
