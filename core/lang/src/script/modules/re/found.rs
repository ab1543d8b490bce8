//! Match objects, and the replacement templates that are filled from them.

use core::ops::Range;

use allot_base::prelude::*;

use super::kept::{Compiled, ERROR, searched_text};
use crate::pattern::{Groups, Pattern};
use crate::script::modules::support::left_out_attribute;
use crate::script::ops;
use crate::value::{Args, Class, Key, Object, Outcome, Raised, Runtime, Value, exceptions};

pub static MATCH: Class = Class::new("re", "Match");

pub fn whole(groups: &Groups) -> Range<usize> {
    groups.first().cloned().flatten().unwrap_or_default()
}

fn group_named(rt: &mut Runtime, pattern: &Pattern, name: &str) -> Outcome<Option<usize>> {
    let names = &pattern.parsed().names;
    ops::search(rt, name, names.len())?;
    Ok(names.iter().find(|(known, _)| known == name).map(|(_, group)| *group))
}

pub struct Found {
    pub pattern: Compiled,
    pub text: Str,
    pub groups: Groups,
}

impl Found {
    fn part(&self, group: usize) -> Option<&str> {
        self.text.get(self.groups.get(group)?.clone()?)
    }

    fn group_or(&self, rt: &mut Runtime, group: usize, default: &Value) -> Outcome {
        self.part(group).map_or(Ok(default.clone()), |part| rt.string(part))
    }

    pub fn captured(&self, rt: &mut Runtime, default: &Value) -> Outcome<Vec<Value>> {
        (1..self.groups.len()).map(|group| self.group_or(rt, group, default)).collect()
    }

    /// This match as `findall` lists it.
    pub fn listed(&self, rt: &mut Runtime) -> Outcome {
        match self.groups.len() {
            count @ (1 | 2) => self.group_or(rt, count - 1, &"".into()),
            _ => self.captured(rt, &"".into()).and_then(|parts| rt.tuple(parts)),
        }
    }

    fn index(&self, rt: &mut Runtime, group: Option<&Value>) -> Outcome<usize> {
        let index = match group {
            None => Some(0),
            Some(Value::Int(index)) => usize::try_from(*index).ok().filter(|index| *index < self.groups.len()),
            Some(Value::Str(name)) => group_named(rt, &self.pattern.0, name)?,
            Some(_) => None,
        };
        index.ok_or_else(|| Raised::new(&exceptions::INDEX_ERROR, "no such group"))
    }

    fn group(&self, rt: &mut Runtime, group: Option<&Value>) -> Outcome {
        self.index(rt, group).and_then(|group| self.group_or(rt, group, &Value::None))
    }

    /// In characters, or -1 for a group that took no part.
    fn span(&self, rt: &mut Runtime, group: usize) -> Outcome<[i64; 2]> {
        rt.step(self.text.len() / 256)?;
        let in_characters = |at: usize| self.text[..at].chars().count() as i64;
        Ok(self.groups[group].as_ref().map_or([-1, -1], |span| [span.start, span.end].map(in_characters)))
    }

    /// The group that closed last: the one that ends furthest on, and the outermost of those.
    fn last_group(&self) -> Option<usize> {
        let ends = (1..self.groups.len()).filter_map(|group| Some((self.groups[group].as_ref()?.end, group)));
        ends.rev().max_by_key(|(end, _)| *end).map(|(_, group)| group)
    }

    fn method(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        if name == "group" && args.positional.len() > 1 {
            let parts = args.positional.iter().map(|group| self.group(rt, Some(group))).collect::<Outcome<Vec<_>>>()?;
            return rt.tuple(parts);
        }
        let ([], [argument]) = args.bind(name, [], [if name == "expand" { "template" } else { "default" }])?;
        let default = argument.unwrap_or(&Value::None);
        match name {
            "group" => self.group(rt, argument),
            "groups" => self.captured(rt, default).and_then(|parts| rt.tuple(parts)),
            "groupdict" => {
                let names = self.pattern.0.parsed().names.iter();
                let entries = names.map(|(name, at)| Ok((Key::text(name.clone()), self.group_or(rt, *at, default)?)));
                let entries = entries.collect::<Outcome<_>>()?;
                rt.dict(entries)
            }
            "expand" => {
                let mut out = String::new();
                Replacement::parse(rt, &self.pattern.0, searched_text(default)?)?.expand(rt, self, &mut out)?;
                Ok(out.as_str().into())
            }
            _ => {
                let span = self.index(rt, argument).and_then(|group| self.span(rt, group))?.map(Value::Int);
                if name == "span" { rt.tuple(span) } else { Ok(span[usize::from(name == "end")].clone()) }
            }
        }
    }
}

impl Object for Found {
    fn class(&self) -> &'static Class {
        &MATCH
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["string", "re", "lastindex", "lastgroup"]
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        let names = &self.pattern.0.parsed().names;
        if let Err(limit) = rt.step(self.groups.len() / 4) {
            return Some(Err(limit));
        }
        let last = self.last_group();
        Some(Ok(match name {
            "string" => self.text.clone().into(),
            "re" => return Some(rt.object(self.pattern.clone())),
            "lastindex" => last.map(|group| group as i64).into(),
            "lastgroup" => names.iter().find(|(_, at)| Some(*at) == last).map(|(name, _)| name.clone()).into(),
            _ => return left_out_attribute("re.Match", "pos endpos regs", name),
        }))
    }

    fn methods(&self) -> &'static [&'static str] {
        &["group", "groups", "groupdict", "start", "end", "span", "expand"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| self.method(rt, name, args))
    }

    fn item(&self, rt: &mut Runtime, key: &Value) -> Option<Outcome> {
        Some(self.group(rt, Some(key)))
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let ([start, end], text) = (self.span(rt, 0)?, self.group(rt, None)?);
        Ok(format!("<re.Match object; span=({start}, {end}), match={:.50}>", ops::repr(rt, &text)?))
    }
}

/// Stretches of text, each but the last followed by a group.
pub struct Replacement(Vec<(String, Option<usize>)>);

impl Replacement {
    pub fn parse(rt: &mut Runtime, pattern: &Pattern, template: &str) -> Outcome<Self> {
        rt.step(template.len() / 4)?;
        let invalid = |message: String| Raised::new(&ERROR, message);
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), template);
        while let Some((before, after)) = rest.split_once('\\') {
            text.push_str(before);
            let letter = after.chars().next().ok_or_else(|| invalid("bad escape (end of pattern)".into()))?;
            let leading = |radix, most| after.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            let reference;
            if letter == '0' || leading(8, 3) == 3 {
                let (digits, tail) = after.split_at(leading(8, 3));
                let code =
                    u8::from_str_radix(digits, 8).map_err(|_| invalid(format!("bad octal escape \\{digits}")))?;
                text.push(code.into());
                rest = tail;
                continue;
            } else if letter.is_ascii_digit() {
                (reference, rest) = after.split_at(leading(10, 2));
            } else if letter == 'g' {
                let named = after.strip_prefix("g<").and_then(|inner| inner.split_once('>'));
                (reference, rest) = named.ok_or_else(|| invalid("missing group name".into()))?;
            } else {
                match "abtnvfr".find(letter) {
                    Some(index) => text.push(char::from(7 + index as u8)),
                    None if letter == '\\' => text.push(letter),
                    None if letter.is_ascii_alphabetic() => return Err(invalid(format!("bad escape \\{letter}"))),
                    None => text.extend(['\\', letter]),
                }
                rest = &after[letter.len_utf8()..];
                continue;
            }
            let group = match reference.parse() {
                Ok(group) if group <= pattern.parsed().groups => group,
                Ok(group) => return Err(invalid(format!("invalid group reference {group}"))),
                Err(_) => group_named(rt, pattern, reference)?.ok_or_else(|| {
                    Raised::new(&exceptions::INDEX_ERROR, format!("unknown group name '{reference}'"))
                })?,
            };
            parts.push((core::mem::take(&mut text), Some(group)));
        }
        parts.push((text + rest, None));
        Ok(Self(parts))
    }

    pub fn expand(&self, rt: &mut Runtime, found: &Found, out: &mut String) -> Outcome<()> {
        rt.step(self.0.len())?;
        for (text, group) in &self.0 {
            let part = group.and_then(|group| found.part(group)).unwrap_or_default();
            rt.allocate(text.len() + part.len())?;
            out.extend([text, part]);
        }
        Ok(())
    }
}
