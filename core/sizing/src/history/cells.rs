//! Reads amounts and times from a row's cells, as programs and spreadsheets write them.

use alloc::borrow::Cow;

use allot_base::csv::Cells;
use allot_base::prelude::*;
use allot_base::quantity;

use super::entry::{Time, Unusable};
use super::table::Column;

pub(super) const KIB: f64 = 1024.0;
pub(super) const MIB: f64 = KIB * KIB;

const MISSING: [&str; 13] =
    ["-", "\\N", "NA", "N/A", "#N/A", "NaN", "null", "None", "undefined", "Unknown", "INVALID", "UNLIMITED", "max"];

const TOTALS: [&str; 7] = ["total", "totals", "grand total", "subtotal", "totale", "totaal", "gesamtergebnis"];
const SUMMARIES: [&str; 12] =
    ["sum", "summe", "somme", "gesamt", "average", "avg", "mean", "median", "max", "maximum", "min", "minimum"];

pub(super) type Amount = Result<Option<f64>, Unusable>;

pub(super) struct Row<'a> {
    pub cells: &'a Cells,
    pub line: u64,
    /// Whether `1,500` is one and a half, as it is where semicolons separate cells.
    pub has_decimal_comma: bool,
}

impl Row<'_> {
    /// `None` if the column or the value is missing.
    pub fn text(&self, column: Column) -> Option<&str> {
        let text = self.cells.get(column.index?)?;
        let is_missing =
            !text.as_bytes().first()?.is_ascii_digit() && MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(text));
        (!is_missing).then_some(text)
    }

    /// The row's time, unless it is no job but a spreadsheet's total, which has a word in place of a tool or a time.
    pub fn time_of_job(&self, tool: Column, time: Column) -> Result<Time, Unusable> {
        let read = self.time(time);
        let is_timed = matches!(read, Time::Known(_));
        // A tool may well be called `sum`, and a user `max`.
        let lacks_job = !is_timed && (time.exists() || self.text(tool).is_none());
        let is_total = |(index, cell): (usize, &str)| {
            let is_bare_total = || TOTALS.iter().any(|word| word.eq_ignore_ascii_case(cell.trim_end_matches(':')));
            (lacks_job && (has_word(cell, &TOTALS) || has_word(cell, &SUMMARIES)))
                || ((!is_timed || tool.index != Some(index)) && is_bare_total())
        };
        let first = self.cells.iter().enumerate().find(|(_, cell)| !cell.is_empty());
        let named = [tool, time].into_iter().filter_map(|column| column.index.zip(self.cells.get(column.index?)));
        if first.into_iter().chain(named.filter(|_| !is_timed)).any(is_total) {
            return Err(Unusable::total());
        }
        Ok(read)
    }

    pub fn number(&self, column: Column) -> Amount {
        self.amount(column, 1.0, |text| text.strip_suffix('%')?.trim().parse().ok())
    }

    /// Bytes, where a bare number counts in `unit`.
    pub fn size(&self, column: Column, unit: f64) -> Amount {
        self.amount(column, unit, |text| quantity::size(text, unit).ok())
    }

    /// Seconds, where a bare number counts in `unit`.
    pub fn seconds(&self, column: Column, unit: f64) -> Amount {
        self.amount(column, unit, |text| quantity::seconds(text).ok())
    }

    fn amount(&self, column: Column, unit: f64, with_units: impl Fn(&str) -> Option<f64>) -> Amount {
        let Some(written) = self.text(column) else { return Ok(None) };
        let read = |text: &str| text.parse::<f64>().ok().map(|number| number * unit).or_else(|| with_units(text));
        // Slurm's raw counts have no fractions.
        let cannot_be_decimal = || column.name.ends_with("Raw") && !written.ends_with(".000");
        let is_grouped = is_grouped_by_points(written, 1)
            && (cannot_be_decimal() || (self.has_decimal_comma && self.groups_with_points()));
        let ungrouped = if is_grouped { Cow::from(written.replace('.', "")) } else { written.into() };
        match read(&ungrouped).or_else(|| read(&without_grouping(&ungrouped, self.has_decimal_comma))) {
            Some(amount) if amount < 0.0 => Err(Unusable::showing(format!("`{}` is negative", column.name), written)),
            Some(amount) if amount.is_finite() => Ok(Some(amount)),
            _ => Err(Unusable::showing(format!("`{}` cannot be read", column.name), written)),
        }
    }

    /// `3.600` alone could be either; the row's other numbers tell.
    fn groups_with_points(&self) -> bool {
        let has_decimal_comma = |cell: &str| {
            cell.split_once(',')
                .is_some_and(|(whole, fraction)| is_digits(&whole.replace('.', "")) && is_digits(fraction))
        };
        self.cells.iter().any(|cell| is_grouped_by_points(cell, 2) || has_decimal_comma(cell))
    }

    /// A code or an id, without the `.0` that a spreadsheet may have given it.
    pub fn code(&self, column: Column) -> Option<&str> {
        self.text(column).map(|text| text.strip_suffix(".0").or(text.strip_suffix(",0")).unwrap_or(text))
    }

    pub fn time(&self, column: Column) -> Time {
        let Some(text) = self.text(column) else { return Time::Missing };
        let read = |text: &str| quantity::moment(text).ok().map(|micros| micros / 1_000_000);
        let seconds = match text.as_bytes().get(4) {
            Some(b'-') => read(text),
            _ => counted_time(&without_grouping(text, self.has_decimal_comma)).or_else(|| read(&as_iso(text)?)),
        };
        seconds
            .and_then(|seconds| u32::try_from(seconds).ok())
            .map_or_else(|| Time::Unreadable(text.into()), Time::Known)
    }
}

/// Whether the cell starts or ends with one of these words, as `Grand total`, `Total:` and `Sum of jobs` do.
fn has_word(cell: &str, words: &[&str]) -> bool {
    let cell = cell.trim_end_matches(':').as_bytes();
    words.iter().map(|word| word.as_bytes()).any(|word| {
        let Some(rest) = cell.len().checked_sub(word.len()) else { return false };
        let starts =
            cell.get(word.len()).is_none_or(|next| *next == b' ') && cell[..word.len()].eq_ignore_ascii_case(word);
        starts || (rest > 0 && cell[rest - 1] == b' ' && cell[rest..].eq_ignore_ascii_case(word))
    })
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it could be a number such as `1.234.567,5`, with at least so many points.
fn is_grouped_by_points(text: &str, fewest: usize) -> bool {
    let mut groups = text.split(',').next().unwrap_or_default().split('.');
    let starts_well =
        groups.next().is_some_and(|first| is_digits(first) && first.len() <= 3 && !first.starts_with('0'));
    starts_well && groups.clone().count() >= fewest && groups.all(|group| is_digits(group) && group.len() == 3)
}

/// `1,234,567.5`, `1.234.567,5` and `1 234 567` as a program would write them.
fn without_grouping(text: &str, has_decimal_comma: bool) -> Cow<'_, str> {
    const SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}'];
    let end = text.find(|next: char| !next.is_ascii_digit() && !matches!(next, '.' | ',') && !SPACES.contains(&next));
    let (number, unit) = text.split_at(end.unwrap_or(text.len()));
    let number = number.trim_matches(SPACES);
    let is_point = |at: usize| {
        let mark = &number[at..=at];
        let is_mixed = number[..at].contains(|other: char| !other.is_ascii_digit() && !mark.starts_with(other));
        let could_group = number.len() - at == 4 && (1..=3).contains(&at) && !number.starts_with('0');
        number.matches(mark).count() == 1 && (is_mixed || mark == "." || has_decimal_comma || !could_group)
    };
    let point = number.rfind(['.', ',']).filter(|at| is_point(*at));
    let (whole, fraction) = point.map_or((number, "0"), |at| (&number[..at], &number[at + 1..]));
    let mut groups = whole.split(|next: char| !next.is_ascii_digit());
    if groups.next().is_none_or(str::is_empty) || groups.any(|group| group.len() != 3) {
        return text.into();
    }
    let digits: String = whole.chars().filter(char::is_ascii_digit).collect();
    format!("{digits}.{fraction}{unit}").into()
}

/// Seconds or smaller parts of one since the epoch, a spreadsheet's days since 1900, or a plain counter.
fn counted_time(text: &str) -> Option<i64> {
    let mut count: f64 = text.parse().ok().filter(|count: &f64| count.is_finite())?;
    if (30_000.0..70_000.0).contains(&count) && count != libm::floor(count) {
        return Some(libm::round((count - 25_569.0) * 86_400.0) as i64);
    }
    while count > 1e11 {
        count /= 1000.0;
    }
    Some(count as i64)
}

/// `2026/01/15 9:30` and `15.01.2026 9:30` in ISO's order. A date such as `01/02/2026` could be either of two.
fn as_iso(text: &str) -> Option<String> {
    let (date, time) = text.split_once([' ', 'T']).unwrap_or((text, "00:00"));
    let parts: Vec<&str> = date.split(['/', '.']).collect();
    match parts[..] {
        [year, month, day] if year.len() == 4 => Some(format!("{year}-{month}-{day} {time}")),
        [day, month, year] if date.contains('.') => Some(format!("{year}-{month}-{day} {time}")),
        _ => None,
    }
}
