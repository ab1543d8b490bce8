//! Numbers, strings, bytes and f-strings.

use allot_base::prelude::*;

use super::super::ast::{Constant, Expr, ExprKind, Piece};
use super::super::lexer::Kind;
use super::cursor::Parser;
use crate::script::program::CompileError;
use crate::script::python::errors::{Parsed, syntax_error, unsupported};

/// A cursor over the inside of one quoted string.
struct Quoted<'a> {
    /// The parsed text, cut off at the closing quote.
    text: &'a str,
    at: usize,
    raw: bool,
    bytes: bool,
    formatted: bool,
}

impl Quoted<'_> {
    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn byte(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.byte(0) == Some(byte);
        self.at += usize::from(found);
        found
    }
}

/// The pieces of adjacent strings, with the text since the last field. Bytes are held as the characters 0 to 255.
#[derive(Default)]
struct Pieces {
    done: Vec<Piece>,
    text: String,
}

impl Pieces {
    fn flush(&mut self) {
        if !self.text.is_empty() {
            self.done.push(Piece::Text(self.text.as_str().into()));
            self.text.clear();
        }
    }

    fn finish(mut self) -> Vec<Piece> {
        self.flush();
        self.done
    }
}

impl<'a> Parser<'a> {
    pub(super) fn number(&mut self, negative: bool) -> Parsed<Constant> {
        let (written, range) = (self.written(), self.here());
        self.expect(Kind::Number, "a number")?;
        let invalid = || syntax_error(format!("`{written}` is not a number"), range.clone());
        let (radix, digits) = match written.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &written[2..]),
            [b'0', b'o' | b'O', ..] => (8, &written[2..]),
            [b'0', b'b' | b'B', ..] => (2, &written[2..]),
            [.., b'j' | b'J'] => return Err(unsupported("complex numbers", range)),
            _ => (10, written),
        };
        let joined;
        let digits = if digits.contains('_') {
            let is_digit = |character: char| character.is_digit(radix);
            let between_digits = |(at, _): (usize, &str)| {
                (at == 0 || digits[..at].ends_with(is_digit)) && digits[at + 1..].starts_with(is_digit)
            };
            if !digits.match_indices('_').all(between_digits) {
                return Err(invalid());
            }
            joined = digits.replace('_', "");
            &joined
        } else {
            digits
        };
        if radix == 10 && !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let number: f64 = digits.parse().map_err(|_| invalid())?;
            return Ok(Constant::Float(if negative { -number } else { number }));
        }
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return Err(invalid());
        }
        if radix == 10 && digits.starts_with('0') && digits.bytes().any(|digit| digit != b'0') {
            return Err(syntax_error("an integer cannot start with a zero", range));
        }
        let size = u64::from_str_radix(digits, radix).ok();
        let number =
            size.and_then(|size| if negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() });
        number.map(Constant::Int).ok_or_else(|| unsupported("integers beyond 64 bits", range))
    }

    /// One or more adjacent strings.
    pub(super) fn strings(&mut self) -> Parsed<Expr> {
        let (start, mut pieces) = (self.start(), Pieces::default());
        let (bytes, mut formatted) = (self.quoted().bytes, false);
        while self.kind() == Kind::String {
            let mut quoted = self.quoted();
            if quoted.bytes != bytes {
                return Err(syntax_error("bytes and text cannot be joined", self.here()));
            }
            if bytes && !quoted.rest().is_ascii() {
                return Err(syntax_error("bytes can only contain ASCII characters", self.here()));
            }
            formatted |= quoted.formatted;
            self.pieces(&mut quoted, &mut pieces, 0)?;
            self.advance();
        }
        let kind = if formatted {
            ExprKind::FString(pieces.finish())
        } else if bytes {
            ExprKind::Constant(Constant::Bytes(pieces.text.chars().map(|byte| byte as u8).collect()))
        } else {
            ExprKind::Constant(Constant::Str(pieces.text.into()))
        };
        self.node(start, kind)
    }

    fn quoted(&self) -> Quoted<'a> {
        let written = self.written();
        let (prefix, quotes) = written.split_at(written.find(['"', '\'']).unwrap_or(0));
        let has = |letter| prefix.bytes().any(|byte| byte.to_ascii_lowercase() == letter);
        let width = if quotes.starts_with("'''") || quotes.starts_with("\"\"\"") { 3 } else { 1 };
        let (text, at) =
            (&self.text[..self.token().end as usize - width], self.start() as usize + prefix.len() + width);
        Quoted { text, at, raw: has(b'r'), bytes: has(b'b'), formatted: has(b'f') }
    }

    #[cold]
    fn fault_in(&self, start: usize, end: usize, message: &str, help: Option<&str>) -> Box<CompileError> {
        let mut error = syntax_error(message, self.window.map(start as u32..self.text.ceil_char_boundary(end) as u32));
        error.help = help.map(String::from);
        error
    }

    /// Reads to the end of the string or, inside `level` fields, to the `}` that ends the format spec.
    fn pieces(&mut self, quoted: &mut Quoted<'a>, pieces: &mut Pieces, level: u8) -> Parsed<()> {
        loop {
            let special = |byte| matches!(byte, b'\\' | b'\r') || (quoted.formatted && matches!(byte, b'{' | b'}'));
            let plain = quoted.rest().bytes().position(special).unwrap_or(quoted.rest().len());
            pieces.text.push_str(&quoted.rest()[..plain]);
            quoted.at += plain;
            let Some(byte) = quoted.byte(0).filter(|byte| *byte != b'}' || level == 0) else { return Ok(()) };
            quoted.at += 1;
            match byte {
                b'\r' => {
                    quoted.eat(b'\n');
                    pieces.text.push('\n');
                }
                b'\\' if quoted.raw => pieces.text.push('\\'),
                b'\\' => pieces.text.extend(self.escape(quoted)?),
                _ if level == 0 && quoted.eat(byte) => pieces.text.push(char::from(byte)),
                b'{' => self.field(quoted, pieces, level)?,
                _ => return Err(self.fault_in(quoted.at - 1, quoted.at, "a single `}` is not allowed", Some(BRACES))),
            }
        }
    }

    /// What follows a backslash.
    fn escape(&self, quoted: &mut Quoted) -> Parsed<Option<char>> {
        let (start, letter) = (quoted.at - 1, quoted.byte(0).unwrap_or(0));
        let (radix, digits) = match letter {
            b'\n' | b'\r' => {
                quoted.eat(b'\r');
                quoted.eat(b'\n');
                return Ok(None);
            }
            b'0'..=b'7' => (8, quoted.rest().bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count()),
            b'x' => (16, 2),
            b'u' if !quoted.bytes => (16, 4),
            b'U' if !quoted.bytes => (16, 8),
            b'N' if !quoted.bytes && quoted.byte(1) == Some(b'{') => {
                return Err(unsupported("`\\N{...}` escapes", self.window.map(start as u32..start as u32 + 2)));
            }
            b'N' if !quoted.bytes => (16, usize::MAX),
            _ => {
                let known = b"\\'\"abfnrtv".iter().position(|known| *known == letter);
                quoted.at += usize::from(known.is_some());
                return Ok(Some(known.map_or('\\', |index| char::from(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[index]))));
            }
        };
        quoted.at += usize::from(radix == 16);
        let written =
            quoted.rest().get(..digits).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let code = written.and_then(|digits| u32::from_str_radix(digits, radix).ok()).filter(|code| *code <= 0x10_ffff);
        let Some(code) = code else {
            let help = Some("for a backslash itself, write `\\\\`");
            return Err(self.fault_in(start, start + 2, "this escape is not complete", help));
        };
        quoted.at += digits;
        let range = self.window.map(start as u32..quoted.at as u32);
        char::from_u32(code).map(Some).ok_or_else(|| unsupported("surrogate code points", range))
    }

    /// What follows the `{` of a field.
    fn field(&mut self, quoted: &mut Quoted<'a>, pieces: &mut Pieces, level: u8) -> Parsed<()> {
        let start = quoted.at;
        if level >= 2 {
            return Err(self.fault_in(start - 1, start, "fields are nested too deeply", Some(BRACES)));
        }
        self.skip_expression(quoted)?;
        let value = self.field_expression(&quoted.text[..quoted.at], start)?;
        let echoed = quoted.eat(b'=');
        if echoed {
            quoted.at = quoted.text.len() - quoted.rest().trim_ascii_start().len();
            pieces.text.push_str(&quoted.text[start..quoted.at]);
        }
        let mut conversion = None;
        if quoted.eat(b'!') {
            conversion = quoted.byte(0).filter(|letter| b"rsa".contains(letter)).map(char::from);
            if conversion.is_none() {
                return Err(self.fault_in(quoted.at - 1, quoted.at, "`!` must be followed by `r`, `s` or `a`", None));
            }
            quoted.at += 1;
        }
        let mut spec = Pieces::default();
        if quoted.eat(b':') {
            self.pieces(quoted, &mut spec, level + 1)?;
        } else if echoed {
            conversion.get_or_insert('r');
        }
        if !quoted.eat(b'}') {
            return Err(self.fault_in(start - 1, start, "`{` was never closed", Some(BRACES)));
        }
        pieces.flush();
        pieces.done.push(Piece::Field { value, conversion, spec: spec.finish() });
        Ok(())
    }

    /// Python 3.11 finds the end of a field's expression before it parses it.
    fn skip_expression(&self, quoted: &mut Quoted) -> Parsed<()> {
        let (start, mut depth, mut closer) = (quoted.at, 0usize, None::<&str>);
        while let Some(byte) = quoted.byte(0) {
            let ahead = |text: &str| quoted.text.as_bytes()[quoted.at..].starts_with(text.as_bytes());
            let mut width = 1;
            match (byte, closer) {
                (b'\\', _) | (b'#', None) => {
                    let message = format!("the code between `{{` and `}}` cannot contain `{}`", char::from(byte));
                    return Err(self.fault_in(quoted.at, quoted.at + 1, &message, Some(BRACES)));
                }
                (_, Some(quote)) if ahead(quote) => (width, closer) = (quote.len(), None),
                (_, Some(_)) => {}
                (b'\'' | b'"', _) => {
                    closer = ["'''", "\"\"\"", "'", "\""].into_iter().find(|quote| ahead(quote));
                    width = closer.map_or(1, str::len);
                }
                (b'(' | b'[' | b'{', _) => depth += 1,
                (b')' | b']' | b'}', _) if depth > 0 => depth -= 1,
                (b'!' | b'=' | b'<' | b'>', _) if quoted.byte(1) == Some(b'=') => width = 2,
                (b'!' | b':' | b'=' | b'}', _) if depth == 0 => return Ok(()),
                _ => {}
            }
            quoted.at += width;
        }
        Err(self.fault_in(start - 1, start, "`{` was never closed", Some(BRACES)))
    }

    fn field_expression(&self, text: &'a str, start: usize) -> Parsed<Expr> {
        if text[start..].trim_ascii().is_empty() {
            return Err(self.fault_in(start - 1, text.len() + 1, "there is no code between `{` and `}`", Some(BRACES)));
        }
        let parsed = self.window.tokenize(text, start, true).and_then(|tokens| {
            let mut inner = Parser { text, window: self.window, tokens, at: 0, depth: self.depth };
            inner.group(start as u32, Kind::End)
        });
        parsed.map_err(|mut error| {
            if error.class == "SyntaxError" {
                error.help.get_or_insert_with(|| BRACES.into());
            }
            error
        })
    }
}

const BRACES: &str = "`{...}` holds code here; for the braces themselves, write `{{` and `}}`";
