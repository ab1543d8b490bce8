//! Rule code: the one interface that both languages sit behind, and the part of Python's library that they share.
//!
//! The library is in layers, each using only those before it: [`ops`], [`methods`], [`classes`], [`access`],
//! [`modules`], [`host`] and [`builtins`].

pub mod access;
mod answer_key;
pub mod builtins;
pub mod chance;
pub mod classes;
mod code;
pub mod host;
pub mod methods;
pub mod modules;
pub mod names;
pub mod ops;
mod program;
pub mod python;
#[cfg(all(feature = "rhai", not(feature = "python-only")))]
pub mod rhai;
#[cfg(any(not(feature = "rhai"), feature = "python-only"))]
#[path = "without_rhai.rs"]
pub mod rhai;
pub mod version;

pub const HAS_RHAI: bool = cfg!(all(feature = "rhai", not(feature = "python-only")));

pub use self::code::{Code, Compiler};
pub use self::program::{CompileError, Language, Mode, Program};
