//! What a site file says. Its paths are as written, so they are relative to the file.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Place;
use serde::Serialize;

pub const FILE_NAME: &str = "allot.yml";
/// The newest `version` of the site file, and so far the only one.
pub const VERSION: i64 = 1;

/// A key, and what it is for.
pub(super) type Key = (&'static str, &'static str);

pub(super) const KEYS: [Key; 10] = [
    ("version", "The version of this format."),
    ("rules", "The rule files, in load order."),
    ("vars", "Files with the variables of templates. Later files win."),
    ("answers", "What the live host would say, for each job that has no such answer itself."),
    ("tools", "The installed tools: XML files, folders, listings and lock files."),
    ("tests", "Test suites, or folders of them."),
    ("jobs", "Files of sample jobs."),
    ("history", "Files of past jobs with what they used."),
    ("nodes", "A scheduler's listing of its nodes."),
    ("lint", "Settings for lint and check."),
];
pub(super) const URL_KEYS: [Key; 2] =
    [("url", "The address of a rule file."), ("copy", "A local copy, which is read in place of the address.")];
pub(super) const PART_KEYS: [Key; 2] = [
    ("file", "A YAML file that has rules inside it, such as Helm values."),
    ("at", "The keys, and the positions in lists from 0, that lead to the rules."),
];
pub(super) const LINT_KEYS: [Key; 2] =
    [("ignore", "The codes of checks to leave out."), ("hints", "Whether to show every hint, however many there are.")];

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Site {
    pub rules: Vec<RuleSource>,
    pub vars: Vec<Named>,
    /// A mapping, or null.
    pub answers: Data,
    pub tools: Vec<Named>,
    pub tests: Vec<Named>,
    pub jobs: Vec<Named>,
    pub history: Vec<Named>,
    pub nodes: Option<Named>,
    pub lint: LintSettings,
}

/// A path or URL, and where the site file names it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Named {
    pub path: String,
    pub place: Place,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleSource {
    #[serde(flatten)]
    pub file: Named,
    /// For a URL: the file to read instead.
    pub copy: Option<Named>,
    /// The way to the rules, if they are only a part of the file.
    pub at: Vec<Str>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LintSettings {
    pub ignore: Vec<Str>,
    pub hints: bool,
}

impl Site {
    /// Every path that is not a URL, for a front end to put the site's folder before.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let rules = self.rules.iter_mut().flat_map(|source| [&mut source.file].into_iter().chain(&mut source.copy));
        let lists = [&mut self.vars, &mut self.tools, &mut self.tests, &mut self.jobs, &mut self.history];
        let all = rules.chain(lists.into_iter().flatten()).chain(&mut self.nodes);
        all.map(|named| &mut named.path).filter(|path| !is_url(path))
    }

    /// The names of the rule files that come from elsewhere, such as the shared database.
    pub fn borrowed(&self) -> Vec<String> {
        self.rules.iter().map(|source| source.file.path.clone()).filter(|path| is_url(path)).collect()
    }
}

pub fn is_url(path: &str) -> bool {
    path.starts_with("http://") || path.starts_with("https://")
}
