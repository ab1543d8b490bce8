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
mod real;
mod search;
mod survey;
mod term;
mod variety;

pub(crate) use aspect::set_answer;
pub use firing::job_firing;
pub(crate) use goal::{Bound, Goal, is_same_rule, live_entries};
pub(crate) use prober::{FIXED_TIME, FakeHost, UNLISTED_TOOL, met_limit};
pub(crate) use real::RealTools;
pub(crate) use search::{Judge, Search, Trial};
pub use survey::{Probe, Probes};
pub(crate) use variety::{Variety, sizes_or_places};

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::Options;
use allot_engine::rules::RuleSet;

use crate::tools::Catalogue;

/// Jobs that reach every entry and try both sides of every condition. Each has the `answers` given.
pub fn jobs(rules: &RuleSet, options: &Options, answers: &[(Str, Data)]) -> Probes {
    jobs_of(rules, &RealTools::of(&Catalogue::default(), rules), options, answers)
}

/// As [`jobs`], with the real ids, versions, types and forms of these tools.
pub(crate) fn jobs_of(rules: &RuleSet, real: &Rc<RealTools>, options: &Options, answers: &[(Str, Data)]) -> Probes {
    let mut probes =
        survey::survey(&mut prober::Prober::new(rules, real.clone(), options, answers, FakeHost::EmptyAnswers));
    probes.jobs.retain_mut(|probe| real.realise(rules, &probe.job).map(|job| probe.job = job).is_some());
    probes
}
