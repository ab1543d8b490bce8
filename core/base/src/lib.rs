//! What every other part of allot needs: text, plain data, quantities such as `16G` and `4h`, the limits on input, and
//! source files with YAML that remembers where each value was written.
//!
//! It may not know what a job or a rule is. Start at [`source`], where each file and each diagnostic begins.

#![no_std]

extern crate alloc;

pub mod bytes;
pub mod csv;
pub mod data;
pub mod encoding;
pub mod json;
pub mod limits;
pub mod prelude;
pub mod quantity;
#[cfg(feature = "schema")]
mod schema;
pub mod source;
mod text;

pub use prelude::{OrderedMap, Str};
