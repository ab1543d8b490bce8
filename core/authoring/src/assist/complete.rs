//! What may be typed at the cursor.

use allot_base::prelude::*;
use allot_base::source::Place;
use serde::Serialize;

use super::assistant::{Assistant, Cursor};
use super::words::{Choice, Word, WordKind};

const MOST_ITEMS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Completions {
    pub kind: WordKind,
    /// The word that an item takes the place of.
    pub place: Place,
    /// Those that start with what is typed, and then those with a later part that does.
    pub items: Vec<Completion>,
    /// False if they should be shown only when they are asked for, as when the word is whole already.
    pub is_helpful: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Completion {
    pub label: String,
    /// What to write.
    pub text: String,
    /// The heading of its documentation. Here and in `about`, code is in backticks.
    pub title: String,
    pub about: String,
}

impl Assistant<'_> {
    pub fn complete(&self, cursor: &Cursor) -> Completions {
        let Choice { kind, mut words, before, after } = self.choice(cursor);
        let ((left, right), typed) = (cursor.line(), before.replace("?.", "."));
        // Any word is a tag as soon as it is typed.
        words.retain(|word| kind != WordKind::Tag || word.name.strip_prefix(&typed) != Some(after));
        let (mark, has_colon) = (
            &left[..left.len() - before.len()],
            right[after.len()..].trim_start_matches([' ', '"', '\'']).starts_with(':'),
        );
        let is_wanted = match kind {
            WordKind::Parameter | WordKind::Option => true,
            WordKind::Key | WordKind::Name | WordKind::Tool if before.is_empty() => false,
            _ if before.is_empty() => mark.ends_with(": "),
            _ => !before.starts_with(|first: char| first.is_ascii_digit()),
        };
        let is_helpful = is_wanted && words.iter().all(|word| word.name.strip_prefix(&typed) != Some(after));
        let rank = |word: &Word| match word.name.strip_prefix(&typed) {
            Some(rest) => Some(u8::from(kind == WordKind::Name && rest.contains('.'))),
            None => word
                .name
                .match_indices(['.', '_', '-', '/'])
                .any(|(at, _)| word.name[at + 1..].starts_with(&typed))
                .then_some(1),
        };
        let (first, later): (Vec<_>, Vec<_>) =
            words.into_iter().filter_map(|word| Some((rank(&word)?, word))).partition(|(rank, _)| *rank == 0);
        let item = |(_, Word { name, title, about, colon }): (u8, Word)| {
            let space = if kind != WordKind::Name && mark.ends_with(':') { " " } else { "" };
            let own = name.strip_prefix(&typed).map_or_else(|| name.clone(), |rest| [before, rest].concat());
            Completion { text: [space, &own, if has_colon { "" } else { colon }].concat(), label: name, title, about }
        };
        let items = first.into_iter().chain(later).take(MOST_ITEMS).map(item).collect();
        Completions { kind, place: cursor.place(before.len(), after.len()), items, is_helpful }
    }
}
