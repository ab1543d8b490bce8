//! Context variables that nothing reads, beside one that is read.

use allot_base::prelude::*;
use allot_base::source::{edit_distance, nearest};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "misspelt-context",
    about: "No code reads this `context` variable, but some reads one of nearly the same name, which keeps its other \
        value.",
    bad: r#"
global:
  context: {partition: main}
tools:
  fold:
    context: {partiton: long}
    params: {queue: "{partition}"}"#,
    good: r#"
global:
  context: {partition: main}
tools:
  fold:
    context: {partition: long}
    params: {queue: "{partition}"}"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let mut read = OrderedMap::<&str, ()>::default();
    for block in &analysis.blocks {
        read.extend(block.reads().iter().map(|read| (read.name.as_str(), ())));
        if block.code.text.contains("context") || block.code.text.contains("locals") {
            read.extend(block.expressions().into_iter().filter_map(|found| Some((found.as_str()?, ()))));
        }
    }
    let written: Vec<_> =
        analysis.stanzas.iter().flat_map(|stanza| stanza.pairs("context")).map(|(key, _)| key).collect();
    let global = analysis.rules.globals().context.entries().iter().map(|(name, _)| &**name);
    let defined = written.iter().filter_map(|key| key.as_str()).chain(global);
    let used: OrderedMap<&str, ()> = defined.filter(|name| read.contains_key(name)).map(|name| (name, ())).collect();
    for key in written {
        let Some(name) = key.as_str().filter(|name| !read.contains_key(name) && name.len() > 3) else { continue };
        if let Some(meant) = nearest(name, used.keys().copied()).filter(|meant| edit_distance(name, meant) <= 2) {
            report.warning(
                key.span,
                format!("no code reads the variable `{name}`"),
                format!("did you mean `{meant}`?"),
            );
        }
    }
}
