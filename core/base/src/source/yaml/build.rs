//! Turns the parser's events into a tree, within the limits on nesting and aliases.

use granit_parser::{Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};

use super::node::{Content, Node, Style};
use super::scalar::{plain_meaning, plain_meaning_in_1_1, plain_meaning_in_ansible};
use crate::data::Data;
use crate::limits;
use crate::prelude::*;
use crate::source::diagnostic::Problem;
use crate::source::file::{SourceFile, Span};

/// A value with one of Ansible's tags becomes a mapping with one of these keys, as in Ansible's own JSON.
pub const VAULT: &str = "__ansible_vault";
pub const UNSAFE: &str = "__ansible_unsafe";
/// [`Data`] has only text for keys, so this mark keeps the variable key `"5"` apart from `5`.
pub const QUOTED_KEY: char = '\0';

pub(super) enum Failure {
    Syntax(ScanError),
    Refused(Problem),
}

/// A finished node, with its depth and its weight once aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    depth: usize,
    /// How deep it has lists and mappings as keys.
    key_depth: usize,
    weight: usize,
}

struct Open {
    span: Span,
    style: Style,
    is_map: bool,
    anchor: usize,
    /// Where its children start in [`Builder::children`].
    first_child: usize,
    depth: usize,
    key_depth: usize,
    weight: usize,
}

pub(super) struct Builder<'a> {
    source: &'a SourceFile,
    file: u32,
    pub problems: Vec<Problem>,
    open: Vec<Open>,
    children: Vec<Node>,
    anchors: OrderedMap<usize, Measured>,
    expansion: usize,
    /// Where the last event ended.
    reached: usize,
    is_version_1_1: bool,
    pub is_for_ansible: bool,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a SourceFile, file: u32) -> Self {
        let (problems, open, children, anchors) = Default::default();
        let (expansion, reached, is_version_1_1, is_for_ansible) = Default::default();
        Self { source, file, problems, open, children, anchors, expansion, reached, is_version_1_1, is_for_ansible }
    }

    /// The document, or `None` for a file that has none.
    pub fn build(&mut self, text: &str) -> Result<Option<Node>, Failure> {
        for (count, event) in Parser::new_from_str(text).enumerate() {
            let (event, marks) = event.map_err(Failure::Syntax)?;
            let span = Span::new(self.file, marks.byte_range().unwrap_or_default());
            if count > limits::YAML_VALUES {
                let message = format!("this file has more than {} keys and values", limits::YAML_VALUES);
                return Err(Failure::Refused(Problem::error("limit", span, message).help("split it into several")));
            }
            self.reached = span.bytes().end;
            self.take(event, span).map_err(Failure::Refused)?;
        }
        Ok(self.children.pop())
    }

    /// Where the outermost `[` or `{` that is still open stands.
    pub fn open_bracket(&self, text: &str) -> Option<usize> {
        let open = self.open.iter().find(|open| open.style == Style::Flow);
        // The parser reads ahead, and may fail before it has told of the bracket.
        let from = open.map_or(self.reached, |open| open.span.bytes().start);
        let rest = text.get(from..)?.trim_start_matches([':', '-', ' ', '\n']);
        rest.starts_with(['[', '{']).then_some(text.len() - rest.len())
    }

    fn take(&mut self, event: Event, span: Span) -> Result<(), Problem> {
        match event {
            Event::DocumentStart { .. } if !self.children.is_empty() => {
                let problem = Problem::error("yaml-syntax", span, "a second YAML document starts here");
                return Err(problem.help("remove the `---`, or move what follows it to a file of its own"));
            }
            Event::DocumentStart { version, .. } => self.is_version_1_1 = version.is_some_and(|it| it.minor == 1),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let node = self.scalar(&value, style, tag.as_deref(), span);
                self.add(Measured { node, depth: 0, key_depth: 0, weight: 1 + value.len() / 8 }, anchor_id);
            }
            Event::SequenceStart { style, anchor_id, .. } => self.start(span, style, false, anchor_id)?,
            Event::MappingStart { style, anchor_id, .. } => self.start(span, style, true, anchor_id)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.finish(span)?,
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            _ => {}
        }
        Ok(())
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Node {
        let style = match style {
            ScalarStyle::Plain { .. } => Style::Plain,
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => Style::Quoted,
            _ => Style::Block,
        };
        if self.is_for_ansible
            && let Some(node) = self.marked_for_ansible(text, style, tag, span)
        {
            return node;
        }
        let meaning = match (self.is_for_ansible, self.is_version_1_1) {
            (true, _) => plain_meaning_in_ansible,
            (_, true) => plain_meaning_in_1_1,
            _ => plain_meaning,
        };
        let data = match tag.map(|tag| (tag.core_suffix(), tag)) {
            None if style == Style::Plain => meaning(text),
            None | Some((Some("str"), _)) => Some(text.into()),
            Some((Some("float"), _)) => meaning(text).map(|data| data.as_f64().map_or(data, Data::Float)),
            Some((Some("int" | "bool" | "null"), _)) => meaning(text),
            Some((_, tag)) => {
                let message = format!("the YAML tag `{}` has no meaning here", tag.original());
                self.problems.push(Problem::warning("yaml-tag", span, message).help("the value is read as text"));
                Some(text.into())
            }
        };
        let data = data.unwrap_or_else(|| {
            let problem = Problem::error("limit", span, "integers beyond 64 bits are not supported");
            self.problems.push(problem.help("put it in quotes, or write it as a float"));
            Data::Int(1)
        });
        Node { span, style, anchored: false, content: Content::Scalar(data) }
    }

    fn marked_for_ansible(&self, text: &str, style: Style, tag: Option<&Tag>, span: Span) -> Option<Node> {
        let node = |content| Node { span, style, anchored: false, content };
        let scalar = |text: &str| node(Content::Scalar(text.into()));
        if self.is_at_key() && style == Style::Quoted && text.parse::<i64>().is_ok() {
            return Some(scalar(&format!("{QUOTED_KEY}{text}")));
        }
        let mark = match &*tag?.original().to_string() {
            "!vault" | "!vault-encrypted" => VAULT,
            "!unsafe" => UNSAFE,
            _ => return None,
        };
        Some(node(Content::Map([(scalar(mark), scalar(text))].into())))
    }

    fn is_at_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_map && (self.children.len() - open.first_child).is_multiple_of(2))
    }

    fn start(&mut self, span: Span, style: StructureStyle, is_map: bool, anchor: usize) -> Result<(), Problem> {
        self.check_depth(1, span)?;
        let style = if matches!(style, StructureStyle::Flow) { Style::Flow } else { Style::Block };
        let first_child = self.children.len();
        self.open.push(Open { span, style, is_map, anchor, first_child, depth: 0, key_depth: 0, weight: 1 });
        Ok(())
    }

    fn check_depth(&self, more: usize, span: Span) -> Result<(), Problem> {
        if self.open.len() + more <= limits::NESTING {
            return Ok(());
        }
        let message = format!("this is nested more than {} levels deep", limits::NESTING);
        Err(Problem::error("limit", span, message).help("flatten it"))
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Problem> {
        let Some(target) = self.anchors.get(&anchor).cloned() else {
            let problem = Problem::error("yaml-syntax", span, "this alias stands inside the value that it names");
            return Err(problem.help("a value cannot contain itself"));
        };
        self.check_depth(target.depth, span)?;
        self.expansion += target.weight;
        if self.expansion > limits::ALIAS_EXPANSION {
            let message = format!("aliases expand to more than {} values", limits::ALIAS_EXPANSION);
            return Err(Problem::error("limit", span, message).help("use `inherits` to share settings"));
        }
        self.add(target, 0);
        Ok(())
    }

    fn add(&mut self, mut measured: Measured, anchor: usize) {
        if anchor != 0 {
            measured.node.anchored = true;
            self.anchors.insert(anchor, measured.clone());
        }
        let key_depth = measured.key_depth + usize::from(measured.depth > 0 && self.is_at_key());
        if let Some(parent) = self.open.last_mut() {
            parent.key_depth = parent.key_depth.max(key_depth);
            parent.depth = parent.depth.max(measured.depth);
            parent.weight += measured.weight;
        }
        self.children.push(measured.node);
    }

    fn finish(&mut self, closing: Span) -> Result<(), Problem> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        if open.key_depth > limits::KEY_NESTING {
            let message = format!("this has keys within keys, more than {} levels deep", limits::KEY_NESTING);
            return Err(Problem::error("limit", open.span, message).help("if it is text, put it in quotes"));
        }
        let children = &self.children[open.first_child..];
        let anchored = children.iter().any(|child| child.anchored);
        // The end of a block is only seen at the next token, which may be many comments later.
        let span = match open.style {
            Style::Flow => open.span.to(closing),
            _ => children.iter().fold(open.span, |span, child| span.to(child.span)),
        };
        let content = if open.is_map {
            let mut entries = Vec::with_capacity(children.len() / 2);
            let mut children = self.children.drain(open.first_child..);
            entries.extend(core::iter::from_fn(|| children.next().zip(children.next())));
            drop(children);
            Content::Map(self.settle_keys(entries).into())
        } else {
            Content::List(self.children.drain(open.first_child..).collect())
        };
        let node = Node { span, style: open.style, anchored, content };
        self.add(Measured { node, depth: open.depth + 1, key_depth: open.key_depth, weight: open.weight }, open.anchor);
        Ok(())
    }

    /// Refuses repeated keys and applies `<<`.
    fn settle_keys(&mut self, entries: Vec<(Node, Node)>) -> Vec<(Node, Node)> {
        let is_merge = |key: &Node| key.style == Style::Plain && key.as_str() == Some("<<");
        let differs_from_earlier = |(index, (key, _)): (usize, &(Node, Node))| {
            !is_merge(key) && key.scalar().is_some() && entries[..index].iter().all(|it| it.0.scalar() != key.scalar())
        };
        if entries.len() <= 16 && entries.iter().enumerate().all(differs_from_earlier) {
            return entries;
        }
        let identity = |key: &Node| (key.as_str().is_some(), key.key_text());
        let mut settled: OrderedMap<_, (Node, Node)> = OrderedMap::default();
        for (key, value) in entries {
            match settled.entry(identity(&key)) {
                indexmap::map::Entry::Vacant(slot) => drop(slot.insert((key, value))),
                indexmap::map::Entry::Occupied(mut first) => {
                    let line = self.source.place(first.get().0.span.bytes()).line;
                    let message = format!("`{}` is already defined on line {line}", key.key_text());
                    self.problems.push(if self.is_for_ansible {
                        first.get_mut().1 = value;
                        Problem::warning("duplicate-key", key.span, message).help("Ansible takes this later value")
                    } else {
                        Problem::error("duplicate-key", key.span, message).help("merge the two")
                    });
                }
            }
        }
        let merge = settled.values().position(|(key, _)| is_merge(key)).and_then(|at| settled.shift_remove_index(at));
        if let Some((_, (key, merged))) = merge {
            for source in merged.as_list().unwrap_or(core::slice::from_ref(&merged)) {
                if source.as_map().is_none() {
                    let problem = Problem::error("yaml-syntax", key.span, "`<<` takes a mapping, or a list of them");
                    self.problems.push(problem.help("write `<<: *name`, where `&name` marks a mapping"));
                }
                for entry in source.as_map().unwrap_or_default() {
                    settled.entry(identity(&entry.0)).or_insert_with(|| entry.clone());
                }
            }
        }
        settled.into_values().collect()
    }
}
