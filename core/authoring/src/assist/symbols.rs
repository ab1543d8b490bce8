//! A file's outline, and what each of its tools gets.

use core::ops::RangeInclusive;

use allot_base::prelude::*;
use allot_base::source::yaml::Node;
use allot_base::source::{Place, Span};
use allot_engine::rules::{Definition, Kind, RuleFile};
use serde::Serialize;

use super::assistant::{Assistant, USUAL_JOB};

const LONGEST_HINT: usize = 70;

/// A section, an entry or a rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "RuleSymbol"))]
#[non_exhaustive]
pub struct Symbol {
    pub name: String,
    /// All of it.
    pub place: Place,
    pub name_place: Place,
    pub children: Vec<Symbol>,
}

/// A tool's decision, to show after its key.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hint {
    /// The key.
    pub place: Place,
    pub text: String,
    /// Which job it is for.
    pub about: String,
}

impl Assistant<'_> {
    fn file(&self, name: &str) -> Option<&RuleFile> {
        self.rules.files().get(self.rules.sources().0.iter().position(|file| file.name == name)?)
    }

    pub fn symbols(&self, file: &str) -> Vec<Symbol> {
        let Some(file) = self.file(file) else { return Vec::new() };
        let symbol = |name: &str, key: Span, body: Span, children| {
            let (name_place, whole) = (self.rules.sources().place(key), self.rules.sources().place(key.to(body)));
            // In a template, the end of the whole may come from an earlier line.
            let (end_line, end_column) =
                (whole.end_line, whole.end_column).max((name_place.end_line, name_place.end_column));
            let name = name.trim().lines().next().unwrap_or("(unnamed)").into();
            Symbol { name, place: Place { end_line, end_column, ..whole }, name_place, children }
        };
        let rule = |(node, _): &(Node, _)| {
            let named = node.get("id").or(node.get("if")).map(Node::key_text).unwrap_or_default();
            symbol(&named, Span { end: node.span.start, ..node.span }, node.span, Vec::new())
        };
        let entry =
            |it: &Rc<Definition>| symbol(&it.key, it.key_node.span, it.body.span, it.rules.iter().map(rule).collect());
        let section = |(key, body): &(Node, Node)| {
            let entries = file.definitions.iter().filter(|it| key.as_str() == Some(it.entity.kind.section()));
            symbol(&key.key_text(), key.span, body.span, entries.map(entry).collect())
        };
        file.document.as_ref().and_then(Node::as_map).unwrap_or_default().iter().map(section).collect()
    }

    /// For the tools whose keys are on these lines.
    pub fn hints(&self, file: &str, lines: RangeInclusive<u32>) -> Vec<Hint> {
        let default = self.rules.default_entry(Kind::Tool).map(|default| &default.key);
        let is_tool =
            |it: &&Rc<Definition>| it.entity.kind == Kind::Tool && !it.entity.is_abstract && Some(&it.key) != default;
        let hint = |definition: &Rc<Definition>| {
            let place =
                Some(self.rules.sources().place(definition.key_node.span)).filter(|it| lines.contains(&it.line))?;
            let job = self.job_of(&definition.key)?;
            let whole = self.rules.decide(&job, &self.options).headline();
            let text = &whole[..whole.floor_char_boundary(LONGEST_HINT)];
            Some(Hint { place, text: text.into(), about: format!("{whole}\nFor {}, {USUAL_JOB}.", job.tool.id) })
        };
        self.file(file).iter().flat_map(|file| &file.definitions).filter(is_tool).filter_map(hint).collect()
    }
}
