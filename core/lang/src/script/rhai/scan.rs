//! Finds where Rhai's tokens end and which brackets belong together. Rhai's parser only says where things start.

use core::ops::Range;

use allot_base::prelude::*;

use crate::script::program::CompileError;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Opens,
    Closes,
}

/// The tokens of some code, without comments. An operator of several characters is several tokens.
pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The open brackets, and the `` ` `` of each open string.
    open: Vec<u8>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, open: Vec::new() }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn advance(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn skip_while(&mut self, wanted: fn(char) -> bool) {
        self.at = self.text.len() - self.rest().trim_start_matches(wanted).len();
    }

    fn skip_space(&mut self) {
        let mut comments = 0;
        while !self.rest().is_empty() {
            if self.eat("/*") {
                comments += 1;
            } else if comments > 0 && self.eat("*/") {
                comments -= 1;
            } else if comments > 0 || self.rest().starts_with(char::is_whitespace) {
                self.advance();
            } else if self.eat("//") {
                self.skip_while(|letter| letter != '\n');
            } else {
                break;
            }
        }
    }

    /// Inside a `` ` `` string: a stretch of text, the start of a `${` block, or the end.
    fn interpolated(&mut self) -> Role {
        if self.eat("${") {
            self.open.push(b'{');
            return Role::Opens;
        }
        if !self.rest().starts_with("``") && self.eat("`") {
            self.open.pop();
            return Role::Closes;
        }
        loop {
            if !self.eat("``") && !self.eat("\\${") {
                if self.rest().is_empty() || self.rest().starts_with('`') || self.rest().starts_with("${") {
                    return Role::Plain;
                }
                self.advance();
            }
        }
    }

    fn quoted(&mut self, quote: &str) {
        while !self.rest().is_empty() && (!self.eat(quote) || (quote == "\"" && self.eat(quote))) {
            self.eat("\\");
            self.advance();
        }
    }

    fn token(&mut self, first: char) -> Role {
        let is_word = |letter: char| letter == '_' || letter.is_alphanumeric();
        let hashes = &self.rest()[..self.rest().len() - self.rest().trim_start_matches('#').len()];
        let start = self.at;
        self.advance();
        match first {
            '#' if self.text[start + hashes.len()..].starts_with('"') => {
                self.at = start + hashes.len() + 1;
                self.at +=
                    self.rest().find(&format!("\"{hashes}")).map_or(self.rest().len(), |at| at + 1 + hashes.len());
            }
            '#' | '?' if !self.eat(if first == '#' { "{" } else { "[" }) => {}
            '(' | '[' | '{' | '`' | '#' | '?' => {
                self.open.push(first as u8);
                return Role::Opens;
            }
            ')' | ']' | '}' if self.open.pop().is_some() => return Role::Closes,
            '"' => self.quoted("\""),
            '\'' => self.quoted("'"),
            '0'..='9' => {
                self.skip_while(is_word);
                let after_dot = self.rest().strip_prefix('.');
                if after_dot
                    .is_some_and(|rest| !rest.starts_with(|next: char| next.is_alphabetic() || "._".contains(next)))
                {
                    self.at += 1;
                    self.skip_while(is_word);
                }
                let written = &self.text[start..self.at];
                if written.ends_with(['e', 'E']) && !written.contains(['x', 'X']) && (self.eat("-") || self.eat("+")) {
                    self.skip_while(is_word);
                }
            }
            _ if is_word(first) => self.skip_while(is_word),
            _ => {}
        }
        Role::Plain
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Range<usize>, Role);

    fn next(&mut self) -> Option<Self::Item> {
        let in_text = self.open.last() == Some(&b'`');
        if !in_text {
            self.skip_space();
        }
        let (start, first) = (self.at, self.rest().chars().next()?);
        let role = if in_text { self.interpolated() } else { self.token(first) };
        Some((start..self.at, role))
    }
}

/// Code with the places of its lines.
pub struct Lines {
    pub text: String,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let starts = core::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, starts }
    }

    pub fn offset(&self, position: rhai::Position) -> Option<u32> {
        let start = self.starts.get(position.line()? - 1).copied().unwrap_or(self.text.len());
        let (line, column) = (&self.text[start..], position.position().map_or(0, |column| column - 1));
        let in_bytes = match line.get(..column) {
            Some(before) if before.is_ascii() => column,
            _ => line.char_indices().nth(column).map_or(line.len(), |(at, _)| at),
        };
        Some((start + in_bytes) as u32)
    }
}

pub struct Tokens {
    pub lines: Lines,
    /// Each token, and the index of its partner: itself, unless it is a bracket.
    all: Vec<(Range<u32>, usize)>,
}

impl Tokens {
    pub fn new(text: &str) -> Self {
        let (mut all, mut open) = (Vec::<(Range<u32>, usize)>::new(), Vec::new());
        for (index, (range, role)) in Scanner::new(text).enumerate() {
            let partner = if role == Role::Closes { open.pop().unwrap_or(index) } else { index };
            all.push((range.start as u32..range.end as u32, partner));
            all[partner].1 = index;
            open.extend((role == Role::Opens).then_some(index));
        }
        Self { lines: Lines::new(text.into()), all }
    }

    pub fn text(&self, range: &Range<u32>) -> &str {
        self.lines.text.get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    fn index_from(&self, offset: u32) -> usize {
        self.all.partition_point(|(range, _)| range.end <= offset)
    }

    /// The token at an offset, or else the next, or else the last.
    pub fn from(&self, offset: u32) -> Range<u32> {
        self.all.get(self.index_from(offset)).or(self.all.last()).map_or(0..0, |(range, _)| range.clone())
    }

    pub fn at(&self, position: rhai::Position) -> Option<Range<u32>> {
        self.lines.offset(position).map(|offset| self.from(offset))
    }

    /// Grows a range until it holds the partner of each bracket in it.
    pub fn balanced(&self, mut range: Range<u32>) -> Range<u32> {
        let end = range.end;
        for (_, partner) in self.all[self.index_from(range.start)..].iter().take_while(|(token, _)| token.start < end) {
            let partner = &self.all[*partner].0;
            range = range.start.min(partner.start)..range.end.max(partner.end);
        }
        range
    }
}

pub(super) fn syntax_error(message: impl Into<String>, range: Range<u32>) -> CompileError {
    CompileError { class: "SyntaxError", message: message.into(), help: None, range }
}
