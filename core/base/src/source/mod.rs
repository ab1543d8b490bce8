//! Text and places in it: files, spans, diagnostics, and YAML that remembers where it was written.

mod decode;
mod diagnostic;
mod file;
mod suggest;
mod variables;
pub mod yaml;

pub use decode::decode;
pub use diagnostic::{Diagnostic, Edit, Fix, Problem, Severity, Warning};
pub use file::{Place, SourceFile, Sources, Span, is_template};
pub use suggest::{did_you_mean, edit_distance, nearest};
pub use variables::read_variables;
