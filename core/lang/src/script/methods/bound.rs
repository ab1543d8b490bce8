//! Methods as values: `text.lower` and `str.lower`.

use allot_base::prelude::*;

use crate::script::builtins::classes;
use crate::script::ops;
use crate::value::{Args, Class, Object, Outcome, Raised, Runtime, Value, hash_text};

pub struct Bound {
    pub receiver: Value,
    pub name: &'static str,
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
            super::call(rt, receiver, name, args).unwrap_or_else(|| super::protocol::call(rt, receiver, name, args))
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

pub struct Unbound {
    pub class: &'static Class,
    pub name: &'static str,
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
            [receiver, positional @ ..] if ops::class_of(receiver).is_subclass_of(self.class) => {
                rt.nested(|rt| ops::call_method(rt, receiver, name, Args { positional, ..args }))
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
