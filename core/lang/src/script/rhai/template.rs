//! Splits a template into its text and its `{code:spec}` fields.

use core::ops::Range;

use allot_base::prelude::*;

use super::scan::{Scanner, syntax_error};
use crate::script::program::CompileError;

pub enum Part<T> {
    Text(Str),
    Field { code: T, spec: Vec<Part<T>>, range: Range<u32> },
}

/// Takes a field's code and its offset in the template.
type Read<'a, T> = &'a dyn Fn(&str, u32) -> Result<T, CompileError>;

pub fn parse<T>(text: &str, read: Read<T>) -> Result<Vec<Part<T>>, CompileError> {
    parts(text, &mut 0, 0, read)
}

/// `level` counts the fields whose spec this is.
fn parts<T>(text: &str, at: &mut usize, level: u8, read: Read<T>) -> Result<Vec<Part<T>>, CompileError> {
    let mut parts = Vec::new();
    while *at < text.len() {
        let (rest, brace) = (&text[*at..], *at as u32..*at as u32 + 1);
        let plain = rest.find(['{', '}']).unwrap_or(rest.len());
        if plain > 0 || (level == 0 && (rest.starts_with("{{") || rest.starts_with("}}"))) {
            parts.push(Part::Text(rest[..plain.max(1)].into()));
            *at += if plain > 0 { plain } else { 2 };
            continue;
        }
        match (rest.starts_with('}'), level) {
            (true, 0) => return Err(syntax_error("a single `}` is not allowed", brace)),
            (true, _) => break,
            (false, 2) => return Err(syntax_error("fields are nested too deeply", brace)),
            (false, _) => {}
        }
        let code = &rest[1..][..code_length(&rest[1..])];
        *at += 1 + code.len();
        let has_spec = text[*at..].starts_with(':');
        *at += usize::from(has_spec);
        let spec = if has_spec { self::parts(text, at, level + 1, read)? } else { Vec::new() };
        if !text[*at..].starts_with('}') {
            return Err(syntax_error("this `{` is never closed", brace));
        }
        *at += 1;
        parts.push(Part::Field { code: read(code, brace.end)?, spec, range: brace.start..*at as u32 });
    }
    Ok(parts)
}

/// Up to the first `:` or `}` that is outside all brackets and strings.
fn code_length(text: &str) -> usize {
    let mut scanner = Scanner::new(text);
    loop {
        let is_outside = scanner.depth() == 0;
        match scanner.next() {
            Some((token, _)) if is_outside && matches!(&text[token.clone()], ":" | "}") => return token.start,
            Some(_) => {}
            None => return text.len(),
        }
    }
}
