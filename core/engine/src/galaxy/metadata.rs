//! A dataset's metadata. As in Galaxy, every name is `in` it, and a missing one is `None` whatever the default.

use allot_base::prelude::*;
use allot_lang::script::{access, ops};
use allot_lang::value::{Args, Class, Object, Operator, Outcome, Runtime, Value};

static METADATA: Class = Class::new("galaxy.model.metadata", "MetadataCollection");
const METHODS: &[&str] = &["get", "items", "keys", "values"];

/// Holds a dict.
pub(super) struct Metadata(pub Value);

impl Metadata {
    fn get(&self, runtime: &mut Runtime, name: &Value) -> Outcome {
        access::call_method(runtime, &self.0, "get", Args::of(core::slice::from_ref(name)))
    }
}

impl Object for Metadata {
    fn class(&self) -> &'static Class {
        &METADATA
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        (!METHODS.contains(&name)).then(|| self.get(runtime, &name.into()))
    }

    fn methods(&self) -> &'static [&'static str] {
        METHODS
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        match name {
            "get" => Some(args.bind(name, ["key"], ["default"]).and_then(|([key], _)| self.get(runtime, key))),
            "element_is_set" => Some(
                args.bind(name, ["name"], [])
                    .and_then(|([key], [])| self.get(runtime, key).map(|element| (!element.is_none()).into())),
            ),
            _ => METHODS.contains(&name).then(|| access::call_method(runtime, &self.0, name, args)),
        }
    }

    fn item(&self, runtime: &mut Runtime, key: &Value) -> Option<Outcome> {
        Some(self.get(runtime, key))
    }

    fn contains(&self, _: &mut Runtime, _: &Value) -> Option<Outcome<bool>> {
        Some(Ok(true))
    }

    fn length(&self, runtime: &mut Runtime) -> Option<Outcome<usize>> {
        Some(ops::length(runtime, &self.0))
    }

    fn iterate(&self, runtime: &mut Runtime) -> Option<Outcome> {
        Some(ops::collect(runtime, &self.0).and_then(|names| runtime.list(names)))
    }

    fn operate(&self, runtime: &mut Runtime, operator: Operator, other: &Value, _: bool) -> Option<Outcome> {
        matches!(operator, Operator::Equal | Operator::NotEqual).then(|| ops::binary(runtime, operator, &self.0, other))
    }

    fn as_builtin(&self) -> Option<Value> {
        Some(self.0.clone())
    }

    fn repr(&self, runtime: &mut Runtime) -> Outcome<String> {
        ops::repr(runtime, &self.0)
    }
}
