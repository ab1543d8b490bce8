//! Tags that only one side has.

use allot_base::prelude::*;
use allot_base::source::{edit_distance, nearest};
use allot_engine::rules::{Entry, Kind, Tag, TagType};

use crate::lint::analysis::{Analysis, PATTERN_KINDS};
use crate::lint::check::{Check, Report, warning_if};

pub const CHECK: Check = Check {
    code: "unknown-tag",
    about: "A job that requires a tag can only go to a destination that lists it, and none does. Or a tag that is \
        preferred, rejected or required by a destination is nearly the name of one that the other side has.",
    bad: "
tools:
  fold:
    scheduling: {require: [north-site]}
destinations:
  north:
    runner: slurm
    scheduling: {accept: [site-north]}",
    good: "
tools:
  fold:
    scheduling: {require: [site-north]}
destinations:
  north:
    runner: slurm
    scheduling: {accept: [site-north]}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    if analysis.destinations().is_empty() {
        return;
    }
    let names = |tags: &mut dyn Iterator<Item = &Tag>| {
        tags.map(|tag| (tag.name.text().clone(), ())).collect::<OrderedMap<Str, ()>>()
    };
    let offered = names(&mut analysis.destinations().iter().flat_map(|it| it.entity.offered.all()));
    let pooled = names(&mut analysis.rules.entries(Kind::Pool).values().flat_map(|it| it.entity.offered.all()));
    let asked = names(&mut analysis.stanzas.iter().flat_map(|it| it.entity.tags.all()));
    let rejected = names(&mut analysis.stanzas.iter().flat_map(|it| it.entity.tags.of_type(TagType::Reject)));
    for stanza in analysis.stanzas.iter().filter(|stanza| PATTERN_KINDS.contains(&stanza.kind())) {
        for tag in stanza.entity.tags.all().iter().filter(|tag| !offered.contains_key(tag.name.text())) {
            let (name, meant) = (tag.name.text(), suggest(&tag.name, &mut offered.keys().map(Str::as_str)));
            let still_holds =
                |heir: &Entry| stanza.is_rule() || heir.entity.tags.all().iter().any(|it| it.span == tag.span);
            let Some(span) = tag.span.filter(|_| analysis.heirs(stanza.definition).any(still_holds)) else { continue };
            if tag.tag_type == TagType::Require {
                // Requiring the tag that all other jobs reject is the usual way to take a tool out of service.
                let message = format!("no destination has the tag `{name}`, so the jobs that require it fail");
                let severity = warning_if(!rejected.contains_key(name) || meant.is_some());
                report.say(
                    severity,
                    span,
                    message,
                    meant.unwrap_or_else(|| "add it to a destination's `accept`".into()),
                );
            } else if let Some(meant) = meant.filter(|_| !pooled.contains_key(name)) {
                report.warning(span, format!("no destination has the tag `{name}`"), meant);
            }
        }
    }
    for tag in analysis.destinations().iter().flat_map(|it| it.entity.offered.of_type(TagType::Require)) {
        let mut unmet = asked.keys().filter(|name| !offered.contains_key(*name)).map(Str::as_str);
        if let Some((span, meant)) =
            tag.span.zip(suggest(&tag.name, &mut unmet)).filter(|_| !asked.contains_key(tag.name.text()))
        {
            report.hint(span, format!("no tool, role or user has the tag `{}`", tag.name), meant);
        }
    }
}

/// A tag that is one letter away, or has the same words. Tags that differ in a number, such as `gpu1` and `gpu2`, are
/// siblings.
fn suggest(name: &str, others: &mut dyn Iterator<Item = &str>) -> Option<String> {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let has_words = |other: &str| other.len() == name.len() && other.split(['-', '_']).all(|word| name.contains(word));
    let other = nearest(name, others.filter(|other| digits(other) == digits(name)))?;
    (has_words(other) || edit_distance(name, other) <= usize::from(name.len() > 4))
        .then(|| format!("did you mean `{other}`?"))
}
