//! Whatever has a scope: functions and lambdas, and the generators that they may be.

use core::mem::{replace, take};
use core::ops::Range;

use allot_base::prelude::*;

use super::state::Compiler;
use crate::script::python::ast::{Expr, Function, Identifier, Parameter, ParameterKind, Stmt, StmtKind};
use crate::script::python::code::{Arguments, DataOp, FlowOp, FunctionCode, Op, Operand, Scope, Temp};
use crate::script::python::errors::{Parsed, syntax_error};
use crate::script::python::visit::Node;
use crate::value::Value;

/// A function's signature, once its defaults are in registers.
pub(super) struct Signature {
    parameters: Vec<(ParameterKind, Option<u32>)>,
    defaults: Range<Temp>,
}

impl Compiler {
    /// Evaluates the defaults, then enters the function's own scope.
    pub(super) fn begin_function(&mut self, parameters: &[Parameter]) -> Parsed<Signature> {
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

    pub(super) fn end_function(
        &mut self,
        signature: Signature,
        name: &str,
        doc: Option<&str>,
        to: Temp,
        range: &Range<u32>,
    ) {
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
    pub(super) fn call_with_next(&mut self, to: Temp, range: &Range<u32>) {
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
}
