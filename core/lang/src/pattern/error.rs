//! Why a pattern does not compile.

use core::fmt;

use allot_base::prelude::*;

#[derive(Clone, Debug, PartialEq)]
pub struct PatternError {
    pub message: String,
    /// An offset into the pattern, in bytes.
    pub offset: usize,
    pub fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Python refuses it too.
    Invalid,
    Limit,
    Unsupported,
}

impl fmt::Display for PatternError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}
