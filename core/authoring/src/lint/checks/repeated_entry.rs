//! Entries that change nothing.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::rules::{Definition, Entity, Entry, Field, Kind, dump_entity};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::tools::toolbox::keyed_entries;

pub const CHECK: Check = Check {
    code: "repeated-entry",
    about: "The site's tools would get every value of this entry without it, from an earlier file, a wider key or the \
        default. It is a hint, since the entry may be there to keep them so. It needs `--tools`.",
    bad: "
tools:
  fold.*: {cores: 4, mem: 16}
  fold_plot: {cores: 4, mem: 16}",
    good: "
tools:
  fold.*: {cores: 4, mem: 16}
  fold_plot: {cores: 1, mem: 4}",
    tools: r#"
[{"id": "fold"}, {"id": "fold_plot"}]"#,
    run,
    ..Check::ON_LOAD
};

type Values = Vec<(String, Data)>;

fn run(analysis: &Analysis, report: &mut Report) {
    if analysis.tools.toolbox.catalogue.is_empty() || !analysis.all_loaded {
        return;
    }
    let (rules, neighbours) = (analysis.rules, neighbours(analysis));
    let defaults = rules.default_entry(Kind::Tool).map(|default| &*default.lineage).unwrap_or_default();
    for (position, entry) in keyed_entries(rules).enumerate() {
        let Some((own, under)) = entry.lineage.split_last() else { continue };
        let has_heirs = || analysis.heirs(own).nth(1).is_some();
        if !own.rules.is_empty() || own.entity.filled(Field::Inherits).is_some() || has_heirs() {
            continue;
        }
        let others = neighbours.get(&position).into_iter().flatten();
        let beside: Vec<&Rc<Definition>> = others.clone().flat_map(|(_, other, _)| other.lineage.iter()).collect();
        // Only an entry that is there for all of this one's tools can stand in for it.
        let wider =
            others.filter(|(at, _, is_wider)| *is_wider && *at < position).flat_map(|(_, it, _)| it.lineage.iter());
        let stand_ins: Vec<&Rc<Definition>> = defaults.iter().chain(wider).chain(under).collect();
        let differs = |value: &(String, Data)| {
            beside.iter().any(|it| value_in(it, &value.0).is_some_and(|other| other != value.1))
        };
        let source = |value: &(String, Data)| {
            let (source, found) = stand_ins.iter().rev().find_map(|it| Some((*it, value_in(it, &value.0)?)))?;
            (found == value.1 && !differs(value)).then_some(source)
        };
        let Some(sources) = values(&own.entity).iter().map(source).collect::<Option<Vec<_>>>() else { continue };
        // Naming an entry again also moves it after its neighbours, with all that it had.
        let gains_by_moving = || {
            under.iter().any(|it| {
                values(&it.entity).iter().any(differs)
                    || (!it.rules.is_empty() && beside.iter().any(|it| !it.rules.is_empty()))
            })
        };
        if let Some(source) = sources.first().filter(|_| !gains_by_moving()) {
            let (span, line) = (own.entity.span, analysis.line(source.entity.span, own.entity.span));
            let more = if sources.iter().all(|other| Rc::ptr_eq(other, source)) { "" } else { " and others" };
            report.hint(
                span,
                format!("this entry only repeats what the one at {line}{more} would give"),
                "remove it, unless it is there to keep these values",
            );
        }
    }
}

/// By an entry's position, the others that share a tool with it: each with its position, and whether it has them all.
fn neighbours<'a>(analysis: &Analysis<'a>) -> OrderedMap<usize, Vec<(usize, &'a Entry, bool)>> {
    let entries: OrderedMap<&str, &Entry> = keyed_entries(analysis.rules).map(|it| (it.key.as_str(), it)).collect();
    let examples = entries.keys().filter_map(|key| analysis.examples.get(&(Kind::Tool, Str::from(*key)))?.as_ref());
    let made_up = examples.map(|id| analysis.matching(Kind::Tool, id).iter().map(|it| it.key.clone()).collect());
    let real = analysis.tools.toolbox.members.iter().map(|(_, keys)| keys.clone());
    let (mut counts, mut shared) = (vec![0; entries.len()], OrderedMap::<(usize, usize), usize>::default());
    for keys in made_up.chain(real).collect::<alloc::collections::BTreeSet<Vec<Str>>>() {
        let positions: Vec<usize> = keys.iter().filter_map(|key| entries.get_index_of(key.as_str())).collect();
        for &one in &positions {
            counts[one] += 1;
            positions
                .iter()
                .filter(|other| **other != one)
                .for_each(|other| *shared.entry((one, *other)).or_default() += 1);
        }
    }
    shared.sort_keys();
    let mut found = OrderedMap::<usize, Vec<_>>::default();
    for ((one, other), count) in shared {
        found.entry(one).or_default().push((other, entries[other], count == counts[one]));
    }
    found
}

fn value_in(definition: &Definition, key: &str) -> Option<Data> {
    values(&definition.entity).into_iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
}

/// Each value that can be overridden on its own, by a key such as `cores`, `env.TMPDIR` or `scheduling.gpu`.
fn values(entity: &Entity) -> Values {
    let mut found = Vec::new();
    for (key, value) in dump_entity(entity).as_map().unwrap_or_default() {
        match (key.as_str(), value) {
            ("rules" | "abstract", _) => {}
            ("scheduling", Data::Map(kinds)) => {
                let tags = kinds
                    .iter()
                    .flat_map(|(kind, tags)| tags.as_list().unwrap_or_default().iter().map(move |tag| (kind, tag)));
                found.extend(tags.map(|(kind, tag)| (format!("scheduling.{tag}"), Data::Str(kind.clone()))));
            }
            ("env", Data::List(items)) => {
                found.extend(items.iter().map(|it| (format!("env.{}", it.get("name").unwrap_or(it)), it.clone())))
            }
            (_, Data::Map(entries)) => {
                found.extend(entries.iter().map(|(name, it)| (format!("{key}.{name}"), it.clone())))
            }
            _ => found.push((key.to_string(), value.clone())),
        }
    }
    found
}
