//! Destinations that are only there to be inherited, yet take jobs.

use allot_base::prelude::*;
use allot_engine::rules::{Field, Kind, TagType};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};

pub const CHECK: Check = Check {
    code: "template-not-abstract",
    about: "Others inherit from this destination and its name marks it as a template, but it is not `abstract`, so \
        jobs are sent to it.",
    bad: "
destinations:
  _remote: {runner: pulsar}
  north: {inherits: _remote}",
    good: "
destinations:
  _remote: {abstract: true, runner: pulsar}
  north: {inherits: _remote}",
    run,
    ..Check::ON_LOAD
};

const TEMPLATE_WORDS: [&str; 8] = ["base", "basic", "template", "abstract", "common", "generic", "parent", "tpl"];

fn run(analysis: &Analysis, report: &mut Report) {
    let all = analysis.rules.entries(Kind::Destination);
    for entry in analysis.destinations().iter().filter(|entry| !analysis.is_default(Kind::Destination, &entry.key)) {
        let is_marked = entry.key.starts_with(['_', '.']);
        let is_named = entry.key.split(['_', '-']).any(|word| TEMPLATE_WORDS.contains(&word));
        let is_parent = || all.values().any(|other| other.entity.text(Field::Inherits) == Some(&entry.key));
        if is_marked || (is_named && is_parent()) {
            let is_open = entry.entity.offered.of_type(TagType::Require).next().is_none();
            let message = format!("`{}` looks like a template, but jobs can be sent to it", entry.key);
            report.say(
                warning_if(is_marked && is_open && is_parent()),
                entry.entity.span,
                message,
                "add `abstract: true`",
            );
        }
    }
}
