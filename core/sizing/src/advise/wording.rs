//! Counts and amounts as the advice writes them.

use allot_base::prelude::*;

pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub(super) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub(super) fn figure(amount: f64) -> String {
    let sign = if amount <= -0.05 { "-" } else { "" };
    if amount.abs() < 99.95 {
        format!("{sign}{:.1}", amount.abs())
    } else {
        format!("{sign}{}", grouped(libm::round(amount.abs()) as u64))
    }
}
