//! Keys that also match longer names.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Kind};

use crate::lint::analysis::{Analysis, PATTERN_KINDS};
use crate::lint::check::{Check, Report, warning_if};

pub const CHECK: Check = Check {
    code: "prefix-match",
    about: "A key only has to match the start of a tool id, role or email. So `sniff2` also applies to `sniff2000`, \
        and `ann@example.org` to `ann@example.org.net`, which anyone may own.",
    bad: "
tools:
  sniff2: {gpus: 1}
  sniff2000: {mem: 2}",
    good: "
tools:
  sniff2$: {gpus: 1}
  sniff2000: {mem: 2}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for kind in PATTERN_KINDS {
        let entries = analysis.rules.entries(kind);
        let keyed = analysis.examples.iter().filter(|((of, key), _)| *of == kind && !entries[key].entity.is_abstract);
        let keyed = keyed.filter_map(|((_, key), example)| Some((example.as_deref()?, Some(entries[key].entity.span))));
        let sampled = analysis.sampled(kind);
        for (longer, written_at) in keyed.chain(sampled.iter().map(|text| (text.as_str(), None))) {
            for entry in analysis.matching(kind, longer) {
                let (key, span) = (&entry.key, entry.entity.span);
                let Some(Some(own)) = analysis.examples.get(&(kind, key.clone())) else { continue };
                if is_closed_name(key) && !entry.entity.is_abstract && runs_on(own, longer) {
                    let source = written_at.map_or_else(|| "a sample job".into(), |other| analysis.line(other, span));
                    let message = format!("this key also matches `{longer}` ({source}), which gets its settings too");
                    report.say(
                        warning_if(kind == Kind::User && key.contains('@')),
                        span,
                        message,
                        format!("write `{key}$`"),
                    );
                }
            }
        }
    }
    // One finding a file is enough to make the point.
    let open = analysis.merged_of(Kind::User).filter(|entry| entry.key.contains('@') && is_closed_name(&entry.key));
    let mut by_file = OrderedMap::<u32, (&Entry, usize)>::default();
    open.for_each(|entry| by_file.entry(entry.entity.span.file).or_insert((entry, 0)).1 += 1);
    for (entry, count) in by_file.into_values() {
        let others = if count > 1 { format!(", as should {} more in this file", count - 1) } else { String::new() };
        let message = format!("this key also matches longer addresses, such as `{}.net`", entry.key.replace('\\', ""));
        report.hint(entry.entity.span, message, format!("it should end in `$`{others}"));
    }
}

/// Whether the key reads as one whole name.
fn is_closed_name(key: &str) -> bool {
    key.ends_with(char::is_alphanumeric) && !key.ends_with("\\Z") && !key.ends_with("\\b")
}

/// Whether `longer` is another name, rather than this one with a version or its build number after it.
fn runs_on(own: &str, longer: &str) -> bool {
    let is_version =
        own.rsplit_once('/').is_some_and(|(_, last)| last.starts_with(|first: char| first.is_ascii_digit()));
    longer.strip_prefix(own).and_then(|rest| rest.chars().next()).is_some_and(|next| match next {
        '/' => false,
        _ => !is_version || next.is_ascii_digit(),
    })
}
