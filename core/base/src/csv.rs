//! Splits one line of a table into cells.

use core::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use crate::prelude::*;

/// One line's cells, trimmed and unquoted. Its buffers serve line after line.
#[derive(Default)]
pub struct Cells {
    text: String,
    ranges: Vec<Range<usize>>,
    /// It is slow to build, so it is kept with its separator.
    reader: Option<(u8, Box<Reader>)>,
    unquoted: Vec<u8>,
}

impl Cells {
    /// A space as the separator stands for any run of spaces. Returns false if a quote is left open, in which case it
    /// is read as an ordinary character.
    pub fn split(&mut self, line: &str, separator: u8) -> bool {
        self.text.clear();
        self.ranges.clear();
        self.text.push_str(line);
        let bytes = line.as_bytes();
        let is_padding = |byte: &&u8| **byte == b' ' || (**byte == b'\t' && separator != b'\t');
        let (mut start, mut is_closed) = (0, true);
        while start <= bytes.len() {
            start += bytes[start..].iter().take_while(is_padding).count();
            let rest = &bytes[start..];
            if separator == b' ' && rest.is_empty() {
                break;
            }
            let quoted = rest.starts_with(b"\"").then(|| self.read_quoted(rest, separator));
            is_closed &= quoted != Some(None);
            let bare = || rest.iter().position(|byte| *byte == separator).unwrap_or(rest.len());
            let length = quoted.flatten().map_or_else(bare, |(length, _)| length);
            let trimmed = length - rest[..length].iter().rev().take_while(is_padding).count();
            // sacct quotes nothing, so a name such as `"a" b` stays as it is.
            if let Some((_, written)) = quoted.flatten().filter(|_| rest[..trimmed].ends_with(b"\"")) {
                let first = self.text.len();
                self.text.push_str(str::from_utf8(&self.unquoted[..written]).unwrap_or_default().trim());
                self.ranges.push(first..self.text.len());
            } else {
                self.ranges.push(start..start + trimmed);
            }
            start += length + 1;
        }
        is_closed
    }

    /// The length of the first cell in `rest`, and that of its text in `unquoted`, unless its quote is never closed.
    fn read_quoted(&mut self, rest: &[u8], separator: u8) -> Option<(usize, usize)> {
        // No byte of UTF-8 is 0xff, so line ends within the row are left to the caller.
        let build = || ReaderBuilder::new().delimiter(separator).terminator(Terminator::Any(0xff)).build();
        self.reader.take_if(|(built_for, _)| *built_for != separator);
        let (_, reader) = self.reader.get_or_insert_with(|| (separator, Box::new(build())));
        reader.reset();
        self.unquoted.resize(self.unquoted.len().max(rest.len() + 1), 0);
        let (result, read, written) = reader.read_field(rest, &mut self.unquoted);
        if result != ReadFieldResult::InputEmpty {
            return Some((read.saturating_sub(1), written));
        }
        // One more separator ends the line's last cell, if it is not inside a quote.
        let (result, ..) = reader.read_field(&[separator], &mut self.unquoted[written..]);
        (result != ReadFieldResult::InputEmpty).then_some((read, written))
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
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
