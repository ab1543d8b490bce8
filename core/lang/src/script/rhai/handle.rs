//! The engine's objects inside Rhai: their properties, items, methods and operators.

use allot_base::prelude::*;
use rhai::{Dynamic, Map, Position};

use super::convert::{is_unchanged, to_dynamic, to_value, update};
use super::library;
use super::run::Run;
use crate::script::ops;
use crate::value::{Args, Operator, Outcome, Raised, Runtime, Value};

#[derive(Clone)]
pub struct Handle(pub Value);

/// What `named(#{...})` gives: a call's arguments by name.
#[derive(Clone)]
pub struct Named(pub Map);

impl Handle {
    /// Whether Rhai has no type of its own for this value.
    pub fn holds(value: &Value) -> bool {
        match value {
            Value::Object(object) => !object.is_iterator(),
            Value::Function(_) | Value::Class(_) | Value::Module(_) | Value::Exception(_) => true,
            _ => false,
        }
    }

    pub fn inside(dynamic: &Dynamic) -> Option<Value> {
        dynamic.read_lock::<Self>().map(|handle| handle.0.clone())
    }
}

/// `owner.key` or `owner[key]`. Rhai tries the indexer for a property that it does not know.
pub fn read(run: &mut Run, position: Position, owner: &Dynamic, key: &Dynamic) -> Outcome<Dynamic> {
    let rt = &mut run.rt;
    let (owner, key) = (to_value(rt, owner)?, to_value(rt, key)?);
    let value = match (key.as_str().filter(|_| run.code.is_dotted(position)), &owner) {
        (None, _) => ops::item(rt, &owner, &key)?,
        // As on the maps that Rhai's own errors are caught as.
        (Some("message"), Value::Exception(_)) => ops::text(rt, &owner)?.into(),
        (Some("error"), Value::Exception(exception)) => exception.class_name().into(),
        (Some(name), _) => match ops::find_attribute(rt, &owner, name) {
            None if name == "len" => Value::Int(ops::length(rt, &owner)? as i64),
            found => found.unwrap_or_else(|| ops::attribute(rt, &owner, name))?,
        },
    };
    let copy = to_dynamic(rt, &value)?;
    run.fetched.insert(position, (owner, value));
    Ok(copy)
}

/// An assignment; or, where the same step of the chain has just read a value, Rhai handing its copy back.
pub fn write(run: &mut Run, position: Position, owner: &Dynamic, key: &Dynamic, copy: &Dynamic) -> Outcome<()> {
    let rt = &mut run.rt;
    let (owner, key) = (to_value(rt, owner)?, to_value(rt, key)?);
    if let Some((_, original)) = run.fetched.get(&position).filter(|(source, _)| ops::identical(source, &owner)) {
        let was_used_up = matches!(original, Value::Object(object) if object.is_iterator());
        if was_used_up || is_unchanged(rt, original, copy)? || update(rt, original, copy)? {
            return Ok(());
        }
    }
    let value = to_value(rt, copy)?;
    match key.as_str().filter(|_| run.code.is_dotted(position)) {
        Some(name) => ops::set_attribute(rt, &owner, name, value),
        None => ops::set_item(rt, &owner, &key, Some(value)),
    }
}

pub fn operate(rt: &mut Runtime, operator: Operator, left: &Dynamic, right: &Dynamic) -> Outcome<Dynamic> {
    let (left, right) = (to_value(rt, left)?, to_value(rt, right)?);
    let result = if operator == Operator::Add && left.as_str().or(right.as_str()).is_some() {
        let joined = [ops::text(rt, &left)?, ops::text(rt, &right)?].concat();
        rt.string(&joined)?
    } else if matches!(operator, Operator::Equal | Operator::NotEqual) && (left.is_none() || right.is_none()) {
        (operator == Operator::NotEqual).into()
    } else {
        ops::binary(rt, operator, &left, &right)?
    };
    to_dynamic(rt, &result)
}

pub fn call_method(rt: &mut Runtime, receiver: &Value, name: &str, arguments: &[&mut Dynamic]) -> Outcome {
    let is_helper = matches!(receiver, Value::Module(module) if rt.vocabulary.helpers_named(module.name).is_some());
    let takes_map = is_helper && library::takes_named_map(name, arguments.len());
    with_args(rt, arguments, takes_map, &|rt, args| match (name, args.positional) {
        ("len", []) => Ok(Value::Int(ops::length(rt, receiver)? as i64)),
        ("is_empty", []) => Ok((ops::length(rt, receiver)? == 0).into()),
        ("to_array", []) => ops::collect(rt, receiver).and_then(|items| rt.list(items)),
        // Rhai keeps `call` for its own closures.
        ("invoke", _) => ops::call(rt, receiver, args),
        _ => ops::call_method(rt, receiver, name, args),
    })
}

/// With `takes_map`, a map at the end holds named arguments even without `named`.
pub fn with_args(
    rt: &mut Runtime,
    arguments: &[&mut Dynamic],
    takes_map: bool,
    call: &dyn Fn(&mut Runtime, Args) -> Outcome,
) -> Outcome {
    let named = arguments.last().and_then(|last| {
        let marked = last.read_lock::<Named>().map(|named| named.0.clone());
        marked.or_else(|| last.read_lock::<Map>().filter(|_| takes_map).map(|map| map.clone()))
    });
    let positional = &arguments[..arguments.len() - usize::from(named.is_some())];
    if positional.iter().any(|argument| argument.is::<Named>()) {
        return Err(Raised::type_error("`named(...)` must be the last argument"));
    }
    let positional = positional.iter().map(|argument| to_value(rt, argument)).collect::<Outcome<Vec<_>>>()?;
    let keywords = named.iter().flatten().map(|(name, value)| Ok((name.as_str().into(), to_value(rt, value)?)));
    let keywords = keywords.collect::<Outcome<Vec<_>>>()?;
    call(rt, Args { positional: &positional, keywords: &keywords })
}
