//! The errors that stop Python code from compiling.

use core::ops::Range;

use allot_base::limits;
use allot_base::prelude::*;

use super::ast::Identifier;
use crate::script::program::CompileError;

/// The error is boxed to keep the parser's stack frames small.
pub(super) type Parsed<T> = Result<T, Box<CompileError>>;

#[cold]
pub(super) fn fault(class: &'static str, message: impl Into<String>, range: Range<u32>) -> Box<CompileError> {
    Box::new(CompileError { class, message: message.into(), help: None, range })
}

pub(super) fn syntax_error(message: impl Into<String>, range: Range<u32>) -> Box<CompileError> {
    fault("SyntaxError", message, range)
}

pub(super) fn unsupported(construct: &str, range: Range<u32>) -> Box<CompileError> {
    fault("Unsupported", format!("allot does not support {construct}"), range)
}

pub(super) fn too_deep(range: Range<u32>) -> Box<CompileError> {
    let mut error =
        fault("LimitExceeded", format!("code is nested or chained more than {} deep", limits::NESTING), range);
    error.help = Some("give parts of it names of their own".into());
    error
}

pub(super) fn check_name(name: &str, range: Range<u32>) -> Parsed<()> {
    if name.len() <= limits::NAME_BYTES {
        return Ok(());
    }
    let mut error = fault("LimitExceeded", format!("this name is longer than {} bytes", limits::NAME_BYTES), range);
    error.help = Some("shorten it, or put it in quotes if it is text".into());
    Err(error)
}

/// The later of two equal names.
pub(super) fn repeated<'a>(mut names: impl Iterator<Item = &'a Identifier>) -> Option<&'a Identifier> {
    let mut seen = OrderedMap::default();
    names.find(|name| seen.insert(name.text.clone(), ()).is_some())
}
