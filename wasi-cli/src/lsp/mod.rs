//! The language server. The answers are the core's; this finds each file's site and speaks the protocol.

mod documents;
mod findings;
mod inbox;
mod project;
mod requests;
mod server;

pub use server::{converse, serve};
