//! Finds mistakes in rule files before they are deployed.
//!
//! Each check is one file in `checks/`, with its own documentation and examples. They read a `Subject`: the rules as
//! written and as merged, the syntax tree of all code, and what happened to probe jobs and the caller's sample jobs.

mod checks;
mod failures;
mod fix;
mod free_names;
mod known_params;
pub(crate) mod noqa;
mod patch;
mod reference;
mod renaming;
mod sizes;
mod subject;
mod tree;
mod wrapped;

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Problem, Severity, SourceFile, Span};
use allot_engine::rules::RuleSet;
use allot_model::job::Job;
pub use checks::CHECKS;
pub use fix::{Declined, Fixed, Mended, fix, mend};
pub use reference::reference;
use serde::Serialize;

use self::subject::Subject;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Codes to leave out: ours, or TPV's T101 to T104.
    pub ignore: Vec<Str>,
    /// Real jobs. They show what the rules alone cannot: which tool ids and parameters exist.
    pub jobs: Vec<Rc<Job>>,
}

/// One kind of mistake.
#[derive(Serialize)]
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
    #[serde(skip)]
    run: fn(&Subject, &mut Report),
}

impl Check {
    /// For the checks that loading makes itself, and as the base of the others.
    const ON_LOAD: Self = Self { code: "", tpv_code: None, about: "", bad: "", good: "", jobs: "", run: |_, _| {} };

    /// Whether `name`, from `--ignore` or `# noqa`, means this check.
    pub fn answers_to(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(self.code) || self.tpv_code.is_some_and(|code| name.eq_ignore_ascii_case(code))
    }
}

/// Every finding in the files, which are in load order. They are sorted by file and line.
pub fn lint(files: Vec<SourceFile>, options: &Options) -> Vec<Diagnostic> {
    lint_rules(&RuleSet::load_leniently(files), options)
}

/// As [`lint`], for rules that came from [`RuleSet::load_leniently`].
pub fn lint_rules(rules: &RuleSet, options: &Options) -> Vec<Diagnostic> {
    let mut found = findings(rules, options);
    fix::withdraw_harmful(rules, &mut found);
    found
}

/// With their fixes not yet tried out.
fn findings(rules: &RuleSet, options: &Options) -> Vec<Diagnostic> {
    let subject = Subject::new(rules, &options.jobs);
    let mut report = Report { code: "", found: OrderedMap::default() };
    for check in CHECKS {
        report.code = check.code;
        (check.run)(&subject, &mut report);
    }
    // A check may already have said the same with better advice.
    rules.problems().iter().cloned().for_each(|problem| report.add(problem));
    let silenced = noqa::Silenced::new(rules.sources(), &options.ignore);
    report.found.sort_by(|left, _, right, _| left.cmp(right));
    let located = report.found.into_values().map(|problem| (problem.span.file, problem.locate(rules.sources())));
    located.filter(|(file, found)| !silenced.covers(*file, found)).map(|(_, found)| found).collect()
}

/// The findings so far. A check reports each place once, however many entries or jobs lead to it.
struct Report {
    code: &'static str,
    found: OrderedMap<(Span, &'static str), Problem>,
}

impl Report {
    fn add(&mut self, problem: Problem) {
        let key = (problem.span, problem.code);
        if self.found.get(&key).is_none_or(|earlier| earlier.severity < problem.severity) {
            self.found.insert(key, problem);
        }
    }

    fn problem(&self, severity: Severity, span: Span, message: impl Into<String>, help: impl Into<String>) -> Problem {
        Problem::new(severity, self.code, span, message).help(help)
    }

    fn say(&mut self, severity: Severity, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(self.problem(severity, span, message, help));
    }

    /// The rules cannot be loaded, or jobs that get here fail.
    fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.say(Severity::Error, span, message, help);
    }

    /// The rules do not do what they say.
    fn warning(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.say(Severity::Warning, span, message, help);
    }

    /// It may well be meant.
    fn hint(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.say(Severity::Hint, span, message, help);
    }

    /// Whether another check has already said something about this very place that explains a job's failure.
    fn has_said_about(&self, span: Span) -> bool {
        self.found.contains_key(&(span, "unknown-tag")) || self.has_blamed(span)
    }

    /// Whether an error or warning already stands in `span`.
    fn has_blamed(&self, span: Span) -> bool {
        self.found.values().any(|found| found.severity > Severity::Hint && span.contains(found.span))
    }
}

/// A warning where the surprise is known to bite, and else a hint.
fn warning_if(bites: bool) -> Severity {
    if bites { Severity::Warning } else { Severity::Hint }
}
