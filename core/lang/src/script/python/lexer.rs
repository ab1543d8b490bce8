//! Splits code into tokens, with Python's rules for indentation and for joining lines.

use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;

use super::errors::{self, Parsed, check_name, fault, syntax_error};
use crate::script::program;
use crate::value::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Kind {
    Name, Number, String, Newline, Indent, Dedent, End,
    /// Any binary operator or comparison written with symbols.
    Operator(Operator),
    /// `+=` and its like.
    Update(Operator),
    OpenRound, CloseRound, OpenSquare, CloseSquare, OpenCurly, CloseCurly,
    Comma, Colon, Semicolon, Dot, Ellipsis, Assign, Walrus, Arrow, Tilde,
    And, As, Assert, Async, Await, Break, Class, Continue, Def, Del, Elif, Else, Except, False, Finally, For, From,
    Global, If, Import, In, Is, Lambda, None, Nonlocal, Not, Or, Pass, Raise, Return, True, Try, While, With, Yield,
}

pub(super) const STAR: Kind = Kind::Operator(Operator::Multiply);
pub(super) const TWO_STARS: Kind = Kind::Operator(Operator::Power);

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn range(self) -> Range<u32> {
        self.start..self.end
    }
}

/// The tokens of `text[start..]`, ending in [`Kind::End`]. `bracketed` code, as in an f-string's field, has no lines.
pub(super) fn tokenize(text: &str, start: usize, bracketed: bool) -> Parsed<Vec<Token>> {
    let tokens = Vec::with_capacity(((text.len() - start) / 4 + 4).min(1024));
    let mut lexer = Lexer { text, at: start, tokens, bracketed, brackets: Vec::new(), indents: Vec::new() };
    lexer.run()?;
    Ok(lexer.tokens)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    bracketed: bool,
    /// Where each open bracket stands.
    brackets: Vec<usize>,
    /// Each open block's indentation with tabs of 8 columns and of 1. Python wants the two to agree.
    indents: Vec<(usize, usize)>,
}

impl Lexer<'_> {
    fn byte(&self, ahead: usize) -> Option<u8> {
        self.text.as_bytes().get(self.at + ahead).copied()
    }

    fn since(&self, start: usize) -> Range<u32> {
        start as u32..self.at as u32
    }

    fn push(&mut self, kind: Kind, start: usize) {
        self.tokens.push(Token { kind, start: start as u32, end: self.at as u32 });
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.byte(0).is_some_and(&wanted) {
            self.at += 1;
        }
    }

    fn skip_line_break(&mut self) -> bool {
        let length = match (self.byte(0), self.byte(1)) {
            (Some(b'\r'), Some(b'\n')) => 2,
            (Some(b'\r' | b'\n'), _) => 1,
            _ => 0,
        };
        self.at += length;
        length > 0
    }

    fn end_line(&mut self) {
        if self.tokens.last().is_some_and(|last| !matches!(last.kind, Kind::Newline | Kind::Dedent)) {
            self.push(Kind::Newline, self.at);
        }
    }

    fn run(&mut self) -> Parsed<()> {
        if !self.bracketed {
            self.indentation()?;
        }
        while let Some(byte) = self.byte(0) {
            let start = self.at;
            match byte {
                b' ' | b'\t' | b'\x0c' => self.at += 1,
                b'#' => self.skip_while(|byte| byte != b'\n' && byte != b'\r'),
                b'\n' | b'\r' if self.bracketed || !self.brackets.is_empty() => self.at += 1,
                b'\n' | b'\r' => {
                    self.end_line();
                    self.skip_line_break();
                    self.indentation()?;
                }
                b'\\' => {
                    self.at += 1;
                    if !self.skip_line_break() || self.byte(0).is_none() {
                        return Err(syntax_error("a `\\` outside a string must join two lines", self.since(start)));
                    }
                }
                b'"' | b'\'' => self.string(start)?,
                b'0'..=b'9' => self.number()?,
                b'.' if self.byte(1).is_some_and(|next| next.is_ascii_digit()) => self.number()?,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => self.word()?,
                _ => self.symbol(byte)?,
            }
        }
        if let Some(&open) = self.brackets.last() {
            let message = format!("`{}` was never closed", &self.text[open..=open]);
            return Err(syntax_error(message, open as u32..open as u32 + 1));
        }
        if !self.bracketed {
            self.end_line();
        }
        while self.indents.pop().is_some() {
            self.push(Kind::Dedent, self.at);
        }
        self.push(Kind::End, self.at);
        Ok(())
    }

    fn indentation(&mut self) -> Parsed<()> {
        let (start, mut wide, mut narrow) = (self.at, 0, 0);
        loop {
            (wide, narrow) = match self.byte(0) {
                Some(b' ') => (wide + 1, narrow + 1),
                Some(b'\t') => ((wide / 8 + 1) * 8, narrow + 1),
                Some(b'\x0c') => (0, 0),
                None | Some(b'#' | b'\n' | b'\r') => return Ok(()),
                Some(_) => break,
            };
            self.at += 1;
        }
        let current = |lexer: &Self| lexer.indents.last().copied().unwrap_or_default();
        let consistent = if wide > current(self).0 {
            let deeper = narrow > current(self).1;
            self.indents.push((wide, narrow));
            self.push(Kind::Indent, start);
            deeper
        } else {
            while wide < current(self).0 {
                self.indents.pop();
                self.push(Kind::Dedent, self.at);
            }
            if wide != current(self).0 {
                let message = "this line's indentation matches no outer block";
                return Err(fault("IndentationError", message, self.since(start)));
            }
            narrow == current(self).1
        };
        if consistent {
            Ok(())
        } else {
            Err(fault("TabError", "the indentation mixes tabs and spaces", self.since(start)))
        }
    }

    fn word(&mut self) -> Parsed<()> {
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80);
        let word = &self.text[start..self.at];
        if !word.is_ascii() {
            let fits = |at, letter: char| {
                letter.is_alphabetic() || letter.is_ascii() || (at > 0 && letter > '\u{2ff}' && letter.is_numeric())
            };
            if let Some((at, stray)) = word.char_indices().find(|(at, letter)| !fits(*at, *letter)) {
                return Err(self.stray(start + at, stray));
            }
        }
        let is_prefix = || ["r", "u", "b", "f", "rb", "br", "rf", "fr"].iter().any(|p| word.eq_ignore_ascii_case(p));
        if matches!(self.byte(0), Some(b'"' | b'\'')) && is_prefix() {
            return self.string(start);
        }
        check_name(word, self.since(start))?;
        self.push(keyword(word), start);
        Ok(())
    }

    #[cold]
    fn stray(&self, at: usize, character: char) -> Box<program::CompileError> {
        let message = format!("invalid character `{}` (U+{:04X})", character.escape_debug(), u32::from(character));
        let mut error = syntax_error(message, at as u32..(at + character.len_utf8()) as u32);
        let help = match character {
            '‘' | '’' | '“' | '”' | '`' => "use a plain quote, `'` or `\"`",
            '\u{a0}' | '\u{200b}' => "replace it with a plain space",
            '–' | '—' | '−' => "use a plain `-`",
            '!' => "Python writes `not`",
            _ => return error,
        };
        error.help = Some(help.into());
        error
    }

    fn string(&mut self, start: usize) -> Parsed<()> {
        let quote = self.byte(0);
        let triple = self.byte(1) == quote && self.byte(2) == quote;
        let width = if triple { 3 } else { 1 };
        self.at += width;
        let opening = self.since(start);
        loop {
            match self.byte(0) {
                Some(b'\\') => {
                    self.at += 1;
                    if !self.skip_line_break() && self.byte(0).is_some() {
                        self.at += 1;
                    }
                }
                Some(b'\n' | b'\r') if !triple => break,
                None => break,
                byte if byte == quote && (!triple || (self.byte(1) == quote && self.byte(2) == quote)) => {
                    self.at += width;
                    self.push(Kind::String, start);
                    return Ok(());
                }
                _ => self.at += 1,
            }
        }
        Err(syntax_error("this string is never closed", opening))
    }

    /// Finds where a number ends. The parser checks its digits.
    fn number(&mut self) -> Parsed<()> {
        let start = self.at;
        let decimal = |byte: u8| byte.is_ascii_digit() || byte == b'_';
        match (self.byte(0), self.byte(1).map(|byte| byte.to_ascii_lowercase())) {
            (Some(b'0'), Some(base @ (b'x' | b'o' | b'b'))) => {
                self.at += 2;
                self.skip_while(|byte| decimal(byte) || (base == b'x' && byte.is_ascii_hexdigit()));
            }
            _ => {
                self.skip_while(decimal);
                if self.byte(0) == Some(b'.') {
                    self.at += 1;
                    self.skip_while(decimal);
                }
                let sign = usize::from(matches!(self.byte(1), Some(b'+' | b'-')));
                if matches!(self.byte(0), Some(b'e' | b'E')) && self.byte(1 + sign).is_some_and(|b| b.is_ascii_digit())
                {
                    self.at += 1 + sign;
                    self.skip_while(decimal);
                }
                self.at += usize::from(matches!(self.byte(0), Some(b'j' | b'J')));
            }
        }
        // Python lets a few keywords touch a number, as in `1if x else 2`.
        let touches = |word: &&str| self.text[self.at..].starts_with(word);
        if self.byte(0).is_some_and(|byte| byte.is_ascii_alphanumeric())
            && !["and", "else", "for", "if", "in", "is", "not", "or"].iter().any(touches)
        {
            self.skip_while(|byte| byte.is_ascii_alphanumeric());
            let mut error =
                syntax_error(format!("`{}` is not a number", &self.text[start..self.at]), self.since(start));
            error.help = Some("numbers in code have no units; memory and `input_size` are in GiB".into());
            return Err(error);
        }
        self.push(Kind::Number, start);
        Ok(())
    }

    fn symbol(&mut self, byte: u8) -> Parsed<()> {
        use Operator::*;
        let start = self.at;
        let (mut kind, length) = match (byte, self.byte(1).unwrap_or(0)) {
            (b'(', _) => (Kind::OpenRound, 1),
            (b')', _) => (Kind::CloseRound, 1),
            (b'[', _) => (Kind::OpenSquare, 1),
            (b']', _) => (Kind::CloseSquare, 1),
            (b'{', _) => (Kind::OpenCurly, 1),
            (b'}', _) => (Kind::CloseCurly, 1),
            (b',', _) => (Kind::Comma, 1),
            (b';', _) => (Kind::Semicolon, 1),
            (b'~', _) => (Kind::Tilde, 1),
            (b':', b'=') => (Kind::Walrus, 2),
            (b':', _) => (Kind::Colon, 1),
            (b'.', b'.') if self.byte(2) == Some(b'.') => (Kind::Ellipsis, 3),
            (b'.', _) => (Kind::Dot, 1),
            (b'-', b'>') => (Kind::Arrow, 2),
            (b'=', b'=') => (Kind::Operator(Equal), 2),
            (b'=', _) => (Kind::Assign, 1),
            (b'!', b'=') => (Kind::Operator(NotEqual), 2),
            (b'<', b'=') => (Kind::Operator(LessOrEqual), 2),
            (b'>', b'=') => (Kind::Operator(GreaterOrEqual), 2),
            (b'<', b'<') => (Kind::Operator(ShiftLeft), 2),
            (b'>', b'>') => (Kind::Operator(ShiftRight), 2),
            (b'*', b'*') => (TWO_STARS, 2),
            (b'/', b'/') => (Kind::Operator(FloorDivide), 2),
            (b'<', _) => (Kind::Operator(Less), 1),
            (b'>', _) => (Kind::Operator(Greater), 1),
            (b'+', _) => (Kind::Operator(Add), 1),
            (b'-', _) => (Kind::Operator(Subtract), 1),
            (b'*', _) => (STAR, 1),
            (b'/', _) => (Kind::Operator(Divide), 1),
            (b'%', _) => (Kind::Operator(Modulo), 1),
            (b'@', _) => (Kind::Operator(MatrixMultiply), 1),
            (b'&', _) => (Kind::Operator(BitAnd), 1),
            (b'|', _) => (Kind::Operator(BitOr), 1),
            (b'^', _) => (Kind::Operator(BitXor), 1),
            _ => return Err(self.stray(start, char::from(byte))),
        };
        self.at += length;
        match kind {
            Kind::Operator(operator) if self.byte(0) == Some(b'=') && !is_comparison(operator) => {
                self.at += 1;
                kind = Kind::Update(operator);
            }
            Kind::OpenRound | Kind::OpenSquare | Kind::OpenCurly => {
                if self.brackets.len() >= limits::NESTING {
                    return Err(errors::too_deep(self.since(start)));
                }
                self.brackets.push(start);
            }
            Kind::CloseRound | Kind::CloseSquare | Kind::CloseCurly => self.close_bracket(byte, start)?,
            _ => {}
        }
        self.push(kind, start);
        Ok(())
    }

    fn close_bracket(&mut self, closer: u8, start: usize) -> Parsed<()> {
        let message = match (self.brackets.pop().map(|open| self.text.as_bytes()[open]), closer) {
            (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}') => return Ok(()),
            (Some(opener), _) => format!("`{}` does not match the open `{}`", char::from(closer), char::from(opener)),
            (None, _) => format!("`{}` closes nothing", char::from(closer)),
        };
        Err(syntax_error(message, self.since(start)))
    }
}

pub(super) fn is_comparison(operator: Operator) -> bool {
    operator.holds_for(core::cmp::Ordering::Equal).is_some()
}

#[rustfmt::skip]
fn keyword(word: &str) -> Kind {
    match word {
        "and" => Kind::And, "as" => Kind::As, "assert" => Kind::Assert, "async" => Kind::Async, "await" => Kind::Await,
        "break" => Kind::Break, "class" => Kind::Class, "continue" => Kind::Continue, "def" => Kind::Def,
        "del" => Kind::Del, "elif" => Kind::Elif, "else" => Kind::Else, "except" => Kind::Except,
        "False" => Kind::False, "finally" => Kind::Finally, "for" => Kind::For, "from" => Kind::From,
        "global" => Kind::Global, "if" => Kind::If, "import" => Kind::Import, "in" => Kind::In, "is" => Kind::Is,
        "lambda" => Kind::Lambda, "None" => Kind::None, "nonlocal" => Kind::Nonlocal, "not" => Kind::Not,
        "or" => Kind::Or, "pass" => Kind::Pass, "raise" => Kind::Raise, "return" => Kind::Return, "True" => Kind::True,
        "try" => Kind::Try, "while" => Kind::While, "with" => Kind::With, "yield" => Kind::Yield,
        _ => Kind::Name,
    }
}
