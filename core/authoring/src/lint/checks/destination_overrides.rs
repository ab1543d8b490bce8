//! Settings of a tool that its destination replaces.

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Setting};

use crate::lint::analysis::{Analysis, PATTERN_KINDS, Stanza};
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "destination-overrides",
    about: "A destination's `env` and `params` replace those of the same name that the tool, role or user set. They \
        are not joined.",
    bad: "
tools:
  fold:
    env: {JAVA_OPTIONS: -Xmx8g}
destinations:
  cluster:
    runner: slurm
    env: {JAVA_OPTIONS: -Djava.io.tmpdir=/scratch}",
    good: "
tools:
  fold:
    env: {JAVA_OPTIONS: -Xmx8g}
destinations:
  cluster:
    runner: slurm
    env: {TMPDIR: /scratch}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let mut wishes = OrderedMap::<(&str, &str), Vec<(&Stanza, &Setting)>>::default();
    for stanza in analysis.stanzas.iter().filter(|stanza| PATTERN_KINDS.contains(&stanza.kind())) {
        settings(stanza.entity).for_each(|(key, setting)| wishes.entry(key).or_default().push((stanza, setting)));
    }
    for destination in analysis.destinations() {
        for ((section, name), own) in settings(&destination.entity) {
            let (Some(wishes), Some(span)) = (wishes.get(&(section, name)), own.span()) else { continue };
            let written = own.form.unevaluated();
            let gets_here = |stanza: &Stanza| {
                analysis.heirs(stanza.definition).any(|heir| {
                    stanza.entity.tags.over(&heir.entity.tags).clashes(&destination.entity.offered).next().is_none()
                })
            };
            let is_lost = |(stanza, wish): &&(&Stanza, &Setting)| {
                !analysis.is_default(stanza.kind(), &stanza.definition.key)
                    && wish.form.unevaluated() != written
                    && gets_here(stanza)
            };
            let builds_on_it = analysis.rules.sources().text(span).contains("entity.");
            if let Some((stanza, wish)) = wishes.iter().find(is_lost).filter(|_| !builds_on_it) {
                let line = analysis.line(wish.span().unwrap_or(stanza.entity.span), span);
                let message = format!("this replaces the `{name}` that a {} sets on {line}", stanza.kind().noun());
                report.hint(span, message, "to keep both, let the tool set a `context` variable, and use that here");
            }
        }
    }
}

fn settings(entity: &Entity) -> impl Iterator<Item = ((&str, &str), &Setting)> {
    let env = entity.env.items().iter().filter_map(|item| Some((("env", item.name()?), &*item.setting)));
    env.chain(entity.params.entries().iter().map(|(name, setting)| (("params", &**name), &**setting)))
}
