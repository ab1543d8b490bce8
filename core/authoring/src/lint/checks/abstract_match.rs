//! Abstract entries whose key matches real names.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Field};

use crate::lint::analysis::{Analysis, PATTERN_KINDS};
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "abstract-match",
    about: "The key of an abstract entry is a pattern like any other, and a job that it matches is refused. So an \
        abstract `default` refuses a tool named `default_values`.",
    bad: "
tools:
  align: {abstract: true, mem: 8}
  align_reads: {inherits: align}",
    good: "
tools:
  _align: {abstract: true, mem: 8}
  align_reads: {inherits: _align}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    const HELP: &str = "start its name with `_`, which no real name does";
    for kind in PATTERN_KINDS {
        let (entries, sampled) = (analysis.rules.entries(kind), analysis.sampled(kind));
        let is_template = |entry: &Entry| {
            analysis.is_default(kind, &entry.key)
                || entries.values().any(|it| it.entity.text(Field::Inherits) == Some(&entry.key))
        };
        // An abstract entry that nothing inherits is a way to switch tools off.
        let templates: Vec<&Entry> =
            entries.values().filter(|entry| entry.entity.is_abstract && is_template(entry)).collect();
        if templates.is_empty() {
            continue;
        }
        let concrete =
            analysis.examples.iter().filter(|((of, key), _)| *of == kind && !entries[key].entity.is_abstract);
        for name in concrete.filter_map(|(_, example)| example.as_deref()).chain(sampled.iter().map(Str::as_str)) {
            for entry in
                analysis.matching(kind, name).into_iter().filter(|it| templates.iter().any(|one| one.key == it.key))
            {
                if entry.key != name && !name.starts_with('_') {
                    let message =
                        format!("this abstract entry also matches `{name}`, whose jobs are therefore refused");
                    report.warning(entry.entity.span, message, HELP);
                }
            }
        }
        for entry in templates.iter().filter(|entry| entry.key.starts_with(char::is_alphanumeric)) {
            let message = format!("jobs of any {} whose name starts with `{}` are refused", kind.noun(), entry.key);
            report.hint(entry.entity.span, message, HELP);
        }
    }
}
