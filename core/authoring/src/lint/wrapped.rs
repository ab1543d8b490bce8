//! Rules that stand inside another kind of file, such as a Helm chart's values.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_base::source::yaml::Node;
use allot_engine::rules::Kind;

use super::analysis::Analysis;

/// Whether the value has a key that entries take.
pub(super) fn is_entry(value: &Node) -> bool {
    Kind::Destination.keys().any(|key| value.get(key).is_some())
}

/// Says where the rules are, in a file that has none of its own but holds some further in.
pub(super) fn wrapped_rules(analysis: &Analysis, document: &Node) -> Option<String> {
    if Kind::SECTIONS.iter().any(|kind| document.get(kind.section()).is_some()) {
        return None;
    }
    let mut found = Vec::new();
    find_rules("", document, &mut found);
    let place =
        |(path, span): &(String, Span)| format!("`{path}` (line {})", analysis.rules.sources().place(*span).line);
    let places = found.iter().map(place).collect::<Vec<_>>().join(", ");
    let way = match &found.first()?.0 {
        path if path.contains("jobs.rules") => "these are a Helm chart's values; save those as files, and lint them",
        path if path.contains("tpv_config") => "this is a job configuration; give it with `--job-conf`",
        _ => "save them as a file of their own, and lint that",
    };
    Some(format!("the rules are further in, at {places}, and were not checked: {way}"))
}

fn find_rules(path: &str, mapping: &Node, found: &mut Vec<(String, Span)>) {
    const SECTIONS: [&str; 4] = ["tools", "destinations", "users", "roles"];
    let holds_rules = |node: &Node| {
        let entries = SECTIONS.iter().filter_map(|section| node.get(section)?.as_map()).flatten();
        let is_section = |line: &str| line.trim_end().strip_suffix(':').is_some_and(|key| SECTIONS.contains(&key));
        entries.into_iter().any(|(_, entry)| is_entry(entry))
            || node.as_str().is_some_and(|text| text.lines().any(is_section))
    };
    for (key, value) in mapping.as_map().unwrap_or_default() {
        let path = if path.is_empty() { key.key_text().to_string() } else { format!("{path}.{}", key.key_text()) };
        let items = value.as_list().unwrap_or(core::slice::from_ref(value));
        if items.iter().any(holds_rules) {
            found.push((path, key.span));
        } else {
            items.iter().for_each(|item| find_rules(&path, item, found));
        }
    }
}
