//! Slurm's lists of node names, such as `gpu[01-04,07],cpu1`.

use allot_base::prelude::*;

/// More names than any cluster has. A list is cut off here, so that a submitter's `--nodelist` cannot fill memory.
const MOST_NAMES: usize = 1 << 17;

pub fn expand(list: &str) -> Vec<String> {
    let mut is_in_brackets = false;
    let is_separator = |c: char| {
        is_in_brackets = c == '[' || (is_in_brackets && c != ']');
        (c == ',' || c == ' ') && !is_in_brackets
    };
    let patterns: Vec<&str> = list.split(is_separator).filter(|pattern| !pattern.is_empty()).collect();
    patterns.into_iter().flat_map(names).take(MOST_NAMES).collect()
}

fn names(pattern: &str) -> Vec<String> {
    let mut pieces = pattern.split('[');
    let mut names = vec![String::from(pieces.next().unwrap_or_default())];
    // Slurm's own names have no more than a few ranges.
    for piece in pieces.take(8) {
        let (ranges, rest) = piece.split_once(']').unwrap_or((piece, ""));
        let numbers: Vec<String> = ranges.split(',').flat_map(numbers).take(MOST_NAMES).collect();
        let longer = names.iter().flat_map(|name| numbers.iter().map(move |number| format!("{name}{number}{rest}")));
        names = longer.take(MOST_NAMES).collect();
    }
    names
}

fn numbers(range: &str) -> impl Iterator<Item = String> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let width = first.len().min(20);
    (first.parse::<u64>().unwrap_or(1)..=last.parse().unwrap_or(0)).map(move |number| format!("{number:0width$}"))
}
