//! The files that the editor has open, and how it names files and places in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use allot_core::limits;
use allot_core::source::Place;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::files;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: i64,
    pub text: String,
}

#[derive(Default)]
pub struct Documents(pub BTreeMap<PathBuf, Document>);

/// Nothing for a buffer that is no file, such as an old revision of one.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(path[usize::from(has_drive)..].into())
}

impl Documents {
    pub fn uri(&self, path: &Path) -> String {
        let spelled = || {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
        };
        self.0.get(path).map_or_else(spelled, |document| document.uri.clone())
    }

    /// What the editor has, saved or not, or else what the disk has.
    pub fn text(&self, path: &Path) -> Outcome<String> {
        match self.0.get(path) {
            Some(document) => Ok(document.text.trim_start_matches('\u{feff}').to_owned()),
            None => files::read_text(&path.to_string_lossy(), limits::RULE_BYTES),
        }
    }

    pub fn lines(&self, path: &Path) -> Lines {
        Lines(self.text(path).unwrap_or_default().lines().map(str::to_owned).collect())
    }
}

/// The protocol counts lines from 0 and columns in UTF-16 units. The core counts from 1, in characters.
pub struct Lines(Vec<String>);

impl Lines {
    fn characters(&self, line: usize) -> std::str::Chars<'_> {
        self.0.get(line).map_or("", String::as_str).chars()
    }

    pub fn position(&self, line: u32, column: u32) -> Value {
        let line = line.saturating_sub(1) as usize;
        let before = self.characters(line).take(column.saturating_sub(1) as usize);
        json!({ "line": line, "character": before.map(char::len_utf16).sum::<usize>() })
    }

    pub fn range(&self, place: &Place) -> Value {
        json!({ "start": self.position(place.line, place.column), "end": self.position(place.end_line, place.end_column) })
    }

    pub fn line_and_column(&self, position: &Value) -> Option<(u32, u32)> {
        let (line, mut units) = (u32::try_from(position["line"].as_u64()?).ok()?, position["character"].as_u64()?);
        let before = self.characters(line as usize).map_while(|character| {
            units = units.checked_sub(character.len_utf16() as u64)?;
            Some(())
        });
        Some((line.checked_add(1)?, before.count() as u32 + 1))
    }
}
