//! What an unquoted scalar means, and where a character of a scalar stands in its file.

use core::ops::Range;

use crate::data::Data;
use crate::prelude::*;
use crate::source::file::Span;

/// What `text` means when written without quotes, or `None` for an integer beyond 64 bits.
pub fn plain_meaning(text: &str) -> Option<Data> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Data::Null,
        "true" | "True" | "TRUE" => Data::Bool(true),
        "false" | "False" | "FALSE" => Data::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Data::Float(f64::NAN),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => return number(text),
        _ => text.into(),
    })
}

/// The same under a `%YAML 1.1` directive, which has more words for true and false, and `010` for eight.
pub(super) fn plain_meaning_in_1_1(text: &str) -> Option<Data> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(Data::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(Data::Bool(false)),
        _ => match text.strip_prefix('0').filter(|digits| is_digits(digits, 8)) {
            Some(digits) => number(&format!("0o{digits}")),
            None => plain_meaning(text),
        },
    }
}

/// The same as PyYAML reads it, where `y` and `1e3` are text, and `1:30` is 90.
pub(super) fn plain_meaning_in_ansible(text: &str) -> Option<Data> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (sign, is_signed) = (if text.starts_with('-') { "-" } else { "" }, unsigned.len() < text.len());
    let (whole, fraction) = unsigned.split_once('.').map_or((unsigned, None), |(whole, rest)| (whole, Some(rest)));
    let starts_with_digit = |part: &str| part.starts_with(|first: char| first.is_ascii_digit());
    let is_text = match fraction {
        _ if unsigned.starts_with("0x") || unsigned.starts_with("0b") => false,
        None if whole.starts_with('0') && whole.len() > 1 && is_digits(whole, 8) => {
            return number(&format!("{sign}0o{whole}"));
        }
        _ if whole.contains(':') => return Some(base_sixty(whole, fraction, sign).unwrap_or(text.into())),
        None if starts_with_digit(whole) => !is_digits(whole, 10) || (whole.starts_with('0') && whole.len() > 1),
        None => matches!(text, "y" | "Y" | "n" | "N") || whole.starts_with('_'),
        Some(fraction) if fraction.eq_ignore_ascii_case("inf") || fraction.eq_ignore_ascii_case("nan") => false,
        Some(fraction) => {
            let lacks_sign = fraction.split_once(['e', 'E']).is_some_and(|(_, power)| !power.starts_with(['+', '-']));
            lacks_sign || (whole.is_empty() && (is_signed || !starts_with_digit(fraction)))
        }
    };
    if is_text { Some(text.into()) } else { plain_meaning_in_1_1(text) }
}

fn base_sixty(whole: &str, fraction: Option<&str>, sign: &str) -> Option<Data> {
    let (first, rest) = whole.split_once(':')?;
    let is_first = is_digits(first, 10) && !first.starts_with('_') && (fraction.is_some() || !first.starts_with('0'));
    let mut total: i64 = first.replace('_', "").parse().ok().filter(|_| is_first)?;
    for part in rest.split(':') {
        let sixtieths = part.parse::<u8>().ok().filter(|it| *it < 60 && part.len() <= 2 && is_digits(part, 10))?;
        total = total.checked_mul(60)?.checked_add(sixtieths.into())?;
    }
    match fraction {
        Some(fraction) if !fraction.is_empty() && !is_digits(fraction, 10) => None,
        Some(fraction) => number(&format!("{sign}{total}.{fraction}")),
        None => number(&format!("{sign}{total}")),
    }
}

fn number(text: &str) -> Option<Data> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = if text.starts_with('-') { "-" } else { "" };
    let bare = |digits: &str| format!("{sign}{}", digits.replace('_', ""));
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, unsigned),
    };
    if is_digits(digits, radix) {
        return i64::from_str_radix(&bare(digits), radix).ok().map(Data::Int);
    }
    let float = match unsigned {
        ".inf" | ".Inf" | ".INF" => bare("inf").parse().ok(),
        _ if is_float(unsigned) => bare(unsigned).parse().ok(),
        _ => None,
    };
    Some(float.map_or_else(|| text.into(), Data::Float))
}

fn is_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|digit| digit == '_' || digit.is_digit(radix)) && text.chars().any(|digit| digit != '_')
}

fn is_float(text: &str) -> bool {
    let (mantissa, exponent) = text.split_once(['e', 'E']).map_or((text, None), |(left, right)| (left, Some(right)));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent_fits = exponent.is_none_or(|exponent| {
        let digits = exponent.strip_prefix(['+', '-']);
        // ruamel.yaml wants the sign when nothing stands before the point: `.5e3` is text.
        (digits.is_some() || !whole.is_empty()) && digits.unwrap_or(exponent).bytes().all(|byte| byte.is_ascii_digit())
    });
    let only_digits = |part: &str| part.bytes().all(|byte| byte == b'_' || byte.is_ascii_digit());
    exponent_fits && only_digits(whole) && only_digits(fraction) && !whole.starts_with('_')
}

/// The span in the file of some bytes of a scalar's value. `raw` is the file's text at `span`.
///
/// YAML changes white space freely, so the two are lined up by their other characters.
pub fn locate_in_scalar(raw: &str, span: Span, value: &str, bytes: Range<u32>) -> Span {
    let visible = |text: &str| text.chars().filter(|character| !character.is_whitespace()).count();
    let visible_before = |offset: u32| visible(&value[..value.floor_char_boundary(offset as usize)]);
    let quote = raw.chars().next().filter(|first| "\"'".contains(*first) && visible(raw) != visible(value));
    let characters = visible_characters(raw, quote);
    let Some(last) = characters.len().checked_sub(1) else { return span };
    let first = visible_before(bytes.start).min(last);
    let end = visible_before(bytes.end).saturating_sub(1).clamp(first, last);
    Span { start: span.start + characters[first].start as u32, end: span.start + characters[end].end as u32, ..span }
}

/// The bytes of `raw` behind each character of the value that is not white space.
fn visible_characters(raw: &str, quote: Option<char>) -> Vec<Range<usize>> {
    let (mut at, end) = if quote.is_some() { (1, raw.len().saturating_sub(1)) } else { (0, raw.len()) };
    let mut found = Vec::new();
    while let Some(character) = raw.get(at..end).and_then(|rest| rest.chars().next()) {
        let (length, is_visible) = match (quote, character, raw.as_bytes().get(at + 1)) {
            (Some('\''), '\'', _) => (2, true),
            (Some('"'), '\\', Some(b'x')) => (4, true),
            (Some('"'), '\\', Some(b'u')) => (6, true),
            (Some('"'), '\\', Some(b'U')) => (10, true),
            (Some('"'), '\\', Some(escaped)) => (2, !b"ntrvf \t\n\rNLP_".contains(escaped)),
            _ => (character.len_utf8(), !character.is_whitespace()),
        };
        found.extend(is_visible.then_some(at..at + length));
        at += length;
    }
    found
}
