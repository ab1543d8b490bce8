//! Between JavaScript's values and the engine's.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::render::Settings;
use allot_core::source::{self, Severity};
use allot_core::{Diagnostic, Job, Options, SourceFile};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = JSON)]
    fn parse(json: &str) -> JsValue;
}

pub type Reply = Result<JsValue, Failure>;

/// Results cross as JSON. That is one call however large they are, and gives just what the command prints, even for a
/// key named `__proto__` or an integer past 2^53.
pub fn reply(result: &impl Serialize) -> Reply {
    Ok(parse(&serde_json::to_string(result).map_err(|error| Failure::new(error.to_string()))?))
}

/// Thrown as a plain object, which the package makes an `AllotError`.
#[derive(Serialize)]
pub struct Failure {
    message: String,
    diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), diagnostics: Vec::new() }
    }

    pub fn if_any_error(diagnostics: &[Diagnostic]) -> Result<(), Self> {
        let has_error = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        if has_error { Err(diagnostics.to_vec().into()) } else { Ok(()) }
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        Self { message: diagnostics.first().map(Diagnostic::to_string).unwrap_or_default(), diagnostics }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        reply(&failure).unwrap_or_default()
    }
}

/// `expected` says what the argument should be.
pub fn read<T: DeserializeOwned>(argument: JsValue, expected: &str) -> Result<T, Failure> {
    serde_wasm_bindgen::from_value(argument).map_err(|_| Failure::new(format!("expected {expected}")))
}

#[derive(Deserialize)]
struct File {
    name: String,
    text: String,
}

pub fn read_file(file: JsValue) -> Result<SourceFile, Failure> {
    read(file, "a file as `{ name, text }`, both strings").map(|File { name, text }| SourceFile::new(name, &text))
}

/// The files with their templates rendered, and what rendering had to say.
pub fn read_rules(files: JsValue, variables: &str) -> Result<(Vec<SourceFile>, Vec<Diagnostic>), Failure> {
    let files: Vec<File> = read(files, "the rule files as an array of `{ name, text }`, both strings")?;
    let (variables, warnings) = source::read_variables(&variable_files(variables)).map_err(|error| vec![*error])?;
    let (files, diagnostics): (_, Vec<_>) =
        files.iter().map(|it| source::prepare(&it.name, &it.text, &variables)).unzip();
    Ok((files, [warnings, diagnostics.concat()].concat()))
}

/// The variables are a list of files as JSON, or else the text of one file.
fn variable_files(variables: &str) -> Vec<SourceFile> {
    let file = |file: &Data| Some(SourceFile::new(file.get("name")?.as_str()?, file.get("text")?.as_str()?));
    let listed = Data::from_json(variables).ok().and_then(|list| list.as_list()?.iter().map(file).collect());
    listed.unwrap_or_else(|| vec![SourceFile::new("variables", variables)])
}

pub fn read_job(text: &str) -> Result<Rc<Job>, Failure> {
    Job::from_text(text).map(Rc::new).map_err(|error| Failure::new(format!("the job cannot be read: {error}")))
}

pub fn read_jobs(jobs: JsValue) -> Result<Option<Vec<Rc<Job>>>, Failure> {
    let numbered = |(index, text): (usize, &String)| {
        read_job(text).map_err(|failure| Failure::new(format!("jobs[{index}]: {}", failure.message)))
    };
    let texts: Option<Vec<String>> = read(jobs, "`jobs` to be an array")?;
    texts.map(|texts| texts.iter().enumerate().map(numbered).collect()).transpose()
}

pub fn read_settings(json: &str) -> Result<Settings, Failure> {
    let settings = Data::from_json(json).map_err(|_| Failure::new("expected the settings as an object"))?;
    Settings::read(&settings).map_err(|invalid| Failure::new(invalid.to_string()))
}

pub fn read_options(options: JsValue) -> Result<Options, Failure> {
    #[derive(Deserialize)]
    struct Given {
        seed: Option<u64>,
        milliseconds: i64,
    }
    let Given { seed, milliseconds } = read(options, "`seed` to be a whole number, 0 or more")?;
    Ok(Options { seed, now: Some(milliseconds.saturating_mul(1000)), host: None })
}
