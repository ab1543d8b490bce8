//! The order in which a set gives its members.
//!
//! CPython's order is that of its hash table. For integers it is the same on every run, so rules can come to depend
//! on it, and it is worked out here. Any other set keeps the order in which its members were added.

use allot_base::prelude::*;

use super::basic;
use crate::value::{Key, Outcome, Runtime, Set, Value};

pub fn set_members(rt: &mut Runtime, set: &Set) -> Outcome<Vec<Value>> {
    Ok(set_keys(rt, set)?.into_iter().map(Key::into_value).collect())
}

pub fn set_keys(rt: &mut Runtime, set: &Set) -> Outcome<Vec<Key>> {
    let members = set.members.borrow();
    rt.step(members.keys().fold(0, |steps, key| key.weight().saturating_add(steps)))?;
    rt.allocate_items(members.len())?;
    if members.len() < 2 || !members.keys().all(|key| matches!(key.value(), Value::Int(_) | Value::Bool(_))) {
        return Ok(members.keys().cloned().collect());
    }
    basic::scan(rt, set.slots.get())?;
    let mut table = vec![None; set.slots.get().max(SMALLEST)];
    for (index, key) in members.keys().enumerate() {
        place(rt, &mut table, key)?;
        if is_crowded(table.len(), index + 1) {
            for key in core::mem::replace(&mut table, vec![None; grown(index + 1)]).into_iter().flatten() {
                place(rt, &mut table, key)?;
            }
        }
    }
    Ok(table.into_iter().flatten().cloned().collect())
}

const SMALLEST: usize = 8;

fn is_crowded(slots: usize, used: usize) -> bool {
    used * 5 >= (slots - 1) * 3
}

fn grown(used: usize) -> usize {
    (used * if used > 50_000 { 2 } else { 4 } + 1).next_power_of_two()
}

/// Notes the size that the table has reached, which it keeps when members are removed.
pub fn keep_slots(set: &Set) -> usize {
    let mut slots = set.slots.get().max(SMALLEST);
    while is_crowded(slots, set.members.borrow().len()) {
        slots = grown(((slots - 1) * 3).div_ceil(5));
    }
    set.slots.set(slots);
    slots
}

/// Sizes the table for `count` more members at once, as adding a whole set or dict does.
pub fn reserve_slots(set: &Set, count: usize) -> usize {
    let used = set.members.borrow().len() + count;
    if is_crowded(keep_slots(set), used) {
        set.slots.set((used * 2 + 1).next_power_of_two());
    }
    set.slots.get()
}

fn place<'a>(rt: &mut Runtime, table: &mut [Option<&'a Key>], key: &'a Key) -> Outcome<()> {
    const NEIGHBOURS: usize = 9;
    let mut perturb = int_hash(key.hash_code() as i64) as u64;
    let mask = table.len() - 1;
    let mut start = perturb as usize & mask;
    loop {
        let end = if start + NEIGHBOURS <= mask { start + NEIGHBOURS } else { start };
        if let Some(slot) = table[start..=end].iter_mut().find(|slot| slot.is_none()) {
            *slot = Some(key);
            return Ok(());
        }
        rt.step(1)?;
        perturb >>= 5;
        start = (start as u64 * 5 + 1).wrapping_add(perturb) as usize & mask;
    }
}

/// Python's `hash` of an int.
pub fn int_hash(number: i64) -> i64 {
    match number % ((1 << 61) - 1) {
        -1 => -2,
        code => code,
    }
}
