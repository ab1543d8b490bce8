//! What a check is, and the report that it writes its findings to.

use allot_base::prelude::*;
use allot_base::source::{Problem, Severity, Span};
use serde::Serialize;

use super::analysis::Analysis;

/// One kind of mistake.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Check {
    pub code: &'static str,
    /// The code of TPV's linter that covers it.
    pub tpv_code: Option<&'static str>,
    /// What it finds and why that matters, in Markdown.
    pub about: &'static str,
    /// A rule file that has the mistake, and the same file without it.
    pub bad: &'static str,
    pub good: &'static str,
    /// Sample jobs that the examples need, as JSON lines.
    pub jobs: &'static str,
    /// The tools that the examples need, as XML or a listing.
    pub tools: &'static str,
    #[serde(skip)]
    pub(super) run: fn(&Analysis, &mut Report),
}

impl Check {
    /// A check that runs nothing, because loading reports its findings. The other checks take their defaults from it.
    pub(super) const ON_LOAD: Self =
        Self { code: "", tpv_code: None, about: "", bad: "", good: "", jobs: "", tools: "", run: |_, _| {} };

    /// Whether `name`, from `--ignore` or `# noqa`, means this check.
    pub fn answers_to(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.code) || self.tpv_code.is_some_and(|code| name.eq_ignore_ascii_case(code))
    }
}

/// The findings so far. A check reports each place once, however many entries or jobs lead to it.
pub(super) struct Report {
    /// Every check that there is.
    pub checks: &'static [&'static Check],
    pub code: &'static str,
    pub found: OrderedMap<(Span, &'static str), Problem>,
}

impl Report {
    pub fn add(&mut self, problem: Problem) {
        let key = (problem.span, problem.code);
        if self.found.get(&key).is_none_or(|earlier| earlier.severity < problem.severity) {
            self.found.insert(key, problem);
        }
    }

    pub fn problem(
        &self,
        severity: Severity,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem::new(severity, self.code, span, message).help(help)
    }

    pub fn say(&mut self, severity: Severity, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(self.problem(severity, span, message, help));
    }

    /// The rules cannot be loaded, or jobs that get here fail.
    pub fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.say(Severity::Error, span, message, help);
    }

    /// The rules do not do what they say.
    pub fn warning(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.say(Severity::Warning, span, message, help);
    }

    /// It may well be meant.
    pub fn hint(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.say(Severity::Hint, span, message, help);
    }

    /// Whether another check has already said something about this very place that explains a job's failure.
    pub fn has_said_about(&self, span: Span) -> bool {
        self.found.contains_key(&(span, "unknown-tag")) || self.has_blamed(span)
    }

    /// Whether an error or warning already stands in `span`.
    pub fn has_blamed(&self, span: Span) -> bool {
        self.found.values().any(|found| found.severity > Severity::Hint && span.contains(found.span))
    }
}

/// A warning if some job is known to be affected, and otherwise a hint.
pub(super) fn warning_if(affects_jobs: bool) -> Severity {
    if affects_jobs { Severity::Warning } else { Severity::Hint }
}
