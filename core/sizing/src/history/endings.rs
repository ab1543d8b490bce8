//! How a job ended, from the words and exit codes that its source has for that.

use super::doubt::Doubt;
use super::entry::Unusable;
use super::records::Ending;

/// From a state of Galaxy, Slurm, Nextflow or a plain table.
pub(super) fn of_state(state: Option<&str>) -> Result<Ending, Unusable> {
    let Some(state) = state.filter(|state| !matches!(*state, "ok" | "COMPLETED")) else { return Ok(Ending::Succeeded) };
    let lower = state.to_ascii_lowercase();
    let word = lower.split(" by ").next().unwrap_or_default().trim_end_matches('+').replace([' ', '-'], "_");
    match word.as_str() {
        "ok" | "completed" | "cd" | "cached" | "success" | "succeeded" | "done" => Ok(Ending::Succeeded),
        "out_of_me" | "killed" => Ok(Ending::Killed),
        word if word.starts_with("oom") || word.contains("memory") || word.contains("memlimit") => Ok(Ending::Killed),
        "signal" | "sigkill" | "sigterm" | "terminated" | "evicted" => Ok(Ending::MaybeKilled),
        "error" | "failed" | "f" | "timeout" | "to" | "cancelled" | "canceled" | "ca" | "aborted" | "deleted"
        | "deleting" | "stopped" | "stop" | "node_fail" | "nf" | "boot_fail" | "bf" | "deadline" | "dl"
        | "preempted" | "pr" | "requeued" | "rq" | "revoked" | "rv" => Ok(Ending::Failed),
        "new" | "queued" | "running" | "r" | "waiting" | "paused" | "upload" | "resubmitted" | "skipped"
        | "pending" | "pd" | "submitted" | "suspended" | "s" | "resizing" | "rs" | "completing" => {
            Err(Unusable::unfinished(state))
        }
        _ => {
            Err(Unusable::showing("the state is not one of `ok`, `error` and `oom`", state)
                .casting(Doubt::UnknownState))
        }
    }
}

/// From an exit code alone.
pub(super) fn of_exit_code(code: &str) -> Ending {
    match code.parse::<i64>() {
        Ok(0) => Ending::Succeeded,
        // SIGKILL as it is, and the code that nf-core retries with more memory beside the signals.
        Ok(9 | 104) => Ending::MaybeKilled,
        // A signal shows as 128 + N in a shell, as -N or 256 - N through Python, and as 256 + N in PBS.
        Ok(1..=128 | 255) => Ending::Failed,
        _ => Ending::MaybeKilled,
    }
}

/// A state that says only that the job failed is made more exact by its exit code. With no state, the code decides.
pub(super) fn of_state_and_exit_code(state: Option<&str>, code: Option<&str>) -> Result<Ending, Unusable> {
    Ok(match (of_state(state)?, code.map(of_exit_code)) {
        (_, Some(ending)) if state.is_none() => ending,
        (Ending::Failed, Some(Ending::MaybeKilled)) if state.is_some_and(gives_no_cause) => Ending::MaybeKilled,
        (ending, _) => ending,
    })
}

/// Whether it is a failure, unlike a time limit or a cancellation, whose signal would need explaining.
pub(super) fn gives_no_cause(state: &str) -> bool {
    ["failed", "f", "error"].iter().any(|word| word.eq_ignore_ascii_case(state))
}
