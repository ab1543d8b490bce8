//! A table in text, as a program prints it or a spreadsheet saves it again.

use allot_base::csv::Cells;
use allot_base::prelude::*;

pub struct Table {
    /// Lower case.
    pub columns: Vec<String>,
    pub header_line: usize,
    /// Its columns are lined up with spaces.
    pub is_aligned: bool,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<String>)>,
}

impl Table {
    /// The table under the first line that is a header, which takes two known columns, or one that stands alone.
    pub fn find(text: &str, is_column: fn(&str) -> bool) -> Option<Self> {
        let lines = || text.lines().enumerate();
        let (header_line, header, separator) = lines().take(20).find_map(|(number, line)| {
            let known =
                |separator: &char| split(line, *separator).iter().filter(|cell| is_column(&column(cell))).count();
            let separator = [' ', '\t', ';', ',', '|'].into_iter().max_by_key(known)?;
            (known(&separator) >= 2 || is_column(&column(line))).then_some((number, line, separator))
        })?;
        let names = split(header, separator);
        let body =
            lines().skip(header_line + 1).filter(|(_, line)| line.trim() != header.trim() && !line.starts_with('#'));
        let cells = |line: &str| match split(line, separator) {
            cells if separator == ' ' && cells.len() < names.len() => cut_under(header, line),
            cells => cells,
        };
        let rows = body
            .map(|(number, line)| (number, cells(line)))
            .filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
        Some(Self {
            columns: names.iter().map(|name| column(name)).collect(),
            header_line,
            is_aligned: separator == ' ',
            rows: rows.collect(),
        })
    }

    pub fn position(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.columns.iter().position(|column| column == name))
    }

    /// A row's cell in the first of these columns that the table has, unless it stands for nothing.
    pub fn cell<'a>(&self, row: &'a [String], names: &[&str]) -> Option<&'a str> {
        row.get(self.position(names)?).map(String::as_str).filter(|cell| !is_nothing(cell))
    }
}

pub fn is_nothing(cell: &str) -> bool {
    ["", "(null)", "n/a", "[n/a]", "[not supported]", "none"].iter().any(|nothing| nothing.eq_ignore_ascii_case(cell))
}

/// A column's name without a unit such as `[MiB]`.
fn column(cell: &str) -> String {
    cell.split('[').next().unwrap_or_default().trim().to_lowercase().replace(' ', "_")
}

/// Spaces count as one separator. A cell may be in double quotes.
pub fn split(line: &str, separator: char) -> Vec<String> {
    if separator == ' ' {
        return line.split_whitespace().map(String::from).collect();
    }
    let mut cells = Cells::default();
    cells.split(&line.replace('\u{a0}', " "), separator as u8);
    cells.iter().map(|cell| cell.trim().into()).collect()
}

/// For columns of fixed width, whose cells can run into each other.
fn cut_under(header: &str, line: &str) -> Vec<String> {
    let is_start =
        |index: &usize| header.as_bytes()[*index] != b' ' && (*index == 0 || header.as_bytes()[index - 1] == b' ');
    let starts: Vec<usize> = (0..header.len()).filter(is_start).chain([usize::MAX]).collect();
    let cell = |pair: &[usize]| line.get(pair[0]..pair[1].min(line.len())).unwrap_or_default().trim().into();
    starts.windows(2).map(cell).collect()
}
