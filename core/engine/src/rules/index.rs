//! Finds the patterns that match a tool id, role or email without trying each in turn.
//!
//! Nearly every key is a fixed start (in which `.` is any character) and a short tail. The starts go in a trie, so
//! only the tails of the few keys that share the subject's start are looked at.

use core::cell::OnceCell;

use allot_base::prelude::*;
use allot_lang::pattern::{self, Pattern, PatternError};
use allot_lang::value::{Outcome, Raised};

/// Stands for `.` in a start. No UTF-8 text holds this byte.
const ANY: u8 = 0xff;

#[derive(Default)]
pub(super) struct PatternIndex {
    anchored: Trie,
    /// Keys that begin with `.*`, by what follows that.
    floating: Trie,
    openings: Openings,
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
        let is_floating = floating.is_some() && !start.is_empty();
        if is_floating {
            self.openings.insert(&start);
        }
        let trie = if is_floating { &mut self.floating } else { &mut self.anchored };
        trie.insert(&start, self.keys.len() as u32);
        self.keys.push(IndexedKey { position, text: key.clone(), is_only_a_start, pattern: OnceCell::new() });
        Ok(())
    }

    /// The positions of the keys that match, in order.
    pub fn matching(&self, subject: &str) -> Outcome<Vec<u32>> {
        let (mut found, mut pending) = (Vec::new(), Vec::new());
        self.anchored.collect(subject.as_bytes(), &mut pending, &mut found);
        if !self.floating.nodes.is_empty() {
            let first_line = subject.find('\n').map_or(subject.len(), |newline| newline + 1);
            for offset in 0..first_line {
                let rest = &subject.as_bytes()[offset..];
                if !self.openings.may_begin(rest) || !subject.is_char_boundary(offset) {
                    continue;
                }
                self.floating.collect(rest, &mut pending, &mut found);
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

/// A filter on the first three bytes of the floating starts, which rules out nearly every offset of a subject.
#[derive(Default)]
struct Openings {
    bits: Vec<u64>,
    /// Some start is too short or too wild for the filter.
    admits_all: bool,
}

impl Openings {
    const BITS: usize = 1 << 12;

    fn bit([first, second, third]: [u8; 3]) -> usize {
        (u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9e37_79b1) >> 20) as usize
    }

    fn insert(&mut self, start: &[u8]) {
        self.bits.resize(Self::BITS / 64, 0);
        match start.first_chunk().filter(|opening| !opening.contains(&ANY)).copied().map(Self::bit) {
            Some(bit) => self.bits[bit / 64] |= 1 << (bit % 64),
            None => self.admits_all = true,
        }
    }

    #[inline]
    fn may_begin(&self, text: &[u8]) -> bool {
        self.admits_all
            || text.first_chunk().copied().map(Self::bit).is_some_and(|bit| self.bits[bit / 64] >> (bit % 64) & 1 == 1)
    }
}

#[derive(Default)]
struct Trie {
    nodes: Vec<TrieNode>,
}

#[derive(Default)]
struct TrieNode {
    label: Vec<u8>,
    /// Sorted by the first byte of their labels.
    children: Vec<(u8, u32)>,
    keys: Vec<u32>,
}

impl TrieNode {
    /// What is left of `subject` after this node's label.
    fn consume<'a>(&self, mut subject: &'a [u8]) -> Option<&'a [u8]> {
        let mut label = &self.label[..];
        // Eight ASCII characters at a time. In a label, only `ANY` has its top bit set.
        while let Some(((wanted, later), (found, rest))) = label.split_first_chunk().zip(subject.split_first_chunk()) {
            const TOP_BITS: u64 = 0x8080_8080_8080_8080;
            let (wanted, found) = (u64::from_ne_bytes(*wanted), u64::from_ne_bytes(*found));
            let wild = ((wanted & TOP_BITS) >> 7) * 0xff;
            // Under `ANY`, only bytes from 0x20 to 0x7f are sure to be one character and no newline.
            let unsure = (found | !((found | TOP_BITS) - 0x2020_2020_2020_2020)) & TOP_BITS;
            if unsure & wild != 0 {
                break;
            }
            if (wanted ^ found) & !wild != 0 {
                return None;
            }
            (label, subject) = (later, rest);
        }
        for byte in label {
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
            match node.children.binary_search_by_key(first, |(byte, _)| *byte) {
                Ok(position) => at = node.children[position].1 as usize,
                Err(position) => {
                    node.children.insert(position, (*first, next as u32));
                    return self.nodes.push(TrieNode { label: start.to_vec(), children: Vec::new(), keys: vec![key] });
                }
            }
        }
    }

    /// Adds the keys whose start `subject` begins with. `pending` is scratch space.
    fn collect<'a>(&self, subject: &'a [u8], pending: &mut Vec<(u32, &'a [u8])>, found: &mut Vec<u32>) {
        pending.extend((!self.nodes.is_empty()).then_some((0, subject)));
        while let Some((at, subject)) = pending.pop() {
            let node = &self.nodes[at as usize];
            let Some(rest) = node.consume(subject) else { continue };
            found.extend_from_slice(&node.keys);
            let Some(next) = rest.first() else { continue };
            let exact = node.children.binary_search_by_key(next, |(first, _)| *first).ok().map(|at| &node.children[at]);
            for (_, child) in exact.into_iter().chain(node.children.last().filter(|(first, _)| *first == ANY)) {
                pending.push((*child, rest));
            }
        }
    }
}
