//! The built-in functions that make or work on numbers.

use allot_base::prelude::*;

use crate::script::methods::{Bytes, decimal_digit};
use crate::script::ops::{self, type_name};
use crate::value::exceptions::{OVERFLOW_ERROR, ZERO_DIVISION_ERROR};
use crate::value::{Args, Operator, Outcome, Raised, Runtime, Value};

/// A number's text with digits of other scripts made ASCII and no surrounding space; `None` for other values.
fn written(rt: &mut Runtime, value: &Value) -> Outcome<Option<Str>> {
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
    if let Some(text) = written(rt, value)? {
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
    if let Some(text) = written(rt, value)? {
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

pub fn round(rt: &mut Runtime, args: Args) -> Outcome {
    let ([value], [digits]) = args.bind("round", ["number"], ["ndigits"])?;
    let digits = digits.filter(|digits| !digits.is_none()).map(|digits| ops::to_int(rt, digits)).transpose()?;
    match (value, digits) {
        (Value::Float(number), None) => ops::float_to_int(libm::rint(*number)).map(Value::Int),
        (Value::Float(number), Some(digits)) => round_float(rt, *number, digits).map(Value::Float),
        (Value::Object(object), _)
            if let Some(rounded) = object.call_method(rt, "__round__", Args::of(&[digits.into()])) =>
        {
            rounded
        }
        _ => {
            let number = ops::to_int(rt, value).map_err(|_| {
                Raised::type_error(format!("type {} doesn't define __round__ method", type_name(value)))
            })?;
            let unit = 10i128.pow(digits.unwrap_or(0).clamp(-20, 0).unsigned_abs() as u32);
            let (units, rest) = (i128::from(number).div_euclid(unit), i128::from(number).rem_euclid(unit));
            let goes_up = rest * 2 > unit || (rest * 2 == unit && units % 2 != 0);
            i64::try_from((units + i128::from(goes_up)) * unit).map(Value::Int).map_err(|_| ops::too_big())
        }
    }
}

/// Rounds the float's exact decimal value, half to even.
fn round_float(rt: &mut Runtime, number: f64, digits: i64) -> Outcome<f64> {
    if !number.is_finite() || digits > 323 {
        return Ok(number);
    }
    rt.step(digits.clamp(8, 323) as usize + if number.abs() > 1e17 { 300 } else { 0 })?;
    let size = number.abs();
    let text = if digits >= 0 {
        format!("{size:.0$}", digits as usize)
    } else {
        let whole = format!("{:.0}", libm::trunc(size));
        match usize::try_from(whole.len() as i64 + digits) {
            Ok(0) if size > format!("5e{}", whole.len() - 1).parse().unwrap_or(f64::MAX) => {
                format!("1e{}", whole.len())
            }
            Ok(kept @ 1..) => format!("{size:.0$e}", kept - 1),
            _ => "0".into(),
        }
    };
    let rounded = text.parse().ok().filter(|rounded: &f64| rounded.is_finite());
    Ok(rounded.ok_or_else(|| Raised::new(&OVERFLOW_ERROR, "rounded value too large to represent"))?.copysign(number))
}

pub fn divmod(rt: &mut Runtime, args: Args) -> Outcome {
    let [a, b] = args.exactly("divmod")?;
    let is_object = matches!(a, Value::Object(_));
    match (a.as_f64(), b.as_f64()) {
        (Some(_), Some(0.0)) if matches!((a, b), (Value::Float(_), _) | (_, Value::Float(_))) => {
            Err(Raised::new(&ZERO_DIVISION_ERROR, "float divmod()"))
        }
        (None, _) | (_, None) if !is_object => {
            let (a, b) = (type_name(a), type_name(b));
            Err(Raised::type_error(format!("unsupported operand type(s) for divmod(): '{a}' and '{b}'")))
        }
        _ => {
            let parts = [ops::binary(rt, Operator::FloorDivide, a, b)?, ops::binary(rt, Operator::Modulo, a, b)?];
            rt.tuple(parts)
        }
    }
}

pub fn pow(rt: &mut Runtime, args: Args) -> Outcome {
    let ([base, exponent], [modulus]) = args.bind("pow", ["base", "exp"], ["mod"])?;
    let Some(modulus) = modulus.filter(|modulus| !modulus.is_none()) else {
        return ops::binary(rt, Operator::Power, base, exponent);
    };
    let [Ok(base), Ok(exponent), Ok(modulus)] = [base, exponent, modulus].map(|number| ops::to_int(rt, number)) else {
        return Err(Raised::type_error("pow() 3rd argument not allowed unless all arguments are integers"));
    };
    if modulus == 0 {
        return Err(Raised::value_error("pow() 3rd argument cannot be 0"));
    } else if exponent < 0 {
        return Err(Raised::unsupported("modular inverses"));
    }
    rt.step(64)?;
    let (base, size) = (i128::from(base), i128::from(modulus).abs());
    let result = (0..63).rev().fold(1 % size, |result, bit| {
        (result * result % size * if exponent >> bit & 1 == 1 { base } else { 1 }).rem_euclid(size)
    });
    Ok(Value::Int(if modulus < 0 && result != 0 { result - size } else { result } as i64))
}

/// `bin`, `oct` and `hex`.
pub fn in_base(rt: &mut Runtime, args: Args, name: &str, spec: &str) -> Outcome {
    let (number, mut out) = (ops::to_int(rt, &args.exactly::<1>(name)?[0])?, String::new());
    ops::format_into(rt, &mut out, &Value::Int(number), spec).map(|()| out.as_str().into())
}
