//! Expectations that leave room: `{contains: ...}` and `{matches: ...}`.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::Node;
use allot_lang::pattern::Pattern;

const KEYS: [&str; 2] = ["contains", "matches"];

/// Whether this is a mapping of nothing but those two keys.
pub(super) fn is_matcher(expected: &Data) -> bool {
    expected
        .as_map()
        .is_some_and(|entries| !entries.is_empty() && entries.iter().all(|(key, _)| KEYS.contains(&&**key)))
}

pub(super) fn holds_matcher(expected: &Data) -> bool {
    let values = expected.as_map().unwrap_or_default().iter().map(|(_, value)| value);
    is_matcher(expected) || values.chain(expected.as_list().unwrap_or_default()).any(holds_matcher)
}

/// One value may stand for a list of one.
fn each(wanted: &Node) -> &[Node] {
    wanted.as_list().unwrap_or(core::slice::from_ref(wanted))
}

/// `is_item` tells whether an item of a list is the expected one.
pub(super) fn holds(matcher: &Node, actual: &Data, is_item: &dyn Fn(&Node, &Data) -> bool) -> bool {
    let text = |value: &Data| match value {
        Data::Null | Data::List(_) | Data::Map(_) => None,
        _ => Some(value.as_str().map_or_else(|| value.to_string(), String::from)),
    };
    let items = actual.as_list().unwrap_or(core::slice::from_ref(actual));
    let contains = |part: &Node| match actual.as_list() {
        Some(items) => items.iter().any(|item| is_item(part, item)),
        None => text(actual).is_some_and(|text| text.contains(&*part.key_text())),
    };
    let matches = |pattern: &Node| {
        let is_found =
            |text: String| Pattern::new(&pattern.key_text()).is_ok_and(|it| it.is_found_in(&text).unwrap_or(false));
        items.iter().filter_map(text).any(is_found)
    };
    matcher.get("contains").map_or(&[][..], each).iter().all(contains)
        && matcher.get("matches").map_or(&[][..], each).iter().all(matches)
}

/// Each part of the matchers in `expected` that could never fail or never hold, with what is wrong.
pub(super) fn faults<'a>(expected: &'a Node, found: &mut Vec<(&'a Node, String)>) {
    let entries = expected.as_map().unwrap_or_default();
    if !is_matcher(&expected.to_data()) {
        let values = entries.iter().map(|(_, value)| value).chain(expected.as_list().unwrap_or_default());
        return values.for_each(|value| faults(value, found));
    }
    for (key, wanted) in entries {
        if each(wanted).is_empty() || each(wanted).iter().any(|it| it.is_null() || it.as_str() == Some("")) {
            found.push((key, format!("an empty `{}` checks nothing", key.key_text())));
        } else if key.key_text() == "matches" {
            let invalid = each(wanted).iter().filter_map(|it| Some((it, Pattern::new(&it.key_text()).err()?)));
            found.extend(invalid.map(|(pattern, error)| (pattern, format!("the pattern is not valid: {error}"))));
        }
    }
}
