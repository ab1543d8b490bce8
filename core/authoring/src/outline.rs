//! The names that a rule set uses, for an editor or a job form to suggest.

use alloc::collections::BTreeSet;

use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::rules::{Entity, Kind, RuleSet};
use allot_lang::pattern;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outline {
    /// For each pattern, an id that it matches. So too for `users` and `roles`.
    pub tools: Vec<Str>,
    pub users: Vec<Str>,
    pub roles: Vec<Str>,
    /// Scheduling tags, each with the destinations that list it.
    pub tags: Vec<TagUse>,
    /// Context variables, each as it is first written.
    pub variables: Vec<ContextVariable>,
    /// Where each rule is written.
    pub rules: Vec<Place>,
    /// The entries as they are written, which `inherits` may name.
    #[serde(default)]
    pub entries: Vec<SectionKeys>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SectionKeys {
    /// Such as `tools`.
    pub section: Str,
    pub keys: Vec<Str>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TagUse {
    pub name: Str,
    /// Such as "`gpu_nodes` requires it".
    pub destinations: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ContextVariable {
    pub name: Str,
    /// As JSON.
    pub value: String,
    pub place: Option<Place>,
}

impl Outline {
    pub fn new(rules: &RuleSet) -> Self {
        let keys_of = |kind: Kind| SectionKeys {
            section: kind.section().into(),
            keys: rules.entries(kind).keys().cloned().collect(),
        };
        Self {
            tools: examples(rules, Kind::Tool),
            users: examples(rules, Kind::User),
            roles: examples(rules, Kind::Role),
            tags: tags(rules),
            variables: variables(rules),
            rules: written_rules(rules).map(|rule| rules.sources().place(rule.span)).collect(),
            entries: Kind::SECTIONS.map(keys_of).into(),
        }
    }
}

fn examples(rules: &RuleSet, kind: Kind) -> Vec<Str> {
    let concrete = rules.entries(kind).values().filter(|entry| !entry.entity.is_abstract);
    concrete.filter_map(|entry| pattern::example(&entry.key)).map(Str::from).collect()
}

fn written_rules(rules: &RuleSet) -> impl Iterator<Item = &Rc<Entity>> {
    rules.definitions().flat_map(|entry| &entry.rules).map(|(_, rule)| rule)
}

fn entities(rules: &RuleSet) -> impl Iterator<Item = &Rc<Entity>> {
    rules.definitions().map(|entry| &entry.entity).chain(written_rules(rules))
}

pub(crate) fn tags(rules: &RuleSet) -> Vec<TagUse> {
    let mut tags = OrderedMap::<Str, Vec<String>>::default();
    for tag in entities(rules).flat_map(|entity| entity.tags.all().iter().chain(entity.offered.all())) {
        tags.entry(tag.name.text().clone()).or_default();
    }
    for destination in rules.destinations() {
        for tag in destination.entity.offered.all() {
            let sentence = format!("`{}` {}s it", destination.key, tag.tag_type.key());
            tags.entry(tag.name.text().clone()).or_default().push(sentence);
        }
    }
    tags.into_iter().map(|(name, destinations)| TagUse { name, destinations }).collect()
}

pub(crate) fn variables(rules: &RuleSet) -> Vec<ContextVariable> {
    let contexts = [&rules.globals().context].into_iter().chain(entities(rules).map(|entity| &entity.context));
    let mut seen = BTreeSet::new();
    let variables = contexts.flat_map(|context| context.entries()).filter(|(name, _)| seen.insert(name.text()));
    let variables = variables.map(|(name, setting)| ContextVariable {
        name: name.text().clone(),
        value: setting.form.unevaluated().to_string(),
        place: setting.span().map(|span| rules.sources().place(span)),
    });
    variables.collect()
}
