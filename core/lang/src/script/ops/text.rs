//! `str`, `repr` and `ascii`.

use core::fmt::Write;

use allot_base::prelude::*;

use super::compare::identical;
use super::set_order::set_members;
use crate::value::exceptions::{KEY_ERROR, OS_ERROR};
use crate::value::{Args, Dict, DictKind, Exception, Outcome, Runtime, Value};

/// Appends text, and charges for it.
#[inline]
pub fn push(rt: &mut Runtime, out: &mut String, text: &str) -> Outcome<()> {
    rt.allocate(text.len()).map(|()| out.push_str(text))
}

/// `str(value)`.
pub fn text(rt: &mut Runtime, value: &Value) -> Outcome<Str> {
    match value {
        Value::Str(text) => Ok(text.clone()),
        Value::Int(number) => Ok(itoa::Buffer::new().format(*number).into()),
        // Outside this range, Python and zmij write exponents differently.
        Value::Float(number) if (1e-4..1e15).contains(number) => Ok(zmij::Buffer::new().format_finite(*number).into()),
        Value::Exception(exception) => rt.nested(|rt| exception_text(rt, exception)),
        Value::Object(object) => {
            let text = rt.nested(|rt| object.text(rt))?;
            rt.allocate(text.len()).map(|()| text.into())
        }
        _ => repr(rt, value).map(Str::from),
    }
}

fn exception_text(rt: &mut Runtime, exception: &Exception) -> Outcome<Str> {
    let is = |class| exception.class.is_subclass_of(class) && exception.host_classes.is_empty();
    Ok(match exception.args.as_slice() {
        [] => Str::default(),
        [key] if is(&KEY_ERROR) => repr(rt, key)?.into(),
        [message] => text(rt, message)?,
        [number, message, path @ ..] if is(&OS_ERROR) && path.len() < 2 => {
            let mut out = format!("[Errno {}] {}", text(rt, number)?, text(rt, message)?);
            if let [path] = path {
                out = format!("{out}: {}", repr(rt, path)?);
            }
            rt.allocate(out.len()).map(|()| out.into())?
        }
        args => repr(rt, &Value::Tuple(args.into()))?.into(),
    })
}

pub fn repr(rt: &mut Runtime, value: &Value) -> Outcome<String> {
    let mut printer = Printer::default();
    printer.value(rt, value).map(|()| printer.out)
}

pub fn ascii(rt: &mut Runtime, value: &Value) -> Outcome<String> {
    let mut out = String::new();
    for character in repr(rt, value)?.chars() {
        if character.is_ascii() {
            out.push(character)
        } else {
            rt.allocate(10).map(|()| escape(&mut out, character))?
        }
    }
    Ok(out)
}

#[derive(Default)]
struct Printer {
    out: String,
    /// The containers being printed, so that one that holds itself shows as `...`.
    open: Vec<Value>,
}

impl Printer {
    fn put(&mut self, rt: &mut Runtime, text: &str) -> Outcome<()> {
        push(rt, &mut self.out, text)
    }

    fn value(&mut self, rt: &mut Runtime, value: &Value) -> Outcome<()> {
        rt.step(1)?;
        let text = match value {
            Value::None => return self.put(rt, "None"),
            Value::Bool(flag) => return self.put(rt, if *flag { "True" } else { "False" }),
            Value::Int(number) => number.to_string(),
            Value::Float(number) => rt.step(4).map(|()| float_repr(*number))?,
            Value::Str(text) => rt.step(text.len() / 8).map(|()| quoted(text))?,
            Value::Function(function) => format!("<built-in function {}>", function.name),
            Value::Class(class) if class.module == "builtins" => format!("<class '{}'>", class.name),
            Value::Class(class) => format!("<class '{}.{}'>", class.module, class.name),
            Value::Module(module) => format!("<module '{}'>", module.name),
            Value::Object(object) => rt.nested(|rt| object.repr(rt))?,
            _ if self.open.iter().any(|outer| identical(outer, value)) => match value {
                Value::List(_) => "[...]".into(),
                Value::Dict(_) => "{...}".into(),
                _ => "(...)".into(),
            },
            _ => {
                self.open.push(value.clone());
                rt.nested(|rt| self.container(rt, value))?;
                self.open.pop();
                return Ok(());
            }
        };
        self.put(rt, &text)
    }

    fn container(&mut self, rt: &mut Runtime, value: &Value) -> Outcome<()> {
        match value {
            Value::List(_) => super::iterate::collect(rt, value).and_then(|items| self.items(rt, "[", &items, "]")),
            Value::Tuple(items) => self.items(rt, "(", items, if items.len() == 1 { ",)" } else { ")" }),
            Value::Set(set) => match (set_members(rt, set)?, set.frozen) {
                (members, frozen) if members.is_empty() => self.put(rt, if frozen { "frozenset()" } else { "set()" }),
                (members, true) => self.items(rt, "frozenset({", &members, "})"),
                (members, false) => self.items(rt, "{", &members, "}"),
            },
            Value::Dict(dict) => self.dict(rt, dict),
            Value::Exception(exception) => {
                self.put(rt, exception.class_name())?;
                self.items(rt, "(", &exception.args, ")")
            }
            _ => Ok(()),
        }
    }

    fn items(&mut self, rt: &mut Runtime, open: &str, items: &[Value], close: &str) -> Outcome<()> {
        self.put(rt, open)?;
        for (index, item) in items.iter().enumerate() {
            self.put(rt, if index > 0 { ", " } else { "" })?;
            self.value(rt, item)?;
        }
        self.put(rt, close)
    }

    fn dict(&mut self, rt: &mut Runtime, dict: &Dict) -> Outcome<()> {
        rt.allocate_items(dict.entries.borrow().len() * 2)?;
        let mut pairs: Vec<_> =
            dict.entries.borrow().iter().map(|(key, item)| [key.value().clone(), item.clone()]).collect();
        let [open, before, between, after, close] = match &dict.kind {
            DictKind::Plain => ["{", "", ": ", "", "}"],
            DictKind::Ordered if pairs.is_empty() => return self.put(rt, "OrderedDict()"),
            DictKind::Ordered => ["OrderedDict([", "(", ", ", ")", "])"],
            DictKind::Counter if pairs.is_empty() => return self.put(rt, "Counter()"),
            DictKind::Counter => {
                if let Ok(Value::List(ranked)) = super::sort::most_common(rt, dict, Args::default()) {
                    let pair = |pair: &Value| match pair {
                        Value::Tuple(pair) => <&[Value; 2]>::try_from(&**pair).ok().cloned(),
                        _ => None,
                    };
                    pairs = ranked.borrow().iter().filter_map(pair).collect();
                }
                ["Counter({", "", ": ", "", "})"]
            }
            DictKind::Default(factory) => {
                self.items(rt, "defaultdict(", core::slice::from_ref(factory), ", ")?;
                ["{", "", ": ", "", "})"]
            }
        };
        self.put(rt, open)?;
        for (index, [key, item]) in pairs.iter().enumerate() {
            self.put(rt, if index > 0 { ", " } else { "" })?;
            self.items(rt, before, core::slice::from_ref(key), between)?;
            self.items(rt, "", core::slice::from_ref(item), after)?;
        }
        self.put(rt, close)
    }
}

/// `repr` of a string.
pub fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::with_capacity(text.len() + 2);
    out.push(quote);
    for character in text.chars() {
        match character {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if character == quote || character == '\\' => out.extend(['\\', character]),
            _ if is_printable(character) => out.push(character),
            _ => escape(&mut out, character),
        }
    }
    out.push(quote);
    out
}

fn escape(out: &mut String, character: char) {
    let _ = match u32::from(character) {
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x1_0000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    };
}

pub fn is_printable(character: char) -> bool {
    if character.is_ascii() {
        return !character.is_ascii_control();
    }
    // Rust escapes the same classes of characters as Python does, and also accents, unless they follow something.
    ['a', character].into_iter().collect::<Str>().escape_debug().nth(1) == Some(character)
}

/// The shortest text that reads back as the same float.
pub fn float_repr(number: f64) -> String {
    if number.is_nan() {
        "nan".into()
    } else if number.is_infinite() {
        number.to_string()
    } else if number != 0.0 && !(1e-4..1e16).contains(&number.abs()) {
        with_python_exponent(&format!("{number:e}"))
    } else if libm::trunc(number) == number && number != 0.0 {
        format!("{}.0", number as i64)
    } else {
        format!("{number:?}")
    }
}

/// Rust's `1e5` as Python's `1e+05`.
pub(super) fn with_python_exponent(scientific: &str) -> String {
    let (digits, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
}
