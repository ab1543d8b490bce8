//! Applies the safe fixes. Each replaces a few bytes, so comments and layout stay as they were.

use core::ops::Range;

use serde::Serialize;

use super::{Options, lint};
use crate::prelude::*;
use crate::source::{Diagnostic, SourceFile};

/// One fix can bring another to light.
const MOST_ROUNDS: usize = 10;

/// A file that fixes have changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fixed {
    pub name: Str,
    pub text: String,
    pub fixes: usize,
}

/// The files that have something to fix. A template gets one round, since it has to be rendered again.
pub fn fix(mut files: Vec<SourceFile>, options: &Options) -> Vec<Fixed> {
    let mut fixed = OrderedMap::<usize, Fixed>::default();
    let mut found = lint(files.clone(), options);
    for _ in 0..MOST_ROUNDS {
        let (mut changed, mut next) = (Vec::new(), files.clone());
        for (index, file) in
            files.iter().enumerate().filter(|(index, file)| !(file.is_template() && fixed.contains_key(index)))
        {
            let Some((text, fixes)) = apply(file, &found) else { continue };
            if !file.is_template() {
                next[index] = SourceFile::new(file.name.clone(), &text);
            }
            changed.push((index, Fixed { name: file.name.clone(), text, fixes }));
        }
        if changed.is_empty() {
            break;
        }
        let after = lint(next.clone(), options);
        let broken = |found: &[Diagnostic]| {
            found.iter().filter(|it| matches!(&*it.code, "yaml-syntax" | "duplicate-key")).count()
        };
        if broken(&after) > broken(&found) {
            break;
        }
        for (index, file) in changed {
            let fixes = file.fixes + fixed.get(&index).map_or(0, |earlier| earlier.fixes);
            fixed.insert(index, Fixed { fixes, ..file });
        }
        (files, found) = (next, after);
    }
    fixed.into_values().collect()
}

/// The file's text with each fix that overlaps no earlier one, and how many those were.
fn apply(file: &SourceFile, found: &[Diagnostic]) -> Option<(String, usize)> {
    let (mut edits, mut fixes) = (Vec::<(Range<usize>, &str)>::new(), 0);
    for fix in found.iter().filter(|it| it.place.file == file.name).filter_map(|it| it.fix.as_ref()) {
        let located = fix.edits.iter().map(|edit| {
            let place = &edit.place;
            let bytes =
                file.written_offset(place.line, place.column)..file.written_offset(place.end_line, place.end_column);
            (bytes, edit.text.as_str())
        });
        let before = edits.len();
        edits.extend(located);
        if edits[before.saturating_sub(1)..].windows(2).all(|pair| pair[0].0.end <= pair[1].0.start) {
            fixes += 1;
        } else {
            edits.truncate(before);
        }
    }
    let (mut text, mut copied) = (String::new(), 0);
    for (bytes, replacement) in edits {
        text.extend([file.written().get(copied..bytes.start)?, replacement]);
        copied = bytes.end;
    }
    (fixes > 0).then(|| (text + &file.written()[copied..], fixes))
}
