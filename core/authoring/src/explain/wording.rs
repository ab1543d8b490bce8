//! Values and messages, made fit to show in a terminal.

use allot_base::data::Data;
use allot_base::prelude::*;

/// On one line, with nothing that could drive a terminal, and no longer than `most` characters.
pub(super) fn one_line(text: &str, most: usize) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "\u{fffd}");
    if line.chars().count() > most {
        line = line.chars().take(most.saturating_sub(3)).chain("...".chars()).collect();
    }
    line
}

/// Text as itself, and anything else as JSON.
pub(super) fn plain(data: &Data) -> String {
    data.as_str().map_or_else(|| data.to_string(), String::from)
}
