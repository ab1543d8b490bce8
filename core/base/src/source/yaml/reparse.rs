//! Parsing a file again after an edit. An editor does so at each keystroke, which nearly always changes one entry.

use core::ops::Range;

use super::build::Builder;
use super::node::{Content, Node, Style};
use crate::source::file::{SourceFile, Span};

/// What parsing `new` gives, given the `document` that `old` gave without any problem. `None` unless that is sure: the
/// text must be the same, or changed only within one entry of a section, not its last.
pub fn reparse(old: &str, document: &Node, new: &SourceFile) -> Option<Node> {
    let text = new.text();
    if text == old {
        return Some(document.clone());
    }
    let is_block = |node: &&Node| node.style == Style::Block && !node.anchored;
    let start = old.bytes().zip(text.bytes()).position(|(old, new)| old != new)?;
    let sections = Some(document).filter(is_block)?.as_map()?;
    let (_, section) = sections.iter().find(|(_, section)| section.span.bytes().contains(&start))?;
    let entries = Some(section).filter(is_block)?.as_map()?;
    let index = entries.iter().rposition(|(key, _)| key.span.bytes().start < start)?;
    let [own, next] = [entries.get(index)?, entries.get(index + 1)?].map(|(key, _)| indentation(old, key));
    let (own, next) = (own?, next?);
    let end = (next.start + text.len()).checked_sub(old.len())?;
    let lines = text.get(own.start..end).filter(|lines| lines.ends_with('\n') && text[end..] == old[next.start..])?;
    let stays_inside = |line: &str| {
        let content = line.trim_start_matches(' ');
        line.len() - content.len() >= own.len() || content.trim_end().is_empty() || content.starts_with('#')
    };
    // A directive at the top changes what values mean, and a merge moves entries from where they were written.
    let is_plain =
        !old[..document.span.bytes().start].contains("%YAML") && !old.contains("<<") && !lines.contains("<<");
    if own.is_empty() || own.len() != next.len() || !is_plain || !lines.split(['\n', '\r']).all(stays_inside) {
        return None;
    }

    // The entries stand as in the file: under a heading, and before another key.
    const HEADING: &str = "_:\n";
    let mut builder = Builder::new(new, document.span.file);
    let piece = builder
        .build(&[HEADING, lines, &old[next.clone()], "_: 1"].concat())
        .ok()?
        .filter(|_| builder.problems.is_empty())?;
    let written = piece.get("_").filter(is_block)?;
    let written = moved(written, 0, own.start as isize - HEADING.len() as isize);
    let ((last, _), written) = written.as_map().filter(|_| written.span.bytes().start == own.end)?.split_last()?;
    if last.span.bytes().start != end + next.len() {
        return None;
    }
    let others = || entries[..index].iter().chain(&entries[index + 1..]);
    if written.iter().any(|(key, _)| key.as_str().is_none() || others().any(|it| it.0.as_str() == key.as_str())) {
        return None;
    }

    let shift = |node: &Node| moved(node, next.start, text.len() as isize - old.len() as isize);
    let later = entries[index + 1..].iter().map(|(key, body)| (shift(key), shift(body)));
    let entries = Content::Map(entries[..index].iter().chain(written).cloned().chain(later).collect());
    let stretched = |node: &Node, content| {
        let end = (node.span.bytes().end + text.len() - old.len()) as u32;
        Node { span: Span { end, ..node.span }, content, ..*node }
    };
    let sections = sections.iter().map(|(key, value)| match core::ptr::eq(value, section) {
        true => (key.clone(), stretched(value, entries.clone())),
        false => (shift(key), shift(value)),
    });
    Some(stretched(document, Content::Map(sections.collect())))
}

/// The spaces before a key, if nothing else is on its line before it.
fn indentation(text: &str, key: &Node) -> Option<Range<usize>> {
    let before = text.get(..key.span.bytes().start)?.trim_end_matches(' ');
    before.ends_with('\n').then(|| before.len()..key.span.bytes().start)
}

/// A node that starts at `from` or later, with every span moved.
fn moved(node: &Node, from: usize, by: isize) -> Node {
    let bytes = node.span.bytes();
    if bytes.start < from {
        return node.clone();
    }
    let content = match &node.content {
        Content::Scalar(_) => node.content.clone(),
        Content::List(items) => Content::List(items.iter().map(|item| moved(item, 0, by)).collect()),
        Content::Map(entries) => {
            Content::Map(entries.iter().map(|(key, value)| (moved(key, 0, by), moved(value, 0, by))).collect())
        }
    };
    let span = Span::new(node.span.file, bytes.start.wrapping_add_signed(by)..bytes.end.wrapping_add_signed(by));
    Node { span, content, ..*node }
}
