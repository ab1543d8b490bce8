//! A `max_` of zero, which does not bound.

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Kind, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "zero-bound",
    about: "A `max_cores`, `max_mem` or `max_gpus` of 0 counts as no bound at all, so the job keeps what it asked \
        for.",
    bad: "
destinations:
  cpu: {runner: slurm, max_gpus: 0}",
    good: "
destinations:
  cpu: {runner: slurm, max_accepted_gpus: 0}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for stanza in &analysis.stanzas {
        for resource in Resource::ALL.iter().filter(|resource| stanza.entity.number(resource.max) == Some(0.0)) {
            let is_moot = |entity: &Entity| {
                [resource.max_accepted, resource.amount].iter().any(|field| entity.number(*field) == Some(0.0))
            };
            let mut heirs = analysis
                .heirs(stanza.definition)
                .filter(|heir| heir.entity.number(resource.max) == Some(0.0) || stanza.is_rule());
            let bites =
                heirs.any(|heir| stanza.is_rule() || !(is_moot(&heir.entity) && stanza.kind() == Kind::Destination));
            if let Some(span) = stanza.key_span(resource.max.key()).filter(|_| bites && !is_moot(stanza.entity)) {
                let (max, amount) = (resource.max.key(), resource.amount.key());
                let help = format!(
                    "`{amount}: 0` takes them away; on a destination, `{}: 0` turns such jobs away",
                    resource.max_accepted.key()
                );
                report.warning(span, format!("a `{max}` of 0 is no bound at all"), help);
            }
        }
    }
}
