//! Code that does not compile, in rules too.

use allot_base::prelude::*;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "code-syntax",
    about: "The code or template does not compile, or a block that must have a result ends in a statement. TPV only \
        finds this in a rule when a job reaches it, and then fails the job.",
    bad: "
tools:
  fold:
    rules:
      - if: input_size => 10
        mem: 64",
    good: "
tools:
  fold:
    rules:
      - if: input_size >= 10
        mem: 64",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for block in &analysis.blocks {
        let Some(mut problem) = analysis.rules.compile_problem(block.code) else { continue };
        if let Some(field) =
            block.stage.amount().filter(|_| block.code.text.starts_with(|first: char| first.is_ascii_digit()))
            && block.code.text.trim_end().ends_with(char::is_alphabetic)
            && field.key().ends_with("mem")
        {
            problem = problem.help(format!("`{}` is a number of GiB, without a unit", field.key()));
        }
        report.add(problem);
    }
}
