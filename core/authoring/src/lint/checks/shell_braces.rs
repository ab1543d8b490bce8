//! `${NAME}` in a template, meant for the shell.

use allot_base::prelude::*;
use allot_base::source::Problem;
use allot_lang::script::Mode;

use crate::lint::analysis::{Analysis, Block};
use crate::lint::check::{Check, Report};
use crate::lint::free_names::Read;

pub const CHECK: Check = Check {
    code: "shell-braces",
    tpv_code: Some("T103"),
    about: "Values under `env` and `params` are templates, so the braces of `${SCRATCH}` are read as code and the \
        job fails.",
    bad: "
tools:
  fold:
    env:
      WORK: ${SCRATCH}/fold",
    good: "
tools:
  fold:
    env:
      WORK: ${{SCRATCH}}/fold",
    ..Check::ON_LOAD
};

pub(super) fn is_shell_variable(block: &Block, read: &Read) -> bool {
    block.code.mode == Mode::Template && block.text(&(0..read.range.start)).ends_with("${")
}

/// `undefined-name` calls this, since it knows which names are the rules' own.
pub(super) fn report_on(analysis: &Analysis, block: &Block, read: &Read, report: &mut Report) {
    let rest = block.text(&(read.range.start..block.code.text.len() as u32));
    let inside = &rest[..rest.find('}').unwrap_or(rest.len())];
    let range = read.range.start - 2..read.range.start + inside.len() as u32 + 1;
    let (span, doubled) = (analysis.span(block, &range), format!("${{{{{inside}}}}}"));
    let message = format!("`{}` is read as code here, and is not defined", read.name);
    let is_in_jinja = analysis.rules.sources().file(span).is_some_and(|file| file.is_template());
    let written = if is_in_jinja { format!("{{% raw %}}{doubled}{{% endraw %}}") } else { doubled.clone() };
    let problem =
        Problem::error(CHECK.code, span, message).help(format!("to leave it to the shell, write `{written}`"));
    let is_safe = analysis.is_written_as(span, block.text(&range))
        && !inside.contains('{')
        && !read.name.contains(char::is_lowercase);
    report.add(if is_safe { problem.fix("double the braces", span, doubled) } else { problem });
}
