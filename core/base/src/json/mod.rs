//! JSON, with the path and position of each error.

mod error;
mod reader;
mod writer;

pub use error::{DocumentError, Read, Step};
pub use reader::Json;
pub use writer::{write, write_all, write_key};
