//! Where a pattern and the text that it does not match part ways.

use allot_base::prelude::*;
use allot_lang::pattern::{Anchor, Pattern};
use allot_lang::value::Runtime;

pub(super) struct Parting<'a> {
    /// The start of the text that the pattern agrees with.
    pub agreed: &'a str,
    pub rest_of_pattern: &'a str,
    pub rest_of_text: &'a str,
}

/// Found by trying ever shorter starts of the pattern.
pub(super) fn parting<'a>(pattern: &'a str, text: &'a str) -> Parting<'a> {
    const LONGEST: usize = 400;
    let runtime = &mut Runtime::default();
    let cuts = (1..pattern.len().min(LONGEST)).rev().filter(|&cut| pattern.is_char_boundary(cut));
    // A cut just before a repeat, or just after a `.*` that swallows everything, would blame the wrong part.
    let mut cuts = cuts.filter(|&cut| {
        let (start, rest) = pattern.split_at(cut);
        let after_wildcard = start.rfind(".*").map(|at| cut - at - 2);
        !rest.starts_with(['*', '+', '?', '{']) && after_wildcard.is_none_or(|kept| kept > 3)
    });
    let longest = cuts.find_map(|cut| {
        let groups = Pattern::new(&pattern[..cut]).ok()?.find(runtime, text, 0, Anchor::Start).ok()??;
        Some((cut, groups.first()?.as_ref()?.end))
    });
    let (cut, end) = longest.unwrap_or_default();
    Parting { agreed: &text[..end], rest_of_pattern: &pattern[cut..], rest_of_text: &text[end..] }
}

impl Parting<'_> {
    /// `what` is the kind of text: "tool id".
    pub fn describe(&self, what: &str) -> String {
        let Self { agreed, rest_of_pattern, rest_of_text } = self;
        let after = if agreed.is_empty() { "from the start".into() } else { format!("after `{agreed}`") };
        let has = if rest_of_text.is_empty() { "ends".into() } else { format!("has `{rest_of_text}`") };
        format!("{after}, the pattern wants `{rest_of_pattern}` but the {what} {has}")
    }
}
