//! Tests of the version that none of the site's versions of the tool meets.

use allot_base::prelude::*;
use allot_engine::rules::Kind;
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::ExprKind;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};
use crate::lint::versions;
use crate::tools::key::Key;

pub const CHECK: Check = Check {
    code: "unmet-version",
    about: "No known version of the tool meets this test. It is a warning if the server has listed all its versions. \
        XML tells of one version only, so then it is a hint.",
    bad: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_gte(tool, "24")
        gpus: 1"#,
    good: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_gte(tool, "2.4")
        gpus: 1"#,
    tools: r#"
[{"id": "fold", "version": "2.4", "versions": ["2.3", "2.4"]}]"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let toolbox = &analysis.tools.toolbox;
    let blocks =
        analysis.blocks.iter().filter(|block| !toolbox.members.is_empty() && block.stanza.kind() == Kind::Tool);
    for block in blocks.filter(|block| block.code.text.contains("version")) {
        let keys: Vec<&Str> = analysis.heirs(block.stanza.definition).map(|entry| &entry.key).collect();
        if !keys.iter().all(|key| toolbox.is_met(key) && !analysis.is_default(Kind::Tool, key)) {
            continue;
        }
        let tools: Vec<_> = keys.iter().flat_map(|key| toolbox.versions_of_entry(analysis.rules, key)).collect();
        let known: OrderedMap<&str, ()> = tools.iter().map(|tool| (tool.version(), ())).collect();
        let known: Vec<&str> = known.into_keys().collect();
        let is_sure =
            tools.iter().any(|tool| tool.lists_versions) && keys.iter().all(|key| Key::read(key).name().is_some());
        Node::walk_all(block.tree(), &mut |node| {
            let Node::Expression(test) = node else { return true };
            let is_unmet =
                !known.is_empty() && known.iter().all(|own| versions::holds(test, block.tree(), own) == Some(false));
            if is_unmet {
                let message =
                    format!("no {} version of the tool meets this", if is_sure { "installed" } else { "known" });
                let help = format!(
                    "the site has {}{}",
                    versions::listed(&known),
                    if is_sure { "" } else { ", and perhaps others" }
                );
                report.say(warning_if(is_sure), analysis.span(block, &test.range), message, help);
            }
            // A test that shuts a version out does its work by being false.
            !is_unmet && !matches!(test.kind, ExprKind::Not(_))
        });
    }
}
