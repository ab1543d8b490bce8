//! Keys that match none of the site's tools.

use allot_base::prelude::*;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::versions;
use crate::tools::absence::{Absence, Cause, absences};

pub const CHECK: Check = Check {
    code: "missing-tool",
    about: "This key matches none of the site's tools. It is a warning if a tool without an entry has nearly that id. \
        Otherwise it is a hint, and only if the list of tools is full enough to meet most other keys.",
    bad: "
tools:
  shed.example.org/repos/acme/fold/fold_plot/.*: {mem: 32}",
    good: "
tools:
  shed.example.org/repos/acme/fold_plot/fold_plot/.*: {mem: 32}",
    tools: r#"
[{"id": "shed.example.org/repos/acme/fold_plot/fold_plot/1.0"}]"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    const UNUSED: &str = "the entry has no effect until such a tool is installed";
    for Absence { entry, cause } in absences(&analysis.tools.toolbox, analysis.rules) {
        // An entry that is there to be inherited from needs no tool of its own.
        let has_heirs = entry.lineage.last().is_some_and(|own| analysis.heirs(own).nth(1).is_some());
        let (span, message) = (entry.entity.span, "this key matches none of the site's known tools");
        match cause {
            _ if report.has_blamed(span) => {}
            Cause::Meant(key) => report.warning(span, message, format!("did you mean `{key}`?")),
            _ if has_heirs => {}
            Cause::Perhaps(key) => report.hint(span, message, format!("did you mean `{key}`?")),
            Cause::NotInstalled(Some(id)) => report.hint(span, message, format!("the nearest is `{id}`")),
            Cause::NotInstalled(None) => report.hint(span, message, UNUSED),
            Cause::OtherVersions(all) => {
                let all = versions::listed(&Vec::from_iter(all.iter().map(Str::as_str)));
                report.hint(span, "this key matches no installed version of the tool", format!("the site has {all}"));
            }
        }
    }
}
