//! Rule tests: jobs, the parts of their decisions that are expected, and which rules they reach.

mod compare;
mod coverage;
mod read;
mod report;
mod write;

pub use compare::Mismatch;
pub use coverage::{Coverage, Covered};
pub use report::{Report, TestResult};
pub use write::append;

use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_base::source::yaml::Node;
use allot_engine::decide::Options;
use allot_engine::rules::RuleSet;
use allot_model::job::Job;

/// The newest `version` of the suite format, and so far the only one.
pub const VERSION: i64 = 1;

pub struct Suite {
    /// The rule files that it names, in load order, as written. The front end loads them.
    pub rules: Vec<Str>,
    /// The files of template variables that it names.
    pub vars: Vec<Str>,
    pub tests: Vec<Test>,
    file: SourceFile,
}

pub struct Test {
    pub name: Str,
    pub job: Rc<Job>,
    /// Without one, each draw gives its likeliest outcome.
    pub seed: Option<u64>,
    node: Node,
}

impl Suite {
    /// `now` is the time for jobs that do not state one, in microseconds since the Unix epoch.
    pub fn run(&self, rules: &RuleSet, now: Option<i64>) -> Report {
        let mut tally = coverage::Tally::default();
        let results = self.tests.iter().map(|test| {
            let (decision, trace) = rules.trace(&test.job, &Options { seed: test.seed, now, ..Options::default() });
            tally.add(&trace);
            let mismatches = compare::mismatches(test, &decision, &self.file);
            let place = self.file.place(test.node.span.bytes());
            TestResult { name: test.name.clone(), place, passed: mismatches.is_empty(), mismatches, decision }
        });
        Report::new(results.collect(), tally.coverage(rules))
    }
}

impl Test {
    /// What is expected, unless that is nothing.
    fn expectation(&self) -> Option<&Node> {
        self.node.get("expect").filter(|expect| expect.as_map().is_some_and(|entries| !entries.is_empty()))
    }
}
