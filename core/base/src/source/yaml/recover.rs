//! Parsing a whole file: explaining syntax errors, and going on past them.
//!
//! The parser stops at its first error. To go on, the offending bytes are overwritten in a copy of the text, which
//! keeps every offset, and the copy is parsed again.

use alloc::borrow::Cow;
use core::ops::Range;

use granit_parser::{ErrorKind, ScanError};

use super::build::{Builder, Failure};
use super::node::Node;
use super::wording::in_plain_words;
use crate::prelude::*;
use crate::source::diagnostic::{Problem, Severity};
use crate::source::file::{SourceFile, Span};

/// Bytes that one file may have parsed again, so that a large broken file is still refused quickly.
const REPARSE_BUDGET: usize = 16 << 20;
const MOST_SYNTAX_ERRORS: usize = 20;

/// The file's one document (`None` if it is empty), or its first error. `file` is the number that spans carry.
pub fn parse(source: &SourceFile, file: u32) -> Result<Option<Node>, Problem> {
    let (document, problems) = read(source, file, 0);
    problems.into_iter().find(|problem| problem.severity == Severity::Error).map_or(Ok(document), Err)
}

/// As much of the document as can be read, with every problem.
pub fn parse_leniently(source: &SourceFile, file: u32) -> (Option<Node>, Vec<Problem>) {
    read(source, file, MOST_SYNTAX_ERRORS)
}

fn read(source: &SourceFile, file: u32, mut retries: usize) -> (Option<Node>, Vec<Problem>) {
    let mut text = Cow::Borrowed(source.text());
    let mut problems = Vec::new();
    let mut last_blanked: Option<Range<usize>> = None;
    let mut reparsed = 0;
    loop {
        let mut builder = Builder::new(source, file);
        let outcome = builder.build(&text);
        let (bracket, found) = (builder.open_bracket(&text), builder.problems);
        let error = match outcome {
            Ok(document) => return (document, [problems, found].concat()),
            Err(Failure::Refused(problem)) => return (None, [problems, found, vec![problem]].concat()),
            Err(Failure::Syntax(error)) => error,
        };
        let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(text.len()));
        reparsed += at;
        let unclosed = bracket.filter(|bracket| has_left(&text, *bracket, at));
        let block = block_at(&text, unclosed.unwrap_or(at));
        let follows_last = last_blanked.as_ref().is_some_and(|last| {
            let between = last.end.min(block.end)..last.start.max(block.start);
            text.get(between).is_none_or(|between| between.trim().is_empty())
        });
        if !follows_last {
            problems
                .push(unclosed.map_or_else(|| explain(&text, file, at, &error), |at| never_closed(&text, file, at)));
        }
        if retries == 0 || reparsed >= REPARSE_BUDGET || block.is_empty() {
            return (None, problems);
        }
        retries -= 1;
        let blank = blanked(&text, &block);
        text.to_mut().replace_range(block.clone(), &blank);
        last_blanked = Some(block);
    }
}

/// The line at `at`, or the last one before it that holds anything.
fn line_at(text: &str, at: usize) -> Range<usize> {
    let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
    let end = text[..end].trim_end().len();
    text[..end].rfind('\n').map_or(0, |newline| newline + 1)..end
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether a line after the `bracket`'s, up to that of `at`, is no longer indented under it.
fn has_left(text: &str, bracket: usize, at: usize) -> bool {
    let (opening, line) = (line_at(text, bracket), line_at(text, at));
    let own = indentation(&text[opening.clone()]);
    let is_outside = |line: &str| {
        indentation(line) <= own && !matches!(line.trim_start().chars().next(), None | Some(']' | '}' | '#'))
    };
    text.get(opening.end..line.end).is_some_and(|between| between.lines().skip(1).any(is_outside))
}

fn never_closed(text: &str, file: u32, bracket: usize) -> Problem {
    let (open, close) = if text[bracket..].starts_with('[') { ('[', ']') } else { ('{', '}') };
    Problem::error("yaml-syntax", Span::new(file, bracket..bracket + 1), format!("this `{open}` is never closed"))
        .help(format!("add the `{close}`; or if this is code or text, put all of it in quotes"))
}

/// Spaces for the block. If it was all that its key held, an empty value too, so that the key is not blamed.
fn blanked(text: &str, block: &Range<usize>) -> String {
    let mut blank: String = text[block.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    let is_content = |line: &&str| !matches!(line.trim_start().chars().next(), None | Some('#'));
    let first = text[block.clone()].lines().next().unwrap_or_default();
    let own = indentation(first);
    let is_first = text[..block.start].lines().rfind(is_content).is_some_and(|above| {
        above.split(" #").next().is_some_and(|above| above.trim_end().ends_with(':')) && indentation(above) < own
    });
    let is_last = text[block.end..].lines().find(is_content).is_none_or(|below| indentation(below) < own);
    if is_first && is_last && first.len() >= own + 2 && !first.trim().starts_with("{}") {
        blank.replace_range(own..own + 2, if first[own..].starts_with('-') { "[]" } else { "{}" });
    }
    blank
}

/// That line, and those indented under it.
fn block_at(text: &str, at: usize) -> Range<usize> {
    let line = line_at(text, at);
    let own = indentation(&text[line.clone()]);
    let mut following = text[line.end..].split_inclusive('\n');
    let rest_of_line = following.next().map_or(0, str::len);
    let under = following.take_while(|next| next.trim().is_empty() || indentation(next) > own);
    line.start..line.end + rest_of_line + under.map(str::len).sum::<usize>()
}

fn explain(text: &str, file: u32, at: usize, error: &ScanError) -> Problem {
    let bytes = line_at(text, at);
    let line = &text[bytes.clone()];
    let start = if bytes.contains(&at) { at } else { bytes.end - line.trim_start().len() };
    let span = Span::new(file, start..bytes.end);
    let problem = |message: &str, help: &str| Problem::error("yaml-syntax", span, message).help(help);
    let kind = error.kind();
    let is_in_value = *kind == ErrorKind::MappingValueNotAllowed;
    let value = line.split_once(": ").map(|(_, value)| value.trim_start());
    if line[..line.len() - line.trim_start().len()].contains('\t') {
        problem("a tab is used for indentation", "indent with spaces")
    } else if text.trim_start().starts_with("```") || line.starts_with("```") {
        problem("the text is inside a Markdown code fence", "remove the lines of backticks")
    } else if line.contains("{{") && !line.contains("\"{{") || line.trim_start().starts_with("{%") {
        problem("this looks like Jinja, which is not YAML", "end the file's name in `.j2` to have it rendered first")
    } else if line.trim_start().starts_with("- ") && *kind == ErrorKind::ExpectedBlockMappingKey {
        problem("a list item cannot follow these keys", "is `rules:` missing above it, or is it indented wrongly?")
    } else if let Some(value) = value.filter(|value| value.contains(": ") && is_in_value) {
        let whole = Span::new(file, bytes.end - value.len()..bytes.end);
        let problem = problem("a value that contains `: ` must be quoted", "put the value in quotes, or after `|`");
        let problem = Problem { span: whole, ..problem };
        // It may as well be two keys on one line.
        let quoted = problem.clone().fix("quote the value", whole, single_quoted(value)).guess_unless(false);
        if value.contains(" #") { problem } else { quoted }
    } else if let Some(key) = key_without_space(text, &bytes, kind) {
        let (name, after) = (&text[key.clone()], Span::new(file, key.end..key.end));
        let problem = Problem::error("yaml-syntax", Span::new(file, key), format!("`{name}` needs a space after it"));
        problem.help("without one, the colon is part of the text").fix("add the space", after, " ")
    } else if *kind == ErrorKind::ExpectedBlockMappingKey && value.is_some_and(|value| value.starts_with(['{', '['])) {
        let help = "if this is code or text, put all of it in quotes, or after `|`";
        problem("the value goes on after its closing bracket", help)
    } else {
        let (message, help) = in_plain_words(kind);
        problem(message, help)
    }
}

/// The `cores:` of `cores:20`, on this line or the one before it. The parser often finds fault only with the next key.
fn key_without_space(text: &str, line: &Range<usize>, kind: &ErrorKind) -> Option<Range<usize>> {
    use ErrorKind::{InvalidSimpleKey, MappingValueNotAllowed, SimpleKeyExpected};
    let key_of = |line: Range<usize>| {
        let content = text[line.clone()].trim_start_matches([' ', '-']);
        let (name, value) = content.split_once(':').filter(|_| !content.contains(": ") && !content.ends_with(':'))?;
        let is_name = !name.is_empty() && name.chars().all(|mark| mark.is_alphanumeric() || "_-".contains(mark));
        let start = line.end - content.len();
        (is_name && !value.starts_with("//")).then_some(start..start + name.len() + 1)
    };
    let above = line.start.checked_sub(1).map(|end| line_at(text, end));
    let is_about_keys = matches!(kind, SimpleKeyExpected | InvalidSimpleKey | MappingValueNotAllowed);
    key_of(line.clone()).or_else(|| key_of(above?)).filter(|_| is_about_keys)
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
