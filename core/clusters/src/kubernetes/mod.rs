//! A Pod, put to the rules as it is admitted. What they leave alone stays, and what they limit is limited however the
//! Pod asks for it.

mod amounts;
mod document;
mod grant;
mod placing;
mod review;

pub(crate) use amounts::quantity;
pub use review::{Reviewed, review};
