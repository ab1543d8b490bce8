//! `packaging.version`.

use allot_base::prelude::*;

use super::support::{functions, left_out, text_argument};
use crate::script::ops;
use crate::script::version::Version;
use crate::value::{Args, Class, Module, Object, Operator, Outcome, Raised, Runtime, Value, exceptions};

pub static MODULE: Module = Module {
    name: "packaging.version",
    functions: functions!["parse" => parse],
    classes: &[&VERSION, &INVALID_VERSION],
    other: |rt, name| left_out(rt, "packaging.version", "VERSION_PATTERN", name),
};

static VERSION: Class = Class::new("packaging.version", "Version").constructed_by(parse);
static INVALID_VERSION: Class = Class::new("packaging.version", "InvalidVersion").extending(&exceptions::VALUE_ERROR);

fn parse(rt: &mut Runtime, args: Args) -> Outcome {
    let ([text], []) = args.bind("Version", ["version"], [])?;
    let text = text_argument("Version", text)?;
    rt.allocate_items(text.len())?;
    rt.object(Version::parse(text).ok_or_else(|| Raised::new(&INVALID_VERSION, format!("Invalid version: '{text}'")))?)
}

fn number(part: u128) -> Outcome {
    i64::try_from(part).map(Value::Int).map_err(|_| ops::too_big())
}

impl Object for Version {
    fn class(&self) -> &'static Class {
        &VERSION
    }

    fn attributes(&self) -> &'static [&'static str] {
        &[
            "major",
            "minor",
            "micro",
            "epoch",
            "release",
            "pre",
            "post",
            "dev",
            "local",
            "public",
            "base_version",
            "is_prerelease",
            "is_postrelease",
            "is_devrelease",
        ]
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        let part = |index: usize| number(self.release.get(index).copied().unwrap_or(0));
        let public = || Self { local: Vec::new(), ..self.clone() };
        Some(match name {
            "major" => part(0),
            "minor" => part(1),
            "micro" => part(2),
            "epoch" => number(self.epoch),
            "release" => {
                self.release.iter().copied().map(number).collect::<Outcome<Vec<_>>>().and_then(|all| rt.tuple(all))
            }
            "pre" => self.pre.map_or(Ok(Value::None), |(label, count)| rt.tuple([label.into(), number(count)?])),
            "post" => self.post.map_or(Ok(Value::None), number),
            "dev" => self.dev.map_or(Ok(Value::None), number),
            "local" => self.to_string().split_once('+').map_or(Ok(Value::None), |(_, local)| rt.string(local)),
            "public" => rt.string(&public().to_string()),
            "base_version" => rt.string(&Self { pre: None, post: None, dev: None, ..public() }.to_string()),
            "is_prerelease" => Ok((self.pre.is_some() || self.dev.is_some()).into()),
            "is_postrelease" => Ok(self.post.is_some().into()),
            "is_devrelease" => Ok(self.dev.is_some().into()),
            _ => return None,
        })
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, _: bool) -> Option<Outcome> {
        let holds = operator.holds_for(self.cmp(other.downcast()?))?;
        Some(rt.step((self.release.len() + self.local.len()) / 8).map(|()| holds.into()))
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast() == Some(self)
    }

    fn hash_code(&self) -> Option<u64> {
        // From the end, so that trailing zeros count for nothing.
        Some(self.release.iter().rfold(0, |hash: u64, part| hash.wrapping_mul(1009).wrapping_add(*part as u64)))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<Version('{self}')>"))
    }

    fn text(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(self.to_string())
    }
}
