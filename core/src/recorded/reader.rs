//! Tells which program wrote a file of jobs, and reads it.

use allot_authoring::tools::Catalogue;
use allot_base::data::Data;
use allot_base::encoding::Encoding;
use allot_base::json::{DocumentError, Read};
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, SourceFile, decode};
use allot_model::job::Job;
use allot_sizing::history::HistoryReader;

use super::record::Recorded;
use super::{galaxy, gxadmin, history, scontrol};

/// Records other than histories are held in memory.
const MOST_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    Scontrol,
    Report,
    /// It may be a history too.
    Table,
}

impl Format {
    /// `text` may be only the start of a file.
    fn of(text: &str) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_start();
        if text.starts_with(['{', '[']) {
            return is_galaxys_json(text).then_some(Self::Json);
        }
        let shown = scontrol::is_shown(text).then_some(Self::Scontrol);
        shown
            .or_else(|| gxadmin::is_report(text).then_some(Self::Report))
            .or_else(|| gxadmin::is_table(text).then_some(Self::Table))
    }

    fn read(self, text: &str) -> Read<Vec<Recorded>> {
        match self {
            Self::Json => read_json(text),
            Self::Scontrol => scontrol::read_all(text),
            Self::Report => gxadmin::read_reports(text),
            Self::Table => gxadmin::read_table(text),
        }
    }
}

/// A job document with `tool_id` for `tool` is only a slip, so it takes more than that.
fn is_galaxys_json(text: &str) -> bool {
    let is_record = |has: &dyn Fn(&str) -> bool| {
        has("tool_id") && (text.starts_with('[') || has("model_class") || has("create_time") || has("update_time"))
    };
    match serde_json::Deserializer::from_str(text).into_iter::<Data>().next() {
        Some(Ok(first)) => {
            is_record(&|key| first.as_list().and_then(<[_]>::first).unwrap_or(&first).get(key).is_some())
        }
        _ => is_record(&|key| text.contains(&format!("\"{key}\""))),
    }
}

/// Replies or lists of them, one after another.
fn read_json(text: &str) -> Read<Vec<Recorded>> {
    let (mut documents, mut jobs) = (serde_json::Deserializer::from_str(text).into_iter::<Data>(), Vec::new());
    let help = "give the reply just as Galaxy or gxadmin wrote it";
    while let (start, Some(document)) = (documents.byte_offset(), documents.next()) {
        let document = document.map_err(|error| {
            let at = SourceFile::new("", text).written_offset(error.line() as u32, error.column() as u32);
            DocumentError::new(format!("this is not valid JSON: {error}"), Some(at..at)).help(help)
        })?;
        for record in document.as_list().unwrap_or(core::slice::from_ref(&document)) {
            jobs.push(galaxy::read(record).map_err(|lack| DocumentError::new(lack, Some(start..start)).help(help))?);
        }
    }
    Ok(jobs)
}

impl Recorded {
    /// One job: a job document in JSON or YAML, or any record but a history.
    pub fn read(text: &str) -> Read<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let fault = match Job::from_text(text) {
            Ok(job) => {
                let mut recorded = Self { job, ..Self::default() };
                recorded.notice_encoded_params();
                return Ok(recorded);
            }
            Err(fault) => fault,
        };
        if let Some(message) = Data::from_json(text).ok().as_ref().and_then(|reply| reply.get("err_msg")) {
            let error = DocumentError::new(format!("this is an error from Galaxy's API: {message}"), None);
            return Err(error.help("check the job's encoded id, and the API key"));
        }
        let mut jobs = Format::of(text).ok_or(fault)?.read(text)?;
        match (jobs.len(), jobs.pop()) {
            (1, Some(only)) => Ok(only),
            (0, _) => Err(DocumentError::new("the table has no rows", None).help("check the query")),
            (count, _) => {
                let error = DocumentError::new(format!("this is a record of {count} jobs, not of one"), None);
                Err(error.help("keep one of them, or give them all with `--jobs`"))
            }
        }
    }
}

fn format_of(start: &[u8]) -> Option<Format> {
    let encoding = Encoding::of(start);
    Format::of(&encoding.decode(&start[..encoding.whole_length(start)]).0)
}

/// Whether a file that starts with these bytes is for a [`RecordReader`], rather than job documents as JSON lines.
pub fn is_recorded(start: &[u8]) -> bool {
    let is_history = || {
        let mut reader = HistoryReader::new(None);
        _ = reader.read("", start);
        reader.knows_format()
    };
    format_of(start).is_some() || (!start.trim_ascii_start().starts_with(b"{") && is_history())
}

/// For each file call [`start`](Self::start), [`feed`](Self::feed) and [`end`](Self::end); then [`finish`](Self::finish).
#[derive(Default)]
pub struct RecordReader {
    history: HistoryReader,
    /// Why the files so far are no history, if they are not.
    refusal: Option<Diagnostic>,
    /// Whether some file can be nothing but a history.
    needs_history: bool,
    current: Option<(String, Format, Vec<u8>)>,
    /// Tables, to be read as gxadmin's if they turn out to lack what a history has.
    tables: Vec<(String, Vec<u8>)>,
    jobs: Vec<Recorded>,
}

#[non_exhaustive]
pub struct Records {
    pub jobs: Box<dyn Iterator<Item = Recorded>>,
    /// What was left out of the files or is not in them, each said once.
    pub notes: Vec<String>,
}

impl RecordReader {
    /// `start` is the first few KiB, which [`feed`](Self::feed) must be given too.
    pub fn start(&mut self, name: &str, start: &[u8]) {
        self.current = format_of(start).map(|format| (name.into(), format, Vec::new()));
        self.needs_history |= self.current.is_none();
        self.as_history(|history| {
            history.start(name);
            Ok(())
        });
    }

    fn as_history(&mut self, step: impl FnOnce(&mut HistoryReader) -> Result<(), Diagnostic>) {
        if self.refusal.is_none() && self.current.as_ref().is_none_or(|(_, format, _)| *format == Format::Table) {
            self.refusal = step(&mut self.history).err();
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.as_history(|history| history.feed(bytes));
        if let Some((name, format, held)) = &mut self.current {
            held.extend_from_slice(bytes);
            if held.len() > MOST_BYTES && *format != Format::Table {
                let error = DocumentError::new(format!("the file is larger than {} MiB", MOST_BYTES >> 20), None);
                return Err(error.help("split it").locate(&SourceFile::new(name.as_str(), "")));
            } else if held.len() > MOST_BYTES {
                (self.current, self.needs_history) = (None, true);
            }
        }
        self.refusal.clone().filter(|_| self.needs_history).map_or(Ok(()), Err)
    }

    pub fn end(&mut self) -> Result<(), Diagnostic> {
        self.as_history(HistoryReader::end);
        match self.current.take() {
            Some((name, Format::Table, bytes)) => self.tables.push((name, bytes)),
            Some((name, format, bytes)) => self.jobs.extend(read_file(&name, format, &bytes)?),
            None => {}
        }
        Ok(())
    }

    pub fn finish(mut self, tools: &Catalogue) -> Result<Records, Diagnostic> {
        let history = match self.refusal.map_or_else(|| self.history.finish(), Err) {
            Err(refusal) if self.needs_history => return Err(refusal),
            history => history.ok(),
        };
        for (name, bytes) in self.tables.iter().filter(|_| history.is_none()) {
            self.jobs.extend(read_file(name, Format::Table, bytes)?);
        }
        self.jobs.iter_mut().for_each(|job| job.apply_form(tools));
        // The first of each kind stands for the rest, which differ only in the names that they give.
        let mut gaps = OrderedMap::<_, &str>::default();
        for gap in self.jobs.iter().flat_map(|job| &job.gaps) {
            gaps.entry((gap.key, gap.message.split('`').next())).or_insert(&gap.message);
        }
        let notes = gaps.into_values().map(String::from).chain(history.iter().flat_map(history::notes)).collect();
        Ok(Records { notes, jobs: Box::new(self.jobs.into_iter().chain(history.into_iter().flat_map(history::jobs))) })
    }
}

fn read_file(name: &str, format: Format, bytes: &[u8]) -> Result<Vec<Recorded>, Diagnostic> {
    let file = SourceFile::new(name, &decode(name, bytes).map_err(|error| *error)?);
    format.read(file.text()).map_err(|error| error.locate(&file))
}
