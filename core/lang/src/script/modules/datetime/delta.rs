//! `datetime.timedelta`.

use allot_base::prelude::*;

use super::calendar::{DAY, HOUR, MINUTE, SECOND};
use crate::script::ops;
use crate::value::{Args, Class, Object, Operator, Outcome, Raised, Runtime, Value, exceptions};

const MOST_DAYS: i128 = 999_999_999;
const LEAST: i128 = -MOST_DAYS * DAY as i128;
const MOST: i128 = (MOST_DAYS + 1) * DAY as i128 - 1;

pub static TIMEDELTA: Class = Class::new("datetime", "timedelta").constructed_by(construct).with_members(|rt, name| {
    let (_, length) =
        [("min", LEAST), ("max", MOST), ("resolution", 1)].into_iter().find(|(known, _)| *known == name)?;
    delta(rt, length).ok()
});

/// Microseconds.
pub struct Delta(pub i128);

pub fn delta(rt: &mut Runtime, length: i128) -> Outcome {
    if !(LEAST..=MOST).contains(&length) {
        let message = format!("days={}; must have magnitude <= {MOST_DAYS}", length.div_euclid(DAY.into()));
        return Err(Raised::new(&exceptions::OVERFLOW_ERROR, message));
    }
    rt.object(Delta(length))
}

fn construct(rt: &mut Runtime, args: Args) -> Outcome {
    const NAMES: [&str; 7] = ["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"];
    const UNITS: [i64; 7] = [DAY, SECOND, 1, 1000, MINUTE, HOUR, 7 * DAY];
    let ([], amounts) = args.bind("timedelta", [], NAMES)?;
    let (mut whole, mut leftover) = (0, 0.0);
    for ((amount, unit), name) in amounts.into_iter().zip(UNITS).zip(NAMES) {
        let count = match amount {
            None => 0,
            Some(Value::Int(count)) => *count,
            Some(Value::Bool(flag)) => (*flag).into(),
            Some(Value::Float(count)) => {
                let (fraction, count) = libm::modf(*count);
                let (rest, microseconds) = libm::modf(fraction * unit as f64);
                (whole, leftover) = (whole + microseconds as i128, leftover + rest);
                ops::float_to_int(count)?
            }
            Some(other) => {
                let found = ops::type_name(other);
                return Err(Raised::type_error(format!("unsupported type for timedelta {name} component: {found}")));
            }
        };
        whole += i128::from(count) * i128::from(unit);
    }
    // Halves go to the even total.
    let odd = whole & 1;
    delta(rt, whole - odd + libm::rint(leftover + odd as f64) as i128)
}

fn divide_down(dividend: i128, divisor: i128) -> Outcome<(i128, i128)> {
    if divisor == 0 {
        return Err(Raised::new(&exceptions::ZERO_DIVISION_ERROR, "integer division or modulo by zero"));
    }
    let quotient = (dividend * divisor.signum()).div_euclid(divisor.abs());
    Ok((quotient, dividend - quotient * divisor))
}

fn divide_to_nearest(dividend: i128, divisor: i128) -> Outcome<i128> {
    let (quotient, remainder) = divide_down(dividend, divisor)?;
    Ok(quotient + i128::from(2 * remainder.abs() + (quotient & 1) > divisor.abs()))
}

impl Delta {
    /// Days, seconds and microseconds.
    fn parts(&self) -> [i64; 3] {
        let clock = self.0.rem_euclid(DAY.into()) as i64;
        [self.0.div_euclid(DAY.into()) as i64, clock / SECOND, clock % SECOND]
    }

    fn with_delta(&self, rt: &mut Runtime, operator: Operator, other: i128) -> Option<Outcome> {
        let divided = || divide_down(self.0, other);
        Some(match operator {
            Operator::Add => delta(rt, self.0 + other),
            Operator::Subtract => delta(rt, self.0 - other),
            Operator::Divide => divided().map(|_| Value::Float(self.0 as f64 / other as f64)),
            Operator::FloorDivide => {
                divided().and_then(|(quotient, _)| i64::try_from(quotient).map(Value::Int).map_err(|_| ops::too_big()))
            }
            Operator::Modulo => divided().and_then(|(_, remainder)| delta(rt, remainder)),
            _ => Ok(operator.holds_for(self.0.cmp(&other))?.into()),
        })
    }

    fn scaled(&self, operator: Operator, number: &Value) -> Option<Outcome<i128>> {
        let rounded = |length: f64| ops::float_to_int(libm::rint(length)).map(i128::from);
        Some(match (operator, number) {
            (Operator::Multiply, Value::Int(factor)) => Ok(self.0.saturating_mul((*factor).into())),
            (Operator::Divide, Value::Int(divisor)) => divide_to_nearest(self.0, (*divisor).into()),
            (Operator::FloorDivide, Value::Int(divisor)) => divide_down(self.0, (*divisor).into()).map(|pair| pair.0),
            (Operator::Multiply, _) => rounded(self.0 as f64 * number.as_f64()?),
            (Operator::Divide, _) if number.as_f64()? == 0.0 => divide_to_nearest(self.0, 0),
            (Operator::Divide, _) => rounded(self.0 as f64 / number.as_f64()?),
            _ => return None,
        })
    }
}

impl Object for Delta {
    fn class(&self) -> &'static Class {
        &TIMEDELTA
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["days", "seconds", "microseconds"]
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        self.attributes().iter().position(|known| *known == name).map(|index| Ok(self.parts()[index].into()))
    }

    fn methods(&self) -> &'static [&'static str] {
        &["total_seconds"]
    }

    fn call_method(&self, _: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        (name == "total_seconds").then(|| args.exactly(name).map(|[]| Value::Float(self.0 as f64 / SECOND as f64)))
    }

    fn truth(&self, _: &mut Runtime) -> Option<Outcome<bool>> {
        Some(Ok(self.0 != 0))
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        match other.downcast::<Self>() {
            _ if reflected && operator != Operator::Multiply => None,
            Some(other) => self.with_delta(rt, operator, other.0),
            None => Some(self.scaled(operator, other)?.and_then(|length| delta(rt, length))),
        }
    }

    fn operate_unary(&self, rt: &mut Runtime, symbol: &str) -> Option<Outcome> {
        let (_, length) =
            [("-", -self.0), ("+", self.0), ("abs", self.0.abs())].into_iter().find(|(s, _)| *s == symbol)?;
        Some(delta(rt, length))
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| other.0 == self.0)
    }

    fn hash_code(&self) -> Option<u64> {
        Some(self.0 as u64)
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        let named = self.attributes().iter().zip(self.parts()).filter(|(_, amount)| *amount != 0);
        let parts: Vec<_> = named.map(|(name, amount)| format!("{name}={amount}")).collect();
        Ok(format!("datetime.timedelta({})", if parts.is_empty() { "0".into() } else { parts.join(", ") }))
    }

    fn text(&self, _: &mut Runtime) -> Outcome<String> {
        let [days, seconds, microseconds] = self.parts();
        let days = match days {
            0 => String::new(),
            1 | -1 => format!("{days} day, "),
            _ => format!("{days} days, "),
        };
        let fraction = if microseconds == 0 { String::new() } else { format!(".{microseconds:06}") };
        Ok(format!("{days}{}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60))
    }
}
