//! Finds the patterns that match a tool id, role or email without trying each in turn.
//!
//! Nearly every key is a fixed start (in which `.` is any character) and a short tail. The starts go in a trie, so
//! only the tails of the few keys that share the subject's start are looked at.

use core::cell::OnceCell;

use crate::pattern::{self, Pattern, PatternError};
use crate::prelude::*;
use crate::value::{Outcome, Raised};

/// Stands for `.` in a start. No UTF-8 text holds this byte.
const ANY: u8 = 0xff;

#[derive(Default)]
pub(super) struct PatternIndex {
    anchored: Trie,
    /// Keys that begin with `.*`, by what follows that.
    floating: Trie,
    keys: Vec<IndexedKey>,
}

struct IndexedKey {
    position: u32,
    text: Str,
    /// Whether matching the start is all there is to it.
    is_only_a_start: bool,
    pattern: OnceCell<Result<Pattern, PatternError>>,
}

impl PatternIndex {
    pub fn insert(&mut self, key: &Str, position: u32) -> Result<(), PatternError> {
        let unanchored = key.strip_prefix('^').unwrap_or(key);
        let floating = unanchored.strip_prefix(".*").filter(|rest| !rest.starts_with(['?', '+', '*', '{']));
        let (mut start, tail) = split_start(floating.unwrap_or(unanchored));
        let is_only_a_start = matches!(tail.as_bytes(), [] | [b'.' | b'/' | b'_' | b'a'..=b'z', b'*']);
        if !is_only_a_start {
            pattern::check(key)?;
            if may_branch_at_top(tail) {
                start.clear();
            }
        }
        let trie = if floating.is_some() && !start.is_empty() { &mut self.floating } else { &mut self.anchored };
        trie.insert(&start, self.keys.len() as u32);
        self.keys.push(IndexedKey { position, text: key.clone(), is_only_a_start, pattern: OnceCell::new() });
        Ok(())
    }

    /// The positions of the keys that match, in order.
    pub fn matching(&self, subject: &str) -> Outcome<Vec<u32>> {
        let (mut found, mut pending) = (Vec::new(), Vec::new());
        self.anchored.collect(subject.as_bytes(), &mut pending, &mut found);
        if let Some(root) = self.floating.nodes.first() {
            let first_line = subject.find('\n').map_or(subject.len(), |newline| newline + 1);
            for (offset, first) in subject.bytes().enumerate().take(first_line) {
                if root.may_go_on_with(first) && subject.is_char_boundary(offset) {
                    self.floating.collect(&subject.as_bytes()[offset..], &mut pending, &mut found);
                }
                if found.len() > 4 * self.keys.len() {
                    found.sort_unstable();
                    found.dedup();
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        let mut kept = 0;
        for index in 0..found.len() {
            let key = &self.keys[found[index] as usize];
            found[kept] = key.position;
            kept += usize::from(key.is_only_a_start || key.matches(subject)?);
        }
        found.truncate(kept);
        Ok(found)
    }
}

impl IndexedKey {
    fn matches(&self, subject: &str) -> Outcome<bool> {
        match self.pattern.get_or_init(|| Pattern::new(&self.text)) {
            Ok(pattern) => pattern.matches_start(subject),
            Err(error) => Err(Raised::limit(format!("the pattern `{}` cannot be run: {}", self.text, error.message))),
        }
    }
}

/// The characters that every match must begin with, and the rest of the pattern.
fn split_start(key: &str) -> (Vec<u8>, &str) {
    let (mut start, mut at) = (Vec::with_capacity(key.len()), 0);
    let bytes = key.as_bytes();
    loop {
        let (byte, length) = match bytes[at..] {
            [b'.', ..] => (ANY, 1),
            [b'\\', escaped, ..] if escaped.is_ascii_punctuation() => (escaped, 2),
            [] | [b'\\' | b'*' | b'+' | b'?' | b'(' | b')' | b'[' | b'{' | b'|' | b'^' | b'$' | 0x80.., ..] => break,
            [byte, ..] => (byte, 1),
        };
        if matches!(bytes.get(at + length), Some(b'*' | b'+' | b'?' | b'{')) || bytes[at + length..].starts_with(b"(?#")
        {
            break;
        }
        start.push(byte);
        at += length;
    }
    (start, &key[at..])
}

/// Whether a `|` may stand outside every group, so that the start only belongs to the first branch.
fn may_branch_at_top(tail: &str) -> bool {
    if tail.contains(['[', '#']) {
        return tail.contains('|');
    }
    let (mut depth, mut bytes) = (0, tail.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'|' if depth == 0 => return true,
            _ => {}
        }
    }
    false
}

#[derive(Default)]
struct Trie {
    nodes: Vec<TrieNode>,
}

#[derive(Default)]
struct TrieNode {
    label: Vec<u8>,
    /// By the first byte of their labels.
    children: Vec<(u8, u32)>,
    keys: Vec<u32>,
}

impl TrieNode {
    fn may_go_on_with(&self, next: u8) -> bool {
        self.children.iter().any(|(first, _)| *first == next || *first == ANY)
    }

    /// What is left of `subject` after this node's label.
    fn consume<'a>(&self, mut subject: &'a [u8]) -> Option<&'a [u8]> {
        for byte in &self.label {
            let (first, rest) = subject.split_first()?;
            subject = match *byte {
                _ if first == byte => rest,
                ANY if *first != b'\n' => rest.get((first.leading_ones() as usize).saturating_sub(1)..)?,
                _ => return None,
            };
        }
        Some(subject)
    }
}

impl Trie {
    fn insert(&mut self, mut start: &[u8], key: u32) {
        if self.nodes.is_empty() {
            self.nodes.push(TrieNode::default());
        }
        let mut at = 0;
        loop {
            let next = self.nodes.len();
            let node = &mut self.nodes[at];
            let shared = node.label.iter().zip(start).take_while(|(left, right)| left == right).count();
            start = &start[shared..];
            if shared < node.label.len() {
                let label = node.label.split_off(shared);
                let children = core::mem::replace(&mut node.children, vec![(label[0], next as u32)]);
                let lower = TrieNode { label, children, keys: core::mem::take(&mut node.keys) };
                self.nodes.push(lower);
            }
            let next = self.nodes.len();
            let node = &mut self.nodes[at];
            let Some(first) = start.first() else { return node.keys.push(key) };
            if let Some((_, child)) = node.children.iter().find(|(byte, _)| byte == first) {
                at = *child as usize;
                continue;
            }
            node.children.push((*first, next as u32));
            return self.nodes.push(TrieNode { label: start.to_vec(), children: Vec::new(), keys: vec![key] });
        }
    }

    /// Adds the keys whose start `subject` begins with. `pending` is scratch space.
    fn collect<'a>(&self, subject: &'a [u8], pending: &mut Vec<(u32, &'a [u8])>, found: &mut Vec<u32>) {
        pending.extend((!self.nodes.is_empty()).then_some((0, subject)));
        while let Some((at, subject)) = pending.pop() {
            let node = &self.nodes[at as usize];
            let Some(rest) = node.consume(subject) else { continue };
            found.extend_from_slice(&node.keys);
            let children = node.children.iter().filter(|(first, _)| *first == ANY || rest.first() == Some(first));
            pending.extend(children.map(|(_, child)| (*child, rest)));
        }
    }
}
