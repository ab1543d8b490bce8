//! The job document: everything a decision may know about one job.

mod definition;
mod flags;
mod read;
#[cfg(feature = "schema")]
mod schema;
mod write;
mod yaml;

pub use allot_base::json::{DocumentError as JobError, Step};
pub use definition::{ClusterRequest, Held, Input, Job, Request, Tool, User};
pub use flags::JobFlags;
