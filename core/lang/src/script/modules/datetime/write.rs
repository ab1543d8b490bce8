//! Dates and times as text: `isoformat`, and `strftime` as on Linux in the C locale.

use allot_base::prelude::*;

use super::calendar::{self, SECOND, UNIX_EPOCH};
use super::reading::{Kind, Moment};
use super::zone::Zone;
use crate::value::{Outcome, Raised};

pub const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub fn iso(moment: &Moment, separator: &str, precision: &str) -> Outcome<String> {
    let [year, month, day, hour, minute, second, microsecond] = moment.fields();
    let mut time = format!("{hour:02}:{minute:02}:{second:02}.{microsecond:06}");
    time.truncate(match precision {
        "hours" => 2,
        "minutes" => 5,
        "seconds" => 8,
        "auto" if microsecond == 0 => 8,
        "milliseconds" => 12,
        "auto" | "microseconds" => 15,
        _ => return Err(Raised::value_error("Unknown timespec value")),
    });
    time.extend(moment.zone.as_ref().map(|zone| zone.offset_text(":")));
    let date = format!("{year:04}-{month:02}-{day:02}");
    Ok(match moment.kind {
        Kind::Date => date,
        Kind::Time => time,
        Kind::Both => [&date, separator, &time].concat(),
    })
}

pub fn formatted(moment: &Moment, format: &str) -> String {
    if moment.kind == Kind::Time {
        let reading = moment.reading + calendar::days_before(1900, 1) * calendar::DAY;
        return formatted(&Moment::new(Kind::Both, reading, moment.zone.clone()), format);
    }
    let (mut out, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        let flag = after.chars().next().filter(|flag| "-_0^".contains(*flag));
        let mut letters = after[flag.map_or(0, char::len_utf8)..].chars();
        let text = letters.next().and_then(|letter| directive(moment, letter, flag));
        rest = if text.is_some() { letters.as_str() } else { after };
        out.extend([before, text.as_deref().unwrap_or("%")]);
    }
    out + rest
}

fn directive(moment: &Moment, letter: char, flag: Option<char>) -> Option<String> {
    let [year, month, day, hour, minute, second, microsecond] = moment.fields();
    let (weekday, yearday) = (calendar::weekday(moment.reading), calendar::day_of_year(moment.reading));
    let (number, width) = match letter {
        'Y' => (year, 1),
        'y' => (year % 100, 2),
        'C' => (year / 100, 2),
        'm' => (month, 2),
        'd' | 'e' => (day, 2),
        'H' | 'k' => (hour, 2),
        'I' | 'l' => ((hour + 11) % 12 + 1, 2),
        'M' => (minute, 2),
        'S' => (second, 2),
        'f' => (microsecond, 6),
        'j' => (yearday + 1, 3),
        'w' => ((weekday + 1) % 7, 1),
        'u' => (weekday + 1, 1),
        'U' => ((yearday + 7 - (weekday + 1) % 7) / 7, 2),
        'W' => ((yearday + 7 - weekday) / 7, 2),
        'G' => (calendar::iso_week(moment.reading)[0], 1),
        'V' => (calendar::iso_week(moment.reading)[1], 2),
        's' => ((moment.reading - UNIX_EPOCH).div_euclid(SECOND), 1),
        _ => {
            let text = words(moment, letter)?;
            return Some(if flag == Some('^') { text.to_ascii_uppercase() } else { text });
        }
    };
    Some(match (flag, letter) {
        (Some('-'), _) => number.to_string(),
        (Some('_'), _) | (None, 'e' | 'k' | 'l') => format!("{number:width$}"),
        _ => format!("{number:0width$}"),
    })
}

fn words(moment: &Moment, letter: char) -> Option<String> {
    let [_, month, _, hour, ..] = moment.fields();
    let (day, month) = (DAYS[calendar::weekday(moment.reading) as usize], MONTHS[month as usize - 1]);
    let text = match letter {
        'A' => day,
        'a' => &day[..3],
        'B' => month,
        'b' | 'h' => &month[..3],
        'p' => ["AM", "PM"][usize::from(hour >= 12)],
        'P' => ["am", "pm"][usize::from(hour >= 12)],
        'n' => "\n",
        't' => "\t",
        '%' => "%",
        'z' => return Some(moment.zone.as_ref().map(|zone| zone.offset_text("")).unwrap_or_default()),
        'Z' => return Some(moment.zone.as_ref().map(Zone::name).unwrap_or_default()),
        _ => return shorthand(letter).map(|format| formatted(moment, format)),
    };
    Some(text.into())
}

/// The directives that stand for several others.
pub fn shorthand(letter: char) -> Option<&'static str> {
    Some(match letter {
        'c' => "%a %b %e %H:%M:%S %Y",
        'x' | 'D' => "%m/%d/%y",
        'X' | 'T' => "%H:%M:%S",
        'F' => "%Y-%m-%d",
        'R' => "%H:%M",
        'r' => "%I:%M:%S %p",
        _ => return None,
    })
}
