//! `string`.

use allot_base::prelude::*;

use super::support::{functions, given, left_out, text_argument};
use crate::script::{access, ops};
use crate::value::{Args, Class, Module, Object, Outcome, Raised, Runtime, exceptions};

pub static MODULE: Module = Module {
    name: "string",
    functions: functions!["capwords" => capwords],
    classes: &[&TEMPLATE],
    other: |rt, name| {
        const DIGITS: &str = "0123456789";
        const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
        const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
        const PUNCTUATION: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
        const WHITESPACE: &str = " \t\n\r\x0b\x0c";
        let parts: &[&str] = match name {
            "ascii_letters" => &[LOWER, UPPER],
            "ascii_lowercase" => &[LOWER],
            "ascii_uppercase" => &[UPPER],
            "digits" => &[DIGITS],
            "hexdigits" => &[DIGITS, "abcdefABCDEF"],
            "octdigits" => &["01234567"],
            "punctuation" => &[PUNCTUATION],
            "whitespace" => &[WHITESPACE],
            "printable" => &[DIGITS, LOWER, UPPER, PUNCTUATION, WHITESPACE],
            _ => return left_out(rt, "string", "Formatter", name),
        };
        rt.string(&parts.concat()).ok()
    },
};

static TEMPLATE: Class = Class::new("string", "Template").constructed_by(|rt, args| {
    let ([text], []) = args.bind("Template", ["template"], [])?;
    rt.object(Template(text_argument("Template", text)?.clone()))
});

fn capwords(rt: &mut Runtime, args: Args) -> Outcome {
    let ([text], [separator]) = args.bind("capwords", ["s"], ["sep"])?;
    let words = access::call_method(rt, text, "split", Args::of(&[separator.cloned().unwrap_or_default()]))?;
    let words = ops::collect(rt, &words)?;
    let words = words.iter().map(|word| access::call_method(rt, word, "capitalize", Args::default()));
    let words = words.collect::<Outcome<_>>()?;
    let words = rt.list(words)?;
    access::call_method(rt, given(separator).unwrap_or(&" ".into()), "join", Args::of(&[words]))
}

struct Template(Str);

impl Template {
    /// With `lenient`, a placeholder that is malformed or has no value stays as it is.
    fn substitute(&self, rt: &mut Runtime, args: Args, lenient: bool) -> Outcome {
        rt.allocate(self.0.len())?;
        let (mut out, mut rest) = (String::new(), self.0.as_str());
        while let Some((before, after)) = rest.split_once('$') {
            rt.step(1)?;
            out.push_str(before);
            let filled = match placeholder(after) {
                _ if after.starts_with('$') => Some(("$".into(), &after[1..])),
                Some((name, tail)) => match value_of(rt, args, name) {
                    Err(missing) if lenient && missing.is(&exceptions::KEY_ERROR) => None,
                    value => Some((ops::text(rt, &value?)?, tail)),
                },
                None if lenient => None,
                None => return Err(Raised::value_error("Invalid placeholder in string")),
            };
            let (text, tail): (Str, &str) = filled.unwrap_or(("$".into(), after));
            rt.allocate(text.len())?;
            out.push_str(&text);
            rest = tail;
        }
        Ok((out + rest).as_str().into())
    }
}

/// The name in `name` or `{name}`, and what follows.
fn placeholder(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{').unwrap_or(text);
    let tail = inner.trim_start_matches(|letter: char| letter == '_' || letter.is_ascii_alphanumeric());
    let name = &inner[..inner.len() - tail.len()];
    let tail = if text.starts_with('{') { tail.strip_prefix('}')? } else { tail };
    name.starts_with(|first: char| !first.is_ascii_digit()).then_some((name, tail))
}

fn value_of(rt: &mut Runtime, args: Args, name: &str) -> Outcome {
    match (args.keyword(name), args.positional) {
        (Some(value), _) => Ok(value.clone()),
        (None, [mapping, ..]) => ops::item(rt, mapping, &name.into()),
        (None, []) => Err(Raised::new(&exceptions::KEY_ERROR, name)),
    }
}

impl Object for Template {
    fn class(&self) -> &'static Class {
        &TEMPLATE
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        (name == "template").then(|| Ok(self.0.clone().into()))
    }

    fn methods(&self) -> &'static [&'static str] {
        &["substitute", "safe_substitute"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| self.substitute(rt, args, name == "safe_substitute"))
    }
}
