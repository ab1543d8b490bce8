//! Binary, in-place and unary operators.

use allot_base::prelude::*;

use super::compare::unordered;
use super::numbers::{floats, ints, too_big};
use super::{compare, identical, to_int, truth, type_name};
use crate::script::methods;
use crate::value::{Operator, Outcome, Raised, Runtime, Value};

/// Any binary operator, comparisons included.
#[inline]
pub fn binary(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Outcome {
    if let (Value::Int(a), Value::Int(b @ 0..)) = (left, right)
        && let Some(result) = ints(operator, *a, *b)
    {
        return result;
    }
    operate(rt, operator, left, right, "")
}

fn operate(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value, suffix: &str) -> Outcome {
    if operator == Operator::Power {
        rt.step(allot_base::limits::STEPS_OF_SLOW_ARITHMETIC)?;
    }
    let is_comparison = operator as u8 >= Operator::Equal as u8;
    let result = match (left, right) {
        (Value::Str(template), _) if operator == Operator::Modulo => {
            return super::percent::format(rt, template, right);
        }
        (Value::Object(_), _) | (_, Value::Object(_)) => with_object(rt, operator, left, right),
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

fn with_object(rt: &mut Runtime, operator: Operator, left: &Value, right: &Value) -> Option<Outcome> {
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
        (None, None) => with_containers(rt, operator, left, right),
        (a, b) => Some(binary(rt, operator, a.as_ref().unwrap_or(left), b.as_ref().unwrap_or(right))),
    }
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
        _ => return methods::operate(rt, operator, left, right),
    })
}

fn is_sequence(value: &Value) -> bool {
    matches!(value, Value::Str(_) | Value::List(_) | Value::Tuple(_))
}

fn join(rt: &mut Runtime, left: &[Value], right: &[Value]) -> Outcome<Vec<Value>> {
    rt.can_allocate_items(left.len() + right.len()).map(|()| [left, right].concat())
}

fn repeat(rt: &mut Runtime, sequence: &Value, count: &Value) -> Outcome {
    let count = super::to_size(to_int(rt, count)?);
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
        _ => match methods::operate_in_place(rt, operator, left, right) {
            Some(done) => done?,
            None => return operate(rt, operator, left, right, "="),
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
