//! Blocks that a look at their variables often settles, so that they need no frame. Many rules and templates are such.

use allot_base::prelude::*;

use super::super::code::{Code, DataOp, Op, Opening, Operand, Slot};
use super::frame::{Frame, Held, storage};
use crate::script::{modules, names, ops};
use crate::value::{Runtime, Value};

impl Opening {
    pub fn of(code: &Code) -> Option<Self> {
        let [Op::Load { to: read, slot: 0 }, rest @ ..] = &code.instructions[..] else { return Self::unset(code) };
        let read = Operand::Temp(*read);
        let returns_it = |op: &Op| matches!(op, Op::Return(result) if *result == read);
        match rest {
            [Op::Join { to, parts }, Op::Return(result)] if parts[..] == [read] && *result == Operand::Temp(*to) => {
                Some(Self::Field)
            }
            [Op::Branch { test, when: false, target }, ..]
                if *test == read && returns_it(&code.instructions[code.labels[*target as usize] as usize]) =>
            {
                Some(Self::And)
            }
            _ => Self::unset(code),
        }
    }

    /// Runs the code with `None` for each variable of the context, for as long as no instruction can fail or act.
    fn unset(code: &Code) -> Option<Self> {
        let (rt, (held, temps), mut slots) = (&mut Runtime::default(), &mut storage(code), Vec::new());
        let mut frame = Frame { code, held, temps, cursors: &mut Vec::new(), next: 0, awaits: None };
        loop {
            frame.next += 1;
            match code.instructions.get(frame.next - 1)? {
                Op::Load { to, slot } if let Held::Value(value) = &frame.held[*slot as usize] => {
                    frame.set(*to, value.clone());
                }
                Op::Load { to, slot } if code.variables[*slot as usize].known.is_the_rules_own() => {
                    slots.push(*slot);
                    frame.set(*to, Value::None);
                }
                Op::Store { slot, from } => frame.store(*slot, Held::Value(frame.get(*from).clone())),
                Op::Copy { to, from } => frame.set(*to, frame.get(*from).clone()),
                Op::Is { to, negated, left, right } => {
                    frame.set(*to, Value::Bool(ops::identical(frame.get(*left), frame.get(*right)) != *negated));
                }
                Op::Branch { test, when, .. } if ops::truth(rt, frame.get(*test)).ok()? != *when => {}
                Op::Branch { target, .. } | Op::Jump(target) => frame.go_to(*target),
                Op::Data(DataOp::ImportFrom { to, module, name }) => {
                    frame.set(*to, Value::Class(modules::find(module)?.classes.iter().find(|it| it.name == name)?));
                }
                Op::Return(result) => return Some(Self::Unset { slots, result: frame.take(*result) }),
                _ => return None,
            }
        }
    }

    /// What running the code would give, if its variables settle that.
    #[inline(never)]
    pub(super) fn result(&self, rt: &mut Runtime, code: &Code) -> Option<Value> {
        let read = |slot: Slot| code.variables.get(slot as usize).and_then(|it| names::ready(rt, &it.name, &it.known));
        let number = match self {
            Self::Unset { slots, result } => {
                return slots.iter().all(|slot| read(*slot).is_some_and(Value::is_none)).then(|| result.clone());
            }
            Self::And => return read(0).filter(|it| matches!(it, Value::None | Value::Bool(false))).cloned(),
            Self::Field => match read(0)? {
                Value::Str(text) => return Some(Value::Str(text.clone())),
                number @ (Value::Int(_) | Value::Float(_)) => number.clone(),
                _ => return None,
            },
        };
        ops::text(rt, &number).ok().map(Value::Str)
    }
}
