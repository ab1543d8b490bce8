//! The allot engine: rule files and a job in, a decision out.
//!
//! It does no I/O and has no clock or entropy of its own; front ends supply those.

#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

extern crate alloc;

mod released;

pub use allot_base::source::{Diagnostic, SourceFile};
pub use allot_base::{OrderedMap, Str};
pub use allot_engine::decide::{Decision, Options};
pub use allot_engine::rules::RuleSet;
pub use allot_model::job::Job;
#[doc(hidden)]
pub use released::*;
