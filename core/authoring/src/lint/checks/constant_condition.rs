//! Tests that come out the same for every job.

use allot_base::prelude::*;
use allot_engine::rules::Field;
use allot_lang::script::python::ast::{Comparison, Expr, ExprKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Block, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::sizes::{self, Sizes};
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "constant-condition",
    about: "This test can never be true, or never false: an empty range of sizes, a size in bytes where `input_size` \
        is in GiB, a comparison of things that are never equal, or `x == 'a' or 'b'`.",
    bad: "
tools:
  fold:
    rules:
      - if: 50 < input_size < 10
        mem: 64",
    good: "
tools:
  fold:
    rules:
      - if: 10 < input_size < 50
        mem: 64",
    run,
    ..Check::ON_LOAD
};

/// No real input comes near this many GiB, and few real limits are under this many bytes.
const SURELY_BYTES: f64 = 100_000.0;

fn run(analysis: &Analysis, report: &mut Report) {
    for block in &analysis.blocks {
        let reads_size = block.read_of("input_size").is_some();
        for test in block.expressions() {
            let found = match &test.kind {
                ExprKind::And(_) | ExprKind::Compare { .. } if reads_size && Sizes::of(test).0.is_empty() => Some((
                    "no input size meets this, so it is never true",
                    "check the direction of each comparison".into(),
                )),
                ExprKind::Or(parts)
                    if block.stage == Stage::Field(Field::If) && parts.windows(2).any(compares_only_first) =>
                {
                    Some(("text after `or` is always true, so this is too", "write `value in ['a', 'b']`".into()))
                }
                ExprKind::Compare { left, rest } => {
                    let lefts = [&**left].into_iter().chain(rest.iter().map(|(_, right)| right));
                    lefts.zip(rest).find_map(|(left, (how, right))| {
                        mismatch(block, left, *how, right).or_else(|| mismatch(block, right, mirrored(*how)?, left))
                    })
                }
                _ => None,
            };
            if let Some((message, help)) = found {
                report.warning(analysis.span(block, &test.range), message, help);
                break;
            }
        }
    }
}

fn compares_only_first(pair: &[Expr]) -> bool {
    matches!(pair[0].kind, ExprKind::Compare { .. }) && pair[1].as_str().is_some_and(|text| !text.is_empty())
}

fn mirrored(comparison: Comparison) -> Option<Comparison> {
    matches!(comparison, Comparison::Operator(_)).then_some(comparison)
}

fn mismatch(block: &Block, left: &Expr, comparison: Comparison, right: &Expr) -> Option<(&'static str, String)> {
    let is_given = |name: &str| left.as_name() == Some(name) && block.read_of(name).is_some();
    let is_equality = matches!(comparison, Comparison::Operator(Operator::Equal | Operator::NotEqual));
    let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
    let texts: Vec<&str> = match &right.kind {
        ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Set(items) if is_search => {
            items.iter().filter_map(Expr::as_str).collect()
        }
        _ => right.as_str().filter(|_| !is_search).into_iter().collect(),
    };
    let is_id = tree::is_path(left, "tool.id") || tree::is_path(left, "user.email");
    Some(match sizes::number(right) {
        Some(limit) if is_given("input_size") && limit >= SURELY_BYTES => (
            "`input_size` is in GiB, and this looks like bytes",
            format!("that is {} GiB", libm::round(limit / f64::from(1 << 30) * 1e4) / 1e4),
        ),
        Some(_) if tree::is_path(left, "tool.version") => (
            "`tool.version` is text, which never equals a number",
            "use `helpers.tool_version_gte(tool, '...')` or its like".into(),
        ),
        _ if is_given("input_size") && !texts.is_empty() => {
            ("`input_size` is a number, not text", "write a number of GiB, without quotes or unit".into())
        }
        _ if is_given("user") && !texts.is_empty() => {
            ("`user` is an object, which never equals text", "compare `user.email`".into())
        }
        _ if is_given("tool") && !texts.is_empty() => {
            ("`tool` is an object, which never equals text", "compare `tool.id`".into())
        }
        _ if is_id && (is_equality || is_search) && texts.iter().any(|text| text.contains('*')) => {
            ("this compares exact text, in which `*` is not a wildcard", "use `startswith`, or `re.match`".into())
        }
        _ if is_search && left.as_str().is_some() && Call::of(right).is_some_and(|call| call.name == "all_roles") => (
            "roles are objects, which never equal text",
            "write `... in [role.name for role in user.all_roles()]`".into(),
        ),
        _ => return None,
    })
}
