//! The pure modules that rule code can import. Any other module is the live host's.

mod collections;
mod datetime;
mod deque;
mod functools;
mod itertools;
mod json;
pub mod logging;
mod math;
mod operator;
mod random;
mod re;
mod string;
pub(super) mod support;
mod typing;
mod version;

pub use support::left_out;

use crate::value::{Module, Runtime};

pub static ALL: &[&Module] = &[
    &collections::MODULE,
    &datetime::MODULE,
    &functools::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &logging::MODULE,
    &math::MODULE,
    &typing::NUMBERS,
    &operator::MODULE,
    &random::MODULE,
    &re::MODULE,
    &string::MODULE,
    &typing::TYPING,
    &version::MODULE,
];

/// As [`find`], with the modules that the engine adds.
pub fn importable(runtime: &Runtime, name: &str) -> Option<&'static Module> {
    find(name).or_else(|| runtime.vocabulary.modules.iter().copied().find(|module| module.name == name))
}

/// The module of Python's own with this dotted name.
pub fn find(name: &str) -> Option<&'static Module> {
    ALL.iter().copied().find(|module| allot_base::bytes::same(module.name, name))
}
