//! Diagnostics as annotated source.

use std::io;

use allot_core::source::{Diagnostic, Severity, SourceFile, Sources};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::failure::Failure;
use crate::output;

/// Longer stretches are marked at their start only.
const MOST_LINES: u32 = 4;
/// The renderer takes seconds over a line of megabytes, so past this only the place is given.
const MOST_BYTES: usize = 200_000;

impl Failure {
    pub fn report(&self) {
        match self {
            Self::Message { message, help } => output::error(message, help.as_deref()),
            Self::Diagnostics(diagnostics, sources) => to_stderr(diagnostics, sources),
            Self::ReaderLeft => {}
        }
    }
}

pub fn to_stderr(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        output::note(annotated(diagnostic, sources, output::takes_colour(&io::stderr())));
    }
}

/// The diagnostic with its text underlined, ending in a newline.
pub fn annotated(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let place = &diagnostic.place;
    let group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.as_str()));
    let group = match sources.named(&place.file).and_then(|file| snippet(diagnostic, file)) {
        Some(snippet) => group.element(snippet),
        None => group
            .element(Origin::path(place.file.as_str()).line(place.line as usize).char_column(place.column as usize)),
    };
    let group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))));
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}

fn snippet<'a>(
    diagnostic: &Diagnostic,
    file: &'a SourceFile,
) -> Option<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let place = &diagnostic.place;
    let is_long = place.end_line >= place.line + MOST_LINES;
    let (end_line, end_column) = if is_long { (place.line, u32::MAX) } else { (place.end_line, place.end_column) };
    // Only these lines are handed over, since the renderer indexes all the text that it gets.
    let first = file.written_offset(place.line, 1);
    let lines = file.written().get(first..file.written_offset(end_line, u32::MAX));
    let lines = lines.filter(|lines| (1..=MOST_BYTES).contains(&lines.len()))?;
    let start = file.written_offset(place.line, place.column) - first;
    let end = file.written_offset(end_line, end_column).saturating_sub(first).max(start);
    let snippet = Snippet::source(lines).line_start(place.line as usize).path(file.name.as_str()).fold(false);
    Some(snippet.annotation(AnnotationKind::Primary.span(start..end)))
}

/// The renderer passes a help text on as it is, and a file's text must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}
