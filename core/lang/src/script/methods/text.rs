//! The methods of strings. Positions count characters, as in Python.

use allot_base::prelude::*;

use super::characters::{self, is_line_break, is_space};
use crate::script::ops::{self, count, push, to_str, type_name};
use crate::value::exceptions::LOOKUP_ERROR;
use crate::value::{Args, Entries, Key, Outcome, Raised, Runtime, Value};

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    "capitalize", "casefold", "center", "count", "encode", "endswith", "expandtabs", "find", "format", "format_map",
    "index", "isalnum", "isalpha", "isascii", "isdecimal", "isdigit", "isidentifier", "islower", "isnumeric",
    "isprintable", "isspace", "istitle", "isupper", "join", "ljust", "lower", "lstrip", "maketrans", "partition",
    "removeprefix", "removesuffix", "replace", "rfind", "rindex", "rjust", "rpartition", "rsplit", "rstrip", "split",
    "splitlines", "startswith", "strip", "swapcase", "title", "translate", "upper", "zfill",
];

/// Every method but `format`, `format_map` and `encode`, which `access` answers.
pub fn call(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome<Option<Value>> {
    if let "startswith" | "endswith" = name {
        return has_affix(rt, text, name, args).map(|found| Some(Value::Bool(found)));
    }
    rt.step(text.len() / 8)?;
    Ok(Some(match name {
        "split" | "rsplit" => split(rt, text, name, args)?,
        "join" => join(rt, text, &args.exactly::<1>("str.join")?[0])?,
        "strip" | "lstrip" | "rstrip" => strip(rt, text, name, args)?,
        "replace" => replace(rt, text, args)?,
        "find" | "rfind" | "index" | "rindex" | "count" => search(rt, text, name, args)?,
        "partition" | "rpartition" => partition(rt, text, name, args)?,
        "removeprefix" | "removesuffix" => {
            let affix = to_str(&args.exactly::<1>(name)?[0], "the argument")?;
            rt.string(
                if name == "removeprefix" { text.strip_prefix(affix) } else { text.strip_suffix(affix) }
                    .unwrap_or(text),
            )?
        }
        "splitlines" => split_lines(rt, text, args)?,
        "center" | "ljust" | "rjust" | "zfill" => justify(rt, text, name, args)?,
        "expandtabs" => expand_tabs(rt, text, args)?,
        "maketrans" => translation_table(rt, args)?,
        "translate" => translate(rt, text, &args.exactly::<1>("str.translate")?[0])?,
        _ => {
            rt.step(if text.is_ascii() { 0 } else { text.len() })?;
            let result = match characters::recase(text, name) {
                Some(changed) => rt.allocate(changed.len()).map(|()| Value::Str(changed))?,
                None if let Some(holds) = characters::test(text, name) => Value::Bool(holds),
                None => return Ok(None),
            };
            args.exactly::<0>(name).map(|_| result)?
        }
    }))
}

/// `text[start:end]` and its offset in characters; `None` when `start` is past `end`.
fn window<'a>(rt: &mut Runtime, text: &'a str, bounds: [Option<&Value>; 2]) -> Outcome<Option<(&'a str, i64)>> {
    if let [None, None] = bounds {
        return Ok(Some((text, 0)));
    }
    ops::scan(rt, text.len())?;
    let length = text.chars().count() as i64;
    let mut bound = |value: Option<&Value>, default| match value {
        None | Some(Value::None) => Ok(default),
        Some(value) => ops::slice_index(rt, value).map(|index| if index < 0 { (index + length).max(0) } else { index }),
    };
    let (start, end) = (bound(bounds[0], 0)?, bound(bounds[1], length)?.min(length));
    let offset = |index: i64| match length as usize == text.len() {
        true => index as usize,
        false => text.char_indices().nth(index as usize).map_or(text.len(), |(offset, _)| offset),
    };
    Ok((start <= end).then(|| (&text[offset(start)..offset(end)], start)))
}

fn has_affix(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome<bool> {
    let [affixes, start, end] = args.between(name, 1)?;
    let text = window(rt, text, [start, end])?;
    let options = match affixes.unwrap_or(&Value::None) {
        Value::Tuple(options) => options,
        one @ Value::Str(_) => core::slice::from_ref(one),
        other => {
            let kind = type_name(other);
            return Err(Raised::type_error(format!("{name} first arg must be str or a tuple of str, not {kind}")));
        }
    };
    for option in options {
        let affix = option.as_str().ok_or_else(|| {
            Raised::type_error(format!("tuple for {name} must only contain str, not {}", type_name(option)))
        })?;
        rt.step(1 + affix.len() / 256)?;
        if text
            .is_some_and(|(text, _)| if name == "startswith" { text.starts_with(affix) } else { text.ends_with(affix) })
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An argument that is searched for, which takes time of its own to prepare.
fn needle<'a>(rt: &mut Runtime, value: &'a Value) -> Outcome<&'a str> {
    let text = value.as_str().ok_or_else(|| Raised::type_error(format!("must be str, not {}", type_name(value))))?;
    rt.step(text.len() / 8).map(|()| text)
}

fn search(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome {
    let [wanted, start, end] = args.between(name, 1)?;
    let (wanted, text) = (needle(rt, wanted.unwrap_or(&Value::None))?, window(rt, text, [start, end])?);
    if name == "count" {
        return Ok(count(text.map_or(0, |(text, _)| match wanted.as_bytes() {
            [wanted] => text.bytes().filter(|byte| byte == wanted).count(),
            _ => text.matches(wanted).count(),
        })));
    }
    let found = text.and_then(|(text, offset)| {
        let end = if name.starts_with('r') { text.rfind(wanted) } else { text.find(wanted) }?;
        Some(offset + text[..end].chars().count() as i64)
    });
    match found {
        None if name.ends_with("index") => Err(Raised::value_error("substring not found")),
        _ => Ok(Value::Int(found.unwrap_or(-1))),
    }
}

fn strings(rt: &mut Runtime, parts: &mut dyn Iterator<Item = &str>) -> Outcome<Vec<Value>> {
    parts.map(|part| rt.step(1).and_then(|()| rt.string(part))).collect()
}

/// A count of times, where a negative one means no limit.
fn most_times(rt: &mut Runtime, count: Option<&Value>) -> Outcome<usize> {
    Ok(usize::try_from(count.map_or(Ok(-1), |count| ops::to_int(rt, count))?).unwrap_or(usize::MAX))
}

fn split(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome {
    let ([], [separator, most]) = args.bind(name, [], ["sep", "maxsplit"])?;
    let (most, backwards) = (most_times(rt, most)?.saturating_add(1), name == "rsplit");
    let mut parts = match separator {
        None | Some(Value::None) => strings(rt, &mut words(text, most, backwards))?,
        Some(separator @ Value::Str(_)) => match needle(rt, separator)? {
            "" => return Err(Raised::value_error("empty separator")),
            // Setting up a search for a longer one takes more time than splitting a tool's id.
            separator if let (&[byte], false) = (separator.as_bytes(), backwards) => {
                strings(rt, &mut text.splitn(most, char::from(byte)))?
            }
            separator if backwards => strings(rt, &mut text.rsplitn(most, separator))?,
            separator => strings(rt, &mut text.splitn(most, separator))?,
        },
        Some(other) => return Err(Raised::type_error(format!("must be str or None, not {}", type_name(other)))),
    };
    if backwards {
        parts.reverse();
    }
    rt.list(parts)
}

fn words(mut rest: &str, most: usize, backwards: bool) -> impl Iterator<Item = &str> {
    (1..=most).map_while(move |number| {
        rest = if backwards { rest.trim_end_matches(is_space) } else { rest.trim_start_matches(is_space) };
        let cut = match backwards {
            _ if number == most => None,
            true => rest.rsplit_once(is_space).map(|(before, word)| (word, before)),
            false => rest.split_once(is_space),
        };
        let word;
        (word, rest) = cut.unwrap_or((rest, ""));
        (!word.is_empty()).then_some(word)
    })
}

fn split_lines(rt: &mut Runtime, mut rest: &str, args: Args) -> Outcome {
    let keep_ends = ops::is_set(rt, args.bind("splitlines", [], ["keepends"])?.1[0])?;
    let mut lines = core::iter::from_fn(|| {
        let (end, mark) = rest.match_indices(is_line_break).next().or((!rest.is_empty()).then_some((rest.len(), "")))?;
        let line;
        (line, rest) = rest.split_at(end + if rest[end..].starts_with("\r\n") { 2 } else { mark.len() });
        Some(if keep_ends { line } else { &line[..end] })
    });
    strings(rt, &mut lines).and_then(|lines| rt.list(lines))
}

fn partition(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome {
    let separator = needle(rt, &args.exactly::<1>(name)?[0])?;
    let around = |(before, after)| [before, separator, after];
    let parts = match name {
        _ if separator.is_empty() => return Err(Raised::value_error("empty separator")),
        "partition" => text.split_once(separator).map_or([text, "", ""], around),
        _ => text.rsplit_once(separator).map_or(["", "", text], around),
    };
    strings(rt, &mut parts.into_iter()).and_then(|parts| rt.tuple(parts))
}

fn join(rt: &mut Runtime, separator: &str, items: &Value) -> Outcome {
    if matches!(items, Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_)) {
        return Err(Raised::type_error("can only join an iterable"));
    }
    let items = ops::collect(rt, items)?;
    rt.built_text(|rt, out| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            let part = item.as_str().ok_or_else(|| {
                Raised::type_error(format!("sequence item {index}: expected str instance, {} found", type_name(item)))
            })?;
            push(rt, out, if index > 0 { separator } else { "" }).and_then(|()| push(rt, out, part))
        })
    })
}

fn strip(rt: &mut Runtime, mut text: &str, name: &str, args: Args) -> Outcome {
    let unwanted = match args.between(name, 0)? {
        [None | Some(Value::None)] => None,
        [Some(Value::Str(unwanted))] => Some(unwanted),
        _ => return Err(Raised::type_error(format!("{name} arg must be None or str"))),
    };
    rt.step((unwanted.map_or(0, |unwanted| unwanted.len()) / 64).saturating_mul(text.len()))?;
    let is_unwanted = |character| unwanted.map_or_else(|| is_space(character), |unwanted| unwanted.contains(character));
    if name != "rstrip" {
        text = text.trim_start_matches(is_unwanted);
    }
    if name != "lstrip" {
        text = text.trim_end_matches(is_unwanted);
    }
    rt.string(text)
}

fn replace(rt: &mut Runtime, text: &str, args: Args) -> Outcome {
    let [old, new, most] = args.between("replace", 2)?;
    let old = to_str(old.unwrap_or(&Value::None), "replace() argument 1")?;
    let new = to_str(new.unwrap_or(&Value::None), "replace() argument 2")?;
    rt.step(old.len() / 8)?;
    let (mut out, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(old).take(most_times(rt, most)?) {
        push(rt, &mut out, &text[copied..start]).and_then(|()| push(rt, &mut out, new))?;
        copied = start + old.len();
    }
    push(rt, &mut out, &text[copied..]).map(|()| out.as_str().into())
}

fn justify(rt: &mut Runtime, text: &str, name: &str, args: Args) -> Outcome {
    let [width, fill] =
        if name == "zfill" { [Some(&args.exactly::<1>(name)?[0]), None] } else { args.between(name, 1)? };
    let width = ops::to_size(ops::to_int(rt, width.unwrap_or(&Value::None))?);
    let fill = match fill.map(|fill| to_str(fill, "The fill character")).transpose()? {
        None if name == "zfill" => "0",
        None => " ",
        Some(fill) if fill.chars().take(2).count() == 1 => fill,
        Some(_) => return Err(Raised::type_error("The fill character must be exactly one character long")),
    };
    let room = width.saturating_sub(text.chars().count());
    rt.allocate(room.saturating_mul(fill.len()).saturating_add(text.len()))?;
    let (sign, text) = text.split_at(usize::from(name == "zfill" && text.starts_with(['+', '-'])));
    let before = match name {
        "ljust" => 0,
        "center" => room / 2 + (room & width & 1),
        _ => room,
    };
    Ok([sign, &fill.repeat(before), text, &fill.repeat(room - before)].concat().as_str().into())
}

fn expand_tabs(rt: &mut Runtime, text: &str, args: Args) -> Outcome {
    let ([], [size]) = args.bind("expandtabs", [], ["tabsize"])?;
    let size = ops::to_size(size.map_or(Ok(8), |size| ops::to_int(rt, size))?);
    let (mut out, mut column) = (String::new(), 0usize);
    rt.allocate(text.len())?;
    for character in text.chars() {
        if character == '\t' {
            let room = column.checked_rem(size).map_or(0, |used| size - used);
            rt.allocate(room)?;
            out.push_str(&" ".repeat(room));
            column += room;
        } else {
            out.push(character);
            column = if matches!(character, '\n' | '\r') { 0 } else { column + 1 };
        }
    }
    Ok(out.as_str().into())
}

fn translation_table(rt: &mut Runtime, args: Args) -> Outcome {
    let code = |character: char| i64::from(u32::from(character));
    let mut table = Entries::default();
    match args.between("maketrans", 1)? {
        [Some(Value::Dict(dict)), None, _] => {
            for (key, value) in dict.entries.borrow().iter() {
                let key = match key.value().as_str().map(str::parse) {
                    Some(Ok(character)) => code(character),
                    Some(Err(_)) => {
                        return Err(Raised::value_error("string keys in translate table must be of length 1"));
                    }
                    None => ops::to_int(rt, key.value())?,
                };
                table.insert(Key::int(key), value.clone());
            }
        }
        [_, None, _] => return Err(Raised::type_error("if you give only one argument to maketrans it must be a dict")),
        texts => {
            let [from, to, dropped] =
                texts.map(|text| text.map_or(Ok(""), |text| to_str(text, "maketrans() argument")));
            let (from, to, dropped) = (from?, to?, dropped?);
            rt.step(from.len() + to.len() + dropped.len())?;
            if from.chars().count() != to.chars().count() {
                return Err(Raised::value_error("the first two maketrans arguments must have equal length"));
            }
            table.extend(from.chars().zip(to.chars()).map(|(from, to)| (Key::int(code(from)), Value::Int(code(to)))));
            table.extend(dropped.chars().map(|character| (Key::int(code(character)), Value::None)));
        }
    }
    rt.dict(table)
}

fn translate(rt: &mut Runtime, text: &str, table: &Value) -> Outcome {
    rt.step(text.len())?;
    let mut out = String::new();
    for character in text.chars() {
        let code = Value::Int(u32::from(character).into());
        let replacement = match ops::item(rt, table, &code) {
            Err(error) if error.is(&LOOKUP_ERROR) => code,
            found => found?,
        };
        match replacement {
            Value::None => {}
            Value::Str(text) => push(rt, &mut out, &text)?,
            Value::Int(code) => push(rt, &mut out, ops::to_char(code)?.encode_utf8(&mut [0; 4]))?,
            _ => return Err(Raised::type_error("character mapping must return integer, None or str")),
        }
    }
    Ok(out.as_str().into())
}
