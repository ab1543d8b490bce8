//! The allot engine: rule files and a job in, a decision out.
//!
//! It does no I/O and has no clock or entropy of its own; front ends supply those.

#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod advise;
mod bytes;
mod csv;
pub mod data;
pub mod decide;
pub mod diff;
mod encoding;
pub mod explain;
pub mod galaxy;
pub mod gpu;
pub mod history;
pub mod host;
pub mod inventory;
pub mod job;
pub mod limits;
pub mod lint;
pub mod nextflow;
pub mod outline;
pub mod pattern;
pub mod probe;
pub mod quantity;
pub mod reference;
pub mod render;
mod rewrite;
pub mod rules;
pub mod script;
pub mod slurm;
pub mod source;
pub mod suite;
mod summary;
pub mod sweep;
mod text;
pub mod tidy;
pub mod value;

pub use decide::{Decision, Options};
pub use job::Job;
pub use rules::RuleSet;
pub use source::{Diagnostic, SourceFile};
pub use text::Str;

/// The `alloc` names that `std` would have put in scope, and the engine's string and map types.
mod prelude {
    pub use alloc::borrow::ToOwned;
    pub use alloc::boxed::Box;
    pub use alloc::rc::Rc;
    pub use alloc::string::{String, ToString};
    pub use alloc::vec::Vec;
    pub use alloc::{format, vec};

    pub use crate::{OrderedMap, Str};
}

/// A map that keeps insertion order, as YAML mappings and Python dicts do.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::FixedState>;
