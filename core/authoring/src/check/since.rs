//! Tells the findings that a change brings from those that were there before it, wherever their lines have moved.

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Severity, Sources};
use serde::Serialize;

/// More hints than this would bury the errors and warnings, so they are only counted.
const MOST_HINTS_SHOWN: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    pub new: Vec<Diagnostic>,
    /// How many errors and warnings were there before, and still are.
    pub remaining: usize,
    /// How many errors and warnings are gone.
    pub fixed: usize,
}

impl Findings {
    pub fn all_new(new: Vec<Diagnostic>) -> Self {
        Self { new, ..Self::default() }
    }

    /// Whether none of the new ones is an error or a warning.
    pub fn pass(&self) -> bool {
        self.new.iter().all(|found| found.severity == Severity::Hint)
    }

    /// The new ones that a report lists.
    pub fn shown(&self, wants_all_hints: bool) -> impl Iterator<Item = &Diagnostic> {
        let hints = self.new.iter().filter(|found| found.severity == Severity::Hint).count();
        let shows_hints = wants_all_hints || hints <= MOST_HINTS_SHOWN;
        self.new.iter().filter(move |found| found.severity > Severity::Hint || shows_hints)
    }

    /// Such as "1 new warning; 9 from before are not shown, and 1 is fixed".
    pub fn summary(&self, is_since: bool) -> String {
        let new = if is_since { "new " } else { "" };
        let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Hint, "hint")].map(
            |(severity, noun)| match self.new.iter().filter(|found| found.severity == severity).count() {
                0 => None,
                count => Some(format!("{count} {new}{noun}{}", if count == 1 { "" } else { "s" })),
            },
        );
        let counts: Vec<String> = counts.into_iter().flatten().collect();
        let mut text = if counts.is_empty() { format!("no {new}findings") } else { counts.join(", ") };
        for (count, words) in [(self.fixed, "fixed"), (self.remaining, "from before, not shown")] {
            text.extend((count > 0).then(|| format!("; {count} {words}")));
        }
        text
    }
}

/// What a finding keeps when the lines above it change.
struct Marks<'a> {
    found: &'a Diagnostic,
    /// The message, without line numbers.
    gist: String,
    /// The keys of the section and the entry that it stands in.
    entry: [&'a str; 2],
    line: &'a str,
}

impl<'a> Marks<'a> {
    fn of_all(findings: &'a [Diagnostic], sources: &'a Sources) -> Vec<Self> {
        let lines_of =
            |file: &'a allot_base::source::SourceFile| (file.name.as_str(), file.written().lines().collect());
        let files: OrderedMap<&str, Vec<&str>> = sources.0.iter().map(lines_of).collect();
        let marks = |found: &'a Diagnostic| {
            let lines = files.get(found.place.file.as_str()).and_then(|lines| lines.get(..found.place.line as usize));
            let lines = lines.unwrap_or_default();
            // A variable is reported where it is first used, which any edit may change.
            let entry = if found.code == "template-variable" { [""; 2] } else { entry_around(lines) };
            Self { found, gist: without_lines(&found.message), entry, line: lines.last().map_or("", |it| it.trim()) }
        };
        findings.iter().map(marks).collect()
    }
}

/// The two outermost keys above the last line, by indentation, which a template has too.
fn entry_around<'a>(lines: &[&'a str]) -> [&'a str; 2] {
    let (mut keys, mut depth) = ([""; 2], usize::MAX);
    for line in lines.iter().rev() {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if indent < depth && !content.is_empty() && !content.starts_with('#') && !content.starts_with("{%") {
            let key = content.split(" #").next().unwrap_or_default().split(": ").next().unwrap_or_default();
            (keys, depth) = ([key.trim_end().trim_end_matches(':'), keys[0]], indent);
        }
    }
    keys
}

/// Drops the number in `tools.yml:12` and in `line 12`.
fn without_lines(message: &str) -> String {
    let (mut gist, mut is_in_number) = (String::new(), false);
    for character in message.chars() {
        let follows_place = || gist.ends_with(':') || gist.ends_with("line ");
        is_in_number = character.is_ascii_digit() && (is_in_number || follows_place());
        gist.extend((!is_in_number).then_some(character));
    }
    gist
}

/// Each old finding excuses at most one new one, of the same code, in the same entry and no graver.
pub fn since(old: &[Diagnostic], old_sources: &Sources, new: &[Diagnostic], new_sources: &Sources) -> Findings {
    let (mut old, mut new) = (Marks::of_all(old, old_sources), Marks::of_all(new, new_sources));
    let grave = |marks: &[Marks]| marks.iter().filter(|it| it.found.severity > Severity::Hint).count();
    let grave_now = grave(&new);
    let tests: [fn(&Marks, &Marks) -> bool; 3] = [
        |old, new| old.gist == new.gist && old.line == new.line && old.found.place.file == new.found.place.file,
        // Its line was edited, or its entry went to another file.
        |old, new| old.gist == new.gist,
        // Its message names an example, which an edit elsewhere has changed.
        |old, new| {
            (old.line, old.found.place.column, &old.found.place.file)
                == (new.line, new.found.place.column, &new.found.place.file)
                && new.found.code != "template-variable"
        },
    ];
    for is_same in tests {
        new.retain(|new| {
            let may_be = |old: &Marks| {
                old.found.code == new.found.code && old.found.severity >= new.found.severity && old.entry == new.entry
            };
            old.iter().position(|old| may_be(old) && is_same(old, new)).map(|index| old.remove(index)).is_none()
        });
    }
    let (remaining, fixed) = (grave_now - grave(&new), grave(&old));
    Findings { new: new.into_iter().map(|marks| marks.found.clone()).collect(), remaining, fixed }
}
