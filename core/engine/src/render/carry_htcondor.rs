//! Carries the submit commands among a decision's `params` over, as Galaxy's HTCondor runner would write them.
//!
//! Where one contradicts the decision's own cores, memory, time or GPUs, those stay, and a warning says so.

use allot_base::prelude::*;
use allot_base::quantity;

use super::draft::Draft;
use super::params::{self, command};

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

/// A submit command and its value.
pub type Command = (Str, String);
