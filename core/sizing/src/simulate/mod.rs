//! Replays a history's arrivals through the rules onto the nodes, to show how long jobs would wait.
//!
//! `grants` says what each job gets, `cluster` which machines there are, and `shape` which of them could hold it.
//! `replay` is the clock. It calls the scheduler in `waiting` and `backfill`, which take room in `machines`. `pace` is
//! how often Slurm does so. `meter` and `waits` measure, and the rest is output.

mod backfill;
mod changes;
mod cluster;
mod grants;
mod machines;
mod meter;
mod options;
mod pace;
mod pools;
mod prose;
mod replay;
mod report;
mod shape;
mod waiting;
mod waits;

use allot_base::prelude::*;
use allot_engine::rules::RuleSet;
use allot_model::gpu::Node;

use self::cluster::Cluster;
use self::grants::Grants;
use self::pace::Pace;
use self::replay::Replayed;
use crate::history::Arrivals;
use crate::wording::{count, duration};

pub use self::options::{Options, Scheduler};
pub use self::report::{
    Accuracy, Change, Changes, Group, NeverStarted, Outcome, Recorded, Report, Timeline, Use, Waits,
};

/// The mean wait may be off by this share, or by so many seconds, before the replay is not to be trusted.
const TOLERATED_ERROR: (f64, f64) = (0.25, 15.0);

/// What is to be replayed.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub arrivals: &'a Arrivals,
    /// Without rules, jobs run as they were submitted.
    pub rules: Option<&'a RuleSet>,
    /// What to compare with. Without them, that is the jobs as they were submitted.
    pub old_rules: Option<&'a RuleSet>,
    /// The node types of destinations that list none.
    pub nodes: &'a [Rc<Node>],
    /// Told now and then what share of the work is done.
    pub progress: &'a dyn Fn(f64),
}

/// The error is a message and a way forward.
pub fn simulate(scene: &Scene, options: &Options) -> Result<Report, (String, String)> {
    let Scene { arrivals, rules, old_rules, nodes, progress } = *scene;
    options.check()?;
    check_arrivals(arrivals)?;
    let (pace, recorded) = (Pace::of(arrivals, options), waits::recorded(arrivals));
    let is_what_if = options.changes_anything();
    let baseline_rules = old_rules.or(rules.filter(|_| is_what_if));
    // A history from Galaxy does not say where its jobs went, so they cannot be replayed without rules.
    let can_replay = !nodes.is_empty() || arrivals.jobs.iter().any(|job| job.queue != 0);
    let is_plain = rules.is_none() && !is_what_if;
    let needs_replay = !is_plain && can_replay && (recorded.is_some() || baseline_rules.is_none());
    let runs = 1 + u8::from(needs_replay) + u8::from(baseline_rules.is_some());
    let mut done = 0.0;
    let mut run = |label: &str, rules: Option<&RuleSet>, site: Option<&RuleSet>, options: &Options| {
        let cluster = Cluster::new(site, nodes, options)?;
        let advance = |share: f64| progress((done + share) / f64::from(runs));
        let replayed = replay::run(label, &mut Grants::new(arrivals, rules, &cluster), pace, options.load, &advance);
        done += 1.0;
        Ok::<_, (String, String)>(replayed)
    };
    let (as_it_is, unchanged) = ("As submitted", options.without_changes());
    let label = match (rules, old_rules) {
        _ if is_what_if => "What if",
        (Some(_), Some(_)) => "New rules",
        (Some(_), None) => "With the rules",
        (None, _) => as_it_is,
    };
    let simulated = run(label, rules, rules, options)?;
    let as_they_ran = needs_replay.then(|| run(as_it_is, None, old_rules.or(rules), &unchanged).ok()).flatten();
    let label = if old_rules.is_some() { "Old rules" } else { "With the rules" };
    let baseline = baseline_rules.map(|rules| run(label, Some(rules), Some(rules), &unchanged)).transpose()?;
    let replayed = if is_plain { Some(&simulated) } else { as_they_ran.as_ref() };
    let accuracy = recorded.as_ref().zip(replayed).and_then(|(_, replayed)| accuracy(arrivals, replayed));
    let baseline = baseline.or(as_they_ran);
    let warnings = warnings(accuracy.as_ref(), &simulated, baseline.as_ref());
    Ok(Report {
        version: 1,
        files: arrivals.files.clone(),
        scheduler: options.scheduler,
        backfill_interval: (options.scheduler == Scheduler::Backfill).then_some(pace.interval),
        changes: baseline.as_ref().map(|baseline| changes::between(arrivals, &baseline.waits, &simulated.waits)),
        simulated: simulated.outcome,
        baseline: baseline.map(|baseline| baseline.outcome),
        recorded,
        accuracy,
        warnings,
        left_out: report::LEFT_OUT.into(),
    })
}

fn check_arrivals(arrivals: &Arrivals) -> Result<(), (String, String)> {
    if !arrivals.jobs.is_empty() {
        return Ok(());
    }
    let reasons: Vec<String> = arrivals.files.iter().flat_map(|file| file.caveats()).collect();
    let help = if reasons.is_empty() {
        "each job needs a time of submission and a run time".into()
    } else {
        reasons.join("; ")
    };
    Err(("the history has no job that can be replayed".into(), help))
}

/// Over the jobs that have a start time and that started in the replay too.
fn accuracy(arrivals: &Arrivals, replayed: &Replayed) -> Option<Accuracy> {
    let both = arrivals
        .jobs
        .iter()
        .zip(&replayed.waits)
        .filter_map(|(job, wait)| Some((job.started? - job.submitted, (*wait)?)));
    let [jobs, real, found] = both.fold([0.0; 3], |[jobs, real, found], (one, other)| {
        [jobs + 1.0, real + f64::from(one), found + f64::from(other)]
    });
    let (recorded_wait, mean_wait) = (jobs > 0.0).then(|| (real / jobs, found / jobs))?;
    let (gap, (share, seconds)) = ((mean_wait - recorded_wait).abs(), TOLERATED_ERROR);
    let lost = arrivals.jobs.len() as u64 - replayed.outcome.waits.jobs;
    Some(Accuracy {
        jobs: jobs as u64,
        recorded_wait,
        mean_wait,
        span: replayed.outcome.span,
        error: (recorded_wait > 0.0).then(|| mean_wait / recorded_wait - 1.0),
        lost,
        is_trusted: (gap <= share * recorded_wait || gap <= seconds) && lost * 20 <= arrivals.jobs.len() as u64,
    })
}

fn warnings(accuracy: Option<&Accuracy>, simulated: &Replayed, baseline: Option<&Replayed>) -> Vec<String> {
    let mut warnings = Vec::new();
    match accuracy {
        None => {
            warnings.push("the replay could not be checked against real start times, so its error is not known".into())
        }
        Some(found) if !found.is_trusted => {
            let lost =
                (found.lost > 0).then(|| format!(", and {} that did run cannot start", count(found.lost, "job")));
            warnings.push(format!(
                "do not trust these waits: replayed as they ran, jobs wait {}, though they really waited {}{}; check that \
                 the history has every user's jobs and that the nodes are those of its time",
                duration(found.mean_wait),
                duration(found.recorded_wait),
                lost.unwrap_or_default(),
            ));
        }
        Some(_) => {}
    }
    let differ = |baseline: &Replayed| {
        baseline.waits.iter().zip(&simulated.waits).filter(|(old, new)| old.is_some() != new.is_some()).count()
    };
    if let Some(jobs) = baseline.map(differ).filter(|jobs| *jobs > 0) {
        warnings.push(format!(
            "for {} only one of the two replays has a wait, so they do not carry the same load",
            count(jobs as u64, "job")
        ));
    }
    for replayed in baseline.into_iter().chain([simulated]) {
        warnings.extend(replayed.notes.iter().filter(|note| !warnings.contains(note)).cloned().collect::<Vec<_>>());
    }
    warnings
}
