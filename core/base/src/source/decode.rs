//! Turns a file's bytes into text.

use super::diagnostic::{Diagnostic, Problem};
use super::file::{SourceFile, Sources, Span};
use crate::encoding::Encoding;
use crate::prelude::*;

/// A file's text from its bytes: UTF-8, or UTF-16 with or without a byte order mark.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Box<Diagnostic>> {
    let encoding = Encoding::of(bytes);
    let (text, fault) = encoding.decode(bytes);
    let Some(fault) = fault else { return Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).to_owned()) };
    let sources = Sources(vec![SourceFile::new(name, &text[..fault])]);
    let end = sources.0[0].text().len();
    let message = format!("the file is not valid {}", if encoding == Encoding::Utf8 { "UTF-8" } else { "UTF-16" });
    let problem = Problem::error("encoding", Span::new(0, end..end), message);
    Err(Box::new(problem.help("save it as UTF-8").locate(&sources)))
}
