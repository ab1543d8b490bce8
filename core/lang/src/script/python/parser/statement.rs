//! Statements and blocks.

use allot_base::prelude::*;

use super::super::ast::{Alias, Case, Expr, ExprKind, Function, Handler, Identifier, Stmt, StmtKind, Try};
use super::super::lexer::{Kind, STAR};
use super::cursor::Parser;
use crate::script::python::errors::{Parsed, check_name, fault, syntax_error, unsupported};
use crate::value::Operator;

const AT: Kind = Kind::Operator(Operator::MatrixMultiply);

impl Parser<'_> {
    /// Adds one compound statement, or one line of simple ones.
    pub(super) fn statement(&mut self, block: &mut Vec<Stmt>) -> Parsed<()> {
        let start = self.start();
        let parse = match self.kind() {
            Kind::If => Self::if_statement,
            Kind::While => Self::while_statement,
            Kind::For => Self::for_statement,
            Kind::Try => Self::try_statement,
            Kind::With => Self::with_statement,
            Kind::Def | Kind::Class | Kind::Async | AT => Self::definition,
            Kind::Name if self.written() == "match" && self.line_ends_in_colon() => Self::match_statement,
            _ => return self.simple_line(block),
        };
        let kind = parse(self)?;
        block.push(Stmt { kind, range: self.since(start) });
        Ok(())
    }

    /// Tells the statement `match` from a variable of that name.
    fn line_ends_in_colon(&self) -> bool {
        let line = self.tokens[self.at..].iter().take_while(|token| token.kind != Kind::Newline);
        line.last().is_some_and(|token| token.kind == Kind::Colon)
    }

    fn simple_line(&mut self, block: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            let start = self.start();
            let kind = self.simple_statement()?;
            block.push(Stmt { kind, range: self.since(start) });
            if !self.eat(Kind::Semicolon) || self.kind() == Kind::Newline {
                return self.expect(Kind::Newline, "the end of the line");
            }
        }
    }

    /// A colon and the statements under it.
    fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.expect(Kind::Colon, "`:`")?;
        let mut block = Vec::new();
        if self.kind() != Kind::Newline {
            return self.simple_line(&mut block).map(|()| block);
        }
        self.indent()?;
        while !self.eat(Kind::Dedent) {
            self.nested(|parser| parser.statement(&mut block))?;
        }
        Ok(block)
    }

    fn indent(&mut self) -> Parsed<()> {
        self.expect(Kind::Newline, "the end of the line")?;
        if self.eat(Kind::Indent) {
            Ok(())
        } else {
            Err(fault("IndentationError", "expected an indented block", self.here()))
        }
    }

    fn block_after(&mut self, keyword: Kind) -> Parsed<Vec<Stmt>> {
        if self.eat(keyword) { self.block() } else { Ok(Vec::new()) }
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let mut branches = Vec::with_capacity(1);
        while branches.is_empty() || self.kind() == Kind::Elif {
            self.advance();
            branches.push((self.named()?, self.block()?));
        }
        Ok(StmtKind::If { branches, otherwise: self.block_after(Kind::Else)? })
    }

    fn while_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        Ok(StmtKind::While {
            test: self.named()?.into(),
            body: self.block()?,
            otherwise: self.block_after(Kind::Else)?,
        })
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let (target, iterable) = (self.loop_target()?.into(), self.one_or_tuple(Self::star_or_expression)?.into());
        Ok(StmtKind::For { target, iterable, body: self.block()?, otherwise: self.block_after(Kind::Else)? })
    }

    fn try_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let (body, mut handlers) = (self.block()?, Vec::<Handler>::new());
        while self.kind() == Kind::Except {
            if let Some(bare) = handlers.last().filter(|last| last.class.is_none()) {
                return Err(syntax_error("a bare `except:` must come last", bare.range.clone()));
            }
            handlers.push(self.handler()?);
        }
        if handlers.is_empty() && self.kind() != Kind::Finally {
            return Err(self.unexpected("`except` or `finally`"));
        }
        let (otherwise, finally) = (self.block_after(Kind::Else)?, self.block_after(Kind::Finally)?);
        Ok(StmtKind::Try(Box::new(Try { body, handlers, otherwise, finally })))
    }

    fn handler(&mut self) -> Parsed<Handler> {
        let range = self.here();
        self.advance();
        if self.kind() == STAR {
            return Err(unsupported("`except*`", range));
        }
        let class = if self.kind() == Kind::Colon { None } else { Some(self.expression()?) };
        Ok(Handler { class, name: self.rename()?, body: self.block()?, range })
    }

    fn rename(&mut self) -> Parsed<Option<Identifier>> {
        self.eat(Kind::As).then(|| self.identifier()).transpose()
    }

    fn with_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let first = self.at;
        // A bracket may group the items, or be part of the first one.
        let grouped = self.eat(Kind::OpenRound).then(|| self.with_items(Kind::CloseRound).ok()).flatten();
        let items = match grouped {
            Some(items) if self.eat(Kind::CloseRound) && self.kind() == Kind::Colon => items,
            _ => {
                self.at = first;
                self.with_items(Kind::End)?
            }
        };
        Ok(StmtKind::With { items, body: self.block()? })
    }

    fn with_items(&mut self, closer: Kind) -> Parsed<Vec<(Expr, Option<Expr>)>> {
        let mut items = Vec::new();
        while items.is_empty() || (self.eat(Kind::Comma) && self.kind() != closer) {
            items.push((self.expression()?, self.eat(Kind::As).then(|| self.star_or_operand()).transpose()?));
        }
        Ok(items)
    }

    fn match_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let (subject, mut cases) = (self.one_or_tuple(Self::star_or_named)?.into(), Vec::new());
        self.expect(Kind::Colon, "`:`")?;
        self.indent()?;
        while !self.eat(Kind::Dedent) {
            if self.written() != "case" {
                return Err(self.unexpected("`case`"));
            }
            self.advance();
            let (pattern, guard) = (self.case_pattern()?, self.eat(Kind::If).then(|| self.named()).transpose()?);
            cases.push(Case { pattern, guard, body: self.block()? });
        }
        Ok(StmtKind::Match { subject, cases })
    }

    fn definition(&mut self) -> Parsed<StmtKind> {
        let mut decorators = Vec::new();
        while self.eat(AT) {
            decorators.push(self.named()?);
            self.expect(Kind::Newline, "the end of the line")?;
        }
        match self.kind() {
            Kind::Class if self.next_kind() == Kind::Name => return Err(unsupported("`class`", self.here())),
            Kind::Async => return Err(unsupported("`async`", self.here())),
            _ => self.expect(Kind::Def, "`def`")?,
        }
        let name = self.identifier()?;
        self.expect(Kind::OpenRound, "`(`")?;
        let parameters = self.parameters(Kind::CloseRound)?;
        self.expect(Kind::CloseRound, "`,` or `)`")?;
        if self.eat(Kind::Arrow) {
            self.expression()?;
        }
        Ok(StmtKind::Function(Box::new(Function { decorators, name, parameters, body: self.block()? })))
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let parse: fn(&mut Self) -> Parsed<StmtKind> = match self.kind() {
            Kind::Pass => |_| Ok(StmtKind::Pass),
            Kind::Break => |_| Ok(StmtKind::Break),
            Kind::Continue => |_| Ok(StmtKind::Continue),
            Kind::Global => |parser| parser.separated(Self::identifier).map(StmtKind::Global),
            Kind::Nonlocal => |parser| parser.separated(Self::identifier).map(StmtKind::Nonlocal),
            Kind::Del => |parser| Ok(StmtKind::Delete(vec![parser.one_or_tuple(Self::star_or_operand)?])),
            Kind::Import => |parser| parser.separated(|parser| parser.alias(Self::dotted)).map(StmtKind::Import),
            Kind::From => Self::import_from,
            Kind::Return => |parser| {
                let value = parser.starts_expression().then(|| parser.one_or_tuple(Self::star_or_expression));
                value.transpose().map(StmtKind::Return)
            },
            Kind::Raise => |parser| {
                let exception = parser.starts_expression().then(|| parser.expression()).transpose()?;
                let cause = if exception.is_some() { parser.expression_after(Kind::From)? } else { None };
                Ok(StmtKind::Raise { exception, cause })
            },
            Kind::Assert => |parser| {
                Ok(StmtKind::Assert { test: parser.expression()?, message: parser.expression_after(Kind::Comma)? })
            },
            _ => return self.expression_or_assignment(),
        };
        self.advance();
        parse(self)
    }

    fn expression_after(&mut self, token: Kind) -> Parsed<Option<Box<Expr>>> {
        self.eat(token).then(|| self.expression().map(Box::new)).transpose()
    }

    fn separated<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) && self.kind() != Kind::CloseRound {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn dotted(&mut self) -> Parsed<Identifier> {
        let start = self.start();
        let mut text = String::from(self.identifier()?.text);
        while self.eat(Kind::Dot) {
            text = text + "." + self.identifier()?.text.as_str();
        }
        check_name(&text, self.since(start))?;
        Ok(Identifier { text: text.into(), range: self.since(start) })
    }

    fn alias(&mut self, name: fn(&mut Self) -> Parsed<Identifier>) -> Parsed<Alias> {
        Ok(Alias { name: name(self)?, rename: self.rename()? })
    }

    fn import_from(&mut self) -> Parsed<StmtKind> {
        let (start, mut text) = (self.start(), String::new());
        while matches!(self.kind(), Kind::Dot | Kind::Ellipsis) {
            text.push_str(self.written());
            self.advance();
        }
        if text.is_empty() || self.kind() == Kind::Name {
            text.push_str(&self.dotted()?.text);
        }
        check_name(&text, self.since(start))?;
        let module = Identifier { text: text.into(), range: self.since(start) };
        self.expect(Kind::Import, "`import`")?;
        if self.eat(STAR) {
            return Ok(StmtKind::ImportFrom { module, names: Vec::new() });
        }
        let bracketed = self.eat(Kind::OpenRound);
        let names = self.separated(|parser| parser.alias(Self::identifier))?;
        if bracketed {
            self.expect(Kind::CloseRound, "`,` or `)`")?;
        }
        Ok(StmtKind::ImportFrom { module, names })
    }

    /// The compiler checks that the targets of `=` are things that can be assigned to.
    fn expression_or_assignment(&mut self) -> Parsed<StmtKind> {
        let mut value = self.yield_or_expressions()?;
        let kind = self.kind();
        if kind == Kind::Assign {
            let mut targets = Vec::with_capacity(1);
            while self.eat(Kind::Assign) {
                targets.push(core::mem::replace(&mut value, self.yield_or_expressions()?));
            }
            return Ok(StmtKind::Assign { targets, value });
        }
        if !matches!(kind, Kind::Colon | Kind::Update(_)) {
            return Ok(StmtKind::Expression(value));
        }
        if !matches!(value.kind, ExprKind::Name(_) | ExprKind::Attribute { .. } | ExprKind::Subscript { .. }) {
            return Err(self.unexpected("the end of the line"));
        }
        self.advance();
        if let Kind::Update(operator) = kind {
            return Ok(StmtKind::Update { target: value.into(), operator, value: self.yield_or_expressions()? });
        }
        self.expression()?;
        let assigned = self.eat(Kind::Assign).then(|| self.yield_or_expressions()).transpose()?;
        Ok(StmtKind::Annotated { target: value.into(), value: assigned })
    }
}
