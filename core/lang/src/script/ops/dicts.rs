//! Building and merging dicts.

use allot_base::prelude::*;

use super::iterate::entries_of;
use crate::value::{Args, Dict, DictKind, Entries, Key, Outcome, Raised, Runtime, Value};

type Filler<'a> = &'a mut dyn FnMut(&mut Runtime, &Dict) -> Outcome<()>;

pub(crate) fn new_dict(rt: &mut Runtime, kind: DictKind, fill: Filler) -> Outcome {
    let value = rt.dict_of_kind(Entries::default(), kind)?;
    if let Value::Dict(dict) = &value {
        fill(rt, dict)?;
    }
    Ok(value)
}

/// Adds the entries of a mapping, or of an iterable of pairs.
pub fn merge(rt: &mut Runtime, dict: &Dict, source: &Value) -> Outcome<()> {
    let put =
        |rt: &mut Runtime, key: &Value, value| super::hash::key(rt, key).and_then(|key| dict.insert(rt, key, value));
    if let Value::Dict(source) = source {
        return entries_of(rt, source)?.into_iter().try_for_each(|(key, value)| dict.insert(rt, key, value));
    }
    if let Value::Object(object) = source
        && object.methods().contains(&"keys")
        && let Some(keys) = object.call_method(rt, "keys", Args::default())
    {
        let keys = super::iterate::collect(rt, &keys?)?;
        return keys
            .iter()
            .try_for_each(|key| super::subscript::item(rt, source, key).and_then(|value| put(rt, key, value)));
    }
    let (mut pairs, mut index) = (super::iterate(rt, source)?, 0);
    while let Some(pair) = pairs.next(rt)? {
        if matches!(pair, Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_)) {
            let message = format!("cannot convert dictionary update sequence element #{index} to a sequence");
            return Err(Raised::type_error(message));
        }
        match super::iterate::collect(rt, &pair)?.as_slice() {
            [key, value] => put(rt, key, value.clone())?,
            other => {
                let length = other.len();
                let message = format!("dictionary update sequence element #{index} has length {length}; 2 is required");
                return Err(Raised::value_error(message));
            }
        }
        index += 1;
    }
    Ok(())
}

pub(crate) fn count_of(counter: &Dict, key: &Key) -> Value {
    counter.entries.borrow().get(key).cloned().unwrap_or(Value::Int(0))
}
