//! Which jobs a change to the rules moves, resizes or breaks, and why.
//!
//! A [`Comparer`] turns each job into a [`Finding`], and a [`Report`] adds those up in constant memory. With no jobs,
//! it starts from each edit and searches for one.

mod account;
mod comparer;
mod credit;
mod difference;
mod edit;
mod edits;
mod explore;
mod group;
mod harmless;
mod leaves;
mod order;
mod pair;
mod report;
mod text;
pub(crate) mod wording;

pub use account::{Account, EditedKey, Shift, Standing};
pub use comparer::{Change, Comparer};
pub use difference::{Difference, Effect};
pub use edit::Cause;
pub use group::{Example, Group, Outcome};
pub use report::{Finding, HostNeed, Report, Totals};
pub(crate) use text::code;
