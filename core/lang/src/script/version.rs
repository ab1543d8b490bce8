//! Galaxy's ordering of tool versions: PEP 440, and before all of those, any other text in setuptools' old order.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use allot_base::prelude::*;

use super::classes;
use crate::value::{Class, Object, Operator, Outcome, Runtime, Value};

/// Orders any two version texts as Galaxy's `parse_version` does.
pub fn compare(left: &str, right: &str) -> Ordering {
    ToolVersion::parse(left).cmp(&ToolVersion::parse(right))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ToolVersion {
    /// The comparable pieces of text that is not PEP 440.
    Legacy(Vec<String>),
    Standard(Version),
}

impl ToolVersion {
    pub fn parse(text: &str) -> Self {
        Version::parse(text).map_or_else(|| Self::Legacy(legacy_pieces(text)), Self::Standard)
    }
}

/// A PEP 440 version. It prints in normal form.
#[derive(Clone, Debug)]
pub struct Version {
    pub epoch: u128,
    pub release: Vec<u128>,
    /// `a`, `b` or `rc`, and its number.
    pub pre: Option<(&'static str, u128)>,
    pub post: Option<u128>,
    pub dev: Option<u128>,
    /// What follows `+`.
    pub local: Vec<Local>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Local {
    Word(Str),
    Number(u128),
}

const SEPARATORS: [char; 3] = ['.', '-', '_'];
const PRE_RELEASES: &[(&str, &str)] = &[
    ("alpha", "a"),
    ("a", "a"),
    ("beta", "b"),
    ("b", "b"),
    ("preview", "rc"),
    ("pre", "rc"),
    ("c", "rc"),
    ("rc", "rc"),
];

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let (public, local) = match text.split_once('+') {
            Some((public, local)) => (public, local.split(SEPARATORS).map(Local::parse).collect::<Option<_>>()?),
            None => (text.as_str(), Vec::new()),
        };
        let rest = &mut public.strip_prefix('v').unwrap_or(public);
        let (mut epoch, mut first) = (0, number_after("", rest)?);
        if let Some(after_epoch) = number_after("!", rest) {
            (epoch, first) = (first, after_epoch);
        }
        let release = core::iter::once(first).chain(core::iter::from_fn(|| number_after(".", rest))).collect();
        let pre = labelled(PRE_RELEASES, rest);
        let post = number_after("-", rest)
            .or_else(|| labelled(&[("post", ""), ("rev", ""), ("r", "")], rest).map(|(_, number)| number));
        let dev = labelled(&[("dev", "")], rest).map(|(_, number)| number);
        rest.is_empty().then_some(Self { epoch, release, pre, post, dev, local })
    }

    fn key(&self) -> impl Ord + Hash {
        let significant = self.release.iter().rposition(|part| *part != 0).map_or(0, |last| last + 1);
        // A bare development release comes before every pre-release, and a final release after them.
        let stage = match self.pre {
            Some(pre) => pre,
            None if self.post.is_none() && self.dev.is_some() => ("", 0),
            None => ("z", 0),
        };
        (self.epoch, &self.release[..significant], stage, self.post, self.dev.is_none(), self.dev, &self.local)
    }
}

impl Local {
    fn parse(piece: &str) -> Option<Self> {
        let mut rest = piece;
        match number_after("", &mut rest) {
            Some(number) if rest.is_empty() => Some(Self::Number(number)),
            _ => (!piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_alphanumeric()))
                .then(|| Self::Word(piece.into())),
        }
    }
}

/// Takes `prefix` and the digits after it, or nothing.
fn number_after(prefix: &str, rest: &mut &str) -> Option<u128> {
    let text = rest.strip_prefix(prefix)?;
    let (digits, tail) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    if digits.is_empty() {
        return None;
    }
    *rest = tail;
    Some(digits.parse().unwrap_or(u128::MAX))
}

/// Takes one of the spellings and its number, each after an optional separator, or nothing.
fn labelled(spellings: &[(&str, &'static str)], rest: &mut &str) -> Option<(&'static str, u128)> {
    let text = rest.strip_prefix(SEPARATORS).unwrap_or(rest);
    let (tail, label) = spellings.iter().find_map(|(spelling, label)| Some((text.strip_prefix(spelling)?, *label)))?;
    *rest = tail.strip_prefix(SEPARATORS).unwrap_or(tail);
    Some((label, number_after("", rest).unwrap_or(0)))
}

fn legacy_pieces(text: &str) -> Vec<String> {
    const END: &str = "*final";
    const DASH: &str = "*final-";
    let text = text.to_lowercase();
    let kind = |letter: char| (letter.is_ascii_digit(), letter.is_ascii_lowercase(), matches!(letter, '.' | '-'));
    let mut pieces: Vec<String> = Vec::new();
    let mut push = |piece: String| {
        if piece.starts_with('*') {
            while piece.as_str() < END && pieces.pop_if(|last| last == DASH).is_some() {}
            while pieces.pop_if(|last| last == "00000000").is_some() {}
        }
        pieces.push(piece);
    };
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let run = rest.find(|letter| kind(letter) != kind(first)).unwrap_or(rest.len());
        let (token, tail) = rest.split_at(if matches!(first, '.' | '-') { 1 } else { run });
        rest = tail;
        match token {
            "." => {}
            "-" => push(DASH.into()),
            "pre" | "preview" | "rc" => push("*c".into()),
            "dev" => push("*@".into()),
            _ if first.is_ascii_digit() => push(format!("{token:0>8}")),
            _ => push(format!("*{token}")),
        }
    }
    push(END.into());
    pieces
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl Hash for Version {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.epoch != 0 {
            write!(out, "{}!", self.epoch)?;
        }
        for (index, part) in self.release.iter().enumerate() {
            write!(out, "{}{part}", if index == 0 { "" } else { "." })?;
        }
        if let Some((label, number)) = self.pre {
            write!(out, "{label}{number}")?;
        }
        for (label, number) in [(".post", self.post), (".dev", self.dev)] {
            if let Some(number) = number {
                write!(out, "{label}{number}")?;
            }
        }
        for (index, piece) in self.local.iter().enumerate() {
            write!(out, "{}{piece}", if index == 0 { "+" } else { "." })?;
        }
        Ok(())
    }
}

impl fmt::Display for Local {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Word(word) => word.fmt(out),
            Self::Number(number) => number.fmt(out),
        }
    }
}

static LEGACY_VERSION: Class = Class::new("galaxy.tool_util.version", "LegacyVersion");

/// What `helpers.parse_version` gives for text that is not PEP 440.
pub struct LegacyVersion {
    pub text: Str,
    pub pieces: Vec<String>,
}

impl Object for LegacyVersion {
    fn class(&self) -> &'static Class {
        &LEGACY_VERSION
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        Some(Ok(match name {
            "public" | "base_version" => self.text.clone().into(),
            "epoch" => Value::Int(-1),
            "release" | "pre" | "post" | "dev" | "local" => Value::None,
            "is_prerelease" | "is_postrelease" | "is_devrelease" => false.into(),
            _ => return None,
        }))
    }

    fn operate(&self, _: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        let order = match other.downcast::<Self>() {
            Some(other) => self.pieces.cmp(&other.pieces),
            None if classes::class_of(other).module == "packaging.version" => Ordering::Less,
            None => return None,
        };
        operator.holds_for(if reflected { order.reverse() } else { order }).map(|holds| Ok(holds.into()))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<LegacyVersion('{}')>", self.text))
    }

    fn text(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(self.text.to_string())
    }
}
