//! Jobs made from the rules themselves: a survey of every entry, and a search for a job that reaches one part of them.

mod aspect;
mod clue;
mod firing;
mod follow;
mod goal;
mod moves;
mod names;
pub(crate) mod plainer;
mod prober;
mod read;
mod search;
mod survey;
mod term;

pub(crate) use aspect::set_answer;
pub use firing::job_firing;
pub(crate) use goal::{Bound, Goal, is_same_rule, live_entries};
pub(crate) use prober::{FIXED_TIME, FakeHost, UNLISTED_TOOL, met_limit};
pub(crate) use search::{Judge, Search, Trial};
pub use survey::{Probe, Probes};

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::Options;
use allot_engine::rules::RuleSet;

/// Jobs that reach every entry and try both sides of every condition. Each has the `answers` given.
pub fn jobs(rules: &RuleSet, options: &Options, answers: &[(Str, Data)]) -> Probes {
    survey::survey(&mut prober::Prober::new(rules, options, answers, FakeHost::EmptyAnswers))
}
