//! Scheduling tags: how they are inherited, combined, matched and scored.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::value::Name;
use serde::{Deserialize, Serialize};

/// More tags than this on one entry are refused, since every operation here compares each with each.
pub const MOST_TAGS: usize = 1000;

/// In the order that TPV lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum TagType {
    Require,
    Prefer,
    Accept,
    Reject,
}

impl TagType {
    pub const ALL: [Self; 4] = [Self::Require, Self::Prefer, Self::Accept, Self::Reject];
    /// When one tag is given two types, the later of these wins.
    const PRECEDENCE: [Self; 4] = [Self::Accept, Self::Prefer, Self::Require, Self::Reject];

    pub fn key(self) -> &'static str {
        ["require", "prefer", "accept", "reject"][self as usize]
    }

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tag_type| tag_type.key() == key)
    }

    pub fn weight(self) -> i64 {
        [3, 2, 1, -1][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub name: Name,
    pub tag_type: TagType,
    pub span: Option<Span>,
}

impl Tag {
    pub fn implied(tag_type: TagType, name: impl Into<Str>) -> Self {
        Self { name: Name::new(name), tag_type, span: None }
    }
}

/// Sorted by type, and within a type in the order written. Cloning shares them.
#[derive(Clone, Debug, Default)]
pub struct Tags {
    list: Option<Rc<[Tag]>>,
    /// For each type: whether its list is null rather than empty. Only rule code can tell.
    pub nulls: [bool; 4],
}

/// A tag that keeps a job and a destination apart.
#[derive(Clone, Copy, Debug)]
pub struct Clash<'a> {
    /// Required by one side and missing on the other, or rejected by one side and present on the other.
    pub tag: &'a Tag,
    pub is_the_jobs: bool,
}

/// Tags as bits of their hashes, which show most clashes without a look at the tags themselves.
#[derive(Clone, Copy)]
pub struct TagBits {
    pub count: usize,
    all: u64,
    required: u64,
}

impl TagBits {
    pub fn of(tags: &Tags) -> Self {
        let add = |bits: u64, tag: &Tag| bits | tag.name.bit();
        let required = tags.of_type(TagType::Require).fold(0, add);
        Self { count: tags.all().len(), all: tags.all().iter().fold(0, add), required }
    }

    /// Whether one side is sure to require a tag that the other lacks.
    pub fn rule_out(self, other: Self) -> bool {
        (self.required & !other.all) | (other.required & !self.all) != 0
    }
}

impl Tags {
    pub fn new(mut tags: Vec<Tag>) -> Self {
        tags.sort_by_key(|tag| tag.tag_type);
        Self { list: (!tags.is_empty()).then(|| tags.into()), nulls: [false; 4] }
    }

    /// Takes over the null lists of `earlier`, except where there are now tags.
    pub fn null_as(mut self, earlier: &Self) -> Self {
        self.nulls = TagType::ALL.map(|it| earlier.nulls[it as usize] && self.of_type(it).next().is_none());
        self
    }

    pub fn all(&self) -> &[Tag] {
        self.list.as_deref().unwrap_or_default()
    }

    pub fn of_type(&self, tag_type: TagType) -> impl Iterator<Item = &Tag> {
        self.all().iter().filter(move |tag| tag.tag_type == tag_type)
    }

    pub fn has(&self, name: &Name) -> bool {
        self.all().iter().any(|tag| tag.name == *name)
    }

    /// The second mention of a tag, with the first.
    pub fn repeated(&self) -> Option<(&Tag, &Tag)> {
        let tags = self.all();
        tags.iter()
            .enumerate()
            .find_map(|(index, tag)| Some((tag, tags[..index].iter().find(|it| it.name == tag.name)?)))
    }

    /// `parent`'s tags, each with the type that it has here if it has one.
    pub fn over(&self, parent: &Self) -> Self {
        if self.all().is_empty() {
            return parent.clone();
        }
        if (parent.all().is_empty() || core::ptr::eq(self.all(), parent.all())) && self.repeated().is_none() {
            return self.clone().null_as(parent);
        }
        let mut tags = parent.all().to_vec();
        for tag_type in TagType::PRECEDENCE {
            self.of_type(tag_type).for_each(|tag| retype(&mut tags, tag));
        }
        Self::new(tags).null_as(parent)
    }

    /// The tags of both, each with its stronger type; or a tag that one requires and the other rejects.
    pub fn combine<'a>(&'a self, other: &'a Self) -> Result<Self, &'a Tag> {
        if other.all().is_empty() && self.repeated().is_none() {
            return Ok(Self { nulls: [false; 4], ..self.clone() });
        }
        if let Some(tag) = self.conflict(other) {
            return Err(tag);
        }
        let mut tags = Vec::new();
        for tag_type in TagType::PRECEDENCE {
            other.of_type(tag_type).chain(self.of_type(tag_type)).for_each(|tag| retype(&mut tags, tag));
        }
        Ok(Self::new(tags))
    }

    pub fn conflict<'a>(&'a self, other: &'a Self) -> Option<&'a Tag> {
        [(self, other), (other, self)].into_iter().find_map(|(one, another)| {
            one.of_type(TagType::Require).find(|tag| another.of_type(TagType::Reject).any(|it| it.name == tag.name))
        })
    }

    pub fn with(&self, tag: &Tag) -> Self {
        let mut tags = self.all().to_vec();
        retype(&mut tags, tag);
        Self::new(tags).null_as(self)
    }

    /// Every tag that keeps a job with these tags from a destination with `offered`.
    pub fn clashes<'a>(&'a self, offered: &'a Self) -> impl Iterator<Item = Clash<'a>> {
        let against = |own: &'a Self, other: &'a Self, is_the_jobs| {
            let clashing = own.all().iter().filter(move |tag| match tag.tag_type {
                TagType::Require => !other.has(&tag.name),
                TagType::Reject => other.has(&tag.name),
                TagType::Prefer | TagType::Accept => false,
            });
            clashing.map(move |tag| Clash { tag, is_the_jobs })
        };
        against(offered, self, false).chain(against(self, offered, true))
    }

    /// Shared tags multiply their weights; each tag here that `other` lacks costs its own.
    pub fn score(&self, other: &Self) -> i64 {
        let each = self.all().iter().map(|tag| {
            let shared = other.all().iter().filter(|it| it.name == tag.name).map(|it| it.tag_type.weight());
            tag.tag_type.weight() * shared.reduce(|sum, weight| sum + weight).unwrap_or(-1)
        });
        each.sum()
    }
}

fn retype(tags: &mut Vec<Tag>, tag: &Tag) {
    let mut removed = [false; 4];
    tags.retain(|other| other.name != tag.name || core::mem::replace(&mut removed[other.tag_type as usize], true));
    tags.push(tag.clone());
}
