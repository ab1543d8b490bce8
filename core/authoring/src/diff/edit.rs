//! One edit to the rules: an entry, rule or global variable that differs, and the values in it that do.

use core::fmt;

use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::rules::{Definition, Entity, Kind};
use serde::Serialize;

use super::leaves::Leaf;

/// An edit to the rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cause {
    /// Such as "tool `bwa`, rule `large`".
    pub subject: String,
    /// Such as "added", or "`cores` changed, `gpus` removed".
    pub edit: String,
    /// In the new rules, or in the old for what was removed.
    pub place: Option<Place>,
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.subject, self.edit)?;
        self.place.iter().try_for_each(|place| write!(out, " ({place})"))
    }
}

/// Each pair here is the old side, then the new.
pub(super) struct Edit {
    pub cause: Cause,
    /// `None` for `global`.
    pub kind: Option<Kind>,
    /// The entry as the edited file has it.
    pub definitions: [Option<Rc<Definition>>; 2],
    /// For an edit to one of its rules.
    pub rules: [Option<Rc<Entity>>; 2],
    /// The keys of the entries through which a job meets it.
    pub heirs: Vec<Str>,
    pub keys: Vec<Key>,
}

pub(super) struct Key {
    /// A leaf's name, or one of the constants below.
    pub name: String,
    pub leaves: [Option<Leaf>; 2],
    /// Why no job can change, where that is proved.
    pub harmless: Option<String>,
    /// Whether any code has its name, and so may read it.
    pub is_read: bool,
}

/// The entry or rule was added or removed.
pub(super) const WHOLE: &str = "";
pub(super) const RULE_ORDER: &str = "rules order";
/// The entry's place among the others.
pub(super) const POSITION: &str = "position";
/// The entry comes out differently, though no file says anything else of it.
pub(super) const MERGER: &str = "merger";

impl Key {
    pub fn new(name: &str, leaves: [Option<Leaf>; 2]) -> Self {
        Self { name: name.into(), leaves, harmless: None, is_read: false }
    }

    /// The name after its first dot, which is what code would write.
    pub fn own_name(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, name)| name)
    }
}

impl Edit {
    /// One that stands in no single entry.
    pub fn apart(cause: Cause, kind: Option<Kind>, key: Key) -> Self {
        Self { cause, kind, definitions: [None, None], rules: [None, None], heirs: Vec::new(), keys: vec![key] }
    }

    pub fn is_rule(&self) -> bool {
        self.rules.iter().any(Option::is_some)
    }

    /// The entry or rule as written.
    pub fn part(&self, side: usize) -> Option<&Rc<Entity>> {
        if self.is_rule() { self.rules[side].as_ref() } else { self.definitions[side].as_ref().map(|it| &it.entity) }
    }

    pub fn is_harmless(&self) -> bool {
        self.keys.iter().all(|key| key.harmless.is_some())
    }
}
