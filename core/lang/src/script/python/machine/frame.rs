//! The registers and variables of one running block or function.

use core::cell::RefCell;

use allot_base::prelude::*;

use crate::script::ops::Cursor;
use crate::script::python::code::{Code, Label, Operand, Temp};
use crate::value::Value;

pub(super) fn storage(code: &Code) -> (Vec<Held>, Vec<Value>) {
    (code.variables.iter().map(|_| Held::Nothing).collect(), (0..code.temps).map(|_| Value::None).collect())
}

pub(super) struct Frame<'a> {
    pub code: &'a Code,
    pub held: &'a mut [Held],
    pub temps: &'a mut [Value],
    /// One for each loop that is open, the outermost first.
    pub cursors: &'a mut Vec<Cursor>,
    pub next: usize,
    /// After a `yield`: the register for what is sent back.
    pub awaits: Option<Temp>,
}

impl Frame<'_> {
    #[inline]
    pub fn get(&self, operand: Operand) -> &Value {
        match operand {
            Operand::Temp(temp) => &self.temps[temp as usize],
            Operand::Constant(index) => &self.code.constants[index as usize],
        }
    }

    /// Moves a value out of its register, for its last use.
    #[inline]
    pub fn take(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Temp(temp) => core::mem::take(&mut self.temps[temp as usize]),
            Operand::Constant(_) => self.get(operand).clone(),
        }
    }

    #[inline]
    pub fn temp(&self, temp: Temp) -> &Value {
        &self.temps[temp as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, temp: Temp, value: Value) {
        self.temps[temp as usize].overwrite(value);
    }

    #[inline]
    pub fn go_to(&mut self, label: Label) {
        self.next = self.code.labels[label as usize] as usize;
    }
}

pub(super) type Cell = Rc<RefCell<Held>>;

/// What a variable holds.
// A tag of its own is quicker to test than one that is packed into the value's.
#[derive(Clone, Default)]
#[repr(u8)]
pub(super) enum Held {
    #[default]
    Nothing,
    /// Unlike `Nothing`, this hides the decision's variable of the same name.
    Deleted,
    Value(Value),
    /// A closure has the variable too. A cell never holds another.
    Shared(Cell),
}

impl Held {
    /// Drops the value now, so that the frame can be forgotten without a leak.
    #[inline(always)]
    pub fn release(&mut self) {
        match self {
            Self::Value(value) if value.is_counted() => *value = Value::None,
            Self::Shared(_) => *self = Self::Nothing,
            _ => {}
        }
    }

    /// Sets the variable, with no call if it had no value.
    #[inline(always)]
    pub fn fill(&mut self, contents: Self) {
        match self {
            Self::Nothing => core::mem::forget(core::mem::replace(self, contents)),
            _ => self.replace(contents),
        }
    }

    #[inline(never)]
    fn replace(&mut self, contents: Self) {
        match self {
            Self::Shared(cell) => drop(cell.replace(contents)),
            own => *own = contents,
        }
    }
}
