//! Binary, in-place and unary operators.

use allot_base::prelude::*;

use super::basic::{truth, type_name};
use super::compare::{compare, unordered, with_object};
use super::convert::to_int;
use super::dicts::{count_of, merge, new_dict};
use super::iterate::{self, entries_of};
use super::numbers::{floats, ints, too_big};
use super::sets;
use crate::value::{Class, Dict, DictKind, Operator, Outcome, Raised, Runtime, Value};

/// Any binary operator, comparisons included.
#[inline]
pub fn binary(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome {
    if let (Value::Int(a), Value::Int(b @ 0..)) = (left, right)
        && let Some(result) = ints(operator, *a, *b)
    {
        return result;
    }
    apply(rt, operator, left, right, "")
}

fn apply(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value, suffix: &str) -> Outcome {
    if operator == Operator::Power {
        rt.step(allot_base::limits::STEPS_OF_SLOW_ARITHMETIC)?;
    }
    let is_comparison = operator as u8 >= Operator::Equal as u8;
    let result = match (left, right) {
        (Value::Str(template), _) if operator == Operator::Modulo => {
            return super::percent::format(rt, template, right);
        }
        (Value::Object(_), _) | (_, Value::Object(_)) => {
            with_object(rt, operator, left, right, binary).or_else(|| with_containers(rt, operator, left, right))
        }
        _ if is_comparison => return compare(rt, operator, left, right).map(Value::Bool),
        (Value::Bool(a), Value::Bool(b))
            if matches!(operator, Operator::BitAnd | Operator::BitOr | Operator::BitXor) =>
        {
            ints(operator, (*a).into(), (*b).into()).map(|bits| Ok(Value::Bool(matches!(bits?, Value::Int(1)))))
        }
        (Value::Int(_) | Value::Bool(_), Value::Int(_) | Value::Bool(_)) => {
            ints(operator, to_int(rt, left)?, to_int(rt, right)?)
        }
        _ => match (left.as_f64(), right.as_f64()) {
            (Some(a), Some(b)) => {
                // A remainder takes longer as the quotient grows.
                if matches!(operator, Operator::Modulo | Operator::FloorDivide) {
                    rt.step(allot_base::limits::STEPS_OF_SLOW_ARITHMETIC)?;
                }
                floats(operator, a, b)
            }
            _ => with_containers(rt, operator, left, right),
        },
    };
    result.unwrap_or_else(|| {
        Err(if is_comparison { unordered(operator, left, right) } else { mismatch(operator, suffix, left, right) })
    })
}

fn with_containers(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Option<Outcome> {
    Some(match (operator, left, right) {
        (Operator::Add, Value::Str(a), Value::Str(b)) => {
            rt.allocate(a.len().saturating_add(b.len())).map(|()| Value::Str([a.as_str(), b].into_iter().collect()))
        }
        (Operator::Add, Value::List(a), Value::List(b)) => {
            join(rt, &a.borrow(), &b.borrow()).and_then(|items| rt.list(items))
        }
        (Operator::Add, Value::Tuple(a), Value::Tuple(b)) => join(rt, a, b).and_then(|items| rt.tuple(items)),
        (Operator::Multiply, sequence, count @ (Value::Int(_) | Value::Bool(_)))
        | (Operator::Multiply, count @ (Value::Int(_) | Value::Bool(_)), sequence)
            if is_sequence(sequence) =>
        {
            repeat(rt, sequence, count)
        }
        _ => return operate(rt, operator, left, right),
    })
}

fn is_sequence(value: &Value) -> bool {
    matches!(value, Value::Str(_) | Value::List(_) | Value::Tuple(_))
}

fn join(rt: &mut Runtime, left: &[Value], right: &[Value]) -> Outcome<Vec<Value>> {
    rt.can_allocate_items(left.len() + right.len()).map(|()| [left, right].concat())
}

fn repeat(rt: &mut Runtime, sequence: &Value, count: &Value) -> Outcome {
    let count = super::convert::to_size(to_int(rt, count)?);
    let repeated = |rt: &mut Runtime, items: &[Value]| {
        let size = items.len().saturating_mul(count);
        rt.can_allocate_items(size).map(|()| items.iter().cycle().take(size).cloned().collect::<Vec<_>>())
    };
    match sequence {
        Value::Str(text) => rt.allocate(text.len().saturating_mul(count)).map(|()| text.repeat(count).as_str().into()),
        Value::List(items) => repeated(rt, &items.borrow()).and_then(|items| rt.list(items)),
        Value::Tuple(items) => repeated(rt, items).and_then(|items| rt.tuple(items)),
        _ => Ok(Value::None),
    }
}

#[cold]
fn mismatch(operator: Operator, suffix: &str, left: &Value, right: &Value) -> Raised {
    let (a, b) = (type_name(left), type_name(right));
    Raised::type_error(match operator {
        Operator::Add if is_sequence(left) => format!("can only concatenate {a} (not \"{b}\") to {a}"),
        Operator::Multiply if is_sequence(left) => format!("can't multiply sequence by non-int of type '{b}'"),
        Operator::Multiply if is_sequence(right) => format!("can't multiply sequence by non-int of type '{a}'"),
        Operator::Power if suffix.is_empty() => format!("unsupported operand type(s) for ** or pow(): '{a}' and '{b}'"),
        _ => format!("unsupported operand type(s) for {}{suffix}: '{a}' and '{b}'", operator.symbol()),
    })
}

/// `left OP= right`: the value to store back, which for lists, dicts and sets is `left` itself, changed.
pub fn in_place(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome {
    match (operator, left, right) {
        (Operator::Multiply, Value::List(items), Value::Int(_) | Value::Bool(_)) => {
            if let Value::List(repeated) = repeat(rt, left, right)? {
                items.swap(&repeated);
            }
        }
        _ => match operate_in_place(rt, operator, left, right) {
            Some(done) => done?,
            None => return apply(rt, operator, left, right, "="),
        },
    }
    Ok(left.clone())
}

/// `symbol` is `-`, `+`, `~`, `abs` or `not`.
pub fn unary(rt: &mut Runtime, symbol: &str, value: &Value) -> Outcome {
    match (symbol, value) {
        ("not", _) => Ok(Value::Bool(!truth(rt, value)?)),
        (_, Value::Bool(flag)) => unary(rt, symbol, &Value::Int((*flag).into())),
        ("+", Value::Int(_) | Value::Float(_)) => Ok(value.clone()),
        ("-", Value::Int(number)) => number.checked_neg().map(Value::Int).ok_or_else(too_big),
        ("abs", Value::Int(number)) => number.checked_abs().map(Value::Int).ok_or_else(too_big),
        ("~", Value::Int(number)) => Ok(Value::Int(!number)),
        ("-", Value::Float(number)) => Ok(Value::Float(-number)),
        ("abs", Value::Float(number)) => Ok(Value::Float(number.abs())),
        (_, Value::Object(object)) if let Some(result) = object.operate_unary(rt, symbol) => result,
        (_, Value::Object(object)) if let Some(builtin) = object.as_builtin() => unary(rt, symbol, &builtin),
        ("abs", _) => Err(Raised::type_error(format!("bad operand type for abs(): '{}'", type_name(value)))),
        _ => Err(Raised::type_error(format!("bad operand type for unary {symbol}: '{}'", type_name(value)))),
    }
}

pub static NONE: Class =
    Class::builtin("NoneType").constructed_by(|_, args| args.exactly::<0>("NoneType").map(|_| Value::None));

fn is_counting(operator: Operator, left: &Dict, right: &Dict) -> bool {
    matches!(operator, Operator::Add | Operator::Subtract | Operator::BitAnd | Operator::BitOr)
        && matches!((&left.kind, &right.kind), (DictKind::Counter, DictKind::Counter))
}

/// Counters' arithmetic, which keeps only counts above zero.
fn combine_counts(rt: &mut Runtime, operator: Operator, left: &Dict, right: &Dict, result: &Dict) -> Outcome<()> {
    let mut keys = entries_of(rt, left)?;
    keys.extend(entries_of(rt, right)?.into_iter().filter(|(key, _)| !left.entries.borrow().contains_key(key)));
    let counts: Vec<_> = keys.into_iter().map(|(key, _)| (count_of(left, &key), count_of(right, &key), key)).collect();
    result.entries.take();
    for (a, b, key) in counts {
        let count = match operator {
            Operator::BitAnd | Operator::BitOr => {
                if super::compare(rt, Operator::Less, &a, &b)? == (operator == Operator::BitAnd) { a } else { b }
            }
            _ => binary(rt, operator, &a, &b)?,
        };
        if super::compare(rt, Operator::Greater, &count, &Value::Int(0))? {
            result.insert(rt, key, count)?;
        }
    }
    Ok(())
}

fn operate_on_dicts(rt: &mut Runtime, operator: Operator, left: &Rc<Dict>, right: &Rc<Dict>) -> Option<Outcome> {
    if is_counting(operator, left, right) {
        return Some(new_dict(rt, DictKind::Counter, &mut |rt, result| {
            combine_counts(rt, operator, left, right, result)
        }));
    }
    let kind =
        [&left.kind, &right.kind].into_iter().find(|kind| matches!(kind, DictKind::Ordered | DictKind::Default(_)));
    (operator == Operator::BitOr).then(|| {
        new_dict(rt, kind.cloned().unwrap_or_default(), &mut |rt, result| {
            [left, right].into_iter().try_for_each(|source| merge(rt, result, &Value::Dict(source.clone())))
        })
    })
}

fn update_dict(rt: &mut Runtime, operator: Operator, left: &Dict, right: &Value) -> Option<Outcome<()>> {
    match right {
        Value::Dict(right) if is_counting(operator, left, right) => {
            Some(combine_counts(rt, operator, left, right, left))
        }
        _ => (operator == Operator::BitOr).then(|| merge(rt, left, right)),
    }
}

/// The operators of dicts, sets and classes.
pub fn operate(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Option<Outcome> {
    match (left, right) {
        (Value::Dict(a), Value::Dict(b)) => operate_on_dicts(rt, operator, a, b),
        (Value::Set(a), Value::Set(_)) => Some(sets::combined(rt, sets::Change::of(operator)?, a, right)),
        // `int | None`, which `isinstance` takes as it takes a tuple.
        (Value::Class(_), Value::Class(_) | Value::None) | (Value::None, Value::Class(_)) | (Value::Tuple(_), _)
            if operator == Operator::BitOr =>
        {
            let class = |value: &Value| match value {
                Value::None => Some(Value::Class(&NONE)),
                _ => matches!(value, Value::Class(_)).then(|| value.clone()),
            };
            let lefts = if let Value::Tuple(items) = left { items } else { core::slice::from_ref(left) };
            let union: Option<Vec<Value>> = lefts.iter().chain([right]).map(class).collect();
            union.filter(|union| union.len() > 1).map(|union| rt.tuple(union))
        }
        _ => None,
    }
}

/// `left OP= right` where that changes `left`.
pub fn operate_in_place(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Option<Outcome<()>> {
    match (left, right) {
        (Value::List(items), _) if operator == Operator::Add => Some(iterate::extend(rt, items, right)),
        (Value::Dict(entries), _) => update_dict(rt, operator, entries, right),
        (Value::Set(members), Value::Set(_)) if !members.frozen => {
            Some(sets::change(rt, sets::Change::of(operator)?, members, right))
        }
        _ => None,
    }
}
