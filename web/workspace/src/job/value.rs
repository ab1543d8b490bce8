//! Between what a field shows and the YAML that stands for it.

use allot_core::data::Data;
use allot_core::source::SourceFile;
use allot_core::source::yaml::{self, Style, plain_meaning};

/// YAML for this text, in quotes only where it needs them.
pub fn spell_text(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_alphanumeric() || "_/$".contains(first))
        && !text.ends_with(' ')
        && text.chars().all(|mark| mark.is_alphanumeric() || " _-./+@$=".contains(mark))
        && means_text(text);
    if is_plain { text.to_owned() } else { Data::from(text).to_string() }
}

fn means_text(plain: &str) -> bool {
    plain_meaning(plain).is_some_and(|meaning| meaning.as_str().is_some())
}

/// YAML for what was typed: a number, `true`, `null`, or anything in quotes or brackets is kept, and the rest is text.
pub fn spell_value(typed: &str) -> Result<String, String> {
    let typed = typed.trim();
    if typed.starts_with(['[', '{', '"', '\'']) {
        let node = yaml::parse(&SourceFile::new("", typed), 0).ok().flatten();
        let is_whole = node.is_some_and(|node| node.style != Style::Block && node.span.bytes() == (0..typed.len()));
        let refusal = "close its quotes or brackets; or if it is text, put all of it in quotes";
        return if is_whole { Ok(typed.to_owned()) } else { Err(refusal.into()) };
    }
    let is_text = typed.is_empty() || plain_meaning(typed).is_none_or(|meaning| meaning.as_str().is_some());
    Ok(if is_text { spell_text(typed) } else { typed.to_owned() })
}

/// One line that [`spell_value`] reads back as the same value.
pub fn show_value(value: &Data) -> String {
    let is_bare = |text: &&str| {
        *text == text.trim() && !text.starts_with(['[', '{', '"', '\'']) && !text.contains(char::is_control)
    };
    match value.as_str().filter(is_bare) {
        Some(text) if text.is_empty() || means_text(text) => text.to_owned(),
        _ => yaml::flow(value),
    }
}

/// Names with commas between them. One that holds a comma is in double quotes.
pub fn show_names(names: &[String]) -> String {
    let shown = names.iter().map(|name| {
        let needs_quotes =
            name.is_empty() || name != name.trim() || name.starts_with('"') || name.contains([',', '\n']);
        if needs_quotes { Data::from(name.as_str()).to_string() } else { name.clone() }
    });
    shown.collect::<Vec<_>>().join(", ")
}

pub fn read_names(typed: &str) -> Result<Vec<String>, String> {
    let (mut names, mut rest) = (Vec::new(), typed);
    loop {
        rest = rest.trim_start_matches(|mark: char| mark == ',' || mark.is_whitespace());
        if rest.starts_with('"') {
            let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
            names.push(quoted.next().and_then(Result::ok).ok_or("a name's quotes are not closed")?);
            rest = &rest[quoted.byte_offset()..];
        } else if rest.is_empty() {
            return Ok(names);
        } else {
            let (name, after) = rest.split_once(',').unwrap_or((rest, ""));
            names.push(name.trim().to_owned());
            rest = after;
        }
    }
}
