//! What running suites found, as data, text and JUnit XML.

use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::decide::Decision;
use serde::{Deserialize, Serialize};

use super::compare::Mismatch;
use super::coverage::Coverage;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TestReport"))]
pub struct Report {
    pub passed: u32,
    pub failed: u32,
    pub tests: Vec<TestResult>,
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TestResult {
    pub name: Str,
    pub place: Place,
    pub passed: bool,
    pub mismatches: Vec<Mismatch>,
    pub decision: Decision,
}

impl TestResult {
    /// A line for each mismatch, and one for the decision.
    fn findings(&self) -> impl Iterator<Item = String> {
        self.mismatches.iter().map(ToString::to_string).chain([format!("decided: {}", self.decision.headline())])
    }
}

impl Report {
    pub(super) fn new(tests: Vec<TestResult>, coverage: Coverage) -> Self {
        let passed = tests.iter().filter(|test| test.passed).count() as u32;
        Self { passed, failed: tests.len() as u32 - passed, tests, coverage }
    }

    /// Adds another suite's results.
    pub fn add(&mut self, other: Self) {
        (self.passed, self.failed) = (self.passed + other.passed, self.failed + other.failed);
        self.tests.extend(other.tests);
        self.coverage.add(other.coverage);
    }

    /// The failures, the coverage with at most `most_gaps` of its gaps, and the totals.
    pub fn text(&self, most_gaps: usize) -> String {
        let mut text = String::new();
        for test in self.tests.iter().filter(|test| !test.passed) {
            text += &format!("FAILED {}: {}\n", test.place, test.name);
            text.extend(test.findings().map(|line| format!("  {line}\n")));
            text.push('\n');
        }
        let gaps = self.coverage.gaps();
        text += &format!("coverage: {}\n", self.coverage);
        text.extend(gaps.iter().take(most_gaps).map(|gap| format!("  {gap}\n")));
        if gaps.len() > most_gaps {
            text += &format!("  and {} more; `--coverage` lists them all\n", gaps.len() - most_gaps);
        }
        text + format!("{} passed, {} failed\n", self.passed, self.failed).as_str()
    }

    pub fn junit(&self) -> String {
        let counts = |tests: &[TestResult]| {
            format!(r#"tests="{}" failures="{}" errors="0""#, tests.len(), tests.iter().filter(|it| !it.passed).count())
        };
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"allot\" {}>\n",
            counts(&self.tests)
        );
        for suite in self.tests.chunk_by(|one, next| one.place.file == next.place.file) {
            let file = escaped(&suite[0].place.file);
            xml += &format!("  <testsuite name=\"{file}\" {}>\n", counts(suite));
            for test in suite {
                let (name, line) = (escaped(&test.name), test.place.line);
                xml += &format!(r#"    <testcase name="{name}" classname="{file}" file="{file}" line="{line}""#);
                if test.passed {
                    xml += "/>\n";
                    continue;
                }
                let findings: Vec<String> = test.findings().map(|line| escaped(&line)).collect();
                let (first, all) = (&findings[0], findings.join("\n"));
                xml += &format!(">\n      <failure message=\"{first}\">{all}</failure>\n    </testcase>\n");
            }
            xml += "  </testsuite>\n";
        }
        xml + "</testsuites>\n"
    }
}

/// XML has no way at all to write most control characters.
fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'), " ")
}
