//! Keys that the format accepts in a place where nothing reads them.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_engine::rules::{Field, Kind};

use crate::lint::analysis::{Analysis, Block, Stanza};
use crate::lint::check::{Check, Report, warning_if};
use crate::lint::tree::Call;

pub const CHECK: Check = Check {
    code: "ineffective-key",
    about: "The key is accepted here but never read: `inherits` or `abstract` on a rule, `rank` on a destination, \
        `rules` on a pool, or a `default_inherits` that names no entry. A rule that only has an `if` does \
        nothing either.",
    bad: "
tools:
  _large: {abstract: true, mem: 64}
  fold:
    rules:
      - {if: input_size > 10, inherits: _large}",
    good: "
tools:
  _large: {abstract: true, mem: 64}
  fold:
    rules:
      - {if: input_size > 10, mem: 64}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for stanza in &analysis.stanzas {
        let unread: &[(&str, &str)] = match stanza.entity.kind {
            Kind::Rule => &[("inherits", "write the settings out in the rule"), ("abstract", "remove it")],
            Kind::Destination => &[("rank", "destinations are ranked by the tool's, role's or user's `rank`")],
            Kind::Pool => &[("rules", "a pool selects its jobs by their tags")],
            _ => &[],
        };
        for (key, help) in unread {
            if let Some((name, _)) = stanza.node.entry(key).filter(|(_, value)| !value.is_null()) {
                report.warning(name.span, format!("`{key}` has no effect on a {}", stanza.entity.kind.noun()), *help);
            }
        }
        if stanza.is_rule() && is_idle(analysis, stanza) {
            let span = stanza.key_span("if").unwrap_or(stanza.node.span);
            report.warning(
                span,
                "this rule sets nothing",
                "indent what it should set level with `if`, and without a `-`",
            );
        }
    }
    let Some(setting) = &analysis.rules.globals().default_inherits else { return };
    let (Some(name), Some(span)) = (setting.value.as_str(), setting.span()) else { return };
    if analysis.all_loaded && Kind::SECTIONS.iter().all(|kind| analysis.default_of(*kind).is_none()) {
        let meant = did_you_mean(name, analysis.rules.definitions().map(|definition| definition.key.as_str()));
        let (severity, help) = (warning_if(meant.is_some()), meant.unwrap_or_else(|| "add one, in any file".into()));
        report.say(severity, span, format!("no entry is named `{name}`, so there are no defaults"), help);
    }
}

fn is_idle(analysis: &Analysis, rule: &Stanza) -> bool {
    let is_bare =
        rule.node.as_map().unwrap_or_default().iter().all(|(key, _)| matches!(key.as_str(), Some("id" | "if")));
    // A condition may be there for what it does, or to replace that of another rule with this id.
    let acts = |block: &Block| {
        block.tree().len() != 1 || block.result().and_then(Call::of).is_some_and(|it| !it.is_on("helpers"))
    };
    let shares_id = |other: &Stanza| {
        other.is_rule() && other.node.span != rule.node.span && other.entity.id.text() == rule.entity.id.text()
    };
    is_bare
        && analysis.all_loaded
        && analysis.block_of(rule.entity, Field::If).is_some_and(|block| !acts(block))
        && !analysis.stanzas.iter().any(shares_id)
}
