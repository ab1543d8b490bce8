//! Two rules of one entry with the same id.

use allot_base::prelude::*;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "duplicate-rule-id",
    about: "Rules are kept by their id, so of two with the same id in one entry the first is dropped.",
    bad: "
tools:
  fold:
    rules:
      - {id: large, if: 10 < input_size <= 50, mem: 64}
      - {id: large, if: input_size > 50, mem: 256}",
    good: "
tools:
  fold:
    rules:
      - {id: large, if: 10 < input_size <= 50, mem: 64}
      - {id: huge, if: input_size > 50, mem: 256}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for definition in analysis.rules.definitions().filter(|it| it.rules.len() > it.entity.rules().len()) {
        let mut seen = OrderedMap::default();
        for id in definition.rules.iter().filter_map(|(node, _)| node.get("id")) {
            if let Some(first) = seen.insert(id.key_text(), id.span) {
                let line = analysis.line(first, id.span);
                let message = format!("the id `{}` is already used on {line}, so that rule is dropped", id.key_text());
                report.warning(id.span, message, "give each rule an id of its own");
            }
        }
    }
}
