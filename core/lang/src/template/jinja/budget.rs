//! Makes a template pay for its bytes out of its fuel, before they are allocated.

use allot_base::limits;
use allot_base::prelude::*;
use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, State, Value};

const BYTES_PER_STEP: u64 = limits::ALLOCATED_BYTES / limits::STEPS;
const BYTES_PER_ITEM: u64 = 24;

pub(super) fn add_to(environment: &mut Environment) {
    environment.add_filter("_paid", |state: &State, value: Value| pay_for(state, &value, 0).map(|()| value));
    environment.add_filter("_times", times);
    environment.add_function("_plain", pay);
    environment.add_function("range", range);
}

pub(super) fn is_spent(error: &Error) -> bool {
    error.kind() == ErrorKind::OutOfFuel
}

pub(super) fn pay(state: &State, bytes: u64) -> Result<(), Error> {
    state.consume_fuel((bytes / BYTES_PER_STEP).min(limits::STEPS + 1))
}

/// Pays for all that a value holds, however often its parts are shared.
pub(super) fn pay_for(state: &State, value: &Value, depth: usize) -> Result<(), Error> {
    if depth > limits::NESTING {
        return Err(ErrorKind::OutOfFuel.into());
    }
    pay(state, BYTES_PER_STEP + value.as_str().map_or(0, str::len) as u64)?;
    if matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable | ValueKind::Map) {
        for item in value.try_iter().into_iter().flatten() {
            pay_for(state, &item, depth + 1)?;
            if value.kind() == ValueKind::Map {
                pay_for(state, &value.get_item(&item)?, depth + 1)?;
            }
        }
    }
    Ok(())
}

/// Jinja's `*`.
fn times(state: &State, left: Value, right: Value) -> Result<Value, Error> {
    let refuse = || {
        let message = format!("cannot multiply {} by {}", left.kind(), right.kind());
        Error::new(
            if left.is_undefined() || right.is_undefined() {
                ErrorKind::UndefinedError
            } else {
                ErrorKind::InvalidOperation
            },
            message,
        )
    };
    let whole = |value: &Value| value.as_i64().filter(|_| value.is_integer() || value.kind() == ValueKind::Bool);
    let float = |value: &Value| whole(value).map(|whole| whole as f64).or_else(|| value.clone().try_into().ok());
    if let (Some(left), Some(right)) = (whole(&left), whole(&right)) {
        return Ok((i128::from(left) * i128::from(right)).into());
    }
    if let (Some(left), Some(right)) = (float(&left), float(&right)) {
        return Ok((left * right).into());
    }
    let (repeated, count) = if whole(&left).is_some() { (&right, &left) } else { (&left, &right) };
    let count = whole(count).ok_or_else(refuse)?.max(0) as u64;
    pay_for(state, repeated, 0)?;
    if let Some(text) = repeated.as_str() {
        pay(state, count.saturating_mul(text.len().max(1) as u64))?;
        return Ok(text.repeat(count as usize).into());
    }
    let items: Vec<Value> =
        if repeated.kind() == ValueKind::Seq { repeated.try_iter()?.collect() } else { return Err(refuse()) };
    pay(state, count.saturating_mul(BYTES_PER_ITEM * items.len().max(1) as u64))?;
    Ok((0..count).flat_map(|_| items.iter().cloned()).collect::<Vec<_>>().into())
}

/// Jinja's `range`. The library's own takes smaller numbers on a 32-bit target.
fn range(first: i64, end: Option<i64>, step: Option<i64>) -> Result<Value, Error> {
    const MOST_ITEMS: u64 = 100_000;
    let ((start, end), step) = (end.map_or((0, first), |end| (first, end)), step.unwrap_or(1));
    if step == 0 {
        return Err(Error::new(ErrorKind::InvalidOperation, "the step of a range cannot be 0"));
    }
    let count = if (end > start) == (step > 0) { end.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    if count > MOST_ITEMS {
        return Err(Error::new(ErrorKind::InvalidOperation, "a range has more than 100000 items"));
    }
    let item = move |index: u32| start.wrapping_add(step.wrapping_mul(index.into()));
    Ok(Value::make_iterable(move || (0..count as u32).map(item)))
}
