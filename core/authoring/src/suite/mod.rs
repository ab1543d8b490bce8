//! Rule tests: jobs, the parts of their decisions that are expected, and which rules they reach.

mod compare;
mod coverage;
mod definition;
mod matcher;
mod read;
mod report;
#[cfg(feature = "schema")]
mod schema;
mod write;

use allot_engine::decide::Options;
use allot_engine::rules::RuleSet;

pub use compare::Mismatch;
pub use coverage::{Coverage, Covered};
pub use definition::{Suite, Test, VERSION};
pub use report::{Report, TestResult};
pub use write::append;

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
