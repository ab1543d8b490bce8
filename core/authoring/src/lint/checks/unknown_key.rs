//! Keys that the format does not have. Loading finds most; this adds where they belong.

use allot_base::prelude::*;
use allot_base::source::yaml::{Node, Style};
use allot_base::source::{Problem, Span, did_you_mean};
use allot_engine::rules::{Kind, TagType};
use allot_lang::script::python::ast::ExprKind;

use super::undefined_name::is_given;
use crate::lint::analysis::{Analysis, Stanza};
use crate::lint::check::{Check, Report};
use crate::lint::free_names::Assigned;
use crate::lint::known_params;
use crate::lint::renaming::{is_slip_for, our_word_for, suits};
use crate::lint::tree::Call;
use crate::lint::wrapped::{is_entry, wrapped_rules};

pub const CHECK: Check = Check {
    code: "unknown-key",
    tpv_code: Some("T104"),
    about: "The format has no such key in this place, so its value has no effect. Most are a slip of the keyboard, \
        another scheduler's word, or a line with the wrong indentation.",
    bad: "
tools:
  fold:
    gpu: 1",
    good: "
tools:
  fold:
    gpus: 1",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let problems = analysis.rules.problems().iter().filter(|problem| problem.code == CHECK.code);
    let mut unknown: OrderedMap<Span, Problem> = problems.map(|problem| (problem.span, problem.clone())).collect();
    let used = if unknown.is_empty() { Used::default() } else { Used::by(analysis) };
    let mut revise = |key: &Node, revised: &dyn Fn(Problem, &str) -> Problem| {
        if let Some((problem, name)) = unknown.get_mut(&key.span).zip(key.as_str()) {
            *problem = revised(problem.clone(), name);
        }
    };
    for stanza in &analysis.stanzas {
        for (key, value) in stanza.node.as_map().unwrap_or_default() {
            revise(key, &|problem, name| in_entry(&used, stanza, problem, name, value));
        }
        for (key, value) in stanza.pairs("scheduling") {
            revise(key, &|problem, name| in_scheduling(stanza, problem, name, value));
        }
        let env = stanza.node.get("env").and_then(Node::as_list).unwrap_or_default();
        env.iter()
            .for_each(|item| only(report, item, "an item of `env`", &["name", "value", "raw", "file", "execute"]));
        for (_, handler) in stanza.pairs("resubmit") {
            only(report, handler, "`resubmit`", &["condition", "destination", "environment", "handler", "delay"]);
        }
    }
    for document in analysis.rules.files().iter().filter_map(|file| file.document.as_ref()) {
        let wrapped = wrapped_rules(analysis, document);
        for (key, value) in document.as_map().unwrap_or_default() {
            revise(key, &|problem, name| match &wrapped {
                Some(help) => instead(problem, help.clone()),
                None if problem.fix.is_some() => problem,
                None => problem.maybe_help(at_top_level(name, value)),
            });
        }
    }
    unknown.into_values().for_each(|problem| report.add(problem));
}

/// Names that the site's own code has a use for.
#[derive(Default)]
struct Used<'a> {
    /// Those under `context`, and those that code expects there.
    variables: OrderedMap<&'a str, ()>,
    /// Code can read an unknown key as an attribute of its entry.
    attributes: OrderedMap<&'a str, ()>,
}

impl<'a> Used<'a> {
    fn by(analysis: &'a Analysis) -> Self {
        let mut used = Self::default();
        let tables = analysis.stanzas.iter().map(|it| &it.entity.context).chain([&analysis.rules.globals().context]);
        used.variables.extend(tables.flat_map(|table| table.entries()).map(|(name, _)| (&**name, ())));
        for block in &analysis.blocks {
            let reads = block.reads().iter().filter(|read| read.own == Assigned::No && !is_given(block, &read.name));
            used.variables.extend(reads.map(|read| (read.name.as_str(), ())));
            let attributes = block.expressions().into_iter().filter_map(|expression| match &expression.kind {
                ExprKind::Attribute { name, .. } => Some(name.text.as_str()),
                _ => Call::of(expression).filter(|call| call.name.ends_with("attr"))?.arguments.get(1)?.as_str(),
            });
            used.attributes.extend(attributes.map(|name| (name, ())));
        }
        used
    }
}

fn instead(problem: Problem, help: String) -> Problem {
    Problem { fix: None, ..problem.help(help) }
}

/// The key that loading took for the nearest.
fn nearest_key(problem: &Problem) -> Option<String> {
    problem.fix.as_ref()?.1.first().map(|(_, key)| key.clone())
}

/// Whether `name` can only be `meant`, and nothing else in its mapping is.
fn is_sure(name: &str, meant: &str, mapping: &Node, known: impl Iterator<Item = &'static str>) -> bool {
    let siblings = mapping.as_map().unwrap_or_default().iter().filter_map(|(key, _)| key.as_str());
    let is_rival = |other: &&str| *other != name && (is_slip_for(other, meant) || our_word_for(other) == Some(meant));
    known.filter(|key| is_slip_for(name, key)).eq([meant]) && siblings.filter(is_rival).count() == 0
}

fn in_entry(used: &Used, stanza: &Stanza, problem: Problem, name: &str, value: &Node) -> Problem {
    let kind = stanza.entity.kind;
    let ours = our_word_for(name).filter(|ours| is_key(kind, ours));
    if used.variables.contains_key(name) && !is_key(Kind::Rule, name) && !is_entry(value) {
        return instead(problem, format!("these rules take `{name}` from `context`; move it there"));
    }
    if let Some(ours @ "walltime") = ours.filter(|ours| used.variables.contains_key(ours)) {
        return instead(problem, format!("these rules take it from `context`; move it there, as `{ours}`"));
    }
    let meant = ours.map(String::from).or(nearest_key(&problem));
    // Ours is in GiB, so a new name alone would not do for `mem_mb`.
    let meant = meant.filter(|meant| suits(meant, value) && stanza.node.get(meant).is_none() && !name.ends_with("_mb"));
    let problem = Problem { fix: None, ..problem.maybe_help(ours.map(our_name)) };
    let Some(meant) = meant else {
        return problem.maybe_help(ours.is_none().then(|| where_it_belongs(name, value)).flatten());
    };
    let is_sure = is_sure(name, &meant, stanza.node, kind.keys()) && !used.attributes.contains_key(name);
    let span = problem.span;
    problem.fix(format!("write `{meant}`"), span, meant).guess_unless(is_sure)
}

fn our_name(key: &str) -> String {
    let caveat =
        if key == "walltime" { ", which Galaxy gets only through a template such as `{render.slurm}`" } else { "" };
    format!("here that is called `{key}`{caveat}")
}

fn in_scheduling(stanza: &Stanza, problem: Problem, name: &str, value: &Node) -> Problem {
    if is_key(stanza.entity.kind, name) || is_key(stanza.kind(), name) {
        return instead(problem, "it is a key of the entry; indent it less".into());
    }
    let tag = value.as_str().filter(|tag| value.style == Style::Plain && !value.anchored && !tag.contains([' ', '{']));
    let meant = nearest_key(&problem).filter(|_| value.as_list().is_some() || tag.is_some());
    let Some((meant, mapping)) = meant.zip(stanza.node.get("scheduling")) else {
        return Problem { fix: None, ..problem };
    };
    let mut problem = problem.guess_unless(is_sure(name, &meant, mapping, TagType::ALL.into_iter().map(TagType::key)));
    problem.fix.iter_mut().for_each(|(_, edits)| edits.extend(tag.map(|tag| (value.span, format!("[{tag}]")))));
    problem
}

fn is_key(kind: Kind, name: &str) -> bool {
    kind.keys().any(|known| known == name)
}

fn where_it_belongs(name: &str, value: &Node) -> Option<String> {
    let help = match name {
        _ if known_params::is_known(name) => "it is a destination parameter; move it under `params`",
        _ if TagType::named(name).is_some() => "move it under `scheduling`",
        _ if is_key(Kind::Rule, name) => "only rules take it; move it into an item of `rules`",
        _ if is_key(Kind::Destination, name) && name != "rules" => "only a destination's own entry takes it",
        _ if is_entry(value) => "this looks like an entry of its own; indent it less",
        _ if !name.contains(char::is_lowercase) => "this looks like an environment variable; move it under `env`",
        _ => return None,
    };
    Some(help.into())
}

fn at_top_level(name: &str, value: &Node) -> Option<String> {
    let section = match name {
        "default_inherits" | "context" | "language" => return Some("move it under `global`".into()),
        _ if !is_entry(value) => return None,
        _ if value.get("runner").is_some() => "destinations",
        _ if name.contains('@') => "users",
        _ => "tools",
    };
    Some(format!("this looks like an entry; indent it under `{section}`"))
}

fn only(report: &mut Report, mapping: &Node, place: &str, known: &[&str]) {
    for (key, _) in mapping.as_map().unwrap_or_default() {
        let name = key.key_text();
        if !known.contains(&name.as_str()) {
            let help = did_you_mean(&name, known.iter().copied());
            let help = help.unwrap_or_else(|| format!("the keys here are `{}`", known.join("`, `")));
            report.warning(key.span, format!("unknown key `{name}` in {place} means nothing to Galaxy"), help);
        }
    }
}
