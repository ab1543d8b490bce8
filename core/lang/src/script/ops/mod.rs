//! What Python's operators and protocols mean for every [`Value`]. Both languages and all helpers go through here.
//!
//! Every walk is charged to the runtime's budget, and no container stays borrowed while other code runs.

mod access;
mod compare;
mod convert;
mod format_spec;
mod hash;
mod iterate;
mod numbers;
mod operators;
mod percent;
pub mod precise;
mod set_order;
mod sort;
mod subscript;
mod template;
mod text;

pub use access::{attribute, attribute_names, call, call_method, find_attribute, is_callable, set_attribute};
pub use compare::{compare, contains, equal, identical, same_item};
pub use convert::{float_to_int, json_key, to_char, to_data, to_float, to_int, to_size, to_str};
pub use format_spec::format_into;
pub use hash::{key, member_key};
pub use iterate::{Cursor, Part, advance, collect, iter, iterate, iterator};
pub use numbers::too_big;
pub use operators::{binary, in_place, unary};
pub use set_order::{int_hash, keep_slots, reserve_slots, set_keys, set_members};
pub use sort::sort;
pub use subscript::{Slice, item, set_item, slice, slice_index};
pub use template::format_template;
pub use text::{ascii, float_repr, is_printable, push, quoted, repr, text};

use allot_base::prelude::*;

use super::builtins::classes;
use crate::value::{Class, DictKind, Outcome, Raised, Runtime, Value};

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

pub fn class_of(value: &Value) -> &'static Class {
    match value {
        Value::None => &classes::NONE,
        Value::Bool(_) => &classes::BOOL,
        Value::Int(_) => &classes::INT,
        Value::Float(_) => &classes::FLOAT,
        Value::Str(_) => &classes::STR,
        Value::List(_) => &classes::LIST,
        Value::Tuple(_) => &classes::TUPLE,
        Value::Dict(dict) => match dict.kind {
            DictKind::Plain => &classes::DICT,
            DictKind::Ordered => &classes::ORDERED_DICT,
            DictKind::Counter => &classes::COUNTER,
            DictKind::Default(_) => &classes::DEFAULT_DICT,
        },
        Value::Set(set) if set.frozen => &classes::FROZEN_SET,
        Value::Set(_) => &classes::SET,
        Value::Function(_) => &classes::BUILTIN_FUNCTION,
        Value::Class(_) => &classes::TYPE,
        Value::Module(_) => &classes::MODULE,
        Value::Exception(exception) => exception.class,
        Value::Object(object) => object.class(),
    }
}

/// The name of a value's class, for messages.
pub fn type_name(value: &Value) -> &str {
    if let Value::Exception(exception) = value { exception.class_name() } else { class_of(value).name }
}

pub fn is_instance(rt: &mut Runtime, value: &Value, classes: &Value) -> Outcome<bool> {
    match classes {
        Value::Tuple(options) => any_of(rt, options, &mut |rt, option| is_instance(rt, value, option)),
        _ => crate::script::host::is_instance(rt, value, classes)
            .unwrap_or_else(|| is_subclass(rt, class_of(value), classes)),
    }
}

/// `wanted` is a class, a union of them, or a tuple of those.
pub fn is_subclass(rt: &mut Runtime, class: &'static Class, wanted: &Value) -> Outcome<bool> {
    match wanted {
        Value::Class(wanted) => Ok(class.is_subclass_of(wanted) || core::ptr::eq(*wanted, &classes::OBJECT)),
        Value::Tuple(options) => any_of(rt, options, &mut |rt, option| is_subclass(rt, class, option)),
        _ => Err(Raised::type_error("isinstance() arg 2 must be a type, a tuple of types, or a union")),
    }
}

type Test<'a> = &'a mut dyn FnMut(&mut Runtime, &Value) -> Outcome<bool>;

fn any_of(rt: &mut Runtime, options: &[Value], test: Test) -> Outcome<bool> {
    for option in options {
        if rt.nested(|rt| test(rt, option))? {
            return Ok(true);
        }
    }
    Ok(false)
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

pub fn bytes(rt: &mut Runtime, content: Vec<u8>) -> Outcome {
    rt.allocate(content.len())?;
    rt.object(super::methods::Bytes(content))
}
