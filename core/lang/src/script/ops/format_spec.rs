//! The format specification mini-language: `{value:>8.2f}`.

use core::fmt::Write;
use core::iter::repeat_n;

use allot_base::prelude::*;

use super::basic::{scan, type_name};
use super::text::{float_repr, push, text, with_python_exponent};
use crate::value::exceptions::OVERFLOW_ERROR;
use crate::value::{Outcome, Raised, Runtime, Value};

/// Appends `format(value, spec)`.
#[inline]
pub fn format_into(rt: &mut Runtime, out: &mut String, value: &Value, spec: &str) -> Outcome<()> {
    match value {
        _ if !spec.is_empty() => format_with_spec(rt, out, value, spec),
        Value::Str(text) => push(rt, out, text),
        Value::Int(number) => rt.allocate(20).map(|()| write!(out, "{number}").unwrap_or_default()),
        _ => text(rt, value).and_then(|text| push(rt, out, &text)),
    }
}

fn format_with_spec(rt: &mut Runtime, out: &mut String, value: &Value, written: &str) -> Outcome<()> {
    rt.step(4 + written.len() / 8)?;
    let kind = type_name(value);
    let spec = || Spec::parse(written, kind);
    match value {
        Value::Str(text) => spec()?.checked_for_text()?.text(rt, out, text),
        Value::Int(number) => spec()?.checked_for_int(kind)?.int(rt, out, *number),
        Value::Bool(flag) => spec()?.checked_for_int(kind)?.int(rt, out, (*flag).into()),
        Value::Float(number) => spec()?.float(rt, out, *number),
        Value::Object(object) if let Some(text) = object.format(rt, written) => push(rt, out, &text?),
        Value::Object(object) if let Some(builtin) = object.as_builtin() => format_into(rt, out, &builtin, written),
        _ => Err(Raised::type_error(format!("unsupported format string passed to {kind}.__format__"))),
    }
}

#[derive(Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    /// `z`: a negative zero loses its sign.
    pub plain_zero: bool,
    pub alternate: bool,
    pub zero_padded: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

pub(super) fn take(rest: &mut &str, options: &str) -> Option<char> {
    let first = rest.chars().next().filter(|first| options.contains(*first))?;
    *rest = &rest[1..];
    Some(first)
}

/// Leading digits. A number too large to hold is the largest, which no budget allows.
pub(super) fn take_number(rest: &mut &str) -> Option<usize> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

fn refuse<T>(message: impl Into<Str>) -> Outcome<T> {
    Err(Raised::value_error(message))
}

fn unknown_code<T>(code: char, kind: &str) -> Outcome<T> {
    refuse(format!("Unknown format code '{code}' for object of type '{kind}'"))
}

impl Spec {
    fn parse(written: &str, kind: &str) -> Outcome<Self> {
        let mut spec = Self::default();
        let mut characters = written.chars();
        let first = characters.next();
        let rest = &mut characters.as_str();
        if rest.starts_with(['<', '>', '^', '=']) {
            spec.fill = first;
        } else {
            *rest = written;
        }
        spec.align = take(rest, "<>^=");
        spec.sign = take(rest, "+- ");
        spec.plain_zero = take(rest, "z").is_some();
        spec.alternate = take(rest, "#").is_some();
        spec.zero_padded = spec.fill.is_none() && take(rest, "0").is_some();
        spec.width = take_number(rest).unwrap_or(0);
        spec.grouping = take(rest, ",_");
        if spec.grouping.is_some_and(|mark| rest.starts_with(if mark == ',' { '_' } else { ',' })) {
            return refuse("Cannot specify both ',' and '_'.");
        }
        if take(rest, ".").is_some() {
            let precision = take_number(rest);
            spec.precision = Some(precision.map_or_else(|| refuse("Format specifier missing precision"), Ok)?);
        }
        if rest.chars().nth(1).is_some() {
            return refuse(format!("Invalid format specifier '{written}' for object of type '{kind}'"));
        }
        spec.kind = rest.chars().next();
        match (spec.grouping, spec.kind.or((kind == "str").then_some('s'))) {
            (None, _) | (_, None) | (Some('_'), Some('b' | 'o' | 'x' | 'X')) => Ok(spec),
            (_, Some('d' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%')) => Ok(spec),
            (Some(mark), Some(code)) => refuse(format!("Cannot specify '{mark}' with '{code}'.")),
        }
    }

    fn checked_for_text(self) -> Outcome<Self> {
        let refused = match self {
            Self { kind: Some(code), .. } if code != 's' => return unknown_code(code, "str"),
            Self { sign: Some(' '), .. } => "Space",
            Self { sign: Some(_), .. } => "Sign",
            Self { plain_zero: true, .. } => "Negative zero coercion (z)",
            Self { alternate: true, .. } => "Alternate form (#)",
            Self { align: Some('='), .. } => "'=' alignment",
            _ => return Ok(self),
        };
        refuse(format!("{refused} not allowed in string format specifier"))
    }

    fn checked_for_int(self, kind: &str) -> Outcome<Self> {
        match (self.kind.unwrap_or('d'), &self) {
            ('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%', _) => Ok(self),
            (code, _) if !"bcdnoxX".contains(code) => unknown_code(code, kind),
            (_, Self { precision: Some(_), .. }) => refuse("Precision not allowed in integer format specifier"),
            (_, Self { plain_zero: true, .. }) => {
                refuse("Negative zero coercion (z) not allowed in integer format specifier")
            }
            ('c', Self { sign: Some(_), .. }) => refuse("Sign not allowed with integer format specifier 'c'"),
            ('c', Self { alternate: true, .. }) => {
                refuse("Alternate form (#) not allowed with integer format specifier 'c'")
            }
            _ => Ok(self),
        }
    }

    pub fn text(&self, rt: &mut Runtime, out: &mut String, text: &str) -> Outcome<()> {
        scan(rt, text.len())?;
        let end = self.precision.and_then(|count| text.char_indices().nth(count)).map_or(text.len(), |(end, _)| end);
        self.pad(rt, out, self.align.unwrap_or('<'), "", &text[..end])
    }

    /// Here, as for `%d`, a precision is the least number of digits.
    pub fn int(&self, rt: &mut Runtime, out: &mut String, number: i64) -> Outcome<()> {
        let size = number.unsigned_abs();
        let (prefix, mut digits) = match self.kind {
            None | Some('d' | 'n') => ("", size.to_string()),
            Some('b') => ("0b", format!("{size:b}")),
            Some('o') => ("0o", format!("{size:o}")),
            Some('x') => ("0x", format!("{size:x}")),
            Some('X') => ("0X", format!("{size:X}")),
            Some('c') => {
                let character = u32::try_from(number).ok().and_then(char::from_u32);
                let character =
                    character.ok_or_else(|| Raised::new(&OVERFLOW_ERROR, "%c arg not in range(0x110000)"))?;
                return self.number(rt, out, false, "", "", &character.to_string());
            }
            _ => return self.float(rt, out, number as f64),
        };
        let zeros = self.precision.unwrap_or(0).saturating_sub(digits.len());
        rt.allocate(zeros)?;
        digits.insert_str(0, &"0".repeat(zeros));
        self.number(rt, out, number < 0, if self.alternate { prefix } else { "" }, &digits, "")
    }

    pub fn float(&self, rt: &mut Runtime, out: &mut String, number: f64) -> Outcome<()> {
        let precision = self.precision.unwrap_or(6);
        rt.allocate(precision)?;
        let size = if self.kind == Some('%') { number.abs() * 100.0 } else { number.abs() };
        rt.step(precision.min(EXACT_DIGITS) + if size > 1e17 && size.is_finite() { 300 } else { 0 })?;
        let mut body = match self.kind {
            Some(code) if !"eEfFgGn%".contains(code) => return unknown_code(code, "float"),
            _ if !size.is_finite() => float_repr(size),
            None if self.precision.is_none() => float_repr(size),
            Some('f' | 'F' | '%') => fixed(size, precision),
            Some('e' | 'E') => scientific(size, precision),
            _ => self.general(size, precision.max(1)),
        };
        if self.alternate && size.is_finite() && !body.contains('.') {
            body.insert(body.find('e').unwrap_or(body.len()), '.');
        }
        let is_zero = self.plain_zero && body.parse() == Ok(0.0);
        match self.kind {
            Some('E' | 'F' | 'G') => body.make_ascii_uppercase(),
            Some('%') => body.push('%'),
            _ => {}
        }
        let (whole, rest) = body.split_at(body.bytes().take_while(u8::is_ascii_digit).count());
        self.number(rt, out, number.is_sign_negative() && !number.is_nan() && !is_zero, "", whole, rest)
    }

    /// `g`, and no type at all, which keeps a digit after the point.
    fn general(&self, size: f64, digits: usize) -> String {
        let scientific = scientific(size, digits - 1);
        let (mantissa, power) = scientific.split_at(scientific.find('e').unwrap_or(0));
        let exponent: i64 = power.trim_start_matches('e').parse().unwrap_or(0);
        let trimmed = |text: &str| match text.contains('.') && !self.alternate {
            true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => text.to_owned(),
        };
        if exponent < -4 || exponent >= digits as i64 - i64::from(self.kind.is_none()) {
            return trimmed(mantissa) + power;
        }
        let body = trimmed(&fixed(size, (digits as i64 - 1 - exponent) as usize));
        if self.kind.is_none() && !body.contains('.') { body + ".0" } else { body }
    }

    fn number(
        &self,
        rt: &mut Runtime,
        out: &mut String,
        minus: bool,
        prefix: &str,
        whole: &str,
        rest: &str,
    ) -> Outcome<()> {
        let sign = if minus { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let lead: Str = sign.into_iter().chain(prefix.chars()).collect();
        let align = self.align.unwrap_or(if self.zero_padded { '=' } else { '>' });
        let Some(mark) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.pad(rt, out, align, &lead, &[whole, rest].concat());
        };
        // Leading zeros are grouped like any other digits.
        let is_zero_filled = align == '=' && self.fill() == '0';
        let least = if is_zero_filled { self.width.saturating_sub(lead.len() + rest.len()) } else { 0 };
        rt.step(least)?;
        let group = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let mut backwards = String::new();
        for (index, digit) in whole.chars().rev().chain(core::iter::repeat('0')).enumerate() {
            if index >= whole.len() && backwards.len() >= least {
                break;
            }
            backwards.extend((index > 0 && index % group == 0).then_some(mark).into_iter().chain([digit]));
        }
        self.pad(rt, out, align, &lead, &backwards.chars().rev().chain(rest.chars()).collect::<String>())
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.zero_padded { '0' } else { ' ' })
    }

    fn pad(&self, rt: &mut Runtime, out: &mut String, align: char, lead: &str, body: &str) -> Outcome<()> {
        let room = self.width.saturating_sub(lead.len() + body.chars().count());
        rt.allocate(room.saturating_mul(self.fill().len_utf8()).saturating_add(lead.len() + body.len()))?;
        scan(rt, room)?;
        let (before, between) = match align {
            '>' => (room, 0),
            '^' => (room / 2, 0),
            '=' => (0, room),
            _ => (0, 0),
        };
        for (count, text) in [(before, lead), (between, body), (room - before - between, "")] {
            out.extend(repeat_n(self.fill(), count));
            out.push_str(text);
        }
        Ok(())
    }
}

/// Past this many digits every float is all zeros, and Rust's formatter takes no precision above 65,535.
const EXACT_DIGITS: usize = 1100;

fn fixed(size: f64, precision: usize) -> String {
    let exact = precision.min(EXACT_DIGITS);
    format!("{size:.exact$}") + "0".repeat(precision - exact).as_str()
}

fn scientific(size: f64, precision: usize) -> String {
    let exact = precision.min(EXACT_DIGITS);
    let mut text = with_python_exponent(&format!("{size:.exact$e}"));
    text.insert_str(text.find('e').unwrap_or(0), &"0".repeat(precision - exact));
    text
}
