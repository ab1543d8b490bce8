//! What the key of a tool entry spells out of an id, before its pattern begins.

use allot_base::prelude::*;

pub(crate) struct Key {
    /// The text that every id that it matches starts with, if a `.` stands for itself.
    pub start: String,
    /// Whether nothing but the version is left open.
    is_whole: bool,
    /// Whether it may tell one version of a tool from another.
    pub minds_version: bool,
}

impl Key {
    pub fn read(key: &str) -> Self {
        let (mut start, mut rest) = (String::new(), key.strip_prefix('^').unwrap_or(key));
        // A branch may start in any way.
        while !key.contains('|') {
            let mut characters = rest.chars();
            let character = match characters.next() {
                Some('\\') => characters.next().filter(|it| !it.is_alphanumeric()),
                other => other.filter(|it| !"$*+?{[()".contains(*it)),
            };
            let Some(character) = character.filter(|_| !characters.as_str().starts_with(['*', '+', '?', '{'])) else {
                break;
            };
            start.push(character);
            rest = characters.as_str();
        }
        let plain = key.replace("[^/]", "");
        let last = plain.rsplit('/').next().unwrap_or_default();
        let has_version = plain.matches('/').count() >= 5 || (plain.starts_with(".*") && plain.contains('/'));
        let minds_version = has_version && !["", "*", ".*", ".+", ".*$"].contains(&last);
        Self { start, is_whole: ["", "$", "/*"].contains(&rest), minds_version }
    }

    /// `HOST/repos/OWNER/REPOSITORY`, or whatever stands in its place.
    pub fn repository(&self) -> Option<&str> {
        self.start.match_indices('/').nth(3).map(|(end, _)| &self.start[..end])
    }

    /// The short id of the one tool that it is for.
    pub fn name(&self) -> Option<&str> {
        let parts: Vec<&str> = self.start.splitn(6, '/').collect();
        match parts[..] {
            [_, _, _, _, name, _] => Some(name),
            [name] | [_, _, _, _, name] if self.is_whole => Some(name),
            _ => None,
        }
        .filter(|name| !name.is_empty())
    }
}
