//! Dates and times from text: `fromisoformat` and `strptime`.

use allot_base::prelude::*;

use super::calendar::{self, DAY, Fields, HOUR, MINUTE, SECOND};
use super::reading::{Kind, Moment};
use super::write::{DAYS, MONTHS, shorthand};
use super::zone::Zone;
use crate::value::{Outcome, Raised};

struct Scanner<'a>(&'a str);

impl Scanner<'_> {
    /// Letter case is free.
    fn eat(&mut self, word: &str) -> bool {
        let split = self.0.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word));
        split.inspect(|(_, rest)| self.0 = rest).is_some()
    }

    fn digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) = self.0.split_at_checked(count)?;
        let number = digits.parse().ok().filter(|_| digits.bytes().all(|digit| digit.is_ascii_digit()))?;
        self.0 = rest;
        Some(number)
    }

    /// The longest run of up to `width` digits that is within the bounds.
    fn number(&mut self, width: usize, least: i64, most: i64) -> Option<i64> {
        let fits = |count: &usize| Scanner(self.0).digits(*count).is_some_and(|found| (least..=most).contains(&found));
        let count = (1..=width).rev().find(fits)?;
        self.digits(count)
    }

    /// The digits after a decimal point, in millionths.
    fn fraction(&mut self) -> Option<i64> {
        let before = self.0.len();
        let digits = self.number(6, 0, SECOND)?;
        Some(digits * 10i64.pow(6 - (before - self.0.len()) as u32))
    }

    fn one_of(&mut self, names: &[&str], length: usize) -> Option<i64> {
        names.iter().position(|name| self.eat(name.get(..length).unwrap_or(name))).map(|index| index as i64)
    }

    /// `HH[:MM[:SS[.ffffff]]]`, with or without its colons.
    fn clock(&mut self) -> Option<[i64; 4]> {
        let mut fields = [self.digits(2)?, 0, 0, 0];
        for field in &mut fields[1..3] {
            *field = if self.eat(":") { self.digits(2)? } else { self.digits(2).unwrap_or(0) };
        }
        if self.eat(".") || self.eat(",") {
            fields[3] = self.fraction()?;
            self.0 = self.0.trim_start_matches(|digit: char| digit.is_ascii_digit());
        }
        Some(fields)
    }

    fn zone(&mut self) -> Option<Zone> {
        let sign = [0, 1, -1][self.one_of(&["Z", "+", "-"], 1)? as usize];
        let [hours, minutes, seconds, _] = if sign == 0 { [0; 4] } else { self.clock()? };
        Zone::at((sign * (hours * HOUR + minutes * MINUTE + seconds * SECOND)).into()).ok()
    }

    fn iso(&mut self, kind: Kind) -> Option<(Fields, Option<Zone>)> {
        let (mut fields, mut zone) = ([1, 1, 1, 0, 0, 0, 0], None);
        if kind != Kind::Time {
            fields[0] = self.digits(4)?;
            let dashes = self.eat("-");
            fields[1] = self.digits(2).filter(|_| self.eat("-") == dashes)?;
            fields[2] = self.digits(2)?;
        }
        if kind == Kind::Time || (kind == Kind::Both && !self.0.is_empty()) {
            let skipped = self.0.chars().next().filter(|first| kind == Kind::Both || *first == 'T');
            self.0 = &self.0[skipped.map_or(0, char::len_utf8)..];
            fields[3..].copy_from_slice(&self.clock()?);
            zone = if self.0.is_empty() { None } else { Some(self.zone()?) };
        }
        self.0.is_empty().then_some((fields, zone))
    }
}

pub fn iso(kind: Kind, text: &str) -> Outcome<Moment> {
    match Scanner(text).iso(kind) {
        Some((fields, zone)) => Ok(Moment::new(kind, calendar::join(fields)?, zone)),
        None if text.get(4..).is_some_and(|rest| rest.starts_with('W') || rest.starts_with("-W")) => {
            Err(Raised::unsupported("week dates in `fromisoformat`"))
        }
        None => Err(Raised::value_error(format!("Invalid isoformat string: '{text}'"))),
    }
}

pub fn formatted(text: &str, format: &str) -> Outcome<Moment> {
    let mut reader = Reader {
        text: Scanner(text),
        fields: [1900, 1, 1, 0, 0, 0, 0],
        zone: None,
        afternoon: false,
        twelve_hour: false,
        yearday: None,
    };
    if !reader.follow(format)? {
        return Err(Raised::value_error(format!("time data '{text}' does not match format '{format}'")));
    }
    if !reader.text.0.is_empty() {
        return Err(Raised::value_error(format!("unconverted data remains: {}", reader.text.0)));
    }
    if reader.twelve_hour {
        reader.fields[3] = reader.fields[3] % 12 + 12 * i64::from(reader.afternoon);
    }
    if let Some(yearday) = reader.yearday {
        let date = calendar::split(calendar::join([reader.fields[0], 1, 1, 0, 0, 0, 0])? + (yearday - 1) * DAY);
        reader.fields[..3].copy_from_slice(&date[..3]);
    }
    Ok(Moment::new(Kind::Both, calendar::join(reader.fields)?, reader.zone))
}

struct Reader<'a> {
    text: Scanner<'a>,
    fields: Fields,
    zone: Option<Zone>,
    afternoon: bool,
    twelve_hour: bool,
    yearday: Option<i64>,
}

impl Reader<'_> {
    /// Whether the text fits the format.
    fn follow(&mut self, format: &str) -> Outcome<bool> {
        let mut letters = format.chars().peekable();
        while let Some(letter) = letters.next() {
            let fits = if letter.is_whitespace() {
                while letters.next_if(|next| next.is_whitespace()).is_some() {}
                let before = self.text.0.len();
                self.text.0 = self.text.0.trim_start();
                self.text.0.len() < before
            } else if letter != '%' {
                self.text.eat(letter.encode_utf8(&mut [0; 4]))
            } else {
                match letters.next() {
                    Some(code @ ('c' | 'x' | 'X')) => {
                        self.follow(&shorthand(code).unwrap_or_default().replace("%e", "%d"))?
                    }
                    Some(code) if "YymdHIMSfjbBaApzZwu%".contains(code) => self.directive(code).is_some(),
                    Some(code @ ('U' | 'W' | 'G' | 'V')) => {
                        return Err(Raised::unsupported(&format!("`%{code}` in `strptime`")));
                    }
                    Some(code) => {
                        return Err(Raised::value_error(format!("'{code}' is a bad directive in format '{format}'")));
                    }
                    None => return Err(Raised::value_error(format!("stray % in format '{format}'"))),
                }
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn directive(&mut self, code: char) -> Option<()> {
        let text = &mut self.text;
        let name_length = if code.is_lowercase() { 3 } else { usize::MAX };
        self.twelve_hour |= code == 'I';
        match code {
            'Y' => self.fields[0] = text.digits(4)?,
            'y' => self.fields[0] = (text.digits(2)? + 31) % 100 + 1969,
            'm' => self.fields[1] = text.number(2, 1, 12)?,
            'b' | 'B' => self.fields[1] = text.one_of(&MONTHS, name_length)? + 1,
            'd' => self.fields[2] = text.number(2, 1, 31)?,
            'H' => self.fields[3] = text.number(2, 0, 23)?,
            'I' => self.fields[3] = text.number(2, 1, 12)?,
            'M' => self.fields[4] = text.number(2, 0, 59)?,
            'S' => self.fields[5] = text.number(2, 0, 61)?,
            'f' => self.fields[6] = text.fraction()?,
            'j' => self.yearday = Some(text.number(3, 1, 366)?),
            'p' => self.afternoon = text.one_of(&["AM", "PM"], 2)? == 1,
            'z' => self.zone = Some(text.zone()?),
            'Z' => _ = text.one_of(&["UTC", "GMT"], 3)?,
            'a' | 'A' => _ = text.one_of(&DAYS, name_length)?,
            'w' | 'u' => _ = text.number(1, 0, 7)?,
            _ => text.eat("%").then_some(())?,
        }
        Some(())
    }
}
