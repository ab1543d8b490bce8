//! `cores`, `mem` or `gpus` on a destination, meant as its capacity.

use allot_base::prelude::*;
use allot_engine::rules::Resource;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};

pub const CHECK: Check = Check {
    code: "destination-amount",
    about: "On a destination, `cores`, `mem` and `gpus` replace what every job asked for. Before TPV 2 they were its \
        capacity, which is now `max_accepted_cores` and so on.",
    bad: "
destinations:
  cluster: {runner: slurm, cores: 64}",
    good: "
destinations:
  cluster: {runner: slurm, max_accepted_cores: 64}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for entity in analysis.destinations().iter().map(|entry| &entry.entity) {
        for resource in Resource::ALL.iter().filter(|resource| entity[resource.max_accepted].is_none()) {
            let Some(setting) = entity[resource.amount].as_ref().filter(|setting| setting.value.as_f64() != Some(0.0))
            else {
                continue;
            };
            let message = format!("this gives every job here this `{}`, whatever it asked for", resource.amount.key());
            let help = format!("for the destination's capacity, write `{}`", resource.max_accepted.key());
            report.say(warning_if(setting.code().is_none()), setting.span().unwrap_or(entity.span), message, help);
        }
    }
}
