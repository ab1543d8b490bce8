//! The engine's tests, in one binary so that they link once.

mod job;
mod quantity;
