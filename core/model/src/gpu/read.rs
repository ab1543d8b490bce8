//! Reads typed settings from plain data, and says where a bad value is.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_base::source::did_you_mean;

use super::wording;

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// The key itself, as the thing at fault.
    Key(Str),
    ValueOf(Str),
    Item(usize),
}

/// A value that cannot be used.
#[derive(Clone, Debug, PartialEq)]
pub struct Invalid {
    /// From the outside in.
    pub path: Vec<Step>,
    pub message: String,
    pub help: Option<String>,
}

pub type Read<T> = Result<T, Invalid>;

impl Invalid {
    pub fn new(message: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn within(mut self, step: Step) -> Self {
        self.path.insert(0, step);
        self
    }

    pub fn at(self, key: &str) -> Self {
        self.within(Step::ValueOf(key.into()))
    }

    pub fn expected(key: &str, what: &str, found: &Data) -> Self {
        let found = match found {
            Data::List(_) => "a list".into(),
            Data::Map(_) => "a mapping".into(),
            Data::Str(text) => format!("`{}`", text.escape_debug()),
            other => format!("`{other}`"),
        };
        Self::new(format!("`{key}` must be {what}, not {found}"))
    }
}

impl core::fmt::Display for Invalid {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        out.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(out, " ({help})"))
    }
}

/// A mapping whose keys are all known. A key that is null counts as absent.
#[derive(Clone, Copy)]
pub struct Fields<'a>(&'a Data);

impl<'a> Fields<'a> {
    pub fn new(data: &'a Data, what: &str, known: &[&str]) -> Read<Self> {
        let entries = data.as_map().ok_or_else(|| Invalid::expected(what, "a mapping", data))?;
        let Some((key, _)) = entries.iter().find(|(key, _)| !known.contains(&key.as_str())) else {
            return Ok(Self(data));
        };
        let help = did_you_mean(key, known.iter().copied()).unwrap_or_else(|| format!("it takes {}", known.join(", ")));
        Err(Invalid::new(format!("`{what}` has no key `{key}`")).help(help).within(Step::Key(key.clone())))
    }

    pub fn get(self, key: &str) -> Option<&'a Data> {
        self.0.get(key).filter(|value| **value != Data::Null)
    }

    pub fn read<T>(self, key: &str, what: &str, convert: impl Fn(&Data) -> Option<T>) -> Read<Option<T>> {
        self.get(key).map(|value| convert(value).ok_or_else(|| Invalid::expected(key, what, value).at(key))).transpose()
    }

    pub fn text(self, key: &str) -> Read<Option<Str>> {
        self.read(key, "a name", text)
    }

    /// A list of names, or one name.
    pub fn texts(self, key: &str) -> Read<Option<Vec<Str>>> {
        self.read(key, "a name or a list of names", names)
    }

    pub fn flag(self, key: &str) -> Read<Option<bool>> {
        self.read(key, "true or false", |value| if let Data::Bool(flag) = value { Some(*flag) } else { None })
    }

    pub fn number(self, key: &str) -> Read<Option<f64>> {
        self.read(key, "a number from 0", |value| number(value).filter(usable))
    }

    pub fn whole(self, key: &str) -> Read<Option<u32>> {
        let is_whole = |number: &f64| (0.0..=1e9).contains(number) && libm::trunc(*number) == *number;
        self.read(key, "a whole number from 0", |value| number(value).filter(is_whole).map(|number| number as u32))
    }

    /// GiB.
    pub fn size(self, key: &str) -> Read<Option<f64>> {
        let size = |value: &Data| number(value).or_else(|| quantity::gib(value.as_str()?).ok()).filter(usable);
        self.read(key, "GiB, or a size such as `500M`", size)
    }

    pub fn seconds(self, key: &str) -> Read<Option<u64>> {
        let seconds = |value: &Data| number(value).or_else(|| quantity::seconds(value.as_str()?).ok()).filter(usable);
        self.read(key, "seconds, or a time such as `4h`", |value| seconds(value).map(wording::round_up))
    }

    /// One of `choices`, in any letter case.
    pub fn choice<T: Copy>(self, key: &str, choices: &[(&str, T)]) -> Read<Option<T>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let written = value.as_str().unwrap_or_default().trim();
        let names = || choices.iter().map(|(name, _)| *name);
        match choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => Err(Invalid::expected(key, &format!("one of {}", names().collect::<Vec<_>>().join(", ")), value)
                .help(did_you_mean(written, names()))
                .at(key)),
        }
    }
}

/// Matching compares each of these with each.
pub fn within_limit(count: usize, what: &str) -> Read<()> {
    let most = allot_base::limits::HARDWARE_ITEMS;
    if count > most { Err(Invalid::new(format!("there are more than {most} {what}"))) } else { Ok(()) }
}

fn usable(number: &f64) -> bool {
    number.is_finite() && *number >= 0.0
}

fn number(value: &Data) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// YAML reads a name such as `3090` as a number.
fn text(value: &Data) -> Option<Str> {
    match value {
        Data::Str(text) if !text.trim().is_empty() => Some(text.clone()),
        Data::Int(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// A list of names, or one name.
pub fn names(value: &Data) -> Option<Vec<Str>> {
    match value {
        Data::List(items) => items.iter().map(text).collect(),
        single => Some(vec![text(single)?]),
    }
}
