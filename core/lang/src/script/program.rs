//! What both languages have in common: how code is run, and how compiling it fails.

use core::ops::Range;

use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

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
