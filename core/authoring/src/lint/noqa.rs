//! Silencing findings, with `--ignore` and `# noqa`.

use core::ops::RangeInclusive;

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Sources};

use super::check::Check;

/// One `# noqa` comment.
pub(crate) struct Comment<'a> {
    /// Empty for a bare one, which silences everything.
    pub codes: Vec<&'a str>,
    pub lines: RangeInclusive<u32>,
}

/// What follows `# noqa`, if the line has it.
pub(crate) fn after_noqa(line: &str) -> Option<&str> {
    line.split('#').skip(1).find_map(|comment| comment.trim_start().strip_prefix("noqa"))
}

/// A comment at the end of a line covers that line and what is indented under it. One on a line of its own covers the
/// entry or rule whose body it opens, and else the next line in the same way.
pub(crate) fn comments<'a>(checks: &[&Check], text: &'a str) -> Vec<Comment<'a>> {
    if !text.contains("noqa") {
        return Vec::new();
    }
    let lines: Vec<&str> = text.lines().collect();
    let has_content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let content: Vec<usize> = (0..lines.len()).filter(|index| has_content(lines[*index])).collect();
    // A list may stand level with its key, so an item's dash counts as half a step in.
    let depth = |index: usize| {
        let rest = lines[index].trim_start();
        2 * (lines[index].len() - rest.len()) + usize::from(rest.starts_with('-'))
    };
    let covered = |index: usize| {
        let next = content.partition_point(|line| *line < index);
        let opens_body = |last: &usize| {
            lines[content[*last]].split(" #").next().is_some_and(|key| key.trim_end().ends_with(':'))
                && content.get(next).is_some_and(|it| depth(*it) > depth(content[*last]))
        };
        let head = next.checked_sub(1).filter(|last| !has_content(lines[index]) && opens_body(last)).unwrap_or(next);
        let first = *content.get(head)?;
        let after = content[head + 1..].iter().find(|line| depth(**line) <= depth(first));
        Some(first as u32 + 1..=after.map_or(u32::MAX, |after| *after as u32))
    };
    let found = lines.iter().enumerate().filter_map(|(index, line)| {
        let rest = after_noqa(line)?;
        let words = rest.trim_start_matches([':', ' ']).split(',').filter_map(|code| code.split_whitespace().next());
        let codes = words.filter(|code| rest.starts_with(':') || checks.iter().any(|check| check.answers_to(code)));
        Some(Comment { codes: codes.collect(), lines: covered(index)? })
    });
    found.collect()
}

pub(super) struct Silenced<'a> {
    checks: &'a [&'a Check],
    ignore: &'a [Str],
    /// By file.
    comments: Vec<Vec<Comment<'a>>>,
}

impl<'a> Silenced<'a> {
    pub fn new(checks: &'a [&'a Check], sources: &'a Sources, ignore: &'a [Str]) -> Self {
        Self { checks, ignore, comments: sources.0.iter().map(|file| comments(checks, file.written())).collect() }
    }

    pub fn covers(&self, file: u32, found: &Diagnostic) -> bool {
        let check = self.checks.iter().find(|check| check.code == found.code);
        let is_meant = |name: &str| name == found.code || check.is_some_and(|check| check.answers_to(name));
        let mut near =
            self.comments.get(file as usize).into_iter().flatten().filter(|it| it.lines.contains(&found.place.line));
        self.ignore.iter().any(|name| is_meant(name))
            || near.any(|comment| comment.codes.is_empty() || comment.codes.iter().any(|code| is_meant(code)))
    }
}
