//! What the compiler keeps while it works: registers, labels, variables and the blocks that it is inside.

use core::mem::replace;
use core::ops::Range;

use allot_base::prelude::*;

use crate::script::names::Known;
use crate::script::python::code::{
    Code, DataOp, FlowOp, Label, Op, Operand, Scope, Shortcut, Site, Slot, Temp, Variable,
};
use crate::value::{Name, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Variant {
    #[default]
    Plain,
    /// Consults the job's `answers` for the names with these [`Name::bit`]s.
    Answering(u64),
    /// Consults them for all names, and records the value of each expression.
    Observing,
}

/// How many instructions cost one step of the budget.
const STEP: u32 = 4;

#[derive(Default)]
pub(super) struct Compiler {
    pub variant: Variant,
    pub answerable: u64,
    /// How many of the constructs around are compiled in two ways.
    pub doubled: u32,
    pub unit: Unit,
    /// The units around `unit`, the block itself first.
    pub outer: Vec<Unit>,
}

type Names = hashbrown::HashMap<Str, Slot, foldhash::fast::FixedState>;

/// A block or function that is being compiled.
#[derive(Default)]
pub(super) struct Unit {
    pub code: Code,
    /// Registers below this one are in use.
    pub free_temp: Temp,
    cursors: u32,
    /// The loops that are open.
    pub loops: u32,
    /// The instructions so far, less those that only some variants have, so that all variants cost the same steps.
    pub weight: u32,
    pub handler: Option<(Label, Temp)>,
    pub enclosing: Vec<Enclosing>,
    pub locals: Names,
    globals: Names,
    pub captures: Vec<(Slot, Slot)>,
    pub comprehensions: u32,
    pub is_generator: bool,
}

/// A statement that `break`, `continue` and `return` must leave properly. `outside` is the handler around it.
#[derive(Clone, Copy)]
pub(super) enum Enclosing {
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
    pub fn finish(mut self) -> Code {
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

    pub fn add_variable(&mut self, name: &str, scope: Scope) -> Slot {
        let known = if scope == Scope::Global { Known::of(name) } else { Known::default() };
        self.code.variables.push(Variable { name: Name::new(name), scope, known, is_read_again: false });
        self.code.variables.len() as Slot - 1
    }

    pub fn scope(&self, slot: Slot) -> Scope {
        self.code.variables[slot as usize].scope
    }

    /// The slot of a name here, sharing it from `outer` on first use.
    pub fn resolve(&mut self, outer: &mut [Unit], name: &str, global: bool) -> Slot {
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
    pub fn emit(&mut self, op: Op, range: &Range<u32>) {
        let is_shortcut = matches!(op, Op::Get { .. } | Op::Shortcut { .. });
        let optional = is_shortcut || matches!(op, Op::Data(DataOp::Observe(_)) | Op::Answer { .. });
        self.unit.weight += u32::from(!optional);
        self.unit.code.instructions.push(op);
        self.unit.code.sites.push(Site { range: range.clone(), handler: self.unit.handler });
    }

    pub fn data(&mut self, op: DataOp, range: &Range<u32>) {
        self.emit(Op::Data(op), range);
    }

    pub fn flow(&mut self, op: FlowOp, range: &Range<u32>) {
        self.emit(Op::Flow(op), range);
    }

    pub fn shortcut(&mut self, by: Shortcut, target: Label, range: &Range<u32>) {
        self.emit(Op::Shortcut { by, target }, range);
    }

    pub fn jump(&mut self, target: Label) {
        self.emit(Op::Jump(target), &(0..0));
    }

    pub fn copy(&mut self, to: Temp, from: Operand) {
        if from != Operand::Temp(to) {
            self.emit(Op::Copy { to, from }, &(0..0));
        }
    }

    pub fn constant(&mut self, value: Value) -> Operand {
        self.unit.code.constants.push(value);
        Operand::Constant(self.unit.code.constants.len() as u32 - 1)
    }

    pub fn set_constant(&mut self, to: Temp, value: Value) {
        let from = self.constant(value);
        self.copy(to, from);
    }

    /// The first of `count` consecutive registers, which are freed when the expression or statement ends.
    pub fn temps(&mut self, count: usize) -> Temp {
        let first = self.unit.free_temp;
        self.unit.free_temp += count as u32;
        self.unit.code.temps = self.unit.code.temps.max(self.unit.free_temp);
        first
    }

    pub fn label(&mut self) -> Label {
        self.unit.code.labels.push(0);
        self.unit.code.labels.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.unit.code.labels[label as usize] = self.unit.code.instructions.len() as u32;
    }

    pub fn slot(&mut self, name: &str) -> Slot {
        self.unit.resolve(&mut self.outer, name, false)
    }

    /// For a store that must leave the value where it is.
    pub fn spare_copy(&mut self, of: Temp) -> Operand {
        let spare = self.temps(1);
        self.copy(spare, Operand::Temp(of));
        Operand::Temp(spare)
    }

    pub fn store(&mut self, name: &str, from: Operand, range: &Range<u32>) {
        let slot = self.slot(name);
        self.emit(Op::Store { slot, from }, range);
    }

    /// Sends exceptions from here on to a new label, and returns it with the handler that was in force.
    pub fn guard(&mut self, caught: Temp) -> (Label, Option<(Label, Temp)>) {
        let label = self.label();
        (label, self.unit.handler.replace((label, caught)))
    }

    pub fn begin_loop(&mut self) -> Loop {
        let (top, next, done) = (self.label(), self.label(), self.label());
        self.place(top);
        self.unit.loops += 1;
        Loop { top, next, done, weight: self.unit.weight, cursors: self.unit.cursors }
    }

    /// Starts a loop that puts each item in `to`.
    pub fn begin_walk(&mut self, of: Operand, to: Temp, range: &Range<u32>) -> Loop {
        let cursor = self.unit.cursors;
        self.flow(FlowOp::Iterate { cursor, of }, range);
        let walk = self.begin_loop();
        self.unit.cursors += 1;
        self.emit(Op::Next { to, cursor, done: walk.done }, range);
        walk
    }

    pub fn end_loop(&mut self, open: Loop, range: &Range<u32>) {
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
pub(super) struct Loop {
    top: Label,
    pub next: Label,
    pub done: Label,
    pub weight: u32,
    cursors: u32,
}
