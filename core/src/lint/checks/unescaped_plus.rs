//! A `+` in a key that was meant literally.

use crate::lint::subject::Subject;
use crate::lint::{Check, Report};
use crate::pattern::{self, Kind as Part};
use crate::prelude::*;
use crate::source::Severity;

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

fn run(subject: &Subject, report: &mut Report) {
    for definition in subject.patterns().filter(|definition| definition.key.contains('+')) {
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
        let written = match subject.rules.sources().text(span).chars().next() {
            Some('"' | '\'') => format!("'{}'", escaped.replace('\'', "''")),
            _ => escaped,
        };
        report.add(problem.fix("escape the `+`", span, written));
    }
}
