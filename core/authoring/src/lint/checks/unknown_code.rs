//! `# noqa` comments that name no check.

use allot_base::prelude::*;
use allot_base::source::{Span, did_you_mean};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::noqa;

pub const CHECK: Check = Check {
    code: "unknown-code",
    about: "A `# noqa` comment names a code that does not exist, so it silences nothing.",
    bad: "
tools:
  fold: {cores: 16}  # noqa: cores-without-memory",
    good: "
tools:
  fold: {cores: 16}  # noqa: cores-without-mem",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for (number, file) in (0..).zip(&analysis.rules.sources().0) {
        for code in noqa::comments(report.checks, file.text()).iter().flat_map(|comment| &comment.codes) {
            // Codes such as E501 are those of Python's own linters.
            let is_foreign = !code.starts_with('T') && code.ends_with(|last: char| last.is_ascii_digit());
            if !is_foreign && !report.checks.iter().any(|check| check.answers_to(code)) {
                let start = code.as_ptr().addr() - file.text().as_ptr().addr();
                let help = did_you_mean(code, report.checks.iter().map(|check| check.code))
                    .unwrap_or_else(|| "`allot lint --list` has them all".into());
                report.hint(
                    Span::new(number, start..start + code.len()),
                    format!("there is no check named `{code}`"),
                    help,
                );
            }
        }
    }
}
