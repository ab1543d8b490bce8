//! Why a request could not be answered.

use core::fmt;

use allot_authoring::explain::NotFound;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, SourceFile, Sources};
use serde::{Serialize, Serializer};

/// Input that cannot be used. A job that cannot be placed is a decision, not an error.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Error {
    pub message: String,
    /// A way forward.
    pub help: Option<String>,
    /// Each fault with its file and line. Empty if the fault has no place in a file.
    pub diagnostics: Vec<Diagnostic>,
    /// The files that `diagnostics` point into.
    pub sources: Sources,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..Self::new(message) }
    }

    pub fn in_files(diagnostics: Vec<Diagnostic>, files: Vec<SourceFile>) -> Self {
        let message = diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n");
        Self { message, help: None, diagnostics, sources: Sources(files) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(out, " ({help})"))
    }
}

impl core::error::Error for Error {}

impl Serialize for Error {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Failed<'a> {
            message: String,
            diagnostics: &'a [Diagnostic],
        }
        Failed { message: self.to_string(), diagnostics: &self.diagnostics }.serialize(out)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::in_files(vec![diagnostic], Vec::new())
    }
}

impl From<NotFound> for Error {
    fn from(NotFound { message, help }: NotFound) -> Self {
        Self::with_help(message, help)
    }
}
