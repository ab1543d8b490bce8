//! One search over all the files.

use allot_core::source::Place;

use crate::document::Id;
use crate::workspace::Workspace;

/// No more matches than this are looked for.
pub const MOST: usize = 1000;
/// How many characters of a long line are shown on each side of a match.
const BEFORE: usize = 24;
const AFTER: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub place: Place,
    /// What is before it on its line, the match itself, and what is after it.
    pub excerpt: [String; 3],
}

/// Each place that has `wanted`, in any letter case, from the file `first` on and round to the one before it.
pub fn find(workspace: &Workspace, wanted: &str, first: Id) -> Vec<Match> {
    let (wanted, mut found) = (folded(wanted), Vec::new());
    let length = wanted.chars().count();
    let (before, rest) =
        workspace.files.split_at(workspace.files.iter().position(|file| file.id == first).unwrap_or(0));
    for file in rest.iter().chain(before).filter(|_| length > 0) {
        let text = file.text.replace("\r\n", "\n");
        for (line, written) in (1..).zip(text.split(['\n', '\r'])) {
            let lowered = folded(written);
            for (at, _) in lowered.match_indices(&wanted) {
                let start = lowered[..at].chars().count();
                let part = |from: usize, count: usize| written.chars().skip(from).take(count).collect::<String>();
                let before = part(start.saturating_sub(BEFORE), start.min(BEFORE)).trim_start().to_owned();
                let (column, end_column) = (start as u32 + 1, (start + length) as u32 + 1);
                let place = Place { file: file.name.to_string(), line, column, end_line: line, end_column };
                found.push(Match { place, excerpt: [before, part(start, length), part(start + length, AFTER)] });
                if found.len() == MOST {
                    return found;
                }
            }
        }
    }
    found
}

/// In lower case, with one character for each that it had, so that columns stay true.
fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().map(|character| character.to_lowercase().next().unwrap_or(character)).collect()
}
