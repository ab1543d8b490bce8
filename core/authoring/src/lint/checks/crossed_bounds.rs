//! A minimum above its maximum.

use allot_base::prelude::*;
use allot_engine::rules::{Resource, Shape};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "crossed-bounds",
    about: "The entry's minimum is above its maximum. The maximum wins, or the destination accepts no job that \
        states the amount.",
    bad: "
destinations:
  large: {runner: slurm, min_accepted_mem: 500, max_accepted_mem: 200}",
    good: "
destinations:
  large: {runner: slurm, min_accepted_mem: 500, max_accepted_mem: 2000}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let bounds = Resource::ALL.into_iter().flat_map(|it| [(it.min, it.max), (it.min_accepted, it.max_accepted)]);
    for (min, max) in bounds {
        for entity in analysis.merged.iter().map(|entry| &entry.entity) {
            let (Some(least), Some(most)) = (entity.number(min), entity.number(max)) else { continue };
            let span = [min, max].into_iter().filter_map(|field| entity[field].as_ref()?.span()).max();
            if let Some(span) = span.filter(|_| least > most && (most > 0.0 || max.shape() != Shape::Amount)) {
                report.warning(
                    span,
                    format!("`{}` is {least}, above the `{}` of {most}", min.key(), max.key()),
                    "change one of them; it may be inherited",
                );
            }
        }
    }
}
