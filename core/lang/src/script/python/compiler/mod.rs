//! Turns a syntax tree into instructions. This file has the state: registers, labels and scopes.

mod expression;
mod function;
mod get;
mod pattern;
mod statement;

use core::mem::replace;
use core::ops::Range;

use allot_base::prelude::*;

use super::ast::{Stmt, StmtKind};
use super::code::{Code, DataOp, FlowOp, Label, Op, Opening, Operand, Scope, Site, Slot, Temp, Variable};
use super::{Parsed, fault};
use crate::script::Mode;
use crate::script::names::Known;
use crate::value::{Name, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Variant {
    #[default]
    Plain,
    /// Consults the job's `answers` for the names with these [`Name::bit`]s.
    Answering(u64),
    /// Consults them for all names, and records the value of each expression.
    Observing,
}

pub(super) fn compile(block: &[Stmt], mode: Mode, variant: Variant) -> Parsed<Code> {
    let mut compiler = Compiler { variant, ..Compiler::default() };
    let result = match block.split_last() {
        _ if mode == Mode::Statements => compiler.block(block).map(|()| compiler.constant(Value::None))?,
        Some((Stmt { kind: StmtKind::Expression(last), .. }, before)) => {
            compiler.block(before)?;
            compiler.operand(last)?
        }
        Some((last, _)) => {
            let help = match last.kind {
                StmtKind::Assign { .. } => {
                    compiler.block(block)?;
                    "`=` assigns and `==` compares; put the result alone on the last line"
                }
                StmtKind::Return(_) => "leave out `return`",
                _ => "keep the result in a variable, and put that alone on the last line",
            };
            let mut error = fault("AssertionError", "this code must end in an expression", last.range.clone());
            error.help = Some(help.into());
            return Err(error);
        }
        None => return Err(fault("IndexError", "there is no code here, so it has no result", 0..0)),
    };
    compiler.emit(Op::Return(result), &(0..0));
    let code = compiler.unit.finish();
    Ok(Code { answerable: compiler.answerable, opening: Opening::of(&code), ..code })
}

/// Instructions to a step.
const STEP: u32 = 4;

#[derive(Default)]
struct Compiler {
    variant: Variant,
    answerable: u64,
    unit: Unit,
    /// The units around `unit`, the block itself first.
    outer: Vec<Unit>,
}

type Names = hashbrown::HashMap<Str, Slot, foldhash::fast::FixedState>;

/// A block or function that is being compiled.
#[derive(Default)]
struct Unit {
    code: Code,
    /// Registers below this one are in use.
    free_temp: Temp,
    cursors: u32,
    /// The loops that are open.
    loops: u32,
    /// The instructions so far, less those that only some variants have, so that all variants cost the same steps.
    weight: u32,
    handler: Option<(Label, Temp)>,
    enclosing: Vec<Enclosing>,
    locals: Names,
    globals: Names,
    captures: Vec<(Slot, Slot)>,
    comprehensions: u32,
    is_generator: bool,
}

/// A statement that `break`, `continue` and `return` must leave properly. `outside` is the handler around it.
#[derive(Clone, Copy)]
enum Enclosing {
    Loop {
        next: Label,
        end: Label,
    },
    /// `result` keeps a returned value while the `finally` block runs.
    Finally {
        link: Temp,
        result: Temp,
        body: Label,
        outside: Option<(Label, Temp)>,
    },
    With {
        manager: Temp,
        outside: Option<(Label, Temp)>,
    },
    Handler {
        caught: Temp,
        name: Option<Slot>,
    },
}

impl Unit {
    fn finish(mut self) -> Code {
        self.code.instructions.shrink_to_fit();
        self.mark_rereads();
        Code { cost: self.weight / STEP, ..self.code }
    }

    fn mark_rereads(&mut self) {
        let Code { instructions, variables, labels, .. } = &mut self.code;
        let (mut is_read, mut loop_start) = (vec![false; variables.len()], usize::MAX);
        for (position, op) in instructions.iter().enumerate().rev() {
            match *op {
                Op::Repeat { target, .. } => loop_start = loop_start.min(labels[target as usize] as usize),
                Op::Load { slot, .. } => {
                    let is_read_later = replace(&mut is_read[slot as usize], true);
                    variables[slot as usize].is_read_again = is_read_later || position >= loop_start;
                }
                _ => {}
            }
        }
    }

    fn add_variable(&mut self, name: &str, scope: Scope) -> Slot {
        let known = if scope == Scope::Global { Known::of(name) } else { Known::default() };
        self.code.variables.push(Variable { name: Name::new(name), scope, known, is_read_again: false });
        self.code.variables.len() as Slot - 1
    }

    fn scope(&self, slot: Slot) -> Scope {
        self.code.variables[slot as usize].scope
    }

    /// The slot of a name here, sharing it from `outer` on first use.
    fn resolve(&mut self, outer: &mut [Unit], name: &str, global: bool) -> Slot {
        let (known, shared) = (self.locals.get(name).filter(|_| !global), global || outer.is_empty());
        if let Some(slot) = known.or_else(|| self.globals.get(name).filter(|_| shared)) {
            return *slot;
        }
        let slot = match outer.split_last_mut() {
            None => self.add_variable(name, Scope::Global),
            Some((parent, outer)) => {
                let there = parent.resolve(outer, name, global);
                let scope = if parent.scope(there) == Scope::Global { Scope::Global } else { Scope::Free };
                let here = self.add_variable(name, scope);
                self.captures.push((there, here));
                here
            }
        };
        if shared { &mut self.globals } else { &mut self.locals }.insert(name.into(), slot);
        slot
    }
}

impl Compiler {
    fn emit(&mut self, op: Op, range: &Range<u32>) {
        let is_shortcut = matches!(op, Op::Get { .. } | Op::Flow(FlowOp::UnlessSetting { .. }));
        let optional = is_shortcut || matches!(op, Op::Data(DataOp::Observe(_)) | Op::Answer { .. });
        self.unit.weight += u32::from(!optional);
        self.unit.code.instructions.push(op);
        self.unit.code.sites.push(Site { range: range.clone(), handler: self.unit.handler });
    }

    fn data(&mut self, op: DataOp, range: &Range<u32>) {
        self.emit(Op::Data(op), range);
    }

    fn flow(&mut self, op: FlowOp, range: &Range<u32>) {
        self.emit(Op::Flow(op), range);
    }

    fn jump(&mut self, target: Label) {
        self.emit(Op::Jump(target), &(0..0));
    }

    fn copy(&mut self, to: Temp, from: Operand) {
        if from != Operand::Temp(to) {
            self.emit(Op::Copy { to, from }, &(0..0));
        }
    }

    fn constant(&mut self, value: Value) -> Operand {
        self.unit.code.constants.push(value);
        Operand::Constant(self.unit.code.constants.len() as u32 - 1)
    }

    fn set_constant(&mut self, to: Temp, value: Value) {
        let from = self.constant(value);
        self.copy(to, from);
    }

    /// The first of `count` consecutive registers, which are freed when the expression or statement ends.
    fn temps(&mut self, count: usize) -> Temp {
        let first = self.unit.free_temp;
        self.unit.free_temp += count as u32;
        self.unit.code.temps = self.unit.code.temps.max(self.unit.free_temp);
        first
    }

    fn label(&mut self) -> Label {
        self.unit.code.labels.push(0);
        self.unit.code.labels.len() as Label - 1
    }

    fn place(&mut self, label: Label) {
        self.unit.code.labels[label as usize] = self.unit.code.instructions.len() as u32;
    }

    fn slot(&mut self, name: &str) -> Slot {
        self.unit.resolve(&mut self.outer, name, false)
    }

    /// For a store that must leave the value where it is.
    fn spare_copy(&mut self, of: Temp) -> Operand {
        let spare = self.temps(1);
        self.copy(spare, Operand::Temp(of));
        Operand::Temp(spare)
    }

    fn store(&mut self, name: &str, from: Operand, range: &Range<u32>) {
        let slot = self.slot(name);
        self.emit(Op::Store { slot, from }, range);
    }

    /// Sends exceptions from here on to a new label, and returns it with the handler that was in force.
    fn guard(&mut self, caught: Temp) -> (Label, Option<(Label, Temp)>) {
        let label = self.label();
        (label, self.unit.handler.replace((label, caught)))
    }

    fn begin_loop(&mut self) -> Loop {
        let (top, next, done) = (self.label(), self.label(), self.label());
        self.place(top);
        self.unit.loops += 1;
        Loop { top, next, done, weight: self.unit.weight, cursors: self.unit.cursors }
    }

    /// Starts a loop that puts each item in `to`.
    fn begin_walk(&mut self, of: Operand, to: Temp, range: &Range<u32>) -> Loop {
        let cursor = self.unit.cursors;
        self.flow(FlowOp::Iterate { cursor, of }, range);
        let walk = self.begin_loop();
        self.unit.cursors += 1;
        self.emit(Op::Next { to, cursor, done: walk.done }, range);
        walk
    }

    fn end_loop(&mut self, open: Loop, range: &Range<u32>) {
        // A cursor charges the first step itself.
        let has_cursor = replace(&mut self.unit.cursors, open.cursors) != open.cursors;
        let cost = (self.unit.weight - open.weight) / STEP + u32::from(!has_cursor);
        self.place(open.next);
        self.emit(Op::Repeat { target: open.top, cost }, range);
        self.place(open.done);
        self.unit.loops -= 1;
    }
}

#[derive(Clone, Copy)]
struct Loop {
    top: Label,
    next: Label,
    done: Label,
    weight: u32,
    cursors: u32,
}
