//! Comparisons with a value that the tool's form never gives.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_lang::script::python::ast::Constant;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};
use crate::lint::parameters::{Reading, Use, readings};
use crate::tools::form::{self, Input, Reach};

pub const CHECK: Check = Check {
    code: "never-equal",
    about: "The parameter never has this value, in any version whose XML was given: the form does not offer that \
        option, or gives another type. A conditional or a section is a dict, a checkbox is `True` or `False`, and an \
        option is always text.",
    bad: "
tools:
  fold:
    rules:
      - if: job.get_param_values(app).get('mode') == 'deep'
        gpus: 1",
    good: "
tools:
  fold:
    rules:
      - if: job.get_param_values(app).get('mode', {}).get('kind') == 'deep'
        gpus: 1",
    tools: r#"
<tool id="fold" version="2.0">
  <inputs>
    <conditional name="mode">
      <param name="kind" type="select"><option value="quick"/><option value="deep"/></param>
    </conditional>
  </inputs>
</tool>"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for reading in readings(analysis) {
        for used in reading.uses.iter().filter(|it| !it.values.is_empty()) {
            let Some((inputs, newest)) = inputs_missed(&reading, used).zip(reading.tools.last()) else { continue };
            let Some(input) = inputs.last() else { continue };
            let path = form::dotted(&used.path);
            let (what, help) = advice(input, &inputs, &path, used.values[0]);
            // Code that tries several values may serve several versions of the form.
            let is_sound = |other: &Use| {
                other.path == used.path && !other.values.is_empty() && inputs_missed(&reading, other).is_none()
            };
            let is_slip = help.starts_with("did you mean") || !input.field().is_some_and(|it| it.has_fixed_options());
            let is_sure = is_slip || (reading.has_all_tools && !reading.uses.iter().any(is_sound));
            let message = format!("in {}, `{path}` {what}, so it never has this value", newest.title());
            report.say(warning_if(is_sure), analysis.span(reading.block, &used.range), message, help);
        }
    }
}

/// What stands at the path in every form and branch, if none of it can have any of the values.
fn inputs_missed<'a>(reading: &Reading<'a>, used: &Use) -> Option<Vec<&'a Input>> {
    let mut inputs = Vec::new();
    for tool in &reading.tools {
        match form::reach(tool.form.as_deref()?, &used.path) {
            Reach::Found(found) => inputs.extend(found),
            Reach::Lacked(_) => {}
            Reach::Unknown => return None,
        }
    }
    let may_have = |input: &&Input| used.values.iter().any(|value| may_have(input, value, used.is_membership));
    (!inputs.iter().any(may_have)).then_some(inputs)
}

fn may_have(input: &Input, value: &Constant, is_membership: bool) -> bool {
    let Some(field) = input.field() else { return is_membership || *value == Constant::None };
    match (field.kind.as_str(), value) {
        (_, Constant::None) => true,
        // `in` also finds a part of a text.
        (_, Constant::Str(text)) if field.has_fixed_options() => {
            text.is_empty()
                || field.options.iter().any(|it| it == text || (is_membership && it.contains(text.as_str())))
        }
        ("integer" | "float", Constant::Str(text)) => text.is_empty(),
        ("boolean", Constant::Str(_))
        | ("select" | "text", Constant::Bool(_) | Constant::Int(_) | Constant::Float(_)) => false,
        _ => true,
    }
}

/// What the parameter is, and what to do about it.
fn advice(input: &Input, all: &[&Input], path: &str, value: &Constant) -> (&'static str, String) {
    let text = if let Constant::Str(text) = value { Some(text.as_str()) } else { None };
    let Some(field) = input.field() else {
        let inner = input.inner();
        let offering = inner
            .iter()
            .find(|it| it.field().is_some_and(|field| field.options.iter().any(|it| Some(it.as_str()) == text)));
        let name = offering.or(inner.first()).map_or("NAME", |it| &it.name);
        let place = if input.is_dict() { format!("{path}.{name}") } else { format!("{path}[].{name}") };
        return (input.noun(), format!("look one level further, at `{place}`"));
    };
    match (field.kind.as_str(), text) {
        ("select", Some(text)) => {
            let options = all.iter().filter_map(|it| it.field()).flat_map(|it| &it.options).map(Str::as_str);
            ("has no such option", did_you_mean(text, options).unwrap_or_else(|| field.offer()))
        }
        ("boolean", _) => ("is a checkbox", "compare it with `True` or `False`".into()),
        (_, Some(_)) => ("is a number", "write the value without quotes".into()),
        _ if field.has_fixed_options() => ("is text", format!("put the value in quotes; {}", field.offer())),
        _ => ("is text", "put the value in quotes".into()),
    }
}
