//! Context variables that only some of the jobs which get here have.

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Entry, Field, Kind, TagType};

use super::undefined_name::{expects_missing_names, is_given, set_by_code};
use crate::lint::analysis::{Analysis, Block, Stage, Stanza};
use crate::lint::check::{Check, Report, warning_if};

pub const CHECK: Check = Check {
    code: "missing-context",
    tpv_code: Some("T103"),
    about: "The code reads a `context` variable that only other entries set, so the jobs of the rest fail here.",
    bad: r#"
tools:
  fold:
    context: {partition: long}
destinations:
  cluster:
    runner: slurm
    params: {native_specification: "-p {partition}"}"#,
    good: r#"
global:
  context: {partition: main}
tools:
  fold:
    context: {partition: long}
destinations:
  cluster:
    runner: slurm
    params: {native_specification: "-p {partition}"}"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let mut setters = OrderedMap::<&str, Vec<&Stanza>>::default();
    for stanza in analysis.stanzas.iter().filter(|_| analysis.all_loaded) {
        stanza.entity.context.entries().iter().for_each(|(name, _)| setters.entry(name).or_default().push(stanza));
    }
    let defaults = [Kind::Tool, Kind::Role, Kind::User].into_iter().filter_map(|kind| analysis.default_of(kind));
    let everywhere = defaults.map(|entity| &entity.context).chain([&analysis.rules.globals().context]);
    let everywhere = everywhere.flat_map(|table| table.entries()).map(|(name, _)| &**name);
    everywhere.chain(analysis.blocks.iter().flat_map(set_by_code)).for_each(|name| drop(setters.swap_remove(name)));
    for block in analysis.blocks.iter().filter(|block| !expects_missing_names(block)) {
        for read in block.reads().iter().filter(|read| !is_given(block, &read.name)) {
            let Some(setters) = setters.get(read.name.as_str()) else { continue };
            let Some(entry) = analysis
                .heirs(block.stanza.definition)
                .find(|entry| lacks(analysis, entry, block, &read.name, setters))
            else {
                continue;
            };
            let (span, first) = (analysis.span(block, &read.range), setters[0]);
            let (noun, line) = (first.kind().noun(), analysis.line(first.entity.span, span));
            let others = if setters.len() > 1 { " and others" } else { "" };
            let message = format!(
                "`{}` is set by the {noun} on {line}{others}, but not for every job of `{}`",
                read.name, entry.key
            );
            let is_certain = !block.stanza.is_rule() || block.stage == Stage::Field(Field::If);
            report.say(
                warning_if(is_certain || entry.entity.kind == first.kind()),
                span,
                message,
                "give it a default under `global.context`",
            );
        }
    }
}

/// Whether a job of this entry can get to the block without the variable.
fn lacks(analysis: &Analysis, entry: &Entry, block: &Block, name: &str, setters: &[&Stanza]) -> bool {
    let (entity, kind) = (&entry.entity, entry.entity.kind);
    let sets = |entity: &Entity| {
        entity.context.get(name).is_some() || entity.rules().iter().any(|(_, rule)| rule.context.get(name).is_some())
    };
    let still_there = |entity: &Entity| entity.code().iter().any(|code| code.span == block.code.span);
    if sets(entity) || !(still_there(entity) || entity.rules().iter().any(|(_, rule)| still_there(rule))) {
        return false;
    }
    if kind == Kind::Destination {
        // One that requires a tag may only ever get the jobs that bring the variable. Probe jobs show the rest.
        return entity.offered.of_type(TagType::Require).next().is_none() || setters.iter().all(|it| it.kind() == kind);
    }
    let is_late =
        !block.stage.is_rule_code() && block.stage.amount().is_none() && block.stage != Stage::Field(Field::Rank);
    let example = analysis.examples.get(&(kind, entry.key.clone())).and_then(Option::as_deref).unwrap_or_default();
    let from_destination = is_late && setters.iter().any(|it| it.kind() == Kind::Destination);
    !from_destination && !analysis.matching(kind, example).iter().any(|other| sets(&other.entity))
}
