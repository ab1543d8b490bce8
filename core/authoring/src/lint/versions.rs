//! What conditions ask of the tool's version.

use allot_base::prelude::*;
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Comparison, Expr, ExprKind, Stmt, StmtKind};
use allot_lang::script::version;
use allot_lang::value::Operator;

use super::tree::{self, Call};

const HELPERS: [(&str, Operator); 5] = [
    ("tool_version_eq", Operator::Equal),
    ("tool_version_gte", Operator::GreaterOrEqual),
    ("tool_version_gt", Operator::Greater),
    ("tool_version_lte", Operator::LessOrEqual),
    ("tool_version_lt", Operator::Less),
];

/// Whether the expression, not counting those inside it, looks at the version.
pub(super) fn reads_version(expression: &Expr) -> bool {
    ["tool.version", "job.tool_version"].iter().any(|path| tree::is_path(expression, path))
        || Call::of(expression).is_some_and(|call| call.name.starts_with("tool_version_"))
}

/// The text of a literal, or of a variable of the block that is set only once.
fn text<'a>(expression: &'a Expr, block: &'a [Stmt]) -> Option<&'a str> {
    let Some(name) = expression.as_name() else { return expression.as_str() };
    let bindings =
        tree::nodes(block).into_iter().filter(|node| matches!(node, Node::Binding(bound, _) if *bound == name));
    let assigned = block.iter().find_map(|statement| match &statement.kind {
        StmtKind::Assign { targets, value } if targets.iter().any(|it| it.as_name() == Some(name)) => value.as_str(),
        _ => None,
    });
    assigned.filter(|_| bindings.count() == 1)
}

/// Whether `test`, which stands in `block`, is true for a tool of this version. `None` if that takes more to tell.
pub(super) fn holds(test: &Expr, block: &[Stmt], own: &str) -> Option<bool> {
    let joined = |items: &[Expr], decisive: bool| {
        let results: Vec<_> = items.iter().map(|item| holds(item, block, own)).collect();
        if results.contains(&Some(decisive)) { Some(decisive) } else { (!results.contains(&None)).then_some(!decisive) }
    };
    match &test.kind {
        ExprKind::And(items) => joined(items, false),
        ExprKind::Or(items) => joined(items, true),
        ExprKind::Not(inner) => holds(inner, block, own).map(|result| !result),
        ExprKind::Compare { left, rest } if tree::is_path(left, "tool.version") => match &rest[..] {
            [(Comparison::Operator(operator), right)] => operator.holds_for(own.cmp(text(right, block)?)),
            [
                (
                    Comparison::In,
                    Expr { kind: ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Set(items), .. },
                ),
            ] => items.iter().try_fold(false, |is_in, item| Some(is_in || item.as_str()? == own)),
            _ => None,
        },
        _ => {
            let call = Call::of(test)?;
            if call.is_on("tool.version") && matches!(call.name, "startswith" | "starts_with") {
                return Some(own.starts_with(text(call.arguments.first()?, block)?));
            }
            let (_, operator) = HELPERS.iter().find(|(name, _)| *name == call.name && call.is_on("helpers"))?;
            operator.holds_for(version::compare(own, text(call.argument(1, "version")?, block)?))
        }
    }
}

/// Whether all of a block surely is meant for this version: each test of the version is met, and has no alternative.
pub(super) fn is_all_for(block: &[Stmt], own: &str) -> bool {
    let (mut is_met, mut has_test, mut has_alternative) = (true, false, false);
    let has_version = |part: &Expr| {
        let mut is_found = false;
        Node::Expression(part).walk(&mut |node| {
            is_found |= matches!(node, Node::Expression(inner) if reads_version(inner));
            !is_found
        });
        is_found
    };
    Node::walk_all(block, &mut |node| match node {
        Node::Statement(Stmt { kind: StmtKind::If { branches, otherwise }, .. }) => {
            has_alternative |= branches.len() > 1 || !otherwise.is_empty();
            true
        }
        Node::Statement(Stmt { kind: StmtKind::Return(_), .. }) => {
            has_alternative = true;
            true
        }
        Node::Expression(test) if has_version(test) => {
            let result = holds(test, block, own);
            has_test = true;
            has_alternative |= matches!(test.kind, ExprKind::Or(_) | ExprKind::Not(_) | ExprKind::Conditional { .. });
            is_met &= result.unwrap_or(!reads_version(test));
            result.is_none()
        }
        Node::Expression(other) => {
            has_alternative |= matches!(other.kind, ExprKind::Conditional { .. });
            true
        }
        _ => true,
    });
    !has_test || (is_met && !has_alternative)
}

/// "1.0, 1.1 and 2.0", with only the newest of many.
pub(super) fn listed(versions: &[&str]) -> String {
    const MOST: usize = 4;
    let shown = &versions[versions.len().saturating_sub(MOST)..];
    match (versions.len() - shown.len(), shown) {
        (0, [others @ .., last]) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        (0, _) => shown.concat(),
        (older, _) => format!("{} and {older} older", shown.join(", ")),
    }
}
