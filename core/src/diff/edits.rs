//! What was edited between two rule sets, and which of those edits one job met.

use core::fmt;

use serde::Serialize;

use super::Difference;
use crate::data::Data;
use crate::decide::{Attempt, RuleOutcome, Trace};
use crate::prelude::*;
use crate::rules::{Entity, Kind, RuleSet};
use crate::source::yaml::Node;
use crate::source::{Place, Span};

/// An edit to the rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Cause {
    /// Such as "tool `bwa`, rule `large`".
    pub subject: String,
    /// Such as "added", or "`cores` changed, `gpus` removed".
    pub edit: String,
    /// In the new rules, or in the old for what was removed.
    pub place: Option<Place>,
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.subject, self.edit)?;
        self.place.iter().try_for_each(|place| write!(out, " ({place})"))
    }
}

struct Edit {
    cause: Cause,
    /// Empty when it was added or removed whole.
    keys: Vec<Str>,
    /// For an edit to `global`, which no trace names.
    is_global: bool,
}

pub(super) struct Edits {
    edits: Vec<Edit>,
    /// For each side, the edit to the entry or rule with this span.
    at: [OrderedMap<Span, usize>; 2],
}

/// An entry without its rules, or a rule, as one file has it.
struct Written<'a> {
    subject: String,
    node: &'a Node,
    span: Span,
}

/// By kind, key, rule id, and how many like it came before. A rule with no id goes by its condition.
type Identity = (Kind, Str, Option<Str>, usize);

fn written(rules: &RuleSet) -> OrderedMap<Identity, Written<'_>> {
    let (mut all, mut counts) = (OrderedMap::default(), OrderedMap::<_, usize>::default());
    for definition in rules.definitions() {
        let (kind, key) = (definition.entity.kind, &definition.key);
        let mut add = |rule: Option<Str>, subject: &str, node, span| {
            let count = counts.entry((kind, key.clone(), rule.clone())).or_default();
            *count += 1;
            let subject = format!("{} `{key}`{subject}", kind.noun());
            all.insert((kind, key.clone(), rule, *count), Written { subject, node, span });
        };
        add(None, "", &definition.body, definition.entity.span);
        for (node, rule) in &definition.rules {
            match rule.has_written_id {
                true => add(Some(rule.id.text()), &format!(", rule `{}`", rule.id.text()), node, rule.span),
                false => add(Some(node.get("if").map(Node::key_text).unwrap_or_default()), ", a rule", node, rule.span),
            }
        }
    }
    all
}

/// Each key that differs, and how.
fn changed_keys(old: &Data, new: &Data) -> Vec<(Str, &'static str)> {
    let [old, new] =
        [old, new].map(|data| data.as_map().unwrap_or_default().iter().cloned().collect::<OrderedMap<_, _>>());
    let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))).filter(|key| *key != "rules");
    let change = |key: &Str| match (old.get(key), new.get(key)) {
        (old, new) if old == new => None,
        (None, _) => Some((key.clone(), "added")),
        (_, None) => Some((key.clone(), "removed")),
        _ => Some((key.clone(), "changed")),
    };
    keys.filter_map(change).collect()
}

/// The `global` sections of all files as one, with each context variable as a key of its own.
fn globals(rules: &RuleSet) -> Data {
    let sections = rules.files().iter().filter_map(|file| file.document.as_ref()?.get("global"));
    let entries =
        sections.flat_map(|section| section.as_map().unwrap_or_default()).flat_map(|(key, value)| {
            match value.as_map().filter(|_| key.as_str() == Some("context")) {
                Some(variables) => variables
                    .iter()
                    .map(|(name, value)| (format!("context.{}", name.key_text()), value.to_data()))
                    .collect(),
                None => vec![(key.key_text().into(), value.to_data())],
            }
        });
    Data::map(entries)
}

impl Edits {
    pub fn between(old: &RuleSet, new: &RuleSet) -> Self {
        let mut found = Self { edits: Vec::new(), at: Default::default() };
        let (before, after) = (written(old), written(new));
        for identity in after.keys().chain(before.keys().filter(|identity| !after.contains_key(*identity))) {
            let pair = [before.get(identity), after.get(identity)];
            let (keys, edit) = match pair {
                [Some(old), Some(new)] => {
                    let changes = changed_keys(&old.node.to_data(), &new.node.to_data());
                    let words: Vec<_> = changes.iter().map(|(key, how)| format!("`{key}` {how}")).collect();
                    (changes.into_iter().map(|(key, _)| key).collect(), words.join(", "))
                }
                [None, _] => (Vec::new(), "added".into()),
                [_, None] => (Vec::new(), "removed".into()),
            };
            let side = usize::from(pair[1].is_some());
            let Some(shown) = pair[side].filter(|_| !edit.is_empty()) else { continue };
            for (at, written) in found.at.iter_mut().zip(pair) {
                at.extend(written.map(|written| (written.span, found.edits.len())));
            }
            let place = Some([old, new][side].sources().place(shown.span));
            found.edits.push(Edit {
                cause: Cause { subject: shown.subject.clone(), edit, place },
                keys,
                is_global: false,
            });
        }
        for (key, how) in changed_keys(&globals(old), &globals(new)) {
            let cause = Cause { subject: "global".into(), edit: format!("`{key}` {how}"), place: None };
            found.edits.push(Edit { cause, keys: vec![key], is_global: true });
        }
        found
    }

    /// The edits that a job met, under the old rules and the new, and that can account for how it differs.
    pub fn behind(&self, sides: [&RuleSet; 2], traces: &[Trace; 2], differences: &[Difference]) -> Vec<Cause> {
        const MOST: usize = 5;
        let mut met = alloc::collections::BTreeSet::new();
        for (side, trace) in traces.iter().enumerate() {
            let spans = involved(sides[side], trace, &traces[1 - side], differences);
            met.extend(spans.iter().filter_map(|span| self.at[side].get(span)));
        }
        let globals = self.edits.iter().rev().take_while(|edit| edit.is_global);
        let globals = globals.filter(|edit| edit.keys.iter().any(|key| traces.iter().any(|trace| reads(trace, key))));
        let edits =
            met.into_iter().map(|index: &usize| &self.edits[*index]).filter(|edit| edit.can_explain(differences));
        let causes: Vec<Cause> = edits.chain(globals).take(MOST).map(|edit| edit.cause.clone()).collect();
        if !causes.is_empty() {
            return causes;
        }
        vec![Cause { subject: "the order of files, entries or rules".into(), edit: "changed".into(), place: None }]
    }
}

impl Edit {
    /// Keys that only set a job up cannot be why it is placed, sized or otherwise set up differently.
    fn can_explain(&self, differences: &[Difference]) -> bool {
        let explains = |key: &Str| {
            !["env", "params", "resubmit", "tags"].contains(&key.as_str())
                || differences
                    .iter()
                    .any(|it| it.key.starts_with(key.as_str()) || matches!(it.section(), "status" | "message"))
        };
        self.keys.is_empty() || self.keys.iter().any(explains)
    }
}

/// The entries and rules that had a part in one side's decision.
fn involved(rules: &RuleSet, trace: &Trace, other: &Trace, differences: &[Difference]) -> Vec<Span> {
    let mut spans: Vec<Span> = trace.layers.iter().map(|layer| layer.span).collect();
    // A rule that another entry overrides by id is merged from both.
    let lineages = trace.matched.iter().map(|matched| &matched.entry).chain(
        trace
            .destinations
            .iter()
            .filter(|run| {
                let twin = other.destinations.iter().find(|twin| twin.entry.key == run.entry.key);
                let standing = |run: &crate::decide::DestinationRun| run.objections.is_empty().then_some(run.score);
                let is_named =
                    differences.iter().any(|it| it.key == "message") && !run.objections.is_empty() && twin.is_none();
                run.attempt != Attempt::None
                    || is_named
                    || (!other.destinations.is_empty() && standing(run) != twin.and_then(standing))
            })
            .map(|run| &run.entry),
    );
    let acted: Vec<_> =
        trace.rules.iter().filter(|run| run.outcome != RuleOutcome::NotMet).map(|run| &run.rule).collect();
    spans.extend(acted.iter().map(|rule| rule.span));
    for definition in lineages.flat_map(|entry| entry.lineage.iter()) {
        let is_merged_in = |rule: &Entity| rule.has_written_id && acted.iter().any(|it| it.id.text() == rule.id.text());
        spans.push(definition.entity.span);
        spans.extend(definition.rules.iter().filter(|(_, rule)| is_merged_in(rule)).map(|(_, rule)| rule.span));
    }
    if differences.iter().any(|it| matches!(it.section(), "status" | "message" | "pools")) {
        let pools =
            rules.entries(Kind::Pool).values().filter(|pool| trace.pools.iter().any(|claim| claim.pool == pool.key));
        spans.extend(pools.flat_map(|pool| pool.lineage.iter()).map(|definition| definition.entity.span));
    }
    spans
}

/// Whether a decision could have read this key of `global`.
fn reads(trace: &Trace, key: &str) -> bool {
    let Some(variable) = key.strip_prefix("context.") else { return true };
    let mut entities = trace.layers.iter().chain(trace.rules.iter().map(|run| &run.rule));
    entities.any(|entity| entity.code().iter().any(|code| code.text.contains(variable)))
}
