//! Rule code: the one interface that both languages sit behind.

mod answer_key;
pub mod builtins;
pub mod chance;
mod code;
pub mod host;
pub mod methods;
pub mod modules;
pub mod names;
pub mod ops;
pub mod python;
#[cfg(feature = "rhai")]
pub mod rhai;
#[cfg(not(feature = "rhai"))]
#[path = "without_rhai.rs"]
pub mod rhai;
pub mod version;

use core::ops::Range;

use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::code::{Code, Compiler};
use crate::value::{Outcome, Runtime};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Python,
    Rhai,
}

/// How a piece of text in a rule file is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Statements that end in an expression, which is the result: `if`, `cores`, `rank`.
    Expression,
    /// Statements run for their effect: `execute`.
    Statements,
    /// Text with `{code}` in it: `env`, `params`, `fail`.
    Template,
}

/// Compiled rule code. It keeps nothing from one run to the next.
pub trait Program {
    fn run(&self, runtime: &mut Runtime) -> Outcome;
}

/// Why a piece of code does not compile.
#[derive(Clone, Debug, PartialEq)]
pub struct CompileError {
    /// The exception class that TPV reports, such as `SyntaxError`.
    pub class: &'static str,
    pub message: String,
    pub help: Option<String>,
    /// Bytes of the code's own text.
    pub range: Range<u32>,
}
