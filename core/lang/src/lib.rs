//! The languages in rule files: Python, Rhai, regular expressions and Jinja templates, with the values that they share.
//!
//! It may not know of entities, destinations or Galaxy's objects. Those come in through [`value::Object`] and
//! [`value::Vocabulary`]. Start at [`script::Program`], which both languages implement, and [`value::Runtime`], which
//! holds one decision's variables and budget.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod pattern;
pub mod protocol;
pub mod script;
pub mod template;
pub mod value;
