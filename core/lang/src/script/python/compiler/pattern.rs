//! `match`.

use allot_base::prelude::*;

use super::super::ast::{Case, Constant, Expr, Identifier, Pattern, PatternKind};
use super::super::code::{Container, DataOp, Label, Op, Operand, Temp, Test};
use super::state::Compiler;
use crate::script::python::errors::{Parsed, repeated, syntax_error};
use crate::value::Operator;

/// What a pattern has matched so far. Variables are set only once all of it has.
type Captures<'a> = Vec<(&'a Identifier, Temp)>;

fn always_matches(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Capture { pattern, .. } => pattern.as_deref().is_none_or(always_matches),
        PatternKind::Or(choices) => choices.iter().any(always_matches),
        _ => false,
    }
}

fn must_be_last(pattern: &Pattern) -> Parsed<()> {
    if !always_matches(pattern) {
        return Ok(());
    }
    let mut error =
        syntax_error("this pattern matches anything, so those after it are never tried", pattern.range.clone());
    error.help = Some("a bare name takes the value; to compare with text, put it in quotes".into());
    Err(error)
}

impl Compiler {
    pub(super) fn match_statement(&mut self, subject: &Expr, cases: &[Case]) -> Parsed<()> {
        let (value, end) = (self.temps(1), self.label());
        self.expression(subject, value)?;
        for (index, case) in cases.iter().enumerate() {
            if case.guard.is_none() && index + 1 < cases.len() {
                must_be_last(&case.pattern)?;
            }
            let (next, mut captures) = (self.label(), Vec::new());
            self.pattern(&case.pattern, value, next, &mut captures)?;
            if let Some(name) = repeated(captures.iter().map(|(name, _)| *name)) {
                return Err(syntax_error(format!("the pattern sets `{}` twice", name.text), name.range.clone()));
            }
            for (name, temp) in captures {
                let from = self.spare_copy(temp);
                self.store(&name.text, from, &name.range);
            }
            self.unit.free_temp = value + 1;
            case.guard.iter().try_for_each(|guard| self.jump_if(guard, false, next))?;
            self.block(&case.body)?;
            self.jump(end);
            self.place(next);
        }
        self.place(end);
        Ok(())
    }

    fn pattern<'a>(
        &mut self,
        pattern: &'a Pattern,
        subject: Temp,
        fail: Label,
        captures: &mut Captures<'a>,
    ) -> Parsed<()> {
        let (range, whole) = (&pattern.range, Operand::Temp(subject));
        let test = |compiler: &mut Self, test| compiler.emit(Op::Match { subject, test, otherwise: fail }, range);
        let mut parts: Vec<(&Pattern, Temp)> = Vec::new();
        match &pattern.kind {
            PatternKind::Value(value) => {
                let (to, right) = (self.temps(1), self.operand(value)?);
                let op = match value.as_constant() {
                    Some(Constant::None | Constant::Bool(_)) => Op::Is { to, negated: false, left: whole, right },
                    _ => Op::Binary { to, operator: Operator::Equal, left: whole, right },
                };
                self.emit(op, range);
                self.emit(Op::Branch { test: Operand::Temp(to), when: false, target: fail }, range);
            }
            PatternKind::Capture { pattern, name } => {
                parts.extend(pattern.as_deref().map(|inner| (inner, subject)));
                captures.extend(name.iter().map(|name| (name, subject)));
            }
            PatternKind::Star(name) => captures.extend(name.iter().map(|name| (name, subject))),
            PatternKind::Or(choices) => self.choices(choices, subject, fail, captures)?,
            PatternKind::Sequence(items) => {
                let mut stars = (0..).zip(items).filter(|(_, item)| matches!(item.kind, PatternKind::Star(_)));
                let (star, first, count) =
                    (stars.next().map(|(at, _)| at), self.temps(items.len()), items.len() as u32);
                if let Some((_, second)) = stars.next() {
                    return Err(syntax_error("a sequence can have only one `*`", second.range.clone()));
                }
                test(self, Test::Sequence { count, has_star: star.is_some() });
                self.data(DataOp::Unpack { from: whole, first, count, star }, range);
                parts.extend(items.iter().zip(first..));
            }
            PatternKind::Mapping { entries, rest } => {
                test(self, Test::Mapping);
                let others = rest.as_ref().map(|name| (name, self.temps(1)));
                if let Some((_, into)) = others {
                    self.empty(Container::Dict, into, range);
                    self.data(DataOp::Merge { into, entries: whole, for_call: false }, range);
                }
                for (key, inner) in entries {
                    let (to, key) = (self.temps(1), self.operand(key)?);
                    test(self, Test::Key { to, key });
                    if let Some((_, of)) = others {
                        self.data(DataOp::SetItem { of: Operand::Temp(of), index: key, from: None }, range);
                    }
                    parts.push((inner, to));
                }
                captures.extend(others);
            }
            PatternKind::Class { class, positional, keywords } => {
                let (class, first) = (self.operand(class)?, self.temps(positional.len() + keywords.len()));
                test(self, Test::Instance(class));
                (0..positional.len() as u32)
                    .for_each(|index| test(self, Test::Positional { to: first + index, class, index }));
                for (to, (name, _)) in (first + positional.len() as u32..).zip(keywords) {
                    test(self, Test::Attribute { to, name: name.text.clone() });
                }
                parts.extend(positional.iter().chain(keywords.iter().map(|(_, inner)| inner)).zip(first..));
            }
        }
        for (part, value) in parts {
            self.pattern(part, value, fail, captures)?;
        }
        Ok(())
    }

    fn choices<'a>(
        &mut self,
        choices: &'a [Pattern],
        subject: Temp,
        fail: Label,
        captures: &mut Captures<'a>,
    ) -> Parsed<()> {
        let (matched, mut shared) = (self.label(), OrderedMap::<Str, Temp>::default());
        for (index, choice) in choices.iter().enumerate() {
            if index + 1 < choices.len() {
                must_be_last(choice)?;
            }
            let (next, mut own) = (self.label(), Vec::new());
            self.pattern(choice, subject, next, &mut own)?;
            for (name, _) in own.iter().filter(|_| index == 0) {
                let temp = self.temps(1);
                shared.insert(name.text.clone(), temp);
                captures.push((name, temp));
            }
            let targets: Vec<Temp> = own.iter().filter_map(|(name, _)| shared.get(&name.text).copied()).collect();
            if targets.len() != own.len() || targets.len() != shared.len() {
                return Err(syntax_error("every choice of a pattern must set the same names", choice.range.clone()));
            }
            targets.into_iter().zip(own).for_each(|(to, (_, from))| self.copy(to, Operand::Temp(from)));
            self.jump(matched);
            self.place(next);
        }
        self.jump(fail);
        self.place(matched);
        Ok(())
    }
}
