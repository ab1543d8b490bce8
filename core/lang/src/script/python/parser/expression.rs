//! Expressions, and the parameter lists that `lambda` shares with `def`.

use allot_base::prelude::*;

use super::super::ast::{Comparison, ComprehensionKind, Constant, Expr, ExprKind, Keyword, Parameter, ParameterKind};
use super::super::lexer::{Kind, STAR, TWO_STARS, is_comparison};
use super::cursor::Parser;
use crate::script::python::errors::{Parsed, repeated, syntax_error, unsupported};
use crate::value::Operator;

// How tightly operators bind.
const OR: u8 = 1;
const AND: u8 = 2;
const NOT: u8 = 3;
const COMPARE: u8 = 4;
const BIT_OR: u8 = 5;
const UNARY: u8 = 11;
const POWER: u8 = 12;

fn binding(kind: Kind) -> u8 {
    use Operator::*;
    match kind {
        Kind::Or => OR,
        Kind::And => AND,
        Kind::In | Kind::Is | Kind::Not => COMPARE,
        Kind::Operator(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) => COMPARE,
        Kind::Operator(BitOr) => BIT_OR,
        Kind::Operator(BitXor) => 6,
        Kind::Operator(BitAnd) => 7,
        Kind::Operator(ShiftLeft | ShiftRight) => 8,
        Kind::Operator(Add | Subtract) => 9,
        Kind::Operator(Multiply | Divide | FloorDivide | Modulo | MatrixMultiply) => 10,
        Kind::Operator(Power) => POWER,
        _ => 0,
    }
}

type Item<'a> = fn(&mut Parser<'a>) -> Parsed<Expr>;

impl<'a> Parser<'a> {
    pub(super) fn starts_expression(&self) -> bool {
        use Kind::*;
        matches!(self.kind(), Name | Number | String | OpenRound | OpenSquare | OpenCurly | Ellipsis | Tilde | Not)
            || matches!(self.kind(), True | False | None | Lambda | Await | STAR)
            || matches!(self.kind(), Operator(self::Operator::Add | self::Operator::Subtract))
    }

    /// One item, or a tuple of them if there is a comma.
    pub(super) fn one_or_tuple(&mut self, item: Item<'a>) -> Parsed<Expr> {
        let start = self.start();
        let first = item(self)?;
        if self.kind() != Kind::Comma {
            return Ok(first);
        }
        let items = self.more_items(first, item)?;
        self.node(start, ExprKind::Tuple(items))
    }

    pub(super) fn more_items(&mut self, first: Expr, item: Item<'a>) -> Parsed<Vec<Expr>> {
        let mut items = vec![first];
        while self.eat(Kind::Comma) && self.starts_expression() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// What may stand after `=`.
    pub(super) fn yield_or_expressions(&mut self) -> Parsed<Expr> {
        if self.kind() == Kind::Yield { self.yielding() } else { self.one_or_tuple(Self::star_or_expression) }
    }

    pub(super) fn yielding(&mut self) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        let kind = if self.eat(Kind::From) {
            ExprKind::YieldFrom(self.expression()?.into())
        } else if self.starts_expression() {
            ExprKind::Yield(Some(self.one_or_tuple(Self::star_or_expression)?.into()))
        } else {
            ExprKind::Yield(None)
        };
        self.node(start, kind)
    }

    fn starred(&mut self, inner: Item<'a>) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        let value = inner(self)?;
        self.node(start, ExprKind::Starred(value.into()))
    }

    pub(super) fn star_or_expression(&mut self) -> Parsed<Expr> {
        if self.kind() == STAR { self.starred(Self::operand) } else { self.expression() }
    }

    pub(super) fn star_or_named(&mut self) -> Parsed<Expr> {
        if self.kind() == STAR { self.starred(Self::operand) } else { self.named() }
    }

    /// A target, which stops before `in`.
    pub(super) fn star_or_operand(&mut self) -> Parsed<Expr> {
        if self.kind() == STAR { self.starred(Self::operand) } else { self.operand() }
    }

    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        self.tighter_than(BIT_OR - 1)
    }

    pub(super) fn tighter_than(&mut self, level: u8) -> Parsed<Expr> {
        self.nested(|parser| parser.operators(level + 1))
    }

    pub(super) fn named(&mut self) -> Parsed<Expr> {
        if self.kind() == Kind::Name && self.next_kind() == Kind::Walrus { self.walrus() } else { self.expression() }
    }

    fn walrus(&mut self) -> Parsed<Expr> {
        let (start, target) = (self.start(), self.identifier()?);
        self.advance();
        let value = self.expression()?.into();
        self.node(start, ExprKind::Named { target, value })
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        if self.kind() == Kind::Lambda {
            return self.nested(Self::lambda);
        }
        let start = self.start();
        let then = self.tighter_than(0)?;
        if self.eat(Kind::If) { self.nested(|parser| parser.conditional(start, then)) } else { Ok(then) }
    }

    fn conditional(&mut self, start: u32, then: Expr) -> Parsed<Expr> {
        let test = self.operators(OR)?.into();
        self.expect(Kind::Else, "`else`")?;
        let otherwise = self.expression()?.into();
        self.node(start, ExprKind::Conditional { test, then: then.into(), otherwise })
    }

    fn lambda(&mut self) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        let parameters = self.parameters(Kind::Colon)?;
        self.expect(Kind::Colon, "`:`")?;
        let body = self.expression()?.into();
        self.node(start, ExprKind::Lambda { parameters, body })
    }

    /// An expression whose operators all bind at `level` or tighter.
    fn operators(&mut self, level: u8) -> Parsed<Expr> {
        let start = self.start();
        let mut left = match self.kind() {
            Kind::Not if level <= NOT => self.prefixed("not"),
            Kind::Operator(sign @ (Operator::Add | Operator::Subtract)) => self.prefixed(sign.symbol()),
            Kind::Tilde => self.prefixed("~"),
            _ => self.primary(),
        }?;
        while binding(self.kind()) >= level {
            left = self.infix(start, left)?;
        }
        Ok(left)
    }

    fn prefixed(&mut self, symbol: &'static str) -> Parsed<Expr> {
        let start = self.start();
        self.advance();
        let binds_tighter = matches!(self.next_kind(), TWO_STARS | Kind::Dot | Kind::OpenRound | Kind::OpenSquare);
        let kind = match symbol {
            "-" if self.kind() == Kind::Number && !binds_tighter => ExprKind::Constant(self.number(true)?),
            "not" => ExprKind::Not(self.tighter_than(NOT - 1)?.into()),
            _ => ExprKind::Unary { symbol, operand: self.tighter_than(UNARY - 1)?.into() },
        };
        self.node(start, kind)
    }

    fn infix(&mut self, start: u32, left: Expr) -> Parsed<Expr> {
        let (token, level) = (self.kind(), binding(self.kind()));
        let kind = match token {
            Kind::And | Kind::Or => {
                let mut operands = vec![left];
                while self.eat(token) {
                    operands.push(self.tighter_than(level)?);
                }
                if token == Kind::And { ExprKind::And(operands) } else { ExprKind::Or(operands) }
            }
            Kind::Operator(operator) if !is_comparison(operator) => {
                self.advance();
                let right = self.tighter_than(if level == POWER { UNARY - 1 } else { level })?.into();
                ExprKind::Binary { left: left.into(), operator, right }
            }
            _ => {
                let mut rest = Vec::with_capacity(1);
                while binding(self.kind()) == COMPARE {
                    rest.push((self.comparison()?, self.operand()?));
                }
                ExprKind::Compare { left: left.into(), rest }
            }
        };
        self.node(start, kind)
    }

    fn comparison(&mut self) -> Parsed<Comparison> {
        let kind = self.kind();
        self.advance();
        Ok(match kind {
            Kind::Operator(operator) => Comparison::Operator(operator),
            Kind::Is if self.eat(Kind::Not) => Comparison::IsNot,
            Kind::Is => Comparison::Is,
            Kind::Not => self.expect(Kind::In, "`in`").map(|()| Comparison::NotIn)?,
            _ => Comparison::In,
        })
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let mut value = match self.kind() {
            Kind::OpenRound => self.round(),
            Kind::OpenSquare => self.square(),
            Kind::OpenCurly => self.curly(),
            _ => self.atom(),
        }?;
        loop {
            let trailer = match self.kind() {
                Kind::Dot => Self::attribute,
                Kind::OpenRound => Self::call,
                Kind::OpenSquare => Self::subscript,
                _ => return Ok(value),
            };
            self.advance();
            value = trailer(self, start, value.into())?;
        }
    }

    pub(super) fn atom(&mut self) -> Parsed<Expr> {
        let range = self.here();
        let kind = match self.kind() {
            Kind::Name => ExprKind::Name(self.written().into()),
            Kind::String => return self.strings(),
            Kind::Number => return Ok(Expr { kind: ExprKind::Constant(self.number(false)?), range, height: 0 }),
            Kind::None => ExprKind::Constant(Constant::None),
            Kind::True => ExprKind::Constant(Constant::Bool(true)),
            Kind::False => ExprKind::Constant(Constant::Bool(false)),
            Kind::Ellipsis => ExprKind::Constant(Constant::Ellipsis),
            Kind::Await => return Err(unsupported("`await`", range)),
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(Expr { kind, range, height: 0 })
    }

    pub(super) fn attribute(&mut self, start: u32, value: Box<Expr>) -> Parsed<Expr> {
        let name = self.identifier()?;
        self.node(start, ExprKind::Attribute { value, name })
    }

    fn call(&mut self, start: u32, function: Box<Expr>) -> Parsed<Expr> {
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        while self.kind() != Kind::CloseRound {
            if self.kind() == TWO_STARS || (self.kind() == Kind::Name && self.next_kind() == Kind::Assign) {
                self.keyword_argument(&mut keywords)?;
            } else {
                self.positional_argument(&mut arguments, &keywords)?;
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::CloseRound, "`,` or `)`")?;
        if let Some(name) = repeated(keywords.iter().filter_map(|keyword| keyword.name.as_ref())) {
            return Err(syntax_error(format!("the argument `{}` is given twice", name.text), name.range.clone()));
        }
        self.node(start, ExprKind::Call { function, arguments, keywords })
    }

    fn keyword_argument(&mut self, keywords: &mut Vec<Keyword>) -> Parsed<()> {
        let name = if self.kind() == Kind::Name { Some(self.identifier()?) } else { None };
        self.advance();
        keywords.push(Keyword { name, value: self.expression()? });
        Ok(())
    }

    fn positional_argument(&mut self, arguments: &mut Vec<Expr>, keywords: &[Keyword]) -> Parsed<()> {
        let start = self.start();
        let mut value = if self.kind() == STAR { self.starred(Self::expression) } else { self.named() }?;
        if self.starts_clause() {
            value = self.comprehension(start, ComprehensionKind::Generator, value, None)?;
            if !arguments.is_empty() || self.kind() == Kind::Comma {
                return Err(syntax_error("a generator expression needs its own brackets here", value.range));
            }
        }
        if keywords.last().is_some_and(|last| last.name.is_none() || !value.is_starred()) {
            return Err(syntax_error("a positional argument cannot follow a keyword argument", value.range));
        }
        arguments.push(value);
        Ok(())
    }

    fn subscript(&mut self, start: u32, value: Box<Expr>) -> Parsed<Expr> {
        let first = self.start();
        let mut index = self.slice()?;
        if self.kind() == Kind::Comma || index.is_starred() {
            let mut items = vec![index];
            while self.eat(Kind::Comma) && self.kind() != Kind::CloseSquare {
                items.push(self.slice()?);
            }
            index = self.node(first, ExprKind::Tuple(items))?;
        }
        self.expect(Kind::CloseSquare, "`]`")?;
        self.node(start, ExprKind::Subscript { value, index: index.into() })
    }

    fn slice(&mut self) -> Parsed<Expr> {
        let start = self.start();
        let mut lower = None;
        if self.kind() != Kind::Colon {
            let index = self.star_or_named()?;
            if self.kind() != Kind::Colon {
                return Ok(index);
            }
            lower = Some(index.into());
        }
        let (upper, step) = (self.bound()?, self.bound()?);
        self.node(start, ExprKind::Slice { lower, upper, step })
    }

    fn bound(&mut self) -> Parsed<Option<Box<Expr>>> {
        Ok(if self.eat(Kind::Colon) && self.starts_expression() { Some(self.expression()?.into()) } else { None })
    }

    /// What stands between `for` and the iterable.
    pub(super) fn loop_target(&mut self) -> Parsed<Expr> {
        let target = self.one_or_tuple(Self::star_or_operand)?;
        self.expect(Kind::In, "`in`")?;
        Ok(target)
    }

    /// Stops before `closer`. Only the parameters of a `def`, which end in `)`, have annotations.
    pub(super) fn parameters(&mut self, closer: Kind) -> Parsed<Vec<Parameter>> {
        use ParameterKind::*;
        let (start, mut parameters, mut plain) = (self.start(), Vec::<Parameter>::new(), Ordinary);
        while self.kind() != closer {
            let last = parameters.last().map(|last| (last.kind, last.default.is_some()));
            let may_split = plain == Ordinary && parameters.first().is_some_and(|first| first.kind == Ordinary);
            if last.is_some_and(|(kind, _)| kind == RestKeywords) {
                return Err(syntax_error("no parameter can follow `**`", self.here()));
            } else if may_split && self.eat(Kind::Operator(Operator::Divide)) {
                parameters.iter_mut().for_each(|parameter| parameter.kind = PositionalOnly);
            } else if plain == Ordinary && self.eat(STAR) {
                plain = KeywordOnly;
                if self.kind() != Kind::Comma || self.next_kind() != Kind::Name {
                    parameters.push(self.parameter(Rest, closer)?);
                }
            } else {
                let kind = if self.eat(TWO_STARS) { RestKeywords } else { plain };
                let parameter = self.parameter(kind, closer)?;
                if kind == Ordinary && parameter.default.is_none() && last.is_some_and(|(_, has_default)| has_default) {
                    return Err(syntax_error(
                        "a parameter without a default follows one with a default",
                        self.since(start),
                    ));
                }
                parameters.push(parameter);
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        match repeated(parameters.iter().map(|parameter| &parameter.name)) {
            Some(name) => {
                Err(syntax_error(format!("the parameter `{}` is named twice", name.text), name.range.clone()))
            }
            None => Ok(parameters),
        }
    }

    fn parameter(&mut self, kind: ParameterKind, closer: Kind) -> Parsed<Parameter> {
        let name = self.identifier()?;
        if closer == Kind::CloseRound && self.eat(Kind::Colon) {
            self.star_or_expression()?;
        }
        let takes_default = !matches!(kind, ParameterKind::Rest | ParameterKind::RestKeywords);
        let default = if takes_default && self.eat(Kind::Assign) { Some(self.expression()?) } else { None };
        Ok(Parameter { name, kind, default })
    }
}
