//! A `*` in a key that was meant as in a shell.

use allot_base::prelude::*;
use allot_lang::pattern::{self, Kind as Part};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "glob-pattern",
    about: "In a regular expression `*` repeats the character before it. At the end of a key, `fold/*` matches \
        `fold_plot/1.0` too. In the middle, `repos/*/fold` matches no owner at all.",
    bad: "
tools:
  .*/repos/acme/fold/fold/*: {mem: 64}",
    good: "
tools:
  .*/repos/acme/fold/fold/.*: {mem: 64}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let has_bare_star =
        |key: &str| key.match_indices('*').any(|(at, _)| !key[..at].ends_with('.') || key[..at].ends_with("\\."));
    for definition in analysis.patterns().filter(|definition| has_bare_star(&definition.key)) {
        let (key, span) = (&definition.key, definition.key_node.span);
        let Ok(parsed) = pattern::parse(key, 0) else { continue };
        for (index, part) in parsed.nodes.iter().enumerate() {
            let Part::Repeat { least: 0, most: None, body, .. } = &part.kind else { continue };
            let (Part::Literal(letter), (before, after)) = (&body.kind, key.split_at(part.range.end)) else { continue };
            let Some(before) = before.strip_suffix('*') else { continue };
            let help = format!("write `{before}.*{after}`");
            if parsed.nodes.get(index + 1).is_some_and(|next| !next.is_wildcard()) {
                report.warning(span, format!("`{letter}*` means any number of `{letter}`, not any text"), help);
            } else {
                let stem = key[..part.range.start].rsplit('/').next().unwrap_or_default();
                report.hint(
                    span,
                    format!("`{letter}*` also matches no `{letter}`, so this takes in all that starts with `{stem}`"),
                    help,
                );
            }
        }
    }
}
