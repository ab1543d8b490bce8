//! The Gregorian calendar, counted in microseconds from the start of year 1.

use allot_base::prelude::*;

use crate::value::{Outcome, Raised};

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const UNIX_EPOCH: i64 = days_before(1970, 1) * DAY;
pub const END: i64 = days_before(10_000, 1) * DAY;

pub const FIELDS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];

/// Values in the order of [`FIELDS`].
pub type Fields = [i64; 7];

/// `month` may be 13.
pub const fn days_before(year: i64, month: i64) -> i64 {
    const IN_COMMON_YEAR: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    let leap_years_to = if month > 2 { year } else { year - 1 };
    (year - 1) * 365 + leap_years_to / 4 - leap_years_to / 100
        + leap_years_to / 400
        + IN_COMMON_YEAR[month as usize - 1]
}

pub fn join(fields: Fields) -> Outcome<i64> {
    let [year, month, day, hour, minute, second, microsecond] = fields;
    if !(1..=9999).contains(&year) {
        return Err(Raised::value_error(format!("year {year} is out of range")));
    }
    for (index, least, most) in [(1, 1, 12), (3, 0, 23), (4, 0, 59), (5, 0, 59), (6, 0, SECOND - 1)] {
        if !(least..=most).contains(&fields[index]) {
            return Err(Raised::value_error(format!("{} must be in {least}..{most}", FIELDS[index])));
        }
    }
    if day < 1 || day > days_before(year, month + 1) - days_before(year, month) {
        return Err(Raised::value_error("day is out of range for month"));
    }
    Ok((days_before(year, month) + day - 1) * DAY + hour * HOUR + minute * MINUTE + second * SECOND + microsecond)
}

pub fn split(moment: i64) -> Fields {
    let (days, clock) = (moment / DAY, moment % DAY);
    let year = (days / 366 + 1..).find(|year| days_before(year + 1, 1) > days).unwrap_or(1);
    let month = (1..12).find(|month| days_before(year, month + 1) > days).unwrap_or(12);
    let day = days - days_before(year, month) + 1;
    [year, month, day, clock / HOUR, clock / MINUTE % 60, clock / SECOND % 60, clock % SECOND]
}

/// Monday is 0.
pub fn weekday(moment: i64) -> i64 {
    moment / DAY % 7
}

/// January the first is 0.
pub fn day_of_year(moment: i64) -> i64 {
    moment / DAY - days_before(split(moment)[0], 1)
}

/// The ISO year, week and weekday. A week belongs to the year of its Thursday.
pub fn iso_week(moment: i64) -> [i64; 3] {
    let thursday = moment + (3 - weekday(moment)) * DAY;
    [split(thursday)[0], day_of_year(thursday) / 7 + 1, weekday(moment) + 1]
}
