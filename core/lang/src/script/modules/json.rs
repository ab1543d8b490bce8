//! `json`: `dumps` and `loads`, with Python's layout, its `NaN` and its error messages.

use core::fmt::Write;

use allot_base::prelude::*;

use super::support::{call, count, flag_or, functions, given, left_out, text_argument};
use crate::script::{access, ops};
use crate::value::{Args, Class, Entries, Key, Module, Outcome, Raised, Runtime, Value, exceptions};

pub static MODULE: Module = Module {
    name: "json",
    functions: functions![
        "dumps" => dumps,
        "loads" => loads,
        "load" => load,
        "dump" => dump,
    ],
    classes: &[&DECODE_ERROR],
    other: |rt, name| match name {
        "decoder" => Some(Value::Module(&DECODER)),
        _ => left_out(rt, "json", "JSONDecoder JSONEncoder encoder", name),
    },
};

static DECODER: Module = Module { name: "json.decoder", functions: &[], classes: &[&DECODE_ERROR], other: |_, _| None };
static DECODE_ERROR: Class = Class::new("json.decoder", "JSONDecodeError").extending(&exceptions::VALUE_ERROR);

fn refuse_options(args: Args, function: &str, options: &[&str]) -> Outcome<()> {
    match options.iter().find(|option| given(args.keyword(option)).is_some()) {
        Some(option) => Err(Raised::unsupported(&format!("`{option}` in `json.{function}`"))),
        None => Ok(()),
    }
}

fn load(rt: &mut Runtime, args: Args) -> Outcome {
    let [file] = Args::of(args.positional).exactly("load")?;
    let text = access::call_method(rt, file, "read", Args::default())?;
    loads(rt, Args { positional: &[text], ..args })
}

fn dump(rt: &mut Runtime, args: Args) -> Outcome {
    let [_, file] = Args::of(args.positional).exactly("dump")?;
    let text = dumps(rt, Args { positional: &args.positional[..1], ..args })?;
    access::call_method(rt, file, "write", Args::of(&[text])).map(|_| Value::None)
}

fn dumps(rt: &mut Runtime, args: Args) -> Outcome {
    refuse_options(args, "dumps", &["cls"])?;
    let options = [
        "indent",
        "separators",
        "default",
        "sort_keys",
        "ensure_ascii",
        "allow_nan",
        "skipkeys",
        "check_circular",
        "cls",
    ];
    let ([value], [indent, separators, default, sort_keys, ensure_ascii, allow_nan, skip_keys, ..]) =
        args.bind("dumps", ["obj"], options)?;
    let indent = match given(indent) {
        None => None,
        Some(Value::Str(text)) => Some(text.to_string()),
        Some(width) => {
            let width = count(ops::to_int(rt, width)?);
            Some(rt.allocate(width).map(|()| " ".repeat(width))?)
        }
    };
    let (comma, colon) = match given(separators).map(|pair| ops::collect(rt, pair)).transpose()?.as_deref() {
        None => (if indent.is_some() { "," } else { ", " }.into(), ": ".into()),
        Some([comma, colon]) => (text_argument("dumps", comma)?.clone(), text_argument("dumps", colon)?.clone()),
        Some(_) => return Err(Raised::value_error("separators must be a pair")),
    };
    let mut writer = Writer {
        out: String::new(),
        open: Vec::new(),
        indent,
        comma,
        colon,
        default: given(default).cloned(),
        sort_keys: flag_or(rt, sort_keys, false)?,
        ensure_ascii: flag_or(rt, ensure_ascii, true)?,
        allow_nan: flag_or(rt, allow_nan, true)?,
        skip_keys: flag_or(rt, skip_keys, false)?,
    };
    writer.value(rt, value)?;
    Ok(writer.out.as_str().into())
}

struct Writer {
    out: String,
    /// The containers being written, outermost first.
    open: Vec<Value>,
    indent: Option<String>,
    comma: Str,
    colon: Str,
    default: Option<Value>,
    sort_keys: bool,
    ensure_ascii: bool,
    allow_nan: bool,
    skip_keys: bool,
}

impl Writer {
    fn value(&mut self, rt: &mut Runtime, value: &Value) -> Outcome<()> {
        rt.step(1)?;
        if let Some(text) = self.scalar(value)? {
            return rt.allocate(text.len()).map(|()| self.out.push_str(&text));
        }
        match value {
            Value::Str(text) => self.string(rt, text),
            Value::List(_) | Value::Tuple(_) | Value::Dict(_) => rt.nested(|rt| self.container(rt, value)),
            _ => {
                let builtin = if let Value::Object(object) = value { object.as_builtin() } else { None };
                let substitute = match (builtin, &self.default) {
                    (Some(builtin), _) => builtin,
                    (None, Some(default)) => call(rt, default, core::slice::from_ref(value))?,
                    (None, None) => {
                        let name = ops::type_name(value);
                        return Err(Raised::type_error(format!("Object of type {name} is not JSON serializable")));
                    }
                };
                rt.nested(|rt| self.value(rt, &substitute))
            }
        }
    }

    fn scalar(&self, value: &Value) -> Outcome<Option<String>> {
        Ok(Some(match *value {
            Value::None => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Float(number) if number.is_finite() => ops::float_repr(number).to_string(),
            Value::Float(_) if !self.allow_nan => {
                return Err(Raised::value_error("Out of range float values are not JSON compliant"));
            }
            Value::Float(number) if number.is_nan() => "NaN".into(),
            Value::Float(number) => if number > 0.0 { "Infinity" } else { "-Infinity" }.into(),
            _ => return Ok(None),
        }))
    }

    fn container(&mut self, rt: &mut Runtime, container: &Value) -> Outcome<()> {
        if self.open.iter().any(|open| ops::identical(open, container)) {
            return Err(Raised::value_error("Circular reference detected"));
        }
        let is_dict = matches!(container, Value::Dict(_));
        let mut items = ops::collect(rt, container)?;
        if is_dict && self.sort_keys {
            let keys = rt.list(items)?;
            access::call_method(rt, &keys, "sort", Args::default())?;
            items = ops::collect(rt, &keys)?;
        }
        self.out.push(if is_dict { '{' } else { '[' });
        self.open.push(container.clone());
        let start = self.out.len();
        for item in &items {
            let key = if is_dict { self.key(item)? } else { None };
            if is_dict && key.is_none() {
                continue;
            }
            rt.allocate(self.comma.len() + self.colon.len())?;
            if self.out.len() > start {
                self.out.push_str(&self.comma);
            }
            self.new_line(rt)?;
            if let Some(key) = key {
                self.string(rt, &key)?;
                self.out.push_str(&self.colon);
            }
            let item = if is_dict { ops::item(rt, container, item)? } else { item.clone() };
            self.value(rt, &item)?;
        }
        self.open.pop();
        if !items.is_empty() {
            self.new_line(rt)?;
        }
        self.out.push(if is_dict { '}' } else { ']' });
        Ok(())
    }

    /// `None` for a key to skip.
    fn key(&self, key: &Value) -> Outcome<Option<String>> {
        match self.scalar(key)?.or_else(|| key.as_str().map(String::from)) {
            None if !self.skip_keys => Err(Raised::type_error(format!(
                "keys must be str, int, float, bool or None, not {}",
                ops::type_name(key)
            ))),
            text => Ok(text),
        }
    }

    fn new_line(&mut self, rt: &mut Runtime) -> Outcome<()> {
        if let Some(indent) = &self.indent {
            rt.allocate(indent.len().saturating_mul(self.open.len()))?;
            self.out.push('\n');
            self.out.extend(self.open.iter().map(|_| indent.as_str()));
        }
        Ok(())
    }

    fn string(&mut self, rt: &mut Runtime, text: &str) -> Outcome<()> {
        let is_plain = |letter: char| letter >= ' ' && (letter < '\x7f' || !self.ensure_ascii);
        rt.allocate(text.len().saturating_mul(if text.chars().all(is_plain) { 2 } else { 6 }))?;
        self.out.push('"');
        for letter in text.chars() {
            if let Some((code, _)) = ESCAPES.iter().find(|(_, meant)| *meant == letter) {
                self.out.extend(['\\', *code]);
            } else if is_plain(letter) {
                self.out.push(letter);
            } else {
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    let _ = write!(self.out, "\\u{unit:04x}");
                }
            }
        }
        self.out.push('"');
        Ok(())
    }
}

const ESCAPES: [(char, char); 7] =
    [('"', '"'), ('\\', '\\'), ('n', '\n'), ('r', '\r'), ('t', '\t'), ('b', '\x08'), ('f', '\x0c')];

fn loads(rt: &mut Runtime, args: Args) -> Outcome {
    let hooks = ["cls", "object_hook", "object_pairs_hook", "parse_float", "parse_int", "parse_constant", "strict"];
    refuse_options(args, "loads", &hooks)?;
    let ([source], _) = args.bind("loads", ["s"], hooks)?;
    let decoded = match ops::type_name(source) {
        "bytes" => access::call_method(rt, source, "decode", Args::default())?,
        _ => source.clone(),
    };
    let Some(text) = decoded.as_str() else {
        let name = ops::type_name(source);
        return Err(Raised::type_error(format!("the JSON object must be str, bytes or bytearray, not {name}")));
    };
    rt.allocate(text.len())?;
    let mut reader = Reader { text, rest: text };
    let value = reader.value(rt)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.error("Extra data")) }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn error(&self, problem: &str) -> Raised {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let (line, column) = (before.split('\n').count(), before.chars().rev().take_while(|c| *c != '\n').count() + 1);
        Raised::new(&DECODE_ERROR, format!("{problem}: line {line} column {column} (char {})", before.chars().count()))
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, rt: &mut Runtime) -> Outcome {
        rt.step(1)?;
        let words = [
            ("null", Value::None),
            ("true", true.into()),
            ("false", false.into()),
            ("NaN", f64::NAN.into()),
            ("Infinity", f64::INFINITY.into()),
            ("-Infinity", f64::NEG_INFINITY.into()),
        ];
        if let Some((_, value)) = words.into_iter().find(|(word, _)| self.eat(word)) {
            return Ok(value);
        }
        match self.rest.as_bytes() {
            [b'"', ..] => self.string().map(Value::Str),
            [b'[' | b'{', ..] => rt.nested(|rt| self.container(rt)),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.number(),
            _ => Err(self.error("Expecting value")),
        }
    }

    fn container(&mut self, rt: &mut Runtime) -> Outcome {
        let is_dict = !self.eat("[") && self.eat("{");
        let end = if is_dict { "}" } else { "]" };
        let (mut items, mut entries) = (Vec::new(), Entries::default());
        let mut is_closed = self.eat(end);
        while !is_closed {
            if is_dict {
                self.skip_space();
                if !self.rest.starts_with('"') {
                    return Err(self.error("Expecting property name enclosed in double quotes"));
                }
                let key = Key::text(self.string()?);
                if !self.eat(":") {
                    return Err(self.error("Expecting ':' delimiter"));
                }
                entries.insert(key, self.value(rt)?);
            } else {
                items.push(self.value(rt)?);
            }
            is_closed = self.eat(end);
            if !is_closed && !self.eat(",") {
                return Err(self.error("Expecting ',' delimiter"));
            }
        }
        if is_dict { rt.dict(entries) } else { rt.list(items) }
    }

    fn number(&mut self) -> Outcome {
        fn after_digits(text: &str) -> Option<&str> {
            Some(text.trim_start_matches(|digit: char| digit.is_ascii_digit())).filter(|rest| rest.len() < text.len())
        }
        let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let whole = unsigned.strip_prefix('0').or(after_digits(unsigned)).unwrap_or(unsigned);
        let fraction = whole.strip_prefix('.').and_then(after_digits).unwrap_or(whole);
        let exponent = fraction.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
        let rest = exponent.and_then(after_digits).unwrap_or(fraction);
        let digits = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        let number = if rest.len() == whole.len() {
            digits.parse().map(Value::Int).ok()
        } else {
            digits.parse().map(Value::Float).ok()
        };
        number.ok_or_else(ops::too_big)
    }

    fn string(&mut self) -> Outcome<Str> {
        let opening = self.rest;
        let mut units = Vec::new();
        self.rest = &opening[1..];
        loop {
            let mut letters = self.rest.chars();
            let letter = match (letters.next(), letters.clone().next()) {
                (None, _) | (Some('\\'), None) => {
                    self.rest = opening;
                    return Err(self.error("Unterminated string starting at"));
                }
                (Some('"'), _) => {
                    self.rest = letters.as_str();
                    return Ok(String::from_utf16_lossy(&units).into());
                }
                (Some('\\'), Some('u')) => {
                    self.rest = letters.as_str();
                    let digits = self.rest.get(1..5).filter(|digits| !digits.starts_with('+'));
                    let unit = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
                    units.push(unit.ok_or_else(|| self.error("Invalid \\uXXXX escape"))?);
                    self.rest = &self.rest[5..];
                    continue;
                }
                (Some('\\'), Some(code)) => {
                    letters.next();
                    let known = ESCAPES.iter().chain(&[('/', '/')]).find(|(known, _)| *known == code);
                    known.ok_or_else(|| self.error("Invalid \\escape"))?.1
                }
                (Some(..' '), _) => return Err(self.error("Invalid control character at")),
                (Some(letter), _) => letter,
            };
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
            self.rest = letters.as_str();
        }
    }
}
