//! Requests about a test suite. They use the loaded rules, whichever files the suite names.

use allot_authoring::suite::{self, Report, Suite};
use allot_base::prelude::*;
use serde::Deserialize;

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::TextFile;
use super::job::JobInput;

fn run(engine: &Engine, file: &TextFile) -> Result<(Suite, Report), Error> {
    let suite = Suite::read(file.source()).map_err(|diagnostics| file.error(diagnostics))?;
    let report = suite.run(engine.rules()?, engine.now());
    Ok((suite, report))
}

/// Runs a suite, and says which rules and destinations it reaches.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    pub suite: TextFile,
}

impl Call for Test {
    type Reply = Report;

    fn answer(self, engine: &Engine) -> Result<Report, Error> {
        Ok(run(engine, &self.suite)?.1)
    }
}

/// The suite's text, with each failed test expecting what is decided now.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UpdateTests {
    pub suite: TextFile,
}

impl Call for UpdateTests {
    type Reply = String;

    fn answer(self, engine: &Engine) -> Result<String, Error> {
        let (suite, report) = run(engine, &self.suite)?;
        suite.updated(&report).map_err(|diagnostics| self.suite.error(diagnostics))
    }
}

/// The suite's text, with one more test that expects the job's present decision. Empty text starts a suite.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddTest {
    pub suite: TextFile,
    pub name: String,
    pub job: JobInput,
}

impl Call for AddTest {
    type Reply = String;

    fn answer(self, engine: &Engine) -> Result<String, Error> {
        let (rules, job) = (engine.rules()?, engine.completed(self.job.read()?)?.0);
        let files: Vec<_> = rules.sources().0.iter().map(|file| file.name.clone()).collect();
        let decision = rules.decide(&job, &engine.options(None));
        suite::append(&self.suite.source(), &files, &self.name, &job, &decision)
            .map_err(|diagnostics| self.suite.error(diagnostics))
    }
}
