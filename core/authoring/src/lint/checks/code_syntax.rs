//! Code that does not compile, in rules too.

use allot_base::prelude::*;

use crate::lint::subject::Subject;
use crate::lint::{Check, Report};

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

fn run(subject: &Subject, report: &mut Report) {
    for block in &subject.blocks {
        let Some(mut problem) = subject.rules.compile_problem(block.code) else { continue };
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
