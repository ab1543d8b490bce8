//! Remembers what the entries for a tool, role or user merge to. A site has few tools and users, and many jobs.

use core::cell::{Cell, RefCell};

use allot_base::prelude::*;

use super::entity::Entity;
use super::field::Kind;

/// Everything is forgotten at this much, in [`Entity::weight`] and bytes of names, so that memory stays flat.
const MOST_WEIGHT: usize = 600_000;

/// The kind, what its patterns are matched against, and a tool's type.
pub type SelectionKey = (Kind, Str, Option<Str>);

#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub merged: Option<Rc<Entity>>,
    /// What merging was charged. Each job pays it, so that none meets a limit sooner for coming first.
    pub cost: usize,
}

#[derive(Default)]
pub(crate) struct Selections {
    known: RefCell<hashbrown::HashMap<SelectionKey, Selection, foldhash::fast::FixedState>>,
    weight: Cell<usize>,
}

impl Selections {
    pub fn get(&self, key: &SelectionKey) -> Option<Selection> {
        self.known.borrow().get(key).cloned()
    }

    pub fn insert(&self, key: SelectionKey, selection: Selection) {
        let weight = 16 + selection.cost + key.1.len() + key.2.as_deref().map_or(0, str::len);
        let mut known = self.known.borrow_mut();
        if self.weight.replace(self.weight.get() + weight) > MOST_WEIGHT {
            known.clear();
            self.weight.set(weight);
        }
        known.insert(key, selection);
    }
}
