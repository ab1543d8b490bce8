//! Finds a table's columns by name.

use allot_base::prelude::*;

/// A space stands for any run of spaces.
pub(super) const SEPARATORS: [u8; 5] = *b"\t|;, ";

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

/// Why a file cannot be read at all.
#[derive(Clone, Debug)]
pub(super) struct Refusal {
    pub message: String,
    pub help: String,
}

impl Refusal {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into() }
    }
}
