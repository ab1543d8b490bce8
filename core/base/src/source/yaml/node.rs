//! A YAML value, with the place where it was written.

use crate::data::Data;
use crate::prelude::*;
use crate::source::file::Span;

/// An alias is a clone of its anchor's node, so its span is the anchor's.
#[derive(Clone, Debug)]
pub struct Node {
    /// With the quotes of a quoted scalar, and without the header of a block scalar.
    pub span: Span,
    pub style: Style,
    /// Whether this node, or one inside it, has an anchor.
    pub anchored: bool,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    /// `|` and `>` scalars, and collections laid out by indentation.
    Block,
    /// `[...]` and `{...}`.
    Flow,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// A single value, never a list or a map.
    Scalar(Data),
    List(Rc<[Node]>),
    /// The mapping's own keys, then those that `<<` brought in.
    Map(Rc<[(Node, Node)]>),
}

impl Node {
    pub fn scalar(&self) -> Option<&Data> {
        if let Content::Scalar(data) = &self.content { Some(data) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.scalar()?.as_str()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Data::Null))
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&[(Node, Node)]> {
        if let Content::Map(entries) = &self.content { Some(entries) } else { None }
    }

    /// The key and the value.
    pub fn entry(&self, key: &str) -> Option<&(Node, Node)> {
        self.as_map()?.iter().find(|(name, _)| name.as_str() == Some(key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|(_, value)| value)
    }

    /// This node as a key of JSON, where keys are always text.
    pub fn key_text(&self) -> Str {
        match self.to_data() {
            Data::Str(text) => text,
            other => other.to_string().into(),
        }
    }

    pub fn to_data(&self) -> Data {
        match &self.content {
            Content::Scalar(data) => data.clone(),
            Content::List(items) => Data::list(items.iter().map(Self::to_data)),
            Content::Map(entries) => Data::map(entries.iter().map(|(key, value)| (key.key_text(), value.to_data()))),
        }
    }

    /// What kind of thing this is, for messages: "a list".
    pub fn kind(&self) -> &'static str {
        match &self.content {
            Content::Scalar(Data::Null) => "empty",
            Content::Scalar(Data::Bool(_)) => "true or false",
            Content::Scalar(Data::Int(_) | Data::Float(_)) => "a number",
            Content::Scalar(_) => "text",
            Content::List(_) => "a list",
            Content::Map(_) => "a mapping",
        }
    }
}
