//! Destination parameters that are a slip away from a real one.

use allot_base::prelude::*;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::known_params;

pub const CHECK: Check = Check {
    code: "misspelt-param",
    about: "Galaxy passes over parameters that it does not know. This one is a letter or two away from one that it \
        does.",
    bad: "
tools:
  fold:
    params:
      docker_enabeld: true",
    good: "
tools:
  fold:
    params:
      docker_enabled: true",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let mut meanings = OrderedMap::default();
    for stanza in &analysis.stanzas {
        for (key, _) in stanza.pairs("params") {
            let name = key.as_str().unwrap_or_default();
            let Some(meant) = *meanings.entry(name).or_insert_with(|| known_params::meant(name)) else { continue };
            // HTCondor reads its submit commands in any letter case.
            if !(name.eq_ignore_ascii_case(meant) && (meant.starts_with("requ") || meant == "universe")) {
                report.warning(
                    key.span,
                    format!("Galaxy has no parameter `{name}`"),
                    format!("did you mean `{meant}`?"),
                );
            }
        }
    }
}
