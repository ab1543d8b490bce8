//! Requests about a whole site: its file, the check of a change to it, and the records of its jobs.

use allot_authoring::check::{self, Findings, Report};
use allot_authoring::site::{self, Draft, Folder, Site, Wishes};
use allot_authoring::suite;
use allot_base::prelude::*;
use allot_base::source::{SourceFile, Sources};
use serde::Deserialize;

use super::authoring::{Diff, Lint};
use super::engine::{Call, Engine};
use super::error::Error;
use super::files::{RuleFiles, TextFile};
use super::testing::Test;
use super::tools::ToolsInput;
use crate::recorded::Recorded;

/// What a site file says. Reading the files that it names is left to the caller.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadSite {
    pub file: TextFile,
}

impl Call for ReadSite {
    type Reply = Site;

    fn answer(self, _: &Engine) -> Result<Site, Error> {
        Site::read(&self.file.source()).map_err(|diagnostics| self.file.error(diagnostics))
    }
}

/// A site file for a folder that holds these files. A front end with a disk uses [`site::draft`], which reads fewer.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Init {
    pub files: Vec<TextFile>,
    pub wishes: Wishes,
}

impl Call for Init {
    type Reply = Draft;

    fn answer(self, _: &Engine) -> Result<Draft, Error> {
        let read = |path: &str| self.files.iter().find(|file| file.name == path).map(|file| file.text.clone());
        let folder = Folder::new(self.files.iter().map(|file| file.name.clone()).collect(), &read);
        site::draft(&folder, &self.wishes).map_err(|(message, help)| Error::with_help(message, help))
    }
}

/// The findings that `lint` has and the `old` rules had not.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewFindings {
    pub lint: Lint,
    pub old: RuleFiles,
}

impl Call for NewFindings {
    type Reply = Findings;

    fn answer(self, engine: &Engine) -> Result<Findings, Error> {
        let lint = Lint { tools: ToolsInput::Read(self.lint.tools.clone().read(engine)?), ..self.lint };
        let files = engine.files(lint.rules.as_ref())?.0;
        let (old_files, is_same) = (self.old.render()?.0, lint.rules.as_ref() == Some(&self.old));
        let new = engine.call(lint.clone())?;
        let old = if is_same { new.clone() } else { engine.call(Lint { rules: Some(self.old), ..lint })? };
        Ok(check::since(&old, &Sources(old_files), &new, &Sources(files)))
    }
}

/// All that a change to a site must pass: no new finding, no failed test and no job that breaks.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    /// The rules as they are now, with the site's tools, sample jobs and ignored codes.
    pub lint: Lint,
    /// The rules before the change. Without them every finding counts, and there is no diff.
    pub old: Option<RuleFiles>,
    /// What to call the old rules, such as a git revision.
    pub against: Option<String>,
    pub suites: Vec<CheckedSuite>,
    /// The names of the rule files that are not the site's own, which coverage leaves out.
    pub borrowed: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckedSuite {
    pub file: TextFile,
    /// For a suite that is not about the site's rules as a whole.
    pub rules: Option<RuleFiles>,
}

impl Call for Check {
    type Reply = Report;

    fn answer(self, engine: &Engine) -> Result<Report, Error> {
        let lint = Lint { tools: ToolsInput::Read(self.lint.tools.clone().read(engine)?), ..self.lint };
        let new = lint.rules.clone().ok_or_else(|| Error::new("`check` needs `lint.rules`"))?;
        let findings = match self.old.clone() {
            Some(old) => engine.call(NewFindings { lint: lint.clone(), old })?,
            None => Findings::all_new(engine.call(lint.clone())?),
        };
        let against = self.old.as_ref().map(|_| self.against.unwrap_or_else(|| "the old rules".into()));
        let mut report = Report { against, findings, ..Report::default() };
        let loaded = match engine.load(&new) {
            Ok(loaded) => loaded,
            Err(error) if error.diagnostics.is_empty() => return Err(error),
            Err(error) => {
                report.refuse_loading(error.diagnostics);
                return Ok(report);
            }
        };
        for CheckedSuite { file, rules } in self.suites {
            let own = rules.filter(|rules| *rules != new).map(|rules| loaded.load(&rules)).transpose()?;
            let result = own.as_ref().unwrap_or(&loaded).call(Test { suite: file })?;
            report.tests.get_or_insert_with(suite::Report::default).add(result);
        }
        match &mut report.tests {
            Some(tests) => tests.coverage.leave_out(&self.borrowed),
            None => report.notes.push("the site has no tests".into()),
        }
        let Some(old) = self.old else { return Ok(report) };
        let Ok(before) = loaded.load(&old) else {
            report.notes.push("the old rules do not load, so no jobs were compared".into());
            return Ok(report);
        };
        let [then, now] = [before.rules()?, loaded.rules()?].map(|it| it.sources().0.iter().map(SourceFile::text));
        if then.eq(now) {
            report.notes.push("no rule has changed".into());
            return Ok(report);
        }
        let diff = Diff { new, max_changes: Some(0), tools: lint.tools, jobs: None };
        report.diff = Some(before.call(diff.clone())?.report);
        if !lint.jobs.is_empty() {
            report.samples = Some(before.call(Diff { jobs: Some(lint.jobs), ..diff })?.report);
        }
        Ok(report)
    }
}

/// One job from a job document, Galaxy's API, gxadmin or `scontrol show job`, with what it was given when it ran.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadJob {
    pub file: TextFile,
    /// The tool's form says which of a record's values are numbers or booleans.
    pub tools: ToolsInput,
}

impl Call for ReadJob {
    type Reply = Recorded;

    fn answer(self, engine: &Engine) -> Result<Recorded, Error> {
        let source = self.file.source();
        let mut recorded = Recorded::read(source.text()).map_err(|it| self.file.error(vec![it.locate(&source)]))?;
        recorded.apply_form(&*self.tools.read(engine)?);
        Ok(recorded)
    }
}
