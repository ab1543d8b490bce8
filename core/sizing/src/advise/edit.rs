//! Writes advice into the site's own files, and checks by deciding that the result does what the advice says.
//!
//! An entry that only this tool can match is edited where it stands. Otherwise an entry is added at the end of `tools:`.

use allot_base::prelude::*;
use allot_base::source::yaml::{Node, Style};
use allot_base::source::{SourceFile, Span};
use allot_engine::decide;
use allot_engine::rewrite::{Objection, Rewrite, load_error};
use allot_engine::rules::{Definition, Entity, Entry, Field, Kind, RuleSet};
use allot_lang::pattern::Pattern;
use serde::Serialize;

use super::effect::is_near;
use super::entry::Setting;
use super::report::{Report, ToolAdvice};
use super::splice::{self, Splice};
use super::workload::Allocation;
use crate::wording::short_name;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edits {
    /// The files that changed, with their new text.
    pub files: Vec<EditedFile>,
    /// The tools whose advice is in them.
    pub written: Vec<String>,
    pub unwritten: Vec<Unwritten>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct EditedFile {
    pub name: Str,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Unwritten {
    pub tool: String,
    pub reason: String,
    /// Whether leave to replace expressions is all that it lacks.
    pub is_expression: bool,
}

#[derive(Clone)]
enum Way {
    InPlace(usize, Vec<Splice>),
    Append(usize),
}

struct Editor<'a> {
    rules: &'a RuleSet,
    /// The positions of the files that may be changed.
    writable: Vec<usize>,
}

impl Report {
    /// The new text of the files of `rules`, which must be those that the advice was made with. Templates, and files
    /// that `is_writable` refuses by name, stay as they are.
    pub fn edit(&self, rules: &RuleSet, is_writable: &dyn Fn(&str) -> bool, replace_expressions: bool) -> Edits {
        let files = &rules.sources().0;
        let writable =
            (0..files.len()).filter(|file| !files[*file].is_template() && is_writable(&files[*file].name)).collect();
        let (editor, mut edits) = (Editor { rules, writable }, Edits::default());
        let mut pending: Vec<(&ToolAdvice, Vec<Way>)> = Vec::new();
        for tool in self.tools.iter().filter(|tool| tool.changes_anything()) {
            let own = editor.own_entries(tool);
            match own.iter().rev().find_map(|entry| editor.expression(entry, tool)).filter(|_| !replace_expressions) {
                Some(reason) => {
                    edits.unwritten.push(Unwritten { tool: tool.label.clone(), reason, is_expression: true })
                }
                None => pending.push((tool, editor.ways(tool, own.last().copied()))),
            }
        }
        // Each round drops the first way of every tool that it did not work for, so this ends.
        loop {
            for (tool, _) in pending.extract_if(.., |(_, ways)| ways.is_empty()) {
                let reason = "no file that can be edited would give it effect".to_owned();
                edits.unwritten.push(Unwritten { tool: tool.label.clone(), reason, is_expression: false });
            }
            let edited = editor.edited(&pending);
            let after = RuleSet::load_leniently(edited.clone());
            let loads = load_error(&after).is_none();
            let mut works = true;
            for (tool, ways) in &mut pending {
                if !(loads && takes_effect(tool, &after)) || editor.cannot_append(&ways[0]) {
                    ways.remove(0);
                    works = false;
                }
            }
            if works {
                let tools: Vec<&ToolAdvice> = pending.iter().map(|(tool, _)| *tool).collect();
                if let Err(objection) = check(rules, &after, &tools) {
                    let reason = objection.to_string();
                    let unwritten = |tool: &ToolAdvice| Unwritten {
                        tool: tool.label.clone(),
                        reason: reason.clone(),
                        is_expression: false,
                    };
                    edits.unwritten.extend(tools.into_iter().map(unwritten));
                    return edits;
                }
                let changed = edited.iter().zip(files).filter(|(new, old)| new.text() != old.text());
                edits.files = changed
                    .map(|(new, _)| EditedFile { name: new.name.clone(), text: new.text().to_owned() })
                    .collect();
                edits.written = pending.iter().map(|(tool, _)| tool.label.clone()).collect();
                return edits;
            }
        }
    }
}

/// Only entries that no other tool can match are meant to change.
fn check(before: &RuleSet, after: &RuleSet, tools: &[&ToolAdvice]) -> Result<(), Objection> {
    let is_meant = |entry: &Entry| {
        entry.entity.kind == Kind::Tool
            && before.default_entry(Kind::Tool).is_none_or(|default| default.key != entry.key)
            && tools.iter().any(|tool| matches_only(&entry.key, tool))
    };
    let jobs: Vec<_> = tools.iter().flat_map(|tool| &tool.probes).map(|(job, ..)| job.clone()).collect();
    Rewrite::Entries { before, after, is_meant: &is_meant, jobs: &jobs }.check()
}

/// Whether the key is sure to match no other tool. One that merely starts with the tool's id, as `align` and `align/*`
/// do, matches `align_add` too.
fn matches_only(key: &str, tool: &ToolAdvice) -> bool {
    let after_id = tool.tool.chars().try_fold(key.trim_start_matches('^'), |rest, letter| {
        let escaped = rest.strip_prefix('\\').filter(|_| letter.is_ascii_punctuation());
        escaped.or((!r"\+*?()[]{}|^$".contains(letter)).then_some(rest))?.strip_prefix(letter)
    });
    let is_versions = |rest: &str| {
        let versions = rest.trim_start_matches('\\').strip_prefix('/');
        versions.is_some_and(|versions| !versions.starts_with(['*', '?', '{']) && !versions.contains('|'))
    };
    ungrouped(key) == ungrouped(&tool.pattern)
        || (tool.versions.is_none() && after_id.is_some_and(|rest| rest == "$" || is_versions(rest)))
}

/// A pattern without the groups that were put around it to make it a key of its own.
fn ungrouped(mut key: &str) -> &str {
    while let Some(inner) = key.strip_prefix("(?:").and_then(|rest| rest.strip_suffix(')')) {
        key = inner;
    }
    key
}

fn takes_effect(tool: &ToolAdvice, rules: &RuleSet) -> bool {
    tool.probes.iter().all(|(job, mem, cores)| {
        let given = Allocation::of(&rules.decide(job, &decide::Options::default()));
        given.is_some_and(|given| is_near(given.mem, *mem) && is_near(given.cores, *cores))
    }) && tool.probes.iter().zip(&tool.probe_walltimes).all(|((job, ..), seconds)| {
        rules.decide(job, &decide::Options::default()).placement().map(|it| it.allotment.walltime) == Some(*seconds)
    })
}

impl<'a> Editor<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.rules.sources().file(span).map_or("", SourceFile::text)
    }

    /// The entries in writable files that name this tool, in load order.
    fn own_entries(&self, tool: &ToolAdvice) -> Vec<&'a Definition> {
        let is_own = |entry: &&Definition| {
            entry.entity.kind == Kind::Tool
                && self.writable.contains(&(entry.key_node.span.file as usize))
                && entry.key.replace('\\', "").contains(short_name(&tool.tool))
                && Pattern::new(&entry.key).is_ok_and(|key| tool.ids.iter().any(|id| matches(&key, id)))
        };
        self.rules.definitions().map(|entry| &**entry).filter(is_own).collect()
    }

    /// Says so if the advice would take the place of an expression that the site wrote in this entry.
    fn expression(&self, entry: &Definition, tool: &ToolAdvice) -> Option<String> {
        let overridden = entry.rules.iter().map(|(rule, _)| rule).filter(|_| tool.entry.rule_reach.is_some());
        let keys = [
            ("mem", tool.entry.mem.is_some()),
            ("cores", tool.entry.cores.is_some()),
            ("walltime", tool.entry.walltime.is_some()),
        ];
        let is_code = |value: &Node| {
            value.as_str().is_some_and(|code| allot_base::quantity::seconds(code).is_err())
                && !splice::is_ours(self.text(value.span), value)
        };
        core::iter::once(&entry.body).chain(overridden).find_map(|mapping| {
            let (key, value) = keys
                .iter()
                .filter(|(_, is_advised)| *is_advised)
                .find_map(|(key, _)| Some((key, mapping.get(key).filter(|value| is_code(value))?)))?;
            Some(format!(
                "its `{key}` at {} is an expression, which is only replaced when that is asked for",
                self.rules.sources().place(value.span)
            ))
        })
    }

    /// Best first.
    fn ways(&self, tool: &ToolAdvice, own: Option<&Definition>) -> Vec<Way> {
        let in_place = own.filter(|entry| self.affects_only(entry, tool)).and_then(|entry| self.in_place(entry, tool));
        let last_with = |test: fn(&Entity) -> bool| {
            self.writable.iter().rfind(|file| {
                self.rules.files()[**file]
                    .definitions
                    .iter()
                    .any(|entry| entry.entity.kind == Kind::Tool && test(&entry.entity))
            })
        };
        let files = [last_with(|tool| tool[Field::Mem].is_some()), last_with(|_| true), self.writable.last()]
            .into_iter()
            .flatten();
        in_place.into_iter().chain(files.map(|file| Way::Append(*file))).collect()
    }

    /// Whether a change to the entry reaches all of this advice's versions, and no other tool.
    fn affects_only(&self, entry: &Definition, tool: &ToolAdvice) -> bool {
        let Ok(key) = Pattern::new(&entry.key) else { return false };
        let is_parent = self
            .rules
            .definitions()
            .any(|child| child.entity.kind == Kind::Tool && child.entity.text(Field::Inherits) == Some(&entry.key));
        let is_default = self.rules.default_entry(Kind::Tool).is_some_and(|default| default.key == entry.key);
        matches_only(&entry.key, tool) && !is_parent && !is_default && tool.ids.iter().all(|id| matches(&key, id))
    }

    fn in_place(&self, entry: &Definition, tool: &ToolAdvice) -> Option<Way> {
        let (file, text) = (entry.key_node.span.file as usize, self.text(entry.key_node.span));
        let ours = entry
            .rules
            .iter()
            .map(|(rule, _)| rule)
            .find(|rule| rule.get("id").and_then(Node::as_str) == Some(&tool.entry.rule_id()));
        let target = if tool.entry.rule_reach.is_some() { ours? } else { &entry.body };
        (!entry.body.anchored && entry.body.span.start > entry.key_node.span.start).then_some(())?;
        let mut splices = Vec::new();
        for setting in tool.entry.settings(self.rules.files()[file].language, target.style == Style::Flow) {
            splices.extend(splice::set(text, target, &setting)?);
        }
        if let Some(gpu) = tool.entry.gpu_setting() {
            splices.extend(match entry.body.get("accelerator") {
                Some(_) => splice::set(text, &splice::own_pair(&entry.body, "accelerator")?.1, &gpu)?,
                None => splice::set(
                    text,
                    &entry.body,
                    &Setting { key: "accelerator", value: format!("{{min_mem: {}}}", gpu.value), ..gpu },
                )?,
            });
        }
        Some(Way::InPlace(file, splices))
    }

    fn appended(&self, file: usize, tools: &[&ToolAdvice]) -> Option<Vec<Splice>> {
        let parsed = &self.rules.files()[file];
        let entries = |margin: &str, step: &str| {
            let entry = |tool: &&ToolAdvice| {
                let mut key = tool.pattern.clone();
                while self.rules.entries(Kind::Tool).contains_key(key.as_str()) {
                    key = format!("(?:{key})");
                }
                tool.entry.yaml(&key, parsed.language, margin, step)
            };
            tools.iter().map(entry).collect()
        };
        splice::append(self.rules.sources().0[file].text(), parsed.document.as_ref()?, &entries)
    }

    fn cannot_append(&self, way: &Way) -> bool {
        matches!(way, Way::Append(file) if self.appended(*file, &[]).is_none())
    }

    /// Every file, with each tool's first way applied.
    fn edited(&self, pending: &[(&ToolAdvice, Vec<Way>)]) -> Vec<SourceFile> {
        let edit = |(index, file): (usize, &SourceFile)| {
            let (mut splices, mut added) = (Vec::new(), Vec::new());
            for (tool, ways) in pending {
                match ways.first() {
                    Some(Way::InPlace(file, own)) if *file == index => splices.extend_from_slice(own),
                    Some(Way::Append(file)) if *file == index => added.push(*tool),
                    _ => {}
                }
            }
            splices.extend((!added.is_empty()).then(|| self.appended(index, &added)).flatten().unwrap_or_default());
            if splices.is_empty() {
                file.clone()
            } else {
                SourceFile::new(file.name.clone(), &splice::apply(file.text(), splices))
            }
        };
        self.rules.sources().0.iter().enumerate().map(edit).collect()
    }
}

fn matches(key: &Pattern, id: &str) -> bool {
    key.matches_start(id).unwrap_or(false)
}
