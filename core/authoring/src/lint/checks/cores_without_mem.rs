//! Tools that set cores and leave memory to the default.

use allot_engine::rules::{Field, Kind};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "cores-without-mem",
    tpv_code: Some("T102"),
    about: "The tool sets `cores` but not `mem`. Default memory is usually so much for each core, so more cores \
        quietly bring more memory.",
    bad: "
tools:
  fold: {cores: 16}",
    good: "
tools:
  fold: {cores: 16, mem: 8}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for entity in analysis.rules.entries(Kind::Tool).values().map(|entry| &entry.entity) {
        if entity.filled(Field::Cores).is_some()
            && entity.number(Field::Cores) != Some(0.0)
            && entity[Field::Mem].is_none()
        {
            report.hint(
                entity.span,
                "this tool sets `cores` but not `mem`",
                "set `mem` too, unless the default suits it",
            );
        }
    }
}
