//! Runs patterns on fancy-regex, within the limits and at a charge to the budget.

use core::ops::Range;

use fancy_regex::{CompileError, Error, Regex, RegexBuilder, RegexInput};

use super::Pattern;
use super::syntax::lower;
use super::translate::Alphabet;
use crate::limits;
use crate::prelude::*;
use crate::value::{Outcome, Raised, Runtime};

/// Bytes of the subject for the whole match and then each group.
pub type Groups = Vec<Option<Range<usize>>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Anywhere,
    Start,
    /// At the start, and not empty: what Python tries after an empty match.
    StartNotEmpty,
    Whole,
}

/// Text to search, examined once however many searches follow.
pub struct Subject<'a> {
    pub text: &'a str,
    alphabet: Alphabet,
}

impl<'a> Subject<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, alphabet: Alphabet::of(text) }
    }
}

pub struct Matcher {
    alphabet: Alphabet,
    shape: Shape,
    /// `None` when nothing can match.
    regex: Option<Rc<Regex>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    whole: bool,
    not_empty: bool,
    backtracking: usize,
}

/// fancy-regex does not say how much it backtracked, so a search is tried under rising allowances, and pays for them.
const ALLOWANCES: [usize; 6] = [1, 16, 200, 3_000, 25_000, limits::BACKTRACKING];
/// A search starts with the largest of the first three allowances that costs no more steps than this.
const CHEAP: usize = 256;
const MATCHERS_KEPT: usize = 6;
const AUTOMATON_BYTES: usize = 256 << 10;

impl Pattern {
    /// The first match at or after byte `from`.
    pub fn find(&self, rt: &mut Runtime, subject: &Subject, from: usize, anchor: Anchor) -> Outcome<Option<Groups>> {
        self.search(subject, from, anchor, &mut |steps| rt.step(steps))
    }

    pub(super) fn backed_match(&self, text: &str) -> Outcome<bool> {
        let mut left = limits::STEPS * 10;
        let mut charge = |steps: usize| {
            left = left.checked_sub(steps as u64).ok_or_else(|| self.over_limit("takes too long on this text"))?;
            Ok(())
        };
        Ok(self.search(&Subject::new(text), 0, Anchor::Start, &mut charge)?.is_some())
    }

    fn search(
        &self,
        subject: &Subject,
        from: usize,
        anchor: Anchor,
        charge: &mut dyn FnMut(usize) -> Outcome<()>,
    ) -> Outcome<Option<Groups>> {
        let left = subject.text.len().saturating_sub(from);
        // Charged whether or not the matcher is at hand, so that no decision depends on an earlier one.
        charge(self.text.len().saturating_mul(subject.alphabet.extra.len()))?;
        // After each step back, as much of the text may be read again as the pattern can reach.
        let cost = |backtracking: usize, bytes: usize| backtracking.saturating_mul(16 + bytes.min(self.reach)) / 256;
        let first = ALLOWANCES[..3].iter().rposition(|&allowance| cost(allowance, subject.text.len()) <= CHEAP);
        for &backtracking in &ALLOWANCES[first.unwrap_or(0)..] {
            charge(1 + cost(backtracking, left))?;
            let shape =
                Shape { whole: anchor == Anchor::Whole, not_empty: anchor == Anchor::StartNotEmpty, backtracking };
            let Some(regex) = self.matcher(&subject.alphabet, shape)? else { return Ok(None) };
            let input = RegexInput::new(subject.text).from_pos(from).anchored(anchor != Anchor::Anywhere);
            if let Ok(found) = regex.captures_input(input) {
                let end = found.as_ref().and_then(|found| found.get(0)).map_or(subject.text.len(), |whole| whole.end());
                charge((end.saturating_sub(from) / 16).saturating_mul(1 + self.parsed.nodes.len() / 16))?;
                let span = |found: &fancy_regex::Captures<str>, group| found.get(group).map(|part| part.range());
                return Ok(found.map(|found| (0..=self.parsed.groups).map(|group| span(&found, group)).collect()));
            }
        }
        Err(self.over_limit(&format!("backtracked more than {} times", limits::BACKTRACKING)))
    }

    fn matcher(&self, alphabet: &Alphabet, shape: Shape) -> Outcome<Option<Rc<Regex>>> {
        let mut kept = self.matchers.borrow_mut();
        if let Some(matcher) = kept.iter().find(|matcher| matcher.shape == shape && matcher.alphabet == *alphabet) {
            return Ok(matcher.regex.clone());
        }
        let mut translated = String::from("(?:");
        alphabet.translate(&self.parsed.nodes, &mut translated);
        translated.push_str(if shape.whole { r")\z" } else { ")" });
        let built = RegexBuilder::new(&translated)
            .backtrack_limit(shape.backtracking)
            .find_not_empty(shape.not_empty)
            .backref_fold(Some(lower))
            .delegate_size_limit(AUTOMATON_BYTES)
            .delegate_dfa_size_limit(AUTOMATON_BYTES)
            .build();
        let regex = match built {
            Ok(regex) => Some(Rc::new(regex)),
            Err(Error::CompileError(error)) => match *error {
                CompileError::PatternCanNeverMatch => None,
                CompileError::InnerError(_) => return Err(self.over_limit("is too large once its repeats are counted")),
                _ => return Err(self.unsupported()),
            },
            Err(_) => return Err(self.unsupported()),
        };
        kept.truncate(MATCHERS_KEPT - 1);
        kept.insert(0, Matcher { alphabet: alphabet.clone(), shape, regex: regex.clone() });
        Ok(regex)
    }

    fn over_limit(&self, what: &str) -> Raised {
        Raised::limit(format!("the pattern `{:.80}` {what}", self.as_str()))
    }

    fn unsupported(&self) -> Raised {
        Raised::unsupported(&format!("the pattern `{:.80}`", self.as_str()))
    }
}
