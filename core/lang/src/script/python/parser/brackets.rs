//! What stands in brackets: groups, tuples, lists, sets, dicts and comprehensions.

use allot_base::prelude::*;

use super::super::ast::{Clause, Comprehension, ComprehensionKind, Expr, ExprKind};
use super::super::lexer::{Kind, TWO_STARS};
use super::cursor::Parser;
use crate::script::python::errors::{Parsed, syntax_error, unsupported};

impl Parser<'_> {
    pub(super) fn round(&mut self) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        self.group(start, Kind::CloseRound)
    }

    /// What stands between round brackets, or in an f-string's field.
    pub(super) fn group(&mut self, start: u32, closer: Kind) -> Parsed<Expr> {
        if self.eat(closer) {
            return self.node(start, ExprKind::Tuple(Vec::new()));
        }
        let mut value = if self.kind() == Kind::Yield { self.yielding() } else { self.star_or_named() }?;
        let only_groups = self.kind() != Kind::Comma && !self.starts_clause();
        if !only_groups {
            value = self.display(start, value, ComprehensionKind::Generator, ExprKind::Tuple)?;
        } else if value.is_starred() {
            return Err(syntax_error("`*` cannot be used here", value.range));
        }
        self.expect(closer, if closer == Kind::End { "`}`" } else { "`,` or `)`" })?;
        if !only_groups {
            value.range = self.since(start);
        }
        Ok(value)
    }

    /// The rest of a list, set or tuple, or of a comprehension, up to its closing bracket.
    fn display(
        &mut self,
        start: u32,
        first: Expr,
        kind: ComprehensionKind,
        of: fn(Vec<Expr>) -> ExprKind,
    ) -> Parsed<Expr> {
        if self.starts_clause() {
            return self.comprehension(start, kind, first, None);
        }
        let items = self.more_items(first, Self::star_or_named)?;
        self.node(start, of(items))
    }

    pub(super) fn square(&mut self) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        if self.eat(Kind::CloseSquare) {
            return self.node(start, ExprKind::List(Vec::new()));
        }
        let first = self.star_or_named()?;
        let list = self.display(start, first, ComprehensionKind::List, ExprKind::List)?;
        self.expect(Kind::CloseSquare, "`,` or `]`")?;
        Ok(Expr { range: self.since(start), ..list })
    }

    pub(super) fn curly(&mut self) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        let value = if matches!(self.kind(), Kind::CloseCurly | TWO_STARS) {
            self.dict(start, None)
        } else {
            let first = self.star_or_named()?;
            if self.kind() == Kind::Colon {
                self.dict(start, Some(first))
            } else {
                self.display(start, first, ComprehensionKind::Set, ExprKind::Set)
            }
        }?;
        self.expect(Kind::CloseCurly, "`,` or `}`")?;
        Ok(Expr { range: self.since(start), ..value })
    }

    fn dict(&mut self, start: u32, mut first_key: Option<Expr>) -> Parsed<Expr> {
        let mut entries = Vec::new();
        while self.kind() != Kind::CloseCurly {
            if first_key.is_none() && self.eat(TWO_STARS) {
                entries.push((None, self.operand()?));
            } else {
                let key = first_key.take().map_or_else(|| self.expression(), Ok)?;
                self.expect(Kind::Colon, "`:`")?;
                let value = self.expression()?;
                if entries.is_empty() && self.starts_clause() {
                    return self.comprehension(start, ComprehensionKind::Dict, key, Some(value));
                }
                entries.push((Some(key), value));
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.node(start, ExprKind::Dict(entries))
    }

    pub(super) fn starts_clause(&self) -> bool {
        matches!(self.kind(), Kind::For | Kind::Async)
    }

    pub(super) fn comprehension(
        &mut self,
        start: u32,
        kind: ComprehensionKind,
        element: Expr,
        value: Option<Expr>,
    ) -> Parsed<Expr> {
        let mut comprehension = Box::new(Comprehension { kind, element, value, clauses: Vec::new() });
        while self.starts_clause() {
            self.clause(&mut comprehension.clauses)?;
        }
        self.node(start, ExprKind::Comprehension(comprehension))
    }

    fn clause(&mut self, clauses: &mut Vec<Clause>) -> Parsed<()> {
        if !self.eat(Kind::For) {
            return Err(unsupported("`async`", self.here()));
        }
        let target = self.loop_target()?;
        let (iterable, mut conditions) = (self.tighter_than(0)?, Vec::new());
        while self.eat(Kind::If) {
            conditions.push(self.tighter_than(0)?);
        }
        clauses.push(Clause { target, iterable, conditions });
        Ok(())
    }
}
