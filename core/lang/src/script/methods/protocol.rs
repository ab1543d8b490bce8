//! The double-underscore names that rules use: `type(x).__name__`, `hasattr(x, "__iter__")`, `key=d.__getitem__`.

use allot_base::prelude::*;

use super::bound::Bound;
use crate::script::ops;
use crate::value::exceptions::STOP_ITERATION;
use crate::value::{Args, Outcome, Raised, Runtime, Value};

pub fn attribute(rt: &mut Runtime, value: &Value, name: &str) -> Option<Outcome> {
    let is_container = matches!(value, Value::Str(_) | Value::List(_) | Value::Tuple(_) | Value::Dict(_));
    let (name, is_present) = match (name, value) {
        ("__class__", _) => return Some(Ok(Value::Class(ops::class_of(value)))),
        ("__name__" | "__qualname__", Value::Class(class)) => return Some(Ok(class.name.into())),
        ("__name__" | "__qualname__", Value::Function(function)) => return Some(Ok(function.name.into())),
        ("__name__", Value::Module(module)) => return Some(Ok(module.name.into())),
        ("__module__", Value::Class(class)) => return Some(Ok(class.module.into())),
        ("__str__", _) => ("__str__", true),
        ("__repr__", _) => ("__repr__", true),
        ("__eq__", _) => ("__eq__", true),
        ("__call__", _) => ("__call__", ops::is_callable(value)),
        ("__len__", _) => ("__len__", ops::length(rt, value).is_ok()),
        ("__iter__", _) => ("__iter__", ops::iterate(rt, value).is_ok()),
        ("__next__", _) => ("__next__", matches!(value, Value::Object(object) if object.is_iterator())),
        ("__contains__", _) => ("__contains__", ops::length(rt, value).is_ok()),
        ("__getitem__", _) => ("__getitem__", is_container),
        ("__setitem__", _) => ("__setitem__", matches!(value, Value::List(_) | Value::Dict(_))),
        ("__dict__" | "__name__" | "__enter__" | "__exit__" | "__fspath__" | "__wrapped__", _) => return None,
        (_, Value::Object(_)) => return None,
        _ if name.ends_with("__") => return Some(Err(Raised::unsupported(&format!("the attribute `{name}`")))),
        _ => return None,
    };
    is_present.then(|| rt.object(Bound { receiver: value.clone(), name }))
}

pub fn call(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Outcome {
    match (name, args.positional) {
        ("__call__", _) => ops::call(rt, receiver, args),
        ("__str__", []) => ops::text(rt, receiver).map(Value::Str),
        ("__repr__", []) => Ok(ops::repr(rt, receiver)?.as_str().into()),
        ("__eq__", [other]) => ops::equal(rt, receiver, other).map(Value::Bool),
        ("__len__", []) => ops::length(rt, receiver).map(super::count),
        ("__iter__", []) => ops::iter(rt, receiver),
        ("__next__", []) => ops::advance(rt, receiver)?.ok_or_else(|| Raised::with_args(&STOP_ITERATION, Vec::new())),
        ("__contains__", [item]) => ops::contains(rt, receiver, item).map(Value::Bool),
        ("__getitem__", [key]) => ops::item(rt, receiver, key),
        ("__setitem__", [key, value]) => ops::set_item(rt, receiver, key, Some(value.clone())).map(|()| Value::None),
        _ => Err(Raised::type_error(format!("{name}() does not take {} arguments", args.positional.len()))),
    }
}
