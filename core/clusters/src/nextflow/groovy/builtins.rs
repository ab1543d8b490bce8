//! Operators, properties and methods. Nothing stands for a result that is not known.

use core::cmp::Ordering;

use allot_base::prelude::*;

use super::value::Value::{self, Bool, Decimal, Duration, Integer, List, Map, Memory, Null, Text};

const LONGEST_RANGE: i64 = 1000;

pub fn operate(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    Some(match (operator, left, right) {
        _ if !left.is_known() || !right.is_known() => return None,
        ("==", ..) => Bool(equal(left, right)?),
        ("!=", ..) => Bool(!equal(left, right)?),
        ("<", ..) => Bool(compare(left, right)?.is_lt()),
        ("<=", ..) => Bool(compare(left, right)?.is_le()),
        (">", ..) => Bool(compare(left, right)?.is_gt()),
        (">=", ..) => Bool(compare(left, right)?.is_ge()),
        ("<=>", ..) => Integer(compare(left, right)? as i64),
        ("in", _, List(items)) => {
            Bool(items.iter().map(|item| equal(left, item)).collect::<Option<Vec<_>>>()?.contains(&true))
        }
        (".." | "..<", Integer(first), Integer(last)) if (0..LONGEST_RANGE).contains(&last.checked_sub(*first)?) => {
            List((*first..=*last).filter(|at| operator == ".." || at < last).map(Integer).collect())
        }
        ("+", List(items), List(more)) => List(items.iter().chain(more.iter()).cloned().collect()),
        ("+", List(items), _) => List(items.iter().chain([right]).cloned().collect()),
        ("+", Memory(left), Memory(right)) => Memory(left + right),
        ("-", Memory(left), Memory(right)) if left >= right => Memory(left - right),
        ("+", Duration(left), Duration(right)) => Duration(left + right),
        ("-", Duration(left), Duration(right)) if left >= right => Duration(left - right),
        ("*", Memory(amount), factor) | ("*", factor, Memory(amount)) => {
            Memory(whole(libm::trunc(amount * factor.number()?))?)
        }
        ("*", Duration(amount), factor) | ("*", factor, Duration(amount)) => {
            Duration(whole(libm::trunc(amount * factor.number()?))?)
        }
        ("/", Memory(amount), _) => Memory(whole(libm::round(amount / right.number()?))?),
        ("/", Duration(amount), _) => Duration(whole(libm::round(amount / right.number()?))?),
        ("+", Integer(left), Integer(right)) => Integer(left.checked_add(*right)?),
        ("-", Integer(left), Integer(right)) => Integer(left.checked_sub(*right)?),
        ("*", Integer(left), Integer(right)) => Integer(left.checked_mul(*right)?),
        ("%", Integer(left), Integer(right)) => Integer(left.checked_rem(*right)?),
        ("**", Integer(left), Integer(right @ 0..)) => Integer(left.checked_pow((*right).try_into().ok()?)?),
        _ => {
            let (left, right) = (left.number()?, right.number()?);
            let result = match operator {
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                "/" => left / right,
                "**" => libm::pow(left, right),
                _ => return None,
            };
            // Groovy's decimals are exact, so `0.1 * 30` must not fall short of 3.
            let nearest = libm::round(result);
            Decimal(Some(if (result - nearest).abs() < 1e-9 { nearest } else { result }).filter(|it| it.is_finite())?)
        }
    })
}

/// Nextflow keeps an amount in a `long`, and refuses a negative one.
fn whole(amount: f64) -> Option<f64> {
    (0.0..i64::MAX as f64).contains(&amount).then_some(amount)
}

fn equal(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        _ if !left.is_known() || !right.is_known() => None,
        (Null | Bool(_), _) | (_, Null | Bool(_)) => Some(left == right),
        _ => compare(left, right).map(Ordering::is_eq),
    }
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Null, _) | (_, Null) => Some((*left != Null).cmp(&(*right != Null))),
        (Memory(_), _) | (_, Memory(_)) => left.bytes()?.partial_cmp(&right.bytes()?),
        (Duration(_), _) | (_, Duration(_)) => left.milliseconds()?.partial_cmp(&right.milliseconds()?),
        (Text(left), Text(right)) => Some(left.as_str().cmp(right)),
        _ => left.number()?.partial_cmp(&right.number()?),
    }
}

fn bytes_in(unit: &str) -> Option<f64> {
    ["B", "KB", "MB", "GB", "TB", "PB"].iter().position(|it| *it == unit).map(|power| (1u64 << (10 * power)) as f64)
}

fn milliseconds_in(unit: &str) -> Option<f64> {
    Some(match unit {
        "ms" | "milli" | "millis" => 1.0,
        "s" | "sec" | "second" | "seconds" => 1e3,
        "m" | "min" | "minute" | "minutes" => 6e4,
        "h" | "hour" | "hours" => 3.6e6,
        "d" | "day" | "days" => 8.64e7,
        _ => return None,
    })
}

pub fn member(of: &Value, key: &Value) -> Option<Value> {
    Some(match (of, key) {
        (Map(_) | Null, Text(key)) => of.get(key),
        (List(items), Integer(index)) => {
            let index = if *index < 0 { index + items.len() as i64 } else { *index };
            items.get(usize::try_from(index).ok()?).cloned().unwrap_or_default()
        }
        (Memory(bytes), Text(unit)) => {
            let power = ["bytes", "kilo", "mega", "giga"].iter().position(|it| *it == unit.as_str())?;
            Integer(*bytes as i64 >> (10 * power))
        }
        (Duration(milliseconds), Text(unit)) => Integer((milliseconds / milliseconds_in(unit)?) as i64),
        (_, Text(unit)) => match bytes_in(unit) {
            Some(bytes) => Memory(whole(libm::round(of.number()? * bytes))?),
            None => Duration(whole(libm::round(of.number()? * milliseconds_in(unit)?))?),
        },
        _ => return None,
    })
}

pub fn cast(value: &Value, kind: &str) -> Option<Value> {
    match kind {
        "int" | "Integer" | "long" | "Long" => value.whole().map(Integer),
        "double" | "Double" | "float" | "Float" => {
            value.number().or_else(|| value.as_text()?.parse().ok()).map(Decimal)
        }
        "MemoryUnit" | "Memory" => value.bytes().map(Memory),
        "Duration" => value.milliseconds().map(Duration),
        "String" => value.shown().map(Value::from),
        _ => None,
    }
}

/// A method of a class, such as `Math.min`.
pub fn class_method(class: &str, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (class, name, arguments) {
        ("MemoryUnit" | "Duration", "of", [value]) => cast(value, class)?,
        ("Math", "min" | "max", [first, second]) => {
            method(&List(arguments.into()), name, &[]).filter(|_| first.number().and(second.number()).is_some())?
        }
        ("Math", "ceil", [value]) => Decimal(libm::ceil(value.number()?)),
        ("Math", "floor", [value]) => Decimal(libm::floor(value.number()?)),
        ("Math", "round", [value]) => Integer(libm::floor(value.number()? + 0.5) as i64),
        ("Math", "pow", [base, power]) => operate("**", &Decimal(base.number()?), power)?,
        _ => return None,
    })
}

pub fn method(on: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (on, name, arguments) {
        _ if !on.is_known() => return None,
        (_, "compareTo", [other]) => operate("<=>", on, other)?,
        (_, "multiply", [other]) => operate("*", on, other)?,
        (Integer(left), "intdiv", [Integer(right)]) => Integer(left.checked_div(*right)?),
        (Text(text), "contains", [Text(part)]) => Bool(text.contains(part.as_str())),
        (Text(text), "startsWith", [Text(part)]) => Bool(text.starts_with(part.as_str())),
        (Text(text), "endsWith", [Text(part)]) => Bool(text.ends_with(part.as_str())),
        (Text(text), "trim", []) => Value::text(text.trim()),
        (Text(text), "tokenize", [Text(marks)]) => {
            List(text.split(|it| marks.contains(it)).filter(|part| !part.is_empty()).map(Value::text).collect())
        }
        (Map(entries), "containsKey", [Text(key)]) => Bool(entries.contains_key(key)),
        (List(_), "contains", [item]) => operate("in", item, on)?,
        (List(items), "size", []) => Integer(items.len() as i64),
        (List(items), "join", [between @ Text(_)]) => {
            let mut joined = items.first().map_or(Some(Default::default()), Value::shown)?;
            for item in items.iter().skip(1) {
                joined.push(between.shown()?);
                joined.push(item.shown()?);
            }
            joined.into()
        }
        (List(items), "min" | "max", []) if items.iter().all(|item| item.is_known() && *item != Null) => {
            let wanted = if name == "min" { Ordering::Less } else { Ordering::Greater };
            let keep = |best, item| Some(if compare(item, best)? == wanted { item } else { best });
            items.iter().try_fold(items.first()?, keep)?.clone()
        }
        (_, "intValue" | "longValue", []) => cast(on, "int")?,
        (Memory(_) | Duration(_), _, []) if name != "toString" => {
            member(on, &Value::text(&name.strip_prefix("to").or(name.strip_prefix("get"))?.to_ascii_lowercase()))?
        }
        (_, _, []) if *on != Null => cast(on, name.strip_prefix("to")?)?,
        _ => return None,
    })
}
