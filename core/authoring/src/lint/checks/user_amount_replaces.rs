//! Amounts on users and roles, which apply to every tool.

use allot_base::prelude::*;
use allot_engine::rules::{Kind, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "user-amount-replaces",
    about: "`cores`, `mem` or `gpus` on a user or role replace the amount of every tool that they run, up or down. \
        TPV's manual says that the lower is taken, but it is not.",
    bad: "
tools:
  sort: {cores: 1, mem: 2}
users:
  ann@example.org$: {cores: 30}",
    good: "
tools:
  sort: {cores: 1, mem: 2}
users:
  ann@example.org$: {max_cores: 30}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for stanza in analysis.stanzas.iter().filter(|it| !it.is_rule() && matches!(it.kind(), Kind::User | Kind::Role)) {
        for resource in Resource::ALL {
            let (field, key) = (resource.amount, resource.amount.key());
            let (Some(amount), Some(span)) = (stanza.entity.number(field), stanza.key_span(key)) else { continue };
            let smaller = analysis
                .merged_of(Kind::Tool)
                .find_map(|tool| Some((tool, tool.entity.number(field).filter(|own| *own < amount)?)));
            if let Some((tool, own)) = smaller {
                let message =
                    format!("this gives every tool {amount} `{key}`, even `{}`, which asks for {own}", tool.key);
                report.warning(
                    span,
                    message,
                    format!("for a ceiling, write `{}`; for a floor, `{}`", resource.max.key(), resource.min.key()),
                );
                break;
            }
        }
    }
}
