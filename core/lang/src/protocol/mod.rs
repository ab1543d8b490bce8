//! The questions that rule code puts to a live host, and their answers, as plain data.

mod host;
mod question;
mod transcript;

pub use host::Host;
pub use question::{Admission, Admitted, Amounts, Answer, HostException, Offer, Part, PoolClaim, Question};
pub(crate) use transcript::Transcript;
