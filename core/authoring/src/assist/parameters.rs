//! Which of a tool's parameters the code at the cursor is about, read backwards from text that may be half typed.

use allot_base::prelude::*;

use super::surroundings::inside_brackets;
use crate::tools::form::ITEM;

/// How many assignments are followed back.
const MOST_ALIASES: usize = 12;

#[derive(Debug, PartialEq)]
pub(super) enum Wanted {
    /// A key of the group at this path.
    Key(Vec<String>),
    /// A value of the parameter at this path.
    Value(Vec<String>),
}

/// `code` ends where the text of a string starts, or in Rhai after a dot.
pub(super) fn wanted(code: &str) -> Option<Wanted> {
    let head = code.strip_suffix(['"', '\'']).unwrap_or(code).trim_end();
    if let Some((_, arguments)) = code
        .rsplit_once("job_args_match(")
        .filter(|(_, it)| it.matches(['{', '[']).count() > it.matches(['}', ']']).count())
    {
        let (path, _, is_key) = inside_brackets(&arguments[arguments.find('{')?..]);
        return Some(if is_key { Wanted::Key(path) } else { Wanted::Value(path) });
    }
    let line = head.rsplit('\n').next()?;
    let in_list = line
        .rsplit_once(" in ")
        .filter(|(_, list)| list.starts_with(['[', '(', '{']) && !list.contains([']', ')', '}']));
    let compared = ["==", "!="].iter().find_map(|operator| head.strip_suffix(operator));
    if let Some(subject) = compared.or(in_list.map(|(_, list)| &head[..head.len() - list.len() - " in ".len()])) {
        return path_of(subject.trim_end().trim_end_matches(" not"), MOST_ALIASES).map(Wanted::Value);
    }
    let group = [".get(", "?[", "[", "?.", "."].iter().find_map(|opening| head.strip_suffix(opening))?;
    path_of(group, MOST_ALIASES).map(Wanted::Key)
}

/// Whether the text ends inside a string that began on its last line, and then where that string's text starts.
pub(super) fn string_start(code: &str) -> Option<usize> {
    let line = code.rfind('\n').map_or(0, |end| end + 1);
    // The quote of a YAML scalar is not the code's own.
    let from = if line == 0 && code.starts_with(['"', '\'']) { 1 } else { line };
    let step = |open: Option<(char, usize)>, (at, mark): (usize, char)| match open {
        Some((quote, _)) => open.filter(|_| quote != mark),
        None => matches!(mark, '"' | '\'').then_some((mark, from + at + 1)),
    };
    code[from..].char_indices().fold(None, step).map(|(_, start)| start)
}

/// The path among the job's parameters of the expression that `code` ends in.
fn path_of(code: &str, aliases: usize) -> Option<Vec<String>> {
    let (mut code, mut steps) = (code, Vec::new());
    let mut path = loop {
        code = code.trim_end().trim_end_matches('?');
        let name = &code[code.trim_end_matches(|it: char| it.is_alphanumeric() || it == '_').len()..];
        if let Some(owner) = code.strip_suffix(name).and_then(|it| it.strip_suffix('.')).filter(|_| !name.is_empty()) {
            steps.push(name.to_owned());
            code = owner;
            continue;
        } else if !name.is_empty() {
            break alias(&code[..code.len() - name.len()], name, aliases.checked_sub(1)?)?;
        }
        let (before, inside) = last_brackets(code)?;
        let text = inside.trim_start().strip_prefix(['"', '\'']).and_then(|it| it.split(['"', '\'']).next());
        code = match (code.as_bytes().last()?, before.strip_suffix(".get")) {
            (b')', _) if before.ends_with("get_param_values") || before.ends_with("param_values") => break Vec::new(),
            (b'}', _) if inside.contains("job.parameters") => break Vec::new(),
            (b')', Some(owner)) => {
                steps.push(text?.to_owned());
                owner
            }
            (b')', None) => &code[..before.len() + 1 + without_default(inside).len()],
            (b']', _) => {
                steps.push(text.unwrap_or(ITEM).to_owned());
                before
            }
            _ => return None,
        };
    };
    path.extend(steps.into_iter().rev());
    Some(path)
}

/// What a variable was last set to in `before`, or runs through.
fn alias(before: &str, name: &str, aliases: usize) -> Option<Vec<String>> {
    let mut end = before.len();
    for line in before.split_inclusive('\n').rev() {
        end -= line.len();
        let statement = line.trim_start().trim_start_matches("let ");
        let looped = line.split_once(&format!("for {name} in ")).map(|(_, list)| list);
        let assigned = statement.strip_prefix(name).and_then(|rest| rest.trim_start().strip_prefix('='));
        let Some(value) = assigned.filter(|value| !value.starts_with('=')).or(looped) else { continue };
        let own = without_default(value.trim_end().trim_end_matches([';', ':', '{']));
        let mut path = path_of(&before[..end + line.len() - value.len() + own.len()], aliases)?;
        path.extend(looped.map(|_| ITEM.to_owned()));
        return Some(path);
    }
    None
}

fn without_default(expression: &str) -> &str {
    [" or ", " ?? "].iter().fold(expression, |kept, operator| kept.split(operator).next().unwrap_or(kept))
}

/// What stands before the brackets that `code` ends in, and what is inside them.
fn last_brackets(code: &str) -> Option<(&str, &str)> {
    let mut depth = 0_i32;
    let (start, _) = code.strip_suffix([')', ']', '}']).map(|_| code)?.char_indices().rfind(|(_, mark)| {
        depth += i32::from(matches!(mark, ')' | ']' | '}')) - i32::from(matches!(mark, '(' | '[' | '{'));
        depth == 0
    })?;
    Some((&code[..start], &code[start + 1..code.len() - 1]))
}
