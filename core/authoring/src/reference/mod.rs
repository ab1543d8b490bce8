//! Every key of the rule format and every name of rule code, as data: for the JSON Schema, completion and hover.
//!
//! The lists come from the code that reads rules and runs them. `descriptions.txt` adds the words.

mod schema;
mod terms;

pub use schema::schema;
pub use terms::{Group, Reference, Term, reference};
