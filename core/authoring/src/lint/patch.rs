//! Puts fixes into the text. Each replaces a few bytes, so comments and layout stay as they were.

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Edit, Place, SourceFile, Sources};

fn edits(found: &Diagnostic) -> &[Edit] {
    found.fix.as_ref().map_or(&[], |fix| &fix.edits)
}

/// The findings whose fix touches no text that an earlier one does.
pub(super) fn without_overlaps<'a>(found: impl Iterator<Item = &'a Diagnostic>) -> Vec<&'a Diagnostic> {
    let overlap = |one: &Place, other: &Place| {
        (one.line, one.column) <= (other.end_line, other.end_column)
            && (other.line, other.column) <= (one.end_line, one.end_column)
            && one.file == other.file
    };
    let (mut chosen, mut taken) = (Vec::new(), Vec::<&Place>::new());
    for found in found {
        if !edits(found).iter().any(|edit| taken.iter().any(|place| overlap(place, &edit.place))) {
            taken.extend(edits(found).iter().map(|edit| &edit.place));
            chosen.push(found);
        }
    }
    chosen
}

/// Every file, with the fixes of findings that do not overlap.
pub(super) fn patched(sources: &Sources, found: &[&Diagnostic]) -> Option<Vec<SourceFile>> {
    let patch = |file: &SourceFile| {
        let mut own: Vec<&Edit> =
            found.iter().flat_map(|found| edits(found)).filter(|edit| edit.place.file == file.name).collect();
        if own.is_empty() {
            return Some(file.clone());
        }
        own.sort_by_key(|edit| &edit.place);
        own.dedup();
        let (mut text, mut copied) = (String::new(), 0);
        for Edit { place, text: replacement } in own {
            text.extend([file.written().get(copied..file.written_offset(place.line, place.column))?, replacement]);
            copied = file.written_offset(place.end_line, place.end_column);
        }
        text += &file.written()[copied..];
        if file.is_template() { with_template(file, &text) } else { Some(SourceFile::new(file.name.clone(), &text)) }
    };
    sources.0.iter().map(patch).collect()
}

/// What the template gives once it has this text. Only lines that it copies, as often as it does, may have changed.
fn with_template(file: &SourceFile, template: &str) -> Option<SourceFile> {
    let (old, new): (Vec<&str>, Vec<&str>) = (file.written().lines().collect(), template.lines().collect());
    let (mut rendered, mut origins, mut start) = (String::new(), Vec::new(), 0);
    for line in file.text().split_inclusive('\n') {
        let origin = file.place(start..start).line - 1;
        match old.get(origin as usize).zip(new.get(origin as usize)).filter(|(old, new)| old != new) {
            Some((old, new)) => rendered.extend([*new, line.strip_prefix(old).filter(|end| end.trim().is_empty())?]),
            None => rendered.push_str(line),
        }
        origins.push(origin);
        start += line.len();
    }
    (old.len() == new.len()).then(|| SourceFile::rendered(file.name.clone(), template, &rendered, origins))
}
