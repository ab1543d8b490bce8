//! A pull reader for JSON. It builds nothing that its caller does not ask for, and its errors have byte ranges.
//!
//! It is here for what serde_json cannot do. It takes `NaN` and `Infinity`, which Python's `json` writes into jobs, keeps
//! a number as it was written where text is wanted (the version `1.10`), and places each key and value. It is no faster:
//! by callgrind, `decide --jobs` on two real sites' jobs takes within 2% of the instructions that serde's derives take.

use core::ops::Range;

use super::error::{DocumentError, Read, Step};
use crate::bytes::plain_in_json;
use crate::data::Data;
use crate::limits;
use crate::prelude::*;

pub struct Json<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// An integer beyond 64 bits becomes a float, and not an error.
    rounds: bool,
}

impl Data {
    /// For JSON that is not a job. serde_json's reader would be a second one for the browser to download.
    pub fn from_json(text: &str) -> Result<Self, Box<DocumentError>> {
        Json::whole(text, |json| {
            json.rounds = true;
            json.data()
        })
    }

    /// What `value` is as JSON.
    pub fn of(value: &impl serde::Serialize) -> Self {
        serde_json::to_string(value).ok().and_then(|json| Self::from_json(&json).ok()).unwrap_or_default()
    }
}

impl<'a> Json<'a> {
    /// Reads all of `text` as one value.
    pub fn whole<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let mut json = Self { text, at: if text.starts_with('\u{feff}') { 3 } else { 0 }, depth: 0, rounds: false };
        let value = read(&mut json)?;
        if json.peek().is_some() { Err(json.syntax("the end of the document")) } else { Ok(value) }
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(&next) if next > b' ' => return Some(next),
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                next => return next.copied(),
            }
        }
    }

    /// Where the next token starts.
    pub fn start(&mut self) -> usize {
        self.peek();
        self.at
    }

    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.at
    }

    pub fn text_since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub fn eat_null(&mut self) -> bool {
        self.peek() == Some(b'n') && self.eat_word("null")
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    #[cold]
    fn syntax(&self, expected: &str) -> Box<DocumentError> {
        let at = self.text.floor_char_boundary(self.at);
        let next = self.text[at..].chars().next();
        let found = match next {
            Some(next) if next.is_control() => format!("`{}`", next.escape_default()),
            Some(next) => format!("`{next}`"),
            None => "the end of the text".to_owned(),
        };
        let bytes = at..at + next.map_or(0, char::len_utf8);
        let mut error = DocumentError::new(format!("invalid JSON: expected {expected}, found {found}"), Some(bytes));
        error.is_syntax = true;
        error
    }

    /// Reads the next value, only to say that it is not what was `expected`.
    #[cold]
    pub fn mismatch(&mut self, expected: &str) -> Box<DocumentError> {
        let start = self.start();
        match self.data() {
            Ok(found) => self.unwanted(&found, start, expected),
            Err(error) => error,
        }
    }

    /// Says that the value just read from `start` is not what was `expected`.
    #[cold]
    pub fn unwanted(&self, found: &Data, start: usize, expected: &str) -> Box<DocumentError> {
        let found = match found {
            Data::List(_) => "a list".to_owned(),
            Data::Map(_) => "a mapping".to_owned(),
            Data::Str(text) => format!("the text `{}`", &text[..text.floor_char_boundary(60)]),
            _ => format!("`{}`", self.text_since(start)),
        };
        DocumentError::new(format!("expected {expected}, found {found}"), Some(self.since(start)))
    }

    #[cold]
    fn too_deep(&self) -> Box<DocumentError> {
        DocumentError::new(format!("nested more than {} levels deep", limits::NESTING), Some(self.at - 1..self.at))
    }

    /// Opens a list or mapping, and tells whether it holds anything.
    #[inline(always)]
    fn open(&mut self, [opener, closer]: [u8; 2], expected: &str) -> Read<bool> {
        if !self.eat(opener) {
            return Err(self.mismatch(expected));
        }
        if self.depth >= limits::NESTING {
            return Err(self.too_deep());
        }
        let has_items = !self.eat(closer);
        self.depth += usize::from(has_items);
        Ok(has_items)
    }

    /// Passes a comma, or closes the list or mapping.
    #[inline]
    fn has_more(&mut self, closer: u8) -> Read<bool> {
        if self.eat(b',') {
            return Ok(true);
        }
        if !self.eat(closer) {
            return Err(self.syntax(if closer == b']' { "`,` or `]`" } else { "`,` or `}`" }));
        }
        self.depth -= 1;
        Ok(false)
    }

    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut has_more = self.open(*b"[]", "a list")?;
        let mut items = Vec::with_capacity(if has_more { 6 } else { 0 });
        while has_more {
            items.push(item(self).map_err(|error| error.under(Step::Index(items.len())))?);
            has_more = self.has_more(b']')?;
        }
        Ok(items)
    }

    /// Calls `entry` with each key and its bytes; it must read the value.
    #[inline(always)]
    pub fn mapping(&mut self, mut entry: impl FnMut(&mut Self, &str, Range<usize>) -> Read<()>) -> Read<()> {
        let mut has_more = self.open(*b"{}", "a mapping")?;
        while has_more {
            let (start, escaped) = (self.start(), &mut String::new());
            let key = self.plain_string().map_or_else(|| self.other_string(escaped), Ok)?;
            let bytes = self.since(start);
            if !self.eat(b':') {
                return Err(self.syntax("`:`"));
            }
            entry(self, key, bytes).map_err(|error| under_key(error, key))?;
            has_more = self.has_more(b'}')?;
        }
        Ok(())
    }

    pub fn entries(&mut self) -> Read<Rc<[(Str, Data)]>> {
        let mut entries = Vec::with_capacity(4);
        self.mapping(|json, key, _| json.data().map(|value| entries.push((key.into(), value))))?;
        Ok(entries.into())
    }

    #[inline(always)]
    pub fn data(&mut self) -> Read<Data> {
        match self.peek() {
            Some(b'"') => self.string().map(Data::Str),
            Some(b'0'..=b'9') if let Some(number) = self.short_integer() => Ok(Data::Int(number)),
            _ => self.other_data(),
        }
    }

    /// Up to eighteen digits, which cannot overflow.
    #[inline]
    pub fn short_integer(&mut self) -> Option<i64> {
        let mut number = 0;
        for (count, byte) in self.text.as_bytes()[self.at..].iter().enumerate() {
            match byte {
                b'0'..=b'9' if count < 18 => number = number * 10 + i64::from(byte - b'0'),
                b',' | b'}' | b']' if count > 0 => {
                    self.at += count;
                    return Some(number);
                }
                _ => break,
            }
        }
        None
    }

    #[inline(never)]
    fn other_data(&mut self) -> Read<Data> {
        Ok(match self.peek() {
            Some(b'{') => Data::Map(self.entries()?),
            Some(b'[') => Data::List(self.list(Self::data)?.into()),
            Some(b'-') if self.eat_word("-Infinity") => Data::Float(f64::NEG_INFINITY),
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ if self.eat_word("true") => Data::Bool(true),
            _ if self.eat_word("false") => Data::Bool(false),
            _ if self.eat_word("null") => Data::Null,
            _ if self.eat_word("NaN") => Data::Float(f64::NAN),
            _ if self.eat_word("Infinity") => Data::Float(f64::INFINITY),
            _ => return Err(self.syntax("a value")),
        })
    }

    fn number(&mut self) -> Read<Data> {
        let (start, mut is_whole) = (self.at, true);
        while let Some(byte) = self.text.as_bytes().get(self.at) {
            match byte {
                b'0'..=b'9' | b'-' => {}
                b'.' | b'e' | b'E' | b'+' => is_whole = false,
                _ => break,
            }
            self.at += 1;
        }
        let text = self.text_since(start);
        let number = text.parse().ok().map(Data::Int);
        let number = number.or_else(|| text.parse().ok().filter(|_| !is_whole || self.rounds).map(Data::Float));
        number.ok_or_else(|| {
            let is_syntax = text.parse::<f64>().is_err();
            let message =
                if is_syntax { "invalid JSON: malformed number" } else { "integers beyond 64 bits are not supported" };
            Box::new(DocumentError { is_syntax, ..*DocumentError::new(message, Some(self.since(start))) })
        })
    }

    pub fn string(&mut self) -> Read<Str> {
        match self.plain_string() {
            Some(text) => Ok(text.into()),
            None => self.other_string(&mut String::new()).map(Str::from),
        }
    }

    /// Text that starts right here, and has no escapes.
    #[inline(never)]
    fn plain_string(&mut self) -> Option<&'a str> {
        let (start, rest) = (self.at + 1, self.text.as_bytes().get(self.at..)?.strip_prefix(b"\"")?);
        let end = start + Some(plain_in_json(rest)).filter(|length| rest.get(*length) == Some(&b'"'))?;
        self.at = end + 1;
        self.text.get(start..end)
    }

    #[cold]
    fn other_string<'t>(&mut self, text: &'t mut String) -> Read<&'t str> {
        if !self.eat(b'"') {
            return Err(self.syntax("text in double quotes"));
        }
        loop {
            let start = self.at;
            self.at += plain_in_json(&self.text.as_bytes()[start..]);
            text.push_str(self.text_since(start));
            match self.text.as_bytes().get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => text.push(self.escape()?),
                _ => return Err(self.syntax("a closing `\"`")),
            }
        }
        self.at += 1;
        Ok(text)
    }

    fn escape(&mut self) -> Read<char> {
        if self.eat_word("\\u") {
            let first = self.code_unit()?;
            let is_pair = (0xd800..0xdc00).contains(&first) && self.eat_word("\\u");
            let units = [Some(first), if is_pair { Some(self.code_unit()?) } else { None }];
            let character = char::decode_utf16(units.into_iter().flatten()).next().and_then(Result::ok);
            return character.ok_or_else(|| self.syntax("both halves of a surrogate pair"));
        }
        self.at += 1;
        let character = match self.text.as_bytes().get(self.at) {
            Some(byte @ (b'"' | b'\\' | b'/')) => char::from(*byte),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(self.syntax("an escape such as `\\n` or `\\\\`")),
        };
        self.at += 1;
        Ok(character)
    }

    fn code_unit(&mut self) -> Read<u16> {
        let digits = self.text.get(self.at..self.at + 4).filter(|digits| !digits.starts_with('+'));
        let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
        let unit = unit.ok_or_else(|| self.syntax("four hexadecimal digits"))?;
        self.at += 4;
        Ok(unit)
    }
}

#[cold]
fn under_key(error: Box<DocumentError>, key: &str) -> Box<DocumentError> {
    error.under(Step::Key(key.into()))
}
