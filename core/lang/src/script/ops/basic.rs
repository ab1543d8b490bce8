//! A value's truth, length and type name, and the charges for reading it.

use allot_base::prelude::*;

use crate::value::{DictKind, Outcome, Raised, Runtime, Value};

#[inline]
pub fn truth(rt: &mut Runtime, value: &Value) -> Outcome<bool> {
    match value {
        Value::Bool(flag) => Ok(*flag),
        Value::None => Ok(false),
        _ => truth_of_other(rt, value),
    }
}

fn truth_of_other(rt: &mut Runtime, value: &Value) -> Outcome<bool> {
    Ok(match value {
        Value::Int(number) => *number != 0,
        Value::Float(number) => *number != 0.0,
        Value::Str(text) => !text.is_empty(),
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) | Value::Set(_) => length(rt, value)? > 0,
        Value::Object(object) => match object.truth(rt).or_else(|| Some(object.length(rt)?.map(|count| count > 0))) {
            Some(answer) => answer?,
            None => object.as_builtin().map_or(Ok(true), |builtin| truth(rt, &builtin))?,
        },
        _ => true,
    })
}

/// The truth of an optional argument, which is false when it is absent.
pub fn is_set(rt: &mut Runtime, flag: Option<&Value>) -> Outcome<bool> {
    flag.map_or(Ok(false), |flag| truth(rt, flag))
}

pub fn length(rt: &mut Runtime, value: &Value) -> Outcome<usize> {
    let known = match value {
        Value::Str(text) => Some(scan(rt, text.len()).map(|()| text.chars().count())),
        Value::List(items) => Some(Ok(items.borrow().len())),
        Value::Tuple(items) => Some(Ok(items.len())),
        Value::Dict(dict) => Some(Ok(dict.entries.borrow().len())),
        Value::Set(set) => Some(Ok(set.members.borrow().len())),
        Value::Object(object) => object.length(rt).or_else(|| Some(length(rt, &object.as_builtin()?))),
        _ => None,
    };
    known.unwrap_or_else(|| Err(Raised::type_error(format!("object of type '{}' has no len()", type_name(value)))))
}

/// The name of a value's class, for messages.
pub fn type_name(value: &Value) -> &str {
    match value {
        Value::None => "NoneType",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::Str(_) => "str",
        Value::List(_) => "list",
        Value::Tuple(_) => "tuple",
        Value::Dict(dict) => match dict.kind {
            DictKind::Plain => "dict",
            DictKind::Ordered => "OrderedDict",
            DictKind::Counter => "Counter",
            DictKind::Default(_) => "defaultdict",
        },
        Value::Set(set) if set.frozen => "frozenset",
        Value::Set(_) => "set",
        Value::Function(_) => "builtin_function_or_method",
        Value::Class(_) => "type",
        Value::Module(_) => "module",
        Value::Exception(exception) => exception.class_name(),
        Value::Object(object) => object.class().name,
    }
}

/// Charges for reading or moving `size` bytes or items in one sweep, which is far cheaper than a step for each.
#[inline]
pub fn scan(rt: &mut Runtime, size: usize) -> Outcome<()> {
    rt.step(size / 32)
}

/// Charges for looking for a name among `count` others, one by one.
#[inline]
pub fn search(rt: &mut Runtime, name: &str, count: usize) -> Outcome<()> {
    if count < 4 { Ok(()) } else { rt.step(count.saturating_mul(1 + name.len() / 32) / 4) }
}
