//! Finds the name that a misspelt one was meant to be.

use crate::prelude::*;

/// The closest candidate, if any is close enough to be a likely slip.
pub fn nearest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 300;
    if written.len() > LONGEST {
        return None;
    }
    let allowed = (written.len() / 3).max(1);
    let close = candidates.into_iter().filter(|name| *name != written && name.len().abs_diff(written.len()) <= allowed);
    // Each letter that one has more of than the other takes an edit, which rules most candidates out cheaply.
    let own_letters = letters(written);
    let close = close.filter(|name| {
        let shared: usize =
            letters(name).iter().zip(own_letters).map(|(count, own)| usize::from(own.min(*count))).sum();
        name.len().max(written.len()) - shared <= allowed
    });
    let scored =
        close.map(|name| (if same_words(written, name) { 0 } else { distance_within(written, name, allowed) }, name));
    scored.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// "did you mean `x`?" for the closest candidate.
pub fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(written, candidates).map(|name| format!("did you mean `{name}`?"))
}

/// How often each letter is there. All other bytes count as one.
fn letters(text: &str) -> [u16; 32] {
    let mut counts = [0; 32];
    text.bytes().for_each(|byte| counts[if byte.is_ascii_alphabetic() { usize::from(byte % 32) } else { 0 }] += 1);
    counts
}

fn same_words(left: &str, right: &str) -> bool {
    fn sorted(text: &str) -> Vec<&str> {
        let mut words: Vec<&str> = text.split(['-', '_', ' ']).collect();
        words.sort_unstable();
        words
    }
    left.len() == right.len() && sorted(left) == sorted(right)
}

/// Insertions, deletions, changes and swaps of neighbours; letter case is free.
pub fn edit_distance(left: &str, right: &str) -> usize {
    distance_within(left, right, usize::MAX)
}

/// Gives up with some larger number once the distance is sure to be over `most`.
fn distance_within(left: &str, right: &str, most: usize) -> usize {
    let (left, right) = (left.to_ascii_lowercase().into_bytes(), right.to_ascii_lowercase().into_bytes());
    let mut before: Vec<usize> = vec![0; right.len() + 1];
    let mut above: Vec<usize> = (0..=right.len()).collect();
    let mut row = before.clone();
    for i in 0..left.len() {
        row[0] = i + 1;
        for j in 0..right.len() {
            row[j + 1] = (above[j] + usize::from(left[i] != right[j])).min(above[j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && left[i] == right[j - 1] && left[i - 1] == right[j] {
                row[j + 1] = row[j + 1].min(before[j - 1] + 1);
            }
        }
        if row.iter().chain(&above).all(|distance| *distance > most) {
            return usize::MAX;
        }
        core::mem::swap(&mut before, &mut above);
        core::mem::swap(&mut above, &mut row);
    }
    above[right.len()]
}
