//! Requests about past jobs.

use allot_base::prelude::*;
use allot_sizing::advise::{self, Edits, Options, Report};
use allot_sizing::history::{History, HistoryReader};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::engine::{Call, Engine};
use super::error::Error;

/// A file in any format that `allot advise` reads. It has either its text, or its bytes in Base64, as gzip needs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HistoryFile {
    pub name: String,
    pub text: Option<String>,
    pub base64: Option<String>,
}

/// Past jobs. A front end that has a large history reads it piece by piece, with a [`HistoryReader`].
#[derive(Clone, Deserialize)]
#[serde(from = "Vec<HistoryFile>")]
pub enum HistoryInput {
    Files(Vec<HistoryFile>),
    Read(Rc<History>),
}

impl Default for HistoryInput {
    fn default() -> Self {
        Self::Files(Vec::new())
    }
}

impl From<Vec<HistoryFile>> for HistoryInput {
    fn from(files: Vec<HistoryFile>) -> Self {
        Self::Files(files)
    }
}

impl HistoryInput {
    pub(super) fn read(self, unnamed: Option<&str>) -> Result<Rc<History>, Error> {
        let files = match self {
            Self::Read(history) => return Ok(history),
            Self::Files(files) => files,
        };
        let mut reader = HistoryReader::new(unnamed);
        for HistoryFile { name, text, base64 } in files {
            let bytes = match (text, base64) {
                (Some(text), None) => text.into_bytes(),
                (None, Some(code)) => STANDARD.decode(code).map_err(|why| Error::new(format!("{name}: {why}")))?,
                _ => return Err(Error::new(format!("{name}: give either `text` or `base64`"))),
            };
            reader.start(&name);
            reader.feed(&bytes)?;
            reader.end()?;
        }
        Ok(reader.finish()?.into())
    }
}

/// What each tool should get, with a backtest. Any loaded rules are the baseline that the advice is worded over.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advise {
    pub history: HistoryInput,
    /// Jobs that ran after the advice was deployed.
    pub later: Option<HistoryInput>,
    /// The tool of the jobs whose file names none.
    pub unnamed: Option<String>,
    #[serde(default)]
    pub options: Options,
    /// Whether to write the advice into the text of the loaded files, as `edits`.
    #[serde(default)]
    pub edit: bool,
    /// The names of the rule files that `edits` may change. By default, all.
    pub writable: Option<Vec<String>>,
    /// Whether `edits` may replace a tool's own expression.
    #[serde(default)]
    pub replace_expressions: bool,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// What the backtest showed, in sentences.
    pub summary: Vec<String>,
    /// Each tool whose jobs would have failed in the backtest.
    pub failures: Vec<String>,
    /// The rows that were set aside, and what was assumed.
    pub caveats: Vec<String>,
    pub text: String,
    pub markdown: String,
    /// A rule file to load last.
    pub rules: String,
    /// The loaded files with the advice written into them, if that was asked for.
    pub edits: Option<Edits>,
    pub report: Report,
}

impl Call for Advise {
    type Reply = Advice;

    fn answer(self, engine: &Engine) -> Result<Advice, Error> {
        let Self { history, later, unnamed, options, edit, writable, replace_expressions } = self;
        let history = history.read(unnamed.as_deref())?;
        let later = later.map(|later| later.read(unnamed.as_deref())).transpose()?;
        let rules = engine.rules().ok().map(Rc::as_ref);
        let report = advise::advise(&history, rules, later.as_deref(), &options).map_err(Error::new)?;
        let is_writable = |name: &str| writable.as_ref().is_none_or(|names| names.iter().any(|it| it == name));
        Ok(Advice {
            summary: report.backtest_summary(),
            failures: report.failures(),
            caveats: report.caveats(),
            text: report.text(),
            markdown: report.markdown(),
            rules: report.rules(),
            edits: rules.filter(|_| edit).map(|rules| report.edit(rules, &is_writable, replace_expressions)),
            report,
        })
    }
}
