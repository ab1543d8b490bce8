//! Counts and amounts as reports write them.

use allot_base::prelude::*;

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub(crate) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub(crate) fn figure(amount: f64) -> String {
    let sign = if amount <= -0.05 { "-" } else { "" };
    if amount.abs() < 99.95 {
        format!("{sign}{:.1}", amount.abs())
    } else {
        format!("{sign}{}", grouped(libm::round(amount.abs()) as u64))
    }
}

/// A time to two units: `45s`, `2m 18s`, `1d 4h`.
pub(crate) fn duration(seconds: f64) -> String {
    let unit =
        [(86_400.0, 3600.0), (3600.0, 60.0)].into_iter().find(|(from, _)| seconds >= *from).map_or(1.0, |it| it.1);
    allot_base::quantity::format_seconds(libm::round(seconds / unit) * unit)
}

/// The last part of a Tool Shed id.
pub(crate) fn short_name(name: &str) -> &str {
    name.rsplit_once('/').filter(|_| name.contains("/repos/")).map_or(name, |(_, last)| last)
}
