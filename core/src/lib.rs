#![doc = include_str!("../../docs/embed/rust.md")]
#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

extern crate alloc;

pub mod api;
pub mod recorded;
mod released;
mod schema;

pub use allot_authoring::{assist, check, query, site, tools};
pub use allot_base::source::{Diagnostic, SourceFile};
pub use allot_base::{OrderedMap, Str};
pub use allot_clusters::kubernetes;
pub use allot_engine::decide::{Decision, Options};
pub use allot_engine::rules::RuleSet;
pub use allot_model::job::Job;
pub use allot_sizing::simulate;
#[doc(hidden)]
pub use released::*;
pub use schema::{DocumentKind, schema};
