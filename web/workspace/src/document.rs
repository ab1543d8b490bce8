//! One file in the editor.

use std::fmt;
use std::rc::Rc;

use allot_core::source::SourceFile;
use allot_core::source::yaml::{self, Node};
use serde::{Deserialize, Serialize};

/// A file as the engine takes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: Rc<str>,
    pub text: Rc<str>,
}

/// Rule files in load order.
pub type Files = Rc<[File]>;

/// Tells a file, or a piece of work, from every other, whatever it is named. The default stands for none yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Id(pub(crate) u64);

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// What a file holds. Files are listed in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Rules,
    Variables,
    Tests,
    Listing,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Rules, Self::Variables, Self::Tests, Self::Listing];

    pub fn noun(self) -> &'static str {
        ["rules", "template variables", "tests", "a node listing"][self as usize]
    }

    pub fn usual_name(self) -> &'static str {
        ["rules.yml", "vars.yml", "tests.yml", "listing.txt"][self as usize]
    }
}

/// How a file's text was stored, so that it is given back as it came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16le,
    Utf16leBom,
    Utf16be,
    Utf16beBom,
}

impl Encoding {
    /// The encoding in which `text` is `bytes`.
    pub fn of(text: &str, bytes: &[u8]) -> Self {
        let all = [Self::Utf8, Self::Utf8Bom, Self::Utf16le, Self::Utf16leBom, Self::Utf16be, Self::Utf16beBom];
        all.into_iter().find(|encoding| encoding.encode(text) == bytes).unwrap_or_default()
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mark = if matches!(self, Self::Utf8Bom | Self::Utf16leBom | Self::Utf16beBom) { "\u{feff}" } else { "" };
        let text = [mark, text].concat();
        match self {
            Self::Utf8 | Self::Utf8Bom => text.into_bytes(),
            Self::Utf16le | Self::Utf16leBom => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16be | Self::Utf16beBom => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Id,
    /// No two files share one, since places name their file. It may start with folders.
    pub name: Rc<str>,
    pub text: Rc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: Encoding,
    /// Whether it is part of an example, and so leaves with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub made_up: bool,
    /// On a listing and on the rule file made from it: the destination that has those nodes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nodes_of: Option<Rc<str>>,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Document {
    pub fn new(kind: Kind, name: &str, text: &str) -> Self {
        Self { kind, name: name.into(), text: text.into(), ..Self::default() }
    }

    pub fn file(&self) -> File {
        File { name: self.name.clone(), text: self.text.clone() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }
}

/// The text's YAML, unless it is empty or broken.
pub(crate) fn parse(text: &str) -> Option<Node> {
    yaml::parse(&SourceFile::new("", text), 0).ok().flatten()
}
