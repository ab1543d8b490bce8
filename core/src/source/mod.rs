//! Text and places in it: files, spans, diagnostics, and YAML that remembers where it was written.

mod diagnostic;
mod file;
#[cfg(feature = "std")]
mod jinja;
mod prepare;
mod suggest;
mod variables;
pub mod yaml;

pub use diagnostic::{Diagnostic, Edit, Fix, Problem, Severity};
pub use file::{Place, SourceFile, Sources, Span, decode};
pub use prepare::{is_template, prepare};
pub use suggest::{did_you_mean, edit_distance, nearest};
pub use variables::read_variables;
