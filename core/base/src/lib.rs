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
pub mod quantity;
pub mod source;
mod text;

pub use text::Str;

/// The `alloc` names that `std` would have put in scope, and allot's string and map types.
pub mod prelude {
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
