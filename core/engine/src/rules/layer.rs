//! Lays each file's entries over those of the files before it, and resolves `inherits`.
//!
//! TPV resolves every entry again after each file, over what it already inherited. That shows (a child keeps its
//! parent's old value, but gains new keys), so the same is done here.

use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::{Problem, did_you_mean};

use super::entity::Entity;
use super::field::Field;
use super::read_file::Definition;

/// An entry once every file is loaded.
#[derive(Clone)]
pub struct Entry {
    pub key: Str,
    pub entity: Rc<Entity>,
    /// What it was merged from, weakest first.
    pub lineage: Rc<[Rc<Definition>]>,
}

impl Entry {
    pub fn inherit(&self, parent: &Entry) -> Entry {
        let is_own = |definition: &&Rc<Definition>| self.lineage.iter().any(|own| Rc::ptr_eq(own, definition));
        let lineage = parent.lineage.iter().filter(|it| !is_own(it)).chain(self.lineage.iter()).cloned().collect();
        Entry { key: self.key.clone(), entity: Rc::new(self.entity.inherit(&parent.entity).settled()), lineage }
    }

    fn parent_key(&self) -> Option<&str> {
        self.entity.text(Field::Inherits).filter(|key| !key.is_empty())
    }
}

pub type Entries = OrderedMap<Str, Entry>;

pub(super) struct Layering<'a> {
    pub problems: &'a mut Vec<Problem>,
    /// The [`Entity::weight`] of all mergers so far.
    pub merged: &'a mut usize,
}

impl Layering<'_> {
    pub fn lay_over<'a>(&mut self, entries: &mut Entries, file: impl Iterator<Item = &'a Rc<Definition>>) {
        let entry = |it: &Rc<Definition>| Entry {
            key: it.key.clone(),
            entity: it.entity.clone(),
            lineage: [it.clone()].into(),
        };
        let written: Entries = file.map(|definition| (definition.key.clone(), entry(definition))).collect();
        let layered = written.values().map(|entry| match entries.get(&entry.key) {
            Some(earlier) => {
                let resolved = self.resolve(entry, [&written, entries]);
                self.inherit(&resolved, earlier)
            }
            None => entry.clone(),
        });
        let layered: Vec<Entry> = layered.collect();
        // An entry that a later file names again moves to the end, where it overrides other patterns.
        if !written.is_empty() {
            entries.retain(|key, _| !written.contains_key(key));
        }
        entries.extend(layered.into_iter().map(|entry| (entry.key.clone(), entry)));
        for index in 0..entries.len() {
            if entries[index].parent_key().is_some() {
                entries[index] = self.resolve(&entries[index], [entries, entries]);
            }
        }
    }

    /// `entry` with its chain of parents, each looked for in `scopes` in turn.
    fn resolve(&mut self, entry: &Entry, scopes: [&Entries; 2]) -> Entry {
        let mut chain = vec![entry];
        while let Some((child, key)) = chain.last().and_then(|child| Some((*child, child.parent_key()?))) {
            let span = child.entity[Field::Inherits].as_ref().and_then(|it| it.span()).unwrap_or(child.entity.span);
            let problem = match scopes.iter().find_map(|scope| scope.get(key)) {
                None => Problem::error(
                    "unknown-parent",
                    span,
                    format!("there is no {} named `{key}`", child.entity.kind.noun()),
                )
                .help("define it in this file or an earlier one")
                .maybe_help(self.suggest(key, scopes)),
                Some(parent) if chain[1..].iter().any(|ancestor| core::ptr::eq(*ancestor, parent)) => Problem::error(
                    "inheritance-cycle",
                    span,
                    format!("`{key}` inherits from itself, through `{}`", child.key),
                )
                .help("remove one `inherits`; an entry already builds on its namesake in earlier files"),
                Some(_) if chain.len() > limits::NESTING => {
                    Problem::error("limit", span, format!("`inherits` is more than {} levels deep", limits::NESTING))
                        .help("shorten the chain")
                }
                Some(parent) => {
                    chain.push(parent);
                    continue;
                }
            };
            self.problems.push(problem);
            return orphaned(entry);
        }
        chain
            .into_iter()
            .rev()
            .cloned()
            .reduce(|parent, child| self.inherit(&child, &parent))
            .unwrap_or_else(|| entry.clone())
    }

    /// Only for the first few, since each search reads every key.
    fn suggest(&self, key: &str, scopes: [&Entries; 2]) -> Option<String> {
        let is_worthwhile = self.problems.iter().filter(|it| it.code == "unknown-parent").nth(20).is_none();
        is_worthwhile.then(|| did_you_mean(key, scopes.iter().flat_map(|scope| scope.keys()).map(Str::as_str)))?
    }

    pub fn inherit(&mut self, child: &Entry, parent: &Entry) -> Entry {
        let was_within_limit = *self.merged <= limits::INHERITED;
        *self.merged =
            self.merged.saturating_add(child.entity.weight() + parent.entity.weight() + parent.lineage.len());
        if *self.merged <= limits::INHERITED {
            return child.inherit(parent);
        }
        if was_within_limit {
            let message = format!("inheritance copies more than {} settings in all", limits::INHERITED);
            self.problems
                .push(Problem::error("limit", child.entity.span, message).help("inherit from smaller entries"));
        }
        orphaned(child)
    }
}

/// Without its `inherits`, so that a broken chain is reported once.
fn orphaned(entry: &Entry) -> Entry {
    let mut entity = Entity::clone(&entry.entity);
    entity[Field::Inherits] = None;
    Entry { entity: Rc::new(entity), ..entry.clone() }
}
