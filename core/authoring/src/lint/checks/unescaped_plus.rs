//! A `+` in a key that was meant literally.

use allot_base::prelude::*;
use allot_base::source::{Problem, Severity, Span};
use allot_engine::rules::Definition;
use allot_lang::pattern::{self, Kind as Part};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "unescaped-plus",
    about: "Keys are regular expressions, in which `+` repeats the character before it. So a version such as \
        `2.4+galaxy1`, or an address such as `ann+lab@example.org`, does not match itself.",
    bad: "
tools:
  .*/fold/2.4+galaxy1: {mem: 64}",
    good: r"
tools:
  .*/fold/2.4\+galaxy1: {mem: 64}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for definition in analysis.patterns().filter(|definition| definition.key.contains('+')) {
        let (key, span) = (&definition.key, definition.key_node.span);
        let Ok(parsed) = pattern::parse(key, 0) else { continue };
        let is_literal_plus = |part: &&pattern::Node| {
            let Part::Repeat { least: 1, most: None, body, .. } = &part.kind else { return false };
            let (is_plus, after) = (key[..part.range.end].ends_with('+'), &key[part.range.end..]);
            is_plus
                && match body.kind {
                    Part::Literal(letter) => letter.is_alphanumeric() && !after.is_empty() && !after.starts_with('$'),
                    Part::Set { .. } | Part::Group(..) => after.starts_with("galaxy"),
                    _ => false,
                }
        };
        let Some(at) = parsed.nodes.iter().find(is_literal_plus).map(|part| part.range.end - 1) else { continue };
        let escaped = format!("{}\\{}", &key[..at], &key[at..]);
        let message = "`+` repeats the character before it, so this key never matches a `+`";
        let problem = report.problem(Severity::Warning, span, message, format!("write `{escaped}`"));
        let is_address = key[at..].contains('@') && !key.contains(['*', '(', '[', '|']);
        let is_version = key[..at].ends_with(|last: char| last.is_ascii_digit()) && key[at..].starts_with("+galaxy");
        // An abstract entry refuses the jobs that it matches, and two keys that become one are merged.
        let entries = analysis.rules.entries(definition.entity.kind);
        let is_sure = (is_address || is_version)
            && entries.get(key).is_some_and(|entry| !entry.entity.is_abstract)
            && !analysis.is_default(definition.entity.kind, key)
            && !entries.contains_key(escaped.as_str());
        let edits = mentions(analysis, definition).map(|span| Some((span, respelt(analysis, span, key, &escaped)?)));
        let fix = edits.collect::<Option<Vec<_>>>().map(|edits| ("escape the `+`".into(), edits));
        report.add(Problem { fix, ..problem.guess_unless(is_sure) });
    }
}

/// The entry's key in every file, and each `inherits` that names it.
fn mentions<'a>(analysis: &'a Analysis, entry: &'a Definition) -> impl Iterator<Item = Span> + 'a {
    let section = analysis.rules.definitions().filter(|other| other.entity.kind == entry.entity.kind);
    let names = section.flat_map(|other| [Some(&other.key_node), other.body.get("inherits")]).flatten();
    let spans = names.filter(|name| name.as_str() == Some(&entry.key)).map(|name| (name.span, ()));
    spans.collect::<OrderedMap<_, _>>().into_keys()
}

fn respelt(analysis: &Analysis, span: Span, old: &str, new: &str) -> Option<String> {
    match analysis.rules.sources().text(span) {
        written if written.starts_with(['"', '\'']) => Some(format!("'{}'", new.replace('\'', "''"))),
        written => (written.trim_end() == old).then(|| written.replacen(old, new, 1)),
    }
}
