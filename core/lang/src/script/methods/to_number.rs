//! `int(...)` and `float(...)`.

use allot_base::prelude::*;

use super::bytes::Bytes;
use super::characters::decimal_digit;
use crate::script::ops::{self, type_name};
use crate::value::{Args, Outcome, Raised, Runtime, Value};

/// A number's text with digits of other scripts made ASCII and no surrounding space; `None` for other values.
fn number_text(rt: &mut Runtime, value: &Value) -> Outcome<Option<Str>> {
    let text = match (value, value.downcast()) {
        (Value::Str(text), _) => text.as_str(),
        (_, Some(Bytes(content))) => str::from_utf8(content).unwrap_or_default(),
        _ => return Ok(None),
    };
    rt.step(text.len() / 2)?;
    let plain = |character| decimal_digit(character).and_then(|digit| char::from_digit(digit, 10)).unwrap_or(character);
    Ok(Some(if text.is_ascii() { text.trim().into() } else { text.trim().chars().map(plain).collect() }))
}

/// What an object makes of itself for `int`, `float` or `round`.
fn converted(rt: &mut Runtime, value: &Value, method: &str, args: Args) -> Option<Outcome> {
    let Value::Object(object) = value else { return None };
    object.as_builtin().map(Ok).or_else(|| object.call_method(rt, method, args))
}

pub fn int(rt: &mut Runtime, args: Args) -> Outcome {
    let (value, base) = match (args.positional, args.keywords) {
        ([value @ Value::Int(_)], []) => return Ok(value.clone()),
        ([Value::Float(number)], []) => return ops::float_to_int(*number).map(Value::Int),
        ([], []) => return Ok(Value::Int(0)),
        _ => args.bind("int", ["x"], ["base"]).map(|([value], [base])| (value, base))?,
    };
    let radix = base.map_or(Ok(10), |base| ops::to_int(rt, base))?;
    if !matches!(radix, 0 | 2..=36) {
        return Err(Raised::value_error("int() base must be >= 2 and <= 36, or 0"));
    }
    if let Some(text) = number_text(rt, value)? {
        return match parse_int(&text, radix as u32) {
            Some(number) => number.map(Value::Int),
            None => Err(Raised::value_error(format!(
                "invalid literal for int() with base {radix}: {:.200}",
                ops::repr(rt, value)?
            ))),
        };
    }
    match value {
        _ if base.is_some() => Err(Raised::type_error("int() can't convert non-string with explicit base")),
        Value::Bool(flag) => Ok(Value::Int((*flag).into())),
        Value::Float(number) => ops::float_to_int(*number).map(Value::Int),
        _ if let Some(number) = converted(rt, value, "__int__", Args::default()) => {
            rt.nested(|rt| int(rt, Args::of(&[number?])))
        }
        _ => Err(Raised::type_error(format!(
            "int() argument must be a string, a bytes-like object or a real number, not '{}'",
            type_name(value)
        ))),
    }
}

/// `None` when the text is not an integer.
fn parse_int(text: &str, base: u32) -> Option<Outcome<i64>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let prefixed = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 10,
    };
    let radix = if base == 0 { prefixed } else { base };
    let digits = match unsigned.get(2..) {
        Some(digits) if radix == prefixed && radix != 10 => digits.strip_prefix('_').unwrap_or(digits),
        _ => unsigned,
    };
    if digits.split('_').any(str::is_empty) {
        return None;
    }
    let mut size = 0i128;
    for digit in digits.chars().filter(|digit| *digit != '_') {
        size = (size * i128::from(radix) + i128::from(digit.to_digit(radix)?)).min(1 << 64);
    }
    let looks_octal = base == 0 && radix == 10 && digits.starts_with('0') && size != 0;
    (!looks_octal).then(|| i64::try_from(if text.starts_with('-') { -size } else { size }).map_err(|_| ops::too_big()))
}

pub fn float(rt: &mut Runtime, args: Args) -> Outcome {
    let [Some(value)] = args.between("float", 0)? else { return Ok(Value::Float(0.0)) };
    if let Some(number) = value.as_f64() {
        return Ok(Value::Float(number));
    }
    if let Some(text) = number_text(rt, value)? {
        let is_digit = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
        let well_grouped =
            text.match_indices('_').all(|(index, _)| is_digit(index.wrapping_sub(1)) && is_digit(index + 1));
        return match text.split('_').collect::<Str>().parse() {
            Ok(number) if well_grouped => Ok(Value::Float(number)),
            _ => Err(Raised::value_error(format!("could not convert string to float: {}", ops::repr(rt, value)?))),
        };
    }
    let number = converted(rt, value, "__float__", Args::default()).ok_or_else(|| {
        Raised::type_error(format!("float() argument must be a string or a real number, not '{}'", type_name(value)))
    })??;
    rt.nested(|rt| float(rt, Args::of(&[number])))
}
