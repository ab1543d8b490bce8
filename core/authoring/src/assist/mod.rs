//! An editor's questions: what may be typed here, what this is, where it is defined and used, and what each tool gets.
//!
//! The cursor's surroundings are read from the text itself, so that they are known while it is half typed or a template.
//! The names come from the rules, as far as those could be loaded.

mod assistant;
mod complete;
mod hover;
mod mentions;
mod parameters;
mod surroundings;
mod symbols;
mod words;

pub use assistant::{Assistant, Cursor};
pub use complete::{Completion, Completions};
pub use hover::Hover;
pub use symbols::{Hint, Symbol};
pub use words::WordKind;
