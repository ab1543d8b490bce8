//! What was edited between two rule sets.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Definition, Entity, Field, Kind, RuleSet};

use super::edit::{Cause, Edit, Key, MERGER, RULE_ORDER, WHOLE};
use super::harmless::Prover;
use super::leaves::{ENV_ORDER, Leaf, Leaves, differing, is_alike, leaves, section};
use super::order;
use crate::probe::live_entries;

type Sides<'a> = [&'a RuleSet; 2];

pub(super) fn between(sides: Sides) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut written = OrderedMap::<(Kind, &Str), [Vec<&Rc<Definition>>; 2]>::default();
    for side in [1, 0] {
        for definition in sides[side].definitions() {
            written.entry((definition.entity.kind, &definition.key)).or_default()[side].push(definition);
        }
    }
    let is_same = |old: &Rc<Definition>, new: &Rc<Definition>| is_alike(&old.entity, &new.entity);
    let file = |side: usize, it: &Definition| sides[side].sources().file(it.entity.span).map(|it| &it.name);
    let name = |side, it: &Definition| file(side, it).and_then(|name| name.rsplit(['/', '\\']).next());
    let is_in_same_file = |old: &Rc<Definition>, new: &Rc<Definition>| name(0, old) == name(1, new);
    for [old, new] in written.values() {
        let tests: &[Test<_>] =
            if old.len() == new.len() { &[&|_, _| true] } else { &[&is_same, &is_in_same_file, &|_, _| true] };
        for pair in paired(old, new, tests) {
            of_entry(sides, pair, &mut edits);
        }
    }
    of_globals(sides, &mut edits);
    let prover = Prover::new(sides);
    edits.iter_mut().for_each(|edit| prover.examine(edit));
    for kind in Kind::SECTIONS {
        let is_layered = |key: &Str| written.get(&(kind, key)).is_some_and(|[old, new]| old.len() != new.len());
        edits.extend(order::edit(sides, kind, &is_layered));
        edits.extend(of_mergers(sides, kind, &edits));
    }
    edits
}

type Test<'a, T> = &'a dyn Fn(&T, &T) -> bool;

/// Pairs each new item with the first unused old one that passes a test, trying the tests in turn.
fn paired<'a, T>(old: &[&'a T], new: &[&'a T], tests: &[Test<T>]) -> Vec<[Option<&'a T>; 2]> {
    let mut unused = old.to_vec();
    let mut pairs: Vec<_> = new.iter().map(|new| [None, Some(*new)]).collect();
    for test in tests {
        for (pair, new) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair[0].is_none()) {
            pair[0] = unused.iter().position(|old| test(old, new)).map(|index| unused.remove(index));
        }
    }
    pairs.extend(unused.into_iter().map(|old| [Some(old), None]));
    pairs
}

fn of_entry(sides: Sides, pair: [Option<&Rc<Definition>>; 2], edits: &mut Vec<Edit>) {
    let Some(shown) = pair[1].or(pair[0]) else { return };
    let (kind, subject) = (shown.entity.kind, format!("{} `{}`", shown.entity.kind.noun(), shown.key));
    // Where only one side has this layer, it is set against what the other side's layers come to.
    let merged = sides.map(|rules| rules.entries(kind).get(&shown.key).map(|entry| &entry.entity));
    let mut add = |subject: String, rules: [Option<&Rc<Entity>>; 2], (keys, words): (Vec<Key>, String)| {
        let spans = if rules.iter().any(Option::is_some) { rules } else { pair.map(|it| it.map(|it| &it.entity)) };
        let side = usize::from(spans[1].is_some());
        let place = spans[side].map(|entity| sides[side].sources().place(entity.span));
        let (definitions, rules) = (pair.map(Option::<&_>::cloned), rules.map(Option::<&_>::cloned));
        let cause = Cause { subject, edit: words, place };
        edits.extend((!keys.is_empty()).then(|| Edit {
            cause,
            kind: Some(kind),
            definitions,
            rules,
            heirs: Vec::new(),
            keys,
        }));
    };
    let (mut keys, mut words) = compared(pair.map(|it| it.map(|it| &it.entity)), merged);
    if merged.iter().any(Option::is_none) {
        return add(subject, [None; 2], (keys, words));
    }

    let [old, new] = pair.map(|it| Vec::from_iter(it.iter().flat_map(|it| &it.rules).map(|(_, rule)| rule)));
    let id = |rule: &Entity| rule.has_written_id.then(|| rule.id.text());
    let condition = |rule: &Entity| rule[Field::If].as_ref().map(|it| it.form.unevaluated());
    let tests: [Test<Rc<Entity>>; 4] = [
        &|old, new| {
            id(old) == id(new) && (old.has_written_id || condition(old) == condition(new) && is_alike(old, new))
        },
        &|old, new| condition(old) == condition(new) && (id(old) == id(new) || is_alike(old, new)),
        &|old, new| id(old) == id(new) && differing(&leaves(old), &leaves(new)).all(|name| name == "if"),
        &|one, other| id(one) == id(other) && old.len() == new.len(),
    ];
    let rules = paired(&old, &new, &tests);
    if !rules.iter().filter_map(|[old, new]| new.and(*old)).is_sorted_by_key(|old| old.span) {
        keys.push(Key::new(RULE_ORDER, [None, None]));
        words += if words.is_empty() { "`rules` reordered" } else { ", `rules` reordered" };
    }
    add(subject.clone(), [None; 2], (keys, words));
    for pair in rules {
        let Some(shown) = pair[1].or(pair[0]) else { continue };
        let namesakes = merged.map(|entry| {
            let mut rules = entry?.rules().iter().map(|(_, rule)| rule);
            rules.find(|rule| rule.has_written_id && id(rule) == id(shown))
        });
        let (mut keys, mut words) = compared(pair, namesakes);
        if let [Some(old), Some(new)] = pair.map(|rule| rule.map(|rule| id(rule)))
            && old != new
        {
            keys.push(Key::new("id", [old, new].map(|id| id.map(|id| Leaf::plain(Data::Str(id), None)))));
            words += "`id` changed";
        }
        let name = id(shown).map_or(", a rule".into(), |id| format!(", rule `{id}`"));
        add([&*subject, &name].concat(), pair, (keys, words));
    }
}

/// The values that differ between two written entries or rules, and that in words. `merged` is what each side has of
/// that name in all its files.
fn compared(written: [Option<&Rc<Entity>>; 2], merged: [Option<&Rc<Entity>>; 2]) -> (Vec<Key>, String) {
    if let Some(side) = (0..2).find(|side| written[*side].is_none() && merged[*side].is_none()) {
        return (vec![Key::new(WHOLE, [None, None])], ["added", "removed"][side].into());
    }
    let [old, new] = [0, 1].map(|side| written[side].or(merged[side]).map(|it| leaves(it)).unwrap_or_default());
    let names: Vec<&String> = match written {
        [None, _] => new.keys().filter(|name| *name != ENV_ORDER).collect(),
        [_, None] => old.keys().filter(|name| *name != ENV_ORDER).collect(),
        _ => differing(&old, &new).filter(|name| *name != ENV_ORDER || is_reordered(&old, &new)).collect(),
    };
    let mut keys: Vec<_> =
        names.iter().map(|name| Key::new(name, [old.get(*name).cloned(), new.get(*name).cloned()])).collect();
    // What the format implies for every layer is no edit.
    keys.retain(|key| key.leaves[0] != key.leaves[1] || key.leaves.iter().flatten().all(|leaf| leaf.span.is_some()));
    // A layer that says nothing of `abstract` still clears it.
    if merged[0].zip(merged[1]).is_some_and(|(old, new)| old.is_abstract != new.is_abstract)
        && written.iter().any(Option::is_none)
        && !names.iter().any(|name| *name == "abstract")
    {
        keys.push(Key::new("abstract", merged.map(|it| it.map(|it| Leaf::plain(Data::Bool(it.is_abstract), None)))));
    }
    let sections: OrderedMap<&str, ()> = keys.iter().map(|key| (section(&key.name), ())).collect();
    let word = |name: &&str| match [&old, &new].map(|leaves| leaves.keys().any(|it| section(it) == *name)) {
        [false, _] => format!("`{name}` added"),
        [_, false] => format!("`{name}` removed"),
        _ => format!("`{name}` changed"),
    };
    let words = sections.keys().map(word).collect::<Vec<_>>().join(", ");
    (keys, words)
}

/// Whether the variables that both have stand in another order.
fn is_reordered(old: &Leaves, new: &Leaves) -> bool {
    let shared = |one: &Leaves, other: &Leaves| {
        Vec::from_iter(one.keys().filter(|name| name.starts_with("env.") && other.contains_key(*name)).cloned())
    };
    shared(old, new) != shared(new, old)
}

/// For each key of `global`, with each context variable as a key of its own: its value in each file that has one.
fn globals(rules: &RuleSet) -> OrderedMap<String, Vec<Leaf>> {
    let mut all = OrderedMap::<String, Vec<Leaf>>::default();
    let sections = rules.files().iter().filter_map(|file| file.document.as_ref()?.get("global")?.as_map());
    for (key, value) in sections.flatten() {
        let values = match (key.as_str(), value.as_map()) {
            // Each piece of code knows its own language.
            (Some("language"), _) => Vec::new(),
            _ if value.is_null() => Vec::new(),
            (Some("context"), Some(variables)) => {
                variables.iter().map(|(name, value)| (format!("context.{}", name.key_text()), value)).collect()
            }
            _ => vec![(key.key_text().into(), value)],
        };
        for (name, value) in values {
            all.entry(name).or_default().push(Leaf::plain(value.to_data(), Some(value.span)));
        }
    }
    all
}

fn of_globals(sides: Sides, edits: &mut Vec<Edit>) {
    let [old, new] = sides.map(globals);
    let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
    for name in names.filter(|name| old.get(*name) != new.get(*name)) {
        let layers = [&old, &new].map(|all| all.get(name).map_or(&[][..], Vec::as_slice));
        let shared = layers[0].iter().rev().zip(layers[1].iter().rev()).take_while(|(old, new)| old == new).count();
        let mut key = Key::new(name, layers.map(|layers| layers.iter().rev().nth(shared).cloned()));
        let place = |side: usize, span: Option<Span>| span.map(|span| sides[side].sources().place(span));
        // The models of all files are added together.
        if shared > 0 && name != "gpu_models" {
            key.harmless = place(1, layers[1].last().and_then(|it| it.span)).map(|it| format!("overridden at {it}"));
        }
        let (side, how) = match &key.leaves {
            [None, _] => (1, "added"),
            [_, None] => (0, "removed"),
            _ => (1, "changed"),
        };
        let place = place(side, key.leaves[side].as_ref().and_then(|leaf| leaf.span));
        edits.push(Edit::apart(Cause { subject: "global".into(), edit: format!("`{name}` {how}"), place }, None, key));
    }
}

/// The entries that differ once merged, where no edit to a file accounts for it: files in another order do that.
fn of_mergers(sides: Sides, kind: Kind, edits: &[Edit]) -> Option<Edit> {
    let explaining =
        edits.iter().filter(|edit| edit.kind == Some(kind) && edit.definitions.iter().any(Option::is_some));
    let explained: OrderedMap<&Str, ()> = explaining.flat_map(|edit| &edit.heirs).map(|key| (key, ())).collect();
    let old: OrderedMap<&Str, _> = live_entries(sides[0], kind).into_iter().map(|entry| (&entry.key, entry)).collect();
    let differs = |key: &Str, new: &Entity| old.get(key).is_some_and(|old| !is_alike(&old.entity, new));
    let entries = live_entries(sides[1], kind).into_iter();
    let entries: Vec<_> =
        entries.filter(|it| !explained.contains_key(&it.key) && differs(&it.key, &it.entity)).collect();
    let place = Some(sides[1].sources().place(entries.first()?.entity.span));
    let cause =
        Cause { subject: format!("the layers of {}", kind.section()), edit: "merged differently".into(), place };
    let heirs = entries.iter().map(|entry| entry.key.clone()).collect();
    Some(Edit { heirs, ..Edit::apart(cause, Some(kind), Key::new(MERGER, [None, None])) })
}
