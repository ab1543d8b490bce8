//! `str.format` and `str.format_map`.

use allot_base::prelude::*;

use super::attribute::attribute;
use crate::script::ops::{ascii, format_into, item, push, repr, scan, text};
use crate::value::exceptions::{INDEX_ERROR, KEY_ERROR};
use crate::value::{Args, Outcome, Raised, Runtime, Value};

/// Names are looked up in `mapping` when there is one, and among the keyword arguments otherwise.
pub fn format_template(rt: &mut Runtime, template: &str, args: Args, mapping: Option<&Value>) -> Outcome {
    let mut fields = Fields { args, mapping, automatic: None, next: 0 };
    fields.expand(rt, template, 0).map(|out| out.as_str().into())
}

struct Fields<'a> {
    args: Args<'a>,
    mapping: Option<&'a Value>,
    /// Whether fields are numbered by position, once one has been seen.
    automatic: Option<bool>,
    next: usize,
}

fn refuse<T>(message: impl Into<Str>) -> Outcome<T> {
    Err(Raised::value_error(message))
}

impl Fields<'_> {
    fn expand(&mut self, rt: &mut Runtime, mut rest: &str, depth: u8) -> Outcome<String> {
        if depth > 1 {
            return refuse("Max string recursion exceeded");
        }
        scan(rt, rest.len().saturating_mul(4))?;
        let mut out = String::new();
        while let Some(start) = rest.find(['{', '}']) {
            rt.step(2)?;
            push(rt, &mut out, &rest[..start])?;
            let (brace, after) = rest[start..].split_at(1);
            rest = match after.strip_prefix(brace) {
                Some(after) => push(rt, &mut out, brace).map(|()| after)?,
                None if brace == "}" || after.is_empty() => {
                    return refuse(format!("Single '{brace}' encountered in format string"));
                }
                None => self.field(rt, &mut out, after, depth)?,
            };
        }
        push(rt, &mut out, rest).map(|()| out)
    }

    /// Writes the field at the start of `source`, and gives what follows its closing brace.
    fn field<'t>(&mut self, rt: &mut Runtime, out: &mut String, source: &'t str, depth: u8) -> Outcome<&'t str> {
        let mut in_index = false;
        let end = source.bytes().position(|byte| {
            in_index = byte == b'[' || (in_index && byte != b']');
            !in_index && b"{}:!".contains(&byte)
        });
        let Some((name, mut rest)) = end.map(|end| source.split_at(end)) else {
            return refuse("expected '}' before end of string");
        };
        let mut conversion = None;
        if rest.starts_with('{') {
            return refuse("unexpected '{' in field name");
        } else if let Some(mut characters) = rest.strip_prefix('!').map(str::chars) {
            conversion = characters.next();
            rest = characters.as_str();
            if conversion.is_none() {
                return refuse("end of string while looking for conversion specifier");
            } else if !rest.is_empty() && !rest.starts_with([':', '}']) {
                return refuse("expected ':' after conversion specifier");
            }
        }
        let (rest, mut open) = (rest.strip_prefix(':').unwrap_or(rest), 1);
        let end = rest.bytes().position(|byte| {
            open += i32::from(byte == b'{') - i32::from(byte == b'}');
            open == 0
        });
        let Some((spec, rest)) = end.map(|end| rest.split_at(end)) else {
            return refuse("unmatched '{' in format spec");
        };
        let value = self.resolve(rt, name)?;
        let value = match conversion {
            None => value,
            Some('s') => text(rt, &value)?.into(),
            Some('r') => repr(rt, &value)?.as_str().into(),
            Some('a') => ascii(rt, &value)?.as_str().into(),
            Some(other) => return refuse(format!("Unknown conversion specifier {other}")),
        };
        let expanded = spec.contains('{').then(|| self.expand(rt, spec, depth + 1)).transpose()?;
        format_into(rt, out, &value, expanded.as_deref().unwrap_or(spec)).map(|()| &rest[1..])
    }

    fn resolve(&mut self, rt: &mut Runtime, name: &str) -> Outcome {
        let split =
            |path| -> (&str, &str) { str::split_at(path, str::find(path, ['.', '[']).unwrap_or(str::len(path))) };
        let (first, mut path) = split(name);
        let mut value = self.argument(rt, first)?;
        while !path.is_empty() {
            rt.step(1)?;
            let (is_attribute, (part, rest)) = match (path.strip_prefix('.'), path.strip_prefix('[')) {
                (Some(rest), _) => (true, split(rest)),
                (_, Some(rest)) => (false, rest.split_once(']').unwrap_or_default()),
                _ => return refuse("Only '.' or '[' may follow ']' in format field specifier"),
            };
            value = match index(part) {
                _ if part.is_empty() => return refuse("Empty attribute in format string"),
                _ if is_attribute => attribute(rt, &value, part)?,
                Some(index) => item(rt, &value, &Value::Int(index.into()))?,
                None => item(rt, &value, &part.into())?,
            };
            path = rest;
        }
        Ok(value)
    }

    fn argument(&mut self, rt: &mut Runtime, name: &str) -> Outcome {
        let position = match (index(name), self.mapping) {
            (None, _) if name.is_empty() => self.next,
            (None, Some(mapping)) => return item(rt, mapping, &name.into()),
            (None, None) => {
                rt.step(self.args.keywords.len() / 8)?;
                let found = self.args.keyword(name).cloned();
                return found.ok_or_else(|| Raised::with_args(&KEY_ERROR, vec![name.into()]));
            }
            (Some(index), _) => index as usize,
        };
        self.next += 1;
        match (self.automatic.replace(name.is_empty()), name.is_empty()) {
            (Some(false), true) => refuse("cannot switch from manual field specification to automatic field numbering"),
            (Some(true), false) => refuse("cannot switch from automatic field numbering to manual field specification"),
            _ if self.mapping.is_some() => refuse("Format string contains positional fields"),
            _ => self.args.positional.get(position).cloned().ok_or_else(|| {
                Raised::new(
                    &INDEX_ERROR,
                    format!("Replacement index {position} out of range for positional args tuple"),
                )
            }),
        }
    }
}

fn index(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
