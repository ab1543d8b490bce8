//! What is under the cursor: the documentation of a word, or what an entry finally gets and from where.

use allot_base::prelude::*;
use allot_base::source::{Place, Span};
use allot_engine::rules::{Entry, Field, Kind};
use serde::Serialize;

use super::assistant::{Assistant, Cursor, USUAL_JOB};
use super::mentions::Subject;
use crate::explain::{self, Section, ValueStep};

const LONGEST_VALUE: usize = 80;

/// Code is in backticks throughout.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hover {
    pub place: Place,
    pub title: String,
    pub about: String,
    /// For an entry: each value, and where it comes from.
    pub items: Vec<String>,
}

impl Assistant<'_> {
    pub fn hover(&self, cursor: &Cursor) -> Option<Hover> {
        if let Some((Subject::Entry { kind: Some(kind), key, .. }, place)) = self.subject(cursor) {
            return self.rules.entries(kind).get(key.as_str()).map(|entry| self.entry(entry, place));
        }
        let choice = self.choice(cursor);
        let name = [choice.before, choice.after].concat().replace("?.", ".");
        let word = choice.words.into_iter().find(|word| word.name == name)?;
        Some(Hover {
            place: cursor.place(choice.before.len(), choice.after.len()),
            title: word.title,
            about: word.about,
            items: Vec::new(),
        })
    }

    fn entry(&self, entry: &Entry, place: Place) -> Hover {
        let (entity, kind) = (&entry.entity, entry.entity.kind);
        let is_default = self.rules.default_entry(kind).is_some_and(|default| default.key == entry.key);
        let Some(job) =
            (kind == Kind::Tool && !entity.is_abstract && !is_default).then(|| self.job_of(&entry.key)).flatten()
        else {
            let merged = self
                .rules
                .default_entry(kind)
                .filter(|_| !is_default)
                .map_or_else(|| entry.clone(), |it| entry.inherit(it));
            let places: Vec<String> =
                merged.lineage.iter().map(|it| self.rules.sources().place(it.key_node.span).to_string()).collect();
            let title = format!("The {} `{}`", kind.noun(), entry.key);
            return Hover {
                place,
                title,
                about: format!("It is merged from {}.", places.join(", then ")),
                items: self.settings(&merged),
            };
        };
        let explained = explain::explain(self.rules, &job, &self.options);
        let item = |ValueStep { name, value, source, clamp, .. }: &ValueStep| {
            let at = |place: &Option<Place>| place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
            let written = source.written.as_str().map(|code| format!("as `{}` ", shortened(code))).unwrap_or_default();
            let clamp = clamp
                .as_ref()
                .map(|it| format!(", held there by `{}`{}", it.key, at(&it.source.place)))
                .unwrap_or_default();
            format!("`{name}: {value}`, {written}from {}{}{clamp}", source.by, at(&source.place))
        };
        let items = explained.values.iter().filter(|step| step.section == Section::Resources).map(item).collect();
        Hover {
            place,
            title: explained.decision.headline(),
            about: format!("For `{}`, {USUAL_JOB}.", job.tool.id),
            items,
        }
    }

    fn settings(&self, Entry { entity, .. }: &Entry) -> Vec<String> {
        let at = |span: Option<Span>| {
            span.map(|span| format!(" ({})", self.rules.sources().place(span))).unwrap_or_default()
        };
        let fields = Field::ALL
            .iter()
            .filter(|field| **field != Field::Inherits)
            .filter_map(|field| Some((field.key(), entity[*field].as_ref()?)));
        let settings = fields.chain(entity.machine.entries().iter().map(|(name, setting)| (&**name, setting))).map(
            |(name, setting)| {
                let value = setting.form.unevaluated();
                format!(
                    "`{name}: {}`{}",
                    shortened(&value.as_str().map_or_else(|| value.to_string(), String::from)),
                    at(setting.span())
                )
            },
        );
        let tags = entity.tags.all().iter().chain(entity.offered.all());
        settings
            .chain(tags.map(|tag| format!("{}s `{}`{}", tag.tag_type.key(), tag.name.text(), at(tag.span))))
            .collect()
    }
}

fn shortened(text: &str) -> String {
    let line = text.trim().lines().next().unwrap_or_default();
    let kept = &line[..line.floor_char_boundary(LONGEST_VALUE)];
    format!("{}{}", kept.replace('`', "'"), if kept.len() < text.trim().len() { " ..." } else { "" })
}
