//! How a job's decision changes with the size of its input.

mod rows;
mod sampling;

pub use self::rows::Row;
pub use self::sampling::{OCTAVES, Sample, Sweep, scaled, shared_out};
