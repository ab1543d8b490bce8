//! Arithmetic on ints and floats.

use allot_base::prelude::*;

use crate::value::exceptions::{OVERFLOW_ERROR, ZERO_DIVISION_ERROR};
use crate::value::{Operator, Outcome, Raised, Value};

#[cold]
pub fn too_big() -> Raised {
    Raised::unsupported("integers beyond 64 bits")
}

fn by_zero(message: &'static str) -> Option<Outcome> {
    Some(Err(Raised::new(&ZERO_DIVISION_ERROR, message)))
}

/// `None` when ints do not have this operator.
#[inline]
pub(super) fn ints(operator: Operator, a: i64, b: i64) -> Option<Outcome> {
    let result = match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide if b == 0 => return by_zero("division by zero"),
        Operator::Divide => return Some(Ok(Value::Float(exact_quotient(a, b)))),
        Operator::FloorDivide if b == 0 => return by_zero("integer division or modulo by zero"),
        Operator::FloorDivide => {
            a.checked_div(b).map(|quotient| quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)))
        }
        Operator::Modulo if b == 0 => return by_zero("integer modulo by zero"),
        Operator::Modulo => {
            let rest = a.wrapping_rem(b);
            Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
        }
        Operator::Power if b < 0 => return floats(operator, a as f64, b as f64),
        // Past 64, only the exponent's parity can still give a result that fits.
        Operator::Power => a.checked_pow(b.min(64 + b % 2) as u32),
        Operator::ShiftLeft | Operator::ShiftRight if b < 0 => {
            return Some(Err(Raised::value_error("negative shift count")));
        }
        Operator::ShiftLeft => i64::try_from(i128::from(a) << b.min(64)).ok(),
        Operator::ShiftRight => Some(a >> b.min(63)),
        Operator::BitAnd => Some(a & b),
        Operator::BitOr => Some(a | b),
        Operator::BitXor => Some(a ^ b),
        _ => return operator.holds_for(a.cmp(&b)).map(|holds| Ok(Value::Bool(holds))),
    };
    Some(result.map(Value::Int).ok_or_else(too_big))
}

/// Rounded once, even where the ints themselves do not fit a float.
fn exact_quotient(a: i64, b: i64) -> f64 {
    if a == 0 || (a.unsigned_abs() | b.unsigned_abs()) >> 53 == 0 {
        return a as f64 / b as f64;
    }
    let (top, bottom) = (u128::from(a.unsigned_abs()), u128::from(b.unsigned_abs()));
    let shift = top.leading_zeros();
    let scaled = top << shift;
    let magnitude = libm::ldexp(((scaled / bottom) | u128::from(scaled % bottom != 0)) as f64, -(shift as i32));
    if (a < 0) != (b < 0) { -magnitude } else { magnitude }
}

/// `None` when the operator is not float arithmetic.
#[inline]
pub(super) fn floats(operator: Operator, a: f64, b: f64) -> Option<Outcome> {
    Some(Ok(Value::Float(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide if b == 0.0 => return by_zero("float division by zero"),
        Operator::Divide => a / b,
        Operator::FloorDivide if b == 0.0 => return by_zero("float floor division by zero"),
        Operator::FloorDivide => floor_quotient(a, b),
        Operator::Modulo if b == 0.0 => return by_zero("float modulo"),
        Operator::Modulo => match libm::fmod(a, b) {
            0.0 => libm::copysign(0.0, b),
            rest if (rest < 0.0) != (b < 0.0) => rest + b,
            rest => rest,
        },
        Operator::Power if a == 0.0 && b < 0.0 && b.is_finite() => {
            return by_zero("0.0 cannot be raised to a negative power");
        }
        Operator::Power => return Some(power(a, b)),
        _ => return None,
    })))
}

fn floor_quotient(a: f64, b: f64) -> f64 {
    let rest = libm::fmod(a, b);
    let quotient = (a - rest) / b - f64::from(u8::from(rest != 0.0 && (rest < 0.0) != (b < 0.0)));
    if quotient == 0.0 {
        return libm::copysign(0.0, a / b);
    }
    let floor = libm::floor(quotient);
    if quotient - floor > 0.5 { floor + 1.0 } else { floor }
}

fn power(base: f64, exponent: f64) -> Outcome {
    let finite = base.is_finite() && exponent.is_finite();
    if finite && base < 0.0 && exponent != libm::floor(exponent) {
        return Err(Raised::unsupported("complex numbers"));
    }
    let result = super::precise::pow(base, exponent);
    if finite && result.is_infinite() {
        return Err(Raised::with_args(&OVERFLOW_ERROR, vec![Value::Int(34), "Numerical result out of range".into()]));
    }
    Ok(Value::Float(result))
}
