//! One report on a change to a site: the findings that are new, the tests, and the jobs that change.

mod annotation;
mod report;
mod since;

pub use annotation::annotation;
pub use report::Report;
pub use since::{Findings, since};
