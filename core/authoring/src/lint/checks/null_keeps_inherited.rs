//! A `null` that was meant to clear an inherited value.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Field, Kind, TagType};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "null-keeps-inherited",
    about: "`null` means \"not set here\", so the inherited value stays. An empty list of tags does not clear the \
        inherited ones either.",
    bad: "
destinations:
  cpu: {runner: slurm, max_accepted_gpus: 0}
  gpu: {inherits: cpu, max_accepted_gpus: null}",
    good: "
destinations:
  cpu: {runner: slurm, max_accepted_gpus: 0}
  gpu: {inherits: cpu, max_accepted_gpus: 8}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for stanza in analysis.stanzas.iter().filter(|stanza| !stanza.is_rule()) {
        let heir = analysis.heirs(stanza.definition).find(|heir| heir.key == stanza.definition.key);
        let Some(merged) = heir.or_else(|| analysis.rules.entries(stanza.kind()).get(&stanza.definition.key)) else {
            continue;
        };
        let is_inherited = |span: &Span| {
            let earlier = merged.lineage.iter().take_while(|definition| definition.entity.span != stanza.entity.span);
            earlier.into_iter().any(|definition| definition.body.span.contains(*span))
        };
        for (key, _) in stanza.node.as_map().unwrap_or_default().iter().filter(|(_, value)| value.is_null()) {
            let Some(field) = key.as_str().and_then(Field::named).filter(|field| *field != Field::Inherits) else {
                continue;
            };
            if let Some(kept) = merged.entity[field].as_ref().and_then(|it| it.span()).filter(is_inherited) {
                let (value, line) = (tree::brief(analysis.rules.sources().text(kept)), analysis.line(kept, key.span));
                let message =
                    format!("null does not clear `{}`, which is still the inherited `{value}` ({line})", field.key());
                report.warning(key.span, message, "write the value that you want, or inherit from an entry without it");
            }
        }
        let tags = if stanza.kind() == Kind::Destination { &merged.entity.offered } else { &merged.entity.tags };
        for (key, _) in
            stanza.pairs("scheduling").into_iter().filter(|(_, list)| list.as_list().is_some_and(<[_]>::is_empty))
        {
            let mut kept =
                key.as_str().and_then(TagType::named).into_iter().flat_map(|tag_type| tags.of_type(tag_type));
            if let Some(tag) = kept.find(|tag| tag.span.as_ref().is_some_and(is_inherited)) {
                let message = format!("an empty list does not clear the inherited tag `{}`", tag.name);
                report.warning(key.span, message, "list it under `accept` to take its force away");
            }
        }
    }
}
