//! The methods and operators of sets and frozensets.

use allot_base::prelude::*;

use crate::script::ops::sets::{Change, change, combined, insert, remove};
use crate::script::ops::{self, set_keys};
use crate::value::exceptions::KEY_ERROR;
use crate::value::{Args, Outcome, Raised, Runtime, Set, Value};

pub use crate::script::ops::sets::construct;

#[rustfmt::skip]
pub(crate) const NAMES: &[&str] = &[
    "copy", "difference", "intersection", "isdisjoint", "issubset", "issuperset", "symmetric_difference", "union",
    "add", "clear", "difference_update", "discard", "intersection_update", "pop", "remove",
    "symmetric_difference_update", "update",
];
/// How many of [`NAMES`] leave the set as it is.
pub(crate) const READING: usize = 8;

pub(crate) fn call(rt: &mut Runtime, receiver: &Value, set: &Set, name: &str, args: Args) -> Outcome<Option<Value>> {
    let Some(index) = NAMES.iter().position(|known| *known == name) else { return Ok(None) };
    if set.frozen && index >= READING {
        return Ok(None);
    }
    if let Some(kind) = Change::named(name) {
        if kind == Change::SymmetricDifference || !args.keywords.is_empty() {
            args.exactly::<1>(name)?;
        }
        let (result, target, others) = match args.positional {
            _ if index >= READING => (Value::None, receiver.clone(), args.positional),
            [] => return construct(rt, Some(receiver), set.frozen).map(Some),
            [first, others @ ..] => combined(rt, kind, set, first).map(|new| (new.clone(), new, others))?,
        };
        if let Value::Set(target) = &target {
            others.iter().try_for_each(|other| change(rt, kind, target, other))?;
        }
        return Ok(Some(result));
    }
    let one = || args.exactly::<1>(name).map(|[value]| value);
    Ok(Some(match name {
        "add" => ops::key(rt, one()?).and_then(|key| insert(rt, set, key)).map(|()| Value::None)?,
        "remove" | "discard" => match remove(set, &ops::member_key(rt, one()?)?) {
            false if name == "remove" => return Err(Raised::with_args(&KEY_ERROR, vec![one()?.clone()])),
            _ => Value::None,
        },
        "isdisjoint" => Value::Bool(!finds(rt, one()?, receiver, true)?),
        "issuperset" => Value::Bool(!finds(rt, one()?, receiver, false)?),
        "issubset" => {
            let whole = construct(rt, Some(one()?), false)?;
            Value::Bool(!finds(rt, receiver, &whole, false)?)
        }
        _ => {
            args.exactly::<0>(name)?;
            match name {
                "copy" => construct(rt, Some(receiver), set.frozen)?,
                "pop" => pop(rt, set)?,
                _ => {
                    set.members.take();
                    set.slots.take();
                    Value::None
                }
            }
        }
    }))
}

/// Whether any of `items` is in `container`, or any is not when `present` is false.
pub(crate) fn finds(rt: &mut Runtime, items: &Value, container: &Value, present: bool) -> Outcome<bool> {
    let mut cursor = ops::iterate(rt, items)?;
    while let Some(item) = cursor.next(rt)? {
        if ops::contains(rt, container, &item)? == present {
            return Ok(true);
        }
    }
    Ok(false)
}

fn pop(rt: &mut Runtime, set: &Set) -> Outcome {
    let mut first = set.members.borrow().first().map(|(key, ())| key.clone());
    if first.as_ref().is_some_and(|key| key.value().as_f64().is_some()) {
        first = set_keys(rt, set)?.into_iter().next();
    }
    let key = first.ok_or_else(|| Raised::new(&KEY_ERROR, "pop from an empty set"))?;
    rt.step(key.weight())?;
    remove(set, &key);
    Ok(key.into_value())
}
