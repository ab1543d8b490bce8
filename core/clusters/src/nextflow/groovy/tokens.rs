//! Splits Groovy into tokens. Brackets nest, so a statement that cannot be parsed spoils no other.

use allot_base::limits;
use allot_base::prelude::*;

use super::file::{Excerpt, File};

pub struct Token {
    pub kind: Kind,
    pub source: Excerpt,
}

pub enum Kind {
    Name,
    Number,
    Symbol,
    /// The end of a statement.
    End,
    Text(Vec<Part>),
    /// What is between brackets, with the opening one.
    Group(char, Vec<Token>),
}

pub enum Part {
    Literal(String),
    Code(Vec<Token>),
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        matches!(self.kind, Kind::Name | Kind::Symbol) && self.source.text() == word
    }

    pub fn name(&self) -> Option<&str> {
        matches!(self.kind, Kind::Name).then(|| self.source.text())
    }

    pub fn inside(&self, bracket: char) -> Option<&[Token]> {
        match &self.kind {
            Kind::Group(opening, tokens) if *opening == bracket => Some(tokens),
            _ => None,
        }
    }

    pub fn is_end(&self) -> bool {
        matches!(self.kind, Kind::End)
    }

    fn is_any(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.is(word))
    }
}

/// Longer ones come before those that they start with.
const SYMBOLS: &str = "==~ <=> ..< ?. ?: *. .. == != <= >= && || ** -> =~ << ++ -- += -= *= /=";

/// The error names the place of a bracket, string or comment that is not closed.
pub fn tokens(file: &Rc<File>) -> Result<Vec<Token>, String> {
    let mut lexer = Lexer { file, at: 0, depth: 0 };
    if file.text.starts_with("#!") {
        lexer.pass(|letter| letter != '\n');
    }
    lexer.until(None)
}

struct Lexer<'a> {
    file: &'a Rc<File>,
    at: usize,
    depth: usize,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        self.file.text.get(self.at..).unwrap_or_default()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn pass(&mut self, is_passed: fn(char) -> bool) {
        self.at += self.rest().find(|letter| !is_passed(letter)).unwrap_or(self.rest().len());
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|letter| self.at += letter.len_utf8())
    }

    fn token(&self, kind: Kind, start: usize) -> Token {
        Token { kind, source: Excerpt { file: self.file.clone(), bytes: start..self.at } }
    }

    fn fault(&self, at: usize, what: &str) -> String {
        format!("{}: {what}", self.file.place(at))
    }

    fn until(&mut self, closing: Option<char>) -> Result<Vec<Token>, String> {
        let (opened, mut found) = (self.at, Vec::<Token>::new());
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.fault(opened, "brackets are nested too deeply"));
        }
        loop {
            let start = self.at;
            if self.eat("//") {
                self.pass(|letter| letter != '\n');
                continue;
            }
            if self.eat("/*") {
                self.at += 2 + self.rest().find("*/").ok_or_else(|| self.fault(start, "this comment is not closed"))?;
                continue;
            }
            let kind = match self.next() {
                letter if letter == closing => break,
                None => return Err(self.fault(opened, "a bracket on this line is not closed")),
                Some(')' | ']' | '}') => return Err(self.fault(start, "a bracket on this line closes nothing")),
                Some('\n') if matches!(closing, Some(')' | ']')) || expects_more(&found) => continue,
                Some('\n' | ';') => Kind::End,
                Some('\\') if self.eat("\n") => continue,
                Some(letter) if letter.is_whitespace() => continue,
                Some(letter) => self.kind(letter, start, found.last())?,
            };
            let token = self.token(kind, start);
            if token.is_any("? : . ?. ?: *. && || else catch finally") || token.inside('{').is_some() {
                found.pop_if(|last| last.is_end());
            }
            if !token.is_end() || found.last().is_some_and(|last| !last.is_end()) {
                found.push(token);
            }
        }
        self.depth -= 1;
        Ok(found)
    }

    fn kind(&mut self, first: char, start: usize, previous: Option<&Token>) -> Result<Kind, String> {
        let wants_operand = previous.is_none_or(|it| {
            matches!(it.kind, Kind::Symbol | Kind::End) && !it.is_any("++ --") || it.is_any("return case in assert")
        });
        Ok(match first {
            '(' => Kind::Group(first, self.until(Some(')'))?),
            '[' => Kind::Group(first, self.until(Some(']'))?),
            '{' => Kind::Group(first, self.until(Some('}'))?),
            '\'' if self.eat("''") => self.text("'''")?,
            '"' if self.eat("\"\"") => self.text("\"\"\"")?,
            '\'' => self.text("'")?,
            '"' => self.text("\"")?,
            '$' if self.eat("/") => self.text("/$")?,
            '/' if wants_operand => self.text("/")?,
            '0'..='9' => {
                self.pass(is_in_name);
                if matches!(self.rest().as_bytes(), [b'.', b'0'..=b'9', ..]) {
                    self.at += 1;
                    self.pass(is_in_name);
                }
                Kind::Number
            }
            _ if is_in_name(first) || first == '$' => {
                self.pass(is_in_name);
                Kind::Name
            }
            _ => {
                let here = self.file.text.get(start..).unwrap_or_default();
                self.at = SYMBOLS.split(' ').find(|it| here.starts_with(it)).map_or(self.at, |it| start + it.len());
                Kind::Symbol
            }
        })
    }

    fn text(&mut self, closing: &str) -> Result<Kind, String> {
        let (start, mut parts, mut literal) = (self.at, Vec::new(), String::new());
        let (has_code, is_slashy) = (!closing.starts_with('\''), closing.starts_with('/'));
        while !self.eat(closing) {
            let letter = self.next().filter(|letter| *letter != '\n' || closing.len() > 1 || is_slashy);
            let code = match letter.ok_or_else(|| self.fault(start, "this string is not closed"))? {
                '$' if has_code && self.eat("{") => self.until(Some('}'))?,
                '$' if has_code && starts_name(self.rest()) => self.dotted_name(),
                '\\' if is_slashy => {
                    literal.push(if closing == "/" && self.eat("/") { '/' } else { '\\' });
                    continue;
                }
                '\\' => {
                    literal.extend(self.escaped());
                    continue;
                }
                letter => {
                    literal.push(letter);
                    continue;
                }
            };
            parts.extend([Part::Literal(core::mem::take(&mut literal)), Part::Code(code)]);
        }
        parts.push(Part::Literal(literal));
        Ok(Kind::Text(parts))
    }

    fn escaped(&mut self) -> Option<char> {
        let (radix, length) = match self.next()? {
            '\n' => return None,
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            'u' => (16, 4),
            '0'..='3' => {
                self.at -= 1;
                (8, 3)
            }
            letter => return Some(letter),
        };
        let digits: String = self.rest().chars().take(length).take_while(|digit| digit.is_digit(radix)).collect();
        self.at += digits.len();
        char::from_u32(u32::from_str_radix(&digits, radix).ok()?)
    }

    /// The `a.b` of `"$a.b"`.
    fn dotted_name(&mut self) -> Vec<Token> {
        let mut found = Vec::new();
        loop {
            let start = self.at;
            self.pass(is_in_name);
            found.push(self.token(Kind::Name, start));
            if !self.rest().strip_prefix('.').is_some_and(starts_name) {
                return found;
            }
            self.at += 1;
            found.push(self.token(Kind::Symbol, self.at - 1));
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn starts_name(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
}

/// Whether a line that ends so goes on in the next.
fn expects_more(found: &[Token]) -> bool {
    match found {
        [.., dot, star] if dot.is(".") && star.is("*") => false,
        [.., keyword, condition] if keyword.is("if") && condition.inside('(').is_some() => true,
        [.., last] => last.is("else") || matches!(last.kind, Kind::Symbol) && !last.is_any("++ --"),
        [] => false,
    }
}
