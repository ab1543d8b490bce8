//! The answer `{$idle: true}`, for a host object that plain data cannot stand for, such as a database connection.

use allot_base::prelude::*;

use super::types::{Args, Class, Object, Outcome, Runtime, Value};

static IDLE: Class = Class::new("allot", "IdleHostObject");

/// It is false, empty and zero, and so is all that is read from it or returned by it.
pub(super) struct Idle;

impl Object for Idle {
    fn class(&self) -> &'static Class {
        &IDLE
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        (!name.starts_with("__")).then(|| runtime.leaf(Self))
    }

    fn set_attribute(&self, _: &mut Runtime, _: &str, _: Value) -> Option<Outcome<()>> {
        Some(Ok(()))
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, _: Args) -> Option<Outcome> {
        (!name.starts_with("__") || matches!(name, "__enter__" | "__exit__")).then(|| runtime.leaf(Self))
    }

    fn call(&self, runtime: &mut Runtime, _: Args) -> Option<Outcome> {
        Some(runtime.leaf(Self))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn item(&self, runtime: &mut Runtime, _: &Value) -> Option<Outcome> {
        Some(runtime.leaf(Self))
    }

    fn length(&self, _: &mut Runtime) -> Option<Outcome<usize>> {
        Some(Ok(0))
    }

    fn iterate(&self, runtime: &mut Runtime) -> Option<Outcome> {
        Some(runtime.list(Vec::new()))
    }

    fn as_builtin(&self) -> Option<Value> {
        Some(Value::Int(0))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok("0".into())
    }
}
