//! Comprehensions and generator expressions.

use core::ops::Range;

use allot_base::prelude::*;

use super::state::Compiler;
use crate::script::builtins;
use crate::script::python::ast::{
    Comprehension, ComprehensionKind, Expr, ExprKind, Identifier, Parameter, ParameterKind,
};
use crate::script::python::code::{Arguments, Container, DataOp, FlowOp, Label, Op, Operand, Scope, Shortcut, Temp};
use crate::script::python::errors::Parsed;
use crate::script::python::visit::Node;
use crate::value::{Operator, Value};

/// What becomes of each item.
#[derive(Clone, Copy)]
enum Sink {
    Collect,
    Yield,
    Sum,
    /// Goes to `found` at the first item that is true, or false.
    Find {
        wanted: bool,
        found: Label,
    },
}

/// A generator expression that is used up where it stands, by `any`, `all`, `sum` or the `join` of written text.
pub(super) struct Consumed<'a> {
    function: &'a Expr,
    argument: &'a Expr,
    generator: &'a Comprehension,
}

impl<'a> Consumed<'a> {
    pub fn of(function: &'a Expr, positional: &'a [Expr]) -> Option<Self> {
        let [argument @ Expr { kind: ExprKind::Comprehension(generator), .. }] = positional else { return None };
        let uses_it_up = match &function.kind {
            ExprKind::Name(name) => matches!(name.as_str(), "any" | "all" | "sum"),
            ExprKind::Attribute { value, name } => value.as_str().is_some() && name.text == "join",
            _ => false,
        };
        (uses_it_up && generator.kind == ComprehensionKind::Generator).then_some(Self { function, argument, generator })
    }
}

impl Compiler {
    /// Lists, sets and dicts are built in line; only a generator expression needs a frame of its own.
    pub(super) fn comprehension(&mut self, comprehension: &Comprehension, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let Some(first) = comprehension.clauses.first() else { return Ok(()) };
        let source = self.walked(&first.iterable)?;
        let container = match comprehension.kind {
            ComprehensionKind::List => Container::List,
            ComprehensionKind::Set => Container::Set,
            ComprehensionKind::Dict => Container::Dict,
            ComprehensionKind::Generator => return self.generator(comprehension, source, to, range),
        };
        self.empty(container, to, range);
        self.clauses(comprehension, source, Sink::Collect, to, range)
    }

    /// Runs the generator as a loop of this frame, so that it needs no function and no frame of its own.
    pub(super) fn consume(&mut self, consumed: Consumed, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let Consumed { function, argument, generator } = consumed;
        if let ExprKind::Attribute { value, name } = &function.kind {
            let (callee, first) = (self.operand(value)?, self.temps(1));
            self.empty(Container::List, first, range);
            self.in_line(generator, Sink::Collect, first, range)?;
            let arguments = Arguments::Listed { first, count: 1, keywords: Box::default() };
            self.emit(Op::Call { to, callee, method: Some(name.text.clone()), arguments }, range);
            return Ok(());
        }
        let name = function.as_name().unwrap_or_default();
        let builtin = self.constant(builtins::lookup(name).into());
        let mut in_line = |compiler: &mut Self| {
            if name == "sum" {
                compiler.set_constant(to, Value::Int(0));
                return compiler.in_line(generator, Sink::Sum, to, range);
            }
            let (wanted, found) = (name == "any", compiler.label());
            compiler.set_constant(to, Value::Bool(wanted));
            compiler.in_line(generator, Sink::Find { wanted, found }, to, range)?;
            compiler.set_constant(to, Value::Bool(!wanted));
            compiler.place(found);
            Ok(())
        };
        self.call_or((function, argument), &|callee| Shortcut::Builtin { callee, builtin }, &mut in_line, to, range)
    }

    fn in_line(&mut self, generator: &Comprehension, sink: Sink, into: Temp, range: &Range<u32>) -> Parsed<()> {
        let Some(first) = generator.clauses.first() else { return Ok(()) };
        let (source, caught, end) = (self.walked(&first.iterable)?, self.temps(1), self.label());
        let (failed, outside) = self.guard(caught);
        self.clauses(generator, source, sink, into, range)?;
        self.unit.handler = outside;
        self.jump(end);
        self.place(failed);
        self.flow(FlowOp::LeaveGenerator(caught), range);
        self.place(end);
        Ok(())
    }

    fn generator(
        &mut self,
        comprehension: &Comprehension,
        source: Operand,
        to: Temp,
        range: &Range<u32>,
    ) -> Parsed<()> {
        let callee = self.temps(2);
        self.copy(callee + 1, source);
        self.flow(FlowOp::Iterator(callee + 1), range);
        let name = Identifier { text: ".0".into(), range: range.clone() };
        let signature =
            self.begin_function(&[Parameter { name, kind: ParameterKind::PositionalOnly, default: None }])?;
        self.unit.is_generator = true;
        let items = self.temps(1);
        self.emit(Op::Load { to: items, slot: 0 }, range);
        self.clauses(comprehension, Operand::Temp(items), Sink::Yield, items, range)?;
        let nothing = self.constant(Value::None);
        self.emit(Op::Return(nothing), range);
        self.end_function(signature, "<genexpr>", None, callee, range);
        self.call_with_next(callee, range);
        self.copy(to, Operand::Temp(callee));
        Ok(())
    }

    fn clauses(
        &mut self,
        comprehension: &Comprehension,
        source: Operand,
        sink: Sink,
        into: Temp,
        range: &Range<u32>,
    ) -> Parsed<()> {
        let mut hidden = Vec::new();
        for clause in &comprehension.clauses {
            Node::for_each_target(&clause.target, &mut |target| {
                if let Node::Binding(name, _) = target {
                    let slot = self.unit.add_variable(name, Scope::Loop);
                    hidden.push((name, self.unit.locals.insert(name.into(), slot)));
                    if self.unit.loops > 0 {
                        self.data(DataOp::Renew(slot), range);
                    }
                }
            });
        }
        self.unit.comprehensions += 1;
        let (item, mut loops) = (self.temps(1), Vec::new());
        for clause in &comprehension.clauses {
            let items = if loops.is_empty() { source } else { self.walked(&clause.iterable)? };
            let walk = self.begin_walk(items, item, &clause.iterable.range);
            self.assign(&clause.target, Operand::Temp(item))?;
            clause.conditions.iter().try_for_each(|condition| self.jump_if(condition, false, walk.next))?;
            loops.push(walk);
        }
        self.produce(comprehension, sink, into, range)?;
        loops.into_iter().rev().for_each(|walk| self.end_loop(walk, range));
        self.unit.comprehensions -= 1;
        for (name, earlier) in hidden.into_iter().rev() {
            match earlier {
                Some(slot) => self.unit.locals.insert(name.into(), slot),
                None => self.unit.locals.remove(name),
            };
        }
        Ok(())
    }

    fn produce(&mut self, comprehension: &Comprehension, sink: Sink, into: Temp, whole: &Range<u32>) -> Parsed<()> {
        let (item, range) = (self.operand(&comprehension.element)?, &comprehension.element.range);
        match (sink, &comprehension.value) {
            (_, Some(value)) => {
                let from = Some(self.operand(value)?);
                self.data(DataOp::SetItem { of: Operand::Temp(into), index: item, from }, range);
            }
            (Sink::Collect, _) => self.data(DataOp::Add { into, item }, range),
            (Sink::Yield, _) => self.emit(Op::Yield { to: into, from: item }, range),
            (Sink::Sum, _) => self
                .emit(Op::Binary { to: into, operator: Operator::Add, left: Operand::Temp(into), right: item }, whole),
            (Sink::Find { wanted, found }, _) => {
                self.emit(Op::Branch { test: item, when: wanted, target: found }, whole)
            }
        }
        Ok(())
    }
}
