//! Finds the comprehensions that depend on nothing but the variables that they read, so that a result can be kept.

use allot_base::prelude::*;

use super::comprehension::Consumed;
use super::state::Compiler;
use crate::script::methods::text;
use crate::script::python::ast::{ComprehensionKind, Expr, ExprKind};
use crate::script::python::code::{DataOp, Op, Scope, Shortcut, Slot, Temp};
use crate::script::python::errors::Parsed;
use crate::script::python::memo::{Memo, PURE_BUILTINS};
use crate::script::python::visit::Node;

/// With those of text, the methods that change nothing, whichever value of the loaded rules they are called on.
const PURE_METHODS: &[&str] = &["all_tag_values", "filter", "get", "items", "keys", "values"];

/// Whether it changes nothing, given that each variable is a [`Input`](crate::script::python::memo::Input).
fn is_pure(expression: &Expr) -> bool {
    let mut is_pure = true;
    Node::Expression(expression).walk(&mut |node| {
        is_pure &= match node {
            Node::Expression(Expr { kind: ExprKind::Call { function, keywords, .. }, .. }) => {
                let is_known = match &function.kind {
                    ExprKind::Name(name) => PURE_BUILTINS.contains(&name.as_str()),
                    ExprKind::Attribute { name, .. } => [PURE_METHODS, text::NAMES].concat().contains(&&*name.text),
                    _ => false,
                };
                is_known && keywords.iter().all(|keyword| keyword.name.as_ref().is_some_and(|name| name.text != "key"))
            }
            Node::Expression(Expr { kind, .. }) => !matches!(kind, ExprKind::Named { .. } | ExprKind::Lambda { .. }),
            Node::Binding(name, _) => !PURE_BUILTINS.contains(&name),
            Node::Target(_) | Node::Statement(_) => false,
        };
        is_pure
    });
    is_pure
}

impl Compiler {
    /// A list comprehension, or a call that uses a generator up. In a loop, what it reads tends to change.
    pub(super) fn is_worth_remembering(&self, expression: &Expr) -> bool {
        let has_loop = match &expression.kind {
            ExprKind::Comprehension(comprehension) => comprehension.kind == ComprehensionKind::List,
            ExprKind::Call { function, arguments, .. } => Consumed::of(function, arguments).is_some(),
            _ => false,
        };
        has_loop && self.unit.loops == 0 && self.outer.is_empty() && is_pure(expression)
    }

    pub(super) fn remembered(&mut self, expression: &Expr, to: Temp) -> Parsed<()> {
        let (range, note, end) = (&expression.range, self.temps(1), self.label());
        let memo = self.unit.code.memos.len() as u32;
        self.unit.code.memos.push(Memo::default());
        self.shortcut(Shortcut::Recall { to, memo, note }, end, range);
        let start = self.unit.code.instructions.len();
        match &expression.kind {
            ExprKind::Call { function, arguments, keywords } => self.call(function, arguments, keywords, to, range)?,
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, to, range)?,
            _ => {}
        }
        self.unit.code.memos[memo as usize].slots = self.slots_read(start);
        self.data(DataOp::Remember { memo, note, result: to }, range);
        self.place(end);
        Ok(())
    }

    /// The block's variables that the instructions from `start` on read. `None` if they also heed answers or a trace.
    fn slots_read(&self, start: usize) -> Option<Vec<Slot>> {
        let mut slots = Vec::new();
        for op in &self.unit.code.instructions[start..] {
            match op {
                Op::Load { slot, .. } => slots.push(*slot),
                Op::Data(DataOp::Function { code, .. }) if !heeds_answers(&code.code.instructions) => {
                    slots.extend(code.captures.iter().map(|(slot, _)| *slot));
                }
                _ if heeds_answers(core::slice::from_ref(op)) => return None,
                _ => {}
            }
        }
        slots.retain(|slot| self.unit.scope(*slot) == Scope::Global);
        slots.sort_unstable();
        slots.dedup();
        Some(slots)
    }
}

fn heeds_answers(instructions: &[Op]) -> bool {
    instructions.iter().any(|op| match op {
        Op::Data(DataOp::Function { code, .. }) => heeds_answers(&code.code.instructions),
        _ => matches!(op, Op::Answer { .. } | Op::Data(DataOp::Observe(_))),
    })
}
