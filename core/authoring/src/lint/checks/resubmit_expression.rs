//! The `condition` and `delay` of a `resubmit` handler, which Galaxy evaluates with names of its own.

use allot_base::prelude::*;
use allot_base::source::{Span, did_you_mean};
use allot_lang::script::{Code, Language, Mode, python};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::free_names;

pub const CHECK: Check = Check {
    code: "resubmit-expression",
    about: "Galaxy evaluates the `condition` and `delay` of `resubmit` only once a job has failed. If one is not a \
        Python expression over Galaxy's own names, the job is not resubmitted. The names are `walltime_reached`, \
        `memory_limit_reached`, `tool_timelimit_reached`, `tool_detected_failure`, `unknown_error`, `any_failure`, \
        `any_potential_job_failure`, `attempt`, `seconds_running` and `seconds_since_queued`. The text is a template \
        first, so the rules' own variables go in braces.",
    bad: "
tools:
  fold:
    resubmit:
      again:
        condition: memory_limit_reached and attempts <= 3",
    good: "
tools:
  fold:
    resubmit:
      again:
        condition: memory_limit_reached and attempt <= 3",
    run,
    ..Check::ON_LOAD
};

const VARIABLES: &str = "walltime_reached memory_limit_reached tool_timelimit_reached tool_detected_failure \
    unknown_error any_failure any_potential_job_failure attempt seconds_running seconds_since_queued";
/// Those that Galaxy's `safe_eval` allows and Python 3 has.
const FUNCTIONS: &str = "abs all any bin chr complex divmod float hex int len max min oct ord pow range reversed \
    round sorted str sum type";

fn run(analysis: &Analysis, report: &mut Report) {
    for (_, handler) in analysis.stanzas.iter().flat_map(|stanza| stanza.pairs("resubmit")) {
        for (key, value) in ["condition", "delay"].into_iter().filter_map(|key| Some((key, handler.get(key)?))) {
            if let Some(text) = value.as_str().filter(|text| !text.trim().is_empty()) {
                check(analysis, key, text, value.span, report);
            }
        }
    }
}

fn check(analysis: &Analysis, key: &str, text: &str, span: Span, report: &mut Report) {
    let (masked, code) = (without_fields(text), Code::new(text.into(), Mode::Template, Language::Python, span));
    let Ok(tree) = python::parse(&masked, Mode::Expression) else {
        // A field may stand for any part of the expression.
        if masked == text || masked.contains("&&") || masked.contains("||") {
            let help = match key {
                "delay" => "write a number of seconds, or an expression such as `attempt * 30`",
                _ => "write it as in `memory_limit_reached and attempt <= 3`",
            };
            report.error(span, format!("Galaxy cannot evaluate this `{key}`, which is not a Python expression"), help);
        }
        return;
    };
    for read in free_names::of(&tree) {
        let name = read.name.as_str();
        let is_partly_a_field = text.get(read.range.start as usize..read.range.end as usize) != Some(name);
        if is_partly_a_field || VARIABLES.split(' ').chain(FUNCTIONS.split(' ')).any(|known| known == name) {
            continue;
        }
        let help = if matches!(name, "cores" | "mem" | "gpus" | "input_size") || analysis.has_context_variable(name) {
            format!("write `{{{name}}}` to put in the rules' value")
        } else {
            did_you_mean(name, VARIABLES.split(' '))
                .unwrap_or_else(|| format!("its names are `{}`", VARIABLES.replace(' ', "`, `")))
        };
        let message = format!("Galaxy has no `{name}` when it evaluates this `{key}`, so the job is not resubmitted");
        report.error(code.locate(analysis.rules.sources(), read.range.clone()), message, help);
    }
}

/// The template with a number in place of each `{field}`, and every other byte where it was.
fn without_fields(text: &str) -> String {
    let (mut masked, mut depth) = (String::new(), 0usize);
    for next in text.chars() {
        depth += usize::from(next == '{');
        match depth {
            0 => masked.push(next),
            _ => masked.extend(core::iter::repeat_n('1', next.len_utf8())),
        }
        depth = depth.saturating_sub(usize::from(next == '}'));
    }
    masked
}
