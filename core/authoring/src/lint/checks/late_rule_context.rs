//! Context that a rule sets and rule code reads.

use allot_base::prelude::*;
use allot_engine::rules::Field;

use crate::lint::analysis::{Analysis, Stage};
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "late-rule-context",
    about: "What a rule sets under `context` only takes effect after all the rules have run. Conditions, `execute` \
        and `fail` still see the old value.",
    bad: "
tools:
  fold:
    context: {large: false}
    rules:
      - {if: input_size > 10, context: {large: true}}
      - {if: large, mem: 64}",
    good: r#"
tools:
  fold:
    context: {large: false}
    rules:
      - {if: input_size > 10, context: {large: true}}
      - {if: "entity.context['large']", mem: 64}"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for entry in &analysis.merged {
        let rules = entry.entity.rules();
        for (index, (_, setter)) in rules.iter().enumerate() {
            for (name, _) in setter.context.entries() {
                let own = analysis.rule_code(setter).filter(|block| block.stage != Stage::Field(Field::If));
                for block in own.chain(rules[index + 1..].iter().flat_map(|(_, rule)| analysis.rule_code(rule))) {
                    let Some(read) = block.read_of(name) else { continue };
                    let span = analysis.span(block, &read.range);
                    let message =
                        format!("this does not see the `{name}` that {} sets", analysis.name_rule(setter, span));
                    report.warning(
                        span,
                        message,
                        format!("read `entity.context['{name}']`, which earlier rules do change"),
                    );
                }
            }
        }
    }
}
