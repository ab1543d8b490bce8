//! A default entry that also acts as an entry of its own.

use allot_base::prelude::*;
use allot_engine::rules::Kind;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "default-not-abstract",
    tpv_code: Some("T101"),
    about: "The entry that `default_inherits` names is not `abstract`. As a destination it takes jobs itself, and as \
        a tool it matches any id that starts with its name.",
    bad: "
global: {default_inherits: _default}
tools:
  _default: {mem: 4}",
    good: "
global: {default_inherits: _default}
tools:
  _default: {abstract: true, mem: 4}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for (kind, effect) in
        [(Kind::Tool, "it also matches tools by its name"), (Kind::Destination, "jobs can be sent to it")]
    {
        if let Some(default) = analysis.default_of(kind).filter(|default| !default.is_abstract) {
            let message = format!("the default {} is not abstract, so {effect}", kind.noun());
            report.hint(default.span, message, "add `abstract: true`, unless that is meant");
        }
    }
}
