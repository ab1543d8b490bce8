//! The parsed form of a pattern, and what each one-character part of it accepts.

use core::ops::Range;

use allot_base::prelude::*;

/// Python's flag values, as `re.IGNORECASE` and the rest.
pub mod flags {
    pub const IGNORE_CASE: u32 = 2;
    pub const LOCALE: u32 = 4;
    pub const MULTILINE: u32 = 8;
    pub const DOT_ALL: u32 = 16;
    pub const UNICODE: u32 = 32;
    pub const VERBOSE: u32 = 64;
    pub const ASCII: u32 = 256;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parsed {
    /// The parts in order. A pattern with a `|` at its top level is one [`Kind::Either`].
    pub nodes: Vec<Node>,
    /// The number of capturing groups.
    pub groups: usize,
    pub names: Vec<(Str, usize)>,
    /// The flags that were given, and those written at the start.
    pub flags: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    /// Bytes of the pattern's text.
    pub range: Range<usize>,
    /// The flags in force here.
    pub flags: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Literal(char),
    /// `.`
    Any,
    /// `[...]`, or a category such as `\d` alone.
    Set {
        negated: bool,
        members: Vec<Member>,
    },
    /// `^`
    Start,
    /// `$`
    End,
    /// `\A`
    TextStart,
    /// `\Z`
    TextEnd,
    /// `\b`, or `\B` when false.
    Boundary(bool),
    Group(GroupKind, Vec<Node>),
    Either(Vec<Vec<Node>>),
    Repeat {
        least: u32,
        most: Option<u32>,
        greed: Greed,
        body: Box<Node>,
    },
    Backreference(usize),
    Conditional {
        group: usize,
        yes: Vec<Node>,
        no: Vec<Node>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GroupKind {
    Capturing(usize),
    Plain,
    Atomic,
    Look { behind: bool, negated: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Member {
    /// Code points, both ends included.
    Range(u32, u32),
    /// The letter of `\d`, `\D`, `\s`, `\S`, `\w` or `\W`.
    Category(char),
}

impl Node {
    pub fn is_one_character(&self) -> bool {
        matches!(self.kind, Kind::Literal(_) | Kind::Any | Kind::Set { .. })
    }

    /// Whether this is `.*`.
    pub fn is_wildcard(&self) -> bool {
        matches!(&self.kind, Kind::Repeat { least: 0, most: None, greed: Greed::Greedy | Greed::Lazy, body }
            if body.kind == Kind::Any)
    }

    /// Whether a one-character part matches `found`.
    #[inline]
    pub fn accepts(&self, found: char) -> bool {
        match &self.kind {
            Kind::Literal(wanted) => *wanted == found || self.fold(*wanted) == self.fold(found),
            Kind::Any => found != '\n' || self.flags & flags::DOT_ALL != 0,
            Kind::Set { negated, members } => members.iter().any(|member| self.holds(*member, found)) != *negated,
            _ => false,
        }
    }

    fn holds(&self, member: Member, found: char) -> bool {
        match member {
            Member::Category(letter) => in_category(letter, found, self.flags),
            Member::Range(first, last) => {
                let folded = self.fold(found);
                let upper = if self.folds(found) { single(folded, folded.to_uppercase()) } else { found };
                [found, folded, upper].iter().any(|form| (first..=last).contains(&u32::from(*form)))
            }
        }
    }

    fn folds(&self, letter: char) -> bool {
        self.flags & flags::IGNORE_CASE != 0 && (letter.is_ascii() || self.flags & flags::ASCII == 0)
    }

    fn fold(&self, letter: char) -> char {
        if self.folds(letter) { lower(single(letter, letter.to_uppercase())) } else { letter }
    }
}

pub(super) fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

fn single(original: char, mut mapped: impl ExactSizeIterator<Item = char>) -> char {
    if mapped.len() == 1 { mapped.next().unwrap_or(original) } else { original }
}

pub(super) fn in_category(letter: char, found: char, flags: u32) -> bool {
    let ascii_only = flags & flags::ASCII != 0;
    let holds = match letter.to_ascii_lowercase() {
        _ if ascii_only && !found.is_ascii() => false,
        'd' => is_decimal(found),
        's' => found.is_whitespace() || (!ascii_only && ('\x1c'..='\x1f').contains(&found)),
        _ => found == '_' || found.is_alphanumeric(),
    };
    holds != letter.is_ascii_uppercase()
}

fn is_decimal(found: char) -> bool {
    /// The zero of each script's ten digits in the Basic Multilingual Plane.
    const ZEROS: [u16; 37] = [
        0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0,
        0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620,
        0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
    ];
    found.is_numeric() && ZEROS.iter().any(|zero| u32::from(found).wrapping_sub(u32::from(*zero)) < 10)
}

/// The fewest and the most characters that a sequence can match, given the same for each closed group.
pub(super) fn width(nodes: &[Node], groups: &[Option<(u64, u64)>]) -> (u64, u64) {
    let either = |a: (u64, u64), b: (u64, u64)| (a.0.min(b.0), a.1.max(b.1));
    let widths = nodes.iter().map(|node| match &node.kind {
        Kind::Literal(_) | Kind::Any | Kind::Set { .. } => (1, 1),
        Kind::Group(GroupKind::Look { .. }, _) => (0, 0),
        Kind::Group(_, body) => width(body, groups),
        Kind::Either(branches) => branches.iter().map(|branch| width(branch, groups)).fold((u64::MAX, 0), either),
        Kind::Repeat { least, most, body, .. } => {
            let (shortest, longest) = width(core::slice::from_ref(body), groups);
            (shortest.saturating_mul((*least).into()), longest.saturating_mul(most.map_or(u64::MAX, u64::from)))
        }
        Kind::Backreference(group) => groups.get(group - 1).copied().flatten().unwrap_or((0, u64::MAX)),
        Kind::Conditional { yes, no, .. } => either(width(yes, groups), width(no, groups)),
        _ => (0, 0),
    });
    widths.fold((0, 0), |sum, next| (sum.0.saturating_add(next.0), sum.1.saturating_add(next.1)))
}
