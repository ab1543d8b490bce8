//! Calling a method: by name, or as a value such as `text.lower` or `str.lower`.

use allot_base::prelude::*;

use super::attribute::{Bound, Unbound, attribute, is_class_method};
use crate::script::classes;
use crate::script::methods::bytes::encode;
use crate::script::methods::{dict, exception, list, number, set, text};
use crate::script::ops::{self, call};
use crate::value::exceptions::STOP_ITERATION;
use crate::value::{Args, Class, Object, Outcome, Raised, Runtime, Value, hash_text};

/// `receiver.name(...)`, without making a bound method.
#[inline]
pub fn call_method(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Outcome {
    match try_method(rt, receiver, name, args) {
        Some(result) => result,
        None => attribute(rt, receiver, name).and_then(|callee| call(rt, &callee, args)),
    }
}

/// `receiver.name(...)`, or `None` when that is not a method.
pub fn try_method(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Option<Outcome> {
    let result = match receiver {
        Value::Str(text) if let "format" | "format_map" | "encode" = name => {
            convert_text(rt, text, name, args).map(Some)
        }
        Value::Str(text) => text::call(rt, text, name, args),
        Value::Dict(dict) => dict::call(rt, dict, name, args),
        Value::Object(object) => {
            return object.call_method(rt, name, args).or_else(|| try_method(rt, &object.as_builtin()?, name, args));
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

/// The methods of a string that need values of other types.
fn convert_text(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome {
    rt.step(text.len() / 8)?;
    match name {
        "format" => super::template::format_template(rt, text, args, None),
        "format_map" => super::template::format_template(rt, text, Args::default(), Some(&args.exactly::<1>(name)?[0])),
        _ => {
            let ([], [encoding, errors]) = args.bind(name, [], ["encoding", "errors"])?;
            encode(rt, text, encoding, errors)
        }
    }
}

fn call_on_class(rt: &mut Runtime, class: &'static Class, name: &str, args: Args) -> Outcome<Option<Value>> {
    if !is_class_method(class, name) {
        return Ok(None);
    }
    let empty = ops::call(rt, &Value::Class(class), Args::default())?;
    try_method(rt, &empty, name, args).transpose()
}

pub fn call_special(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Outcome {
    match (name, args.positional) {
        ("__call__", _) => ops::call(rt, receiver, args),
        ("__str__", []) => ops::text(rt, receiver).map(Value::Str),
        ("__repr__", []) => Ok(ops::repr(rt, receiver)?.as_str().into()),
        ("__eq__", [other]) => ops::equal(rt, receiver, other).map(Value::Bool),
        ("__len__", []) => ops::length(rt, receiver).map(ops::count),
        ("__iter__", []) => ops::iter(rt, receiver),
        ("__next__", []) => ops::advance(rt, receiver)?.ok_or_else(|| Raised::with_args(&STOP_ITERATION, Vec::new())),
        ("__contains__", [item]) => ops::contains(rt, receiver, item).map(Value::Bool),
        ("__getitem__", [key]) => ops::item(rt, receiver, key),
        ("__setitem__", [key, value]) => ops::set_item(rt, receiver, key, Some(value.clone())).map(|()| Value::None),
        _ => Err(Raised::type_error(format!("{name}() does not take {} arguments", args.positional.len()))),
    }
}

impl Object for Bound {
    fn class(&self) -> &'static Class {
        &classes::BUILTIN_FUNCTION
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        (name == "__name__").then(|| Ok(self.name.into()))
    }

    fn call(&self, rt: &mut Runtime, args: Args) -> Option<Outcome> {
        let Self { receiver, name } = self;
        Some(rt.nested(|rt| {
            try_method(rt, receiver, name, args).unwrap_or_else(|| call_special(rt, receiver, name, args))
        }))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn equals(&self, other: &Value) -> bool {
        let same = |other: &Self| self.name == other.name && ops::identical(&self.receiver, &other.receiver);
        other.downcast().is_some_and(same)
    }

    fn hash_code(&self) -> Option<u64> {
        let receiver = match &self.receiver {
            Value::List(items) => Rc::as_ptr(items).addr() as u64,
            Value::Dict(dict) => Rc::as_ptr(dict).addr() as u64,
            Value::Set(set) => Rc::as_ptr(set).addr() as u64,
            Value::Tuple(items) if !items.is_empty() => items.as_ptr().addr() as u64,
            Value::Object(object) => Rc::as_ptr(object).addr() as u64,
            Value::Exception(exception) => Rc::as_ptr(exception).addr() as u64,
            Value::Str(text) => hash_text(text),
            other => other.as_f64().map_or(0, f64::to_bits),
        };
        Some(hash_text(self.name) ^ receiver)
    }

    fn size(&self) -> usize {
        self.receiver.as_str().map_or(0, str::len)
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<built-in method {} of {} object>", self.name, ops::type_name(&self.receiver)))
    }
}

impl Object for Unbound {
    fn class(&self) -> &'static Class {
        &classes::METHOD_DESCRIPTOR
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        (name == "__name__").then(|| Ok(self.name.into()))
    }

    fn call(&self, rt: &mut Runtime, args: Args) -> Option<Outcome> {
        let (class, name) = (self.class.name, self.name);
        Some(match args.positional {
            [] => Err(Raised::type_error(format!("unbound method {class}.{name}() needs an argument"))),
            [receiver, positional @ ..] if classes::class_of(receiver).is_subclass_of(self.class) => {
                rt.nested(|rt| call_method(rt, receiver, name, Args { positional, ..args }))
            }
            [receiver, ..] => Err(Raised::type_error(format!(
                "descriptor '{name}' for '{class}' objects doesn't apply to a '{}' object",
                ops::type_name(receiver)
            ))),
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.name == other.name && core::ptr::eq(self.class, other.class))
    }

    fn hash_code(&self) -> Option<u64> {
        Some(hash_text(self.name))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<method '{}' of '{}' objects>", self.name, self.class.name))
    }
}
