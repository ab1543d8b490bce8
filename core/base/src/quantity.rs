//! Sizes, durations and moments as people write them: `12 GiB`, `500M`, `4h`, `1-12:00:00`, `2026-01-15T12:00:00Z`.
//!
//! Each reader's error is a message in the style of [`crate::source::Problem`].

use jiff::civil::{Time, date};
use jiff::fmt::temporal::Pieces;

use crate::prelude::*;

pub const GIB: f64 = (1u64 << 30) as f64;
const DAY: i64 = 86_400;

/// A size in bytes. A bare number is bytes; K, M, G, T and P are powers of 1024, however they are spelt.
pub fn bytes(text: &str) -> Result<i64, String> {
    let size = libm::round(size(text, 1.0)?);
    if size < i64::MAX as f64 { Ok(size as i64) } else { Err(format!("`{text}` is too large a size")) }
}

/// A size in GiB. A bare number is GiB.
pub fn gib(text: &str) -> Result<f64, String> {
    Ok(size(text, GIB)? / GIB)
}

/// A size in bytes, where a bare number counts in units of `bare` bytes.
pub fn size(text: &str, bare: f64) -> Result<f64, String> {
    let read = || {
        let (amount, unit) = leading_number(text.trim())?;
        let unit = unit.to_ascii_lowercase();
        let power = match unit.as_str() {
            "" => return Some(amount * bare),
            "b" | "byte" | "bytes" => 0,
            _ if matches!(unit.get(1..)?, "" | "b" | "i" | "ib") => 1 + "kmgtp".find(unit.get(..1)?)?,
            _ => return None,
        };
        Some(amount * (1u64 << (10 * power)) as f64)
    };
    read().filter(|size| size.is_finite()).ok_or_else(|| format!("`{text}` is not a size such as `12 GiB` or `500M`"))
}

/// A duration in seconds: a bare number, `1h 30m`, or Slurm's `M:S`, `H:M:S`, `D-H`, `D-H:M` and `D-H:M:S`.
pub fn seconds(text: &str) -> Result<f64, String> {
    let trimmed = text.trim();
    let total = if trimmed.contains([':', '-']) { clock_seconds(trimmed) } else { unit_seconds(trimmed) };
    let refusal = || format!("`{text}` is not a duration such as `4h`, `90 min` or `1-12:00:00`");
    total.filter(|total| total.is_finite()).ok_or_else(refusal)
}

fn clock_seconds(text: &str) -> Option<f64> {
    let whole = |part: &str| leading_number(part).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number);
    let (days, clock) = match text.split_once('-') {
        Some((days, clock)) => (Some(whole(days)?), clock),
        None => (None, text),
    };
    let parts = clock.split(':').map(whole).collect::<Option<Vec<f64>>>()?;
    let units: &[f64] = if days.is_none() && parts.len() == 2 { &[60.0, 1.0] } else { &[3600.0, 60.0, 1.0] };
    let within_day: f64 = parts.iter().zip(units).map(|(part, unit)| part * unit).sum();
    (parts.len() <= 3).then_some(days.unwrap_or(0.0) * DAY as f64 + within_day)
}

fn unit_seconds(text: &str) -> Option<f64> {
    let (mut total, mut rest) = (0.0, text);
    loop {
        let is_first = rest.len() == text.len();
        let (amount, after) = leading_number(rest)?;
        let (unit, after) = after.split_at(after.bytes().take_while(u8::is_ascii_alphabetic).count());
        total += match unit.to_ascii_lowercase().as_str() {
            "" if is_first && after.is_empty() => amount,
            "ms" => amount / 1000.0,
            "s" | "sec" | "secs" | "second" | "seconds" => amount,
            "m" | "min" | "mins" | "minute" | "minutes" => amount * 60.0,
            "h" | "hr" | "hrs" | "hour" | "hours" => amount * 3600.0,
            "d" | "day" | "days" => amount * DAY as f64,
            "w" | "week" | "weeks" => amount * 7.0 * DAY as f64,
            _ => return None,
        };
        rest = after.trim_start();
        if rest.is_empty() {
            return Some(total);
        }
    }
}

/// An unsigned number and what follows it. The dot of Nextflow's `8.GB` reads as part of the number.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let run =
        |from: usize, also: u8| from + text[from..].bytes().take_while(|b| b.is_ascii_digit() || *b == also).count();
    let mut end = run(0, b'.');
    match text.as_bytes()[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = run(end + 1, b'0'),
        [b'e' | b'E', b'+', b'0'..=b'9', ..] => end = run(end + 2, b'0'),
        _ => {}
    }
    Some((text[..end].parse().ok()?, text[end..].trim_start()))
}

/// A number with no trailing zeros and at most two decimals, or more if it would otherwise read as 0.
pub fn format_amount(amount: f64) -> String {
    let decimals = if amount.abs() < 0.01 { (1.0 - libm::floor(libm::log10(amount.abs()))).min(10.0) } else { 2.0 };
    format!("{amount:.*}", decimals as usize).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A size for people to read, such as `1.5 GiB`.
pub fn format_bytes(bytes: f64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = (1..units.len()).take_while(|power| bytes.abs() >= (1u64 << (10 * power)) as f64).count();
    format!("{} {}", format_amount(bytes / (1u64 << (10 * power)) as f64), units[power])
}

/// A duration such as `1d 12h`, rounded up to the second, which [`seconds`] reads back.
pub fn format_seconds(seconds: f64) -> String {
    let total = libm::ceil(seconds) as i64;
    let parts = [(total / DAY, 'd'), (total / 3600 % 24, 'h'), (total / 60 % 60, 'm'), (total % 60, 's')];
    let parts: Vec<_> = parts.iter().filter(|part| part.0 != 0).map(|(count, unit)| format!("{count}{unit}")).collect();
    if parts.is_empty() { "0s".to_owned() } else { parts.join(" ") }
}

/// Microseconds since the Unix epoch, from an ISO 8601 date with an optional time. With no offset it is UTC.
pub fn moment(text: &str) -> Result<i64, String> {
    read_moment(text)
        .or_else(|| read_moment(&in_strict_form(text)))
        .ok_or_else(|| format!("`{text}` is not a time such as `2026-01-15T12:00:00Z`"))
}

fn read_moment(text: &str) -> Option<i64> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    let offset = pieces.to_numeric_offset().map_or(0, |offset| i64::from(offset.seconds()));
    let since = local.duration_since(date(1970, 1, 1).to_datetime(Time::midnight()));
    let micros = since.as_secs() * 1_000_000 + i64::from(since.subsec_nanos().div_euclid(1000));
    // A zone's name, as in `[Europe/Paris]`, would take a database of zones.
    (local.year() > 0 && pieces.time_zone_annotation().is_none()).then_some(micros - offset * 1_000_000)
}

/// `2026-1-5 9:30 UTC` as ISO 8601 has it.
fn in_strict_form(text: &str) -> String {
    let text = text.trim().replace("UTC", "Z");
    let (date, time) = text.split_once(' ').filter(|(date, _)| !date.contains(':')).unwrap_or(("", &text));
    let text = format!("{date}{}{}", if date.is_empty() { "" } else { "T" }, time.replace(' ', ""));
    let mut strict = String::new();
    for part in text.split_inclusive(|next: char| !next.is_ascii_digit()) {
        let is_one_digit = part.bytes().take_while(u8::is_ascii_digit).count() == 1;
        strict.extend([if is_one_digit && !strict.ends_with('.') { "0" } else { "" }, part]);
    }
    strict
}

/// The ISO 8601 form, in UTC, of microseconds since the Unix epoch.
pub fn format_moment(micros: i64) -> String {
    let (seconds, micros) = (micros.div_euclid(1_000_000), micros.rem_euclid(1_000_000));
    let ((year, month, day), time) = (date_from_days(seconds.div_euclid(DAY)), seconds.rem_euclid(DAY));
    let fraction = if micros == 0 { String::new() } else { format!(".{micros:06}") };
    format!("{year:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}{fraction}Z", time / 3600, time / 60 % 60, time % 60)
}

/// Days since the Unix epoch of a year, month and day. Years count from March, so that a leap day comes last.
pub fn days_from_date((year, month, day): (i64, i64, i64)) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 719_469
}

/// The year, month and day that lie so many days after the Unix epoch.
pub fn date_from_days(days: i64) -> (i64, i64, i64) {
    let guess = 1970 + (days * 400).div_euclid(146_097);
    let year = (guess - 1..=guess + 1).rfind(|year| days_from_date((*year, 1, 1)) <= days).unwrap_or(guess);
    let month = (1..=12).rfind(|month| days_from_date((year, *month, 1)) <= days).unwrap_or(1);
    (year, month, days - days_from_date((year, month, 1)) + 1)
}
