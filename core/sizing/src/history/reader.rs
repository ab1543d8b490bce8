//! Reads history files, chunk by chunk, into one [`History`].

use allot_base::csv::Cells;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Place, Severity};

use super::cells::Row;
use super::condor::Ads;
use super::detect::{self, Table};
use super::entry::Unusable;
use super::gzip::Unpacker;
use super::intake::{History, Intake};
use super::layout::Shared;
use super::lines::Lines;
use super::records::FileSummary;
use super::table::Refusal;

/// How many lines of titles may stand above a header, and how many a quoted cell may span.
const PATIENCE: usize = 50;

/// For each file call [`start`](Self::start), [`feed`](Self::feed) and [`end`](Self::end); then [`finish`](Self::finish).
#[derive(Default)]
pub struct HistoryReader {
    unpacker: Unpacker,
    lines: Lines,
    rows: Rows,
}

impl HistoryReader {
    /// `unnamed` is the tool of the jobs that name none.
    pub fn new(unnamed: Option<&str>) -> Self {
        let mut reader = Self::default();
        reader.rows.intake.unnamed = unnamed.map(Str::from);
        reader
    }

    /// Keeps what a replay of the queue needs too. A file then needs either peaks, or times of submission and run times.
    pub fn for_queue(mut self) -> Self {
        self.rows.intake.is_for_queue = true;
        self
    }

    pub fn start(&mut self, name: &str) {
        let Rows { mut intake, shared, .. } = core::mem::take(self).rows;
        intake.start_file(name);
        self.rows = Rows { intake, shared, ..Rows::default() };
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        let Self { unpacker, lines, rows } = self;
        let read = unpacker.feed(bytes, &mut |bytes| lines.feed(bytes, &mut |line| rows.line(line)));
        read.map_err(|refusal| rows.refuse(refusal))
    }

    pub fn end(&mut self) -> Result<(), Diagnostic> {
        let Self { unpacker, lines, rows } = self;
        let mut end = || {
            unpacker.finish(&mut |bytes| lines.feed(bytes, &mut |line| rows.line(line)))?;
            rows.may_be_cut_short = true;
            lines.finish(&mut |line| rows.line(line))?;
            rows.end()
        };
        end().map_err(|refusal| rows.refuse(refusal))
    }

    /// Reads a whole file that is already in memory.
    pub fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.start(name);
        self.feed(bytes)?;
        self.end()
    }

    /// Whether the last file has shown the header of some format, even if it then proved unusable.
    pub fn knows_format(&self) -> bool {
        self.rows.has_header || matches!(self.rows.mode, Mode::Ads(_))
    }

    /// Fails if no job in any file could be used.
    pub fn finish(self) -> Result<History, Diagnostic> {
        let Rows { mut intake, shared, .. } = self.rows;
        shared.galaxy.finish(&mut intake).map_err(|(file, refusal)| locate(intake.files.get(file), 1, refusal))?;
        if intake.has_jobs() {
            return Ok(intake.into_history());
        }
        let file = intake.files.iter().find(|file| !file.set_aside.is_empty()).or(intake.files.first());
        let reasons: Vec<String> = file.iter().flat_map(|file| &file.set_aside).map(ToString::to_string).collect();
        let help = match file.map(|file| file.format) {
            _ if reasons.is_empty() => "there are no rows; check the period that was exported".to_owned(),
            Some("sacct") => format!("{}; only steps have a peak, so leave out `-X`", reasons.join("; ")),
            _ => reasons.join("; "),
        };
        Err(locate(file, 1, Refusal::new("the history has no job that can be used", help)))
    }
}

fn locate(file: Option<&FileSummary>, line: u64, refusal: Refusal) -> Diagnostic {
    let (file, line) =
        (file.map(|file| file.file.clone()).unwrap_or_default(), u32::try_from(line.max(1)).unwrap_or(u32::MAX));
    Diagnostic {
        code: "unreadable-history".into(),
        severity: Severity::Error,
        place: Place { file: file.into(), line, column: 1, end_line: line, end_column: 1 },
        message: refusal.message,
        help: Some(refusal.help),
        fix: None,
    }
}

/// Turns one file's lines into rows for its format.
#[derive(Default)]
struct Rows {
    intake: Intake,
    shared: Shared,
    mode: Mode,
    cells: Cells,
    line: u64,
    /// The lines above the header, or later those of a row whose quote is still open.
    held: Vec<(u64, String)>,
    /// Whether this is a last line with no line end.
    may_be_cut_short: bool,
    has_header: bool,
}

#[derive(Default)]
enum Mode {
    #[default]
    Seeking,
    Table(Table),
    Ads(Box<Ads>),
}

impl Rows {
    fn refuse(&self, refusal: Refusal) -> Diagnostic {
        locate(self.intake.files.last(), self.held.first().map_or(self.line, |(line, _)| *line), refusal)
    }

    fn line(&mut self, line: &str) -> Result<(), Refusal> {
        self.line += 1;
        self.intake.check_room()?;
        match &mut self.mode {
            Mode::Seeking => self.seek(line),
            Mode::Ads(ads) => {
                ads.line(line, self.line, &mut self.intake);
                Ok(())
            }
            Mode::Table(table) if self.held.is_empty() => {
                if self.cells.split(line, table.separator) || table.separator == b'|' {
                    return self.row(line, self.line);
                }
                self.held.push((self.line, line.to_owned()));
                Ok(())
            }
            Mode::Table(table) => {
                self.held.push((self.line, line.to_owned()));
                let joined = self.held.iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join("\n");
                let is_closed = self.cells.split(&joined, table.separator);
                if is_closed && self.cells.len() == table.width {
                    let first = core::mem::take(&mut self.held)[0].0;
                    return self.row(&joined, first);
                }
                if is_closed || self.held.len() > PATIENCE { self.release() } else { Ok(()) }
            }
        }
    }

    /// The quote was a stray one, so each line is a row of its own.
    fn release(&mut self) -> Result<(), Refusal> {
        for (number, line) in core::mem::take(&mut self.held) {
            let Mode::Table(table) = &self.mode else { break };
            if self.cells.split(&line, table.separator) {
                self.row(&line, number)?;
            } else {
                self.reject(number, Unusable::showing("a quote is not closed", &line));
            }
        }
        Ok(())
    }

    fn seek(&mut self, line: &str) -> Result<(), Refusal> {
        if is_decoration(line) {
            return Ok(());
        }
        if let Some(table) = detect::by_header(line).filter(|table| !line.starts_with('#') || table.separator != b' ') {
            return self.open(table);
        }
        if line.starts_with('#') {
            return Ok(());
        }
        if let Some((table, note)) = detect::by_shape(line) {
            self.cells.split(line, table.separator);
            self.intake.note(note);
            self.open(table)?;
            return self.row(line, self.line);
        }
        self.held.push((self.line, line.to_owned()));
        if self.held.iter().rev().take_while(|(_, line)| Ads::attribute(line).is_some()).count() >= 3 {
            let mut ads = Box::new(Ads::new());
            self.held.drain(..).for_each(|(number, line)| ads.line(&line, number, &mut self.intake));
            self.intake.files.last_mut().into_iter().for_each(|file| file.format = "htcondor");
            self.mode = Mode::Ads(ads);
        }
        if self.held.len() > PATIENCE { Err(detect::refusal(&self.held)) } else { Ok(()) }
    }

    fn open(&mut self, mut table: Table) -> Result<(), Refusal> {
        self.has_header = true;
        if let Mode::Table(before) = &mut self.mode {
            before.layout.end(&mut self.intake, &mut self.shared);
        }
        for (number, title) in core::mem::take(&mut self.held) {
            self.reject(number, Unusable::showing("the line is above the header", &title));
        }
        table.fault.take().map_or(Ok(()), Err)?;
        table.layout.begin(&mut self.intake, &mut self.shared)?;
        self.intake.files.last_mut().into_iter().for_each(|file| file.format = table.layout.name());
        self.mode = Mode::Table(table);
        Ok(())
    }

    /// Takes the line that `cells` holds.
    fn row(&mut self, line: &str, number: u64) -> Result<(), Refusal> {
        let Mode::Table(table) = &mut self.mode else { return Ok(()) };
        if is_decoration(line) || line.starts_with('#') {
            return Ok(());
        }
        let fewest = table.layout.fewest_cells().filter(|_| !self.may_be_cut_short).unwrap_or(table.width);
        let is_too_long =
            self.cells.filled() > table.width && table.layout.takes_the_rest() != table.width.checked_sub(1);
        let is_misshapen = is_too_long || self.cells.len() < fewest;
        // Files that were joined with `cat` have further headers, which need not be the same.
        let is_wordy = || !self.cells.iter().any(|cell| cell.starts_with(|first: char| first.is_ascii_digit()));
        if is_wordy()
            && let Some(next) = detect::by_header(line)
        {
            return self.open(next);
        }
        if is_misshapen {
            let reason = format!("the row has {} cells than the header", if is_too_long { "more" } else { "fewer" });
            self.reject(number, Unusable::showing(reason, line));
            return Ok(());
        }
        self.intake.files.last_mut().into_iter().for_each(|file| file.rows += 1);
        let row = Row { cells: &self.cells, line: number, has_decimal_comma: table.separator == b';' };
        table.layout.row(&row, &mut self.intake, &mut self.shared);
        Ok(())
    }

    fn reject(&mut self, line: u64, unusable: Unusable) {
        self.intake.files.last_mut().into_iter().for_each(|file| file.rows += 1);
        self.intake.set_aside(self.intake.at(line), unusable);
    }

    fn end(&mut self) -> Result<(), Refusal> {
        if let Mode::Seeking = self.mode {
            return Err(detect::refusal(&self.held));
        }
        self.release()?;
        match &mut self.mode {
            Mode::Table(table) => table.layout.end(&mut self.intake, &mut self.shared),
            Mode::Ads(ads) => ads.end(&mut self.intake),
            Mode::Seeking => {}
        }
        Ok(())
    }
}

/// A line with no content: blank, only separators, a rule under a header, or what `psql` and Excel add around a table.
fn is_decoration(line: &str) -> bool {
    let is_count = |text: &str| {
        text.strip_suffix(" rows)").or(text.strip_suffix(" row)")).is_some_and(|count| count.parse::<u64>().is_ok())
    };
    line.bytes().all(|byte| b" \t,;|\"-+=:\x1a".contains(&byte))
        || line.strip_prefix('(').is_some_and(is_count)
        || line == "\\."
        || line.starts_with("```")
        || (line.len() == 5 && line.starts_with("sep="))
}
