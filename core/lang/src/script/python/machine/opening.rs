//! Blocks that one look at a variable often settles, so that they need no frame. Many rules and templates are such.

use super::super::code::{Code, Op, Opening, Operand};
use crate::script::{names, ops};
use crate::value::{Runtime, Value};

impl Opening {
    pub fn of(code: &Code) -> Option<Self> {
        let [Op::Load { to: read, slot: 0 }, rest @ ..] = &code.instructions[..] else { return None };
        let read = Operand::Temp(*read);
        let returns_if_false = |op: &Op| {
            let Op::Branch { test, when: false, target } = op else { return false };
            let next = &code.instructions[code.labels[*target as usize] as usize];
            *test == read && matches!(next, Op::Return(result) if *result == read)
        };
        match rest {
            [Op::Join { to, parts }, Op::Return(result)] if parts[..] == [read] && *result == Operand::Temp(*to) => {
                Some(Self::Field)
            }
            [branch, ..] if returns_if_false(branch) => Some(Self::And),
            [Op::Is { to, negated: true, left, right: Operand::Constant(other) }, branch, ..]
                if [*left, Operand::Temp(*to)] == [read; 2]
                    && code.constants[*other as usize].is_none()
                    && returns_if_false(branch) =>
            {
                Some(Self::IsNotNoneAnd)
            }
            _ => None,
        }
    }

    /// What running the code would give, if its first variable settles that.
    #[inline(never)]
    pub(super) fn result(self, rt: &mut Runtime, code: &Code) -> Option<Value> {
        let variable = code.variables.first()?;
        let number = match (self, names::ready(rt, &variable.name, &variable.known)?) {
            (Self::And, Value::None) => return Some(Value::None),
            (Self::And, Value::Bool(false)) | (Self::IsNotNoneAnd, Value::None) => return Some(Value::Bool(false)),
            (Self::Field, Value::Str(text)) => return Some(Value::Str(text.clone())),
            (Self::Field, Value::Int(number)) => Value::Int(*number),
            (Self::Field, Value::Float(number)) => Value::Float(*number),
            _ => return None,
        };
        ops::text(rt, &number).ok().map(Value::Str)
    }
}
