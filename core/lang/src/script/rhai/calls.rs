//! The methods and operators of the engine's objects inside Rhai.

use allot_base::prelude::*;
use rhai::{Dynamic, Map};

use super::convert::{to_dynamic, to_value};
use crate::script::{access, ops};
use crate::value::{Args, Operator, Outcome, Raised, Runtime, Value};

/// What `named(#{...})` gives: a call's arguments by name.
#[derive(Clone)]
pub struct Named(pub Map);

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
    let takes_map = is_helper && takes_named_map(name, arguments.len());
    with_args(rt, arguments, takes_map, &|rt, args| match (name, args.positional) {
        ("len", []) => Ok(Value::Int(ops::length(rt, receiver)? as i64)),
        ("is_empty", []) => Ok((ops::length(rt, receiver)? == 0).into()),
        ("to_array", []) => ops::collect(rt, receiver).and_then(|items| rt.list(items)),
        // Rhai keeps `call` for its own closures.
        ("invoke", _) => ops::call(rt, receiver, args),
        _ => access::call_method(rt, receiver, name, args),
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

/// Whether a map as the last of `count` arguments to this helper holds named arguments. Only one helper has a
/// parameter that takes a map.
pub fn takes_named_map(helper: &str, count: usize) -> bool {
    helper != "job_args_match" || count < 3
}
