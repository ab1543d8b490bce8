//! Cuts chunks of bytes into lines of text, whatever their encoding and line ends.

use super::Refusal;
use crate::prelude::*;

const LONGEST_LINE: usize = 1 << 20;

type Output<'a> = &'a mut dyn FnMut(&str) -> Result<(), Refusal>;

#[derive(Default)]
pub(super) struct Lines {
    encoding: Option<Encoding>,
    /// Bytes that are too few to tell the encoding by, or to make a UTF-16 character.
    undecoded: Vec<u8>,
    unfinished: Vec<u8>,
    follows_return: bool,
}

#[derive(Clone, Copy)]
enum Encoding {
    Bytes,
    Utf16(fn([u8; 2]) -> u16),
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], output: Output) -> Result<(), Refusal> {
        if let Some(Encoding::Bytes) = self.encoding {
            return self.cut(bytes, output);
        }
        self.undecoded.extend_from_slice(bytes);
        let encoding = match (self.encoding, &self.undecoded[..]) {
            (Some(known), _) => known,
            (None, [] | [_]) => return Ok(()),
            (None, [0xff, 0xfe, ..] | [1..=0x7f, 0, ..]) => Encoding::Utf16(u16::from_le_bytes),
            (None, [0xfe, 0xff, ..] | [0, 1..=0x7f, ..]) => Encoding::Utf16(u16::from_be_bytes),
            (None, _) => Encoding::Bytes,
        };
        self.encoding = Some(encoding);
        let waiting = core::mem::take(&mut self.undecoded);
        let Encoding::Utf16(unit) = encoding else { return self.cut(&waiting, output) };
        let (pairs, _) = waiting.as_chunks::<2>();
        let ends_in_half = pairs.last().is_some_and(|pair| (0xd800..0xdc00).contains(&unit(*pair)));
        let pairs = &pairs[..pairs.len() - usize::from(ends_in_half)];
        self.undecoded.extend_from_slice(&waiting[2 * pairs.len()..]);
        let characters = char::decode_utf16(pairs.iter().copied().map(unit));
        let text: String = characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        self.cut(text.as_bytes(), output)
    }

    /// Gives the last line, if it had no line end.
    pub fn finish(&mut self, output: Output) -> Result<(), Refusal> {
        self.unfinished.append(&mut self.undecoded);
        if self.unfinished.is_empty() { Ok(()) } else { give(&self.unfinished, output) }
    }

    fn cut(&mut self, mut bytes: &[u8], output: Output) -> Result<(), Refusal> {
        while let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
            let ends_pair = self.follows_return && end == 0 && bytes[0] == b'\n';
            self.follows_return = bytes[end] == b'\r';
            if !self.unfinished.is_empty() {
                self.unfinished.extend_from_slice(&bytes[..end]);
                give(&self.unfinished, output)?;
                self.unfinished.clear();
            } else if !ends_pair {
                give(&bytes[..end], output)?;
            }
            bytes = &bytes[end + 1..];
        }
        self.follows_return &= bytes.is_empty();
        self.unfinished.extend_from_slice(bytes);
        check_length(&self.unfinished)
    }
}

fn check_length(line: &[u8]) -> Result<(), Refusal> {
    if line.len() <= LONGEST_LINE {
        return Ok(());
    }
    Err(Refusal::new("a line is longer than 1 MiB", "a history is a table of text, with one row a line"))
}

fn give(line: &[u8], output: Output) -> Result<(), Refusal> {
    check_length(line)?;
    match core::str::from_utf8(line) {
        Ok(text) => output(text.trim_start_matches('\u{feff}')),
        // Spreadsheets on Windows save in a superset of Latin-1.
        Err(_) => output(&line.iter().copied().map(char::from).collect::<String>()),
    }
}
