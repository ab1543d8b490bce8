//! The one way from a rule file's name and text to a [`SourceFile`], which renders templates on the way.

#[cfg(feature = "jinja")]
mod jinja;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Problem, Severity, SourceFile, Sources, is_template};

/// The file, ready to be loaded, and what there is to say about it so far. `vars` is a mapping of template variables,
/// or null.
///
/// If one of the diagnostics is an error, the file could not be rendered and holds no rules: do not decide with it.
pub fn prepare(name: &str, text: &str, vars: &Data) -> (SourceFile, Vec<Diagnostic>) {
    let written = SourceFile::new(name, text);
    if !is_template(name) {
        return (written, Vec::new());
    }
    let (rendered, problems) = render(&written, vars);
    let has_failed = problems.iter().any(|problem| problem.severity == Severity::Error);
    let file = rendered.filter(|_| !has_failed).unwrap_or_else(|| SourceFile::rendered(name, text, "{}", Vec::new()));
    let sources = Sources(vec![written]);
    (file, problems.into_iter().map(|problem: Problem| problem.locate(&sources)).collect())
}

#[cfg(feature = "jinja")]
use self::jinja::render;

#[cfg(not(feature = "jinja"))]
fn render(_: &SourceFile, _: &Data) -> (Option<SourceFile>, Vec<Problem>) {
    let problem =
        Problem::error("template", allot_base::source::Span::default(), "this build cannot render Jinja templates");
    (
        None,
        vec![problem.help(
            "render the file first, or use the full engine: `allot` and not `allot/lite`, or `allot-core` with `std`",
        )],
    )
}
