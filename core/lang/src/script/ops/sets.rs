//! Union, intersection and the differences of sets, with their members in the order that CPython gives.

use allot_base::prelude::*;

use super::set_order::{keep_slots, reserve_slots, set_keys};
use crate::value::{Key, Operator, Outcome, Runtime, Set, Value};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

impl Change {
    pub(crate) fn of(operator: Operator) -> Option<Self> {
        match operator {
            Operator::BitOr => Some(Self::Union),
            Operator::BitAnd => Some(Self::Intersection),
            Operator::Subtract => Some(Self::Difference),
            Operator::BitXor => Some(Self::SymmetricDifference),
            _ => None,
        }
    }

    pub fn named(method: &str) -> Option<Self> {
        match method {
            "union" | "update" => Some(Self::Union),
            "intersection" | "intersection_update" => Some(Self::Intersection),
            "difference" | "difference_update" => Some(Self::Difference),
            "symmetric_difference" | "symmetric_difference_update" => Some(Self::SymmetricDifference),
            _ => None,
        }
    }
}

pub(crate) fn insert(rt: &mut Runtime, set: &Set, key: Key) -> Outcome<()> {
    let is_new = set.members.borrow_mut().insert(key, ()).is_none();
    rt.allocate_items(if is_new { 2 } else { 0 })
}

pub(crate) fn remove(set: &Set, key: &Key) -> bool {
    const CHEAP_TO_SHIFT: usize = 32;
    keep_slots(set);
    let mut members = set.members.borrow_mut();
    if members.len() <= CHEAP_TO_SHIFT { members.shift_remove(key) } else { members.swap_remove(key) }.is_some()
}

fn keys_of(rt: &mut Runtime, items: &Value) -> Outcome<Vec<Key>> {
    match items {
        Value::Set(set) => set_keys(rt, set),
        _ => super::iterate::collect(rt, items)?
            .iter()
            .map(|item| rt.step(1).and_then(|()| super::hash::key(rt, item)))
            .collect(),
    }
}

/// `set(items)` or `frozenset(items)`.
pub fn construct(rt: &mut Runtime, items: Option<&Value>, frozen: bool) -> Outcome {
    let value = rt.set(OrderedMap::default(), frozen)?;
    if let (Value::Set(set), Some(items)) = (&value, items) {
        change(rt, Change::Union, set, items)?;
    }
    Ok(value)
}

fn add_set(rt: &mut Runtime, set: &Set, other: &Set) -> Outcome<()> {
    let (mut keys, was_empty) = (set_keys(rt, other)?, set.members.borrow().is_empty());
    if reserve_slots(set, keys.len()) == keep_slots(other) && was_empty {
        // A table of the same size is copied slot for slot.
        keys = other.members.borrow().keys().cloned().collect();
    }
    keys.into_iter().try_for_each(|key| insert(rt, set, key))
}

/// The keys of both, found by walking the smaller.
fn common(rt: &mut Runtime, set: &Set, other: &Value) -> Outcome<Vec<Key>> {
    let (mut keys, within) = match other {
        Value::Set(other) if other.members.borrow().len() > set.members.borrow().len() => {
            (set_keys(rt, set)?, &**other)
        }
        _ => (keys_of(rt, other)?, set),
    };
    keys.retain(|key| within.members.borrow().contains_key(key));
    Ok(keys)
}

pub(crate) fn change(rt: &mut Runtime, change: Change, set: &Set, other: &Value) -> Outcome<()> {
    let keys = match (change, other) {
        (Change::Union, Value::Set(other)) => return add_set(rt, set, other),
        (Change::Union, Value::Dict(dict)) => {
            reserve_slots(set, dict.entries.borrow().len());
            keys_of(rt, other)?
        }
        (Change::Intersection, _) => {
            let keys = common(rt, set, other)?;
            set.members.take();
            set.slots.take();
            keys
        }
        (Change::SymmetricDifference, Value::Set(_)) | (Change::Union | Change::Difference, _) => keys_of(rt, other)?,
        (Change::SymmetricDifference, _) => {
            construct(rt, Some(other), false).and_then(|unique| keys_of(rt, &unique))?
        }
    };
    for key in keys {
        let was_removed = matches!(change, Change::Difference | Change::SymmetricDifference) && remove(set, &key);
        if !was_removed && change != Change::Difference {
            insert(rt, set, key)?;
        }
    }
    Ok(())
}

/// A new set of the same type as `set`, built in the order that CPython builds it.
pub(crate) fn combined(rt: &mut Runtime, kind: Change, set: &Set, other: &Value) -> Outcome {
    let value = rt.set(OrderedMap::default(), set.frozen)?;
    let Value::Set(result) = &value else { return Ok(value) };
    match (kind, other) {
        (Change::Intersection, _) => common(rt, set, other)?.into_iter().try_for_each(|key| insert(rt, result, key))?,
        (Change::Difference, Value::Set(other)) if set.members.borrow().len() / 4 <= other.members.borrow().len() => {
            let mut kept = set_keys(rt, set)?.into_iter().filter(|key| !other.members.borrow().contains_key(key));
            kept.try_for_each(|key| insert(rt, result, key))?;
        }
        (Change::SymmetricDifference, _) => {
            change(rt, Change::Union, result, other)?;
            set_keys(rt, set)?
                .into_iter()
                .try_for_each(|key| if remove(result, &key) { Ok(()) } else { insert(rt, result, key) })?;
        }
        _ => add_set(rt, result, set).and_then(|()| change(rt, kind, result, other))?,
    }
    Ok(value)
}
