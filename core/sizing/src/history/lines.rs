//! Cuts chunks of bytes into lines of text, whatever their encoding and line ends.

use allot_base::encoding::Encoding;
use allot_base::prelude::*;

use super::table::Refusal;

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

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], output: Output) -> Result<(), Refusal> {
        if self.encoding == Some(Encoding::Utf8) {
            return self.cut(bytes, output);
        }
        self.undecoded.extend_from_slice(bytes);
        if self.undecoded.len() < 2 {
            return Ok(());
        }
        let encoding = *self.encoding.get_or_insert(Encoding::of(&self.undecoded));
        let rest = self.undecoded.split_off(encoding.whole_length(&self.undecoded));
        let whole = core::mem::replace(&mut self.undecoded, rest);
        if encoding == Encoding::Utf8 {
            return self.cut(&whole, output);
        }
        let (text, _) = encoding.decode(&whole);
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
    match Encoding::Utf8.decode(line) {
        (text, None) => output(text.trim_start_matches('\u{feff}')),
        // That is how spreadsheets on Windows save.
        _ => output(&Encoding::Windows1252.decode(line).0),
    }
}
