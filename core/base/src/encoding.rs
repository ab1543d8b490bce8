//! Turns a file's bytes into text.
//!
//! This calls only `encoding_rs::mem`. An `encoding_rs::Decoder` picks its encoding at run time, and so would put the
//! tables for Chinese, Japanese and Korean in the browser's download.

use alloc::borrow::Cow;

use encoding_rs::mem;

use crate::prelude::*;

/// Windows-1252 is Latin-1, but for these at 0x80 to 0x9f.
const WINDOWS_SIGNS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf16 { is_big_endian: bool },
    Windows1252,
}

impl Encoding {
    /// From a file's first two bytes. UTF-16 shows by its mark, or by the zero beside a first character in ASCII.
    pub fn of(start: &[u8]) -> Self {
        match start {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Self::Utf16 { is_big_endian: false },
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Self::Utf16 { is_big_endian: true },
            _ => Self::Utf8,
        }
    }

    /// How many of these bytes can be decoded before more arrive: in UTF-16, all but an unfinished character.
    pub fn whole_length(self, bytes: &[u8]) -> usize {
        let Self::Utf16 { is_big_endian } = self else { return bytes.len() };
        let (pairs, _) = bytes.as_chunks::<2>();
        let ends_in_half = pairs.last().is_some_and(|pair| matches!(pair[usize::from(!is_big_endian)], 0xd8..=0xdb));
        2 * (pairs.len() - usize::from(ends_in_half))
    }

    /// The text, with U+FFFD for what is not valid, and the position in it of the first such fault.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, Option<usize>) {
        match self {
            Self::Utf8 => match str::from_utf8(bytes) {
                Ok(text) => (text.into(), None),
                Err(error) => (String::from_utf8_lossy(bytes), Some(error.valid_up_to())),
            },
            Self::Utf16 { is_big_endian } => {
                let (pairs, odd) = bytes.as_chunks::<2>();
                let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
                let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
                let (valid, mut text) = (mem::utf16_valid_up_to(&units), "\0".repeat(3 * units.len()));
                let fault = mem::convert_utf16_to_str(&units[..valid], &mut text);
                let length = fault + mem::convert_utf16_to_str(&units[valid..], &mut text[fault..]);
                text.truncate(length);
                text.extend(odd.first().map(|_| char::REPLACEMENT_CHARACTER));
                (text.into(), (valid < units.len() || !odd.is_empty()).then_some(fault))
            }
            Self::Windows1252 => {
                let sign = |latin: char| WINDOWS_SIGNS.chars().nth((latin as usize).checked_sub(0x80)?);
                (mem::decode_latin1(bytes).chars().map(|latin| sign(latin).unwrap_or(latin)).collect(), None)
            }
        }
    }
}
