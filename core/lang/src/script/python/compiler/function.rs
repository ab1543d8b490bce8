//! Whatever has a scope: functions, lambdas, comprehensions and generators.

use core::mem::{replace, take};
use core::ops::Range;

use allot_base::prelude::*;

use super::state::Compiler;
use crate::script::python::ast::{
    Comprehension, ComprehensionKind, Expr, Function, Identifier, Parameter, ParameterKind, Stmt, StmtKind,
};
use crate::script::python::code::{Arguments, Container, DataOp, FlowOp, FunctionCode, Op, Operand, Scope, Temp};
use crate::script::python::errors::{Parsed, syntax_error};
use crate::script::python::visit::Node;
use crate::value::Value;

/// A function's signature, once its defaults are in registers.
struct Signature {
    parameters: Vec<(ParameterKind, Option<u32>)>,
    defaults: Range<Temp>,
}

impl Compiler {
    /// Evaluates the defaults, then enters the function's own scope.
    fn begin_function(&mut self, parameters: &[Parameter]) -> Parsed<Signature> {
        let (first, mut kinds) = (self.unit.free_temp, Vec::new());
        for parameter in parameters {
            let default = parameter.default.as_ref().map(|default| (default, self.temps(1)));
            kinds.push((parameter.kind, default.map(|(_, temp)| temp - first)));
            default.map_or(Ok(()), |(default, temp)| self.expression(default, temp))?;
        }
        let defaults = first..self.unit.free_temp;
        self.outer.push(take(&mut self.unit));
        parameters.iter().for_each(|parameter| self.declare_local(&parameter.name.text));
        Ok(Signature { parameters: kinds, defaults })
    }

    fn end_function(&mut self, signature: Signature, name: &str, doc: Option<&str>, to: Temp, range: &Range<u32>) {
        let mut unit = replace(&mut self.unit, self.outer.pop().unwrap_or_default());
        let (captures, is_generator, parameters) = (take(&mut unit.captures), unit.is_generator, signature.parameters);
        let code = FunctionCode {
            code: unit.finish(),
            name: name.into(),
            doc: doc.into(),
            parameters,
            captures,
            is_generator,
        };
        self.data(DataOp::Function { to, code: Rc::new(code), defaults: signature.defaults }, range);
    }

    fn declare_local(&mut self, name: &str) {
        if !self.unit.locals.contains_key(name) {
            let slot = self.unit.add_variable(name, Scope::Local);
            self.unit.locals.insert(name.into(), slot);
        }
    }

    /// A name that a function sets anywhere is its own everywhere, unless it is `global` or `nonlocal`.
    fn declare_all(&mut self, node: Node) -> Parsed<()> {
        let mut outcome = Ok(());
        node.walk_scope(&mut |node| match node {
            Node::Binding(name, _) => self.declare_local(name),
            Node::Statement(Stmt { kind: kind @ (StmtKind::Global(names) | StmtKind::Nonlocal(names)), .. })
                if outcome.is_ok() =>
            {
                outcome =
                    names.iter().try_for_each(|name| self.declare_shared(name, matches!(kind, StmtKind::Global(_))));
            }
            _ => {}
        });
        outcome
    }

    fn declare_shared(&mut self, name: &Identifier, global: bool) -> Parsed<()> {
        let (text, wanted) = (&name.text, if global { Scope::Global } else { Scope::Free });
        let earlier = self.unit.locals.get(text).copied();
        let slot = earlier.unwrap_or_else(|| self.unit.resolve(&mut self.outer, text, global));
        self.unit.locals.insert(text.clone(), slot);
        let message = match earlier {
            _ if self.unit.scope(slot) == wanted => return Ok(()),
            Some(_) => format!("`{text}` is set before it is declared"),
            None => format!("no enclosing function has a variable `{text}`"),
        };
        Err(syntax_error(message, name.range.clone()))
    }

    pub(super) fn function(&mut self, function: &Function) -> Parsed<()> {
        let (first, count) = (self.temps(function.decorators.len() + 1), function.decorators.len() as u32);
        for (temp, decorator) in (first..).zip(&function.decorators) {
            self.expression(decorator, temp)?;
        }
        let signature = self.begin_function(&function.parameters)?;
        function.body.iter().try_for_each(|statement| self.declare_all(Node::Statement(statement)))?;
        self.block(&function.body)?;
        let (nothing, name) = (self.constant(Value::None), &function.name);
        self.emit(Op::Return(nothing), &name.range);
        let doc = match function.body.first() {
            Some(Stmt { kind: StmtKind::Expression(first), .. }) => first.as_str(),
            _ => None,
        };
        self.end_function(signature, &name.text, doc, first + count, &name.range);
        for (to, decorator) in (first..first + count).zip(&function.decorators).rev() {
            self.call_with_next(to, &decorator.range);
        }
        self.store(&name.text, Operand::Temp(first), &name.range);
        Ok(())
    }

    /// Calls one register with the next as its argument.
    fn call_with_next(&mut self, to: Temp, range: &Range<u32>) {
        let arguments = Arguments::Listed { first: to + 1, count: 1, keywords: Box::default() };
        self.emit(Op::Call { to, callee: Operand::Temp(to), method: None, arguments }, range);
    }

    pub(super) fn lambda(&mut self, parameters: &[Parameter], body: &Expr, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let signature = self.begin_function(parameters)?;
        self.declare_all(Node::Expression(body))?;
        self.operand(body).map(|result| self.emit(Op::Return(result), range))?;
        self.end_function(signature, "<lambda>", None, to, range);
        Ok(())
    }

    pub(super) fn walrus(&mut self, target: &Identifier, value: &Expr, to: Temp) -> Parsed<()> {
        let slot = self.slot(&target.text);
        if self.unit.scope(slot) == Scope::Loop {
            return Err(syntax_error("`:=` cannot set a comprehension's loop variable", target.range.clone()));
        }
        self.expression(value, to)?;
        let from = self.spare_copy(to);
        self.emit(Op::Store { slot, from }, &target.range);
        Ok(())
    }

    pub(super) fn yielding(
        &mut self,
        value: Option<&Expr>,
        delegates: bool,
        to: Temp,
        range: &Range<u32>,
    ) -> Parsed<()> {
        if self.outer.is_empty() || self.unit.comprehensions > 0 {
            return Err(syntax_error("`yield` can only be used directly in a function", range.clone()));
        }
        self.unit.is_generator = true;
        let given = self.temps(1);
        match value {
            Some(value) => self.expression(value, given)?,
            None => self.set_constant(given, Value::None),
        }
        if !delegates {
            self.emit(Op::Yield { to, from: Operand::Temp(given) }, range);
            return Ok(());
        }
        self.flow(FlowOp::Iterator(given), range);
        self.set_constant(to, Value::None);
        let round = self.begin_loop();
        self.flow(FlowOp::Send { iterator: given, value: to, done: round.done }, range);
        self.emit(Op::Yield { to, from: Operand::Temp(to) }, range);
        self.end_loop(round, range);
        Ok(())
    }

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
        self.clauses(comprehension, source, to, range)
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
        self.clauses(comprehension, Operand::Temp(items), items, range)?;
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
        self.produce(comprehension, into)?;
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

    fn produce(&mut self, comprehension: &Comprehension, into: Temp) -> Parsed<()> {
        let item = self.operand(&comprehension.element)?;
        let op = match &comprehension.value {
            Some(value) => {
                Op::Data(DataOp::SetItem { of: Operand::Temp(into), index: item, from: Some(self.operand(value)?) })
            }
            None if comprehension.kind == ComprehensionKind::Generator => Op::Yield { to: into, from: item },
            None => Op::Data(DataOp::Add { into, item }),
        };
        self.emit(op, &comprehension.element.range);
        Ok(())
    }
}
