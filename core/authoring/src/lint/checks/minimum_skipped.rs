//! A `min_accepted_` that jobs without the amount slip past.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Kind, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "minimum-skipped",
    about: "A destination's limits only apply to amounts that the job has. A job whose `gpus` is not set at all \
        passes `min_accepted_gpus: 1`.",
    bad: "
tools:
  fold: {mem: 2}
destinations:
  gpu: {runner: slurm, min_accepted_gpus: 1}
  cpu: {runner: slurm}",
    good: "
global: {default_inherits: _default}
tools:
  _default: {abstract: true, gpus: 0}
  fold: {mem: 2}
destinations:
  gpu: {runner: slurm, min_accepted_gpus: 1}
  cpu: {runner: slurm}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for destination in analysis.destinations().iter().map(|entry| &entry.entity) {
        for resource in Resource::ALL.iter().filter(|resource| destination.number(resource.min_accepted) > Some(0.0)) {
            let slips_in = |tool: &&Entry| {
                tool.entity[resource.amount].is_none()
                    && tool.entity.tags.clashes(&destination.offered).next().is_none()
            };
            let tool = analysis.merged_of(Kind::Tool).find(slips_in);
            if let Some((tool, span)) = tool.zip(destination[resource.min_accepted].as_ref().and_then(|it| it.span())) {
                let amount = resource.amount.key();
                let message =
                    format!("jobs that set no `{amount}`, such as those of `{}`, pass this minimum", tool.key);
                report.warning(span, message, format!("give the default tool a `{amount}`, such as 0"));
            }
        }
    }
}
