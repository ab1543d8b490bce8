//! The engine's tests, in one binary so that they link once.

mod advise;
mod decisions;
mod diff;
mod explain;
mod fuzz_findings;
mod galaxy;
mod gpus;
mod history;
mod host;
mod inventory;
mod jinja;
mod job;
mod lint;
mod loading;
mod pattern;
mod probe;
mod properties;
mod python;
mod python_language;
mod quantity;
mod reference;
mod rhai;
mod sharing;
mod suite;
mod sweep;
mod tidy;
