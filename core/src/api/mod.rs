//! Every capability of allot, as a typed request and its reply.
//!
//! [`Engine::call`] answers one request of a known type. A front end that reads requests from JSON or JavaScript
//! deserialises a [`Request`], gives it to [`Engine::dispatch`], and serialises the [`Reply`]. To add a capability,
//! implement [`Call`] for its request and give it a line in `dispatch.rs`.

mod authoring;
mod clusters;
mod deciding;
mod dispatch;
mod editing;
mod engine;
mod error;
mod files;
mod first_rules;
mod job;
mod site;
mod sizing;
mod testing;
mod tools;
mod whole_site;

pub use authoring::{Diff, DiffReply, Dump, Fix, Format, GetOutline, GetReference, GetSchema, Lint};
pub use clusters::{Admit, Admitted, JobFromSbatch, Nextflow, NodeListing, ReadInventory};
pub use deciding::{Decide, Decided, Explain, IdleAnswers, JobFiring, Render, SweepInput, Why, WhyReply};
pub use dispatch::{Load, Loaded, Reply, Request};
pub use editing::{At, Complete, FindDefinitions, FindReferences, GetHints, GetHover, GetSymbols};
pub use engine::{Call, Engine};
pub use error::Error;
pub use files::{RuleFiles, TextFile};
pub use first_rules::{FirstRules, FirstSite};
pub use job::JobInput;
pub use site::{Check, CheckedSuite, Init, NewFindings, ReadJob, ReadSite};
pub use sizing::{Advice, Advise, HistoryFile, HistoryInput, Simulate, Simulation};
pub use testing::{AddTest, Test, UpdateTests};
pub use tools::{Query, ToolForm, ToolNames, Tools, ToolsInput};
pub use whole_site::{OpenSite, OpenedSite, rules_in};
