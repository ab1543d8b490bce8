//! Identity, equality, order and membership.

use core::cmp::Ordering;

use allot_base::prelude::*;

use super::basic::{scan, truth, type_name};
use super::hash::key;
use super::iterate;
use crate::value::{Dict, DictKind, Operator, Outcome, Raised, Runtime, Set, Value};

/// `is`. Numbers and strings have no identity here, so equal ones of one type are the same.
#[inline]
pub fn identical(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::None, Value::None) => true,
        (Value::Bool(a), Value::Bool(b)) => a == b,
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::Str(a), Value::Str(b)) => same_text(a, b),
        (Value::List(a), Value::List(b)) => Rc::ptr_eq(a, b),
        (Value::Tuple(a), Value::Tuple(b)) => Rc::ptr_eq(a, b) || (a.is_empty() && b.is_empty()),
        (Value::Dict(a), Value::Dict(b)) => Rc::ptr_eq(a, b),
        (Value::Set(a), Value::Set(b)) => Rc::ptr_eq(a, b),
        (Value::Function(a), Value::Function(b)) => core::ptr::eq(*a, *b),
        (Value::Class(a), Value::Class(b)) => core::ptr::eq(*a, *b),
        (Value::Module(a), Value::Module(b)) => core::ptr::eq(*a, *b),
        (Value::Exception(a), Value::Exception(b)) => Rc::ptr_eq(a, b),
        (Value::Object(a), Value::Object(b)) => Rc::ptr_eq(a, b) || (a.is_singleton() && a.equals(right)),
        _ => false,
    }
}

/// Long strings go by address, so that `is` takes no time that nobody pays for.
fn same_text(left: &str, right: &str) -> bool {
    const LONG: usize = 1024;
    if left.len() > LONG { core::ptr::eq(left, right) } else { left == right }
}

#[inline]
pub fn equal(rt: &mut Runtime, left: &Value, right: &Value) -> Outcome<bool> {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) => Ok(a.len() == b.len() && scan(rt, a.len() / 2).map(|()| a == b)?),
        (Value::Int(a), Value::Int(b)) => Ok(a == b),
        _ => equal_others(rt, left, right),
    }
}

fn equal_others(rt: &mut Runtime, left: &Value, right: &Value) -> Outcome<bool> {
    match (left, right) {
        (Value::Object(_), _) | (_, Value::Object(_)) => {
            let answer = comparison(rt, Operator::Equal, left, right)?;
            truth(rt, &answer)
        }
        (Value::List(_), Value::List(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
            Ok(size(left) == size(right) && rt.nested(|rt| first_difference(rt, left, right))?.is_none())
        }
        (Value::Dict(a), Value::Dict(b)) => rt.nested(|rt| equal_dicts(rt, a, b)),
        (Value::Set(a), Value::Set(b)) => compare_sets(rt, Operator::Equal, a, b),
        _ => {
            Ok(number_order(left, right).map_or_else(|| identical(left, right), |order| order == Some(Ordering::Equal)))
        }
    }
}

/// How containers compare their items: the same one, or equal.
#[inline]
pub fn same_item(rt: &mut Runtime, left: &Value, right: &Value) -> Outcome<bool> {
    rt.step(1)?;
    if !matches!(left, Value::Str(_)) && identical(left, right) { Ok(true) } else { equal(rt, left, right) }
}

fn size(sequence: &Value) -> usize {
    match sequence {
        Value::List(items) => items.borrow().len(),
        Value::Tuple(items) => items.len(),
        _ => 0,
    }
}

fn first_difference(rt: &mut Runtime, left: &Value, right: &Value) -> Outcome<Option<(Value, Value)>> {
    let (mut lefts, mut rights) = (iterate(rt, left)?, iterate(rt, right)?);
    while let (Some(a), Some(b)) = (lefts.next(rt)?, rights.next(rt)?) {
        if !same_item(rt, &a, &b)? {
            return Ok(Some((a, b)));
        }
    }
    Ok(None)
}

fn equal_dicts(rt: &mut Runtime, left: &Dict, right: &Dict) -> Outcome<bool> {
    if let (DictKind::Counter, DictKind::Counter) = (&left.kind, &right.kind) {
        return Ok(entries_within(rt, left, right, Some(0))? && entries_within(rt, right, left, Some(0))?);
    }
    if left.entries.borrow().len() != right.entries.borrow().len() || !entries_within(rt, left, right, None)? {
        return Ok(false);
    }
    let ordered = matches!((&left.kind, &right.kind), (DictKind::Ordered, DictKind::Ordered));
    Ok(!ordered || left.entries.borrow().keys().eq(right.entries.borrow().keys()))
}

fn entries_within(rt: &mut Runtime, part: &Dict, whole: &Dict, absent: Option<i64>) -> Outcome<bool> {
    for index in 0.. {
        let Some((key, value)) = part.entry_at(index) else { break };
        rt.step(key.weight())?;
        let other = whole.entries.borrow().get(&key).cloned().or(absent.map(Value::Int));
        if !other.map_or(Ok(false), |other| same_item(rt, &value, &other))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn compare_sets(rt: &mut Runtime, operator: Operator, left: &Set, right: &Set) -> Outcome<bool> {
    let (left, right) = (left.members.borrow(), right.members.borrow());
    if operator.holds_for(left.len().cmp(&right.len())) != Some(true) {
        return Ok(false);
    }
    let (small, large) = if left.len() <= right.len() { (left, right) } else { (right, left) };
    for key in small.keys() {
        rt.step(key.weight())?;
        if !large.contains_key(key) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// `None` unless both are numbers; `Some(None)` when one is not a number in the floating-point sense.
#[inline]
fn number_order(left: &Value, right: &Value) -> Option<Option<Ordering>> {
    Some(match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Int(a), Value::Float(b)) => exact_order(*a, *b),
        (Value::Float(a), Value::Int(b)) => exact_order(*b, *a).map(Ordering::reverse),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    })
}

/// Large integers are not rounded to floats first.
fn exact_order(int: i64, float: f64) -> Option<Ordering> {
    match (int as f64).partial_cmp(&float)? {
        Ordering::Equal => Some(i128::from(int).cmp(&(float as i128))),
        order => Some(order),
    }
}

/// Any of the six comparisons, as a truth value.
#[inline]
pub fn compare(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome<bool> {
    match number_order(left, right) {
        Some(Some(order)) => Ok(operator.holds_for(order) == Some(true)),
        Some(None) => Ok(operator == Operator::NotEqual),
        None => compare_others(rt, operator, left, right),
    }
}

fn compare_others(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome<bool> {
    let holds = |order| Ok(operator.holds_for(order) == Some(true));
    match (left, right) {
        (Value::Object(_), _) | (_, Value::Object(_)) => {
            let answer = comparison(rt, operator, left, right)?;
            truth(rt, &answer)
        }
        _ if operator == Operator::Equal => equal(rt, left, right),
        _ if operator == Operator::NotEqual => Ok(!equal(rt, left, right)?),
        (Value::Str(a), Value::Str(b)) => scan(rt, a.len().min(b.len()) / 2).and_then(|()| holds(a.cmp(b))),
        (Value::List(_), Value::List(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
            rt.nested(|rt| match first_difference(rt, left, right)? {
                Some((a, b)) => compare(rt, operator, &a, &b),
                None => holds(size(left).cmp(&size(right))),
            })
        }
        (Value::Set(a), Value::Set(b)) => compare_sets(rt, operator, a, b),
        (Value::Dict(a), Value::Dict(b)) if matches!((&a.kind, &b.kind), (DictKind::Counter, DictKind::Counter)) => {
            Err(Raised::unsupported("ordering Counters"))
        }
        _ => Err(unordered(operator, left, right)),
    }
}

#[cold]
pub(super) fn unordered(operator: Operator, left: &Value, right: &Value) -> Raised {
    let (symbol, left, right) = (operator.symbol(), type_name(left), type_name(right));
    Raised::type_error(format!("'{symbol}' not supported between instances of '{left}' and '{right}'"))
}

/// `item in container`.
pub fn contains(rt: &mut Runtime, container: &Value, item: &Value) -> Outcome<bool> {
    match container {
        Value::Str(text) => match item {
            Value::Str(part) => scan(rt, text.len()).map(|()| text.contains(part.as_str())),
            Value::Object(object) if let Some(builtin) = object.as_builtin() => contains(rt, container, &builtin),
            _ => {
                let kind = type_name(item);
                Err(Raised::type_error(format!("'in <string>' requires string as left operand, not {kind}")))
            }
        },
        Value::Dict(dict) => key(rt, item).map(|key| dict.entries.borrow().contains_key(&key)),
        Value::Set(set) => super::hash::member_key(rt, item).map(|key| set.members.borrow().contains_key(&key)),
        Value::List(items) if items.borrow().is_empty() => Ok(false),
        Value::Object(object) if let Some(answer) = object.contains(rt, item) => answer,
        Value::Object(object) if let Some(builtin) = object.as_builtin() => contains(rt, &builtin, item),
        _ => {
            let Some(mut cursor) = iterate::try_iterate(rt, container)? else {
                let kind = type_name(container);
                return Err(Raised::type_error(format!("argument of type '{kind}' is not iterable")));
            };
            while let Some(candidate) = cursor.next(rt)? {
                if same_item(rt, &candidate, item)? {
                    return Ok(true);
                }
            }
            Ok(false)
        }
    }
}

/// An operator where either side is an object. If neither answers, `retry` gets the built-in values that they extend.
pub(super) fn with_object(
    rt: &mut Runtime,
    operator: Operator,
    left: &Value,
    right: &Value,
    retry: fn(&mut Runtime, Operator, &Value, &Value) -> Outcome,
) -> Option<Outcome> {
    for (this, other, reflected) in [(left, right, false), (right, left, true)] {
        if let Value::Object(object) = this
            && let Some(result) = object.operate(rt, operator, other, reflected)
        {
            return Some(result);
        }
    }
    let builtin = |value: &Value| if let Value::Object(object) = value { object.as_builtin() } else { None };
    let claims = |this: &Value, other| matches!(this, Value::Object(object) if object.equals(other));
    let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
    if is_equality && (identical(left, right) || claims(left, right) || claims(right, left)) {
        return Some(Ok(Value::Bool(operator == Operator::Equal)));
    }
    match (builtin(left), builtin(right)) {
        (None, None) if is_equality => Some(Ok(Value::Bool(operator == Operator::NotEqual))),
        (None, None) => None,
        (a, b) => Some(retry(rt, operator, a.as_ref().unwrap_or(left), b.as_ref().unwrap_or(right))),
    }
}

/// A comparison's answer, which for an object need not be a bool.
fn comparison(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome {
    if !matches!((left, right), (Value::Object(_), _) | (_, Value::Object(_))) {
        return compare(rt, operator, left, right).map(Value::Bool);
    }
    with_object(rt, operator, left, right, comparison).unwrap_or_else(|| Err(unordered(operator, left, right)))
}
