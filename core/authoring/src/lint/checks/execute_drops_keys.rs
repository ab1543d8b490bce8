//! Settings beside `execute` or `fail`.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Entity, Field};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "execute-drops-keys",
    about: "When a rule has `execute`, its other settings are never applied. Nor does anything beside `fail` happen.",
    bad: r#"
tools:
  fold:
    rules:
      - if: input_size > 10
        mem: 64
        execute: log.info("large job")"#,
    good: r#"
tools:
  fold:
    rules:
      - if: input_size > 10
        mem: 64
      - if: input_size > 10
        execute: log.info("large job")"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let rules = || analysis.stanzas.iter().filter(|stanza| stanza.is_rule());
    // A rule that overrides another by its id keeps that one's `execute`.
    let merged = analysis.merged.iter().flat_map(|entry| entry.entity.rules()).filter(|(_, rule)| rule.is_merged);
    let merged: OrderedMap<Span, &Entity> = merged.map(|(_, rule)| (rule.span, &**rule)).collect();
    for stanza in rules() {
        let rule = merged.get(&stanza.entity.span).copied().unwrap_or(stanza.entity);
        let Some(winner) = [Field::Fail, Field::Execute].into_iter().find(|field| rule.filled(*field).is_some()) else {
            continue;
        };
        let is_dropped = |name: &str| {
            !["id", "if", "fail", winner.key()].contains(&name) && stanza.entity.extras.get(name).is_none()
        };
        let keys = stanza
            .node
            .as_map()
            .unwrap_or_default()
            .iter()
            .filter(|(_, value)| !value.is_null() && value.as_str() != Some(""));
        let dropped: Vec<(&str, Span)> =
            keys.filter_map(|(key, _)| Some((key.as_str().filter(|name| is_dropped(name))?, key.span))).collect();
        let Some(&(_, span)) = dropped.first() else { continue };
        let names = dropped.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("`, `");
        let is_own = stanza.entity.filled(winner).is_some();
        let message = format!(
            "this rule {} `{}`, so it never applies `{names}`",
            if is_own { "has" } else { "inherits" },
            winner.key()
        );
        match winner {
            Field::Fail if is_own => report.hint(span, message, "the job is refused anyway; remove them"),
            _ if is_own => report.warning(span, message, "move them to a second rule with the same `if`"),
            _ => report.warning(
                span,
                message,
                format!("clear it with `{}: \"\"`, or give this rule another id", winner.key()),
            ),
        }
    }
}
