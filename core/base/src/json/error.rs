//! What is wrong with a JSON or YAML document, and where.

use core::fmt;
use core::ops::Range;

use crate::limits;
use crate::prelude::*;
use crate::source::{Diagnostic, Problem, SourceFile, Sources, Span};

pub type Read<T> = Result<T, Box<DocumentError>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocumentError {
    pub message: String,
    pub help: Option<String>,
    /// The way from the document's root to the fault.
    pub path: Vec<Step>,
    /// The fault's bytes in the text that was read, if it was text.
    pub bytes: Option<Range<usize>>,
    /// The last step's key is at fault, rather than its value.
    pub is_in_key: bool,
    /// The text is not well formed, whatever it was meant to say.
    pub is_syntax: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(Str),
    Index(usize),
}

impl DocumentError {
    pub fn new(message: impl Into<String>, bytes: Option<Range<usize>>) -> Box<Self> {
        Box::new(Self { message: message.into(), bytes, ..Self::default() })
    }

    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    #[cold]
    pub fn under(mut self: Box<Self>, step: Step) -> Box<Self> {
        self.path.insert(0, step);
        self
    }

    /// The error for a document beyond [`limits::JOB_BYTES`].
    pub fn too_large() -> Box<Self> {
        Self::new(format!("the job is larger than the limit of {} MiB", limits::JOB_BYTES >> 20), None)
    }

    /// The fault as a problem in the file at this position in the load order.
    pub fn problem(&self, file: u32) -> Problem {
        let span = Span::new(file, self.bytes.clone().unwrap_or(0..0));
        Problem::error("invalid-job", span, self.headline()).maybe_help(self.help.clone())
    }

    /// The fault as a diagnostic in the file whose text was read.
    pub fn locate(&self, file: &SourceFile) -> Diagnostic {
        self.problem(0).locate(&Sources(vec![file.clone()]))
    }

    /// The message, after the keys that lead to the fault: ``in `inputs[0]`: unknown key `sise` ``.
    fn headline(&self) -> String {
        const SHOWN: usize = 8;
        let mut path = String::new();
        for step in self.path.iter().take(self.path.len().saturating_sub(self.is_in_key.into()).min(SHOWN)) {
            match step {
                Step::Key(key) => path.extend([if path.is_empty() { "" } else { "." }, key]),
                Step::Index(index) => path += &format!("[{index}]"),
            }
        }
        if path.is_empty() { self.message.clone() } else { format!("in `{path}`: {}", self.message) }
    }
}

impl fmt::Display for DocumentError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.headline())?;
        self.help.iter().try_for_each(|help| write!(out, " ({help})"))
    }
}

impl core::error::Error for DocumentError {}
