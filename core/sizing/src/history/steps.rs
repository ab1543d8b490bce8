//! What a Slurm job used on its fullest node, from steps that record one task's peak, or the sum over all tasks.

use allot_base::prelude::*;

use super::doubt::Doubt;

/// Seconds, at Slurm's default rate.
const TWO_SAMPLES: u32 = 60;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The job's script or shell: one task, on the first node.
    Script,
    /// One task on each node, which holds what came in through `ssh`.
    Extern,
    /// Started by `srun`.
    Tasks,
}

/// Sizes are bytes, and times are seconds.
pub(super) struct Step {
    pub kind: Kind,
    pub nodes: f64,
    pub tasks: Option<f64>,
    pub largest_task: Option<f64>,
    pub all_tasks: Option<f64>,
    /// When it started and ended.
    pub period: Option<(u32, u32)>,
}

impl Step {
    /// The most that one node can have held. Slurm fills nodes in turn, so all but one may have had a single task.
    pub fn most_on_a_node(&self) -> Option<f64> {
        let tasks = if self.kind == Kind::Tasks { self.tasks } else { Some(1.0) };
        let by_count = self.largest_task.zip(tasks).map(|(peak, tasks)| peak * (tasks - self.nodes + 1.0).max(1.0));
        by_count.into_iter().chain(self.all_tasks).reduce(f64::min)
    }

    /// The least that its fullest node held.
    pub fn least_on_a_node(&self) -> Option<f64> {
        self.largest_task.or(self.all_tasks.map(|total| total / self.tasks.unwrap_or(self.nodes)))
    }

    fn is_measured(&self) -> bool {
        self.least_on_a_node().is_some_and(|peak| peak > 0.0)
    }

    fn seconds(&self) -> Option<u32> {
        self.period.map(|(start, end)| end - start)
    }

    fn has_tasks_that_share_a_node(&self) -> bool {
        let by_sum = || self.all_tasks.zip(self.largest_task).is_none_or(|(all, one)| all > 1.01 * one * self.nodes);
        self.tasks.map_or_else(by_sum, |tasks| tasks > self.nodes)
    }
}

/// The most that one node can have held at any time.
pub(super) fn most_on_a_node(steps: &[Step]) -> f64 {
    let size = |step: &Step| step.most_on_a_node().or(step.least_on_a_node()).unwrap_or(0.0);
    steps.iter().filter(|step| step.kind != Kind::Tasks).map(size).sum::<f64>() + at_once(started(steps), size)
}

/// What the steps of a job on so many nodes leave open.
pub(super) fn doubts(steps: &[Step], nodes: f64) -> impl Iterator<Item = Doubt> {
    let measured = || started(steps).filter(|step| step.is_measured());
    let has_peak = steps.iter().any(Step::is_measured);
    // A launcher that does not use `srun` leaves only the script's step, on one node.
    let is_spanned = nodes <= 1.0 || measured().any(|step| step.nodes >= nodes && !is_brief(step, steps));
    let is_missed = |step: &Step| !step.is_measured() && step.seconds().is_some_and(|seconds| seconds > TWO_SAMPLES);
    let shares_node = measured().any(Step::has_tasks_that_share_a_node) || at_once(measured(), |_| 1.0) > 1.0;
    let doubts = [
        (Doubt::NoTaskCount, measured().any(|step| step.most_on_a_node().is_none())),
        (Doubt::UnmeasuredNodes, has_peak && !is_spanned),
        (Doubt::UnmeasuredStep, has_peak && started(steps).any(is_missed)),
        (Doubt::TasksShareNode, shares_node),
    ];
    doubts.into_iter().filter_map(|(doubt, holds)| holds.then_some(doubt))
}

fn started(steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().filter(|step| step.kind == Kind::Tasks)
}

/// Whether it is too short to be the job's work, as an `srun hostname` before the real launcher is.
fn is_brief(step: &Step, steps: &[Step]) -> bool {
    let script = steps.iter().take(3).find(|step| step.kind == Kind::Script).and_then(Step::seconds);
    step.seconds().zip(script).is_some_and(|(step, script)| step < script / 10)
}

/// The largest sum over steps that ran together. One whose times are not known may have run beside any.
fn at_once<'a>(steps: impl Iterator<Item = &'a Step>, amount: fn(&Step) -> f64) -> f64 {
    let (mut changes, mut held) = (Vec::new(), 0.0);
    for step in steps {
        match step.period {
            Some((start, end)) => changes.extend([(start, amount(step)), (end, -amount(step))]),
            None => held += amount(step),
        }
    }
    changes.sort_unstable_by(|left, right| left.0.cmp(&right.0).then(left.1.total_cmp(&right.1)));
    changes.iter().fold(held, |most, (_, change)| {
        held += change;
        most.max(held)
    })
}
