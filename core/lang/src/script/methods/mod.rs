//! The built-in types, one in each file: how it is constructed, and its methods and attributes.
//!
//! Each type's `call` answers `Ok(None)` for a name that is not one of its methods.

pub(super) mod bytes;
mod characters;
pub mod dict;
pub(super) mod exception;
pub(super) mod iterators;
pub(super) mod list;
pub(super) mod number;
pub(super) mod range;
pub mod set;
pub(super) mod text;
pub(super) mod to_number;
pub(super) mod view;

pub use super::ops::{View, new_exception};
pub use bytes::{Bytes, bytes, decode, encode};
pub use characters::{decimal_digit, is_space};
