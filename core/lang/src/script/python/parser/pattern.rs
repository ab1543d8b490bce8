//! The patterns of `match`.

use allot_base::prelude::*;

use super::super::ast::{Expr, ExprKind, Identifier, Pattern, PatternKind};
use super::super::lexer::{Kind, STAR, TWO_STARS};
use super::cursor::Parser;
use crate::script::python::errors::{Parsed, syntax_error};
use crate::value::Operator;

const BAR: Kind = Kind::Operator(Operator::BitOr);

impl Parser<'_> {
    /// What follows `case`, or stands between round brackets.
    pub(super) fn case_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        let first = self.star_or_pattern()?;
        if self.kind() != Kind::Comma {
            return match first.kind {
                PatternKind::Star(_) => Err(syntax_error("`*` can only be used in a sequence", first.range)),
                _ => Ok(first),
            };
        }
        let mut items = vec![first];
        while self.eat(Kind::Comma) && self.starts_expression() {
            items.push(self.star_or_pattern()?);
        }
        Ok(Pattern { kind: PatternKind::Sequence(items), range: self.since(start) })
    }

    fn star_or_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        if !self.eat(STAR) {
            return self.pattern();
        }
        Ok(Pattern { kind: PatternKind::Star(self.capture()?), range: self.since(start) })
    }

    fn capture(&mut self) -> Parsed<Option<Identifier>> {
        Ok(Some(self.identifier()?).filter(|name| name.text != "_"))
    }

    fn required_capture(&mut self) -> Parsed<Identifier> {
        let range = self.here();
        self.capture()?.ok_or_else(|| syntax_error("`_` cannot be used here", range))
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        let mut pattern = self.closed_pattern()?;
        if self.kind() == BAR {
            let mut choices = vec![pattern];
            while self.eat(BAR) {
                choices.push(self.closed_pattern()?);
            }
            pattern = Pattern { kind: PatternKind::Or(choices), range: self.since(start) };
        }
        if self.eat(Kind::As) {
            let kind = PatternKind::Capture { pattern: Some(pattern.into()), name: Some(self.required_capture()?) };
            pattern = Pattern { kind, range: self.since(start) };
        }
        Ok(pattern)
    }

    fn closed_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.start();
        let parse: fn(&mut Self) -> Parsed<PatternKind> = match (self.kind(), self.next_kind()) {
            (Kind::OpenRound, next) if next != Kind::CloseRound => |parser| {
                parser.advance();
                let inner = parser.case_pattern()?;
                parser.expect(Kind::CloseRound, "`)`").map(|()| inner.kind)
            },
            (Kind::OpenRound | Kind::OpenSquare, _) => Self::sequence_pattern,
            (Kind::OpenCurly, _) => Self::mapping_pattern,
            (Kind::Name, Kind::Dot | Kind::OpenRound) => Self::value_or_class_pattern,
            (Kind::Name, _) => |parser| Ok(PatternKind::Capture { pattern: None, name: parser.capture()? }),
            _ => |parser| Ok(PatternKind::Value(parser.pattern_value()?.into())),
        };
        Ok(Pattern { kind: self.nested(parse)?, range: self.since(start) })
    }

    /// A literal or a dotted name.
    fn pattern_value(&mut self) -> Parsed<Expr> {
        let start = self.start();
        if self.eat(Kind::Operator(Operator::Subtract)) {
            let number = self.number(true)?;
            return self.node(start, ExprKind::Constant(number));
        }
        let (is_name, mut value) = (self.kind() == Kind::Name, self.atom()?);
        while is_name && self.eat(Kind::Dot) {
            value = self.attribute(start, value.into())?;
        }
        match value.kind {
            ExprKind::FString(_) => Err(syntax_error("a pattern cannot be an f-string", value.range)),
            _ => Ok(value),
        }
    }

    /// Calls `item` for each of the items between the bracket here and `closer`.
    fn bracketed(&mut self, closer: Kind, item: &mut dyn FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.advance();
        while self.kind() != closer {
            item(self)?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(closer, "`,` or a closing bracket")
    }

    fn sequence_pattern(&mut self) -> Parsed<PatternKind> {
        let closer = if self.kind() == Kind::OpenRound { Kind::CloseRound } else { Kind::CloseSquare };
        let mut items = Vec::new();
        self.bracketed(closer, &mut |parser| parser.star_or_pattern().map(|item| items.push(item)))?;
        Ok(PatternKind::Sequence(items))
    }

    fn mapping_pattern(&mut self) -> Parsed<PatternKind> {
        let (mut entries, mut rest) = (Vec::new(), None);
        self.bracketed(Kind::CloseCurly, &mut |parser| {
            if rest.is_some() || (parser.kind() == Kind::Name && parser.next_kind() != Kind::Dot) {
                return Err(parser.unexpected(if rest.is_some() { "`}`" } else { "a literal or a dotted name" }));
            }
            if parser.eat(TWO_STARS) {
                return parser.required_capture().map(|name| rest = Some(name));
            }
            let key = parser.pattern_value()?;
            parser.expect(Kind::Colon, "`:`")?;
            parser.pattern().map(|pattern| entries.push((key, pattern)))
        })?;
        Ok(PatternKind::Mapping { entries, rest })
    }

    fn value_or_class_pattern(&mut self) -> Parsed<PatternKind> {
        let class = self.pattern_value()?.into();
        if self.kind() != Kind::OpenRound {
            return Ok(PatternKind::Value(class));
        }
        let (mut positional, mut keywords) = (Vec::new(), Vec::new());
        self.bracketed(Kind::CloseRound, &mut |parser| {
            if keywords.is_empty() && parser.next_kind() != Kind::Assign {
                return parser.pattern().map(|pattern| positional.push(pattern));
            }
            let name = parser.identifier()?;
            parser.expect(Kind::Assign, "`=`")?;
            parser.pattern().map(|pattern| keywords.push((name, pattern)))
        })?;
        Ok(PatternKind::Class { class, positional, keywords })
    }
}
