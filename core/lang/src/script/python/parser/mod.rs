//! A recursive-descent parser for Python 3.11. This file has the cursor over the tokens.

mod brackets;
mod expression;
mod literal;
mod pattern;
mod statement;

use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;

use super::ast::{Expr, ExprKind, Identifier, Node, Stmt};
use super::lexer::{Kind, Token, tokenize};
use super::{Parsed, fault, syntax_error, too_deep};
use crate::script::CompileError;

/// The part of the parsed text that is the author's own: all of it, unless a template was wrapped in quotes.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub offset: u32,
    pub length: u32,
}

impl Window {
    fn map(self, range: Range<u32>) -> Range<u32> {
        let inside = |at: u32| at.saturating_sub(self.offset).min(self.length);
        inside(range.start)..inside(range.end)
    }

    fn tokenize(self, text: &str, start: usize, bracketed: bool) -> Parsed<Vec<Token>> {
        tokenize(text, start, bracketed).map_err(|mut error| {
            error.range = self.map(error.range.clone());
            error
        })
    }
}

pub(super) fn parse(text: &str, window: Window) -> Parsed<Vec<Stmt>> {
    if let Some(at) = text.find('\0') {
        return Err(syntax_error("code cannot contain a null character", window.map(at as u32..at as u32 + 1)));
    }
    let mut parser = Parser { text, window, tokens: window.tokenize(text, 0, false)?, at: 0, depth: 0 };
    let mut block = Vec::with_capacity(1);
    while parser.kind() != Kind::End {
        parser.statement(&mut block)?;
    }
    Ok(block)
}

struct Parser<'a> {
    text: &'a str,
    window: Window,
    tokens: Vec<Token>,
    /// Never past the last token, which is [`Kind::End`].
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn token(&self) -> Token {
        self.tokens[self.at]
    }

    fn kind(&self) -> Kind {
        self.token().kind
    }

    fn next_kind(&self) -> Kind {
        self.tokens.get(self.at + 1).map_or(Kind::End, |token| token.kind)
    }

    fn start(&self) -> u32 {
        self.token().start
    }

    fn written(&self) -> &'a str {
        &self.text[self.token().start as usize..self.token().end as usize]
    }

    fn here(&self) -> Range<u32> {
        self.window.map(self.token().range())
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: u32) -> Range<u32> {
        let last = self.tokens[..self.at].iter().rfind(|token| !matches!(token.kind, Kind::Newline | Kind::Dedent));
        self.window.map(start..last.map_or(start, |token| token.end.max(start)))
    }

    fn advance(&mut self) {
        self.at = (self.at + 1).min(self.tokens.len() - 1);
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(what)) }
    }

    fn identifier(&mut self) -> Parsed<Identifier> {
        let name = Identifier { text: self.written().into(), range: self.here() };
        self.expect(Kind::Name, "a name")?;
        Ok(name)
    }

    /// Every recursion of the parser goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(self.here()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Chains such as `a + b + c` grow a tree without recursion, so its height is bounded here too.
    fn node(&self, start: u32, kind: ExprKind) -> Parsed<Expr> {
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
    fn unexpected(&self, wanted: &str) -> Box<CompileError> {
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
