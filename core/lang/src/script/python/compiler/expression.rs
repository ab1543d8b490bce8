//! Expressions.

use core::ops::Range;

use allot_base::prelude::*;

use super::super::ast::{Comparison, Constant, Expr, ExprKind, Piece};
use super::super::code::{Container, DataOp, Label, Op, Operand, Temp};
use super::constant::{fold, fold_text, fold_tuple};
use super::item::Get;
use super::state::{Compiler, Variant};
use crate::script::python::errors::{Parsed, syntax_error, unsupported};
use crate::value::{Name, Value};

/// The name, if this is `locals()`, `vars()` or `globals()`.
pub(super) fn namespace_call(expression: &Expr) -> Option<&str> {
    let ExprKind::Call { function, arguments, keywords } = &expression.kind else { return None };
    let is_bare = arguments.is_empty() && keywords.is_empty();
    function.as_name().filter(|name| is_bare && matches!(*name, "locals" | "vars" | "globals"))
}

impl Compiler {
    /// A constant, or a new register with the expression's value.
    pub(super) fn operand(&mut self, expression: &Expr) -> Parsed<Operand> {
        if let Some(value) = fold(expression) {
            return Ok(self.constant(value));
        }
        let to = self.temps(1);
        self.compute(expression, to).map(|()| Operand::Temp(to))
    }

    /// As [`Compiler::operand`], with the register to use.
    pub(super) fn operand_in(&mut self, expression: &Expr, to: Temp) -> Parsed<Operand> {
        match fold(expression) {
            Some(value) => Ok(self.constant(value)),
            None => self.compute(expression, to).map(|()| Operand::Temp(to)),
        }
    }

    pub(super) fn expression(&mut self, expression: &Expr, to: Temp) -> Parsed<()> {
        self.operand_in(expression, to).map(|from| self.copy(to, from))
    }

    pub(super) fn jump_if(&mut self, test: &Expr, when: bool, target: Label) -> Parsed<()> {
        let free = self.unit.free_temp;
        self.operand(test).map(|value| self.emit(Op::Branch { test: value, when, target }, &test.range))?;
        self.unit.free_temp = free;
        Ok(())
    }

    /// Starts a stretch of code that the job's answer for `name` takes the place of.
    pub(super) fn begin_answer(&mut self, name: &Expr, to: Temp) -> Option<Label> {
        let written = Name::new(name.dotted_name()?);
        self.answerable |= written.bit();
        let is_asked = match self.variant {
            Variant::Plain => false,
            Variant::Answering(bits) => bits & written.bit() != 0,
            Variant::Observing => true,
        };
        let skip = is_asked.then(|| self.label())?;
        self.emit(Op::Answer { to, name: written, skip }, &name.range);
        Some(skip)
    }

    pub(super) fn observe(&mut self, value: Temp, range: &Range<u32>) {
        if self.variant == Variant::Observing {
            self.data(DataOp::Observe(Operand::Temp(value)), range);
        }
    }

    fn compute(&mut self, expression: &Expr, to: Temp) -> Parsed<()> {
        let (free, range) = (self.unit.free_temp, &expression.range);
        match &expression.kind {
            ExprKind::Call { .. } if let Some(name) = namespace_call(expression) => self.namespace(name, to, range),
            ExprKind::Call { .. } if let Some(get) = Get::of(expression) => self.get(get, to, false),
            ExprKind::Call { .. } | ExprKind::Comprehension(_) if self.is_worth_remembering(expression) => {
                self.remembered(expression, to)
            }
            ExprKind::Call { function, arguments, keywords } => self.call(function, arguments, keywords, to, range),
            ExprKind::Subscript { value, index } => self.item(value, index, to, range),
            ExprKind::FString(pieces) => self.template(pieces, to, range),
            ExprKind::List(items) => self.display(items, Container::List, to, range),
            ExprKind::Tuple(items) => self.display(items, Container::Tuple, to, range),
            ExprKind::Set(items) if items.len() > 2 && items.iter().all(|item| item.as_number().is_some()) => {
                self.display(items, Container::ConstantSet, to, range)
            }
            ExprKind::Set(items) => self.display(items, Container::Set, to, range),
            ExprKind::Dict(entries) => self.dict(entries, to, range),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, to, range),
            ExprKind::Slice { lower, upper, step } => self.slice([lower, upper, step], to, range),
            ExprKind::And(operands) => self.short_circuit(operands, false, to),
            ExprKind::Or(operands) => self.short_circuit(operands, true, to),
            ExprKind::Compare { left, rest } => self.compare(left, rest, to, range),
            ExprKind::Conditional { test, then, otherwise } => self.conditional(test, then, otherwise, to),
            ExprKind::Lambda { parameters, body } => self.lambda(parameters, body, to, range),
            ExprKind::Named { target, value } => self.walrus(target, value, to),
            ExprKind::Yield(value) => self.yielding(value.as_deref(), false, to, range),
            ExprKind::YieldFrom(value) => self.yielding(Some(value), true, to, range),
            _ => self.single_instruction(expression, to),
        }?;
        self.unit.free_temp = free;
        self.observe(to, range);
        Ok(())
    }

    fn single_instruction(&mut self, expression: &Expr, to: Temp) -> Parsed<()> {
        let op = match &expression.kind {
            ExprKind::Name(name) => Op::Load { to, slot: self.slot(name) },
            ExprKind::Constant(Constant::Bytes(content)) => Op::Data(DataOp::Bytes { to, content: content[..].into() }),
            ExprKind::Constant(_) => Op::Data(DataOp::Ellipsis(to)),
            ExprKind::Attribute { value, name } => {
                Op::Attribute { to, of: self.operand_in(value, to)?, name: name.text.clone() }
            }
            ExprKind::Not(value) => Op::Not { to, of: self.operand_in(value, to)? },
            ExprKind::Unary { symbol, operand } => {
                Op::Data(DataOp::Unary { to, symbol, of: self.operand_in(operand, to)? })
            }
            ExprKind::Binary { left, operator, right } => {
                Op::Binary { to, operator: *operator, left: self.operand_in(left, to)?, right: self.operand(right)? }
            }
            _ => return Err(syntax_error("`*` cannot be used here", expression.range.clone())),
        };
        self.emit(op, &expression.range);
        Ok(())
    }

    fn namespace(&mut self, name: &str, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let of_block = self.outer.is_empty();
        if name == "globals" && !of_block {
            return Err(unsupported("`globals()` inside a function", range.clone()));
        }
        self.data(DataOp::Namespace { to, of_block }, range);
        Ok(())
    }

    fn short_circuit(&mut self, operands: &[Expr], stop_when: bool, to: Temp) -> Parsed<()> {
        let end = self.label();
        for (index, operand) in operands.iter().enumerate() {
            self.expression(operand, to)?;
            if index + 1 < operands.len() {
                self.emit(Op::Branch { test: Operand::Temp(to), when: stop_when, target: end }, &operand.range);
            }
        }
        self.place(end);
        Ok(())
    }

    fn conditional(&mut self, test: &Expr, then: &Expr, otherwise: &Expr, to: Temp) -> Parsed<()> {
        let (other, end) = (self.label(), self.label());
        self.jump_if(test, false, other)?;
        self.expression(then, to)?;
        self.jump(end);
        self.place(other);
        self.expression(otherwise, to).map(|()| self.place(end))
    }

    fn compare(&mut self, left: &Expr, rest: &[(Comparison, Expr)], to: Temp, range: &Range<u32>) -> Parsed<()> {
        let end = (rest.len() > 1).then(|| self.label());
        let mut left = self.operand_in(left, to)?;
        for (index, (comparison, operand)) in rest.iter().enumerate() {
            let (negated, is_last) =
                (matches!(comparison, Comparison::IsNot | Comparison::NotIn), index + 1 == rest.len());
            let is_search = matches!(comparison, Comparison::In | Comparison::NotIn);
            let right = if is_search && is_last { self.read_only(operand) } else { self.operand(operand) }?;
            let op = match *comparison {
                Comparison::Operator(operator) => Op::Binary { to, operator, left, right },
                Comparison::Is | Comparison::IsNot => Op::Is { to, negated, left, right },
                Comparison::In | Comparison::NotIn => Op::In { to, negated, left, right },
            };
            self.emit(op, range);
            if let Some(target) = end.filter(|_| !is_last) {
                self.emit(Op::Branch { test: Operand::Temp(to), when: false, target }, range);
            }
            left = right;
        }
        end.into_iter().for_each(|end| self.place(end));
        Ok(())
    }

    /// A list of constants that is only searched or walked need not be built each time.
    pub(super) fn read_only(&mut self, expression: &Expr) -> Parsed<Operand> {
        match &expression.kind {
            ExprKind::List(items) if let Some(items) = fold_tuple(items) => Ok(self.constant(items)),
            _ => self.operand(expression),
        }
    }

    pub(super) fn consecutive(&mut self, expressions: &mut dyn Iterator<Item = &Expr>) -> Parsed<Temp> {
        let first = self.unit.free_temp;
        for expression in expressions {
            let to = self.temps(1);
            self.expression(expression, to)?;
        }
        Ok(first)
    }

    pub(super) fn empty(&mut self, container: Container, to: Temp, range: &Range<u32>) {
        self.data(DataOp::Build { to, container, first: 0, count: 0 }, range);
    }

    /// What a loop walks. CPython does not copy a set of constants for that, which shows in its order.
    pub(super) fn walked(&mut self, iterable: &Expr) -> Parsed<Operand> {
        let ExprKind::Set(items) = &iterable.kind else { return self.read_only(iterable) };
        let to = self.temps(1);
        self.display(items, Container::Set, to, &iterable.range).map(|()| Operand::Temp(to))
    }

    pub(super) fn display(&mut self, items: &[Expr], container: Container, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let (plain, rest) = items.split_at(items.iter().position(Expr::is_starred).unwrap_or(items.len()));
        let built = if container == Container::Tuple && !rest.is_empty() { Container::List } else { container };
        let first = self.consecutive(&mut plain.iter())?;
        self.data(DataOp::Build { to, container: built, first, count: plain.len() as u32 }, range);
        for item in rest {
            self.unit.free_temp = first;
            let op = match &item.kind {
                ExprKind::Starred(items) => DataOp::Extend { into: to, items: self.operand(items)? },
                _ => DataOp::Add { into: to, item: self.operand(item)? },
            };
            self.data(op, &item.range);
        }
        if built != container {
            self.data(DataOp::ListToTuple(to), range);
        }
        self.unit.free_temp = first;
        Ok(())
    }

    fn dict(&mut self, entries: &[(Option<Expr>, Expr)], to: Temp, range: &Range<u32>) -> Parsed<()> {
        let (plain, rest) =
            entries.split_at(entries.iter().position(|(key, _)| key.is_none()).unwrap_or(entries.len()));
        let first = self.consecutive(&mut plain.iter().flat_map(|(key, value)| key.iter().chain([value])))?;
        self.data(DataOp::Build { to, container: Container::Dict, first, count: 2 * plain.len() as u32 }, range);
        for (key, value) in rest {
            self.unit.free_temp = first;
            let op = match key {
                Some(key) => DataOp::SetItem {
                    of: Operand::Temp(to),
                    index: self.operand(key)?,
                    from: Some(self.operand(value)?),
                },
                None => DataOp::Merge { into: to, entries: self.operand(value)?, for_call: false },
            };
            self.data(op, &value.range);
        }
        Ok(())
    }

    fn slice(&mut self, bounds: [&Option<Box<Expr>>; 3], to: Temp, range: &Range<u32>) -> Parsed<()> {
        let first = self.temps(3);
        for (temp, bound) in (first..).zip(bounds) {
            match bound {
                Some(bound) => self.expression(bound, temp)?,
                None => self.set_constant(temp, Value::None),
            }
        }
        self.data(DataOp::Slice(first), range);
        self.copy(to, Operand::Temp(first));
        Ok(())
    }

    fn template(&mut self, pieces: &[Piece], to: Temp, range: &Range<u32>) -> Parsed<()> {
        let last_field = pieces.iter().rposition(|piece| matches!(piece, Piece::Field { .. }));
        let mut parts = Vec::with_capacity(pieces.len());
        for (index, piece) in pieces.iter().enumerate() {
            let (value, conversion, spec) = match piece {
                Piece::Field { value, conversion, spec } => (value, *conversion, spec),
                Piece::Text(text) => {
                    parts.push(self.constant(text.clone().into()));
                    continue;
                }
            };
            let temp = self.temps(1);
            self.expression(value, temp)?;
            let spec = match fold_text(spec) {
                _ if spec.is_empty() => None,
                Some(text) => Some(self.constant(text)),
                None => {
                    let text = self.temps(1);
                    self.template(spec, text, range).map(|()| Some(Operand::Temp(text)))?
                }
            };
            // A later field could change this one's value, so all but the last are turned into text at once.
            if conversion.is_some() || spec.is_some() || Some(index) != last_field {
                self.data(DataOp::Format { value: temp, conversion, spec }, &value.range);
            }
            self.unit.free_temp = temp + 1;
            parts.push(Operand::Temp(temp));
        }
        self.emit(Op::Join { to, parts: parts.into() }, range);
        Ok(())
    }
}
