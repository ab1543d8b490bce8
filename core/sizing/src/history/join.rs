//! Galaxy's metrics of a job, and joining a table of them to a table of jobs.

use allot_base::prelude::*;

use super::cells::Row;
use super::entry::{Entry, Origin, Time, Unusable};
use super::intake::{Intake, LARGEST_SIZE};
use super::records::{Asker, Ending};
use super::table::{Column, Refusal};

#[derive(Clone, Copy)]
pub(super) enum Metric {
    Peak,
    PeakWithSwap,
    Limit,
    Allocated,
    Slots,
    Runtime,
    Cpu,
    Kills,
    Input,
}

/// One job's metrics. NaN is a missing one.
#[derive(Clone, Copy)]
pub(super) struct Metrics(pub [f32; 9]);

impl Metrics {
    pub const NONE: Self = Self([f32::NAN; 9]);

    pub fn read(
        &mut self,
        row: &Row,
        column: Column,
        (name, metric, unit): (&'static str, Metric, f64),
    ) -> Result<(), Unusable> {
        if let Some(amount) = row.number(Column { name, ..column })? {
            self.0[metric as usize] = self.0[metric as usize].max((amount * unit) as f32);
        }
        Ok(())
    }

    pub fn entry(&self, submitted: Time, ending: Ending) -> Entry {
        let get = |metric: Metric| Some(f64::from(self.0[metric as usize])).filter(|amount| !amount.is_nan());
        let limits = [Metric::Limit, Metric::Allocated].into_iter().filter_map(get);
        let ending = match ending {
            _ if !get(Metric::Kills).is_some_and(|kills| kills > 0.0) => ending,
            // One of its processes was killed, and the tool may not have noticed.
            Ending::Succeeded => Ending::MaybeKilled,
            _ => Ending::Killed,
        };
        Entry {
            submitted,
            input: get(Metric::Input),
            peak: get(Metric::Peak).or(get(Metric::PeakWithSwap)),
            allocated: limits.filter(|bytes| *bytes > 0.0 && *bytes < LARGEST_SIZE).reduce(f64::min),
            seconds: get(Metric::Runtime),
            cores: get(Metric::Slots),
            cpu_seconds: get(Metric::Cpu),
            ending,
            asker: Asker::Rules,
            ..Entry::default()
        }
    }
}

/// Jobs and metrics that wait for each other, since either file may come first.
#[derive(Default)]
pub(super) struct Join {
    pub jobs: OrderedMap<Str, Joined>,
    pub tools: OrderedMap<Str, ()>,
    /// The first files of jobs and of metrics.
    files: (Option<usize>, Option<usize>),
    /// Whether the last file had jobs, and whether it had metrics.
    last_kind: (bool, bool),
}

pub(super) struct Joined {
    pub job: Option<(Origin, usize, Time, Ending)>,
    pub metrics: Metrics,
    pub metric_rows: Origin,
}

impl Join {
    /// Sites number their jobs alike, so a complete pair of tables is joined before the next pair starts.
    pub fn begin(&mut self, has_jobs: bool, has_metrics: bool, intake: &mut Intake) {
        let is_new_pair = self.last_kind != (has_jobs, has_metrics) || (has_jobs && has_metrics);
        if is_new_pair && matches!(self.files, (Some(_), Some(_))) {
            core::mem::take(self).flush(intake);
        }
        let file = intake.at(0).file;
        self.files = (self.files.0.or(has_jobs.then_some(file)), self.files.1.or(has_metrics.then_some(file)));
        self.last_kind = (has_jobs, has_metrics);
    }

    /// Fails with the file that has no partner.
    pub fn finish(self, intake: &mut Intake) -> Result<(), (usize, Refusal)> {
        let refusal = |message, other| {
            Refusal::new(message, format!("give the `{other}` table as well, or one export of both: {HELP}"))
        };
        match self.files {
            (Some(file), None) => {
                Err((file, refusal("Galaxy's table of jobs lacks the peak memory of each", "job_metric_numeric")))
            }
            (None, Some(file)) => {
                Err((file, refusal("Galaxy's table of metrics lacks `tool_id`, which names the tool", "job")))
            }
            _ => {
                self.flush(intake);
                Ok(())
            }
        }
    }

    fn flush(self, intake: &mut Intake) {
        for (id, joined) in self.jobs {
            let Some((origin, tool, created, ending)) = joined.job else {
                intake.set_aside(joined.metric_rows, Unusable::showing("no usable job has the metric's job id", &id));
                continue;
            };
            let tool = self.tools.get_index(tool).map(|(tool, ())| tool.as_str());
            intake.add(origin, tool, Ok(joined.metrics.entry(created, ending)));
        }
    }
}

pub(super) const HELP: &str = "`allot advise --galaxy-sql` prints a query that exports all that is needed";
