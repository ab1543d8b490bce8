//! Why a job got what it got, and why a rule or destination did not apply. All of it is read from the trace.

mod condition;
mod nodes;
mod outline;
mod parameters;
mod parting;
mod python;
mod steps;
mod text;
mod values;
mod why;
mod wording;

pub use self::nodes::{CardStep, NodeStep};
pub use self::steps::{
    DestinationOutcome, DestinationStep, EntryStep, Explanation, Note, PoolStep, RuleStep, explain, of_trace,
};
pub use self::values::{Clamp, Section, Source, ValueStep};
pub use self::why::{NotFound, Why, why_destination, why_rule};
