//! A suite and its tests, as read from a file.

use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_base::source::yaml::Node;
use allot_model::job::Job;

/// The newest `version` of the suite format, and so far the only one.
pub const VERSION: i64 = 1;

pub struct Suite {
    /// The rule files that it names, in load order, as written. The front end loads them.
    pub rules: Vec<Str>,
    /// The files of template variables that it names.
    pub vars: Vec<Str>,
    pub tests: Vec<Test>,
    pub(super) file: SourceFile,
}

pub struct Test {
    pub name: Str,
    pub job: Rc<Job>,
    /// Without one, each draw gives its likeliest outcome.
    pub seed: Option<u64>,
    pub(super) node: Node,
}

impl Test {
    /// What is expected, unless that is nothing.
    pub(super) fn expectation(&self) -> Option<&Node> {
        self.node.get("expect").filter(|expect| expect.as_map().is_some_and(|entries| !entries.is_empty()))
    }
}
