//! Splits lines into cells, and finds columns by name.

use core::ops::Range;

use crate::prelude::*;

/// A space stands for any run of spaces.
pub(super) const SEPARATORS: [u8; 5] = *b"\t|;, ";

/// One line's cells, trimmed and unquoted. Its buffers serve line after line.
#[derive(Default)]
pub(super) struct Cells {
    text: String,
    ranges: Vec<Range<usize>>,
}

impl Cells {
    /// Returns false if a quote is left open, in which case it is read as an ordinary character.
    pub fn split(&mut self, line: &str, separator: u8) -> bool {
        self.text.clear();
        self.ranges.clear();
        self.text.push_str(line);
        let bytes = line.as_bytes();
        let is_padding = |byte: &&u8| **byte == b' ' || (**byte == b'\t' && separator != b'\t');
        let (mut start, mut is_closed) = (0, true);
        while start <= bytes.len() {
            start += bytes[start..].iter().take_while(is_padding).count();
            if separator == b' ' && start == bytes.len() {
                break;
            }
            let closing = (bytes.get(start) == Some(&b'"')).then(|| closing_quote(bytes, start + 1));
            is_closed &= closing != Some(None);
            let from = closing.flatten().unwrap_or(start);
            let end = bytes[from..].iter().position(|byte| *byte == separator).map_or(bytes.len(), |at| from + at);
            let trimmed = end - bytes[start..end].iter().rev().take_while(is_padding).count();
            if closing == Some(Some(trimmed.wrapping_sub(1))) {
                let first = self.text.len();
                self.text.push_str(&line[start + 1..trimmed - 1].trim().replace("\"\"", "\""));
                self.ranges.push(first..self.text.len());
            } else {
                self.ranges.push(start..trimmed);
            }
            start = end + 1;
        }
        is_closed
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The number of cells, without the empty ones at the end.
    pub fn filled(&self) -> usize {
        self.ranges.iter().rposition(|range| !range.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        self.text.get(self.ranges.get(index)?.clone())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    pub fn set(&mut self, index: usize, text: &str) {
        self.ranges.resize(self.len().max(index + 1), 0..0);
        self.ranges[index] = self.text.len()..self.text.len() + text.len();
        self.text.push_str(text);
    }
}

fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = from + memchr::memchr(b'"', bytes.get(from..)?)?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        from = at + 2;
    }
}

/// Where a column is, if the file has it, and its name for messages.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub index: Option<usize>,
    pub name: &'static str,
}

impl Column {
    pub const ABSENT: Self = Self { index: None, name: "" };

    pub fn exists(self) -> bool {
        self.index.is_some()
    }
}

/// A header's names, and which of them one format knows.
pub(super) struct Header<'a> {
    written: Vec<&'a str>,
    known: Vec<bool>,
}

impl<'a> Header<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let written: Vec<&str> = names.into_iter().collect();
        Self { known: vec![false; written.len()], written }
    }

    /// The column with the first of these names that the header has.
    pub fn find(&mut self, names: &[&'static str]) -> Column {
        let mut found = Column { index: None, name: names.first().copied().unwrap_or_default() };
        for name in names.iter().rev() {
            if let Some(index) = self.written.iter().position(|written| same_name(written, name)) {
                self.known[index] = true;
                found = Column { index: Some(index), name };
            }
        }
        found
    }

    pub fn known(&self) -> usize {
        self.known.iter().filter(|known| **known).count()
    }

    pub fn unknown(&self) -> impl Iterator<Item = &'a str> {
        self.written.iter().zip(&self.known).filter(|(name, known)| !**known && !name.is_empty()).map(|(name, _)| *name)
    }

    /// A name that the format knows and that heads two columns.
    pub fn repeated(&self) -> Option<&'a str> {
        let known = || self.written.iter().zip(&self.known).filter(|(_, known)| **known);
        self.unknown().find(|other| known().any(|(name, _)| same_name(name, other)))
    }
}

/// Letter case, spaces and punctuation are free.
pub(super) fn same_name(left: &str, right: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| byte.is_ascii_alphanumeric() || *byte == b'%').map(|byte| byte.to_ascii_lowercase())
    }
    letters(left).eq(letters(right))
}
