//! Calls.

use core::ops::Range;

use allot_base::prelude::*;

use super::comprehension::Consumed;
use super::log::Message;
use super::state::Compiler;
use crate::script::python::ast::{Expr, ExprKind, Keyword};
use crate::script::python::code::{Arguments, Container, DataOp, Op, Operand, Shortcut, Temp};
use crate::script::python::errors::Parsed;

/// Calls that are compiled in two ways multiply the code inside them, so they nest no deeper.
const MOST_DOUBLED: u32 = 3;

impl Compiler {
    pub(super) fn call(
        &mut self,
        function: &Expr,
        positional: &[Expr],
        keywords: &[Keyword],
        to: Temp,
        range: &Range<u32>,
    ) -> Parsed<()> {
        if keywords.is_empty() && self.doubled < MOST_DOUBLED {
            if let Some(consumed) = Consumed::of(function, positional) {
                return self.consume(consumed, to, range);
            }
            if let Some(message) = Message::of(function, positional) {
                return self.log(message, to, range);
            }
        }
        self.call_after(function, positional, keywords, to, range, &mut |_, _| {})
    }

    /// The usual call, and then `other`: code for the same result that is run in its place if `shortcut` applies.
    pub(super) fn call_or(
        &mut self,
        (function, argument): (&Expr, &Expr),
        shortcut: &dyn Fn(Operand) -> Shortcut,
        other: &mut dyn FnMut(&mut Self) -> Parsed<()>,
        to: Temp,
        range: &Range<u32>,
    ) -> Parsed<()> {
        let (start, end) = (self.label(), self.label());
        self.doubled += 1;
        self.call_after(function, core::slice::from_ref(argument), &[], to, range, &mut |compiler, callee| {
            compiler.shortcut(shortcut(callee), start, range);
        })?;
        self.jump(end);
        self.place(start);
        other(self)?;
        self.place(end);
        self.doubled -= 1;
        Ok(())
    }

    /// `shortcut` is given what is called, or whose method is, before the arguments are worked out.
    pub(super) fn call_after(
        &mut self,
        function: &Expr,
        positional: &[Expr],
        keywords: &[Keyword],
        to: Temp,
        range: &Range<u32>,
        shortcut: &mut dyn FnMut(&mut Self, Operand),
    ) -> Parsed<()> {
        let (free, answered) = (self.unit.free_temp, self.begin_answer(function, to));
        let (callee, method) = match &function.kind {
            ExprKind::Attribute { value, name } => (self.operand_in(value, to)?, Some(name.text.clone())),
            _ => (self.operand_in(function, to)?, None),
        };
        shortcut(self, callee);
        let names = keywords.iter().map(|keyword| keyword.name.as_ref().map(|name| name.text.clone()));
        let arguments = match names.collect::<Option<Box<[Str]>>>() {
            Some(names) if !positional.iter().any(Expr::is_starred) => {
                let first =
                    self.consecutive(&mut positional.iter().chain(keywords.iter().map(|keyword| &keyword.value)))?;
                Arguments::Listed { first, count: positional.len() as u32, keywords: names }
            }
            _ => Arguments::Gathered(self.gather(positional, keywords, range)?),
        };
        self.emit(Op::Call { to, callee, method, arguments }, range);
        answered.into_iter().for_each(|skip| self.place(skip));
        self.unit.free_temp = free;
        Ok(())
    }

    fn gather(&mut self, positional: &[Expr], keywords: &[Keyword], range: &Range<u32>) -> Parsed<Temp> {
        let list = self.temps(4);
        let (dict, key, value) = (list + 1, list + 2, list + 3);
        self.display(positional, Container::List, list, range)?;
        self.empty(Container::Dict, dict, range);
        for keyword in keywords {
            self.expression(&keyword.value, value)?;
            if let Some(name) = &keyword.name {
                self.set_constant(key, name.text.clone().into());
                self.data(DataOp::Build { to: value, container: Container::Dict, first: key, count: 2 }, range);
            }
            self.data(DataOp::Merge { into: dict, entries: Operand::Temp(value), for_call: true }, range);
        }
        Ok(list)
    }
}
