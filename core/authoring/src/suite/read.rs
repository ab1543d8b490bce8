//! Reads a suite. Every unknown key is an error, since a test that checks nothing would pass.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::{self, Node};
use allot_base::source::{Diagnostic, Problem, SourceFile, Sources, Span, did_you_mean};
use allot_model::job::Job;

use super::definition::{Suite, Test, VERSION};
use super::matcher;

pub(super) const DECISION_KEYS: &[&str] = &[
    "status",
    "destination",
    "runner",
    "cores",
    "mem",
    "gpus",
    "env",
    "params",
    "resubmit",
    "tags",
    "candidates",
    "pools",
    "walltime",
    "accelerator",
    "exclusive",
    "queue",
    "fit",
    "error",
    "message",
    "answer",
    "warnings",
];
pub(super) const STATUSES: &[&str] = &["ok", "refused", "no_destination", "wait", "needs_host", "error"];

impl Suite {
    /// The error holds every problem.
    pub fn read(file: SourceFile) -> Result<Self, Vec<Diagnostic>> {
        let mut reader = Reader { text: file.text(), problems: Vec::new() };
        let mut suite = Self { rules: Vec::new(), vars: Vec::new(), tests: Vec::new(), file: file.clone() };
        match yaml::parse(&file, 0) {
            Ok(Some(document)) if document.as_map().is_some() => reader.suite(&document, &mut suite),
            Ok(_) => reader.refuse(Span::default(), "this is not a test suite", "it needs `version: 1` and `tests:`"),
            Err(problem) => reader.problems.push(problem),
        }
        let (problems, sources) = (reader.problems, Sources(vec![file]));
        if problems.is_empty() { Ok(suite) } else { Err(problems.into_iter().map(|it| it.locate(&sources)).collect()) }
    }
}

struct Reader<'a> {
    text: &'a str,
    problems: Vec<Problem>,
}

impl Reader<'_> {
    fn suite(&mut self, document: &Node, suite: &mut Suite) {
        let start = Span { end: document.span.start, ..document.span };
        match document.get("version") {
            Some(version) if version.key_text().parse() == Ok(VERSION) => {}
            Some(version) => {
                let message = format!("this allot reads suites of version {VERSION}, not `{}`", version.key_text());
                return self.refuse(version.span, message, "use a newer allot, or write `version: 1`");
            }
            None if document.get("tools").or(document.get("destinations")).is_some() => {
                return self.refuse(
                    start,
                    "this is a rule file, not a test suite",
                    "a suite names its rules in `rules:`",
                );
            }
            None => self.refuse(start, "the suite has no `version`", "start it with `version: 1`"),
        }
        self.check_keys(document, &["version", "rules", "vars", "tests"]);
        (suite.rules, suite.vars) = (self.paths(document.get("rules")), self.paths(document.get("vars")));
        match document.get("tests").and_then(Node::as_list).filter(|tests| !tests.is_empty()) {
            Some(tests) => suite.tests = tests.iter().filter_map(|test| self.test(test)).collect(),
            None => {
                let span = document.entry("tests").map_or(start, |(key, _)| key.span);
                self.refuse(span, "the suite has no tests", "under `tests:`, list each with its `job` and `expect`");
            }
        }
    }

    fn paths(&mut self, node: Option<&Node>) -> Vec<Str> {
        let items = node.map_or(&[][..], |node| node.as_list().unwrap_or(core::slice::from_ref(node)));
        for item in items.iter().filter(|item| item.as_str().is_none()) {
            self.refuse(
                item.span,
                format!("expected a path, but this is {}", item.kind()),
                "write one such as `tools.yml`",
            );
        }
        items.iter().map(Node::key_text).collect()
    }

    fn test(&mut self, node: &Node) -> Option<Test> {
        self.check_keys(node, &["name", "job", "seed", "expect"]);
        if let Some(expect) = node.get("expect").filter(|expect| !expect.is_null()) {
            self.expectation(expect);
        }
        let seed = node.get("seed").map(|seed| match seed.scalar() {
            Some(Data::Int(number @ 0..)) => *number as u64,
            _ => {
                self.refuse(seed.span, "a seed is a whole number of zero or more", "write `seed: 1`");
                0
            }
        });
        let Some(job) = node.get("job") else {
            self.refuse(node.span, "this test has no `job`", "add one, such as `job: {tool: bwa}`");
            return None;
        };
        let job = Job::from_node(job, self.text).map_err(|error| self.problems.push(error.problem(0))).ok()?;
        let name = node.get("name").map_or_else(|| job.tool.id.clone(), Node::key_text);
        Some(Test { name, job: Rc::new(job), seed, node: node.clone() })
    }

    fn expectation(&mut self, expect: &Node) {
        if expect.as_map().is_none() {
            let message = format!("`expect` takes a mapping, but this is {}", expect.kind());
            self.refuse(expect.span, message, "write parts of the decision, such as `{cores: 4}`");
        }
        self.check_keys(expect, DECISION_KEYS);
        let mut faults = Vec::new();
        matcher::faults(expect, &mut faults);
        for (node, message) in faults {
            self.refuse(node.span, message, "write text after `contains`, and a regular expression after `matches`");
        }
        if let Some(status) = expect.get("status").filter(|status| !STATUSES.contains(&&*status.key_text())) {
            self.unknown("status", status, STATUSES);
        }
    }

    fn check_keys(&mut self, mapping: &Node, known: &[&str]) {
        for (key, value) in mapping.as_map().unwrap_or_default() {
            // A key such as `.common` only holds anchors for use further down.
            let holds_anchors = value.anchored && key.key_text().starts_with(['.', '_']);
            if !known.contains(&&*key.key_text()) && !holds_anchors {
                self.unknown("key", key, known);
            }
        }
    }

    fn unknown(&mut self, what: &str, word: &Node, known: &[&str]) {
        let help = did_you_mean(&word.key_text(), known.iter().copied());
        let help = help.unwrap_or_else(|| format!("write one of `{}`", known.join("`, `")));
        self.refuse(word.span, format!("unknown {what} `{}`", word.key_text()), help);
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.problems.push(Problem::error("invalid-suite", span, message).help(help));
    }
}
