//! Small changes to a YAML file's text, which leave every other byte as it was.

use core::ops::Range;

use allot_base::prelude::*;
use allot_base::source::yaml::{Node, Style};

use super::entry::{MARK, Setting};

/// Bytes to replace, and their replacement, whose lines end in `\n`.
pub(super) type Splice = (Range<usize>, String);

/// Splices at one place go in in the order given.
pub(super) fn apply(text: &str, mut splices: Vec<Splice>) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    splices.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut result, mut done) = (String::new(), 0);
    for (bytes, replacement) in splices {
        result.push_str(text.get(done..bytes.start).unwrap_or_default());
        result.push_str(&replacement.replace('\n', newline));
        done = done.max(bytes.end);
    }
    result + text.get(done..).unwrap_or_default()
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length)
}

fn column(text: &str, node: &Node) -> usize {
    node.span.bytes().start - line_start(text, node.span.bytes().start)
}

/// Just past a value's last character.
fn value_end(text: &str, key: &Node, value: &Node) -> usize {
    let after_key = key.span.bytes().end;
    let colon = text[after_key..].find(':').map_or(after_key, |at| after_key + at + 1);
    text[..value.span.bytes().end].trim_end().len().max(colon)
}

/// Whether an earlier round of advice wrote this value.
pub(super) fn is_ours(text: &str, value: &Node) -> bool {
    let end = value.span.bytes().end;
    value.style != Style::Block && text[end..line_end(text, end)].contains(MARK)
}

/// The pair with this key, if the mapping itself has it rather than `<<`.
pub(super) fn own_pair<'a>(mapping: &'a Node, key: &str) -> Option<&'a (Node, Node)> {
    mapping.entry(key).filter(|(name, _)| mapping.span.contains(name.span))
}

/// Gives a key of `mapping` its value, adding the key if need be. `None` if that cannot be done safely.
pub(super) fn set(text: &str, mapping: &Node, setting: &Setting) -> Option<Vec<Splice>> {
    let pairs = mapping.as_map().filter(|_| !mapping.anchored)?;
    let start = mapping.span.bytes().start;
    let Some((key, value)) = own_pair(mapping, setting.key) else {
        if mapping.style == Style::Flow {
            let inside = start + text[start..].find('{')? + 1;
            let comma = if pairs.is_empty() { "" } else { ", " };
            return Some(vec![(inside..inside, format!("{}: {}{comma}", setting.key, setting.value))]);
        }
        // Above the comments that belong to the first key, or below that key if it shares its line with a dash.
        let indent = column(text, mapping);
        let mut at = line_start(text, start);
        if text[at..start].contains('-') {
            at = line_end(text, start);
        } else {
            while at > 0 && {
                at = text[..at].trim_end().len();
                text[line_start(text, at)..at].trim_start().starts_with('#')
            } {
                at = line_start(text, at);
            }
            at = line_end(text, at);
        }
        return Some(vec![(at..at, format!("\n{:indent$}{}", "", setting.line()))]);
    };
    let (after_key, end) = (key.span.bytes().end, value_end(text, key, value));
    // Comments between the key and its value stay, after the new value.
    let before_value = &text[after_key..value.span.bytes().start.clamp(after_key, end)];
    let kept: String =
        before_value.lines().filter_map(|line| Some(["  ", line[line.find('#')?..].trim_end()].concat())).collect();
    let mut splices =
        vec![(after_key..end, format!(": {}{}", setting.value, if mapping.style == Style::Flow { "" } else { &kept }))];
    if mapping.style != Style::Flow {
        let rest = &text[end..line_end(text, end)];
        let theirs = rest.split(MARK).next().unwrap_or_default().trim_end();
        splices.push((end + theirs.len()..end + rest.len(), setting.remark()));
    }
    Some(splices)
}

/// Adds entries at the end of `tools:`. They are written by `entries`, given the indent of a key and of each level.
pub(super) fn append(text: &str, document: &Node, entries: &dyn Fn(&str, &str) -> String) -> Option<Vec<Splice>> {
    (document.style == Style::Block).then_some(())?;
    let outer = column(text, document);
    let block = |indent: usize| format!("\n{}", entries(&" ".repeat(indent), &" ".repeat(indent - outer)).trim_end());
    let Some((key, tools)) = own_pair(document, "tools") else {
        let at = block_end(text, document.span.bytes().start, outer);
        return document
            .get("tools")
            .is_none()
            .then(|| vec![(at..at, format!("\n\n{:outer$}tools:{}", "", block(outer + 2)))]);
    };
    if tools.is_null() || tools.as_map().is_some_and(<[_]>::is_empty) {
        let end = value_end(text, key, tools);
        let at = line_end(text, end);
        return Some(vec![(key.span.bytes().end..end, ":".to_owned()), (at..at, block(outer + 2))]);
    }
    let (indent, at) = (column(text, tools), block_end(text, key.span.bytes().start, outer + 1));
    (tools.style == Style::Block
        && !tools.span.bytes().is_empty()
        && indent > outer
        && tools.span.start > key.span.start)
        .then(|| vec![(at..at, block(indent))])
}

/// The end of the last line, after the one at `from`, of the block whose lines are indented by `indent` or more.
fn block_end(text: &str, from: usize, indent: usize) -> usize {
    let mut end = line_end(text, from);
    let mut at = end;
    for line in text[at..].split_inclusive('\n') {
        let content = line.trim();
        let is_inside = line.len() - line.trim_start().len() >= indent && !line.starts_with("...");
        if is_inside && !content.is_empty() {
            end = at + line.trim_end_matches(['\n', '\r']).len();
        } else if !content.is_empty() && !content.starts_with('#') {
            break;
        }
        at += line.len();
    }
    end
}
