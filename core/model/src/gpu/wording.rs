//! Numbers, lists and warnings as messages and schedulers write them.

use allot_base::data::Data;
use allot_base::prelude::*;
pub use allot_base::quantity::format_amount as amount;
use allot_base::source::Warning;

/// "1 GPU", "2 GPUs".
pub fn counted(number: f64, noun: &str) -> String {
    format!("{} {noun}{}", amount(number), if number == 1.0 { "" } else { "s" })
}

pub fn duration(seconds: u64) -> String {
    allot_base::quantity::format_seconds(seconds as f64)
}

/// "a, b and c".
pub fn listed(parts: &[String]) -> String {
    match parts.split_last() {
        None | Some((_, [])) => parts.concat(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// Rounds up, but not for the last bit of a float: 0.1 * 30 is 3.
pub fn round_up(number: f64) -> u64 {
    libm::ceil(number - 1e-9) as u64
}

/// The items without repeats, in the order they first came.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// An integer where the number is whole, so that JSON shows `16`.
pub fn number(number: f64) -> Data {
    if libm::trunc(number) == number && number.abs() < 1e15 { Data::Int(number as i64) } else { Data::Float(number) }
}

pub fn warning(code: &'static str, message: String) -> Warning {
    Warning { code: Str::from(code), message }
}
