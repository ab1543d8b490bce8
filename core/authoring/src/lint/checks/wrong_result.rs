//! Code whose result is not of the type that its key needs.

use allot_base::prelude::*;
use allot_base::source::Severity;
use allot_engine::rules::{Field, Resource};
use allot_lang::script::python::ast::{ComprehensionKind, Constant, Expr, ExprKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "wrong-result",
    tpv_code: Some("T103"),
    about: "`cores`, `mem`, `gpus` and `if` are code, not templates. Braces around them make a set, which is never a \
        number and always true.",
    bad: r#"
tools:
  fold:
    cores: 4
    mem: "{cores * 4}""#,
    good: "
tools:
  fold:
    cores: 4
    mem: cores * 4",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for block in &analysis.blocks {
        let is_amount = block.stage.amount().is_some();
        let Some(result) = block.result().filter(|_| is_amount || block.stage == Stage::Field(Field::If)) else {
            continue;
        };
        let (key, span) = (block.key, analysis.span(block, &result.range));
        if let Some(braced) = braced(result) {
            let (whole, written) = (analysis.span(block, &braced.range), block.text(&braced.range));
            let inside = written.trim_matches(['{', '}', ' ']);
            let message = format!("`{key}` is code, not a template, so these braces make a set");
            let problem = report.problem(Severity::Error, whole, message, format!("write `{}`", tree::brief(inside)));
            // Doubled braces are Jinja, in a file that is yet to be rendered.
            let is_safe = braced.range == result.range
                && written.matches('{').count() == 1
                && !inside.ends_with(',')
                && !inside.contains(['{', '}', ':', '#', '\'', '"', '\n'])
                && analysis.is_written_as(whole, written);
            report.add(if is_safe { problem.fix("drop the braces", whole, inside) } else { problem });
            continue;
        }
        let kind = match &result.kind {
            ExprKind::Constant(Constant::Str(text)) if text.trim().parse::<f64>().is_err() => "text",
            ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Set(items) if !items.is_empty() => {
                "a list of values"
            }
            ExprKind::Comprehension(it) if is_amount || it.kind == ComprehensionKind::Generator => "a series of values",
            ExprKind::Lambda { .. } => "a function",
            ExprKind::Attribute { value, name }
                if value.as_name() == Some("helpers") && name.text.starts_with(char::is_lowercase) =>
            {
                "a function"
            }
            _ if tree::is_path(result, "user.all_roles") => "a function",
            _ => continue,
        };
        if is_amount {
            report.error(
                span,
                format!("`{key}` must come to a number, but this is {kind}"),
                "write a number, with a `.` for decimals",
            );
        } else {
            report.warning(
                span,
                format!("this condition is {kind}, which is always true"),
                "look for a stray comma or quotes, or a missing call",
            );
        }
    }
    for stanza in &analysis.stanzas {
        for field in Resource::ALL.map(|resource| resource.amount) {
            if let Some(span) = stanza.entity[field]
                .as_ref()
                .and_then(|it| it.span().filter(|_| it.value.as_f64() < Some(0.0) && it.code().is_none()))
            {
                report.error(span, format!("`{}` cannot be negative", field.key()), "write 0 or more");
            }
        }
    }
}

/// `{value}` as the whole result, or in its arithmetic or ordering.
fn braced(expression: &Expr) -> Option<&Expr> {
    match &expression.kind {
        ExprKind::Set(items) if items.len() == 1 => Some(expression),
        ExprKind::Binary {
            left,
            operator: Operator::Add | Operator::Multiply | Operator::Divide | Operator::FloorDivide,
            right,
        } => braced(left).or_else(|| braced(right)),
        ExprKind::Compare { left, rest } if rest.iter().any(|(_, right)| right.as_number().is_some()) => braced(left),
        ExprKind::Compare { left, rest } if left.as_name() == Some("input_size") => {
            rest.iter().find_map(|(_, right)| braced(right))
        }
        _ => None,
    }
}
