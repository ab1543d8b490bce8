//! Templates that read the text of a template.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Field, Kind};

use crate::lint::analysis::{Analysis, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "unrendered-template",
    about: "`entity.params` holds templates as they were written. A template that reads itself or another template \
        there passes on the braces and code as text. On a destination this begins once one of its rules has \
        fired, since `entity` then includes the destination.",
    bad: r#"
tools:
  fold:
    params:
      docker_run_extra_arguments: "{entity.params.get('docker_run_extra_arguments', '')} --init""#,
    good: r#"
tools:
  fold:
    context: {docker_options: ""}
    params:
      docker_run_extra_arguments: "{docker_options} --init""#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for block in analysis
        .blocks
        .iter()
        .filter(|block| matches!(block.stage, Stage::Params | Stage::Env) && block.code.text.contains("params"))
    {
        for found in block.expressions() {
            let Some((_, key)) = tree::lookup(found).filter(|(of, _)| tree::entity_attribute(of) == Some("params"))
            else {
                continue;
            };
            let stanza = &block.stanza;
            let bites = |entry: &&Entry| {
                let entity = &entry.entity;
                let read = stanza.entity.params.get(key).filter(|_| stanza.is_rule()).or(entity.params.get(key));
                let is_kept = stanza.is_rule() || entity.code().iter().any(|code| code.span == block.code.span);
                let includes_itself = entity.kind != Kind::Destination
                    || entity.rules().iter().any(|(_, rule)| rule.filled(Field::Fail).is_none());
                is_kept
                    && includes_itself
                    && read
                        .and_then(|setting| analysis.block(setting)?.result())
                        .is_some_and(|it| !tree::slots(it).is_empty())
            };
            if let Some(entry) = analysis.heirs(stanza.definition).find(bites) {
                let when = if entry.entity.kind == Kind::Destination {
                    format!(" once a rule of `{}` has fired", entry.key)
                } else {
                    String::new()
                };
                let whose = if key == block.key { "its own".into() } else { format!("`{key}`'s") };
                let message = format!("this reads {whose} unrendered text{when}, so the job gets a literal `{{...}}`");
                report.warning(
                    analysis.span(block, &found.range),
                    message,
                    "keep the part to build on in a `context` variable",
                );
            }
        }
    }
}
