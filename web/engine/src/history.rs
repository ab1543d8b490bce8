//! Job histories, read chunk by chunk, and the advice from them.

use std::rc::Rc;

use allot_core::advise::{self, Edits, Report};
use allot_core::history::{self, HistoryReader};
use allot_core::{Diagnostic, RuleSet};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::convert::{Failure, Reply, read, read_rules, reply};

fn refuse(refusal: Diagnostic) -> Failure {
    vec![refusal].into()
}

#[wasm_bindgen]
pub struct Reader(HistoryReader);

#[wasm_bindgen]
impl Reader {
    #[wasm_bindgen(constructor)]
    pub fn new(unnamed: Option<String>) -> Self {
        Self(HistoryReader::new(unnamed.as_deref()))
    }

    pub fn start(&mut self, name: &str) {
        self.0.start(name);
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.0.feed(bytes).map_err(refuse)
    }

    pub fn end(&mut self) -> Result<(), Failure> {
        self.0.end().map_err(refuse)
    }

    pub fn finish(&mut self) -> Result<History, Failure> {
        std::mem::take(&mut self.0).finish().map(|history| History(history.into())).map_err(refuse)
    }
}

#[wasm_bindgen]
pub struct History(Rc<history::History>);

#[derive(Deserialize)]
struct Request {
    options: advise::Options,
    replace_expressions: bool,
}

#[derive(Serialize)]
struct Advice<'a> {
    report: &'a Report,
    summary: Vec<String>,
    failures: Vec<String>,
    caveats: Vec<String>,
    text: String,
    markdown: String,
    rules: String,
    edits: Option<Edits>,
}

#[wasm_bindgen]
impl History {
    /// A second handle, for a call that uses its argument up.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub fn advise(&self, files: JsValue, variables: &str, later: Option<History>, request: JsValue) -> Reply {
        let Request { options, replace_expressions } =
            read(request, "numbers, but names for `exclude` and `include`, as options")?;
        let (files, rendering) = read_rules(files, variables)?;
        Failure::if_any_error(&rendering)?;
        let rules = (!files.is_empty()).then(|| RuleSet::load(files)).transpose()?;
        let later = later.as_ref().map(|later| &*later.0);
        let report = advise::advise(&self.0, rules.as_ref(), later, &options).map_err(Failure::new)?;
        reply(&Advice {
            report: &report,
            summary: report.backtest_summary(),
            failures: report.failures(),
            caveats: report.caveats(),
            text: report.text(),
            markdown: report.markdown(),
            rules: report.rules(),
            edits: rules.map(|rules| report.edit(&rules, &|_| true, replace_expressions)),
        })
    }
}
