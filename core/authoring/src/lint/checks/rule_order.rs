//! Conditions that read what only a later rule sets.

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Field, Shape};

use crate::lint::analysis::{Analysis, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "rule-order",
    about: "Rules run once, in order: inherited ones first, then the tool's, the role's and the user's. This \
        condition reads a setting that a later rule changes, so it never sees the change.",
    bad: "
tools:
  fold:
    rules:
      - {if: entity.gpus, params: {docker_run_extra_arguments: --gpus all}}
      - {if: input_size > 2, gpus: 1}",
    good: "
tools:
  fold:
    rules:
      - {if: input_size > 2, gpus: 1}
      - {if: entity.gpus, params: {docker_run_extra_arguments: --gpus all}}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let conditions = analysis
        .blocks
        .iter()
        .filter(|block| block.stage == Stage::Field(Field::If) && block.read_of("entity").is_some());
    for block in conditions {
        let (kind, own) = (block.stanza.kind(), block.stanza.entity);
        for read in block.expressions() {
            let Some(field) =
                tree::entity_attribute(read).and_then(Field::named).filter(|it| it.shape() == Shape::Amount)
            else {
                continue;
            };
            let is_own = |rule: &Entity| rule[Field::If].as_ref().and_then(|it| it.span()) == Some(block.code.span);
            let after = analysis
                .heirs(block.stanza.definition)
                .flat_map(|it| it.entity.rules().iter().skip_while(|(_, rule)| !is_own(rule)).skip(1));
            let stronger = analysis
                .job_side()
                .filter(|it| it.entity.kind > kind && analysis.is_default(kind, &block.stanza.definition.key));
            let mut later = after.chain(stronger.flat_map(|it| it.entity.rules())).map(|(_, rule)| rule);
            // A rule that sets the amount itself is a step in a chain, not a reaction to the result.
            if let Some(setter) = later.find(|rule| own[field].is_none() && rule[field].is_some()) {
                let span = analysis.span(block, &read.range);
                let message = format!(
                    "this runs before {} sets `{}`, so it does not see that",
                    analysis.name_rule(setter, span),
                    field.key()
                );
                report.hint(span, message, "put this rule after that one, or on the destinations");
            }
        }
    }
}
