//! Where an entry, a rule, a tag or a context variable is defined, and where else it is named.

use allot_base::prelude::*;
use allot_base::source::{Place, Span};
use allot_engine::rules::{Entity, Field, Kind, Origin};
use allot_lang::pattern;

use super::assistant::{Assistant, Cursor};
use super::surroundings::{key_of, unquoted};
use super::words::{WordKind, is_of_name};

pub(super) enum Subject {
    /// `default_inherits` names one in every section, and so has no kind.
    Entry {
        kind: Option<Kind>,
        key: String,
        is_own_key: bool,
    },
    Rule(String),
    Tag(String),
    Variable(String),
}

impl Assistant<'_> {
    /// Where the thing at the cursor is defined. For an entry's own key, those are the entries that it overrides.
    pub fn definitions(&self, cursor: &Cursor) -> Vec<Place> {
        let Some((subject, here)) = self.subject(cursor) else { return Vec::new() };
        let mut places = self.places(self.spans(&subject).0);
        let own = places.iter().position(|place| (&place.file, place.line) == (&here.file, here.line));
        if let (Subject::Entry { is_own_key: true, .. } | Subject::Rule(_), Some(own @ 1..)) = (subject, own) {
            places.truncate(own);
        }
        places
    }

    /// Everywhere that it is defined or named.
    pub fn references(&self, cursor: &Cursor) -> Vec<Place> {
        let (definitions, uses) = self.subject(cursor).map(|(subject, _)| self.spans(&subject)).unwrap_or_default();
        self.places([definitions, uses].concat())
    }

    fn places(&self, mut spans: Vec<Span>) -> Vec<Place> {
        spans.sort_unstable();
        let mut places: Vec<Place> = spans.into_iter().map(|span| self.rules.sources().place(span)).collect();
        // A template's loop may write one line many times.
        places.dedup();
        places
    }

    pub(super) fn subject(&self, cursor: &Cursor) -> Option<(Subject, Place)> {
        let (around, (left, right)) = (&cursor.around, cursor.line());
        let kind = Kind::SECTIONS.into_iter().find(|kind| around.path.first().is_some_and(|it| it == kind.section()));
        let line = [left, right].concat();
        let (key, value) = key_of(&line).unwrap_or_default();
        let value = value.split(" #").next().unwrap_or_default().trim_end();
        let whole = |part: &str| {
            let start =
                if around.value.is_none() { line.find(part) } else { line.rfind(part) }? + cursor.offset - left.len();
            Some(cursor.file.place(start..start + part.len()))
        };
        match around.key(0) {
            _ if around.in_comment => return None,
            _ if around.path.len() == 1 && kind.is_some() && !key.is_empty() && around.value.is_none() => {
                return Some((Subject::Entry { kind, key: unquoted(key), is_own_key: true }, whole(key)?));
            }
            // A key may hold any character, so on a line of its own the whole value is taken.
            Some(own @ ("inherits" | "default_inherits")) if own == key => {
                return Some((Subject::Entry { kind, key: unquoted(value), is_own_key: false }, whole(value)?));
            }
            Some("id") if key == "id" && around.key(1) == Some("rules") => {
                return Some((Subject::Rule(unquoted(value)), whole(value)?));
            }
            _ => {}
        }
        let choice = self.choice(cursor);
        let (name, place) =
            ([choice.before, choice.after].concat(), cursor.place(choice.before.len(), choice.after.len()));
        let subject = match choice.kind {
            WordKind::Entry => Subject::Entry { kind, key: name, is_own_key: false },
            WordKind::Tag => Subject::Tag(name),
            WordKind::Key if around.key(0) == Some("context") => Subject::Variable(name),
            _ if around.code().is_some() => Subject::Variable(name.rsplit('.').next()?.into()),
            _ => return None,
        };
        Some((subject, place))
    }

    fn entities(&self) -> impl Iterator<Item = &Rc<Entity>> {
        self.rules.definitions().flat_map(|it| [&it.entity].into_iter().chain(it.rules.iter().map(|(_, rule)| rule)))
    }

    /// Its definitions, and its uses.
    fn spans(&self, subject: &Subject) -> (Vec<Span>, Vec<Span>) {
        match subject {
            Subject::Entry { kind, key, is_own_key } => self.entry_spans(*kind, key, *is_own_key),
            Subject::Rule(id) => {
                let rules = self.rules.definitions().flat_map(|it| &it.rules).filter_map(|(node, _)| node.get("id"));
                (rules.filter(|own| own.key_text() == *id).map(|own| own.span).collect(), Vec::new())
            }
            Subject::Tag(name) => {
                let listed = |is_offered: bool| {
                    let tags = self.entities().flat_map(|it| if is_offered { it.offered.all() } else { it.tags.all() });
                    tags.filter(|tag| **tag.name.text() == *name).filter_map(|tag| tag.span).collect()
                };
                (listed(true), listed(false))
            }
            Subject::Variable(name) => {
                let globals = self.rules.files().iter().map(|file| &file.globals.context);
                let settings =
                    globals.chain(self.entities().map(|it| &it.context)).filter_map(|context| context.get(name));
                let keys: Vec<Span> = settings
                    .filter_map(|it| if let Origin::Written { key, .. } = it.origin { Some(key) } else { None })
                    .collect();
                let code = self.entities().filter(|_| !keys.is_empty()).flat_map(|entity| entity.code());
                let uses = code.flat_map(|code| self.words_in(code.span, name)).collect();
                (keys, uses)
            }
        }
    }

    fn entry_spans(&self, kind: Option<Kind>, key: &str, is_own_key: bool) -> (Vec<Span>, Vec<Span>) {
        let written = || self.rules.definitions().filter(|it| kind.is_none_or(|kind| it.entity.kind == kind));
        // Other patterns that match the same tool override it, or are overridden by it.
        let example = pattern::example(key)
            .zip(kind.filter(|kind| is_own_key && [Kind::Tool, Kind::User, Kind::Role].contains(kind)));
        let overlapping: Vec<&Str> = example
            .and_then(|(id, kind)| Some(self.rules.matching(kind, &id).ok()?.map(|it| &it.key).collect()))
            .unwrap_or_default();
        let definitions =
            written().filter(|it| it.key == key || overlapping.contains(&&it.key)).map(|it| it.key_node.span);
        let defaults = self.rules.files().iter().filter_map(|file| file.globals.default_inherits.as_ref());
        let parents = written().filter_map(|it| it.entity[Field::Inherits].as_ref()).chain(defaults);
        (
            definitions.collect(),
            parents.filter(|it| it.value.as_str() == Some(key)).filter_map(|it| it.span()).collect(),
        )
    }

    fn words_in(&self, span: Span, name: &str) -> Vec<Span> {
        let text = self.rules.sources().text(span);
        let is_whole =
            |at: &usize| !text[..*at].ends_with(is_of_name) && !text[at + name.len()..].starts_with(is_of_name);
        let starts = text.match_indices(name).map(|(at, _)| at).filter(is_whole).map(|at| at + span.start as usize);
        starts.map(|start| Span::new(span.file, start..start + name.len())).collect()
    }
}
