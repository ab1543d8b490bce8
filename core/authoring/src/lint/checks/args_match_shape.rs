//! Arguments of `job_args_match` that it cannot follow.

use allot_base::prelude::*;
use allot_lang::script::python::ast::ExprKind;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::tree::wanted;

pub const CHECK: Check = Check {
    code: "args-match-shape",
    about: "`helpers.job_args_match` strings all the keys under one top-level parameter into a single path. With two \
        keys side by side it never matches, and it fails the job if the path runs into a value that is not a \
        section.",
    bad: r#"
tools:
  fold:
    rules:
      - if: "helpers.job_args_match(job, app, {'mode': {'kind': 'deep', 'fast': True}})"
        gpus: 1"#,
    good: "
tools:
  fold:
    rules:
      - if: |
          (helpers.job_args_match(job, app, {'mode': {'kind': 'deep'}})
           and helpers.job_args_match(job, app, {'mode': {'fast': True}}))
        gpus: 1",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for block in analysis.blocks.iter().filter(|block| block.code.text.contains("job_args_match")) {
        for (path, value) in block.expressions().into_iter().flat_map(wanted) {
            let span = || analysis.span(block, &value.range);
            match (&value.kind, &path[..]) {
                (ExprKind::Dict(entries), _) if entries.len() > 1 => {
                    let message = format!("`job_args_match` never matches several keys under `{}`", path.join("."));
                    report.warning(span(), message, "make one call for each, joined by `and`");
                }
                (_, [first]) if first.contains(['|', '.']) => {
                    report.warning(
                        span(),
                        format!("no parameter is named `{first}`"),
                        "nest one dict in another for each part of the path",
                    );
                }
                (_, [_, .., outer, inner]) if outer == inner => {
                    let message =
                        format!("the job fails here if `{}` is a plain value", path[..path.len() - 1].join("."));
                    report.hint(
                        span(),
                        message,
                        "that can be so in another branch of the tool's form; test the branch first",
                    );
                }
                _ => {}
            }
        }
    }
}
