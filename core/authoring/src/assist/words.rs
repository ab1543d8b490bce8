//! The words that may stand at the cursor: the format's keys and helpers, the rules' own names, and the site's tools'.

use allot_base::prelude::*;
use allot_engine::rules::Kind;
use serde::Serialize;

use super::assistant::{Assistant, Cursor};
use super::parameters::{self, Wanted};
use crate::outline;
use crate::reference::{Group, Reference, Term, reference};
use crate::tools::form::{self, Input, Reach};

/// So many versions and tools lend their forms to one entry.
const MOST_FORMS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum WordKind {
    Key,
    /// A dotted name in code.
    Name,
    Value,
    Tag,
    Entry,
    Tool,
    Parameter,
    Option,
}

pub(super) struct Word {
    pub name: String,
    /// The heading of its documentation.
    pub title: String,
    pub about: String,
    /// What follows a key: its colon, and a space if its value goes on the same line.
    pub colon: &'static str,
}

/// The words, and the part of one that is written before the cursor and after it.
pub(super) struct Choice<'a> {
    pub kind: WordKind,
    pub words: Vec<Word>,
    pub before: &'a str,
    pub after: &'a str,
}

fn word(name: &str, title: String, about: impl Into<String>) -> Word {
    Word { name: name.into(), title, about: about.into(), colon: "" }
}

pub(super) fn is_of_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl Assistant<'_> {
    pub(super) fn choice<'a>(&self, cursor: &'a Cursor) -> Choice<'a> {
        let (around, (left, right)) = (&cursor.around, cursor.line());
        let choice = |kind, words, before: fn(char) -> bool, after: fn(char) -> bool| {
            let is_remark = around.in_comment || (kind == WordKind::Name && left.contains("// ") && cursor.is_rhai());
            let own =
                &left[left.len() - around.value.as_ref().map_or(left.len(), |value| value.len().min(left.len()))..];
            let (before, after) = (
                &own[own.trim_end_matches(before).len()..],
                &right[..right.len() - right.trim_start_matches(after).len()],
            );
            Choice { kind, words: if is_remark { Vec::new() } else { words }, before, after }
        };
        let in_value = |it: char| !it.is_whitespace() && !",[]{}\"'".contains(it);
        let Reference { keys, names, rhai_names } = reference();
        if let Some(code) = around.code() {
            let string = parameters::string_start(code);
            let start = string.or_else(|| {
                Some(code.trim_end_matches(is_of_name).len())
                    .filter(|it| code[..*it].ends_with('.') && cursor.is_rhai())
            });
            return match start.and_then(|start| self.parameter_words(cursor, &parameters::wanted(&code[..start])?)) {
                Some((kind, words)) if string.is_some() => {
                    choice(kind, words, |it| !"\"'".contains(it), |it| !"\"')]} ".contains(it))
                }
                Some((kind, words)) => choice(kind, words, is_of_name, is_of_name),
                // Only the braces of an f-string hold code.
                None if string.is_some_and(|start| code[start..].rfind('{') <= code[start..].rfind('}')) => {
                    choice(WordKind::Value, Vec::new(), is_of_name, is_of_name)
                }
                None => {
                    let mut words = code_words(if cursor.is_rhai() { &rhai_names } else { &names }, "variables", "");
                    words.extend(self.variable_words(""));
                    choice(WordKind::Name, words, |it| is_of_name(it) || ".?".contains(it), is_of_name)
                }
            };
        }
        let term = || {
            keys_at(&around.path[..around.path.len().saturating_sub(1)], &keys)
                .iter()
                .find(|it| Some(it.name) == around.key(0))
        };
        match (&around.value, around.key(0)) {
            _ if around.key(1) == Some("scheduling") => choice(WordKind::Tag, self.tag_words(), in_value, in_value),
            (None, Some("tools")) if around.path.len() == 1 => {
                choice(WordKind::Tool, self.tool_words(), in_value, |it| !" :\"'".contains(it))
            }
            (None, Some("context")) => choice(WordKind::Key, self.variable_words(": "), is_of_name, is_of_name),
            (None, _) => choice(
                WordKind::Key,
                keys_at(&around.path, &keys).iter().map(key_word).collect(),
                is_of_name,
                is_of_name,
            ),
            (_, Some("inherits" | "default_inherits")) => {
                choice(WordKind::Entry, self.entry_words(&around.path), in_value, in_value)
            }
            _ => choice(WordKind::Value, term().map(value_words).unwrap_or_default(), in_value, in_value),
        }
    }

    fn tag_words(&self) -> Vec<Word> {
        let about = |listed: &[String]| {
            if listed.is_empty() { "No destination lists it".into() } else { listed[..listed.len().min(12)].join(", ") }
        };
        outline::tags(self.rules)
            .iter()
            .map(|tag| word(&tag.name, format!("Tag `{}`", tag.name), about(&tag.destinations) + "."))
            .collect()
    }

    fn variable_words(&self, colon: &'static str) -> Vec<Word> {
        let of = |outline::ContextVariable { name, value, place }: outline::ContextVariable| {
            let (value, place) =
                (&value[..value.floor_char_boundary(200)], place.map(|it| format!(" at {it}")).unwrap_or_default());
            Word {
                colon,
                ..word(&name, format!("Context variable `{name}`"), format!("First set to `{value}`{place}."))
            }
        };
        outline::variables(self.rules).into_iter().map(of).collect()
    }

    /// The entries that the one at `path` can inherit from: those of its own section, or for `global` of any.
    fn entry_words(&self, path: &[String]) -> Vec<Word> {
        let kinds = Kind::SECTIONS.into_iter().filter(|kind| path[0] == "global" || path[0] == kind.section());
        let keys: OrderedMap<&Str, Kind> =
            kinds.flat_map(|kind| self.rules.entries(kind).keys().map(move |key| (key, kind))).collect();
        let others = keys.into_iter().filter(|(key, _)| path.get(1).is_none_or(|own| **key != *own));
        others.map(|(key, kind)| word(key, format!("`{key}`"), format!("An entry of `{}`.", kind.section()))).collect()
    }

    /// A key for each installed tool, which matches all its versions and no other tool.
    fn tool_words(&self) -> Vec<Word> {
        let mut words = OrderedMap::default();
        for tool in self.tools.tools() {
            let key = tool
                .repository
                .as_ref()
                .map_or_else(|| format!("{}$", tool.name), |it| format!("{it}/{}/.*", tool.name));
            words.insert(
                key,
                (tool.label.as_deref().unwrap_or(&tool.name), format!("Installed in version {}.", tool.version())),
            );
        }
        for repository in self
            .tools
            .repositories()
            .filter(|it| self.tools.versions(Some(it), it.rsplit('/').next().unwrap_or(it)).is_empty())
        {
            words.insert(format!("{repository}/.*"), (repository, "Every tool of an installed repository.".into()));
        }
        words.into_iter().map(|(key, (title, about))| Word { colon: ":", ..word(&key, title.into(), about) }).collect()
    }

    /// None unless the form of the entry's tool is known.
    fn parameter_words(&self, cursor: &Cursor, wanted: &Wanted) -> Option<(WordKind, Vec<Word>)> {
        let [section, key, ..] = &cursor.around.path[..] else { return None };
        let forms: Vec<&[Input]> =
            self.tools_of(key).filter_map(|tool| tool.form.as_deref()).take(MOST_FORMS).collect();
        let (Wanted::Key(path) | Wanted::Value(path)) = wanted;
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let group = path.strip_suffix(&[form::ITEM]).unwrap_or(&path);
        let found = forms
            .iter()
            .flat_map(|form| if let Reach::Found(inputs) = form::reach(form, group) { inputs } else { Vec::new() });
        let mut words = OrderedMap::<&Str, Word>::default();
        if let Wanted::Value(_) = wanted {
            for (field, (option, label)) in
                found.filter_map(Input::field).flat_map(|it| it.labelled_options().map(move |option| (it, option)))
            {
                let about = format!(
                    "{} option of `{}`.",
                    if field.default.as_str() == Some(option) { "The default" } else { "An" },
                    form::dotted(&path)
                );
                words.entry(option).or_insert_with(|| word(option, label.to_string(), about));
            }
        } else {
            let top = forms.iter().filter(|_| path.is_empty()).flat_map(|form| form.iter());
            for input in found.flat_map(Input::inner).chain(top) {
                let about = input.field().map_or_else(|| format!("it {}", input.noun()), |field| field.offer());
                let title = format!("Parameter `{}`: {about}", form::dotted(&[&path[..], &[&input.name]].concat()));
                words
                    .entry(&input.name)
                    .or_insert_with(|| word(&input.name, title, input.label.as_deref().unwrap_or_default()));
            }
        }
        let kind = if let Wanted::Key(_) = wanted { WordKind::Parameter } else { WordKind::Option };
        (section == "tools" && !words.is_empty()).then(|| (kind, words.into_values().collect()))
    }
}

fn terms_of<'a>(groups: &'a [Group], name: Option<&str>) -> &'a [Term] {
    groups.iter().find(|group| Some(group.name) == name).map_or(&[], |group| &group.terms)
}

/// The keys that the mapping at `path` takes.
fn keys_at<'a>(path: &[String], groups: &'a [Group]) -> &'a [Term] {
    let (mut terms, mut awaits_name) = (terms_of(groups, Some("file")), false);
    for key in path {
        if !core::mem::take(&mut awaits_name) {
            let term = terms.iter().find(|term| term.name == key);
            awaits_name = term.is_some_and(|term| term.holds_many && !term.takes.starts_with("list"));
            terms = terms_of(groups, term.and_then(|term| term.group));
        }
    }
    if awaits_name { &[] } else { terms }
}

fn key_word(Term { name, takes, description, .. }: &Term) -> Word {
    let colon = if takes.starts_with("mapping") || takes.starts_with("list") { ":" } else { ": " };
    Word { colon, ..word(name, format!("`{name}`: {takes}"), *description) }
}

/// The values of a key that takes one of a few.
fn value_words(Term { name: key, takes, description, .. }: &Term) -> Vec<Word> {
    let names = if takes == "boolean" { "`true` `false`" } else { takes }.split('`').skip(1).step_by(2);
    names.map(|name| word(name, format!("`{key}: {name}`"), *description)).collect()
}

/// The free names of rule code, and what follows their dots.
fn code_words(groups: &[Group], group: &str, prefix: &str) -> Vec<Word> {
    let mut words = Vec::new();
    for Term { name, takes, description, group: inner, .. } in terms_of(groups, Some(group)) {
        let name = [prefix, name].concat();
        let title = match takes.chars().next() {
            Some('(') | None => format!("`{name}{takes}`"),
            Some(_) => format!("`{name}`: {takes}"),
        };
        words.push(word(&name, title, *description));
        words.extend(inner.map(|inner| code_words(groups, inner, &format!("{name}."))).unwrap_or_default());
    }
    words
}
