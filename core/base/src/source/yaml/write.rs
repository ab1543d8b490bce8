//! Writes plain data as YAML.

use super::scalar::plain_meaning;
use crate::data::Data;
use crate::prelude::*;

/// A mapping's entries, each after a newline. What is short stays on its key's line.
pub fn block(mapping: &Data, indent: usize) -> String {
    const WIDTH: usize = 100;
    let entry = |(key, value): &(Str, Data)| {
        let (head, short) = (format!("\n{}{}:", " ".repeat(indent), flow(&Data::Str(key.clone()))), flow(value));
        let is_long = head.len() + short.len() > WIDTH && value.as_map().is_some_and(|entries| !entries.is_empty());
        if is_long { head + block(value, indent + 2).as_str() } else { format!("{head} {short}") }
    };
    mapping.as_map().unwrap_or_default().iter().map(entry).collect()
}

/// YAML on one line.
pub fn flow(data: &Data) -> String {
    let is_plain = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic() || "_/$".contains(first))
            && !text.ends_with(' ')
            && text.chars().all(|character| character.is_ascii_alphanumeric() || " _-./+@$=".contains(character))
            && plain_meaning(text).is_some_and(|meaning| meaning.as_str().is_some())
    };
    match data {
        Data::Str(text) if is_plain(text) => text.to_string(),
        Data::List(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Data::Map(entries) => {
            let entry = |(key, value): &(Str, Data)| format!("{}: {}", flow(&Data::Str(key.clone())), flow(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
