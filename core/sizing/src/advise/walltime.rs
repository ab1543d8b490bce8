//! Advice on time limits, which decide what the scheduler can backfill.
//!
//! A limit that is too long costs no run time and one that is too short loses the job, so the margin is generous.

use allot_base::prelude::*;

use super::entry::Walltime;
use super::envelope::quantile;
use super::memory::FEWEST_JOBS;
use super::report::TimeTally;
use crate::history::Timing;

/// The least factor over the longest job.
const LEAST_MARGIN: f64 = 1.5;
/// The further margin, in standard errors of the run times' logarithms.
const STANDARD_ERRORS: f64 = 4.0;
/// Seconds. A slow file system can add minutes to any job.
const SHORTEST: f64 = 600.0;
/// A cut must leave no more than this share of the limit.
const CLEAR_CUT: f64 = 0.5;

/// Each timing's `limit` is what the job gets now. The error is why the tool is left alone, if that is worth saying.
pub(super) fn advise(timings: &[Timing], max_step: Option<f64>) -> Result<Walltime, Option<&'static str>> {
    let succeeded = || timings.iter().filter(|timing| timing.has_succeeded);
    let jobs = succeeded().count();
    if jobs < FEWEST_JOBS {
        return Err(None);
    }
    let logarithms = || succeeded().map(|timing| libm::log(f64::from(timing.seconds).max(60.0)));
    let mean = logarithms().sum::<f64>() / jobs as f64;
    let spread = libm::sqrt(logarithms().map(|it| (it - mean) * (it - mean)).sum::<f64>() / (jobs - 1) as f64);
    // A job that failed or was cancelled needed at least as long as it ran.
    let longest = timings.iter().map(|timing| f64::from(timing.seconds)).fold(0.0, f64::max);
    let margin = LEAST_MARGIN * libm::exp(STANDARD_ERRORS * spread.min(1.5) / libm::sqrt(jobs as f64));
    let now = f64::from(quantile(&mut timings.iter().rev().take(100).map(|it| it.limit).collect::<Vec<_>>(), 0.5));
    let advised = tidy((longest * margin).max(SHORTEST).max(now / max_step.unwrap_or(f64::INFINITY)));
    if timings.iter().any(|timing| timing.has_timed_out && f64::from(timing.limit) >= CLEAR_CUT * now) {
        return Err(Some("some of its jobs ran out of time, so its time limit is left alone"));
    }
    let within_request = timings.iter().any(|timing| f64::from(timing.limit) < advised);
    (advised <= CLEAR_CUT * now).then_some(Walltime { advised, longest, now, within_request }).ok_or(None)
}

/// Up to whole five minutes, half hours, hours or half days.
fn tidy(seconds: f64) -> f64 {
    let steps = [(3600.0, 300.0), (4.0 * 3600.0, 1800.0), (86_400.0, 3600.0)];
    let step = steps.into_iter().find(|(up_to, _)| seconds <= *up_to).map_or(43_200.0, |(_, step)| step);
    libm::ceil(seconds / step - 1e-6) * step
}

impl TimeTally {
    pub(super) fn add(&mut self, timing: &Timing, advised: f32) {
        self.jobs += 1;
        self.hours_run += f64::from(timing.seconds) / 3600.0;
        self.hours_now += f64::from(timing.limit) / 3600.0;
        self.hours_advised += f64::from(advised) / 3600.0;
        let runs_out = |limit: f32| timing.has_timed_out || timing.seconds > limit;
        self.timed_out_now += u64::from(runs_out(timing.limit));
        self.timed_out_advised += u64::from(runs_out(advised));
    }
}
