//! The built-in functions that make or work on numbers.

use allot_base::prelude::*;

use crate::script::ops::{self, type_name};
use crate::value::exceptions::{OVERFLOW_ERROR, ZERO_DIVISION_ERROR};
use crate::value::{Args, Operator, Outcome, Raised, Runtime, Value};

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
