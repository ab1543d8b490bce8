//! Context that a destination leaves behind when it passes a job on.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Kind};

use crate::lint::analysis::{Analysis, Block};
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "leaking-context",
    about: "When a destination's rule passes the job on to the next one, its `context` stays in force. A destination \
        that does not set the same variable then gets that value instead of the default.",
    bad: r#"
global:
  context: {queue: normal}
destinations:
  fast:
    runner: slurm
    context: {queue: express}
    rules:
      - if: input_size > 1
        execute: |
          from tpv.core.entities import TryNextDestinationOrFail
          raise TryNextDestinationOrFail()
  slow:
    runner: slurm
    params: {native_specification: "-p {queue}"}"#,
    good: r#"
global:
  context: {queue: normal}
destinations:
  fast:
    runner: slurm
    context: {queue: express}
    rules:
      - if: input_size > 1
        execute: |
          from tpv.core.entities import TryNextDestinationOrFail
          raise TryNextDestinationOrFail()
  slow:
    runner: slurm
    context: {queue: normal}
    params: {native_specification: "-p {queue}"}"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let passes_on = |entry: &&Entry| {
        let mut code = entry.entity.rules().iter().flat_map(|(_, rule)| analysis.rule_code(rule));
        code.any(|block| block.code.text.contains("TryNextDestination") || block.code.text.contains("try_next"))
    };
    for first in analysis.destinations().iter().filter(passes_on) {
        for (name, setting) in first.entity.context.entries() {
            // What the default tool sets is laid over the leftovers again.
            if analysis.default_of(Kind::Tool).is_some_and(|tool| tool.context.get(name).is_some()) {
                continue;
            }
            let reads = |block: &Block| block.read_of(name).is_some();
            let readers =
                analysis.blocks.iter().filter(|block| block.stanza.kind() == Kind::Destination && reads(block));
            let mut heirs = readers.flat_map(|block| analysis.heirs(block.stanza.definition));
            if let Some((next, span)) = heirs.find(|next| next.entity.context.get(name).is_none()).zip(setting.span()) {
                let message =
                    format!("when `{}` passes a job on, `{}` is left with this `{name}`", first.key, next.key);
                report.warning(span, message, format!("set `{name}` on `{}` too", next.key));
            }
        }
    }
}
