//! A script as it is run: the author's text with a call around each expression, which charges for its value, records
//! it for `explain`, and lets the job's `answers` stand in for it.

use core::cmp::Reverse;
use core::ops::Range;

use allot_base::prelude::*;
use rhai::{AST, Engine, Position};

use super::outline::{Outline, Site, outline};
use super::scan::{Lines, Tokens, syntax_error};
use crate::script::program::{CompileError, Mode};
use crate::value::Name;

/// The functions that metered code calls.
pub const SEEN: &str = "allot_seen";
pub const PEEK: &str = "allot_peek";
pub const IS_ANSWERED: &str = "allot_is_answered";
pub const ANSWER: &str = "allot_answer";
pub const CAUGHT: &str = "allot_caught";

pub struct Metered {
    pub ast: AST,
    pub mode: Mode,
    /// The context's variables to put in scope, where code can change them. Rhai locks such a variable while its
    /// method runs, so one that a closure would use then is left out, to be given as a constant at each use.
    pub free: Vec<Name>,
    sites: Vec<Site>,
    nodes: Vec<Range<u32>>,
    offset: u32,
    lines: Lines,
    /// Each stretch that was put in, with the author's text that it is about and the offset that it stands at.
    inserted: Vec<(Range<u32>, Range<u32>, u32)>,
}

impl Metered {
    pub(super) fn new(
        parser: &Engine,
        engine: &Engine,
        text: &str,
        offset: u32,
        mode: Mode,
        watched: bool,
    ) -> Result<Rc<Self>, CompileError> {
        let outline = outline(parser, text, offset, mode)?;
        let (mut metered, mut inserted, mut done) = (String::new(), Vec::new(), 0);
        for Insertion { at, about, text: added, .. } in insertions(&outline, text, watched) {
            metered.push_str(text.get(done..at as usize).unwrap_or_default());
            inserted.push((metered.len() as u32..(metered.len() + added.len()) as u32, about, at));
            metered.push_str(&added);
            done = at as usize;
        }
        metered.push_str(text.get(done..).unwrap_or_default());
        let ast = engine.compile(&metered).map_err(|error| CompileError {
            class: "LimitExceeded",
            help: Some("give parts of it names of their own".into()),
            ..syntax_error(
                format!("this code is too involved to run: {}", error.err_type()),
                offset..offset + Tokens::new(text).from(0).end,
            )
        })?;
        let Outline { sites, nodes, free, reentered, .. } = outline;
        let free = free.into_keys().filter(|name| !reentered.contains(name)).map(Name::new).collect();
        Ok(Rc::new(Self { ast, mode, free, sites, nodes, offset, lines: Lines::new(metered), inserted }))
    }

    pub fn site(&self, index: i64) -> Option<&Site> {
        self.sites.get(usize::try_from(index).ok()?)
    }

    pub fn in_whole_text(&self, range: &Range<u32>) -> Range<u32> {
        range.start + self.offset..range.end + self.offset
    }

    /// Whether a step of a chain is written with a dot, rather than in square brackets.
    pub fn is_dotted(&self, position: Position) -> bool {
        let rest = self.lines.offset(position).and_then(|at| self.lines.text.get(at as usize..));
        rest.is_some_and(|rest| rest.starts_with('.') || rest.starts_with("?."))
    }

    /// The smallest expression or statement of the author's text at a position of the metered one.
    pub fn locate(&self, position: Position) -> Option<Range<u32>> {
        let at = self.lines.offset(position)?;
        let at = match self.inserted[..self.inserted.partition_point(|(added, ..)| added.start <= at)].last() {
            Some((added, about, _)) if added.contains(&at) => return Some(self.in_whole_text(about)),
            Some((added, _, original)) => original + (at - added.end),
            None => at,
        };
        let smallest = self.nodes.iter().filter(|node| node.contains(&at)).min_by_key(|node| node.len());
        smallest.map(|node| self.in_whole_text(node))
    }
}

struct Insertion {
    at: u32,
    /// Among insertions at one offset.
    order: (u8, Reverse<u32>, isize),
    about: Range<u32>,
    text: String,
}

/// Each opening ends its line, since Rhai counts columns in 16 bits.
fn insertions(outline: &Outline, text: &str, watched: bool) -> Vec<Insertion> {
    let mut all = Vec::new();
    for (index, Site { range, answer, root }) in outline.sites.iter().enumerate() {
        let (mut before, mut after) = (format!("{SEEN}({index}, "), String::from(")"));
        if watched && answer.is_some() {
            before += &format!("if {IS_ANSWERED}({index}) {{ {ANSWER}({index}) }} else {{ (");
            after.insert_str(0, ") }");
        }
        if let Some(root) =
            root.as_ref().filter(|_| watched).and_then(|root| text.get(root.start as usize..root.end as usize))
        {
            before += &format!("{{ if {PEEK}({index}) {{ {PEEK}({index}, {root}) }}; (");
            after.insert_str(0, ") }");
        }
        // Of two sites with one range, the later is the outer.
        let (about, later) = (range.clone(), index as isize);
        all.push(Insertion { at: range.start, order: (2, Reverse(range.end), -later), about, text: before + "\n" });
        all.push(Insertion {
            at: range.end,
            order: (0, Reverse(range.start), later),
            about: range.clone(),
            text: after,
        });
    }
    for (block, variable) in &outline.catches {
        let mut insert = |at: u32, text| all.push(Insertion { at, order: (1, Reverse(0), 0), about: at - 1..at, text });
        if let Err(place) = variable {
            insert(*place, "(allot_error)".into());
        }
        insert(*block, format!("{0} = {CAUGHT}({0});\n", variable.as_deref().unwrap_or("allot_error")));
    }
    all.sort_by_key(|insertion| (insertion.at, insertion.order));
    all
}
