//! `Tag` and `TagType`.

use allot_base::prelude::*;
use allot_lang::script::classes::INT;
use allot_lang::script::ops;
use allot_lang::value::{Args, Class, Name, Object, Outcome, Raised, Runtime, Value};

use crate::rules::{self, TagType};

pub static TAG: Class = Class::new("tpv.core.entities", "Tag").constructed_by(|runtime, args| {
    let ([value, tag_type], []) = args.bind("Tag", ["value", "tag_type"], [])?;
    runtime.object(TagObject { value: value.clone(), tag_type: Err(tag_type.clone()) })
});

pub static TAG_TYPE: Class = Class::new("tpv.core.entities", "TagType")
    .extending(&INT)
    .constructed_by(tag_type_of_weight)
    .with_members(|runtime, name| {
        let tag_type = TagType::ALL.into_iter().find(|tag_type| constant_name(*tag_type) == name)?;
        runtime.leaf(TagTypeObject(tag_type)).ok()
    });

fn tag_type_of_weight(runtime: &mut Runtime, args: Args) -> Outcome {
    let [weight] = args.exactly("TagType")?;
    match tag_type_of(weight) {
        Some(tag_type) => runtime.leaf(TagTypeObject(tag_type)),
        None => Err(Raised::value_error(format!("{} is not a valid TagType", ops::repr(runtime, weight)?))),
    }
}

fn constant_name(tag_type: TagType) -> &'static str {
    ["REQUIRE", "PREFER", "ACCEPT", "REJECT"][tag_type as usize]
}

/// A `TagType`, or the number that equals one.
fn tag_type_of(value: &Value) -> Option<TagType> {
    let by_weight = || TagType::ALL.into_iter().find(|tag_type| Some(tag_type.weight() as f64) == value.as_f64());
    value.downcast::<TagTypeObject>().map(|object| object.0).or_else(by_weight)
}

pub(super) struct TagTypeObject(pub TagType);

impl Object for TagTypeObject {
    fn class(&self) -> &'static Class {
        &TAG_TYPE
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        match name {
            "name" => Some(Ok(constant_name(self.0).into())),
            "value" => self.as_builtin().map(Ok),
            _ => None,
        }
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["name", "value"]
    }

    fn equals(&self, other: &Value) -> bool {
        tag_type_of(other) == Some(self.0)
    }

    fn is_singleton(&self) -> bool {
        true
    }

    fn hash_code(&self) -> Option<u64> {
        Some(self.0.weight() as u64)
    }

    fn as_builtin(&self) -> Option<Value> {
        Some(Value::Int(self.0.weight()))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<TagType.{}: {}>", constant_name(self.0), self.0.weight()))
    }

    fn text(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(self.0.weight().to_string())
    }
}

pub(super) struct TagObject {
    value: Value,
    /// TPV does not check what code passes to `Tag(...)`, so that is kept as it came.
    tag_type: Result<TagType, Value>,
}

impl TagObject {
    pub fn new(tag: &rules::Tag) -> Self {
        Self { value: tag.name.text().clone().into(), tag_type: Ok(tag.tag_type) }
    }

    fn identity(&self) -> Option<(&str, TagType)> {
        self.value.as_str().zip(self.tag_type.as_ref().map_or_else(tag_type_of, |tag_type| Some(*tag_type)))
    }

    fn tag_type(&self, runtime: &mut Runtime) -> Outcome {
        self.tag_type.clone().map_or_else(Ok, |tag_type| runtime.leaf(TagTypeObject(tag_type)))
    }
}

impl Object for TagObject {
    fn class(&self) -> &'static Class {
        &TAG
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        match name {
            "value" => Some(Ok(self.value.clone())),
            "tag_type" => Some(self.tag_type(runtime)),
            _ => None,
        }
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["value", "tag_type"]
    }

    fn equals(&self, other: &Value) -> bool {
        self.identity().is_some() && other.downcast::<Self>().and_then(Self::identity) == self.identity()
    }

    fn hash_code(&self) -> Option<u64> {
        self.identity().map(|(value, tag_type)| Name::new(value).hash_code() ^ tag_type as u64)
    }

    fn size(&self) -> usize {
        self.value.as_str().map_or(0, str::len)
    }

    fn repr(&self, runtime: &mut Runtime) -> Outcome<String> {
        let tag_type = self.tag_type(runtime)?;
        runtime.nested(|runtime| {
            Ok(format!("Tag(value={}, tag_type={})", ops::repr(runtime, &self.value)?, ops::repr(runtime, &tag_type)?))
        })
    }
}
