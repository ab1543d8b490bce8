//! Rewrites a template so that it pays for the memory it uses.
//!
//! minijinja counts instructions but not bytes, and has no hook on its operators. So calls to the filters of
//! [`super::budget`] are woven in: before `~`, `+` and each filter, around each assigned value, in place of `*`, and
//! after each statement for the plain text that follows. The same way brings in what minijinja lacks: `"..." % values`,
//! and lists and dicts that can change. Lines stay as they are.

use core::ops::Range;

use allot_base::prelude::*;
use allot_base::source::{Problem, Span};
use minijinja::syntax::SyntaxConfig;

/// minijinja compiles a chain of operators by recursion.
const MOST_OPERATORS_IN_A_TAG: usize = 300;

#[derive(Default)]
pub(super) struct Guarded {
    pub text: String,
    /// For each stretch that was copied: where it starts in `text`, and its bytes in the template.
    copied: Vec<(usize, Range<usize>)>,
    mentions: OrderedMap<Str, usize>,
}

/// What is known of the expression inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// The right side of an operator that has become a filter is being read.
    is_in_filter: bool,
    /// A `/`, `%` or `**` came before, so that a filter in place of `*` would bind too tightly.
    has_divided: bool,
}

struct Weaver<'a> {
    written: &'a str,
    at: usize,
    guarded: Guarded,
}

impl Guarded {
    /// Leaves out the first `start` bytes.
    pub fn new(written: &str, start: usize, syntax: &SyntaxConfig) -> Result<Self, Box<Problem>> {
        let (block, variable, comment) =
            (syntax.block_delimiters(), syntax.variable_delimiters(), syntax.comment_delimiters());
        let mut weaver = Weaver { written, at: start, guarded: Self::default() };
        let next_tag = |from: usize| {
            let opening = |at: usize| {
                [block, variable, comment].into_iter().filter(move |marks| written[at..].starts_with(marks.0))
            };
            let mut starts = written[from..].char_indices().map(|(offset, _)| from + offset);
            starts.find_map(|at| Some((at, opening(at).max_by_key(|marks| marks.0.len())?)))
        };
        while let Some((at, marks)) = next_tag(weaver.at) {
            weaver.copy_to(at + marks.0.len());
            let word = weaver.rest().trim_start_matches(['-', '+']).trim_start();
            let word = &word[..word_length(word)];
            if marks == comment {
                weaver.copy_past(marks.1);
            } else if marks == block && word == "raw" {
                weaver.copy_past("endraw");
            } else {
                weaver.expression(marks.1, marks == block && word == "set")?;
                if marks == block && !weaver.rest().is_empty() {
                    let following = plain_bytes(weaver.rest(), block.0);
                    // The tag's own end, with its whitespace control, closes the new tag.
                    weaver.insert(&format!(" {}{} do _plain({following}) ", block.1, block.0));
                }
            }
        }
        weaver.copy_to(written.len());
        Ok(weaver.guarded)
    }

    pub fn written_offset(&self, offset: usize) -> usize {
        let index = self.copied.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
        self.copied.get(index).map_or(0, |(start, bytes)| (bytes.start + offset.saturating_sub(*start)).min(bytes.end))
    }

    pub fn first_mention(&self, name: &str) -> Option<Range<usize>> {
        self.mentions.get(name).map(|start| *start..start + name.len())
    }
}

/// The bytes up to the next statement, with those of a raw block.
fn plain_bytes(rest: &str, block_start: &str) -> usize {
    let Some((before, after)) = rest.split_once(block_start) else { return rest.len() };
    let is_raw = after.trim_start_matches(['-', '+']).trim_start().starts_with("raw");
    let raw_end = is_raw.then(|| after.split_once("endraw")).flatten();
    before.len() + raw_end.map_or(0, |(raw, after)| raw.len() + after.find(block_start).unwrap_or(after.len()))
}

fn word_length(text: &str) -> usize {
    text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len())
}

/// The length of the string, number, word or operator that `text` starts with.
fn token_length(text: &str) -> usize {
    match text.as_bytes() {
        [quote @ (b'"' | b'\''), inside @ ..] => {
            let mut is_escaped = false;
            let end = inside.iter().position(|byte| {
                let was_escaped = core::mem::replace(&mut is_escaped, false);
                is_escaped = *byte == b'\\' && !was_escaped;
                byte == quote && !was_escaped
            });
            end.map_or(text.len(), |end| end + 2)
        }
        [b'0'..=b'9', ..] => match text.split_at(word_length(text)) {
            (digits, rest) if digits.ends_with(['e', 'E']) && rest.starts_with(['+', '-']) => {
                digits.len() + 1 + word_length(&rest[1..])
            }
            (digits, _) => digits.len(),
        },
        [b'*', b'*', ..] | [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
        _ => word_length(text).max(text.chars().next().map_or(0, char::len_utf8)),
    }
}

impl<'a> Weaver<'a> {
    fn rest(&self) -> &'a str {
        &self.written[self.at..]
    }

    fn copy_to(&mut self, end: usize) {
        let start = self.guarded.text.len();
        match self.guarded.copied.last_mut() {
            Some((from, bytes)) if bytes.end == self.at && *from + bytes.len() == start => bytes.end = end,
            _ => self.guarded.copied.push((start, self.at..end)),
        }
        self.guarded.text.push_str(&self.written[self.at..end]);
        self.at = end;
    }

    fn copy_past(&mut self, text: &str) {
        self.copy_to(self.rest().find(text).map_or(self.written.len(), |at| self.at + at + text.len()));
    }

    fn insert(&mut self, text: &str) {
        self.guarded.text.push_str(text);
    }

    /// Copies the inside of a tag, and stops before its end and any `-` or `+` on that.
    fn expression(&mut self, end: &str, is_assignment: bool) -> Result<(), Box<Problem>> {
        let (mut level, mut outer) = (Level::default(), Vec::new());
        let (mut follows_operand, mut previous, mut after_value, mut operators) = (false, "", "", 0);
        loop {
            self.copy_to(self.written.len() - self.rest().trim_start().len());
            let rest = self.rest();
            let token = &rest[..token_length(rest)];
            let is_end =
                rest.is_empty() || (outer.is_empty() && rest.strip_prefix(['-', '+']).unwrap_or(rest).starts_with(end));
            let goes_on = !is_end && (!follows_operand || matches!(token, "." | "(" | "[" | "|" | "**"));
            if !goes_on && core::mem::take(&mut level.is_in_filter) {
                self.insert(")");
            }
            if is_end {
                self.insert(after_value);
                return Ok(());
            }
            let (follows_dot, follows_text) = (previous == ".", previous.starts_with(['"', '\'']));
            let is_keyword = !follows_dot && matches!(token, "in" | "is" | "and" | "or" | "not" | "if" | "else");
            let is_word = word_length(token) > 0 && !is_keyword;
            operators += usize::from(follows_operand && !matches!(token, "," | ":" | ")" | "]" | "}"));
            if operators > MOST_OPERATORS_IN_A_TAG {
                let span = Span::new(0, self.at..self.at + token.len());
                let problem = Problem::error("limit", span, "this Jinja expression has too many operators");
                return Err(Box::new(problem.help("split it up with `{% set %}`")));
            }
            match token {
                "*" | "%" if follows_operand && !level.has_divided && (token == "*" || follows_text) => {
                    self.insert(if token == "*" { "|_times(" } else { "|_percent(" });
                    (self.at, level.is_in_filter, follows_operand) = (self.at + 1, true, false);
                    continue;
                }
                "~" | "+" | "|" if follows_operand => self.insert("|_paid "),
                "(" | "[" | "{" => outer.push(core::mem::take(&mut level)),
                ")" | "]" | "}" => level = outer.pop().unwrap_or_default(),
                "/" | "%" | "**" => level.has_divided = true,
                _ if is_word && !follows_dot => drop(self.guarded.mentions.entry(token.into()).or_insert(self.at)),
                _ => {}
            }
            self.copy_to(self.at + token.len());
            if token == "=" && is_assignment && after_value.is_empty() && outer.is_empty() {
                self.insert("(");
                let is_collection = self.rest().trim_start().starts_with(['[', '{']);
                after_value = if is_collection { ")|_paid|_changeable " } else { ")|_paid " };
            }
            follows_operand = is_word || token.starts_with([')', ']', '}', '"', '\'']);
            previous = token;
        }
    }
}
