//! `dict.keys()`, `.values()` and `.items()`: live views, of which keys and items act as sets.

use allot_base::prelude::*;

use super::set;
use crate::script::ops::{self, Part, View, sets};
use crate::value::{Args, Class, DictKind, Object, Operator, Outcome, Runtime, Value};

pub const NAMES: &[&str] = &["isdisjoint"];

impl View {
    fn as_value(&self) -> Value {
        Value::Object(Rc::new(self.clone()))
    }

    fn has_item(&self, rt: &mut Runtime, item: &Value) -> Outcome<bool> {
        let Value::Tuple(pair) = item else { return Ok(false) };
        let [key, value] = &**pair else { return Ok(false) };
        let key = ops::key(rt, key)?;
        let found = self.dict.entries.borrow().get(&key).cloned();
        found.map_or(Ok(false), |found| rt.nested(|rt| ops::same_item(rt, &found, value)))
    }
}

/// Needs no hashing of items, whose values may be lists.
fn compare(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome<bool> {
    if operator == Operator::NotEqual {
        return Ok(!compare(rt, Operator::Equal, left, right)?);
    }
    let order = ops::length(rt, left)?.cmp(&ops::length(rt, right)?);
    let (small, large) = if order.is_le() { (left, right) } else { (right, left) };
    Ok(operator.holds_for(order) == Some(true) && !set::finds(rt, small, large, false)?)
}

impl Object for View {
    fn class(&self) -> &'static Class {
        [&DICT_KEYS, &DICT_VALUES, &DICT_ITEMS][self.part as usize]
    }

    fn methods(&self) -> &'static [&'static str] {
        if self.part == Part::Values { &[] } else { NAMES }
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        let is_disjoint = || Ok(Value::Bool(!set::finds(rt, &args.exactly::<1>(name)?[0], &self.as_value(), true)?));
        self.methods().contains(&name).then(is_disjoint)
    }

    fn contains(&self, rt: &mut Runtime, item: &Value) -> Option<Outcome<bool>> {
        match self.part {
            Part::Keys => Some(ops::contains(rt, &Value::Dict(self.dict.clone()), item)),
            Part::Items => Some(self.has_item(rt, item)),
            Part::Values => None,
        }
    }

    fn length(&self, _: &mut Runtime) -> Option<Outcome<usize>> {
        Some(Ok(self.dict.entries.borrow().len()))
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        let this = (self.part != Part::Values).then(|| self.as_value())?;
        let (left, right) = if reflected { (other, &this) } else { (&this, other) };
        if let Some(change) = sets::Change::of(operator) {
            return Some(sets::construct(rt, Some(left), false).and_then(|result| {
                if let Value::Set(members) = &result {
                    sets::change(rt, change, members, right)?;
                }
                Ok(result)
            }));
        }
        let is_set =
            matches!(other, Value::Set(_)) || other.downcast::<Self>().is_some_and(|view| view.part != Part::Values);
        (is_set && operator.holds_for(core::cmp::Ordering::Equal).is_some())
            .then(|| rt.nested(|rt| compare(rt, operator, left, right)).map(Value::Bool))
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let items = ops::collect(rt, &self.as_value()).and_then(|items| rt.list(items))?;
        let prefix = if matches!(self.dict.kind, DictKind::Ordered) { "o" } else { "" };
        Ok(format!("{prefix}{}({})", self.class().name, ops::repr(rt, &items)?))
    }
}

pub static DICT_KEYS: Class = Class::builtin("dict_keys");
pub static DICT_VALUES: Class = Class::builtin("dict_values");
pub static DICT_ITEMS: Class = Class::builtin("dict_items");
