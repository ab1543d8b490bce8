//! The `process` scope of the configs, and which of its settings a process gets.

use allot_base::prelude::*;
use allot_lang::pattern::Pattern;

use super::groovy::Excerpt;
use super::setting::{Directives, Setting};

/// What gave a process a setting, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rank {
    Default,
    Script,
    Label,
    Name,
    Alias,
    QualifiedName,
}

/// One use of a process.
#[derive(Clone, Default)]
pub struct Call {
    /// The name in its definition.
    pub original: Str,
    /// Its alias, or else the same.
    pub name: Str,
    /// With the workflows that lead to it, as in `RNASEQ:ALIGN:STAR`. The same, if there are none.
    pub qualified: Str,
    pub labels: Vec<Str>,
    /// Where it has a label that cannot be read.
    pub unread_label: Option<Excerpt>,
    pub directives: Directives,
}

#[derive(Clone)]
pub struct Selector {
    pub by_label: bool,
    pub text: Str,
    /// Nothing if it cannot be read.
    pattern: Option<Rc<Pattern>>,
    pub directives: Directives,
    source: Excerpt,
}

impl Selector {
    pub fn new(by_label: bool, text: Option<&str>, source: &Excerpt) -> Self {
        let whole = |text: &str| format!("(?:{})\\Z", text.trim().trim_start_matches('!').trim());
        let pattern = text.and_then(|text| Pattern::new(&whole(text)).ok()).map(Rc::new);
        let text = text.unwrap_or(source.text()).into();
        Self { by_label, text, pattern, directives: Directives::default(), source: source.clone() }
    }

    pub fn matches(&self, subjects: &[Str]) -> Option<bool> {
        let pattern = self.pattern.as_ref()?;
        let each = subjects.iter().map(|subject| pattern.matches_start(subject).ok()).collect::<Option<Vec<_>>>()?;
        Some(each.contains(&true) != self.text.trim().starts_with('!'))
    }
}

#[derive(Clone, Default)]
pub struct ProcessScope {
    pub defaults: Directives,
    /// In the order in which each first appears. A later block with the same selector adds to the earlier.
    pub selectors: Vec<Selector>,
}

impl ProcessScope {
    /// Adds it, unless the same selector is there already.
    pub fn position_for(&mut self, new: Selector) -> usize {
        let known = self.selectors.iter().position(|old| old.by_label == new.by_label && old.text == new.text);
        known.unwrap_or_else(|| {
            self.selectors.push(new);
            self.selectors.len() - 1
        })
    }

    pub fn settings_of(&self, call: &Call) -> OrderedMap<&'static str, (Setting, Rank)> {
        let mut found = OrderedMap::default();
        let mut add = |directives: &Directives, rank: Rank, doubt: Option<&Excerpt>| {
            for (name, setting) in directives {
                found.insert(*name, (doubt.map_or_else(|| setting.clone(), Setting::unknown), rank));
            }
        };
        add(&self.defaults, Rank::Default, None);
        add(&call.directives, Rank::Script, None);
        let labels = if call.labels.is_empty() { vec!["".into()] } else { call.labels.clone() };
        let rounds = [
            (Rank::Label, labels, true),
            (Rank::Name, vec![call.original.clone()], true),
            (Rank::Alias, vec![call.name.clone()], call.name != call.original),
            (Rank::QualifiedName, vec![call.qualified.clone()], call.qualified != call.name),
        ];
        for (rank, subjects, _) in rounds.into_iter().filter(|(.., is_new)| *is_new) {
            let relevant = |it: &&Selector| it.by_label == (rank == Rank::Label) && !it.directives.is_empty();
            for selector in self.selectors.iter().filter(relevant) {
                let unread_label = call.unread_label.as_ref().filter(|_| selector.by_label);
                match selector.matches(&subjects) {
                    None => add(&selector.directives, rank, Some(&selector.source)),
                    Some(matches) if matches || unread_label.is_some() => add(&selector.directives, rank, unread_label),
                    Some(_) => {}
                }
            }
        }
        found
    }
}
