//! Attributes, methods among them, as values.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use crate::script::classes::{self, class_of};
use crate::script::methods::{bytes, dict, exception, list, number, set, text, view};
use crate::script::ops::{self, type_name};
use crate::value::exceptions::{ATTRIBUTE_ERROR, BASE_EXCEPTION};
use crate::value::{Class, Outcome, Raised, Runtime, Value};

#[inline]
pub fn attribute(rt: &mut Runtime, value: &Value, name: &str) -> Outcome {
    find_attribute(rt, value, name).unwrap_or_else(|| Err(no_attribute(value, name)))
}

/// `None` when the value has no such attribute.
#[inline]
pub fn find_attribute(rt: &mut Runtime, value: &Value, name: &str) -> Option<Outcome> {
    match value {
        Value::Object(object) if let own @ Some(_) = object.attribute(rt, name) => own,
        _ => other_attribute(rt, value, name),
    }
}

#[inline(never)]
fn other_attribute(rt: &mut Runtime, value: &Value, name: &str) -> Option<Outcome> {
    let own = match value {
        Value::Module(module) => module.member(rt, name).map(Ok),
        Value::Class(class) => class.lineage().find_map(|class| class.member?(rt, name)).map(Ok),
        _ => None,
    };
    own.or_else(|| type_attribute(rt, value, name))
}

/// What `dir` lists.
pub fn attribute_names(value: &Value) -> Vec<&'static str> {
    let mut names = method_names(class_of(value)).to_vec();
    match value {
        Value::Object(object) => names.extend(object.attributes().iter().chain(object.methods())),
        Value::Module(module) => {
            names.extend(module.functions.iter().map(|function| function.name));
            names.extend(module.classes.iter().map(|class| class.name));
        }
        Value::Class(class) => names.extend(method_names(class)),
        _ => {}
    }
    names
}

#[cold]
fn no_attribute(value: &Value, name: &str) -> Raised {
    let message = match value {
        Value::Module(module) => format!("module '{}' has no attribute '{name}'", module.name),
        Value::Class(class) => format!("type object '{}' has no attribute '{name}'", class.name),
        _ => format!("'{}' object has no attribute '{name}'", type_name(value)),
    };
    let help = match value {
        Value::Dict(dict) if dict.get_str(name).is_some() => Some(format!("this is a dict: write `['{name}']`")),
        _ => did_you_mean(name, attribute_names(value)),
    };
    Raised::new(&ATTRIBUTE_ERROR, message).with_help(help)
}

pub fn set_attribute(rt: &mut Runtime, target: &Value, name: &str, value: Value) -> Outcome<()> {
    match target {
        Value::Object(object) => {
            if let Some(done) = object.set_attribute(rt, name, value) {
                return done;
            }
        }
        Value::Module(_) | Value::Exception(_) => {
            return Err(Raised::unsupported("setting attributes of modules and exceptions"));
        }
        Value::Class(class) => {
            let message = format!("cannot set '{name}' attribute of immutable type '{}'", class.name);
            return Err(Raised::type_error(message));
        }
        _ => {}
    }
    if !attribute_names(target).contains(&name) {
        return Err(no_attribute(target, name));
    }
    Err(Raised::new(&ATTRIBUTE_ERROR, format!("'{}' object attribute '{name}' is read-only", type_name(target))))
}

/// The methods of a built-in class's instances.
pub fn method_names(class: &'static Class) -> &'static [&'static str] {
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

pub(crate) fn is_class_method(class: &'static Class, name: &str) -> bool {
    matches!(name, "fromkeys" | "maketrans" | "from_bytes" | "fromhex") && method_names(class).contains(&name)
}

/// What a value has because of its type: bound methods, `.args`, `.__class__` and the like.
pub fn type_attribute(rt: &mut Runtime, value: &Value, name: &str) -> Option<Outcome> {
    let find = |names: &'static [&'static str]| names.iter().copied().find(|known| *known == name);
    let method = match value {
        Value::Object(object) => find(object.methods()),
        Value::Class(class) if is_class_method(class, name) => find(method_names(class)),
        Value::Class(class) if let Some(name) = find(method_names(class)) => {
            return Some(rt.object(Unbound { class, name }));
        }
        _ => find(method_names(classes::class_of(value))),
    };
    if let Some(name) = method {
        return Some(rt.object(Bound { receiver: value.clone(), name }));
    }
    match value {
        Value::Exception(error) if let Some(found) = exception::attribute(rt, error, name) => Some(found),
        _ if name.starts_with("__") => special_attribute(rt, value, name),
        Value::Int(_) | Value::Bool(_) | Value::Float(_) => number::attribute(rt, value, name),
        Value::Dict(entries) => dict::attribute(entries, name),
        Value::Object(object) => type_attribute(rt, &object.as_builtin()?, name),
        _ => None,
    }
}

pub fn special_attribute(rt: &mut Runtime, value: &Value, name: &str) -> Option<Outcome> {
    let is_container = matches!(value, Value::Str(_) | Value::List(_) | Value::Tuple(_) | Value::Dict(_));
    let (name, is_present) = match (name, value) {
        ("__class__", _) => return Some(Ok(Value::Class(classes::class_of(value)))),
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

pub struct Bound {
    pub receiver: Value,
    pub name: &'static str,
}

pub struct Unbound {
    pub class: &'static Class,
    pub name: &'static str,
}
