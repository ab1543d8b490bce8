//! The one check between a tool that rewrites a user's file and the file.
//!
//! A job's decision follows from the global settings, the destinations, the pools and the entries that the job matches,
//! in their order. So the check compares all of those once merged, which also speaks for the jobs that nobody tried.

use core::fmt;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::{self, Content, Node};
use allot_base::source::{Diagnostic, Severity, SourceFile};
use allot_model::job::Job;

use crate::decide::{Decision, Options};
use crate::rules::{Entry, Kind, RuleSet, dump_entity};

/// Starts the comments that allot writes, which it may also replace.
pub const OWN_COMMENT: &str = "# allot: ";
/// Any fixed time, so that both sides read the same clock.
const NOW: i64 = 1_768_478_400_000_000;

/// Files before and after, and what is meant to differ.
pub enum Rewrite<'a> {
    /// Nothing but the layout of one rule file. It may be a part of a set, which does not load on its own.
    Layout { before: &'a SourceFile, after: &'a SourceFile },
    /// Some entries of rules that were loaded leniently. None of the `jobs` may lose its place.
    Entries { before: &'a RuleSet, after: &'a RuleSet, is_meant: &'a dyn Fn(&Entry) -> bool, jobs: &'a [Rc<Job>] },
    /// Some values of a file that holds no rules, each named by its path, such as `tests.0.expect`.
    Values { before: &'a SourceFile, after: &'a SourceFile, meant: &'a [String] },
}

/// Why a rewrite must not be written.
pub enum Objection {
    DoesNotLoad(Box<Diagnostic>),
    AlsoChanges(String),
    BreaksJob { tool: Str, outcome: String },
    LosesComment(String),
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DoesNotLoad(error) => write!(out, "the result would not load ({}: {})", error.place, error.message),
            Self::AlsoChanges(what) => write!(out, "it would also change {what}"),
            Self::BreaksJob { tool, outcome } => {
                write!(out, "a job of `{tool}` would no longer be placed ({outcome})")
            }
            Self::LosesComment(comment) => write!(out, "the comment `{comment}` would be lost"),
        }
    }
}

impl Rewrite<'_> {
    /// Passes if the result loads, keeps every comment, and changes only what is meant.
    pub fn check(&self) -> Result<(), Objection> {
        match *self {
            Self::Layout { before, after } => {
                let [before, after] = [before, after].map(|file| RuleSet::load_leniently(vec![file.clone()]));
                let count = |rules: &RuleSet, code| rules.problems().iter().filter(|it| it.code == code).count();
                if let Some(new) = after.problems().iter().find(|it| count(&after, it.code) > count(&before, it.code)) {
                    return Err(Objection::DoesNotLoad(Box::new(new.clone().locate(after.sources()))));
                }
                keeps_all_comments(&before, &after)?;
                keeps_entries(&before, &after, &|_| false)
            }
            Self::Entries { before, after, is_meant, jobs } => {
                if let Some(error) = load_error(after) {
                    return Err(Objection::DoesNotLoad(Box::new(error)));
                }
                keeps_all_comments(before, after)?;
                // Rules that did not load made no decisions.
                if load_error(before).is_some() {
                    return Ok(());
                }
                keeps_entries(before, after, is_meant)?;
                jobs.iter().try_for_each(|job| keeps_decision(before, after, is_meant, job))
            }
            Self::Values { before, after, meant } => {
                let (old, new) = (document(before)?, document(after)?);
                keeps_comments(before.text(), old.as_ref(), after.text())?;
                let [old, new] = [old, new].map(|node| node.map(|node| node.to_data()).unwrap_or_default());
                keeps_values("", &old, &new, meant)
            }
        }
    }
}

/// The first reason why rules that were loaded leniently would be refused.
pub fn load_error(rules: &RuleSet) -> Option<Diagnostic> {
    let error = rules.problems().iter().find(|problem| problem.severity == Severity::Error)?;
    Some(error.clone().locate(rules.sources()))
}

fn document(file: &SourceFile) -> Result<Option<Node>, Objection> {
    let sources = allot_base::source::Sources(vec![file.clone()]);
    yaml::parse(file, 0).map_err(|problem| Objection::DoesNotLoad(Box::new(problem.locate(&sources))))
}

fn keeps_entries(before: &RuleSet, after: &RuleSet, is_meant: &dyn Fn(&Entry) -> bool) -> Result<(), Objection> {
    if globals(before) != globals(after) {
        return Err(Objection::AlsoChanges("the `global` settings".into()));
    }
    for kind in Kind::SECTIONS {
        let [mut old, mut new] = [before, after].map(|rules| rules.entries(kind).values().filter(|it| !is_meant(it)));
        loop {
            let changed = match (old.next(), new.next()) {
                (None, None) => break,
                (Some(old), Some(new)) if old.key == new.key && settings(old) == settings(new) => continue,
                (Some(entry), _) | (_, Some(entry)) => entry,
            };
            return Err(Objection::AlsoChanges(format!("the {} `{}`", kind.noun(), changed.key)));
        }
    }
    Ok(())
}

/// Each file's `global` section, as text.
fn globals(rules: &RuleSet) -> Vec<String> {
    let sections = rules.files().iter().map(|file| file.document.as_ref().and_then(|it| it.get("global")));
    sections.map(|section| section.map(|it| it.to_data().to_string()).unwrap_or_default()).collect()
}

/// All that an entry says, as text, in which even NaN equals itself.
fn settings(entry: &Entry) -> String {
    in_key_order(&dump_entity(&entry.entity)).to_string()
}

/// The keys of an entry and of its rules may stand in any order.
fn in_key_order(entity: &Data) -> Data {
    let mut keys = entity.as_map().unwrap_or_default().to_vec();
    keys.sort_by(|left, right| left.0.cmp(&right.0));
    Data::map(keys.into_iter().map(|(key, value)| match value.as_list().filter(|_| key == "rules") {
        Some(rules) => (key, Data::list(rules.iter().map(in_key_order))),
        None => (key, value),
    }))
}

/// Rule code can also read entries that its job does not match, so jobs are decided as well.
fn keeps_decision(
    before: &RuleSet,
    after: &RuleSet,
    is_meant: &dyn Fn(&Entry) -> bool,
    job: &Rc<Job>,
) -> Result<(), Objection> {
    let options = Options { now: Some(NOW), ..Options::default() };
    let [old, new] = [before, after].map(|rules| rules.decide(job, &options));
    if old.placement().is_some() && new.placement().is_none() {
        return Err(Objection::BreaksJob { tool: job.tool.id.clone(), outcome: new.headline() });
    }
    let outcome = |decision: &Decision| (decision.status(), decision.placement().map(|it| Data::of(it).to_string()));
    let meets_the_change = |rules: &RuleSet| {
        let for_all = [Kind::Destination, Kind::Pool].into_iter().flat_map(|kind| rules.entries(kind).values());
        let matched = rules.trace(job, &options).1.matched;
        for_all.chain(matched.iter().map(|it| &it.entry)).any(is_meant)
    };
    if old.verdict == new.verdict || outcome(&old) == outcome(&new) || [before, after].into_iter().any(meets_the_change)
    {
        return Ok(());
    }
    Err(Objection::AlsoChanges(format!("what a job of `{}` gets", job.tool.id)))
}

fn keeps_values(path: &str, old: &Data, new: &Data, meant: &[String]) -> Result<(), Objection> {
    if old == new || meant.iter().any(|it| it == path) {
        return Ok(());
    }
    let inside = |step: &dyn fmt::Display| if path.is_empty() { step.to_string() } else { format!("{path}.{step}") };
    match (old, new) {
        (Data::Map(left), Data::Map(right)) => left.iter().chain(right.iter()).try_for_each(|(key, _)| {
            let [old, new] = [old, new].map(|side| side.get(key).unwrap_or(&Data::Null));
            keeps_values(&inside(key), old, new, meant)
        }),
        (Data::List(left), Data::List(right)) => (0..left.len().max(right.len())).try_for_each(|index| {
            let [old, new] = [left, right].map(|side| side.get(index).unwrap_or(&Data::Null));
            keeps_values(&inside(&index), old, new, meant)
        }),
        _ if old.to_string() == new.to_string() => Ok(()),
        _ => Err(Objection::AlsoChanges(format!("`{path}`"))),
    }
}

fn keeps_all_comments(before: &RuleSet, after: &RuleSet) -> Result<(), Objection> {
    let mut files = before.sources().0.iter().zip(before.files()).zip(&after.sources().0);
    files.try_for_each(|((old, read), new)| keeps_comments(old.text(), read.document.as_ref(), new.text()))
}

fn keeps_comments(old: &str, document: Option<&Node>, new: &str) -> Result<(), Objection> {
    if old == new {
        return Ok(());
    }
    let line_ends = new.lines().flat_map(|line| line.match_indices('#').map(|(at, _)| (line[at..].trim_end(), ())));
    let kept: OrderedMap<&str, ()> = line_ends.collect();
    let theirs = comments(old, document).into_iter().map(|(_, comment)| comment);
    let mut theirs = theirs.map(|comment| comment.split(OWN_COMMENT).next().unwrap_or_default().trim_end());
    // A comment may have been given another after it on its line.
    match theirs.find(|comment| !kept.contains_key(comment) && !new.contains(comment)) {
        Some(lost) => Err(Objection::LosesComment(lost.into())),
        None => Ok(()),
    }
}

/// Each comment of a YAML text, with where it starts. A `#` inside a value is none.
pub fn comments<'a>(text: &'a str, document: Option<&Node>) -> Vec<(usize, &'a str)> {
    fn mark(node: &Node, is_value: &mut [bool]) {
        match &node.content {
            Content::Scalar(_) => is_value.get_mut(node.span.bytes()).unwrap_or_default().fill(true),
            Content::List(items) => items.iter().for_each(|item| mark(item, is_value)),
            Content::Map(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).for_each(|it| mark(it, is_value)),
        }
    }
    let (mut is_value, mut found, mut done) = (vec![false; text.len()], Vec::new(), 0);
    document.into_iter().for_each(|document| mark(document, &mut is_value));
    for (at, _) in text.match_indices('#') {
        if at >= done && !is_value[at] && text[..at].chars().next_back().is_none_or(char::is_whitespace) {
            done = text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length);
            found.push((at, text[at..done].trim_end()));
        }
    }
    found
}
