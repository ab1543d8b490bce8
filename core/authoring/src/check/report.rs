//! The report, and its forms for a terminal, a pull request's comment and annotations.

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Severity};
use serde::Serialize;

use super::annotation::{annotation, command};
use super::since::Findings;
use crate::diff::{self, Effect, code};
use crate::suite;

const GAPS_SHOWN: usize = 10;
/// GitHub takes comments of up to 65,536 characters.
const LONGEST_COMMENT: usize = 64_000;

#[derive(Default, Serialize)]
pub struct Report {
    /// The name of the revision. Without one, every finding counts as new.
    pub against: Option<String>,
    pub findings: Findings,
    /// Absent if there are none, or the rules do not load.
    pub tests: Option<suite::Report>,
    /// For probe jobs. Absent unless both versions of the rules load.
    pub diff: Option<diff::Report>,
    /// For the site's own sample jobs.
    pub samples: Option<diff::Report>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub shows_all_hints: bool,
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Report {
    /// Whether there is no new error or warning, no failed test and no job that breaks.
    pub fn passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// Rules that do not load fail the check, even if they did not load before either.
    pub fn refuse_loading(&mut self, faults: Vec<Diagnostic>) {
        for fault in faults.into_iter().filter(|fault| fault.severity == Severity::Error) {
            if self.findings.new.iter().all(|found| found.place != fault.place) {
                self.findings.remaining = self.findings.remaining.saturating_sub(1);
                self.findings.new.push(fault);
            }
        }
        self.notes.push("the rules do not load, so no test was run and no jobs were compared".into());
    }

    fn diffs(&self) -> impl Iterator<Item = (&'static str, &diff::Report)> {
        [("Changes", &self.diff), ("Changes to the sample jobs", &self.samples)]
            .into_iter()
            .filter_map(|(title, report)| Some((title, report.as_ref()?)))
    }

    fn failures(&self) -> Vec<String> {
        let findings = self.findings.new.iter().filter(|found| found.severity > Severity::Hint).count() as u64;
        let broken = self.diffs().map(|(_, report)| report.totals.effects[Effect::Broken as usize]).sum();
        let counts = [
            if self.against.is_some() {
                (findings, "new finding", "new findings")
            } else {
                (findings, "finding", "findings")
            },
            (self.tests.as_ref().map_or(0, |tests| tests.failed.into()), "failed test", "failed tests"),
            (broken, "job that breaks", "jobs that break"),
        ];
        counts
            .into_iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, one, many)| counted(count, one, many))
            .collect()
    }

    fn verdict(&self) -> String {
        let changed = self.diffs().any(|(_, report)| report.totals.changed > 0);
        match self.failures() {
            failures if !failures.is_empty() => format!("failed: {}", failures.join(", ")),
            _ if changed => "passed, with jobs that change".into(),
            _ => "passed".into(),
        }
    }

    fn shown(&self) -> impl Iterator<Item = &Diagnostic> {
        self.findings.shown(self.shows_all_hints)
    }

    /// `annotate` shows one finding with its source.
    pub fn to_text(&self, annotate: &dyn Fn(&Diagnostic) -> String) -> String {
        let since = self.against.as_ref().map(|name| format!(" since {name}")).unwrap_or_default();
        let mut out = format!("== Findings{since}\n");
        out.extend(self.shown().map(|found| annotate(found) + "\n"));
        out += &format!("{}\n", self.findings.summary(self.against.is_some()));
        out.extend(self.tests.iter().map(|tests| format!("\n== Tests\n{}", tests.text(GAPS_SHOWN))));
        out.extend(self.diffs().map(|(title, report)| format!("\n== {title}\n{}", report.to_text())));
        out.push('\n');
        out.extend(self.notes.iter().map(|note| format!("note: {note}\n")));
        out + format!("check {}\n", self.verdict()).as_str()
    }

    pub fn to_markdown(&self) -> String {
        let mut out = format!("## allot check {}\n", self.verdict());
        out.extend(self.against.iter().map(|name| format!("\nAgainst {}.\n", code(name))));
        out.extend(self.notes.iter().map(|note| format!("\n> {}\n", code(note))));
        out += &format!("\n### Findings: {}\n\n", self.findings.summary(self.against.is_some()));
        for found in self.shown() {
            let severity = ["hint", "warning", "error"][found.severity as usize];
            out += &format!(
                "- **{severity}** {} at {}: {}\n",
                found.code,
                code(&found.place.to_string()),
                code(&found.message)
            );
            out.extend(found.help.iter().map(|help| format!("  - {}\n", code(help))));
        }
        if let Some(tests) = &self.tests {
            out += &format!("\n### Tests: {} passed, {} failed\n\n", tests.passed, tests.failed);
            for test in tests.tests.iter().filter(|test| !test.passed) {
                out += &format!("- **failed** {} at {}\n", code(&test.name), code(&test.place.to_string()));
                out.extend(test.mismatches.iter().map(|mismatch| format!("  - {}\n", code(&mismatch.to_string()))));
            }
            out += &format!("- Coverage: {}\n", tests.coverage);
            out.extend(tests.coverage.gaps().iter().take(GAPS_SHOWN).map(|gap| format!("  - {}\n", code(gap))));
        }
        out.extend(self.diffs().map(|(_, report)| format!("\n{}", report.to_markdown())));
        if out.len() > LONGEST_COMMENT {
            out.truncate(out[..out.floor_char_boundary(LONGEST_COMMENT)].rfind('\n').unwrap_or(0));
            out += "\n\nThe rest does not fit in a comment. The text form has it all.\n";
        }
        out
    }

    /// Workflow commands for GitHub Actions, and the verdict.
    pub fn to_annotations(&self) -> String {
        let mut out: String = self.shown().map(annotation).collect();
        for test in self.tests.iter().flat_map(|tests| &tests.tests).filter(|test| !test.passed) {
            let lines: Vec<String> = test.mismatches.iter().map(ToString::to_string).collect();
            out +=
                &command(Severity::Error, Some(&test.place), &format!("failed test: {}", test.name), &lines.join("\n"));
        }
        for group in self.diffs().flat_map(|(_, report)| report.groups()) {
            let severity = if group.effect == Effect::Broken { Severity::Error } else { Severity::Hint };
            let causes = group.causes.iter().map(|cause| format!("{}: {}", cause.subject, cause.edit));
            let lines: Vec<String> = causes.chain(group.outcomes.iter().take(3).map(|it| it.summary.clone())).collect();
            let title = format!("{} {}", counted(group.jobs, "job", "jobs"), group.effect.word());
            // What was removed has no line in the new files.
            let place = group.causes.iter().filter(|cause| cause.edit != "removed").find_map(|it| it.place.as_ref());
            out += &command(severity, place, &title, &lines.join("\n"));
        }
        out.extend(self.notes.iter().map(|note| command(Severity::Hint, None, "allot check", note)));
        out + format!("{}\ncheck {}\n", self.findings.summary(self.against.is_some()), self.verdict()).as_str()
    }
}
