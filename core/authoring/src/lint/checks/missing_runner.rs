//! Destinations that Galaxy cannot run a job on.

use allot_base::prelude::*;
use allot_engine::rules::Field;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "missing-runner",
    about: "The destination has no `runner`, of its own or inherited, so Galaxy cannot start the jobs that are sent \
        to it.",
    bad: "
destinations:
  cluster: {max_accepted_cores: 64}",
    good: "
destinations:
  cluster: {runner: slurm, max_accepted_cores: 64}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for entry in analysis.destinations().iter().filter(|entry| entry.entity.filled(Field::Runner).is_none()) {
        report.error(
            entry.entity.span,
            format!("the destination `{}` has no `runner`", entry.key),
            "name one, or add `abstract: true`",
        );
    }
}
