//! Requests about rule files. Where one has `rules`, leaving them out means the loaded ones.

use allot_authoring::diff::{Change, Comparer, Report};
use allot_authoring::lint::{self, CHECKS, Mended};
use allot_authoring::outline::Outline;
use allot_authoring::reference::{self, Reference};
use allot_authoring::tidy;
use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, did_you_mean};
use allot_engine::rules::RuleSet;
use serde::{Deserialize, Serialize};

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::{RuleFiles, TextFile, has_error};
use super::job::JobInput;
use super::tools::ToolsInput;
use crate::schema::{DocumentKind, schema};

/// Every problem in the files, even in ones that cannot be loaded.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lint {
    pub rules: Option<RuleFiles>,
    /// The codes of checks to leave out.
    pub ignore: Vec<Str>,
    /// Real jobs, which show what the rules alone cannot: which tool ids and parameters exist.
    pub jobs: Vec<JobInput>,
    /// The site's real tools, which the rules are held to.
    pub tools: ToolsInput,
}

impl Lint {
    /// Fails unless some finding can have this code.
    pub fn check_code(code: &str) -> Result<(), Error> {
        if lint::is_code(code) {
            return Ok(());
        }
        let help = did_you_mean(code, CHECKS.iter().map(|check| check.code));
        let help = help.unwrap_or_else(|| "`allot lint --list` has them all".into());
        Err(Error::with_help(format!("there is no check `{code}`"), help))
    }

    fn options(ignore: Vec<Str>, jobs: Vec<JobInput>) -> Result<lint::Options, Error> {
        ignore.iter().try_for_each(|code| Self::check_code(code))?;
        Ok(lint::Options { ignore, jobs: JobInput::read_all(jobs)? })
    }
}

impl Call for Lint {
    type Reply = Vec<Diagnostic>;

    fn answer(self, engine: &Engine) -> Result<Vec<Diagnostic>, Error> {
        let (files, mut found) = engine.files(self.rules.as_ref())?;
        let options = Self::options(self.ignore, self.jobs)?;
        // A template that did not render is empty, and the rest would be blamed for what it should have held.
        if !has_error(&found) {
            found.retain(|it| !options.ignore.contains(&it.code));
            let mut rules = RuleSet::load_leniently(files);
            rules.answers =
                self.rules.as_ref().map_or_else(|| Ok(engine.rules()?.answers.clone()), RuleFiles::answers)?;
            found.extend(lint::lint_with_tools(&rules, &options, &*self.tools.read(engine)?));
        }
        Ok(found)
    }
}

/// The new text of each file that lint can mend without a guess, and without changing anything else.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fix {
    pub lint: Lint,
    /// The names of the files that may change. By default, all.
    pub writable: Option<Vec<String>>,
}

impl Call for Fix {
    type Reply = Mended;

    fn answer(self, engine: &Engine) -> Result<Mended, Error> {
        let (files, rendering) = engine.files(self.lint.rules.as_ref())?;
        if has_error(&rendering) {
            return Err(Error::in_files(rendering, files));
        }
        let is_writable = |name: &str| self.writable.as_ref().is_none_or(|names| names.iter().any(|it| it == name));
        Ok(lint::mend(files, &Lint::options(self.lint.ignore, self.lint.jobs)?, &is_writable))
    }
}

/// Which jobs are moved, resized or broken if these rules replace the loaded ones.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Diff {
    pub new: RuleFiles,
    /// Without these, a job is searched for that each edit changes.
    pub jobs: Option<Vec<JobInput>>,
    /// The site's real tools, which the jobs that are searched for then have.
    #[serde(default)]
    pub tools: ToolsInput,
    /// The most `changes` to list. The report still counts them all.
    pub max_changes: Option<usize>,
}

impl Diff {
    pub fn new(new: RuleFiles) -> Self {
        Self { new, ..Self::default() }
    }
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct DiffReply {
    pub changes: Vec<Change>,
    #[serde(flatten)]
    pub report: Report,
}

impl Call for Diff {
    type Reply = DiffReply;

    fn answer(self, engine: &Engine) -> Result<DiffReply, Error> {
        let (old, new) = (engine.rules()?.clone(), engine.load(&self.new)?.rules()?.clone());
        let comparer = Comparer::with_tools(old, new, &*self.tools.read(engine)?);
        let jobs = self.jobs.map(JobInput::read_all).transpose()?;
        let (report, mut changes) = comparer.compare_all(jobs, &engine.options(None));
        changes.truncate(self.max_changes.unwrap_or(usize::MAX));
        Ok(DiffReply { changes, report })
    }
}

/// The file's text, tidied. It keeps every comment and never changes a decision.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Format {
    pub file: TextFile,
}

impl Call for Format {
    type Reply = String;

    fn answer(self, _: &Engine) -> Result<String, Error> {
        tidy::tidy(&self.file.name, &self.file.text).map_err(|diagnostics| self.file.error(diagnostics))
    }
}

/// The tools, users, roles, tags and variables that the files name, and where each rule is. They may be half typed.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetOutline {
    pub rules: Option<RuleFiles>,
}

impl Call for GetOutline {
    type Reply = Outline;

    fn answer(self, engine: &Engine) -> Result<Outline, Error> {
        Ok(Outline::new(&RuleSet::load_leniently(engine.files(self.rules.as_ref())?.0)))
    }
}

/// The loaded files, merged into one.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dump {}

impl Call for Dump {
    type Reply = Data;

    fn answer(self, engine: &Engine) -> Result<Data, Error> {
        Ok(engine.rules()?.dump())
    }
}

/// The JSON Schema of a kind of document: by default, rule files.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetSchema {
    pub document: DocumentKind,
}

impl Call for GetSchema {
    type Reply = Data;

    fn answer(self, _: &Engine) -> Result<Data, Error> {
        Ok(schema(self.document))
    }
}

/// The documentation of every key of the rule format and every name in rule code.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GetReference {}

impl Call for GetReference {
    type Reply = Reference;

    fn answer(self, _: &Engine) -> Result<Reference, Error> {
        Ok(reference::reference())
    }
}
