//! Settings by name, in order: `params`, `context` and `resubmit`.
//!
//! A decision merges a table several times and reads it once, or only looks a few names up. So a merger just points at
//! its two parts until its entries are asked for.

use core::cell::OnceCell;

use allot_base::prelude::*;
use allot_lang::value::{AsContext, Context, Name, NameFilter, Value, hash_text};
use hashbrown::HashTable;

use super::setting::Setting;

type Named = (Name, Rc<Setting>);

/// A merger of more tables than this is worked out at once, which bounds every walk here.
const MOST_LAYERS: usize = 8;
/// A longer table is searched through an index.
const MOST_SCANNED: usize = 8;

/// Cloning shares the settings.
#[derive(Clone, Default)]
pub struct Table(Option<Rc<Layers>>);

struct Layers {
    entries: OnceCell<Vec<Named>>,
    /// Positions in `entries`.
    index: OnceCell<HashTable<usize>>,
    /// For a merger: the upper table and the lower. Neither is empty.
    parts: Option<[Rc<Layers>; 2]>,
    count: usize,
    /// The entries of all layers.
    weight: usize,
    names: NameFilter,
}

impl Table {
    #[inline]
    pub fn entries(&self) -> &[Named] {
        self.0.as_deref().map_or(&[], Layers::entries)
    }

    pub fn get(&self, key: &str) -> Option<&Rc<Setting>> {
        self.0.as_deref()?.find(key, hash_text(key))
    }

    /// As [`Table::get`], with no hashing.
    #[inline]
    pub fn find(&self, name: &Name) -> Option<&Rc<Setting>> {
        self.0.as_deref()?.find(name, name.hash_code())
    }

    pub fn names(&self) -> NameFilter {
        self.0.as_ref().map(|layers| layers.names).unwrap_or_default()
    }

    /// At least the number of its entries.
    pub fn weight(&self) -> usize {
        self.0.as_ref().map_or(0, |layers| layers.weight)
    }

    /// False while nothing has set or merged it; rule code may then see `None`.
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    /// `parent`'s entries in their order, replaced by this table's or followed by them.
    #[inline]
    pub fn over(&self, parent: &Self) -> Self {
        match (&self.0, &parent.0) {
            (_, Some(_)) if self.weight() == 0 => parent.clone(),
            (Some(own), Some(inherited)) if inherited.weight > 0 && !own.rests_on(inherited) => {
                Self::merger(own, inherited)
            }
            _ => self.clone(),
        }
    }

    fn merger(own: &Rc<Layers>, inherited: &Rc<Layers>) -> Self {
        let layers = Layers {
            entries: OnceCell::new(),
            index: OnceCell::new(),
            parts: Some([own.clone(), inherited.clone()]),
            count: own.count + inherited.count,
            weight: own.weight + inherited.weight,
            names: own.names.with(inherited.names),
        };
        if layers.count > MOST_LAYERS { layers.merge().into() } else { Self(Some(Rc::new(layers))) }
    }

    /// Works a merger out, for a table that is kept and used often.
    pub fn settle(&mut self) {
        if let Some(layers) = self.0.as_ref().filter(|layers| layers.parts.is_some()) {
            *self = layers.merge().into();
        }
    }
}

impl Layers {
    /// Whether it is `other`, or was laid over it.
    fn rests_on(&self, other: &Self) -> bool {
        core::ptr::eq(self, other) || self.parts.as_ref().is_some_and(|[_, lower]| lower.rests_on(other))
    }

    #[inline]
    fn entries(&self) -> &[Named] {
        self.entries.get_or_init(|| self.merge())
    }

    fn merge(&self) -> Vec<Named> {
        let mut merged = Vec::with_capacity(self.weight);
        self.lay_over(&mut merged);
        merged
    }

    fn lay_over(&self, merged: &mut Vec<Named>) {
        match self.entries.get() {
            Some(entries) => update(merged, entries, |own, _| own.clone()),
            None => self.parts.iter().flatten().rev().for_each(|part| part.lay_over(merged)),
        }
    }

    #[inline]
    fn find(&self, key: &str, hash: u64) -> Option<&Rc<Setting>> {
        if self.names.may_have(hash) { self.search(key, hash) } else { None }
    }

    fn search(&self, key: &str, hash: u64) -> Option<&Rc<Setting>> {
        if let Some([upper, lower]) = &self.parts {
            return upper.find(key, hash).or_else(|| lower.find(key, hash));
        }
        let entries = self.entries.get()?;
        let is_wanted = |(name, _): &&Named| name.hash_code() == hash && name.text() == key;
        let found = match entries.len() {
            ..=MOST_SCANNED => entries.iter().find(is_wanted),
            _ => {
                let index = self.index.get_or_init(|| index_of(entries));
                index.iter_hash(hash).map(|position| &entries[*position]).find(is_wanted)
            }
        };
        found.map(|(_, setting)| setting)
    }
}

impl AsContext for Table {
    #[inline]
    fn as_context(&self) -> Option<(NameFilter, Rc<dyn Context>)> {
        self.0.as_ref().filter(|layers| layers.weight > 0).map(|layers| (layers.names, layers.clone() as _))
    }
}

impl Context for Layers {
    fn value(&self, name: &Name) -> Option<&Value> {
        self.search(name, name.hash_code()).map(|setting| &setting.value)
    }

    fn names(&self) -> Vec<Name> {
        self.entries().iter().map(|(name, _)| name.clone()).collect()
    }

    fn weight(&self) -> usize {
        self.weight
    }
}

fn index_of(entries: &[Named]) -> HashTable<usize> {
    let (mut index, hash) = (HashTable::with_capacity(entries.len()), |at: &usize| entries[*at].0.hash_code());
    (0..entries.len()).for_each(|position| _ = index.insert_unique(hash(&position), position, hash));
    index
}

impl From<Vec<Named>> for Table {
    fn from(entries: Vec<Named>) -> Self {
        let weight = entries.len();
        let names = entries.iter().fold(NameFilter::default(), |names, (name, _)| names.with(NameFilter::of(name)));
        Self(Some(Rc::new(Layers {
            entries: entries.into(),
            index: OnceCell::new(),
            parts: None,
            count: 1,
            weight,
            names,
        })))
    }
}

impl FromIterator<Named> for Table {
    fn from_iter<I: IntoIterator<Item = Named>>(entries: I) -> Self {
        Vec::from_iter(entries).into()
    }
}

/// Python's `dict.update`, where `merge` settles a key that both have.
pub(super) fn update<T: Clone>(merged: &mut Vec<(Name, T)>, own: &[(Name, T)], merge: impl Fn(&T, &T) -> T) {
    const WORTH_AN_INDEX: usize = 4096;
    let known = merged.len();
    let index: Option<OrderedMap<Name, usize>> = (own.len().saturating_mul(known) > WORTH_AN_INDEX)
        .then(|| merged.iter().map(|(name, _)| name.clone()).zip(0..).collect());
    for (name, item) in own {
        let position = match &index {
            Some(index) => index.get(name).copied(),
            None => merged[..known].iter().position(|(other, _)| other == name),
        };
        match position {
            Some(position) => merged[position].1 = merge(item, &merged[position].1),
            None => merged.push((name.clone(), item.clone())),
        }
    }
}
