//! A YAML file as a tree of lines, each with the comments that belong to it.

use alloc::collections::BTreeMap;
use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::yaml::{Content, Node, Style};

use crate::lint::noqa::after_noqa;

const STEP: usize = 2;

#[derive(Default)]
pub struct Outline<'a> {
    /// The comments and markers above the first key. They stay at the top.
    pub head: Vec<&'a str>,
    pub items: Vec<Item<'a>>,
    tail: Vec<&'a str>,
}

/// A key or a list's dash, with all that is under it.
#[derive(Default)]
pub struct Item<'a> {
    pub key: Option<Str>,
    pub children: Vec<Item<'a>>,
    column: usize,
    pub text: String,
    /// For a dash: whether the item's first line is the dash's own.
    shares_its_line: bool,
    /// Comments and blank lines.
    pub above: Vec<&'a str>,
    below: Vec<&'a str>,
    /// The further lines of a value that spans several.
    continued: Vec<&'a str>,
    style: Option<Style>,
}

/// What the parser knows and a look at one line cannot tell.
#[derive(Default)]
struct Marks {
    /// By where a key starts: its text and where it ends.
    keys: BTreeMap<usize, (Str, usize)>,
    /// By where a scalar or a flow collection starts: where it ends, and its style.
    values: BTreeMap<usize, (usize, Style)>,
}

impl Marks {
    fn add(&mut self, node: &Node, text: &str) {
        // A block scalar's span runs on into the indentation of the next key.
        let start = node.span.start as usize;
        let end = start + text.get(node.span.bytes()).unwrap_or_default().trim_end().len();
        match &node.content {
            Content::List(items) if node.style != Style::Flow => items.iter().for_each(|item| self.add(item, text)),
            Content::Map(entries) if node.style != Style::Flow => {
                for (key, value) in entries.iter() {
                    self.keys.insert(key.span.start as usize, (key.key_text(), key.span.end as usize));
                    self.add(value, text);
                }
            }
            _ if start < end => drop(self.values.insert(start, (end, node.style))),
            _ => {}
        }
    }

    /// The style of the value that this line goes on with, if it does.
    fn continued_by(&self, line: Range<usize>, indent: usize) -> Option<Style> {
        let (start, (end, style)) = self.values.range(..=line.start + indent).next_back()?;
        let has_begun = *start < line.start || *style == Style::Block;
        (has_begun && *end > line.start + indent.min(line.len())).then_some(*style)
    }
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_dash(text: &str) -> bool {
    text == "-" || text.starts_with("- ")
}

impl<'a> Outline<'a> {
    pub fn read(text: &'a str, document: &Node) -> Self {
        let (mut marks, mut outline) = (Marks::default(), Self::default());
        marks.add(document, text);
        let (mut open, mut pending, mut next) = (Vec::<Item>::new(), Vec::new(), 0);
        for whole in text.split_inclusive('\n') {
            let (start, line) = (next, whole.trim_end_matches(['\r', '\n']));
            next += whole.len();
            let content = line.trim();
            match (open.last_mut(), marks.continued_by(start..start + line.len(), indent_of(line))) {
                (Some(item), Some(style)) => {
                    item.continued.append(&mut pending);
                    item.continued.push(line);
                    item.style = Some(style);
                }
                (Some(item), None) if content.is_empty() && pending.is_empty() && item.keeps_blank_lines() => {
                    item.continued.push(line)
                }
                (None, _) if content.starts_with("---") || content.starts_with('%') => pending.push(line),
                _ if content.is_empty() || content.starts_with('#') => pending.push(line),
                _ => outline.add(&mut open, &mut pending, line, start, &marks),
            }
        }
        outline.place_comments(&mut open, &mut pending, 0, false);
        outline.close(&mut open, |_| true);
        outline.tail = pending;
        outline
    }

    /// Opens an item for each dash on the line, and one for the rest of it.
    fn add(
        &mut self,
        open: &mut Vec<Item<'a>>,
        pending: &mut Vec<&'a str>,
        line: &'a str,
        start: usize,
        marks: &Marks,
    ) {
        let mut column = indent_of(line);
        if open.is_empty() {
            self.head = core::mem::take(pending);
        }
        // A list may stand at the same column as its key.
        let is_in_list = is_dash(line[column..].trim_end());
        let follows_key = !is_in_list && open.iter().any(|item| item.column == column && item.key.is_some());
        self.place_comments(open, pending, column, follows_key);
        self.close(open, |top| top.column > column || (top.column == column && (!is_in_list || is_dash(&top.text))));
        let mut above = core::mem::take(pending);
        while is_dash(&line[column..]) && open.len() < 2 * limits::NESTING {
            let rest = line[column + 1..].trim_start();
            if rest.is_empty() || rest.starts_with('#') {
                break;
            }
            let above = core::mem::take(&mut above);
            open.push(Item { column, text: "-".into(), shares_its_line: true, above, ..Item::default() });
            column = line.len() - rest.len();
        }
        let (mut text, mut key) = (line[column..].to_owned(), line[column..].starts_with("<<:").then(|| "<<".into()));
        if let Some((name, end)) = marks.keys.get(&(start + column)) {
            let split = line
                .split_at_checked(end - start)
                .and_then(|(key, rest)| Some((key, rest.trim_start().strip_prefix(':')?)));
            if let Some((written, value)) = split.filter(|(_, value)| !value.trim_start().starts_with('#')) {
                text = format!("{}: {}", &written[column..], value.trim_start());
            }
            key = Some(name.clone());
        }
        open.push(Item { key, column, text, above, ..Item::default() });
    }

    /// Comments are about what is above them if they are indented more than the next line, at `column`. Between two
    /// keys, so are those that touch the first and stand apart from the second. A `# noqa` is about what follows it.
    fn place_comments(
        &mut self,
        open: &mut Vec<Item<'a>>,
        pending: &mut Vec<&'a str>,
        column: usize,
        follows_key: bool,
    ) {
        let gap = pending.iter().position(|line| line.trim().is_empty()).filter(|_| follows_key);
        let mut placed = 0;
        for (index, line) in pending.iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let own = indent_of(line);
            let is_inside = open.iter().any(|item| column < item.column && item.column <= own);
            let is_beside = own == column && gap.is_some_and(|gap| index < gap);
            if !(is_inside || is_beside || (follows_key && own > column)) || after_noqa(line).is_some() {
                break;
            }
            self.close(open, |top| top.column > own || (!is_inside && top.key.is_none() && top.column == column));
            let last = if is_beside && gap == Some(index + 1) { index + 1 } else { index };
            open.last_mut().into_iter().for_each(|item| item.below.extend(&pending[placed..=last]));
            placed = last + 1;
        }
        pending.drain(..placed);
    }

    fn close(&mut self, open: &mut Vec<Item<'a>>, is_done: impl Fn(&Item) -> bool) {
        // Only text that was misread can nest deeper, and writing it out takes a level of the stack for each.
        while let Some(item) = {
            let is_deep = open.len() > 2 * limits::NESTING;
            open.pop_if(|top| is_deep || is_done(top))
        } {
            open.last_mut().map_or(&mut self.items, |parent| &mut parent.children).push(item);
        }
    }

    pub fn text(&self) -> String {
        let mut out = Writer::default();
        out.comments(&self.head, 0);
        for (index, item) in self.items.iter().enumerate() {
            out.wants_blank |= index > 0 && !item.children.is_empty();
            out.item(item, 0, "");
        }
        out.comments(&self.tail, 0);
        out.text
    }
}

impl Item<'_> {
    pub fn has_anchor(&self) -> bool {
        let is_anchor = |word: &str| matches!(word.as_bytes(), [b'&', next, ..] if *next != b'&');
        let flow = self.continued.iter().copied().filter(|_| self.style == Some(Style::Flow));
        flow.chain([self.text.as_str()]).any(|line| line.split([' ', '[', ',']).any(is_anchor))
            || self.children.iter().any(Item::has_anchor)
    }

    pub fn has_noqa(&self) -> bool {
        self.above.iter().copied().chain([&*self.text]).any(|line| after_noqa(line).is_some())
    }

    /// False if the first line ends in the middle of a value.
    pub fn can_end_in_comment(&self) -> bool {
        self.continued.is_empty() || !self.header().is_empty()
    }

    /// The header of a block scalar, such as `|-`.
    fn header(&self) -> &str {
        let before_comment = self.text.split(" #").next().unwrap_or_default();
        let header = before_comment.split_whitespace().last().filter(|word| word.starts_with(['|', '>']));
        header.filter(|_| self.style == Some(Style::Block)).unwrap_or_default()
    }

    fn keeps_blank_lines(&self) -> bool {
        self.header().contains('+')
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    wants_blank: bool,
    /// No blank line goes between a key and the first thing under it, or after blank lines that are part of a value.
    refuses_blank: bool,
}

impl Writer {
    fn line(&mut self, column: usize, text: &str) {
        if self.wants_blank && !self.refuses_blank && !self.text.is_empty() {
            self.text.push('\n');
        }
        (self.wants_blank, self.refuses_blank) = (false, false);
        self.text.extend(core::iter::repeat_n(" ", if text.is_empty() { 0 } else { column }).chain([text, "\n"]));
    }

    /// A comment at the margin stays there, since that is how editors switch lines off.
    fn comments(&mut self, lines: &[&str], column: usize) {
        for line in lines {
            match line.trim() {
                "" => self.wants_blank = true,
                comment => self.line(if line.starts_with('#') { 0 } else { column }, comment),
            }
        }
    }

    /// `dashes` are those of the list items that this one is the first line of.
    fn item(&mut self, item: &Item, column: usize, dashes: &str) {
        self.comments(&item.above, column - dashes.len());
        let mut children = item.children.iter();
        // On the line of the dash, a `# noqa` would cover the whole item.
        let stays_alone = !item.shares_its_line && item.children.first().is_some_and(Item::has_noqa);
        let first = if item.text.trim_end() == "-" && !stays_alone { children.next() } else { None };
        if let Some(first) = first {
            self.item(first, column + STEP, &format!("{dashes}- "));
        } else {
            let may_end_in_value = item.style == Some(Style::Quoted);
            let text = if may_end_in_value { &item.text } else { item.text.trim_end() };
            self.line(column - dashes.len(), &format!("{dashes}{text}"));
            self.continued(item, column);
            self.refuses_blank = !item.children.is_empty() || item.keeps_blank_lines();
        }
        children.for_each(|child| self.item(child, column + STEP, ""));
        for line in &item.below {
            // One that goes on from the end of the line above stays further in, unless a value would take it in.
            let further = if item.children.is_empty() && item.continued.is_empty() { indent_of(line) } else { 0 };
            self.comments(&[line], column + further.saturating_sub(item.column));
        }
    }

    fn continued(&mut self, item: &Item, column: usize) {
        let inside = if item.key.is_some() { column + STEP } else { column };
        let first =
            item.continued.iter().find(|line| !line.trim().is_empty()).map_or(usize::MAX, |line| indent_of(line));
        let states_its_indent = item.header().contains(|character: char| character.is_ascii_digit());
        for line in &item.continued {
            let own = indent_of(line);
            match item.style {
                Some(Style::Block) if !states_its_indent => self.line(inside, &line[own.min(first)..]),
                Some(Style::Block) => self.line(column, &line[own.min(item.column)..]),
                Some(Style::Flow) => self.line((own + column).saturating_sub(item.column), line.trim_start()),
                _ => self.line(inside, line.trim_start()),
            }
        }
    }
}
