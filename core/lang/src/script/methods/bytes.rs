//! `bytes`, and the encodings that lead to and from it.

use core::fmt::Write;

use allot_base::prelude::*;

use crate::script::ops::{self, Slice};
use crate::value::exceptions::{INDEX_ERROR, UNICODE_DECODE_ERROR, UNICODE_ENCODE_ERROR};
use crate::value::{Args, Class, Name, Object, Operator, Outcome, Raised, Runtime, Value};

#[rustfmt::skip]
pub const NAMES: &[&str] = &[
    "capitalize", "center", "count", "decode", "endswith", "expandtabs", "find", "fromhex", "hex", "index", "isalnum",
    "isalpha", "isascii", "isdigit", "islower", "isspace", "istitle", "isupper", "join", "ljust", "lower", "lstrip",
    "maketrans", "partition", "removeprefix", "removesuffix", "replace", "rfind", "rindex", "rjust", "rpartition",
    "rsplit", "rstrip", "split", "splitlines", "startswith", "strip", "swapcase", "title", "translate", "upper", "zfill",
];

pub struct Bytes(pub Vec<u8>);

/// Bytes beyond ASCII stand in text as private-use characters, which have no case and are not spaces.
const PRIVATE_USE: u32 = 0xe000;

fn as_text(rt: &mut Runtime, content: &[u8]) -> Outcome<Str> {
    rt.step(content.len() / 4)?;
    let code = |byte: &u8| u32::from(*byte) + if byte.is_ascii() { 0 } else { PRIVATE_USE };
    Ok(content.iter().map(code).filter_map(char::from_u32).collect())
}

fn not_bytes(value: &Value) -> Raised {
    Raised::type_error(format!("a bytes-like object is required, not '{}'", ops::type_name(value)))
}

/// Turns the bytes in a value into text, or its text into bytes.
fn exchange(rt: &mut Runtime, value: &Value, to_bytes: bool) -> Outcome {
    let all = |rt: &mut Runtime| {
        rt.nested(|rt| {
            ops::collect(rt, value)?.iter().map(|item| exchange(rt, item, to_bytes)).collect::<Outcome<Vec<_>>>()
        })
    };
    match value {
        Value::Str(text) if to_bytes => bytes(rt, text.chars().map(|character| character as u8).collect()),
        Value::Str(_) => Err(not_bytes(value)),
        _ if let Some(Bytes(content)) = value.downcast() => as_text(rt, content).and_then(|text| rt.string(&text)),
        Value::Tuple(_) => all(rt).and_then(|items| rt.tuple(items)),
        Value::List(_) | Value::Object(_) => all(rt).and_then(|items| rt.list(items)),
        _ => Ok(value.clone()),
    }
}

pub fn from_numbers(rt: &mut Runtime, numbers: &Value) -> Outcome<Vec<u8>> {
    let out_of_range = |_| Raised::value_error("bytes must be in range(0, 256)");
    ops::collect(rt, numbers)?
        .iter()
        .map(|number| u8::try_from(ops::to_int(rt, number)?).map_err(out_of_range))
        .collect()
}

impl Bytes {
    /// `bytes(...)`.
    pub fn construct(rt: &mut Runtime, args: Args) -> Outcome {
        let content = match args.bind("bytes", [], ["source", "encoding", "errors"])?.1 {
            [None, ..] => Vec::new(),
            [Some(Value::Str(_)), None, _] => return Err(Raised::type_error("string argument without an encoding")),
            [Some(Value::Str(text)), encoding, errors] => return encode(rt, text, encoding, errors),
            [Some(Value::Int(..0)), ..] => return Err(Raised::value_error("negative count")),
            [Some(Value::Int(size)), ..] => rt.allocate(ops::to_size(*size)).map(|()| vec![0; *size as usize])?,
            [Some(numbers), ..] => from_numbers(rt, numbers)?,
        };
        bytes(rt, content)
    }

    fn method(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        match name {
            "decode" => {
                let ([], [encoding, errors]) = args.bind(name, [], ["encoding", "errors"])?;
                decode(rt, &self.0, encoding, errors)
            }
            "hex" if args.positional.is_empty() && args.keywords.is_empty() => {
                rt.step(self.0.len())?;
                rt.string(&self.0.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
            }
            "fromhex" => {
                let text = ops::to_str(&args.exactly::<1>(name)?[0], "fromhex() argument")?;
                rt.step(text.len())?;
                let byte = |pair: &[u8]| {
                    Some((char::from(pair[0]).to_digit(16)? * 16 + char::from(*pair.get(1)?).to_digit(16)?) as u8)
                };
                let content: Option<_> =
                    text.split_ascii_whitespace().flat_map(|word| word.as_bytes().chunks(2)).map(byte).collect();
                bytes(rt, content.ok_or_else(|| Raised::value_error("non-hexadecimal number found in fromhex() arg"))?)
            }
            "hex" | "maketrans" | "translate" => Err(Raised::unsupported(&format!("this use of `bytes.{name}`"))),
            _ => {
                let positional: Vec<_> =
                    args.positional.iter().map(|value| exchange(rt, value, false)).collect::<Outcome<_>>()?;
                let keywords =
                    args.keywords.iter().map(|(name, value)| Ok((name.clone(), exchange(rt, value, false)?)));
                let keywords: Vec<_> = keywords.collect::<Outcome<_>>()?;
                let text = as_text(rt, &self.0)?;
                let result = super::text::call(rt, &text, name, Args { positional: &positional, keywords: &keywords })?;
                exchange(rt, &result.into(), true)
            }
        }
    }

    fn subscript(&self, rt: &mut Runtime, key: &Value) -> Outcome {
        if let Some(slice) = key.downcast::<Slice>() {
            let picked = slice.pick(rt, &self.0)?;
            return ops::scan(rt, picked.len()).and_then(|()| bytes(rt, picked));
        }
        let index = ops::to_int(rt, key)?;
        let place = usize::try_from(if index < 0 { index + self.0.len() as i64 } else { index });
        let byte = place.ok().and_then(|place| self.0.get(place));
        byte.map(|byte| Value::Int((*byte).into())).ok_or_else(|| Raised::new(&INDEX_ERROR, "index out of range"))
    }
}

impl Object for Bytes {
    fn class(&self) -> &'static Class {
        &BYTES
    }

    fn methods(&self) -> &'static [&'static str] {
        NAMES
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        NAMES.contains(&name).then(|| self.method(rt, name, args))
    }

    fn item(&self, rt: &mut Runtime, key: &Value) -> Option<Outcome> {
        Some(self.subscript(rt, key))
    }

    fn contains(&self, rt: &mut Runtime, item: &Value) -> Option<Outcome<bool>> {
        match (item, item.downcast::<Self>()) {
            (Value::Int(_), _) => None,
            (_, None) => Some(Err(not_bytes(item))),
            (_, Some(part)) => Some(as_text(rt, &self.0).and_then(|text| Ok(text.contains(&*as_text(rt, &part.0)?)))),
        }
    }

    fn length(&self, _: &mut Runtime) -> Option<Outcome<usize>> {
        Some(Ok(self.0.len()))
    }

    fn iterate(&self, rt: &mut Runtime) -> Option<Outcome> {
        let numbers = self.0.iter().map(|byte| Value::Int((*byte).into()));
        Some(rt.can_allocate_items(self.0.len()).and_then(|()| rt.list(numbers.collect())))
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        let content = match (operator, other, other.downcast::<Self>()) {
            (Operator::Modulo, ..) if !reflected => Err(Raised::unsupported("formatting bytes with `%`")),
            (Operator::Multiply, Value::Int(count), _) => {
                let count = ops::to_size(*count);
                rt.allocate(self.0.len().saturating_mul(count)).map(|()| self.0.repeat(count))
            }
            (Operator::Add, _, Some(other)) => Ok([&*self.0, &other.0].concat()),
            (_, _, other) => {
                let holds = operator.holds_for(self.0.cmp(&other?.0))?;
                return Some(ops::scan(rt, self.0.len()).map(|()| Value::Bool(holds)));
            }
        };
        Some(content.and_then(|content| bytes(rt, content)))
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.0 == other.0)
    }

    fn hash_code(&self) -> Option<u64> {
        Some(Name::new(self.0.iter().copied().map(char::from).collect::<Str>()).hash_code())
    }

    fn size(&self) -> usize {
        self.0.len().saturating_mul(8)
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        rt.step(self.0.len())?;
        let quote = if self.0.contains(&b'\'') && !self.0.contains(&b'"') { '"' } else { '\'' };
        let mut out = format!("b{quote}");
        for byte in &self.0 {
            match char::from(*byte) {
                other @ ('"' | '\'') if other != quote => out.push(other),
                _ => write!(out, "{}", byte.escape_ascii()).unwrap_or_default(),
            }
        }
        out.push(quote);
        Ok(out)
    }
}

/// An encoding's usual name and the highest character that it has, and what to put for one that it cannot take.
fn codec(encoding: Option<&Value>, errors: Option<&Value>) -> Outcome<(&'static str, char, Option<bool>)> {
    let encoding = encoding.map_or(Ok("utf-8"), |name| ops::to_str(name, "argument 'encoding'"))?;
    let replaces = match errors.map_or(Ok("strict"), |name| ops::to_str(name, "argument 'errors'"))? {
        "strict" => None,
        "ignore" => Some(false),
        "replace" => Some(true),
        other => return Err(Raised::unsupported(&format!("the error handler `{other}`"))),
    };
    match encoding.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
        "utf8" => Ok(("utf-8", char::MAX, replaces)),
        "ascii" | "usascii" => Ok(("ascii", '\x7f', replaces)),
        "latin1" | "iso88591" => Ok(("latin-1", 'ÿ', replaces)),
        _ => Err(Raised::unsupported(&format!("the encoding `{encoding}`"))),
    }
}

pub fn encode(rt: &mut Runtime, text: &str, encoding: Option<&Value>, errors: Option<&Value>) -> Outcome {
    let (name, highest, replaces) = codec(encoding, errors)?;
    if highest == char::MAX {
        return bytes(rt, text.into());
    }
    rt.step(text.len() / 4)?;
    let mut content = Vec::new();
    for (index, character) in text.chars().enumerate() {
        match replaces {
            _ if character <= highest => content.push(character as u8),
            Some(replaces) => content.extend(replaces.then_some(b'?')),
            None => {
                let (shown, range) = (ops::ascii(rt, &character.to_string().as_str().into())?, u32::from(highest) + 1);
                let problem =
                    format!("can't encode character {shown} in position {index}: ordinal not in range({range})");
                return Err(Raised::new(&UNICODE_ENCODE_ERROR, format!("'{name}' codec {problem}")));
            }
        }
    }
    bytes(rt, content)
}

pub fn decode(rt: &mut Runtime, content: &[u8], encoding: Option<&Value>, errors: Option<&Value>) -> Outcome {
    let (name, highest, replaces) = codec(encoding, errors)?;
    rt.step(content.len() / 4)?;
    let mut out = String::new();
    let invalid = |out: &mut String, byte: u8, reason| {
        out.extend((replaces == Some(true)).then_some(char::REPLACEMENT_CHARACTER));
        let problem = || format!("'{name}' codec can't decode byte {byte:#04x} in position {}: {reason}", out.len());
        replaces.map(drop).ok_or_else(|| Raised::new(&UNICODE_DECODE_ERROR, problem()))
    };
    if highest == char::MAX {
        for chunk in content.utf8_chunks() {
            out.push_str(chunk.valid());
            match chunk.invalid() {
                [] => {}
                bad @ [byte @ 0xc2..=0xf4, ..] if bad.as_ptr_range().end == content.as_ptr_range().end => {
                    invalid(&mut out, *byte, "unexpected end of data")?;
                }
                [byte @ 0xc2..=0xf4, ..] => invalid(&mut out, *byte, "invalid continuation byte")?,
                [byte, ..] => invalid(&mut out, *byte, "invalid start byte")?,
            }
        }
    } else {
        for byte in content.iter().copied() {
            if char::from(byte) <= highest {
                out.push(byte.into())
            } else {
                invalid(&mut out, byte, "ordinal not in range(128)")?
            }
        }
    }
    rt.string(&out)
}

pub fn bytes(rt: &mut Runtime, content: Vec<u8>) -> Outcome {
    rt.allocate(content.len())?;
    rt.object(Bytes(content))
}

pub static BYTES: Class = Class::builtin("bytes").constructed_by(Bytes::construct);
