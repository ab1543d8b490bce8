//! `datetime`. The clock is the decision's, and local time is UTC.

mod calendar;
mod delta;
mod moment;
mod read;
mod reading;
mod write;
mod zone;

use crate::value::{Module, Value};

pub static MODULE: Module = Module {
    name: "datetime",
    functions: &[],
    classes: &[&moment::DATE, &moment::DATETIME, &moment::TIME, &delta::TIMEDELTA, &zone::TIMEZONE, &zone::TZINFO],
    other: |rt, name| match name {
        "UTC" => rt.object(zone::Zone::UTC).ok(),
        "MINYEAR" => Some(Value::Int(1)),
        "MAXYEAR" => Some(Value::Int(9999)),
        _ => None,
    },
};
