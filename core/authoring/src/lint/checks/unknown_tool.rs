//! Keys that miss a tool of the sample jobs by a little.

use allot_base::prelude::*;
use allot_base::source::edit_distance;
use allot_engine::rules::Kind;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "unknown-tool",
    about: "No sample job has a tool that this key matches, but one has a tool that it was probably meant for: the \
        same name from another owner or repository, or nearly the same id.",
    bad: "
tools:
  shed.example.org/repos/acme/fold/fold_plot/.*: {mem: 32}",
    good: "
tools:
  shed.example.org/repos/acme/fold_plot/fold_plot/.*: {mem: 32}",
    jobs: r#"
{"tool": "shed.example.org/repos/acme/fold_plot/fold_plot/1.0"}"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let (ids, mut used, mut orphans) = (analysis.sampled(Kind::Tool), OrderedMap::<&str, ()>::default(), Vec::new());
    for id in &ids {
        let entries = analysis.matching(Kind::Tool, id);
        used.extend(entries.iter().map(|entry| (entry.key.as_str(), ())));
        // A tool that an entry names already is not the one that another entry missed.
        if !entries.iter().any(|entry| entry.key.contains(split(id).1)) {
            orphans.push(id.as_str());
        }
    }
    let unused = analysis
        .merged_of(Kind::Tool)
        .filter(|it| !used.contains_key(it.key.as_str()) && !analysis.is_default(Kind::Tool, &it.key));
    for entry in unused {
        let Some(Some(example)) = analysis.examples.get(&(Kind::Tool, entry.key.clone())) else { continue };
        if let Some(id) = orphans.iter().find(|id| is_near(example, id)) {
            let (home, name) = split(id);
            let meant = if home.is_empty() { name.into() } else { format!("{home}/{name}/.*") };
            report.warning(
                entry.entity.span,
                "this key matches no tool of the sample jobs",
                format!("did you mean `{meant}`?"),
            );
        }
    }
}

/// The repository and the tool's own name. A built-in tool has only the name.
fn split(id: &str) -> (&str, &str) {
    let slashes = id.match_indices('/').map(|(at, _)| at).chain([id.len()]);
    match slashes.take(5).collect::<Vec<_>>()[..] {
        [_, _, _, home, name] => (&id[..home], &id[home + 1..name]),
        _ => ("", id),
    }
}

fn is_near(example: &str, id: &str) -> bool {
    const LONGEST: usize = 300;
    let ((own_home, own_name), (home, name)) = (split(example), split(id));
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    if own_name == name {
        return own_home != home;
    }
    // With one part left out, the key's `.*` stands where the name should.
    if example.matches('/').count() == 4 && id.matches('/').count() == 5 {
        return own_home.ends_with(name)
            && own_home.rsplit_once('/').map(|it| it.0) == home.rsplit_once('/').map(|it| it.0)
            && own_home != home;
    }
    own_home == home
        && (5..LONGEST).contains(&name.len())
        && own_name.len().abs_diff(name.len()) <= 1
        && digits(own_name) == digits(name)
        && edit_distance(own_name, name) <= 1
}
