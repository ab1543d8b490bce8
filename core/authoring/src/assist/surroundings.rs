//! Where the cursor is in a rule file. It is read from indentation and brackets, which work while the YAML is half typed.

use allot_base::prelude::*;
use allot_engine::rules::Kind;

const CODE_KEYS: [&str; 8] = ["if", "execute", "rank", "walltime", "exclusive", "cores", "mem", "gpus"];
/// Keys whose values, at any depth, are templates even if they are named like code.
const TEMPLATE_KEYS: [&str; 6] = ["env", "params", "resubmit", "destination_name_override", "fail", "queue"];
const DATA_KEYS: [&str; 2] = ["context", "nodes"];

pub(super) struct Surroundings {
    /// The keys above the cursor, from the section on.
    pub path: Vec<String>,
    /// The value as far as the cursor, with its earlier lines if it is code; or none where a key is being written.
    pub value: Option<String>,
    pub in_comment: bool,
}

/// How far a line's content is indented, counting the dashes of lists.
fn lead(line: &str) -> usize {
    let mut rest = line.trim_start_matches(' ');
    while let Some(item) = rest.strip_prefix("- ") {
        rest = item.trim_start_matches(' ');
    }
    line.len() - rest.len()
}

/// The key that a line starts with, and what follows its colon.
pub(super) fn key_of(line: &str) -> Option<(&str, &str)> {
    let content = Some(&line[lead(line)..]).filter(|content| !content.starts_with(['#', '{', '[', '\t']))?;
    let is_end = |(at, _): &(usize, &str)| content[at + 1..].chars().next().is_none_or(char::is_whitespace);
    let (colon, _) = content.match_indices(':').find(is_end)?;
    Some((content[..colon].trim_end(), content[colon + 1..].trim_start()))
}

pub(super) fn unquoted(key: &str) -> String {
    match key.as_bytes() {
        [b'\'', .., b'\''] => key[1..key.len() - 1].replace("''", "'"),
        [b'"', .., b'"'] => key[1..key.len() - 1].replace("\\\\", "\\"),
        _ => key.into(),
    }
}

/// The first two keys of a path are a section and an entry's name.
fn has_key(path: &[String], keys: &[&str]) -> bool {
    path.iter().skip(2).any(|key| keys.contains(&key.as_str()))
}

fn is_code(path: &[String]) -> bool {
    let key = path.last().map_or("", |key| key.trim_start_matches("min_").trim_start_matches("max_"));
    path.len() > 2
        && CODE_KEYS.contains(&key.trim_start_matches("accepted_"))
        && !has_key(path, &TEMPLATE_KEYS)
        && !has_key(path, &DATA_KEYS)
}

impl Surroundings {
    /// `before` is the file as far as the cursor.
    pub fn of(before: &str) -> Self {
        let mut lines = before.split_inclusive('\n').rev();
        let line = if before.ends_with('\n') { "" } else { lines.next().unwrap_or_default() };
        let (own, mut start, mut indent) = (key_of(line), before.len() - line.len(), lead(line));
        // Each key, and where its value starts. A list may stand at its key's own indentation.
        let mut above = Vec::from_iter(own.map(|(key, value)| (unquoted(key), before.len() - value.len())));
        for earlier in lines {
            if indent == 0 {
                break;
            }
            if let Some((key, value)) = key_of(earlier).filter(|_| lead(earlier) < indent) {
                above.push((unquoted(key), start - value.len()));
                indent = lead(earlier);
            }
            start -= earlier.len();
        }
        above.reverse();
        // The rules may be one part of a larger file.
        let is_section = |key: &str| key == "global" || Kind::SECTIONS.iter().any(|kind| kind.section() == key);
        above.drain(..above.iter().position(|(key, _)| is_section(key)).unwrap_or(0));
        let (mut path, starts): (Vec<String>, Vec<usize>) = above.into_iter().unzip();
        // `#{` starts a map in Rhai.
        let in_comment = line
            .match_indices('#')
            .any(|(at, _)| (at == 0 || line[..at].ends_with(' ')) && !line[at..].starts_with("#{"));
        // Lines of a block of code look like keys too.
        if let Some(code) = (0..path.len()).find(|last| is_code(&path[..=*last])) {
            path.truncate(code + 1);
            return Self { path, value: Some(before[starts[code]..].into()), in_comment };
        }
        let rest = own.map_or(&line[lead(line)..], |(_, value)| value);
        if !rest.starts_with(['[', '{']) {
            return Self { path, value: own.map(|_| rest.into()), in_comment };
        }
        let (keys, written, is_key) = inside_brackets(rest);
        path.extend(keys);
        Self { path, value: (!is_key).then(|| written.into()), in_comment }
    }

    pub fn key(&self, from_last: usize) -> Option<&str> {
        self.path.iter().rev().nth(from_last).map(String::as_str)
    }

    /// The code as far as the cursor, if that is in an expression, a block or the braces of a template.
    pub fn code(&self) -> Option<&str> {
        let value = self.value.as_deref()?;
        let in_braces = value.rsplit_once('{').filter(|(before, code)| !code.contains('}') && !before.ends_with('{'));
        if is_code(&self.path) {
            Some(value)
        } else {
            in_braces.filter(|_| has_key(&self.path, &TEMPLATE_KEYS)).map(|it| it.1)
        }
    }
}

/// Follows `{a: {b: [` into the brackets that are open at the end. It gives their keys, what is written since the last
/// mark, and whether that is a key.
pub(super) fn inside_brackets(text: &str) -> (Vec<String>, &str, bool) {
    // For each: whether it is a mapping, and its present key.
    let (mut open, mut start, mut quote) = (Vec::<(bool, Option<String>)>::new(), 0, None);
    for (at, mark) in text.char_indices() {
        let written = text[start..at].trim();
        let ends_key =
            || text[at + 1..].chars().next().is_none_or(char::is_whitespace) || written.ends_with(['"', '\'']);
        match (quote, mark, open.last_mut()) {
            (Some(_), ..) => quote.take_if(|own| *own == mark).map_or((), drop),
            (_, '"' | '\'', _) if written.is_empty() => quote = Some(mark),
            (_, '{' | '[', _) => open.push((mark == '{', None)),
            (_, '}' | ']', _) => drop(open.pop()),
            (_, ',', Some((_, key))) => *key = None,
            (_, ':', Some((_, key))) if ends_key() => *key = Some(unquoted(written)),
            _ => continue,
        }
        if quote.is_none() && !matches!(mark, '"' | '\'') {
            start = at + 1;
        }
    }
    let is_key = matches!(open.last(), Some((true, None)));
    (open.into_iter().filter_map(|(_, key)| key).collect(), text[start..].trim_start(), is_key)
}
