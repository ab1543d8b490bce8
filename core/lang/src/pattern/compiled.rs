//! A pattern that has been parsed, and is compiled when it is first matched.

use core::cell::OnceCell;

use allot_base::prelude::*;

use super::error::PatternError;
use super::parse::parse;
use super::program;
use super::syntax::{Kind, Node, Parsed};
use crate::value::Outcome;

/// A valid pattern. It is compiled when that is first needed.
pub struct Pattern {
    pub(super) text: Str,
    pub(super) parsed: Parsed,
    /// Whether it has only single characters and `.*`, perhaps between `^` and `$`.
    is_glob: bool,
    pub(super) program: OnceCell<program::Program>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, PatternError> {
        Self::with_flags(pattern, 0)
    }

    pub fn with_flags(pattern: &str, flags: u32) -> Result<Self, PatternError> {
        let parsed = parse(pattern, flags)?;
        let is_glob = unanchored(&parsed.nodes).0.iter().all(|node| node.is_one_character() || node.is_wildcard());
        Ok(Self { text: pattern.into(), parsed, is_glob, program: OnceCell::new() })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn parsed(&self) -> &Parsed {
        &self.parsed
    }

    /// Python's `re.match`. It fails only on a limit.
    pub fn matches_start(&self, text: &str) -> Outcome<bool> {
        const LONGEST_FOR_GLOB: usize = 1000;
        if self.is_glob && text.len() <= LONGEST_FOR_GLOB && text.is_ascii() && !text.contains('\n') {
            return Ok(glob_matches(&self.parsed.nodes, text.as_bytes()));
        }
        self.backtracking_match(text)
    }
}

/// The parts between a leading `^` and a final `$`, and whether there is such a `$`.
fn unanchored(nodes: &[Node]) -> (&[Node], bool) {
    let nodes = match nodes {
        [Node { kind: Kind::Start | Kind::TextStart, .. }, rest @ ..] => rest,
        _ => nodes,
    };
    match nodes {
        [rest @ .., Node { kind: Kind::End | Kind::TextEnd, .. }] => (rest, true),
        _ => (nodes, false),
    }
}

/// Taking the earliest place for each stretch between wildcards never loses a match, so this needs no backtracking.
fn glob_matches(nodes: &[Node], mut text: &[u8]) -> bool {
    let (nodes, to_end) = unanchored(nodes);
    let mut stretches = nodes.split(Node::is_wildcard).enumerate().peekable();
    while let Some((index, stretch)) = stretches.next() {
        let Some(slack) = text.len().checked_sub(stretch.len()) else { return false };
        let earliest = if to_end && stretches.peek().is_none() { slack } else { 0 };
        let latest = if index == 0 { 0 } else { slack };
        let fits = |at: &usize| stretch.iter().zip(&text[*at..]).all(|(node, byte)| node.accepts(char::from(*byte)));
        let Some(at) = (earliest..=latest).find(fits) else { return false };
        text = &text[at + stretch.len()..];
    }
    true
}
