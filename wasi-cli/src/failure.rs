//! How a command ends.

use std::fmt::Display;

use allot_core::api::Error;
use allot_core::source::{Diagnostic, SourceFile, Sources};

pub type Outcome<T = Answer> = Result<T, Failure>;

/// Exit status 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
}

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

/// Why a command could not give its answer.
#[derive(Debug)]
pub enum Failure {
    Message {
        message: String,
        help: Option<String>,
    },
    Diagnostics(Vec<Diagnostic>, Sources),
    /// Whoever read a stream's output has closed it, as `head` does. Not an error.
    ReaderLeft,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::Message { message: message.to_string(), help: None }
    }

    pub fn with_help(message: impl Display, help: impl Display) -> Self {
        Self::Message { message: message.to_string(), help: Some(help.to_string()) }
    }

    pub fn in_file(diagnostic: Diagnostic, file: &SourceFile) -> Self {
        Self::Diagnostics(vec![diagnostic], Sources(vec![file.clone()]))
    }
}

/// On one line for each fault, for where there is no terminal to draw on.
impl Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Message { message, help: Some(help) } => write!(out, "{message}; {help}"),
            Self::Message { message, .. } => out.write_str(message),
            Self::Diagnostics(found, _) => {
                out.write_str(&Vec::from_iter(found.iter().map(Diagnostic::to_string)).join("\n"))
            }
            Self::ReaderLeft => out.write_str("the output was closed"),
        }
    }
}

impl From<Error> for Failure {
    fn from(Error { message, help, diagnostics, sources, .. }: Error) -> Self {
        if diagnostics.is_empty() { Self::Message { message, help } } else { Self::Diagnostics(diagnostics, sources) }
    }
}

/// An I/O error in the style of our messages: lower case, and without its number.
pub fn cause(error: &std::io::Error) -> String {
    let text = error.to_string();
    let text = text.split(" (os error").next().unwrap_or_default();
    text.get(..1).map_or_else(|| text.to_owned(), |first| first.to_lowercase() + &text[1..])
}
