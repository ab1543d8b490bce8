//! Writes a parsed pattern in fancy-regex's syntax.
//!
//! Each class is written out as the characters that it accepts among ASCII and the rest of the subject's alphabet.
//! That gives Python's meaning to classes and letter case, keeps the automata small, and needs no Unicode tables.

use core::fmt::Write;

use super::syntax::{Greed, GroupKind, Kind, Node, flags, in_category, width};
use crate::prelude::*;

/// What a translation has to know of the text that it will be run on.
#[derive(Clone, Default, PartialEq)]
pub struct Alphabet {
    /// The characters beyond ASCII, in order.
    pub extra: Vec<char>,
    /// Only then does `$` need a look-ahead, and with it the backtracking engine.
    ends_with_newline: bool,
}

impl Alphabet {
    pub fn of(text: &str) -> Self {
        let mut extra: Vec<char> =
            if text.is_ascii() { Vec::new() } else { text.chars().filter(|found| !found.is_ascii()).collect() };
        extra.sort_unstable();
        extra.dedup();
        Self { extra, ends_with_newline: text.ends_with('\n') }
    }

    pub fn translate(&self, nodes: &[Node], out: &mut String) {
        for node in nodes {
            self.node(node, out);
        }
    }

    fn node(&self, node: &Node, out: &mut String) {
        let multiline = node.flags & flags::MULTILINE != 0;
        let ignores_case = node.flags & flags::IGNORE_CASE != 0;
        match &node.kind {
            Kind::Literal(letter) if !ignores_case => character(*letter, out),
            Kind::Literal(_) | Kind::Any | Kind::Set { .. } => self.class(&|found| node.accepts(found), out),
            Kind::Start if multiline => out.push_str("(?m:^)"),
            Kind::End if multiline => out.push_str("(?m:$)"),
            Kind::End if self.ends_with_newline => out.push_str(r"(?=\n?\z)"),
            Kind::Start | Kind::TextStart => out.push_str(r"\A"),
            Kind::End | Kind::TextEnd => out.push_str(r"\z"),
            Kind::Boundary(wanted) => {
                let mut word = String::new();
                self.class(&|found| in_category('w', found, node.flags), &mut word);
                // Python's `\B` does not match in empty text.
                let form = if *wanted { "(?:(?<=W)(?!W)|(?<!W)(?=W))" } else { r"(?:(?<=W)(?=W)|(?<!W)(?!W|\A\z))" };
                out.push_str(&form.replace('W', &word));
            }
            Kind::Group(kind, body) => {
                out.push_str(opening(*kind));
                self.translate(body, out);
                out.push(')');
            }
            Kind::Either(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "|" });
                    self.translate(branch, out);
                }
            }
            Kind::Repeat { least, most, greed, body } => self.repeat(body, *least, *most, *greed, out),
            Kind::Backreference(group) => {
                let _ = write!(out, r"(?{}:\{group})", if ignores_case { "i" } else { "" });
            }
            Kind::Conditional { group, yes, no } => {
                let _ = write!(out, "(?({group})");
                self.translate(yes, out);
                out.push('|');
                self.translate(no, out);
                out.push(')');
            }
        }
    }

    fn repeat(&self, body: &Node, least: u32, most: Option<u32>, greed: Greed, out: &mut String) {
        // fancy-regex refuses to repeat what has no width; once is as good as many times.
        if width(core::slice::from_ref(body), &[]).1 == 0 {
            let (before, after) = match greed {
                _ if least > 0 => ("", ""),
                _ if most == Some(0) => ("(?:|(?!)", ")"),
                Greed::Lazy => ("(?:|", ")"),
                _ => ("(?:", "|)"),
            };
            out.push_str(before);
            self.node(body, out);
            return out.push_str(after);
        }
        self.node(body, out);
        let _ = match most {
            Some(most) => write!(out, "{{{least},{most}}}"),
            None => write!(out, "{{{least},}}"),
        };
        out.push_str(["", "?", "+"][greed as usize]);
    }

    fn class(&self, accepts: &dyn Fn(char) -> bool, out: &mut String) {
        let mut alphabet = ('\0'..='\x7f').chain(self.extra.iter().copied());
        out.push('[');
        let empty = out.len();
        while let Some(first) = alphabet.find(|found| accepts(*found)) {
            character(first, out);
            if let Some(last) = alphabet.by_ref().take_while(|found| accepts(*found)).last() {
                out.push('-');
                character(last, out);
            }
        }
        if out.len() == empty {
            let absent = ('\u{80}'..=char::MAX).find(|found| self.extra.binary_search(found).is_err());
            character(absent.unwrap_or(char::MAX), out);
        }
        out.push(']');
    }
}

fn character(letter: char, out: &mut String) {
    if letter.is_ascii_alphanumeric() {
        out.push(letter);
    } else {
        let _ = write!(out, "\\x{{{:x}}}", u32::from(letter));
    }
}

fn opening(kind: GroupKind) -> &'static str {
    match kind {
        GroupKind::Capturing(_) => "(",
        GroupKind::Plain => "(?:",
        GroupKind::Atomic => "(?>",
        GroupKind::Look { behind: false, negated: false } => "(?=",
        GroupKind::Look { behind: false, negated: true } => "(?!",
        GroupKind::Look { behind: true, negated: false } => "(?<=",
        GroupKind::Look { behind: true, negated: true } => "(?<!",
    }
}
