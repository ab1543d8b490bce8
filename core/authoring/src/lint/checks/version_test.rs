//! Tests of the tool version that will go wrong with the next one.

use allot_base::prelude::*;
use allot_lang::script::python::ast::{Comparison, Expr, ExprKind};
use allot_lang::value::Operator;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "version-test",
    about: "A test for one exact version stops applying when the tool is updated. And `tool.version >= '1.9'` \
        compares text, in which 1.10 comes before 1.9.",
    bad: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_eq(tool, "2.4")
        gpus: 1"#,
    good: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_gte(tool, "2.4")
        gpus: 1"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for block in analysis.blocks.iter().filter(|block| block.code.text.contains("version")) {
        for test in block.expressions() {
            let (operator, version) = match &test.kind {
                _ if let Some(call) = Call::of_helper(test, "tool_version_eq") => {
                    (Operator::Equal, call.argument(1, "version"))
                }
                ExprKind::Compare { left, rest } if let [(Comparison::Operator(operator), right)] = &rest[..] => (
                    *operator,
                    [(&**left, right), (right, &**left)]
                        .into_iter()
                        .find(|(one, _)| tree::is_path(one, "tool.version"))
                        .map(|(_, other)| other),
                ),
                _ => continue,
            };
            let (Some(version), span) = (version.and_then(Expr::as_str), || analysis.span(block, &test.range)) else {
                continue;
            };
            match operator {
                Operator::NotEqual => {}
                Operator::Equal => {
                    let message = format!("only version {version} meets this; newer ones will not");
                    report.hint(span(), message, "for this version and later, use `helpers.tool_version_gte`");
                }
                _ => report.warning(
                    span(),
                    "this compares versions as text, in which 1.10 is below 1.9",
                    "use `helpers.tool_version_gte` or its like",
                ),
            }
        }
    }
}
