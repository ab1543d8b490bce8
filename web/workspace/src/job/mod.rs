//! The job form's model: the job's text, and the edits that its fields make.

mod document;
pub mod size;
mod text;
mod typing;
mod value;

pub use self::document::{JobDocument, Outcome, job_text};
pub use self::typing::Typing;
