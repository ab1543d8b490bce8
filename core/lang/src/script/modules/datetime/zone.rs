//! `datetime.timezone`: a fixed offset from UTC.

use allot_base::prelude::*;

use super::calendar::{DAY, HOUR, MINUTE, SECOND};
use super::delta::{Delta, delta};
use crate::script::modules::support::{given, text_argument};
use crate::script::ops;
use crate::value::{Args, Class, Object, Outcome, Raised, Runtime, Value};

pub static TZINFO: Class = Class::new("datetime", "tzinfo");
pub static TIMEZONE: Class = Class::new("datetime", "timezone")
    .extending(&TZINFO)
    .constructed_by(construct)
    .with_members(|rt, name| (name == "utc").then(|| rt.object(Zone::UTC).ok())?);

#[derive(Clone)]
pub struct Zone {
    pub offset: i64,
    name: Option<Str>,
}

fn construct(rt: &mut Runtime, args: Args) -> Outcome {
    let ([offset], [name]) = args.bind("timezone", ["offset"], ["name"])?;
    let Some(Delta(offset)) = offset.downcast() else {
        let found = ops::type_name(offset);
        return Err(Raised::type_error(format!("timezone() argument 1 must be datetime.timedelta, not {found}")));
    };
    let name = name.map(|name| text_argument("timezone", name).cloned()).transpose()?;
    rt.object(Zone { name, ..Zone::at(*offset)? })
}

impl Zone {
    pub const UTC: Self = Self { offset: 0, name: None };

    pub fn at(offset: i128) -> Outcome<Self> {
        if offset.abs() >= DAY.into() {
            return Err(Raised::value_error("offset must be strictly between -24 and 24 hours"));
        }
        Ok(Self { offset: offset as i64, name: None })
    }

    pub fn from_argument(argument: Option<&Value>) -> Outcome<Option<Self>> {
        let Some(value) = given(argument) else { return Ok(None) };
        let found = ops::type_name(value);
        let refuse = || format!("tzinfo argument must be None or of a tzinfo subclass, not type '{found}'");
        value.downcast::<Self>().cloned().map(Some).ok_or_else(|| Raised::type_error(refuse()))
    }

    /// `+01:30`, with `separator` for the colon.
    pub fn offset_text(&self, separator: &str) -> String {
        let (sign, size) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        let seconds = if size % MINUTE == 0 { String::new() } else { format!("{separator}{:02}", size / SECOND % 60) };
        format!("{sign}{:02}{separator}{:02}{seconds}", size / HOUR, size / MINUTE % 60)
    }

    pub fn name(&self) -> String {
        match &self.name {
            Some(name) => name.to_string(),
            None if self.offset == 0 => "UTC".into(),
            None => format!("UTC{}", self.offset_text(":")),
        }
    }
}

impl Object for Zone {
    fn class(&self) -> &'static Class {
        &TIMEZONE
    }

    fn methods(&self) -> &'static [&'static str] {
        &["utcoffset", "tzname", "dst"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, _: Args) -> Option<Outcome> {
        match name {
            "utcoffset" => Some(delta(rt, self.offset.into())),
            "tzname" => Some(rt.string(&self.name())),
            "dst" => Some(Ok(Value::None)),
            _ => None,
        }
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| other.offset == self.offset)
    }

    fn hash_code(&self) -> Option<u64> {
        Some(self.offset as u64)
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let offset = Delta(self.offset.into()).repr(rt)?;
        Ok(match &self.name {
            None if self.offset == 0 => "datetime.timezone.utc".into(),
            None => format!("datetime.timezone({offset})"),
            Some(name) => format!("datetime.timezone({offset}, {})", ops::repr(rt, &name.clone().into())?),
        })
    }

    fn text(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(self.name())
    }
}
