//! Tells a table's format and separator from its header, and says what an unreadable file lacks.

use allot_base::csv::Cells;
use allot_base::prelude::*;

use super::layout::Layout;
use super::table::{Header, Refusal, SEPARATORS};
use super::{condor, galaxy, nextflow, plain, sacct, snakemake};

/// Lays one format over a header, which notes the names that it knows.
type Format = fn(&mut Header) -> Box<dyn Layout>;

pub(super) struct Table {
    pub layout: Box<dyn Layout>,
    pub separator: u8,
    /// The number of columns, without unnamed ones at the end.
    pub width: usize,
    /// Why it cannot be read, although its format is known.
    pub fault: Option<Refusal>,
}

/// The table that this line heads: the format and separator under which most of its names are known.
pub(super) fn by_header(line: &str) -> Option<Table> {
    let formats: [Format; 6] = [
        |header| Box::new(plain::Plain::new(header)),
        |header| Box::new(sacct::Sacct::new(header)),
        |header| Box::new(galaxy::Table::new(header)),
        |header| Box::new(nextflow::Trace::new(header)),
        |header| Box::new(condor::Columns::new(header)),
        |header| Box::new(snakemake::Benchmark::new(header)),
    ];
    let (mut best, mut most_known, mut cells) = (None, 1, Cells::default());
    for separator in SEPARATORS.into_iter().filter(|separator| line.as_bytes().contains(separator)) {
        cells.split(line, separator);
        for format in formats.into_iter().filter(|_| cells.len() <= 1000) {
            let mut header = Header::new(cells.iter());
            let layout = format(&mut header);
            // A title is words between spaces too, and one or two of them may be the names of columns.
            let is_prose =
                separator == b' ' && header.known() < cells.len() && (header.known() < 4 || layout.name() == "csv");
            if header.known() > most_known && !is_prose {
                most_known = header.known();
                let fault = match header.repeated() {
                    Some(name) => {
                        Some(Refusal::new(format!("two columns are named `{name}`"), "remove or rename one of them"))
                    }
                    None if separator == b' ' && layout.name() == "sacct" => Some(Refusal::new(
                        "sacct was run without `-P`, so its long values are cut short",
                        sacct::COMMAND,
                    )),
                    None => None,
                };
                best = Some(Table { layout, separator, width: cells.filled(), fault });
            }
        }
    }
    best
}

/// A dump of one of Galaxy's tables, which `COPY` writes with no header, and what its columns are taken to be.
pub(super) fn by_shape(line: &str) -> Option<(Table, String)> {
    let mut cells = Cells::default();
    SEPARATORS.into_iter().filter(|separator| *separator != b' ').find_map(|separator| {
        cells.split(line, separator);
        let names = galaxy::Table::names_by_shape(&cells)?;
        let named = names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let listed: Vec<String> = named.map(|(index, name)| format!("`{name}` ({})", index + 1)).collect();
        let layout = Box::new(galaxy::Table::new(&mut Header::new(names.iter().copied())));
        let table = Table { layout, separator, width: names.len(), fault: None };
        Some((table, format!("there is no header, so the columns are taken to be Galaxy's {}", listed.join(", "))))
    })
}

/// The likeliest reason that none of a file's first lines is a header.
pub(super) fn refusal(lines: &[(u64, String)]) -> Refusal {
    let any = |test: fn(&str) -> bool| lines.iter().any(|(_, line)| test(line));
    let first = lines.first().map_or("", |(_, line)| line.trim());
    if lines.is_empty() {
        Refusal::new("the file is empty", "check that the export worked")
    } else if any(|line| line.contains('\0')) {
        Refusal::new("the file is not text", "give a table of text, as it is or in gzip; unpack a tar archive first")
    } else if any(|line| {
        line.contains('|') && [".batch", "COMPLETED|", "|COMPLETED"].iter().any(|mark| line.contains(mark))
    }) {
        Refusal::new(
            "the sacct output lacks its header line, which names the columns",
            format!("leave out `--noheader`: {}", sacct::COMMAND),
        )
    } else if first.starts_with('{') && first.contains("\"max_rss\"") {
        Refusal::new("the Snakemake benchmark is JSON, not a table", "give `benchmark:` a name that ends in `.tsv`")
    } else if first.starts_with(['[', '{', '<']) {
        Refusal::new(
            "the file is JSON, XML or HTML, not a table",
            format!("for Slurm, {}; for HTCondor, {}", sacct::COMMAND, condor::COMMAND),
        )
    } else if first.trim_matches(['"', '|', ' ']) == "metric_value" {
        Refusal::new(
            "the metrics lack `job_id` and `tool_id`",
            "`allot advise --galaxy-sql` prints a query that exports all that is needed",
        )
    } else {
        Refusal::new(
            "the file lacks a header line that names a tool and its peak memory",
            "give a CSV file with the columns `tool` and `peak_mem_bytes`, Galaxy's tables, `sacct -P`, a Nextflow trace, a Snakemake benchmark or `condor_history -long`",
        )
    }
}
