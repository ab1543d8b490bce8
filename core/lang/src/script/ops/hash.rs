//! Hashing values into keys.

use allot_base::prelude::*;

use super::basic::{scan, type_name};
use crate::value::{Key, Outcome, Raised, Runtime, Set, Value, hash_text};

#[inline]
pub fn key(rt: &mut Runtime, value: &Value) -> Outcome<Key> {
    match value {
        Value::Str(text) => scan(rt, text.len()).map(|()| Key::text(text.clone())),
        Value::Int(number) => Ok(Key::int(*number)),
        _ => weighed(rt, value, hash),
    }
}

/// As [`key`], but a set stands for the equal frozenset, as it does when one is looked for in a set.
pub fn member_key(rt: &mut Runtime, value: &Value) -> Outcome<Key> {
    let Value::Set(set) = value else { return key(rt, value) };
    weighed(rt, value, |rt, _| hash_set(rt, set))
}

fn weighed(rt: &mut Runtime, value: &Value, hash: impl FnOnce(&mut Runtime, &Value) -> Outcome<u64>) -> Outcome<Key> {
    let before = rt.steps_taken();
    let code = hash(rt, value)?;
    Ok(Key::with_hash(value.clone(), code).weighing(rt.steps_taken() - before))
}

fn mix(state: u64, word: u64) -> u64 {
    (state.rotate_left(29) ^ word)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .rotate_left(31)
        .wrapping_mul(0xd6e8_feb8_6659_fd93)
}

fn hash(rt: &mut Runtime, value: &Value) -> Outcome<u64> {
    rt.step(1)?;
    Ok(match value {
        Value::None => 0xfca8_6420,
        Value::Bool(flag) => u64::from(*flag),
        Value::Int(number) => *number as u64,
        Value::Float(number) if *number as i64 as f64 == *number && *number < i64::MAX as f64 => *number as i64 as u64,
        Value::Float(number) => number.to_bits(),
        Value::Str(_) => key(rt, value)?.hash_code(),
        Value::Tuple(items) => {
            rt.nested(|rt| items.iter().try_fold(7, |state, item| Ok(mix(state, hash(rt, item)?))))?
        }
        Value::Set(set) if set.frozen => hash_set(rt, set)?,
        Value::Function(function) => hash_text(function.name),
        Value::Class(class) => hash_text(class.name),
        Value::Module(module) => hash_text(module.name),
        Value::Exception(exception) => Rc::as_ptr(exception).addr() as u64,
        Value::Object(object) => match (object.hash_code(), object.as_builtin()) {
            (Some(code), _) => scan(rt, object.size()).map(|()| code)?,
            (None, Some(builtin)) => hash(rt, &builtin)?,
            (None, None) => Rc::as_ptr(object).addr() as u64,
        },
        _ => return Err(Raised::type_error(format!("unhashable type: '{}'", type_name(value)))),
    })
}

/// Walks the members again, though their hashes are known, to bound the depth that comparing two keys can reach.
fn hash_set(rt: &mut Runtime, set: &Set) -> Outcome<u64> {
    let members = set.members.borrow();
    rt.nested(|rt| members.keys().try_fold(3u64, |sum, key| Ok(sum.wrapping_add(mix(1, hash(rt, key.value())?)))))
}
