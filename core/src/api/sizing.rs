//! Requests about past jobs.

use allot_base::prelude::*;
use allot_clusters::inventory::Inventory;
use allot_model::gpu::{Catalogue, Node};
use allot_sizing::advise::{self, Edits, Options, Report};
use allot_sizing::history::{History, HistoryReader};
use allot_sizing::simulate::{self, Scene};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::{RuleFiles, TextFile};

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
    pub(super) fn read(self, unnamed: Option<&str>, is_for_queue: bool) -> Result<Rc<History>, Error> {
        let files = match self {
            Self::Read(history) => return Ok(history),
            Self::Files(files) => files,
        };
        let reader = HistoryReader::new(unnamed);
        let mut reader = if is_for_queue { reader.for_queue() } else { reader };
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
    /// A scheduler's listing of its nodes. With it, or with `nodes` in the rules, the report says what becomes of waits.
    pub nodes: Option<TextFile>,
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
        self.advise(engine, Some(add_waiting))
    }
}

type AddWaiting = fn(&mut Report, &History, Option<&TextFile>, &Engine) -> Result<(), Error>;

fn add_waiting(report: &mut Report, history: &History, nodes: Option<&TextFile>, engine: &Engine) -> Result<(), Error> {
    report.add_waiting(history, engine.rules().ok().map(Rc::as_ref), &listed_nodes(nodes, engine)?.0);
    Ok(())
}

impl Advise {
    /// The advice without what it does to waiting, for a build that has no room for the replay of the queue.
    pub fn without_waiting(self, engine: &Engine) -> Result<Advice, Error> {
        self.advise(engine, None)
    }

    fn advise(self, engine: &Engine, add_waiting: Option<AddWaiting>) -> Result<Advice, Error> {
        let Self { history, later, unnamed, options, edit, writable, replace_expressions, nodes } = self;
        let rules = engine.rules().ok().map(Rc::as_ref);
        let has_nodes = nodes.is_some() || rules.is_some_and(|rules| rules.machines().has_nodes());
        let history = history.read(unnamed.as_deref(), has_nodes)?;
        let later = later.map(|later| later.read(unnamed.as_deref(), false)).transpose()?;
        let mut report = advise::advise(&history, rules, later.as_deref(), &options).map_err(Error::new)?;
        if let Some(add_waiting) = add_waiting.filter(|_| has_nodes) {
            add_waiting(&mut report, &history, nodes.as_ref(), engine)?;
        }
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

/// How long a history's jobs would wait under the loaded rules, or without any as they were submitted.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Simulate {
    /// One that is read beforehand must be read [for the queue](HistoryReader::for_queue).
    pub history: HistoryInput,
    /// A scheduler's listing of its nodes, which serves the destinations that list none.
    pub nodes: Option<TextFile>,
    /// The rules to compare with.
    pub old: Option<RuleFiles>,
    /// The tool of the jobs whose file names none.
    pub unnamed: Option<String>,
    #[serde(default)]
    pub options: simulate::Options,
    /// Told now and then what share of the work is done.
    #[serde(skip)]
    pub progress: Option<Rc<dyn Fn(f64)>>,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct Simulation {
    /// What the change does, and how far the replay is from what really happened, in sentences.
    pub summary: Vec<String>,
    pub text: String,
    pub markdown: String,
    pub report: simulate::Report,
}

impl Call for Simulate {
    type Reply = Simulation;

    fn answer(self, engine: &Engine) -> Result<Simulation, Error> {
        let brief = self.in_brief(engine)?;
        Ok(Simulation { text: brief.report.text(), markdown: brief.report.markdown(), ..brief })
    }
}

impl Simulate {
    /// Without `text` and `markdown`, for a page that draws the report itself.
    pub fn in_brief(self, engine: &Engine) -> Result<Simulation, Error> {
        let history = self.history.read(self.unnamed.as_deref(), true)?;
        let (nodes, warnings) = listed_nodes(self.nodes.as_ref(), engine)?;
        let old = self.old.map(|old| engine.load(&old)).transpose()?;
        let [rules, old_rules] = [Some(engine), old.as_ref()].map(|it| it?.rules().ok().map(Rc::as_ref));
        let progress = self.progress.as_deref().unwrap_or(&|_| {});
        let scene = Scene { arrivals: &history.arrivals, rules, old_rules, nodes: &nodes, progress };
        let mut report =
            simulate::simulate(&scene, &self.options).map_err(|(why, help)| Error::with_help(why, help))?;
        report.warnings.extend(warnings);
        let summary = report.change_in_words().into_iter().chain(report.accuracy_in_words()).collect();
        Ok(Simulation { summary, text: String::new(), markdown: String::new(), report })
    }
}

/// The node types of a listing, and those of its warnings that bear on how much there is.
fn listed_nodes(listing: Option<&TextFile>, engine: &Engine) -> Result<(Vec<Rc<Node>>, Vec<String>), Error> {
    let Some(file) = listing else { return Ok(Default::default()) };
    let inventory = Inventory::read(&file.name, &file.text).map_err(|diagnostic| file.error(vec![diagnostic]))?;
    let catalogue = engine.rules().map_or_else(|_| Rc::<Catalogue>::default(), |it| it.machines().catalogue.clone());
    let nodes =
        Node::read_all(&inventory.nodes, &catalogue).map_err(|why| Error::new(format!("{}: {why}", file.name)))?;
    let warnings = inventory.warnings.iter().filter(|warning| !warning.code.starts_with("gpu-"));
    Ok((
        nodes.into_iter().map(Rc::new).collect(),
        warnings.map(|it| format!("{}: {}", file.name, it.message)).collect(),
    ))
}
