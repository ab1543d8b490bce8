//! Statements.

use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;

use super::super::ast::{Alias, Expr, ExprKind, Handler, Identifier, Stmt, StmtKind, Try};
use super::super::code::{DataOp, FlowOp, Label, Op, Operand, Temp};
use super::constant::fold;
use super::expression::namespace_call;
use super::state::{Compiler, Enclosing, Loop};
use crate::script::python::errors::{Parsed, syntax_error, too_deep, unsupported};
use crate::value::{Operator, Value};

impl Compiler {
    pub(super) fn block(&mut self, block: &[Stmt]) -> Parsed<()> {
        let free = self.unit.free_temp;
        for statement in block {
            self.statement(statement)?;
            self.unit.free_temp = free;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Stmt) -> Parsed<()> {
        let range = &statement.range;
        match &statement.kind {
            StmtKind::Expression(value) => self.operand(value).map(drop),
            StmtKind::Assign { targets, value } => self.assignment(targets, value),
            StmtKind::Update { target, operator, value } => self.update(target, *operator, value, range),
            StmtKind::Annotated { target, value: Some(value) } => {
                self.operand(value).and_then(|value| self.assign(target, value))
            }
            StmtKind::Delete(targets) => targets.iter().try_for_each(|target| self.delete(target)),
            StmtKind::If { branches, otherwise } => self.branches(branches, otherwise),
            StmtKind::While { test, body, otherwise } => {
                let round = self.begin_loop();
                self.jump_if(test, false, round.done).and_then(|()| self.loop_body(round, body, otherwise, &test.range))
            }
            StmtKind::For { target, iterable, body, otherwise } => {
                let (items, item) = (self.walked(iterable)?, self.temps(1));
                let walk = self.begin_walk(items, item, &iterable.range);
                self.assign(target, Operand::Temp(item))
                    .and_then(|()| self.loop_body(walk, body, otherwise, &iterable.range))
            }
            StmtKind::Try(attempt) if attempt.finally.is_empty() => self.try_except(attempt),
            StmtKind::Try(attempt) => self.try_finally(attempt, range),
            StmtKind::With { items, body } => self.with(items, body),
            StmtKind::Match { subject, cases } => self.match_statement(subject, cases),
            StmtKind::Function(function) => self.function(function),
            StmtKind::Return(value) => self.return_statement(value.as_ref(), range),
            StmtKind::Raise { exception, cause } => self.raise(exception.as_ref(), cause.as_deref(), range),
            StmtKind::Assert { test, message } => self.assert(test, message.as_deref(), range),
            StmtKind::Import(names) => self.import(None, names, range),
            StmtKind::ImportFrom { module, names } => self.import(Some(module), names, range),
            StmtKind::Break => self.leave_loop(true, range),
            StmtKind::Continue => self.leave_loop(false, range),
            StmtKind::Nonlocal(_) if self.outer.is_empty() => {
                Err(syntax_error("`nonlocal` can only be used in a function", range.clone()))
            }
            StmtKind::Annotated { value: None, .. } | StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::Pass => {
                Ok(())
            }
        }
    }

    fn assignment(&mut self, targets: &[Expr], value: &Expr) -> Parsed<()> {
        let temp = self.temps(1);
        let answered = match targets {
            [target] if target.as_name().is_some() => self.begin_answer(target, temp),
            _ => None,
        };
        if let ([target], None, Some(constant)) = (targets, answered, fold(value)) {
            // It costs what it would with an answer, which needs a register.
            self.unit.weight += 1;
            let from = self.constant(constant);
            return self.assign(target, from);
        }
        self.expression(value, temp)?;
        answered.into_iter().for_each(|skip| self.place(skip));
        for (index, target) in targets.iter().enumerate() {
            let from = if index + 1 < targets.len() { self.spare_copy(temp) } else { Operand::Temp(temp) };
            self.assign(target, from)?;
            self.unit.free_temp = temp + 1;
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, target: &Expr, from: Operand) -> Parsed<()> {
        let (free, range) = (self.unit.free_temp, &target.range);
        match &target.kind {
            ExprKind::Name(name) => self.store(name, from, range),
            ExprKind::Attribute { value, name } => {
                let of = self.operand(value)?;
                self.data(DataOp::SetAttribute { of, name: name.text.clone(), from }, range);
            }
            ExprKind::Subscript { value, index } => self.set_item(value, index, Some(from), range)?,
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                let (first, star) =
                    (self.temps(items.len()), items.iter().position(Expr::is_starred).map(|at| at as u32));
                self.data(DataOp::Unpack { from, first, count: items.len() as u32, star }, range);
                for (index, item) in (0..).zip(items) {
                    match &item.kind {
                        ExprKind::Starred(inner) if star == Some(index) => {
                            self.assign(inner, Operand::Temp(first + index))
                        }
                        _ => self.assign(item, Operand::Temp(first + index)),
                    }?;
                }
            }
            _ => {
                let mut error = syntax_error("this cannot be assigned to", range.clone());
                error.help = Some("to compare two values, write `==`".into()).filter(|_| !target.is_starred());
                return Err(error);
            }
        }
        self.unit.free_temp = free;
        Ok(())
    }

    fn set_item(&mut self, container: &Expr, index: &Expr, from: Option<Operand>, range: &Range<u32>) -> Parsed<()> {
        if let Some(name) = namespace_call(container) {
            return Err(unsupported(&format!("changing variables through `{name}()`"), range.clone()));
        }
        self.store_item(container, index, from, range)
    }

    fn update(&mut self, target: &Expr, operator: Operator, value: &Expr, range: &Range<u32>) -> Parsed<()> {
        let to = self.temps(1);
        let from = Operand::Temp(to);
        let (read, write) = match &target.kind {
            ExprKind::Attribute { value, name: Identifier { text, .. } } => {
                let of = self.operand(value)?;
                (
                    Op::Attribute { to, of, name: text.clone() },
                    Op::Data(DataOp::SetAttribute { of, name: text.clone(), from }),
                )
            }
            ExprKind::Subscript { value, index } => {
                let (of, index) = (self.operand(value)?, self.operand(index)?);
                (Op::Item { to, of, index }, Op::Data(DataOp::SetItem { of, index, from: Some(from) }))
            }
            _ => {
                let slot = self.slot(target.as_name().unwrap_or_default());
                (Op::Load { to, slot }, Op::Store { slot, from })
            }
        };
        self.emit(read, &target.range);
        self.observe(to, &target.range);
        let with = self.operand(value)?;
        self.data(DataOp::Update { target: to, operator, with }, range);
        self.emit(write, &target.range);
        Ok(())
    }

    fn delete(&mut self, target: &Expr) -> Parsed<()> {
        let range = &target.range;
        match &target.kind {
            ExprKind::Name(name) => {
                let (to, slot) = (self.temps(1), self.slot(name));
                // Deleting what is not set fails just as reading it does.
                self.emit(Op::Load { to, slot }, range);
                self.data(DataOp::Delete(slot), range);
            }
            ExprKind::Subscript { value, index } => self.set_item(value, index, None, range)?,
            ExprKind::Tuple(items) | ExprKind::List(items) => items.iter().try_for_each(|item| self.delete(item))?,
            ExprKind::Attribute { .. } => return Err(unsupported("deleting attributes", range.clone())),
            _ => return Err(syntax_error("this cannot be deleted", range.clone())),
        }
        Ok(())
    }

    fn branches(&mut self, branches: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) -> Parsed<()> {
        let end = self.label();
        for (index, (test, body)) in branches.iter().enumerate() {
            let next = self.label();
            self.jump_if(test, false, next)?;
            self.block(body)?;
            if index + 1 < branches.len() || !otherwise.is_empty() {
                self.jump(end);
            }
            self.place(next);
        }
        self.block(otherwise).map(|()| self.place(end))
    }

    fn inside(&mut self, enclosing: Enclosing, body: &[Stmt]) -> Parsed<()> {
        self.unit.enclosing.push(enclosing);
        self.block(body)?;
        self.unit.enclosing.pop();
        Ok(())
    }

    fn loop_body(&mut self, open: Loop, body: &[Stmt], otherwise: &[Stmt], range: &Range<u32>) -> Parsed<()> {
        let end = self.label();
        self.inside(Enclosing::Loop { next: open.next, end }, body)?;
        self.end_loop(open, range);
        self.block(otherwise).map(|()| self.place(end))
    }

    /// Cleans up after each enclosing statement from `depth` on, and returns where `result` is kept meanwhile.
    fn unwind(&mut self, depth: usize, mut result: Option<Operand>, range: &Range<u32>) -> Option<Operand> {
        let handler = self.unit.handler;
        for index in (depth..self.unit.enclosing.len()).rev() {
            match self.unit.enclosing[index] {
                Enclosing::Finally { link, result: kept, body, outside } => {
                    self.unit.handler = outside;
                    result = result.map(|value| self.copy(kept, value)).map(|()| Operand::Temp(kept));
                    self.flow(FlowOp::Finally { link, target: body }, range);
                }
                Enclosing::With { manager, outside } => {
                    self.unit.handler = outside;
                    self.flow(FlowOp::Exit { manager, caught: None }, range);
                }
                Enclosing::Handler { name: Some(slot), .. } => self.data(DataOp::Delete(slot), range),
                Enclosing::Handler { .. } | Enclosing::Loop { .. } => {}
            }
        }
        self.unit.handler = handler;
        result
    }

    fn leave_loop(&mut self, for_good: bool, range: &Range<u32>) -> Parsed<()> {
        for (depth, enclosing) in self.unit.enclosing.iter().enumerate().rev() {
            if let Enclosing::Loop { next, end } = *enclosing {
                self.unwind(depth, None, range);
                self.jump(if for_good { end } else { next });
                return Ok(());
            }
        }
        Err(syntax_error("this can only be used in a loop", range.clone()))
    }

    fn return_statement(&mut self, value: Option<&Expr>, range: &Range<u32>) -> Parsed<()> {
        if self.outer.is_empty() {
            let mut error = syntax_error("`return` can only be used in a function", range.clone());
            error.help = Some("a block's result is the expression on its last line".into());
            return Err(error);
        }
        let result = match value {
            Some(value) => self.operand(value)?,
            None => self.constant(Value::None),
        };
        let result = self.unwind(0, Some(result), range).unwrap_or(result);
        self.emit(Op::Return(result), range);
        Ok(())
    }

    fn raise(&mut self, exception: Option<&Expr>, cause: Option<&Expr>, range: &Range<u32>) -> Parsed<()> {
        let handling = self.unit.enclosing.iter().rev().find_map(|enclosing| match enclosing {
            Enclosing::Handler { caught, .. } => Some(*caught),
            _ => None,
        });
        let op = match exception {
            Some(exception) => FlowOp::Raise {
                exception: self.operand(exception)?,
                cause: cause.map(|cause| self.operand(cause)).transpose()?,
            },
            None if handling.is_some() || self.outer.is_empty() => FlowOp::Reraise(handling),
            None => FlowOp::Unsupported("a bare `raise` outside its function's own `except`"),
        };
        self.flow(op, range);
        Ok(())
    }

    fn assert(&mut self, test: &Expr, message: Option<&Expr>, range: &Range<u32>) -> Parsed<()> {
        let end = self.label();
        self.jump_if(test, true, end)?;
        let message = message.map(|message| self.operand(message)).transpose()?;
        self.flow(FlowOp::FailAssertion(message), range);
        self.place(end);
        Ok(())
    }

    fn try_except(&mut self, attempt: &Try) -> Parsed<()> {
        if attempt.handlers.is_empty() {
            return self.block(&attempt.body);
        }
        let (caught, end) = (self.temps(1), self.label());
        let (handlers, outside) = self.guard(caught);
        self.block(&attempt.body)?;
        self.unit.handler = outside;
        self.block(&attempt.otherwise)?;
        self.jump(end);
        self.place(handlers);
        attempt.handlers.iter().try_for_each(|handler| self.handler(handler, caught, end))?;
        self.flow(FlowOp::Reraise(Some(caught)), &(0..0));
        self.place(end);
        Ok(())
    }

    fn handler(&mut self, handler: &Handler, caught: Temp, end: Label) -> Parsed<()> {
        let (next, spare, range) = (self.label(), self.temps(1), &handler.range);
        if let Some(class) = &handler.class {
            self.expression(class, spare)?;
            self.flow(FlowOp::Except { caught, class: Operand::Temp(spare), otherwise: next }, &class.range);
        }
        let name = handler.name.as_ref().map(|name| self.slot(&name.text));
        let guard = name.map(|slot| {
            self.flow(FlowOp::Exception { to: spare, caught }, range);
            self.emit(Op::Store { slot, from: Operand::Temp(spare) }, range);
            (slot, self.guard(spare))
        });
        self.inside(Enclosing::Handler { caught, name }, &handler.body)?;
        // The name is unset however the handler ends.
        if let Some((slot, (failed, outside))) = guard {
            self.unit.handler = outside;
            self.data(DataOp::Delete(slot), range);
            self.jump(end);
            self.place(failed);
            self.data(DataOp::Delete(slot), range);
            self.flow(FlowOp::Reraise(Some(spare)), range);
        } else {
            self.jump(end);
        }
        self.place(next);
        self.unit.free_temp = spare;
        Ok(())
    }

    /// The `finally` block is compiled once, as a subroutine, so that nesting cannot multiply code.
    fn try_finally(&mut self, attempt: &Try, range: &Range<u32>) -> Parsed<()> {
        let (link, result, caught) = (self.temps(1), self.temps(1), self.temps(1));
        let (body, end) = (self.label(), self.label());
        self.set_constant(caught, Value::None);
        let (failed, outside) = self.guard(caught);
        self.unit.enclosing.push(Enclosing::Finally { link, result, body, outside });
        self.try_except(attempt)?;
        self.unit.enclosing.pop();
        self.unit.handler = outside;
        self.flow(FlowOp::Finally { link, target: body }, range);
        self.jump(end);
        self.place(failed);
        self.flow(FlowOp::Finally { link, target: body }, range);
        self.flow(FlowOp::Reraise(Some(caught)), range);
        self.place(body);
        self.inside(Enclosing::Handler { caught, name: None }, &attempt.finally)?;
        self.flow(FlowOp::Resume { link }, range);
        self.place(end);
        Ok(())
    }

    fn with(&mut self, items: &[(Expr, Option<Expr>)], body: &[Stmt]) -> Parsed<()> {
        let mut open = Vec::new();
        for (value, target) in items {
            if self.unit.enclosing.len() >= limits::NESTING {
                return Err(too_deep(value.range.clone()));
            }
            let (manager, spare) = (self.temps(1), self.temps(1));
            self.expression(value, manager)?;
            self.flow(FlowOp::Enter { to: spare, manager }, &value.range);
            let (failed, outside) = self.guard(spare);
            self.unit.enclosing.push(Enclosing::With { manager, outside });
            target.iter().try_for_each(|target| self.assign(target, Operand::Temp(spare)))?;
            open.push((manager, spare, failed, outside, &value.range));
        }
        self.block(body)?;
        for (manager, caught, failed, outside, range) in open.into_iter().rev() {
            let end = self.label();
            self.unit.enclosing.pop();
            self.unit.handler = outside;
            self.flow(FlowOp::Exit { manager, caught: None }, range);
            self.jump(end);
            self.place(failed);
            self.flow(FlowOp::Exit { manager, caught: Some(caught) }, range);
            self.place(end);
        }
        Ok(())
    }

    fn import(&mut self, from: Option<&Identifier>, names: &[Alias], range: &Range<u32>) -> Parsed<()> {
        if let (Some(module), []) = (from, names) {
            if !self.outer.is_empty() {
                return Err(syntax_error("`import *` cannot be used in a function", range.clone()));
            }
            self.data(DataOp::ImportAll(module.text.clone()), range);
        }
        let to = self.temps(1);
        for alias in names {
            let name = alias.name.text.clone();
            let op = match from {
                Some(module) => DataOp::ImportFrom { to, module: module.text.clone(), name },
                None => DataOp::Import { to, module: name, whole: alias.rename.is_some() },
            };
            self.data(op, &alias.name.range);
            self.store(alias.variable(), Operand::Temp(to), range);
        }
        Ok(())
    }
}
