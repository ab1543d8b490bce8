//! Changes a suite's text in place, so that its comments and layout are kept.

use core::fmt;
use core::ops::Range;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::{self, Node, Style, block, flow};
use allot_base::source::{Diagnostic, Problem, SourceFile, Sources, Span};
use allot_engine::decide::Decision;
use allot_engine::rewrite::{self, Rewrite};
use allot_model::job::Job;

use super::compare::{Mismatch, document, mismatches};
use super::definition::{Suite, Test, VERSION};
use super::matcher::{holds_matcher, is_matcher};
use super::report::{Report, TestResult};

/// What a new expectation holds, of the keys that the decision has.
const RECORDED: [&str; 9] = ["status", "destination", "cores", "mem", "gpus", "walltime", "error", "message", "answer"];

type Edit = (Range<usize>, String);

impl Suite {
    /// The suite's text with each failed test of its own `report` expecting what was decided. A `contains` or `matches`
    /// is kept as it is, so a test in which one does not hold still fails.
    pub fn updated(&self, report: &Report) -> Result<String, Vec<Diagnostic>> {
        let (text, results) = (self.file.text(), || self.tests.iter().zip(&report.tests));
        let needs_update = |test: &Test, found: &[Mismatch]| found.iter().any(|it| is_mendable(test, it));
        let failed: Vec<_> =
            results().enumerate().filter(|(_, (test, it))| needs_update(test, &it.mismatches)).collect();
        let mut edits: Vec<Edit> = failed.iter().flat_map(|(_, (test, it))| mend(text, test, it)).collect();
        edits.sort_by_key(|(bytes, _)| bytes.start);
        let (mut updated, mut copied) = (String::new(), 0);
        for (bytes, new) in edits {
            // An edit that overlaps the one before it is left out, and found out below.
            if let Some(between) = text.get(copied..bytes.start) {
                updated.extend([between, &with_line_ends_of(text, &new)]);
                copied = bytes.end;
            }
        }
        updated += &text[copied..];
        let after = SourceFile::new(self.file.name.clone(), &updated);
        let Some((_, (first, _))) = failed.first() else { return Ok(updated) };
        let refuse = |test: &Test, reason: &dyn fmt::Display| {
            let help = "write out the anchors and aliases in its `expect`, or change it yourself";
            refusal(&self.file, test.node.span, &format!("this test cannot be updated: {reason}"), help)
        };
        let meant: Vec<String> = failed.iter().map(|(index, _)| format!("tests.{index}.expect")).collect();
        Rewrite::Values { before: &self.file, after: &after, meant: &meant }
            .check()
            .map_err(|it| refuse(first, &it))?;
        let again = Suite::read(after).map_err(|_| refuse(first, &"the result would not be a suite"))?;
        for (index, (test, result)) in &failed {
            let still_fails = |new| needs_update(new, &mismatches(new, &result.decision, &self.file));
            if again.tests.get(*index).is_none_or(still_fails) {
                return Err(refuse(test, &"it would still fail"));
            }
        }
        Ok(updated)
    }
}

/// The suite's text with one more test, which expects `decision`. Blank text starts a suite that names `rules`.
pub fn append(
    suite: &SourceFile,
    rules: &[Str],
    name: &str,
    job: &Job,
    decision: &Decision,
) -> Result<String, Vec<Diagnostic>> {
    let text = suite.text();
    let test = [("name", name.into()), ("job", job.to_data()), ("expect", recorded(decision, None))];
    let item = |indent: usize| {
        let lines = block(&Data::map(test.clone()), indent + 2);
        format!("\n{}- {}", " ".repeat(indent), lines.trim_start())
    };
    if text.trim().is_empty() {
        let rules = Data::list(rules.iter().cloned().map(Data::Str));
        return Ok(format!("version: {VERSION}\nrules: {}\ntests:{}\n", flow(&rules), item(2)));
    }
    let before = Suite::read(suite.clone())?.tests;
    let document = yaml::parse(suite, 0).ok().flatten();
    let list = document.as_ref().and_then(|document| document.get("tests")).filter(|list| list.style == Style::Block);
    let appended = list.map(|list| {
        let line = &text[line_start(text, list.span.start as usize)..];
        let (indent, end) = (line.len() - line.trim_start().len(), end_of_block(text, list.span.start as usize));
        [&text[..end], &with_line_ends_of(text, &item(indent)), &text[end..]].concat()
    });
    let has_grown = |text: &String| {
        let (after, meant) = (SourceFile::new("", text), [format!("tests.{}", before.len())]);
        Rewrite::Values { before: suite, after: &after, meant: &meant }.check().is_ok()
            && Suite::read(after).is_ok_and(|it| it.tests.len() > before.len())
    };
    let help = "write `tests:` as a list with a `- ` before each test";
    appended.filter(has_grown).ok_or_else(|| refusal(suite, Span::default(), "cannot add a test to this suite", help))
}

fn refusal(file: &SourceFile, span: Span, message: &str, help: &str) -> Vec<Diagnostic> {
    vec![Problem::error("invalid-suite", span, message).help(help).locate(&Sources(vec![file.clone()]))]
}

/// Whether it can be put right without dropping a `contains` or `matches`. Another status replaces the whole `expect`.
fn is_mendable(test: &Test, mismatch: &Mismatch) -> bool {
    match (mismatch.value_span, test.expectation()) {
        (None, Some(whole)) => !holds_matcher(&whole.to_data()),
        _ => !holds_matcher(&mismatch.expected),
    }
}

/// Replaces the values that are wrong, or the whole expectation when the status is.
fn mend(text: &str, test: &Test, result: &TestResult) -> Vec<Edit> {
    let own = test.node.entry("expect").filter(|(key, _)| test.node.span.contains(key.span));
    let value_edit = |mismatch: &Mismatch| {
        let (key, bytes) = (&own?.0, mismatch.value_span?.bytes());
        let is_simple =
            !bytes.is_empty() && !text[bytes.clone()].contains('\n') && bytes.start >= key.span.end as usize;
        let is_on_its_keys_line = text[..bytes.start].trim_end_matches(' ').ends_with(':');
        (is_simple && is_on_its_keys_line).then(|| (bytes, flow(&mismatch.actual)))
    };
    if let Some(edits) = result.mismatches.iter().filter(|it| is_mendable(test, it)).map(value_edit).collect() {
        return edits;
    }
    let is_same_status = result.mismatches.iter().all(|mismatch| mismatch.value_span.is_some());
    let expect = recorded(&result.decision, test.expectation().filter(|_| is_same_status));
    let start = test.node.span.start as usize;
    let indent = start - line_start(text, start);
    vec![match (own, test.node.style) {
        (Some((key, old)), Style::Flow) => (key.span.to(old.span).bytes(), format!("expect: {}", flow(&expect))),
        (None, Style::Flow) => (start + 1..start + 1, format!("expect: {}, ", flow(&expect))),
        (Some((key, _)), _) => {
            let bytes = key.span.start as usize..end_of_block(text, key.span.start as usize);
            let comments = rewrite::comments(text, Some(&test.node)).into_iter();
            let comments = comments.filter(|(at, _)| bytes.contains(at)).map(|(_, comment)| comment);
            let comments: String = comments.map(|comment| format!("\n{}{comment}", " ".repeat(indent + 2))).collect();
            (bytes, format!("expect:{comments}{}", block(&expect, indent + 2)))
        }
        (None, _) => {
            let keys = test.node.as_map().unwrap_or_default().iter().map(|(key, _)| key.span.start as usize);
            let end = end_of_block(text, keys.max().unwrap_or(start));
            (end..end, block(&Data::map([("expect", expect)]), indent))
        }
    }]
}

/// The parts of a decision to expect: those that `old` names, or else the usual ones.
fn recorded(decision: &Decision, old: Option<&Node>) -> Data {
    let whole = document(decision);
    let usual =
        RECORDED.iter().filter_map(|key| Some((*key, whole.get(key).filter(|value| **value != Data::Null)?.clone())));
    old.map_or_else(|| Data::map(usual), |old| selected(&whole, &old.to_data()))
}

fn selected(actual: &Data, pattern: &Data) -> Data {
    if actual.as_map().is_none() && (is_matcher(pattern) || (pattern.as_list().is_some() && holds_matcher(pattern))) {
        return pattern.clone();
    }
    let Some(keys) = pattern.as_map().filter(|keys| !keys.is_empty()) else { return actual.clone() };
    let part = |key: &str| match actual {
        Data::List(variables) => variables.iter().rfind(|it| it.get("name") == Some(&key.into()))?.get("value"),
        _ => actual.get(key),
    };
    match actual {
        Data::List(_) | Data::Map(_) => {
            Data::map(keys.iter().map(|(key, inner)| (key.clone(), selected(part(key).unwrap_or(&Data::Null), inner))))
        }
        _ if holds_matcher(pattern) => pattern.clone(),
        _ => actual.clone(),
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// The end of the last line that belongs to the key, or to the run of list items, that starts at `at`.
fn end_of_block(text: &str, at: usize) -> usize {
    let (column, is_list) = (at - line_start(text, at), text[at..].starts_with('-'));
    let (mut end, mut start) = (at, at);
    for (index, line) in text[at..].split_inclusive('\n').enumerate() {
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        let belongs = indent > column || (indent == column && content.starts_with(if is_list { "-" } else { "}" }));
        if index == 0 || (belongs && !content.is_empty()) {
            end = start + line.trim_end_matches(['\r', '\n']).len();
        } else if !content.is_empty() && !content.starts_with('#') {
            break;
        }
        start += line.len();
    }
    end
}

fn with_line_ends_of(text: &str, new: &str) -> String {
    if text.contains("\r\n") { new.replace('\n', "\r\n") } else { new.to_owned() }
}
