//! A site as the editor has it: its files with their unsaved changes, loaded as far as they can be.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use allot_core::api::{Engine, Lint, ReadSite, RuleFiles, TextFile, ToolsInput, rules_in};
use allot_core::site::{FILE_NAME, Named, Site, is_url};
use allot_core::source::{Diagnostic, Place, Severity};

use super::documents::Documents;
use crate::failure::{Failure, Outcome};
use crate::lint_args::LintArgs;
use crate::site_file::SiteFile;
use crate::{chance, files, url_cache};

/// Short, since the editor waits meanwhile.
const URL_TIMEOUT: Duration = Duration::from_secs(5);

/// The names of its files lead from its folder, as they do in the site file.
#[derive(Default)]
pub struct Project {
    folder: PathBuf,
    has_site_file: bool,
    /// A rule file that no site file lists. It is loaded last.
    pub unlisted: Option<String>,
    /// The last that could be read.
    site: Site,
    /// The tools and sample jobs, which are slow to read, and what was wrong with them.
    surroundings: Option<(Lint, Vec<Diagnostic>)>,
    fetched: HashMap<String, Result<String, String>>,
    pub rules: RuleFiles,
    pub engine: Engine,
    /// What kept a file from being read.
    faults: Vec<Diagnostic>,
    is_loaded: bool,
    pub is_linted: bool,
}

impl Project {
    pub fn new(folder: &Path, has_site_file: bool, unlisted: Option<String>) -> Self {
        let engine = Engine::default().with_clock(chance::now);
        Self { folder: folder.into(), has_site_file, unlisted, engine, ..Self::default() }
    }

    /// Some file has changed. If it `may_be_any` file, the tools are read again too.
    pub fn touch(&mut self, may_be_any: bool) {
        (self.is_loaded, self.is_linted) = (false, false);
        if may_be_any {
            self.surroundings = None;
            self.fetched.retain(|_, text| text.is_ok());
        }
    }

    /// The file that has what the core knows by this name. A download has none.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let is_of = |path: &str| name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'));
        let listed = self.site.rules.iter().find(|source| is_of(&source.file.path));
        let path = listed.map_or(name, |source| &source.copy.as_ref().unwrap_or(&source.file).path);
        (!is_url(path)).then(|| files::beside(&self.folder.join(FILE_NAME).to_string_lossy(), path).into())
    }

    /// Whether the site file lists this among its rules or variables, or is this.
    pub fn reads(&self, path: &Path) -> bool {
        let named = self.site.rules.iter().map(|source| &source.file).chain(&self.site.vars);
        named.map(|named| &*named.path).chain([FILE_NAME]).any(|name| self.path(name).as_deref() == Some(path))
    }

    /// The rules in this file. Of several parts, it is the one that has this line.
    pub fn rules_at(&self, path: &Path, line: u32) -> Option<&TextFile> {
        let parts = || self.rules.files.iter().filter(|file| self.path(&file.name).as_deref() == Some(path));
        let has_line = |file: &&TextFile| {
            file.text.lines().nth(line.saturating_sub(1) as usize).is_some_and(|line| !line.trim().is_empty())
        };
        parts().find(has_line).or_else(|| parts().next())
    }

    pub fn load(&mut self, documents: &Documents) {
        if std::mem::replace(&mut self.is_loaded, true) {
            return;
        }
        self.faults.clear();
        if self.has_site_file {
            let file = documents.text(&self.folder.join(FILE_NAME)).map(|text| TextFile::new(FILE_NAME, text));
            let site = file.and_then(|file| Ok(self.engine.call(ReadSite { file })?));
            if let Some(site) = self.unless_faulty(site, None).filter(|site| *site != self.site) {
                (self.site, self.surroundings) = (site, None);
            }
        }
        let site = self.site.clone();
        let mut rules =
            RuleFiles { answers: site.answers.as_map().map(|_| site.answers.to_string()), ..RuleFiles::default() };
        for named in &site.vars {
            let text = self.text(&named.path, documents);
            rules.variables.extend(self.unless_faulty(text, Some(named)).map(|text| TextFile::new(&named.path, text)));
        }
        for source in &site.rules {
            let text = self.text(&source.file.path, documents);
            let file = text.and_then(|text| Ok(rules_in(&site, source, text, &rules)?));
            rules.files.extend(self.unless_faulty(file, Some(&source.file)));
        }
        if let Some(name) = self.unlisted.clone() {
            rules.files.extend(self.text(&name, documents).map(|text| TextFile::new(name, text)));
        }
        let tools = self.surroundings().0.tools.clone().read(&self.engine).unwrap_or_default();
        let loaded = self.engine.load_leniently(&rules).map_err(Failure::from);
        self.engine = self.unless_faulty(loaded, None).unwrap_or_else(|| self.engine.clone()).with_tools(tools);
        self.rules = rules;
    }

    pub fn findings(&mut self) -> Vec<Diagnostic> {
        let (lint, faults) = self.surroundings().clone();
        let found = self.engine.call(Lint { tools: ToolsInput::default(), ..lint }).unwrap_or_default();
        // Without one of the files, the others would be blamed for what it should have held.
        let is_whole = self.rules.files.len() >= self.site.rules.len();
        let is_sure = |it: &Diagnostic| is_whole || ["yaml-syntax", "unknown-key", "wrong-type"].contains(&&*it.code);
        let mut found: Vec<_> =
            self.faults.iter().cloned().chain(faults).chain(found.into_iter().filter(is_sure)).collect();
        for finding in found.iter_mut().filter(|it| it.severity == Severity::Error) {
            // A download has no buffer to show its errors in, yet they keep the site from loading.
            if let Some(source) = self
                .site
                .rules
                .iter()
                .find(|it| it.copy.is_none() && it.file.path == finding.place.file && is_url(&it.file.path))
            {
                (finding.message, finding.place, finding.fix) =
                    (format!("{}: {}", finding.place, finding.message), source.file.place.clone(), None);
            }
        }
        if let Some(name) = &self.unlisted {
            found.retain(|it| it.place.file == *name);
            let message = format!("`{FILE_NAME}` does not list this file, so it is checked as if it came last");
            found.extend(self.has_site_file.then(|| Diagnostic {
                severity: Severity::Hint,
                ..fault(top_of(name), message, Some("add it to `rules` there".into()))
            }));
        }
        found
    }

    fn surroundings(&mut self) -> &(Lint, Vec<Diagnostic>) {
        self.surroundings.get_or_insert_with(|| {
            let (mut site, path) = (self.site.clone(), self.folder.join(FILE_NAME).to_string_lossy().into_owned());
            site.paths_mut().for_each(|own| *own = files::beside(&path, own));
            let bare =
                Lint { ignore: site.lint.ignore.clone(), tools: ToolsInput::Read(Rc::default()), ..Lint::default() };
            match LintArgs::default().request(&SiteFile { path: Some(path), site }, None) {
                Ok(lint) => (lint, Vec::new()),
                Err(failure) => (bare, faults(failure, self.site.tools.iter().chain(&self.site.jobs).next())),
            }
        })
    }

    fn text(&mut self, name: &str, documents: &Documents) -> Outcome<String> {
        if let Some(path) = self.path(name) {
            return documents.text(&path);
        }
        let fetch = || url_cache::text(name, URL_TIMEOUT, false).map_err(|failure| failure.to_string());
        self.fetched.entry(name.into()).or_insert_with(fetch).clone().map_err(Failure::new)
    }

    fn unless_faulty<T>(&mut self, outcome: Outcome<T>, named: Option<&Named>) -> Option<T> {
        outcome.map_err(|failure| self.faults.extend(faults(failure, named))).ok()
    }
}

fn top_of(file: &str) -> Place {
    Place { file: file.into(), line: 1, column: 1, end_line: 1, end_column: u32::MAX }
}

fn fault(place: Place, message: String, help: Option<String>) -> Diagnostic {
    Diagnostic { code: "site".into(), severity: Severity::Error, place, message, help, fix: None }
}

fn faults(failure: Failure, named: Option<&Named>) -> Vec<Diagnostic> {
    match failure {
        Failure::Diagnostics(found, _) => found,
        Failure::Message { message, help } => {
            vec![fault(named.map_or_else(|| top_of(FILE_NAME), |named| named.place.clone()), message, help)]
        }
        Failure::ReaderLeft => Vec::new(),
    }
}
