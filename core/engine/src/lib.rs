//! Loads rule files, decides what a job gets exactly as TPV does, and writes the result in each scheduler's language.
//!
//! It may not know why a decision is wanted. Start at [`rules::RuleSet::load`] and then [`decide`], which has one file
//! for each step of a decision.

#![no_std]

extern crate alloc;

pub mod decide;
pub mod galaxy;
pub mod objects;
pub mod render;
pub mod rewrite;
pub mod rules;
