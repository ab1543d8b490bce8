//! The values that rule code works with, shared by both languages.
//!
//! Whatever can hold another value is made through [`Runtime`], which charges it to the decision's budget and frees
//! it when the decision ends, cycles and long chains included.

mod args;
mod class;
mod dict;
pub mod exceptions;
mod idle;
mod inspect;
mod link;
mod name;
mod operator;
mod predefined;
mod raised;
mod runtime;
mod types;
mod variables;

pub use allot_base::source::Warning;
pub(crate) use link::QUESTION_STEPS;
pub use name::{Name, NameFilter, hash_text};
pub use operator::Operator;
pub use predefined::Predefined;
pub use runtime::Cost;
pub use types::{
    Args, Class, Context, Dict, DictKind, Entries, Exception, Function, Key, Link, List, Missed, Module, NativeFn,
    Object, Observation, Outcome, Raised, Runtime, Set, Value, Vocabulary,
};
pub use variables::AsContext;
