//! Attributes and calls.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::{class_of, type_name};
use crate::script::methods;
use crate::value::exceptions::{ATTRIBUTE_ERROR, BASE_EXCEPTION};
use crate::value::{Args, Class, Outcome, Raised, Runtime, Value};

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
    own.or_else(|| methods::attribute(rt, value, name))
}

/// What `dir` lists.
pub fn attribute_names(value: &Value) -> Vec<&'static str> {
    let mut names = methods::names(class_of(value)).to_vec();
    match value {
        Value::Object(object) => names.extend(object.attributes().iter().chain(object.methods())),
        Value::Module(module) => {
            names.extend(module.functions.iter().map(|function| function.name));
            names.extend(module.classes.iter().map(|class| class.name));
        }
        Value::Class(class) => names.extend(methods::names(class)),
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

/// An object that runs other code when it is called goes one level deeper itself.
pub fn call(rt: &mut Runtime, callee: &Value, args: Args) -> Outcome {
    let result = match callee {
        Value::Object(object) => object.call(rt, args),
        Value::Function(function) => Some(rt.nested(|rt| (function.call)(rt, args))),
        Value::Class(class) => Some(rt.nested(|rt| construct(rt, class, args))),
        _ => None,
    };
    result.unwrap_or_else(|| Err(Raised::type_error(format!("'{}' object is not callable", type_name(callee)))))
}

fn construct(rt: &mut Runtime, class: &'static Class, args: Args) -> Outcome {
    match class.construct {
        Some(construct) => construct(rt, args),
        None if class.is_subclass_of(&BASE_EXCEPTION) => methods::new_exception(rt, class, args),
        None => Err(Raised::unsupported(&format!("making `{}` objects", class.name))),
    }
}

pub fn is_callable(value: &Value) -> bool {
    match value {
        Value::Function(_) | Value::Class(_) => true,
        Value::Object(object) => object.is_callable(),
        _ => false,
    }
}

/// `receiver.name(...)`, without making a bound method.
#[inline]
pub fn call_method(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Outcome {
    match methods::call(rt, receiver, name, args) {
        Some(result) => result,
        None => attribute(rt, receiver, name).and_then(|callee| call(rt, &callee, args)),
    }
}
