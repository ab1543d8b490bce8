//! From values to Rust's numbers and text, and to plain data.

use allot_base::prelude::*;

use super::basic::type_name;
use super::numbers::too_big;
use crate::value::exceptions::OVERFLOW_ERROR;
use crate::value::{Outcome, Raised, Runtime, Value};

pub(super) fn builtin(value: &Value) -> Option<Value> {
    if let Value::Object(object) = value { object.as_builtin() } else { None }
}

/// A number as a float, as `math` functions take it. Text is refused.
pub fn to_float(_: &mut Runtime, value: &Value) -> Outcome<f64> {
    let number = value.as_f64().or_else(|| builtin(value)?.as_f64());
    number.ok_or_else(|| Raised::type_error(format!("must be real number, not {}", type_name(value))))
}

/// An int or bool, as `range` takes it. Floats and text are refused.
#[inline]
pub fn to_int(_: &mut Runtime, value: &Value) -> Outcome<i64> {
    match value {
        Value::Int(number) => Ok(*number),
        Value::Bool(flag) => Ok((*flag).into()),
        _ if let Some(Value::Int(number)) = builtin(value) => Ok(number),
        _ => Err(Raised::type_error(format!("'{}' object cannot be interpreted as an integer", type_name(value)))),
    }
}

/// A count or width. A negative one is zero, and one too large to hold is the largest, which no budget allows.
pub fn to_size(number: i64) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

/// `chr(code)`.
pub fn to_char(code: i64) -> Outcome<char> {
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => Ok(character),
        None if (0xd800..0xe000).contains(&code) => Err(Raised::unsupported("lone surrogates in text")),
        None => Err(Raised::value_error("chr() arg not in range(0x110000)")),
    }
}

/// An argument that must be text. `what` names it, as in "replace() argument 1".
#[inline]
pub fn to_str<'a>(value: &'a Value, what: &str) -> Outcome<&'a str> {
    value.as_str().ok_or_else(|| {
        let kind = if value.is_none() { "None" } else { type_name(value) };
        Raised::type_error(format!("{what} must be str, not {kind}"))
    })
}

/// `int(number)`.
pub fn float_to_int(number: f64) -> Outcome<i64> {
    // The lower end is the least integer, and the upper one more than the greatest.
    if (i64::MIN as f64..i64::MAX as f64).contains(&number) {
        Ok(number as i64)
    } else if number.is_nan() {
        Err(Raised::value_error("cannot convert float NaN to integer"))
    } else if number.is_infinite() {
        Err(Raised::new(&OVERFLOW_ERROR, "cannot convert float infinity to integer"))
    } else {
        Err(too_big())
    }
}

pub(crate) fn count(number: usize) -> Value {
    Value::Int(number as i64)
}
