//! The one record for everything that is wrong with a file.

use core::fmt;

use serde::{Deserialize, Serialize};

use super::file::{Place, Sources, Span};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

/// A finding, still in byte offsets. Messages are lower case, one line, with the user's text in backticks; advice goes
/// in `help`.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub code: &'static str,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    /// A title, and the replacements that make up a fix.
    pub fix: Option<(String, Vec<(Span, String)>)>,
    /// Whether the author may have meant something other than the fix.
    pub is_guess: bool,
}

impl Problem {
    pub fn new(severity: Severity, code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self { code, severity, span, message: message.into(), help: None, fix: None, is_guess: false }
    }

    pub fn error(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    pub fn warning(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    pub fn hint(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Hint, code, span, message)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help: help.or(self.help), ..self }
    }

    /// Offers to replace `span` with `text`.
    pub fn fix(self, title: impl Into<String>, span: Span, text: impl Into<String>) -> Self {
        Self { fix: Some((title.into(), vec![(span, text.into())])), ..self }
    }

    /// Makes the fix one that an editor offers and `--fix` leaves alone, unless it `is_sure`.
    pub fn guess_unless(self, is_sure: bool) -> Self {
        Self { is_guess: !is_sure, ..self }
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        // Text that a template produced has no place of its own to edit, and a template would read `{{` as Jinja.
        let can_edit = |(span, text): &(Span, String)| {
            let is_jinja = ["{{", "{%", "{#"].iter().any(|mark| text.contains(mark));
            sources.is_verbatim(*span) && !(is_jinja && sources.file(*span).is_some_and(|file| file.is_template()))
        };
        let (fix, is_guess) = (self.fix.filter(|(_, edits)| edits.iter().all(can_edit)), self.is_guess);
        let edit = |(span, text)| Edit { place: sources.place(span), text };
        let is_of_layout = matches!(self.code, "yaml-syntax" | "wrong-type" | "unknown-key");
        let pasted =
            sources.file(self.span).filter(|_| is_of_layout).and_then(|it| it.no_break_space_near(self.span.start));
        let help = pasted.map(|line| {
            format!("line {line} has a no-break space, which YAML takes for text; replace it with a plain space")
        });
        Diagnostic {
            code: Str::from(self.code),
            severity: self.severity,
            place: sources.place(self.span),
            message: self.message,
            help: help.or(self.help),
            fix: fix.map(|(title, edits)| Fix { title, edits: edits.into_iter().map(edit).collect(), is_guess }),
        }
    }
}

/// Something the reader of a decision should know, though it did not stop the decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Warning {
    pub code: Str,
    pub message: String,
}

/// A finding as users see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Diagnostic {
    pub code: Str,
    pub severity: Severity,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub help: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// Whether the author may have meant something else. A guess is for a person to accept, and `--fix` leaves it.
    #[serde(default)]
    pub is_guess: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edit {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}: {}", self.place, self.place.column, self.message)?;
        self.help.iter().try_for_each(|help| write!(out, " ({help})"))
    }
}
