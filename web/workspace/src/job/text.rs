//! Changes one value in the text of a YAML document, and leaves every other byte as it was.
//!
//! Each change is checked by reading the result with the engine's own reader, so it never means more than was asked.

use std::ops::Range;

use allot_core::data::Data;
use allot_core::source::SourceFile;
use allot_core::source::yaml::{self, Content, Node, Style};

use super::value::spell_text;

const UNTOUCHABLE: &str = "the form cannot change this without changing more, as when an anchor shares it; \
    change it in the YAML view";

#[derive(Clone, Debug, Default)]
pub struct Document {
    /// A byte order mark, or nothing. Spans count from after it.
    mark: &'static str,
    text: String,
    root: Option<Node>,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, String> {
        let file = SourceFile::new("", text);
        let root = yaml::parse(&file, 0).map_err(|problem| {
            let help = problem.help.map(|help| format!(" ({help})")).unwrap_or_default();
            format!("line {}: {}{help}", file.place(problem.span.bytes()).line, problem.message)
        })?;
        let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        Ok(Self { mark, text: file.text().to_owned(), root: root.filter(|root| !root.is_null()) })
    }

    pub fn whole_text(&self) -> String {
        [self.mark, &self.text].concat()
    }

    /// The value at a path of keys; a number picks an item of a list.
    pub fn get(&self, path: &[&str]) -> Option<&Node> {
        path.iter().try_fold(self.root.as_ref()?, |node, key| Some(members(node)[position(node, key)?].value))
    }

    pub fn written(&self, node: &Node) -> &str {
        &self.text[node.span.bytes()]
    }

    /// Whether the document is written as JSON, which it then stays.
    pub fn is_json(&self) -> bool {
        self.text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
    }

    /// Sets a value, given as YAML on one line, and makes the mappings above it. One past a list's end adds an item.
    pub fn set(&mut self, path: &[&str], value: &str) -> Result<(), String> {
        let data = Self::parse(&format!("- {value}"))?.get(&["0"]).map(Node::to_data).unwrap_or_default();
        let expected = changed(&self.data(), path, Some(data.clone()));
        let value = if self.is_json() && Data::from_json(value).is_err() { data.to_string() } else { value.to_owned() };
        let Some(mut parent) = self.root.as_ref() else {
            let start = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
            let end = self.text.len();
            return self.commit(end..end, &format!("{start}{}\n", self.entry(path, &value, Some(0))), &expected);
        };
        let mut rest = path;
        let (bytes, text) = loop {
            let Some((key, below)) = rest.split_first() else { return Err(UNTOUCHABLE.into()) };
            let Some(member) = position(parent, key).map(|index| members(parent)[index]) else {
                break self.addition(parent, rest, &value, &path[..path.len() - rest.len()])?;
            };
            if below.is_empty() || member.value.is_null() {
                break self.replacement(member, &self.nested(below, &value));
            }
            (parent, rest) = (member.value, below);
        };
        self.commit(bytes, &text, &expected)
    }

    /// Removes a value, and each mapping or list that this leaves empty.
    pub fn remove(&mut self, path: &[&str]) -> Result<(), String> {
        let Some((key, above)) = path.split_last() else { return Ok(()) };
        let Some((parent, index)) = self.get(above).and_then(|parent| Some((parent, position(parent, key)?))) else {
            return Ok(());
        };
        let all = members(parent);
        if all.len() == 1 && !above.is_empty() {
            return self.remove(above);
        }
        let (own, next) = (self.start(parent, all[index]), all.get(index + 1).map(|next| self.start(parent, *next)));
        let (line, end) = (self.line_start(own), self.end(all[index]));
        let bytes = if parent.style == Style::Block && self.text[line..own].trim().is_empty() {
            let end = self.line_end(end);
            line..self.text[end..].find('\n').map_or(self.text.len(), |at| end + at + 1)
        } else if let Some(next) = next {
            // A comment before the next member is not this one's.
            own..self.text.get(end..next).and_then(|between| between.find('#')).map_or(next, |at| end + at)
        } else {
            index.checked_sub(1).map_or(own, |before| self.end(all[before]))..end
        };
        self.commit(bytes, "", &changed(&self.data(), path, None))
    }

    fn data(&self) -> Data {
        self.root.as_ref().map_or_else(|| Data::Map([].into()), Node::to_data)
    }

    fn commit(&mut self, bytes: Range<usize>, text: &str, expected: &Data) -> Result<(), String> {
        if bytes.start > bytes.end {
            return Err(UNTOUCHABLE.into());
        }
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let parts = [self.mark, &self.text[..bytes.start], &text.replace('\n', line_end), &self.text[bytes.end..]];
        // As text, because a NaN equals nothing.
        let is_as_asked = |new: &Self| format!("{:?}", new.data()) == format!("{expected:?}");
        *self = Self::parse(&parts.concat()).ok().filter(is_as_asked).ok_or(UNTOUCHABLE)?;
        Ok(())
    }

    fn replacement(&self, member: Member, value: &str) -> (Range<usize>, String) {
        let is_alias = |key: &Node| member.value.span.start < key.span.end;
        match member.key {
            Some(key) if member.value.style == Style::Block || self.is_blank(member.value) || is_alias(key) => {
                (self.after_colon(key)..self.end(member), format!(" {value}"))
            }
            _ => (member.value.span.bytes().start..self.end(member), value.to_owned()),
        }
    }

    /// A new last member of `parent`, which is at the path `above`.
    fn addition(&self, parent: &Node, path: &[&str], value: &str, above: &[&str]) -> Outcome {
        let (all, name) = (members(parent), above.get(1..).unwrap_or_default().join("."));
        let name = if name.is_empty() { above.concat() } else { name };
        let first = all.first().filter(|_| parent.style == Style::Block).map(|first| self.start(parent, *first));
        let column = first.map(|start| self.text[self.line_start(start)..start].chars().count());
        let member = match &parent.content {
            Content::Map(_) => self.entry(path, value, column),
            Content::List(items) if path[0] == items.len().to_string() => {
                format!("{}{}", column.map_or("", |_| "- "), self.nested(&path[1..], value))
            }
            Content::List(items) => return Err(format!("`{name}` is a list, whose next item is `{}`", items.len())),
            Content::Scalar(_) => return Err(format!("`{name}` has a value of its own; remove that first")),
        };
        let (at, text) = match (all.last(), column) {
            (Some(last), Some(column)) => (self.line_end(self.end(*last)), format!("\n{:column$}{member}", "")),
            (Some(last), None) => (self.end(*last), format!(", {member}")),
            (None, _) => (parent.span.bytes().start + 1, member),
        };
        Ok((at..at, text))
    }

    /// `key: value` for a path: as indented lines if it starts at a `column`, and otherwise on one.
    fn entry(&self, path: &[&str], value: &str, column: Option<usize>) -> String {
        let key = if self.is_json() { Data::from(path[0]).to_string() } else { spell_text(path[0]) };
        match column.map(|column| column + 2).filter(|_| path.get(1).is_some_and(|next| *next != "0")) {
            Some(inner) => format!("{key}:\n{:inner$}{}", "", self.entry(&path[1..], value, Some(inner))),
            None => format!("{key}: {}", self.nested(&path[1..], value)),
        }
    }

    /// The value inside the brackets that a path leads through. The key `0` starts a list.
    fn nested(&self, path: &[&str], value: &str) -> String {
        match path {
            [] => value.to_owned(),
            ["0", rest @ ..] => format!("[{}]", self.nested(rest, value)),
            _ => format!("{{{}}}", self.entry(path, value, None)),
        }
    }

    /// Whether nothing is written for this null. Its span is then wherever the parser happened to be.
    fn is_blank(&self, node: &Node) -> bool {
        node.is_null() && !matches!(self.written(node), "~" | "null" | "Null" | "NULL")
    }

    /// Where a member's key, or its dash, starts.
    fn start(&self, parent: &Node, member: Member) -> usize {
        let own = member.key.unwrap_or(member.value).span.bytes().start;
        let has_dash = member.key.is_none() && parent.style == Style::Block;
        self.text[..own].rfind('-').filter(|_| has_dash).unwrap_or(own)
    }

    fn end(&self, Member { key, value }: Member) -> usize {
        let after_key = key.map(|key| self.after_colon(key));
        let own = match members(value).last() {
            Some(last) if value.style == Style::Block => self.end(*last),
            _ if self.is_blank(value) => after_key.unwrap_or(value.span.bytes().start),
            _ => self.text[..value.span.bytes().end].trim_end().len(),
        };
        // An alias has its anchor's span, which is earlier, so its own end is found in the text.
        let Some(after_key) = after_key.filter(|after_key| own < *after_key) else { return own };
        let alias = self.text[after_key..].trim_start();
        let length = alias.find(|mark: char| mark.is_whitespace() || ",]}".contains(mark)).unwrap_or(alias.len());
        self.text.len() - alias.len() + length
    }

    fn after_colon(&self, key: &Node) -> usize {
        let end = key.span.bytes().end;
        self.text[end..].find(':').map_or(end, |at| end + at + 1)
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }
}

type Outcome = Result<(Range<usize>, String), String>;

/// An entry of a mapping, or an item of a list.
#[derive(Clone, Copy)]
struct Member<'a> {
    key: Option<&'a Node>,
    value: &'a Node,
}

fn members(node: &Node) -> Vec<Member<'_>> {
    match &node.content {
        Content::Map(entries) => entries.iter().map(|(key, value)| Member { key: Some(key), value }).collect(),
        Content::List(items) => items.iter().map(|value| Member { key: None, value }).collect(),
        Content::Scalar(_) => Vec::new(),
    }
}

fn position(node: &Node, key: &str) -> Option<usize> {
    match &node.content {
        Content::Map(entries) => entries.iter().position(|(name, _)| name.key_text() == key),
        Content::List(items) => key.parse().ok().filter(|index| *index < items.len()),
        Content::Scalar(_) => None,
    }
}

/// What the document must mean afterwards: `data` with a value set or removed.
fn changed(data: &Data, path: &[&str], value: Option<Data>) -> Data {
    let Some((key, rest)) = path.split_first() else { return value.unwrap_or_default() };
    let new = |old: Option<&Data>| {
        (value.is_some() || !rest.is_empty()).then(|| changed(old.unwrap_or(&Data::Null), rest, value.clone()))
    };
    if data.as_list().is_some() || (*data == Data::Null && *key == "0") {
        let items = data.as_list().unwrap_or_default();
        let index = key.parse().unwrap_or(items.len()).min(items.len());
        let after = items.iter().skip(index + 1).cloned();
        return Data::list(items[..index].iter().cloned().chain(new(items.get(index))).chain(after));
    }
    let entries = data.as_map().unwrap_or_default();
    let index = entries.iter().position(|(name, _)| name == key).unwrap_or(entries.len());
    let own = new(data.get(key)).map(|value| ((*key).into(), value));
    Data::map(entries[..index].iter().cloned().chain(own).chain(entries.iter().skip(index + 1).cloned()))
}
