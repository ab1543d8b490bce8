//! Entries that changed places. A later pattern overrides an earlier one, and an earlier destination wins a tie.

use allot_base::prelude::*;
use allot_engine::rules::{Kind, RuleSet};

use super::edit::{Cause, Edit, Key, POSITION};
use crate::probe::live_entries;

/// `is_layered` says that a file was added or dropped for an entry, which moves it without anyone meaning to.
pub(super) fn edit(sides: [&RuleSet; 2], kind: Kind, is_layered: &dyn Fn(&Str) -> bool) -> Option<Edit> {
    let old: OrderedMap<&Str, ()> = live_entries(sides[0], kind).into_iter().map(|entry| (&entry.key, ())).collect();
    let new = live_entries(sides[1], kind);
    let new: Vec<_> = new.iter().filter_map(|entry| Some((old.get_index_of(&entry.key)?, *entry))).collect();
    // Pools are taken in the order of their names.
    if kind == Kind::Pool || new.is_sorted_by_key(|(position, _)| *position) {
        return None;
    }
    let (mut heirs, mut first, mut is_meant) = (OrderedMap::<&Str, ()>::default(), None, false);
    let starts: Vec<_> = new.iter().map(|(_, entry)| fixed_start(&entry.key)).collect();
    for (later, (position, entry)) in new.iter().enumerate() {
        for (earlier, (_, other)) in new[..later].iter().enumerate().filter(|(_, (other, _))| other > position) {
            let is_by_layer = is_layered(&entry.key) || is_layered(&other.key);
            is_meant |= !is_by_layer;
            // Such a pair could only share an id through its version.
            let is_other_tool = |start: &[u8], key: &Str| {
                let id =
                    core::str::from_utf8(start).ok().filter(|id| id.matches('/').count() >= 4 && key.starts_with(".*"));
                id.is_some_and(|id| {
                    sides[1].matching(kind, &[id, "/1.0"].concat()).is_ok_and(|mut all| all.all(|it| it.key != *key))
                })
            };
            if is_by_layer && (is_other_tool(starts[later], &other.key) || is_other_tool(starts[earlier], &entry.key)) {
                continue;
            }
            if kind == Kind::Destination || !are_apart(starts[earlier], starts[later]) {
                heirs.extend([(&entry.key, ()), (&other.key, ())]);
                first.get_or_insert(*entry);
            }
        }
    }
    let mut key = Key::new(POSITION, [None, None]);
    key.harmless = heirs.is_empty().then(|| "no name matches two of the patterns that changed places".into());
    let place = first.map(|entry| sides[1].sources().place(entry.entity.span));
    let how = first.map_or("changed".into(), |entry| format!("changed, with `{}` now later", entry.key));
    let cause = Cause { subject: format!("the order of {}", kind.section()), edit: how, place };
    let heirs: Vec<Str> = heirs.into_keys().cloned().collect();
    (is_meant || !heirs.is_empty()).then(|| Edit { heirs, ..Edit::apart(cause, Some(kind), key) })
}

/// What every name that the pattern matches starts with, where `.` is any character, and `$` the name's end.
fn fixed_start(pattern: &str) -> &[u8] {
    if pattern.contains('|') || !pattern.is_ascii() {
        return &[];
    }
    let end = pattern.find(['\\', '[', '(', '^', '*', '+', '?', '{']).unwrap_or(pattern.len());
    let is_optional = pattern[end..].starts_with(['*', '?', '{', '(']);
    &pattern.as_bytes()[..end.saturating_sub(is_optional.into())]
}

fn are_apart(one: &[u8], other: &[u8]) -> bool {
    one.iter().zip(other).any(|(one, other)| one != other && *one != b'.' && *other != b'.')
}
