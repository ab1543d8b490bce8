//! Keys that the format accepts in a place where nothing reads them.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_engine::rules::{Field, Kind};

use crate::lint::subject::{Block, Holder, Subject};
use crate::lint::tree::Call;
use crate::lint::{Check, Report, warning_if};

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

fn run(subject: &Subject, report: &mut Report) {
    for holder in &subject.holders {
        let unread: &[(&str, &str)] = match holder.entity.kind {
            Kind::Rule => &[("inherits", "write the settings out in the rule"), ("abstract", "remove it")],
            Kind::Destination => &[("rank", "destinations are ranked by the tool's, role's or user's `rank`")],
            Kind::Pool => &[("rules", "a pool selects its jobs by their tags")],
            _ => &[],
        };
        for (key, help) in unread {
            if let Some((name, _)) = holder.node.entry(key).filter(|(_, value)| !value.is_null()) {
                report.warning(name.span, format!("`{key}` has no effect on a {}", holder.entity.kind.noun()), *help);
            }
        }
        if holder.is_rule() && is_idle(subject, holder) {
            let span = holder.key_span("if").unwrap_or(holder.node.span);
            report.warning(
                span,
                "this rule sets nothing",
                "indent what it should set level with `if`, and without a `-`",
            );
        }
    }
    let Some(setting) = &subject.rules.globals().default_inherits else { return };
    let (Some(name), Some(span)) = (setting.value.as_str(), setting.span()) else { return };
    if subject.is_whole && Kind::SECTIONS.iter().all(|kind| subject.default_of(*kind).is_none()) {
        let meant = did_you_mean(name, subject.rules.definitions().map(|definition| definition.key.as_str()));
        let (severity, help) = (warning_if(meant.is_some()), meant.unwrap_or_else(|| "add one, in any file".into()));
        report.say(severity, span, format!("no entry is named `{name}`, so there are no defaults"), help);
    }
}

fn is_idle(subject: &Subject, rule: &Holder) -> bool {
    let is_bare =
        rule.node.as_map().unwrap_or_default().iter().all(|(key, _)| matches!(key.as_str(), Some("id" | "if")));
    // A condition may be there for what it does, or to replace that of another rule with this id.
    let acts = |block: &Block| {
        block.tree().len() != 1 || block.result().and_then(Call::of).is_some_and(|it| !it.is_on("helpers"))
    };
    let shares_id = |other: &Holder| {
        other.is_rule() && other.node.span != rule.node.span && other.entity.id.text() == rule.entity.id.text()
    };
    is_bare
        && subject.is_whole
        && subject.block_of(rule.entity, Field::If).is_some_and(|block| !acts(block))
        && !subject.holders.iter().any(shares_id)
}
