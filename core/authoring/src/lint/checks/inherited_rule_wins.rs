//! Amounts that an inherited rule lowers again.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Entity, Field, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "inherited-rule-wins",
    about: "Rules are applied after the entry's own keys, and an entry keeps the rules that it inherits. So for the \
        jobs that the rule holds for, the value written here is not what they get.",
    bad: "
tools:
  _shared:
    abstract: true
    rules:
      - {id: large, if: input_size > 2, mem: 32}
  fold:
    inherits: _shared
    mem: 120",
    good: "
tools:
  _shared:
    abstract: true
    rules:
      - {id: large, if: input_size > 2, mem: 32}
  fold:
    inherits: _shared
    mem: 120
    rules:
      - {id: large, if: false}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for entry in &analysis.merged {
        let position = |span: Span| entry.lineage.iter().position(|definition| definition.body.span.contains(span));
        for field in Resource::ALL.map(|resource| resource.amount) {
            let Some((own, span)) = entry.entity[field].as_ref().and_then(|own| Some((own, own.span()?))) else {
                continue;
            };
            let is_live = |rule: &Entity| {
                rule.number(Field::If) != Some(0.0)
                    && rule.text(Field::If) != Some("False")
                    && rule.filled(Field::Execute).is_none()
            };
            for (_, rule) in entry.entity.rules().iter().filter(|(_, rule)| is_live(rule)) {
                let Some((theirs, at)) = rule[field].as_ref().and_then(|theirs| Some((theirs, theirs.span()?))) else {
                    continue;
                };
                let is_same = theirs.form.unevaluated() == own.form.unevaluated();
                if position(rule.span).zip(position(span)).is_some_and(|(rule, own)| rule < own) && !is_same {
                    let (name, value) =
                        (analysis.name_rule(rule, span), tree::brief(analysis.rules.sources().text(at)));
                    let message = format!(
                        "the inherited {} still sets `{}` to {value} where it holds",
                        name.trim_start_matches("the "),
                        field.key()
                    );
                    let help = match rule.has_written_id {
                        true => format!(
                            "switch it off with `rules: [{{id: {}, if: false}}]`, or override it by that id",
                            rule.id.text()
                        ),
                        false => "add a rule with `if: true` that sets it again".into(),
                    };
                    report.hint(span, message, help);
                }
            }
        }
    }
}
