//! The methods and attributes of the built-in types.
//!
//! Each type's `call` answers `Ok(None)` for a name that is not one of its methods.

mod bound;
mod bytes;
mod characters;
pub mod dict;
mod exception;
mod list;
mod number;
mod protocol;
pub mod set;
mod text;
mod view;

pub use bytes::{Bytes, decode, encode};
pub use characters::{decimal_digit, is_space};
pub use exception::new_exception;
pub use view::View;

use allot_base::prelude::*;

use super::builtins::classes;
use super::ops;
use crate::value::exceptions::BASE_EXCEPTION;
use crate::value::{Args, Class, Operator, Outcome, Runtime, Value};

/// The methods of a built-in class's instances.
pub fn names(class: &'static Class) -> &'static [&'static str] {
    let tables: [(&Class, &[&str]); 13] = [
        (&classes::STR, text::NAMES),
        (&classes::LIST, list::NAMES),
        (&classes::TUPLE, list::TUPLE_NAMES),
        (&classes::DICT, &dict::NAMES[1..12]),
        (&classes::ORDERED_DICT, &dict::NAMES[..12]),
        (&classes::COUNTER, &dict::NAMES[1..]),
        (&classes::SET, set::NAMES),
        (&classes::FROZEN_SET, &set::NAMES[..set::READING]),
        (&classes::INT, number::INT_NAMES),
        (&classes::FLOAT, number::FLOAT_NAMES),
        (&classes::BYTES, bytes::NAMES),
        (&classes::DICT_KEYS, view::NAMES),
        (&BASE_EXCEPTION, exception::NAMES),
    ];
    let table = |class: &Class| tables.iter().find(|(known, _)| core::ptr::eq(*known, class));
    class.lineage().find_map(table).map_or(&[], |(_, names)| names)
}

/// `receiver.name(...)`, or `None` when that is not a method.
pub fn call(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Option<Outcome> {
    let result = match receiver {
        Value::Str(text) => text::call(rt, text, name, args),
        Value::Dict(dict) => dict::call(rt, dict, name, args),
        Value::Object(object) => {
            return object.call_method(rt, name, args).or_else(|| call(rt, &object.as_builtin()?, name, args));
        }
        Value::List(items) => list::call(rt, receiver, items, name, args),
        Value::Tuple(_) => list::search(rt, receiver, name, args),
        Value::Set(set) => set::call(rt, receiver, set, name, args),
        Value::Int(_) | Value::Bool(_) | Value::Float(_) => number::call(rt, receiver, name, args),
        Value::Exception(_) => exception::call(receiver, name),
        Value::Class(class) => call_on_class(rt, class, name, args),
        Value::None | Value::Function(_) | Value::Module(_) => Ok(None),
    };
    result.transpose()
}

fn is_class_method(class: &'static Class, name: &str) -> bool {
    matches!(name, "fromkeys" | "maketrans" | "from_bytes" | "fromhex") && names(class).contains(&name)
}

fn call_on_class(rt: &mut Runtime, class: &'static Class, name: &str, args: Args) -> Outcome<Option<Value>> {
    if !is_class_method(class, name) {
        return Ok(None);
    }
    let empty = ops::call(rt, &Value::Class(class), Args::default())?;
    call(rt, &empty, name, args).transpose()
}

/// What a value has because of its type: bound methods, `.args`, `.__class__` and the like.
pub fn attribute(rt: &mut Runtime, value: &Value, name: &str) -> Option<Outcome> {
    let find = |names: &'static [&'static str]| names.iter().copied().find(|known| *known == name);
    let method = match value {
        Value::Object(object) => find(object.methods()),
        Value::Class(class) if is_class_method(class, name) => find(names(class)),
        Value::Class(class) if let Some(name) = find(names(class)) => {
            return Some(rt.object(bound::Unbound { class, name }));
        }
        _ => find(names(ops::class_of(value))),
    };
    if let Some(name) = method {
        return Some(rt.object(bound::Bound { receiver: value.clone(), name }));
    }
    match value {
        Value::Exception(error) if let Some(found) = exception::attribute(rt, error, name) => Some(found),
        _ if name.starts_with("__") => protocol::attribute(rt, value, name),
        Value::Int(_) | Value::Bool(_) | Value::Float(_) => number::attribute(rt, value, name),
        Value::Dict(entries) => dict::attribute(entries, name),
        Value::Object(object) => attribute(rt, &object.as_builtin()?, name),
        _ => None,
    }
}

/// The operators of dicts, sets and classes.
pub fn operate(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Option<Outcome> {
    match (left, right) {
        (Value::Dict(a), Value::Dict(b)) => dict::operate(rt, operator, a, b),
        (Value::Set(a), Value::Set(_)) => Some(set::combined(rt, set::Change::of(operator)?, a, right)),
        // `int | None`, which `isinstance` takes as it takes a tuple.
        (Value::Class(_), Value::Class(_) | Value::None) | (Value::None, Value::Class(_)) | (Value::Tuple(_), _)
            if operator == Operator::BitOr =>
        {
            let class = |value: &Value| match value {
                Value::None => Some(Value::Class(&classes::NONE)),
                _ => matches!(value, Value::Class(_)).then(|| value.clone()),
            };
            let lefts = if let Value::Tuple(items) = left { items } else { core::slice::from_ref(left) };
            let union: Option<Vec<Value>> = lefts.iter().chain([right]).map(class).collect();
            union.filter(|union| union.len() > 1).map(|union| rt.tuple(union))
        }
        _ => None,
    }
}

/// `left OP= right` where that changes `left`.
pub fn operate_in_place(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Option<Outcome<()>> {
    match (left, right) {
        (Value::List(items), _) if operator == Operator::Add => Some(list::extend(rt, items, right)),
        (Value::Dict(entries), _) => dict::operate_in_place(rt, operator, entries, right),
        (Value::Set(members), Value::Set(_)) if !members.frozen => {
            Some(set::change(rt, set::Change::of(operator)?, members, right))
        }
        _ => None,
    }
}

fn count(number: usize) -> Value {
    Value::Int(number as i64)
}
