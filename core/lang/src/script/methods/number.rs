//! The methods of ints and floats.

use allot_base::prelude::*;

use super::bytes;
use crate::script::ops;
use crate::value::exceptions::OVERFLOW_ERROR;
use crate::value::{Args, Outcome, Raised, Runtime, Value};

pub const INT_NAMES: &[&str] = &["as_integer_ratio", "bit_count", "bit_length", "conjugate", "from_bytes", "to_bytes"];
pub const FLOAT_NAMES: &[&str] = &["as_integer_ratio", "conjugate", "fromhex", "hex", "is_integer"];

pub fn call(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Outcome<Option<Value>> {
    let names = if let Value::Float(_) = receiver { FLOAT_NAMES } else { INT_NAMES };
    match name {
        _ if !names.contains(&name) => return Ok(None),
        "from_bytes" => return from_bytes(rt, args).map(Some),
        "to_bytes" => return ops::to_int(rt, receiver).and_then(|number| to_bytes(rt, number, args)).map(Some),
        "hex" | "fromhex" => return Err(Raised::unsupported("floats in hexadecimal")),
        _ => args.exactly::<0>(name)?,
    };
    Ok(Some(match (name, receiver) {
        ("is_integer", Value::Float(number)) => Value::Bool(number.is_finite() && libm::trunc(*number) == *number),
        ("as_integer_ratio", Value::Float(number)) => {
            let (mut top, mut bottom) = (*number, 1i64);
            while top.is_finite() && libm::trunc(top) != top {
                (top, bottom) = (top * 2.0, bottom.checked_mul(2).ok_or_else(ops::too_big)?);
            }
            rt.tuple([Value::Int(ops::float_to_int(top)?), Value::Int(bottom)])?
        }
        ("as_integer_ratio", _) => ops::unary(rt, "+", receiver).and_then(|top| rt.tuple([top, Value::Int(1)]))?,
        ("bit_count", _) => Value::Int(ops::to_int(rt, receiver)?.unsigned_abs().count_ones().into()),
        ("bit_length", _) => Value::Int((64 - ops::to_int(rt, receiver)?.unsigned_abs().leading_zeros()).into()),
        _ => ops::unary(rt, "+", receiver)?,
    }))
}

pub fn attribute(rt: &mut Runtime, number: &Value, name: &str) -> Option<Outcome> {
    Some(match (name, matches!(number, Value::Float(_))) {
        ("real", _) | ("numerator", false) => ops::unary(rt, "+", number),
        ("imag", true) => Ok(Value::Float(0.0)),
        ("imag", false) => Ok(Value::Int(0)),
        ("denominator", false) => Ok(Value::Int(1)),
        _ => return None,
    })
}

fn is_big_endian(order: Option<&Value>) -> Outcome<bool> {
    match order.map(|order| ops::to_str(order, "byteorder")).transpose()? {
        None | Some("big") => Ok(true),
        Some("little") => Ok(false),
        Some(_) => Err(Raised::value_error("byteorder must be either 'little' or 'big'")),
    }
}

fn from_bytes(rt: &mut Runtime, args: Args) -> Outcome {
    let ([content], [order, signed]) = args.bind("from_bytes", ["bytes"], ["byteorder", "signed"])?;
    let mut content = super::bytes::from_numbers(rt, content)?;
    if !is_big_endian(order)? {
        content.reverse();
    }
    let is_negative = ops::is_set(rt, signed)? && content.first().is_some_and(|first| *first >= 0x80);
    let append = |number: i64, byte: &u8| Some(number.checked_mul(256)? | i64::from(*byte));
    content.iter().try_fold(-i64::from(is_negative), append).map(Value::Int).ok_or_else(ops::too_big)
}

fn to_bytes(rt: &mut Runtime, number: i64, args: Args) -> Outcome {
    let ([], [length, order, signed]) = args.bind("to_bytes", [], ["length", "byteorder", "signed"])?;
    let (length, signed) = (length.map_or(Ok(1), |length| ops::to_int(rt, length))?, ops::is_set(rt, signed)?);
    let bits = if number < 0 {
        65 - number.leading_ones()
    } else {
        64 - number.leading_zeros() + u32::from(signed && number > 0)
    };
    if length < 0 {
        return Err(Raised::value_error("length argument must be non-negative"));
    } else if number < 0 && !signed {
        return Err(Raised::new(&OVERFLOW_ERROR, "can't convert negative int to unsigned"));
    } else if i64::from(bits.div_ceil(8)) > length {
        return Err(Raised::new(&OVERFLOW_ERROR, "int too big to convert"));
    }
    let length = ops::to_size(length);
    rt.allocate(length)?;
    let mut content: Vec<u8> = number.to_le_bytes().into();
    content.resize(length, if number < 0 { 0xff } else { 0 });
    if is_big_endian(order)? {
        content.reverse();
    }
    bytes::bytes(rt, content)
}
