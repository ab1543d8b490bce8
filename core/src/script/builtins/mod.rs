//! The names that Python has without an import.

pub mod classes;
mod range;

pub use range::Range;

use crate::value::{Class, Value, exceptions};

fn all_classes() -> impl Iterator<Item = &'static Class> {
    [&classes::RANGE, &exceptions::BASE_EXCEPTION].into_iter().chain(exceptions::BUILTIN.iter().copied())
}

pub fn lookup(name: &str) -> Option<Value> {
    all_classes().find(|class| class.name == name).map(Value::Class)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    all_classes().map(|class| class.name)
}
