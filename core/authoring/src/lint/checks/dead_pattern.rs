//! Keys that match nothing.

use allot_base::prelude::*;
use allot_engine::rules::Kind;
use allot_lang::pattern::{self, Kind as Part};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "dead-pattern",
    about: "No tool id, role or email can match this key, so the entry is never used.",
    bad: "
tools:
  $fold$: {mem: 64}",
    good: "
tools:
  ^fold$: {mem: 64}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for definition in analysis.patterns().filter(|definition| !definition.entity.is_abstract) {
        let is_tool = definition.entity.kind == Kind::Tool;
        if let Some((why, help)) = anchors(&definition.key).or_else(|| shape(&definition.key, is_tool)) {
            report.warning(definition.key_node.span, format!("this key never matches: {why}"), help);
        }
    }
}

fn anchors(key: &str) -> Option<(&'static str, &'static str)> {
    let parts = key.contains(['^', '$', '\\']).then(|| pattern::parse(key, 0).ok())??.nodes;
    let takes_text =
        |part: &pattern::Node| part.is_one_character() || matches!(part.kind, Part::Repeat { least: 1.., .. });
    let (first, last) = (parts.iter().position(takes_text)?, parts.iter().rposition(takes_text)?);
    parts.iter().enumerate().find_map(|(index, part)| match part.kind {
        Part::End | Part::TextEnd if index == 0 => Some(("`$` is the end of the text", "the start is `^`")),
        Part::End | Part::TextEnd if index < last => {
            Some(("nothing can follow `$`", "for the character itself, write `\\$`"))
        }
        Part::Start | Part::TextStart if index > first => Some(("nothing can come before `^`", "the end is `$`")),
        _ => None,
    })
}

fn shape(key: &str, is_tool: bool) -> Option<(&'static str, &'static str)> {
    let shed_path = key.split_once("/repos/").map(|(_, path)| path).filter(|_| is_tool);
    Some(match shed_path {
        _ if key.trim() != key => ("it starts or ends with a space", "remove the space"),
        _ if is_tool && key.contains("://") => ("a tool id is not a URL", "start with the host's name"),
        Some(path) if path.contains("//") => {
            ("it has `//` in it", "ids have the form HOST/repos/OWNER/REPOSITORY/TOOL/VERSION")
        }
        Some(path) if path.ends_with('$') && path.matches('/').count() < 3 && !path.contains(['*', '+', '(']) => {
            ("a Tool Shed id ends in a version", "end the key in `/.*`")
        }
        _ => return None,
    })
}
