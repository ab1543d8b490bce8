//! The parser's place in the tokens.

use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;

use crate::script::program::CompileError;
use crate::script::python::ast::{Expr, ExprKind, Identifier};
use crate::script::python::errors::{Parsed, fault, syntax_error, too_deep};
use crate::script::python::lexer::{Kind, Token, tokenize};
use crate::script::python::visit::Node;

/// The part of the parsed text that is the author's own: all of it, unless a template was wrapped in quotes.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub offset: u32,
    pub length: u32,
}

impl Window {
    pub fn map(self, range: Range<u32>) -> Range<u32> {
        let inside = |at: u32| at.saturating_sub(self.offset).min(self.length);
        inside(range.start)..inside(range.end)
    }

    pub fn tokenize(self, text: &str, start: usize, bracketed: bool) -> Parsed<Vec<Token>> {
        tokenize(text, start, bracketed).map_err(|mut error| {
            error.range = self.map(error.range.clone());
            error
        })
    }
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub window: Window,
    pub tokens: Vec<Token>,
    /// Never past the last token, which is [`Kind::End`].
    pub at: usize,
    pub depth: usize,
}

impl<'a> Parser<'a> {
    pub fn token(&self) -> Token {
        self.tokens[self.at]
    }

    pub fn kind(&self) -> Kind {
        self.token().kind
    }

    pub fn next_kind(&self) -> Kind {
        self.tokens.get(self.at + 1).map_or(Kind::End, |token| token.kind)
    }

    pub fn start(&self) -> u32 {
        self.token().start
    }

    pub fn written(&self) -> &'a str {
        &self.text[self.token().start as usize..self.token().end as usize]
    }

    pub fn here(&self) -> Range<u32> {
        self.window.map(self.token().range())
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: u32) -> Range<u32> {
        let last = self.tokens[..self.at].iter().rfind(|token| !matches!(token.kind, Kind::Newline | Kind::Dedent));
        self.window.map(start..last.map_or(start, |token| token.end.max(start)))
    }

    pub fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    pub fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(what)) }
    }

    pub fn identifier(&mut self) -> Parsed<Identifier> {
        let name = Identifier { text: self.written().into(), range: self.here() };
        self.expect(Kind::Name, "a name")?;
        Ok(name)
    }

    /// Every recursion of the parser goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.here()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Chains such as `a + b + c` grow a tree without recursion, so its height is bounded here too.
    pub fn node(&self, start: u32, kind: ExprKind) -> Parsed<Expr> {
        let mut node = Expr { kind, range: self.since(start), height: 0 };
        let mut height = 0;
        Node::Expression(&node).for_each_child(&mut |child| {
            if let Node::Expression(child) | Node::Target(child) = child {
                height = height.max(child.height + 1);
            }
        });
        node.height = height;
        if usize::from(height) > limits::NESTING { Err(too_deep(node.range)) } else { Ok(node) }
    }

    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Box<CompileError> {
        let found = match self.kind() {
            Kind::Indent => return fault("IndentationError", "unexpected indent", self.here()),
            Kind::Newline => "the end of the line".into(),
            Kind::End | Kind::Dedent => "the end of the code".into(),
            Kind::String => "a string".into(),
            _ => format!("`{}`", self.written()),
        };
        let mut error = syntax_error(format!("expected {wanted}, found {found}"), self.here());
        let before = self.at.checked_sub(1).map_or(self.start(), |last| self.tokens[last].start);
        let help = match self.text.get(before as usize..self.token().end as usize) {
            Some("&&") => "Python writes `and`",
            Some("||") => "Python writes `or`",
            Some("=>") => "did you mean `>=`?",
            Some("=<") => "did you mean `<=`?",
            _ if self.kind() == Kind::Assign => "to compare two values, write `==`",
            _ => return error,
        };
        error.help = Some(help.into());
        error
    }
}
