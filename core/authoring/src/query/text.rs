//! The table for a terminal, and as CSV.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::format_amount;

use super::row::Row;
use crate::diff::wording::cut;
use crate::probe::UNLISTED_TOOL;
use crate::tools::id;

/// Aligned columns, with a Tool Shed id cut to its owner, repository, name and version.
pub fn to_text(rows: &[Row]) -> String {
    const LONGEST: usize = 200;
    const AMOUNTS: core::ops::Range<usize> = 1..4;
    let is_drain = rows.iter().any(|row| row.before.is_some());
    let cells = |row: &Row| {
        let tool = match row.entries.last() {
            None if row.tool == UNLISTED_TOOL => "(any other)",
            Some(key) if !row.known => key,
            _ => &row.tool,
        };
        let tool =
            tool.split_once("/repos/").filter(|_| id::split(&row.tool).0.is_some()).map_or(tool, |(_, path)| path);
        let amounts = [&row.cores, &row.mem, &row.gpus].map(|it| it.as_f64().map_or("-".into(), format_amount));
        let place = row.destination.as_ref().map_or_else(|| format!("({})", row.status), Str::to_string);
        let was = row.before.iter().map(|it| if it.changed { it.was.to_string() } else { "-".into() });
        let cells = [tool.to_owned()].into_iter().chain(amounts).chain([place]).chain(was).chain([row.when.clone()]);
        cells.map(|cell| cut(&cell, LONGEST)).collect::<Vec<_>>()
    };
    let header =
        ["tool", "cores", "mem", "gpus", "destination"].into_iter().chain(is_drain.then_some("was")).chain(["when"]);
    let lines: Vec<Vec<String>> =
        [header.map(String::from).collect()].into_iter().chain(rows.iter().map(cells)).collect();
    let width = |column: usize| {
        lines.iter().filter_map(|line| line.get(column)).map(|it| it.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let align = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            if AMOUNTS.contains(&column) { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    lines.iter().map(align).collect()
}

/// `is_drain` adds the columns `was` and `changed`.
pub fn to_csv(rows: &[Row], is_drain: bool) -> String {
    let mut csv = format!(
        "tool,status,destination,cores,mem,gpus,when,message,known{}\n",
        if is_drain { ",was,changed" } else { "" }
    );
    for row in rows {
        let mut cells = vec![text(&row.tool), row.status.into(), text(row.destination.as_deref().unwrap_or_default())];
        cells.extend(
            [&row.cores, &row.mem, &row.gpus].map(|it| it.as_f64().map(|_| Data::to_string(it)).unwrap_or_default()),
        );
        cells.extend([text(&row.when), text(row.message.as_deref().unwrap_or_default()), row.known.to_string()]);
        cells.extend(row.before.iter().flat_map(|it| [text(&it.was), it.changed.to_string()]));
        csv.extend([&cells.join(","), "\n"]);
    }
    csv
}

/// A spreadsheet would run text that starts like a formula, and would change text that reads as a number. An
/// apostrophe stops both.
fn text(cell: &str) -> String {
    let is_number = cell.contains(|it: char| it.is_ascii_digit()) && cell.trim().parse::<f64>().is_ok();
    let is_formula = cell.starts_with(['\t', '\r', '\n']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if cell.is_empty() {
        String::new()
    } else {
        format!("\"{}{}\"", if is_formula || is_number { "'" } else { "" }, cell.replace('"', "\"\""))
    }
}
