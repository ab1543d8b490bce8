//! Reads a site file. Every unknown key is an error, since what it names would be left out.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::{self, Node};
use allot_base::source::{Diagnostic, Problem, SourceFile, Sources, Span, did_you_mean};

use super::file::{KEYS, Key, LINT_KEYS, LintSettings, Named, PART_KEYS, RuleSource, Site, URL_KEYS, VERSION, is_url};
use crate::lint::{CHECKS, is_code};

impl Site {
    /// Whether the file is meant as a site file, rather than being rules that happen to have its name.
    pub fn is_meant(file: &SourceFile) -> bool {
        let has = |document: &Node, keys: &[&str]| keys.iter().any(|key| document.get(key).is_some());
        !matches!(yaml::parse(file, 0), Ok(Some(it)) if !has(&it, &["version", "rules"]) && has(&it, &["global", "tools", "destinations"]))
    }

    /// The error holds every problem.
    pub fn read(file: &SourceFile) -> Result<Self, Vec<Diagnostic>> {
        let mut reader = Reader { file, problems: Vec::new() };
        let site = match yaml::parse(file, 0) {
            Ok(Some(document)) if document.as_map().is_some() => reader.site(&document),
            Ok(_) => reader.refuse(Span::default(), "this is not a site file", "it needs `version: 1` and `rules:`"),
            Err(problem) => return Err(vec![problem.locate(&Sources(vec![file.clone()]))]),
        };
        reader.problems.sort_by_key(|problem| problem.span);
        let sources = Sources(vec![file.clone()]);
        let problems: Vec<_> = reader.problems.into_iter().map(|problem| problem.locate(&sources)).collect();
        site.filter(|_| problems.is_empty()).ok_or(problems)
    }
}

struct Reader<'a> {
    file: &'a SourceFile,
    problems: Vec<Problem>,
}

/// A key set to null counts as absent.
fn given<'a>(mapping: &'a Node, key: &str) -> Option<&'a Node> {
    mapping.get(key).filter(|value| !value.is_null())
}

/// One value may stand for a list of one.
fn items<'a>(mapping: &'a Node, key: &str) -> &'a [Node] {
    given(mapping, key).map_or(&[], |value| value.as_list().unwrap_or(core::slice::from_ref(value)))
}

impl Reader<'_> {
    fn site(&mut self, document: &Node) -> Option<Site> {
        let start = Span { end: document.span.start, ..document.span };
        match document.get("version") {
            Some(version) if version.scalar() == Some(&Data::Int(VERSION)) => {}
            Some(version) => {
                let message = format!("this allot reads site files of version {VERSION}, not `{}`", version.to_data());
                return self.refuse(version.span, message, "use a newer allot, or write `version: 1`");
            }
            None if document.get("rules").is_none() && document.get("destinations").is_some() => {
                let help = "give it another name, and list that under `rules:` in a site file";
                return self.refuse(start, "this is a rule file, not a site file", help);
            }
            None => _ = self.refuse::<()>(start, "the site file has no `version`", "start it with `version: 1`"),
        }
        self.check_keys(document, &KEYS);
        if items(document, "rules").is_empty() {
            let span = document.entry("rules").map_or(start, |(key, _)| key.span);
            self.refuse::<()>(span, "the site file lists no rules", "list the files under `rules:`, in load order");
        }
        let mut paths = |key| items(document, key).iter().filter_map(|item| self.path(item)).collect();
        let [vars, tools, tests, jobs, history] = ["vars", "tools", "tests", "jobs", "history"].map(&mut paths);
        let answers = given(document, "answers").and_then(|answers| self.mapping(answers, "{some_call: 3}"));
        Some(Site {
            rules: items(document, "rules").iter().filter_map(|item| self.rule_source(item)).collect(),
            vars,
            answers: answers.map(Node::to_data).unwrap_or_default(),
            tools,
            tests,
            jobs,
            history,
            nodes: given(document, "nodes").and_then(|nodes| self.path(nodes)),
            lint: given(document, "lint").and_then(|lint| self.lint(lint)).unwrap_or_default(),
        })
    }

    fn rule_source(&mut self, item: &Node) -> Option<RuleSource> {
        match (given(item, "url"), given(item, "file")) {
            _ if item.as_map().is_none() => Some(RuleSource { file: self.named(item)?, ..RuleSource::default() }),
            (Some(url), _) => {
                self.check_keys(item, &URL_KEYS);
                let (file, copy) = (self.named(url)?, given(item, "copy").and_then(|copy| self.path(copy)));
                if !is_url(&file.path) {
                    let help = "start it with `https://`, or list the path by itself";
                    return self.refuse(url.span, format!("`{}` is not a URL", file.path), help);
                }
                Some(RuleSource { file, copy, at: Vec::new() })
            }
            (None, Some(path)) => {
                self.check_keys(item, &PART_KEYS);
                let steps = given(item, "at").and_then(Node::as_list).filter(|steps| !steps.is_empty());
                let Some(steps) = steps else {
                    let help = "write them as `at: [jobs, rules, local.yml]`, or list the path by itself";
                    return self.refuse(item.span, "`file` needs the list of keys that lead to the rules", help);
                };
                Some(RuleSource { file: self.path(path)?, copy: None, at: steps.iter().map(Node::key_text).collect() })
            }
            (None, None) => {
                let help = "write a path, a URL, `{url: ..., copy: ...}` or `{file: ..., at: [...]}`";
                self.refuse(item.span, "this names no rule file", help)
            }
        }
    }

    fn lint(&mut self, lint: &Node) -> Option<LintSettings> {
        self.mapping(lint, "{ignore: [prefix-match]}")?;
        self.check_keys(lint, &LINT_KEYS);
        for code in items(lint, "ignore").iter().filter(|code| !is_code(&code.key_text())) {
            let help = did_you_mean(&code.key_text(), CHECKS.iter().map(|check| check.code));
            let help = help.unwrap_or_else(|| "`allot lint --list` has them all".into());
            self.refuse::<()>(code.span, format!("there is no check named `{}`", code.key_text()), help);
        }
        let hints = match given(lint, "hints").map(|hints| (hints, hints.scalar())) {
            None => false,
            Some((_, Some(Data::Bool(flag)))) => *flag,
            Some((other, _)) => self.refuse(other.span, "`hints` is true or false", "write `hints: true`")?,
        };
        Some(LintSettings { ignore: items(lint, "ignore").iter().map(Node::key_text).collect(), hints })
    }

    fn named(&mut self, node: &Node) -> Option<Named> {
        match node.as_str() {
            Some("" | "-") => self.refuse(node.span, "this names no file", "write a path such as `tools.yml`"),
            Some(path) => Some(Named { path: path.into(), place: self.file.place(node.span.bytes()) }),
            None => {
                let message = format!("expected a path, but this is {}", node.kind());
                self.refuse(node.span, message, "write one such as `tools.yml`")
            }
        }
    }

    fn path(&mut self, node: &Node) -> Option<Named> {
        if node.as_str().is_some_and(is_url) {
            return self.refuse(node.span, "only a rule file can be a URL", "download the file and give its path");
        }
        self.named(node)
    }

    fn mapping<'a>(&mut self, node: &'a Node, example: &str) -> Option<&'a Node> {
        let message = format!("expected a mapping, but this is {}", node.kind());
        node.as_map()
            .map(|_| node)
            .or_else(|| self.refuse(node.span, message, format!("write one such as `{example}`")))
    }

    fn check_keys(&mut self, mapping: &Node, known: &[Key]) {
        let names: Vec<&str> = known.iter().map(|(name, _)| *name).collect();
        for (key, _) in
            mapping.as_map().unwrap_or_default().iter().filter(|(key, _)| !names.contains(&&*key.key_text()))
        {
            let help = did_you_mean(&key.key_text(), names.iter().copied());
            let help = help.unwrap_or_else(|| format!("the keys here are `{}`", names.join("`, `")));
            self.refuse::<()>(key.span, format!("unknown key `{}`", key.key_text()), help);
        }
    }

    fn refuse<T>(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.problems.push(Problem::error("invalid-site", span, message).help(help));
        None
    }
}
