//! The rule author's tools: explain a decision, lint, run tests, compare two rule sets, and tidy a file.
//!
//! It may not know of job histories. Start at [`lint`]. It and [`diff`] find the jobs that they try with [`probe`].

#![no_std]

extern crate alloc;

pub mod assist;
pub mod check;
pub mod diff;
pub mod explain;
pub mod lint;
pub mod outline;
pub mod probe;
pub mod query;
pub mod reference;
pub mod site;
pub mod suite;
pub mod sweep;
pub mod tidy;
pub mod tools;
