//! A table of what each tool gets, with a row for each condition that changes it.

mod filter;
mod row;
mod table;
mod text;

pub use row::{Before, Row};
pub use table::{Question, Refusal, Table, query};
pub use text::{to_csv, to_text};
