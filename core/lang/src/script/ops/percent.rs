//! Formatting with `%`.

use allot_base::prelude::*;

use super::basic::{scan, type_name};
use super::convert::{float_to_int, to_float, to_int};
use super::format_spec::{Spec, take, take_number};
use super::subscript::item;
use super::text;
use super::text::{ascii, push, repr};
use crate::value::{Outcome, Raised, Runtime, Value};

pub(super) fn format(rt: &mut Runtime, template: &str, arguments: &Value) -> Outcome {
    scan(rt, template.len())?;
    let builtin = if let Value::Object(object) = arguments { object.as_builtin() } else { None };
    let mut values = match builtin.as_ref().unwrap_or(arguments) {
        Value::Tuple(items) => items.iter(),
        _ => core::slice::from_ref(arguments).iter(),
    };
    let is_mapping = matches!(arguments, Value::Dict(_) | Value::List(_));
    let (mut out, mut rest) = (String::new(), template);
    while let Some((literal, after)) = rest.split_once('%') {
        rt.step(2)?;
        push(rt, &mut out, literal)?;
        rest = after;
        if take(&mut rest, "%").is_some() {
            push(rt, &mut out, "%")?;
            continue;
        }
        let mut named = None;
        if let Some(name) = take_name(&mut rest)? {
            if !is_mapping && !matches!(arguments, Value::Object(_)) {
                return Err(Raised::type_error("format requires a mapping"));
            }
            named = Some(item(rt, arguments, &name.into())?);
            values = [].iter();
        }
        let mut next = || {
            let value = named.take().or_else(|| values.next().cloned());
            value.ok_or_else(|| Raised::type_error("not enough arguments for format string"))
        };
        let spec = take_spec(rt, &mut rest, &mut next)?;
        let code = rest.chars().next().ok_or_else(|| Raised::value_error("incomplete format"))?;
        if !convert(rt, &mut out, spec, code, &next()?)? {
            let index = template[..template.len() - rest.len()].chars().count();
            let shown = if (' '..='~').contains(&code) { code } else { '?' };
            let message = format!("unsupported format character '{shown}' ({:#x}) at index {index}", u32::from(code));
            return Err(Raised::value_error(message));
        }
        rest = &rest[code.len_utf8()..];
    }
    if values.next().is_some() && !is_mapping {
        return Err(Raised::type_error("not all arguments converted during string formatting"));
    }
    push(rt, &mut out, rest).map(|()| out.as_str().into())
}

fn take_name<'a>(rest: &mut &'a str) -> Outcome<Option<&'a str>> {
    let Some(inside) = rest.strip_prefix('(') else { return Ok(None) };
    let mut depth = 1;
    let end = inside.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    let end = end.ok_or_else(|| Raised::value_error("incomplete format key"))?;
    *rest = &inside[end + 1..];
    Ok(Some(&inside[..end]))
}

fn take_spec(rt: &mut Runtime, rest: &mut &str, next: &mut dyn FnMut() -> Outcome) -> Outcome<Spec> {
    let mut spec = Spec::default();
    while let Some(flag) = take(rest, "-+ #0") {
        match flag {
            '-' => spec.align = Some('<'),
            '#' => spec.alternate = true,
            '0' => spec.zero_padded = true,
            _ => spec.sign = spec.sign.max(Some(flag)),
        }
    }
    let mut number = |rest: &mut &str| match take(rest, "*") {
        Some(_) => to_int(rt, &next()?).map_err(|_| Raised::type_error("* wants int")),
        None => Ok(i64::try_from(take_number(rest).unwrap_or(0)).unwrap_or(i64::MAX)),
    };
    let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    let width = number(rest)?;
    spec.width = size(width.unsigned_abs());
    if width < 0 {
        spec.align = Some('<');
    }
    spec.zero_padded &= spec.align.is_none();
    if take(rest, ".").is_some() {
        spec.precision = Some(size(number(rest)?.max(0).unsigned_abs()));
    }
    take(rest, "hlL");
    Ok(spec)
}

/// False when `code` is not a conversion.
fn convert(rt: &mut Runtime, out: &mut String, spec: Spec, code: char, value: &Value) -> Outcome<bool> {
    let required = |what| Raised::type_error(format!("%{code} format: {what} is required, not {}", type_name(value)));
    let as_text = Spec { align: spec.align.or(Some('>')), width: spec.width, ..Spec::default() };
    match (code, value) {
        ('s' | 'r' | 'a', _) => {
            let shown = match code {
                's' => text(rt, value)?,
                'r' => repr(rt, value)?.into(),
                _ => ascii(rt, value)?.into(),
            };
            Spec { precision: spec.precision, ..as_text }.text(rt, out, &shown)?;
        }
        ('c', Value::Str(text)) if text.len() <= 4 && text.chars().count() == 1 => as_text.text(rt, out, text)?,
        ('c', _) => {
            let number = to_int(rt, value).map_err(|_| Raised::type_error("%c requires int or char"))?;
            Spec { kind: Some('c'), ..as_text }.int(rt, out, number)?;
        }
        ('d' | 'i' | 'u', Value::Float(number)) => spec.int(rt, out, float_to_int(*number)?)?,
        ('d' | 'i' | 'u', _) => {
            let number = to_int(rt, value).map_err(|_| required("a real number"))?;
            spec.int(rt, out, number)?;
        }
        ('o' | 'x' | 'X', _) => {
            let number = to_int(rt, value).map_err(|_| required("an integer"))?;
            Spec { kind: Some(code), ..spec }.int(rt, out, number)?;
        }
        ('e' | 'E' | 'f' | 'F' | 'g' | 'G', _) => {
            let number = to_float(rt, value)?;
            Spec { kind: Some(code), ..spec }.float(rt, out, number)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}
