//! Compares a decision with the parts of it that a test expects.

use core::fmt;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_base::source::yaml::{Content, Node};
use allot_base::source::{Place, SourceFile, Span};
use allot_engine::decide::Decision;
use serde::{Deserialize, Serialize};

use super::definition::Test;
use super::matcher::{self, is_matcher};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mismatch {
    /// Such as `cores` or `env.THREADS`.
    pub key: String,
    pub expected: Data,
    /// Null if the decision has no such key.
    pub actual: Data,
    pub place: Place,
    /// The expected value, if putting the actual one in its place would mend the test.
    #[serde(skip)]
    pub(super) value_span: Option<Span>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let shown = |data: &Data| if *data == Data::Null { "nothing".to_owned() } else { data.to_string() };
        match self.key.as_str() {
            "expect" => out.write_str("the test expects nothing yet; fill in `expect`, or let `--update` do it"),
            key if is_matcher(&self.expected) => {
                let wish = |(verb, wanted): &(Str, Data)| {
                    format!("{} {wanted}", if verb == "contains" { "contain" } else { "match" })
                };
                let wishes: Vec<String> = self.expected.as_map().unwrap_or_default().iter().map(wish).collect();
                write!(out, "{key}: expected it to {}, got {}", wishes.join(" and "), shown(&self.actual))
            }
            "message" => write!(out, "message: expected it to hold {}, got {}", self.expected, shown(&self.actual)),
            key => write!(out, "{key}: expected {}, got {}", shown(&self.expected), shown(&self.actual)),
        }
    }
}

/// The decision as tests see it: its message without the place, and its warnings by code.
pub(super) fn document(decision: &Decision) -> Data {
    let whole = Data::of(decision);
    let kept = whole.as_map().unwrap_or_default().iter().filter(|(key, _)| key != "warnings");
    let entries = kept.map(|(key, value)| match decision.reason() {
        Some(reason) if key == "message" => (key.clone(), reason.gist().trim().into()),
        _ => (key.clone(), value.clone()),
    });
    let codes = Data::list(decision.warnings.iter().map(|warning| Data::Str(warning.code.clone())));
    Data::map(entries.chain([("warnings".into(), codes)]))
}

pub(super) fn mismatches(test: &Test, decision: &Decision, file: &SourceFile) -> Vec<Mismatch> {
    let (actual, mut found) = (document(decision), Vec::new());
    let whole = |key: &str, expected: Data, span: Span| Mismatch {
        key: key.into(),
        expected,
        actual: decision.status().into(),
        place: file.place(span.bytes()),
        value_span: None,
    };
    let Some(expect) = test.expectation() else { return vec![whole("expect", Data::Null, test.node.span)] };
    // `gpus: null` must not pass just because the job was refused.
    let is_about_a_reason = ["message", "error", "answer"].iter().any(|key| expect.get(key).is_some());
    let status = expect.get("status");
    let expected = status.and_then(Node::as_str).or((!is_about_a_reason).then_some("ok"));
    if let Some(expected) = expected.filter(|expected| *expected != decision.status()) {
        return vec![whole("status", expected.into(), status.unwrap_or(expect).span)];
    }
    compare("", expect, &actual, &mut |key, node, actual| {
        let (expected, place) = (node.to_data(), file.place(node.span.bytes()));
        found.push(Mismatch { key: key.into(), expected, actual: actual.clone(), place, value_span: Some(node.span) });
    });
    found
}

/// A mapping is compared by the keys that are expected, and a list as a whole.
fn compare(path: &str, expected: &Node, actual: &Data, differs: &mut dyn FnMut(&str, &Node, &Data)) {
    match (&expected.content, actual) {
        (Content::Map(_), Data::List(items)) if path == "env" => {
            let variables =
                items.iter().filter_map(|item| Some((item.get("name")?.as_str()?, item.get("value")?.clone())));
            compare(path, expected, &Data::map(variables), differs);
        }
        // In a mapping, `contains` and `matches` are keys like any other.
        (Content::Map(_), _) if actual.as_map().is_none() && is_matcher(&expected.to_data()) => {
            if !matcher::holds(expected, actual, &is_item) {
                differs(path, expected, actual);
            }
        }
        (Content::Map(entries), Data::Map(found)) if !entries.is_empty() || found.is_empty() => {
            for (key, value) in entries.iter() {
                let key = key.key_text();
                let path = if path.is_empty() { key.to_string() } else { format!("{path}.{key}") };
                compare(&path, value, actual.get(&key).unwrap_or(&Data::Null), differs);
            }
        }
        (Content::List(items), Data::List(found)) if items.len() == found.len() => {
            if !items.iter().zip(found.iter()).all(|(item, found)| is_item(item, found)) {
                differs(path, expected, actual);
            }
        }
        (Content::Scalar(value), _) if is_same(path, value, actual) => {}
        _ => differs(path, expected, actual),
    }
}

fn is_item(expected: &Node, actual: &Data) -> bool {
    let mut is_same = true;
    compare("[]", expected, actual, &mut |_, _, _| is_same = false);
    is_same
}

fn is_same(path: &str, expected: &Data, actual: &Data) -> bool {
    let amount = match (path, expected.as_str()) {
        ("mem", Some(text)) => quantity::gib(text).ok(),
        ("walltime", Some(text)) => quantity::seconds(text).ok(),
        _ => expected.as_f64(),
    };
    match (expected, actual, amount.zip(actual.as_f64())) {
        // `mem: 11.4` is right for `cores * 3.8`, whatever the last bit says.
        (.., Some((expected, actual))) => (expected - actual).abs() <= expected.abs() * 1e-14,
        (Data::Str(part), Data::Str(text), _) if path == "message" => text.contains(part.trim()),
        // Templates make text of every number in `env` and `params`.
        (Data::Int(_) | Data::Float(_), Data::Str(text), _) => expected.to_string() == *text,
        _ => expected == actual,
    }
}
