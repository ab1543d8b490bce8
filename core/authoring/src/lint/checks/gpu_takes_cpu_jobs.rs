//! GPU destinations that are open to every job.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Field, TagType};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "gpu-takes-cpu-jobs",
    about: "`max_accepted_gpus` is only an upper limit. Nothing keeps jobs that need no GPU from filling this \
        destination.",
    bad: "
destinations:
  gpu: {runner: slurm, max_accepted_gpus: 4}
  cpu: {runner: slurm, max_accepted_gpus: 0}",
    good: "
global: {default_inherits: _default}
tools:
  _default: {abstract: true, gpus: 0}
destinations:
  gpu: {runner: slurm, min_accepted_gpus: 1, max_accepted_gpus: 4}
  cpu: {runner: slurm, max_accepted_gpus: 0}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let has_gpus = |entry: &Entry| entry.entity.number(Field::MaxAcceptedGpus) > Some(0.0);
    if analysis.destinations().iter().all(has_gpus) {
        return;
    }
    for entry in analysis.destinations().iter().filter(|entry| has_gpus(entry)) {
        let entity = &entry.entity;
        let is_closed = entity.number(Field::MinAcceptedGpus) > Some(0.0)
            || entity.offered.of_type(TagType::Require).next().is_some();
        if let Some(span) = entity[Field::MaxAcceptedGpus].as_ref().and_then(|it| it.span()).filter(|_| !is_closed) {
            let message = format!("jobs that ask for no GPU can also be sent to `{}`", entry.key);
            report.hint(span, message, "set `min_accepted_gpus: 1` here, and `gpus: 0` on the default tool");
        }
    }
}
