//! The engine's tests, in one binary so that they link once.

mod galaxy;
mod host;
mod jinja;
mod job;
mod quantity;
