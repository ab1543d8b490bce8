//! Runs the sample jobs and probe jobs, and keeps one of each way in which they fail.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::decide::{Decision, Options, Verdict};
use allot_engine::rules::{Kind, RuleSet};
use allot_lang::value::exceptions::LIMIT_EXCEEDED;
use allot_model::job::Job;

use crate::probe::{self, Probe, RealTools};

const MOST_FAILURES: usize = 2000;
/// A job that meets a limit takes long, and the next will most likely meet it too.
const MOST_LIMITS: usize = 2;
/// Any fixed time, so that rules which read the clock give the same findings every day.
const NOW: i64 = 1_768_478_400_000_000;

pub(super) struct Failure {
    pub job: Rc<Job>,
    pub decision: Decision,
    /// A real job, rather than one made up from the rules.
    pub is_sample: bool,
}

impl Failure {
    /// "a job of `bowtie` with 12 GiB of input".
    pub fn describe(&self) -> String {
        let mut text = format!("a {}job of `{}`", if self.is_sample { "sample " } else { "" }, self.job.tool.id);
        let bytes: f64 = self.job.inputs.iter().map(|input| input.size as f64).sum();
        if bytes > 0.0 {
            let gib = bytes / f64::from(1 << 30);
            let shown = libm::round(gib * 1e3) / 1e3;
            // Probe jobs stand a byte to each side of a threshold.
            let side = if gib == shown || libm::trunc(shown) != shown {
                ""
            } else if gib > shown {
                "just over "
            } else {
                "just under "
            };
            text += &format!(" with {side}{shown} GiB of input");
        }
        text
    }
}

pub(super) fn options() -> Options {
    Options { now: Some(NOW), ..Options::default() }
}

/// Jobs are run only on rules that are whole, since they would otherwise fail for what was left out.
pub(super) fn gather(rules: &RuleSet, tools: &Rc<RealTools>, samples: &[Rc<Job>], all_loaded: bool) -> Vec<Failure> {
    if !all_loaded {
        return Vec::new();
    }
    let (mut failures, mut limits, options) = (OrderedMap::default(), 0, options());
    // An anonymous job adds nothing for an entry that has no rules of its own.
    let with_rules = rules.entries(Kind::Tool).values().filter(|entry| !entry.entity.rules().is_empty());
    let with_rules: OrderedMap<Span, ()> = with_rules.map(|entry| (entry.entity.span, ())).collect();
    let is_useful = |probe: &Probe| {
        probe.job.user.is_some() || probe.entry == Span::default() || with_rules.contains_key(&probe.entry)
    };
    let probes =
        probe::jobs_of(rules, tools, &options, &[]).jobs.into_iter().filter(is_useful).map(|probe| (probe.job, false));
    for (job, is_sample) in samples.iter().map(|job| (job.clone(), true)).chain(probes) {
        let decision = rules.decide(&job, &options);
        let key = match &decision.verdict {
            Verdict::Error(reason) => {
                limits += usize::from(reason.error.as_deref() == Some(LIMIT_EXCEEDED.name));
                (reason.place.clone(), format!("{:?} {}", reason.error, job.user.is_some()))
            }
            Verdict::NoDestination(reason) if !rules.destinations().is_empty() => {
                (None, format!("{} {}", job.tool.id, reason.gist()))
            }
            _ => continue,
        };
        failures.entry(key).or_insert(Failure { job, decision, is_sample });
        if failures.len() >= MOST_FAILURES || limits >= MOST_LIMITS {
            break;
        }
    }
    failures.into_values().collect()
}
