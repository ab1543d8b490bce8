//! Runs a pattern by backtracking, in the order that Python's `re` does, and counts every step of the work.

use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;

use super::compiled::Pattern;
use super::program::{Class, Op, Program};
use super::syntax::{GroupKind, Kind, Node, flags, in_category, lower};
use crate::value::{Outcome, Raised, Runtime};

/// Bytes of the text for the whole match and then each group.
pub type Groups = Vec<Option<Range<usize>>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Anywhere,
    Start,
    /// At the start, and not empty: what Python tries after an empty match.
    StartNotEmpty,
    Whole,
}

const UNSET: usize = usize::MAX;
/// Instructions and characters that take about as long as one step of rule code.
const WORK_A_STEP: usize = 4;

impl Pattern {
    /// The first match at or after byte `from`.
    pub fn find(&self, rt: &mut Runtime, text: &str, from: usize, anchor: Anchor) -> Outcome<Option<Groups>> {
        let mut search = Search::new(self, text, anchor);
        let found = search.find(from)?;
        rt.step(1 + (search.work + search.registers.len()) / WORK_A_STEP)?;
        let groups = search.registers.chunks(3).take(self.parsed.groups + 1).skip(1);
        let groups = groups.map(|group| (group[1] != UNSET).then(|| group[0]..group[1]));
        Ok(found.map(|whole| [Some(whole)].into_iter().chain(groups).collect()))
    }

    /// Whether Python's `re.search` finds it. It fails only on a limit.
    pub fn is_found_in(&self, text: &str) -> Outcome<bool> {
        Ok(Search::new(self, text, Anchor::Anywhere).find(0)?.is_some())
    }

    pub(super) fn backtracking_match(&self, text: &str) -> Outcome<bool> {
        Ok(Search::new(self, text, Anchor::Start).find(0)?.is_some())
    }
}

/// A way that is still to be tried.
struct Choice {
    next: usize,
    at: usize,
    /// A run of characters is given back one by one, down to here.
    floor: usize,
    changes: usize,
}

struct Search<'a> {
    pattern: &'a Pattern,
    ops: &'a [Op],
    text: &'a str,
    anchor: Anchor,
    start: usize,
    registers: Vec<usize>,
    /// Each register that was changed, and what it held.
    changes: Vec<(usize, usize)>,
    choices: Vec<Choice>,
    work: usize,
}

impl<'a> Search<'a> {
    fn new(pattern: &'a Pattern, text: &'a str, anchor: Anchor) -> Self {
        let Program { ops, registers } = pattern.program.get_or_init(|| Program::new(&pattern.parsed));
        let (registers, changes, choices) = (vec![UNSET; *registers], Vec::new(), Vec::new());
        Self { pattern, ops, text, anchor, start: 0, registers, changes, choices, work: 0 }
    }

    fn find(&mut self, from: usize) -> Outcome<Option<Range<usize>>> {
        self.start = from;
        loop {
            match (self.run(0, self.start)?, self.text[self.start..].chars().next()) {
                (Some(end), _) => return Ok(Some(self.start..end)),
                (None, Some(skipped)) if self.anchor == Anchor::Anywhere => self.start += skipped.len_utf8(),
                (None, _) => return Ok(None),
            }
        }
    }

    /// Where the match ends. It calls itself only for a group inside the present one, so its depth is bounded.
    fn run(&mut self, mut next: usize, mut at: usize) -> Outcome<Option<usize>> {
        let (choices, changes) = (self.choices.len(), self.changes.len());
        loop {
            self.work += 1;
            if self.work > limits::PATTERN_WORK || self.choices.len() + self.changes.len() > limits::PATTERN_CHOICES {
                return Err(Raised::limit(format!("the pattern `{:.80}` backtracks too much", self.pattern.as_str())));
            }
            let op = &self.ops[next];
            if self.ends_at(op, at) {
                self.choices.truncate(choices);
                return Ok(Some(at));
            }
            (next, at) = match self.perform(op, next + 1, at)? {
                Some(going_on) => going_on,
                None if self.choices.len() > choices => self.go_back(),
                None => {
                    self.undo(changes);
                    return Ok(None);
                }
            };
        }
    }

    fn ends_at(&self, op: &Op, at: usize) -> bool {
        match (op, self.anchor) {
            (Op::Match, Anchor::Whole) => at == self.text.len(),
            (Op::Match, Anchor::StartNotEmpty) => at > self.start,
            _ => matches!(op, Op::Match | Op::Done),
        }
    }

    /// The instruction and the position to go on with.
    #[inline]
    fn perform(&mut self, op: &Op, next: usize, at: usize) -> Outcome<Option<(usize, usize)>> {
        let mut then = next;
        match *op {
            Op::One(ref class) => {
                return Ok(class.take(&self.text[at..], &mut self.work).map(|bytes| (next, at + bytes)));
            }
            Op::Run { ref class, least, most } => return Ok(self.run_of(class, least, most, next, at)),
            Op::At(ref node) => return Ok(self.is_at(node, at).then_some((next, at))),
            Op::Same { group, ignores_case } => return Ok(self.same(group, ignores_case, at).map(|end| (next, end))),
            Op::Apart { kind, back, end } => return Ok(self.apart(kind, back, next, at)?.map(|at| (end, at))),
            Op::Done | Op::Match => return Ok(None),
            Op::Split(target) => self.choose(target, at, at),
            Op::Jump(target) => then = target,
            Op::Open(group) => self.set(group + 2, at),
            Op::Close(group) => self.set_pair(group, self.registers[group + 2], at),
            Op::IfUnset { group, target } if self.registers[group + 1] == UNSET => then = target,
            Op::IfUnset { .. } => {}
            Op::Begin(counter) => self.set_pair(counter, 0, UNSET),
            Op::Again(counter) => self.set_pair(counter, self.registers[counter] + 1, at),
            Op::Until { counter, least, most, is_lazy, exit } => match self.registers[counter] {
                count if count < least => {
                    self.set(counter, count + 1);
                    then = next + 1;
                }
                // A round that took no text is the last.
                count if count >= most || self.registers[counter + 1] == at => then = exit,
                _ if is_lazy => {
                    self.choose(next, at, at);
                    then = exit;
                }
                _ => self.choose(exit, at, at),
            },
        }
        Ok(Some((then, at)))
    }

    fn run_of(
        &mut self,
        class: &Class,
        least: usize,
        most: usize,
        next: usize,
        mut at: usize,
    ) -> Option<(usize, usize)> {
        let (mut count, mut floor) = (0, at);
        while count < most
            && self.work <= limits::PATTERN_WORK
            && let Some(bytes) = class.take(&self.text[at..], &mut self.work)
        {
            (count, at) = (count + 1, at + bytes);
            floor = if count <= least { at } else { floor };
        }
        self.work += count;
        if at > floor {
            self.choose(next, self.text.floor_char_boundary(at - 1), floor);
        }
        // Work that is used up must end in the limit, not in "no match".
        (count >= least || self.work > limits::PATTERN_WORK).then_some((next, at))
    }

    fn is_at(&self, node: &Node, at: usize) -> bool {
        let ((before, after), is_multiline) = (self.text.split_at(at), node.flags & flags::MULTILINE != 0);
        let is_word = |found: Option<char>| found.is_some_and(|found| in_category('w', found, node.flags));
        match node.kind {
            Kind::Start => before.is_empty() || (is_multiline && before.ends_with('\n')),
            Kind::End => after.is_empty() || after == "\n" || (is_multiline && after.starts_with('\n')),
            Kind::TextStart => before.is_empty(),
            // Python's `\B` does not match in empty text.
            Kind::Boundary(wanted) => {
                !self.text.is_empty()
                    && (is_word(before.chars().next_back()) != is_word(after.chars().next())) == wanted
            }
            _ => after.is_empty(),
        }
    }

    /// Where the text of a group ends, if it stands at `at` again.
    fn same(&mut self, group: usize, ignores_case: bool, at: usize) -> Option<usize> {
        let wanted = self.text.get(self.registers[group]..self.registers[group + 1])?;
        let mut rest = self.text[at..].chars();
        let is_same = wanted.chars().all(|wanted| {
            self.work += 1;
            rest.next().is_some_and(|found| found == wanted || (ignores_case && lower(found) == lower(wanted)))
        });
        is_same.then(|| self.text.len() - rest.as_str().len())
    }

    fn apart(&mut self, kind: GroupKind, back: usize, next: usize, at: usize) -> Outcome<Option<usize>> {
        self.work += back.min(at);
        let earlier = self.text[..at].char_indices().rev().map(|(start, _)| start);
        let end = match [at].into_iter().chain(earlier).nth(back) {
            Some(start) => self.run(next, start)?,
            None => None,
        };
        Ok(match kind {
            GroupKind::Look { negated, .. } => (end.is_some() != negated).then_some(at),
            _ => end,
        })
    }

    fn choose(&mut self, next: usize, at: usize, floor: usize) {
        self.choices.push(Choice { next, at, floor, changes: self.changes.len() });
    }

    fn go_back(&mut self) -> (usize, usize) {
        let Some(Choice { next, at, floor, changes }) = self.choices.pop() else { return (0, 0) };
        self.undo(changes);
        if at > floor {
            self.choose(next, self.text.floor_char_boundary(at - 1), floor);
        }
        (next, at)
    }

    fn set(&mut self, register: usize, value: usize) {
        self.changes.push((register, core::mem::replace(&mut self.registers[register], value)));
    }

    fn set_pair(&mut self, register: usize, first: usize, second: usize) {
        self.set(register, first);
        self.set(register + 1, second);
    }

    fn undo(&mut self, kept: usize) {
        for (register, value) in self.changes.drain(kept..).rev() {
            self.registers[register] = value;
        }
    }
}
