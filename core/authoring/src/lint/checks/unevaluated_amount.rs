//! Rule code that takes `entity.mem` for a number while it is an expression.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Field, Kind, Setting, Shape};
use allot_lang::script::python::ast::{Comparison, Expr, ExprKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Block};
use crate::lint::check::{Check, Report};
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "unevaluated-amount",
    about: "While rules run, `entity.cores`, `entity.mem` and `entity.gpus` are as written. Where one is an \
        expression, that is its text: comparing it with a number fails the job, or is never true.",
    bad: "
tools:
  fold:
    cores: 4
    mem: cores * 60
    rules:
      - if: entity.mem > 180
        params: {queue: large}",
    good: "
tools:
  fold:
    cores: 4
    mem: 240
    rules:
      - if: entity.mem > 180
        params: {queue: large}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let is_careful = |block: &Block| {
        ["isinstance", "type(", "type_of", "TypeError"].iter().any(|word| block.code.text.contains(word))
    };
    for block in analysis.blocks.iter().filter(|block| block.read_of("entity").is_some() && !is_careful(block)) {
        if analysis.block_of(block.stanza.entity, Field::If).is_some_and(is_careful) {
            continue;
        }
        for used in block.expressions().into_iter().flat_map(used_as_numbers) {
            let Some(field) =
                tree::entity_attribute(used).and_then(Field::named).filter(|it| it.shape() == Shape::Amount)
            else {
                continue;
            };
            let is_formula = |setting: &&Rc<Setting>| setting.code().is_some();
            let in_entry = |entry: &Entry| {
                let rules = entry
                    .entity
                    .rules()
                    .iter()
                    .map(|(_, rule)| &**rule)
                    .take_while(|rule| rule.span != block.stanza.entity.span);
                [&*entry.entity]
                    .into_iter()
                    .chain(rules)
                    .find_map(|entity| entity[field].as_ref().filter(is_formula)?.span())
            };
            let formula = match block.stanza.kind() {
                Kind::Tool => analysis.heirs(block.stanza.definition).find_map(in_entry),
                _ => analysis.merged_of(Kind::Tool).find_map(in_entry),
            };
            let Some(formula) = formula else { continue };
            let (span, key) = (analysis.span(block, &used.range), field.key());
            let text = tree::brief(analysis.rules.sources().text(formula));
            let message = format!(
                "`entity.{key}` can be the text `{text}` here ({}), not a number",
                analysis.line(formula, span)
            );
            let help = match block.stage.is_rule_code() && block.stanza.kind() != Kind::Destination {
                true => "test that it is a number first, or move the rule to a destination".into(),
                false => format!("use `{key}`, which has been worked out by now"),
            };
            report.warning(span, message, help);
        }
    }
}

fn used_as_numbers(expression: &Expr) -> Vec<&Expr> {
    match &expression.kind {
        ExprKind::Binary { left, right, .. } => vec![left, right],
        ExprKind::Compare { left, rest } => {
            let operands: Vec<&Expr> = [&**left].into_iter().chain(rest.iter().map(|(_, right)| right)).collect();
            let is_numeric = |comparison: &Comparison| match comparison {
                Comparison::Operator(Operator::Equal | Operator::NotEqual) => {
                    operands.iter().any(|it| it.as_number().is_some_and(|it| it != 0.0))
                }
                other => matches!(other, Comparison::Operator(_)),
            };
            if rest.iter().any(|(comparison, _)| is_numeric(comparison)) { operands } else { Vec::new() }
        }
        _ => Call::of(expression)
            .filter(|call| matches!(call.name, "int" | "float" | "round" | "min" | "max"))
            .into_iter()
            .flat_map(|call| call.arguments)
            .collect(),
    }
}
