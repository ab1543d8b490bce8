//! YAML that remembers where each value was written, read as TPV's ruamel.yaml reads it: version 1.2, with merge keys,
//! and with a repeated key refused.

mod ansible;
mod build;
mod node;
mod recover;
mod reparse;
mod scalar;
mod wording;
mod write;

pub use ansible::parse_as_ansible;
pub use build::{QUOTED_KEY, UNSAFE, VAULT};
pub use node::{Content, Node, Style};
pub use recover::{parse, parse_leniently};
pub use reparse::reparse;
pub use scalar::{locate_in_scalar, plain_meaning};
pub use write::{block, flow};
