//! Rules that a later rule always undoes.

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Field, Shape};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::sizes::Sizes;

pub const CHECK: Check = Check {
    code: "shadowed-rule",
    about: "Every rule that holds is applied, in order, so the last one wins. Whenever this rule fires a later one \
        does too, and replaces all that it sets.",
    bad: "
tools:
  fold:
    rules:
      - {if: input_size > 50, mem: 256}
      - {if: input_size > 10, mem: 64}",
    good: "
tools:
  fold:
    rules:
      - {if: input_size > 10, mem: 64}
      - {if: input_size > 50, mem: 256}",
    run,
    ..Check::ON_LOAD
};

/// Each rule is compared with this many after it.
const MOST_AHEAD: usize = 200;

fn run(analysis: &Analysis, report: &mut Report) {
    for definition in analysis.rules.definitions() {
        let rules: Vec<_> = definition
            .rules
            .iter()
            .filter_map(|(node, rule)| Some((node, rule, Sizes::of_rule(analysis, rule)?)))
            .collect();
        for (index, (node, _, sizes)) in rules.iter().enumerate().filter(|(_, (_, _, sizes))| !sizes.is_empty()) {
            let keys = node
                .as_map()
                .unwrap_or_default()
                .iter()
                .filter_map(|(key, _)| key.as_str())
                .filter(|key| !matches!(*key, "id" | "if"));
            let Some(fields) =
                keys.map(|key| Field::named(key).filter(|it| it.shape() == Shape::Amount)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let replaces = |later: &Entity| {
                later.filled(Field::Execute).is_none() && fields.iter().all(|field| later[*field].is_some())
            };
            let mut ahead = rules[index + 1..].iter().take(MOST_AHEAD);
            let later = ahead.find(|(_, later, wider)| !fields.is_empty() && wider.covers(*sizes) && replaces(later));
            if let Some(((_, later, _), condition)) = later.zip(node.get("if")) {
                let message = format!(
                    "whenever this holds, so does {}, which replaces all that it sets",
                    analysis.name_rule(later, condition.span)
                );
                report.warning(condition.span, message, "put the narrower rule last");
            }
        }
    }
}
