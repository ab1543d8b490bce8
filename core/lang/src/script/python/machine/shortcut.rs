//! Ways past work whose result is known already, or that nobody would read.

use core::cell::Cell;

use allot_base::prelude::*;

use super::frame::{Frame, Held};
use crate::script::modules::logging;
use crate::script::python::code::{Scope, Shortcut, Slot, Temp};
use crate::script::python::memo::Input;
use crate::script::{classes, names, ops};
use crate::value::{Class, Cost, Object, Outcome, Runtime, Value};

/// What a comprehension is being worked out from, while it waits in a register. Rule code never sees one.
struct Note {
    inputs: Cell<Vec<Input>>,
    before: Cost,
}

impl Object for Note {
    fn class(&self) -> &'static Class {
        &classes::OBJECT
    }
}

impl Frame<'_> {
    /// Whether the shortcut applies. If so, any result is in its register.
    #[inline(never)]
    pub(super) fn takes(&mut self, rt: &mut Runtime, shortcut: &Shortcut) -> Outcome<bool> {
        let (to, result) = match shortcut {
            Shortcut::Unheard { logger, level } => return Ok(logging::is_unheard(rt, self.get(*logger), *level)),
            Shortcut::Number(value) => return Ok(self.temp(*value).as_f64().is_some()),
            Shortcut::Builtin { callee, builtin } => return Ok(ops::identical(self.get(*callee), self.get(*builtin))),
            Shortcut::Assignment { entity, place, from } => {
                let Value::Object(object) = self.temp(*entity) else { return Ok(false) };
                return Ok(object.poke(&place.table, &place.key, self.get(*from)));
            }
            Shortcut::Setting { entity, place, default } => {
                let Value::Object(object) = self.temp(*entity) else { return Ok(false) };
                match (object.peek(&place.table, &place.key), default) {
                    (Some(None), Some(default)) => (entity, Some(rt.deep_copy(self.get(*default))?)),
                    (found, _) => (entity, found.flatten()),
                }
            }
            Shortcut::Piece { to, text, separator, index } => (to, piece(rt, self.get(*text), *separator, *index)?),
            Shortcut::Recall { to, memo, note } => (to, self.recall(rt, *memo, *note)?),
        };
        Ok(result.map(|result| self.set(*to, result)).is_some())
    }

    /// A variable's value, if reading it takes no work.
    fn at_hand<'a>(&'a self, rt: &'a Runtime, slot: Slot) -> Option<&'a Value> {
        let variable = &self.code.variables[slot as usize];
        match &self.held[slot as usize] {
            Held::Value(value) => Some(value),
            Held::Nothing if variable.scope == Scope::Global => names::ready(rt, &variable.name, &variable.known),
            _ => None,
        }
    }

    /// A job pays what the first one did, so that none meets a limit sooner for coming first.
    fn recall(&mut self, rt: &mut Runtime, memo: u32, note: Temp) -> Outcome<Option<Value>> {
        let memo = &self.code.memos[memo as usize];
        if let Some((result, cost)) = memo.recall(|slot| self.at_hand(rt, slot)) {
            let before = rt.spent();
            let result = if let Value::Tuple(items) = &result { rt.list(items.to_vec())? } else { result };
            return rt.charge(cost - (rt.spent() - before)).map(|()| Some(result));
        }
        let input = |slot: &Slot| Input::of(self.at_hand(rt, *slot)?);
        let inputs = memo.slots.as_ref().and_then(|slots| slots.iter().map(input).collect::<Option<Vec<_>>>());
        let noted = inputs.map(|inputs| Value::Object(Rc::new(Note { inputs: inputs.into(), before: rt.spent() })));
        self.set(note, noted.into());
        Ok(None)
    }

    pub(super) fn remember(&self, rt: &Runtime, memo: u32, note: Temp, result: Temp) {
        if let Some(Note { inputs, before }) = self.temp(note).downcast() {
            self.code.memos[memo as usize].remember(inputs.take(), self.temp(result), rt.spent() - *before);
        }
    }
}

fn piece(rt: &mut Runtime, text: &Value, separator: char, index: i64) -> Outcome<Option<Value>> {
    let Some(text) = text.as_str() else { return Ok(None) };
    rt.step(text.len() / 8)?;
    let passed = usize::try_from(if index < 0 { !index } else { index }).unwrap_or(usize::MAX);
    let found = if index < 0 { text.rsplit(separator).nth(passed) } else { text.split(separator).nth(passed) };
    found.map(|found| rt.string(found)).transpose()
}
