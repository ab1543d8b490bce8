//! `re`: compiled patterns and the functions on them.

mod found;
mod kept;

use allot_base::prelude::*;

use self::found::{Found, Replacement};
use self::kept::{Compiled, ERROR, searched_text, text_of};
use super::support::{call, functions, int_or, left_out};
use crate::pattern::{Anchor, Groups, flags};
use crate::script::ops;
use crate::value::{Args, Class, Key, Module, Object, Outcome, Raised, Runtime, Value};

pub static MODULE: Module = Module {
    name: "re",
    functions: functions![
        "compile" => |rt, args| {
            let ([pattern], [flags]) = args.bind("compile", ["pattern"], ["flags"])?;
            compile(rt, pattern, flags).and_then(|compiled| rt.object(compiled))
        },
        "match" => |rt, args| through_pattern(rt, args, "match"),
        "fullmatch" => |rt, args| through_pattern(rt, args, "fullmatch"),
        "search" => |rt, args| through_pattern(rt, args, "search"),
        "findall" => |rt, args| through_pattern(rt, args, "findall"),
        "finditer" => |rt, args| through_pattern(rt, args, "finditer"),
        "split" => |rt, args| {
            let ([pattern, text], [most, flags]) = args.bind("split", ["pattern", "string"], ["maxsplit", "flags"])?;
            compile(rt, pattern, flags)?.split(rt, text, most)
        },
        "sub" => |rt, args| Ok(substitute(rt, args)?[0].clone()),
        "subn" => |rt, args| substitute(rt, args).and_then(|pair| rt.tuple(pair)),
        "escape" => escape,
        "purge" => |_, _| Ok(Value::None),
    ],
    classes: &[&ERROR, &PATTERN, &found::MATCH],
    other: |rt, name| {
        let flag = match name {
            "NOFLAG" => 0,
            _ => match FLAGS.iter().find(|(short, long, _)| name == *short || name == *long) {
                Some((_, _, flag)) => *flag,
                None => return left_out(rt, "re", "DEBUG L LOCALE RegexFlag Scanner", name),
            },
        };
        Some(Value::Int(flag.into()))
    },
};

const FLAGS: [(&str, &str, u32); 6] = [
    ("I", "IGNORECASE", flags::IGNORE_CASE),
    ("M", "MULTILINE", flags::MULTILINE),
    ("S", "DOTALL", flags::DOT_ALL),
    ("U", "UNICODE", flags::UNICODE),
    ("X", "VERBOSE", flags::VERBOSE),
    ("A", "ASCII", flags::ASCII),
];
static PATTERN: Class = Class::new("re", "Pattern");

fn compile(rt: &mut Runtime, pattern: &Value, flags: Option<&Value>) -> Outcome<Compiled> {
    let flags = int_or(rt, flags, 0)? as u32;
    match pattern.downcast::<Compiled>() {
        Some(compiled) if flags == 0 => Ok(compiled.clone()),
        Some(_) => Err(Raised::value_error("cannot process flags argument with a compiled pattern")),
        None => {
            let text = text_of(pattern, "first argument must be string or compiled pattern")?;
            kept::pattern(rt, text, flags).map(Compiled)
        }
    }
}

fn through_pattern(rt: &mut Runtime, args: Args, name: &str) -> Outcome {
    let ([pattern, text], [flags]) = args.bind(name, ["pattern", "string"], ["flags"])?;
    compile(rt, pattern, flags)?.look(rt, name, Args::of(core::slice::from_ref(text)))
}

fn substitute(rt: &mut Runtime, args: Args) -> Outcome<[Value; 2]> {
    let ([pattern, with, text], [most, flags]) = args.bind("sub", ["pattern", "repl", "string"], ["count", "flags"])?;
    compile(rt, pattern, flags)?.substitute(rt, with, text, most)
}

fn escape(rt: &mut Runtime, args: Args) -> Outcome {
    let ([text], []) = args.bind("escape", ["pattern"], [])?;
    let special = |letter: char| "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(letter);
    let escaped =
        searched_text(text)?.chars().flat_map(|letter| special(letter).then_some('\\').into_iter().chain([letter]));
    rt.string(&escaped.collect::<String>())
}

impl Compiled {
    /// `match`, `fullmatch`, `search`, `findall` or `finditer`.
    fn look(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        let ([text], [from, to]) = args.bind(name, ["string"], ["pos", "endpos"])?;
        let text = searched_text(text)?;
        let mut byte_at = |index: Option<&Value>, default: usize| match index {
            None => Ok(default),
            Some(_) => {
                let skipped = super::support::count(int_or(rt, index, 0)?);
                Ok::<_, Raised>(text.char_indices().nth(skipped).map_or(text.len(), |(at, _)| at))
            }
        };
        let (from, to) = (byte_at(from, 0)?, byte_at(to, text.len())?);
        let anchor = match name {
            "match" => Anchor::Start,
            "fullmatch" => Anchor::Whole,
            "search" => Anchor::Anywhere,
            _ => {
                let all = if from <= to { self.find_all(rt, &text[..to], from, 0)? } else { Vec::new() };
                let each = all.into_iter().map(|groups| self.found(text, groups));
                let items = each.map(|found| if name == "findall" { found.listed(rt) } else { rt.object(found) });
                let items = items.collect::<Outcome<_>>()?;
                return if name == "findall" { rt.list(items) } else { ops::iterator(rt, items) };
            }
        };
        rt.step(text.len() / 64)?;
        let groups = if from <= to { self.0.find(rt, &text[..to], from, anchor)? } else { None };
        groups.map_or(Ok(Value::None), |groups| rt.object(self.found(text, groups)))
    }

    fn found(&self, text: &Str, groups: Groups) -> Found {
        Found { pattern: self.clone(), text: text.clone(), groups }
    }

    /// Up to `most` matches, or all of them if it is zero.
    fn find_all(&self, rt: &mut Runtime, text: &str, mut from: usize, most: i64) -> Outcome<Vec<Groups>> {
        rt.step(text.len() / 64)?;
        let (mut all, mut anchor) = (Vec::new(), Anchor::Anywhere);
        while most == 0 || (all.len() as i64) < most {
            match (self.0.find(rt, text, from, anchor)?, text[from..].chars().next()) {
                (Some(groups), _) => {
                    let whole = found::whole(&groups);
                    (from, anchor) =
                        (whole.end, if whole.is_empty() { Anchor::StartNotEmpty } else { Anchor::Anywhere });
                    rt.allocate_items(groups.len())?;
                    all.push(groups);
                }
                (None, Some(next)) if anchor == Anchor::StartNotEmpty => {
                    (from, anchor) = (from + next.len_utf8(), Anchor::Anywhere);
                }
                (None, _) => break,
            }
        }
        Ok(all)
    }

    fn split(&self, rt: &mut Runtime, text: &Value, most: Option<&Value>) -> Outcome {
        let (text, most) = (searched_text(text)?, int_or(rt, most, 0)?);
        let (mut parts, mut done) = (Vec::new(), 0);
        for groups in self.find_all(rt, text, 0, most)? {
            let whole = found::whole(&groups);
            parts.push(rt.string(&text[done..whole.start])?);
            parts.extend(self.found(text, groups).captured(rt, &Value::None)?);
            done = whole.end;
        }
        parts.push(rt.string(&text[done..])?);
        rt.list(parts)
    }

    /// The new text, and how many replacements were made.
    fn substitute(&self, rt: &mut Runtime, with: &Value, text: &Value, most: Option<&Value>) -> Outcome<[Value; 2]> {
        let template = with.as_str().map(|template| Replacement::parse(rt, &self.0, template)).transpose()?;
        let (text, most) = (searched_text(text)?, int_or(rt, most, 0)?);
        rt.allocate(text.len())?;
        let all = self.find_all(rt, text, 0, most)?;
        let (mut out, mut done, made) = (String::new(), 0, all.len() as i64);
        for groups in all {
            let whole = found::whole(&groups);
            out.push_str(&text[done..whole.start]);
            done = whole.end;
            let found = self.found(text, groups);
            if let Some(template) = &template {
                template.expand(rt, &found, &mut out)?;
                continue;
            }
            let found = rt.object(found)?;
            let result = call(rt, with, &[found])?;
            if !result.is_none() {
                let piece = text_of(&result, "expected str instance, {} found")?;
                rt.allocate(piece.len()).map(|()| out.push_str(piece))?;
            }
        }
        Ok([(out + &text[done..]).as_str().into(), made.into()])
    }

    fn method(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        match name {
            "split" => {
                args.bind(name, ["string"], ["maxsplit"]).and_then(|([text], [most])| self.split(rt, text, most))
            }
            "sub" | "subn" => {
                let ([with, text], [most]) = args.bind(name, ["repl", "string"], ["count"])?;
                let pair = self.substitute(rt, with, text, most)?;
                if name == "sub" { Ok(pair[0].clone()) } else { rt.tuple(pair) }
            }
            _ => self.look(rt, name, args),
        }
    }
}

impl Object for Compiled {
    fn class(&self) -> &'static Class {
        &PATTERN
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["pattern", "flags", "groups", "groupindex"]
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        let parsed = self.0.parsed();
        let implied = if parsed.flags & flags::ASCII == 0 { flags::UNICODE } else { 0 };
        let numbered = |(name, group): &(Str, usize)| (Key::text(name.clone()), Value::Int(*group as i64));
        Some(match name {
            "pattern" => rt.string(self.0.as_str()),
            "flags" => Ok(Value::Int((parsed.flags | implied).into())),
            "groups" => Ok(Value::Int(parsed.groups as i64)),
            "groupindex" => rt.dict(parsed.names.iter().map(numbered).collect()),
            _ => return None,
        })
    }

    fn methods(&self) -> &'static [&'static str] {
        &["match", "fullmatch", "search", "findall", "finditer", "split", "sub", "subn"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| self.method(rt, name, args))
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let set = FLAGS.iter().filter(|(_, _, flag)| self.0.parsed().flags & flag & !flags::UNICODE != 0);
        let names = set.map(|(_, name, _)| format!("re.{name}")).collect::<Vec<_>>().join("|");
        let text = ops::repr(rt, &self.0.as_str().into())?;
        Ok(format!("re.compile({text}{}{names})", if names.is_empty() { "" } else { ", " }))
    }
}
