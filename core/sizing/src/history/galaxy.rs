//! Galaxy's records: a table with a column for each metric, or dumps of `job` and `job_metric_numeric` to be joined.

use allot_base::csv::Cells;
use allot_base::prelude::*;

use super::cells::{MIB, Row};
use super::endings;
use super::entry::{Origin, Unusable};
use super::intake::Intake;
use super::join::{HELP, Join, Joined, Metric, Metrics};
use super::layout::{Layout, Shared, require};
use super::records::Ending;
use super::table::{Column, Header, Refusal};

/// Each metric's name and unit, for cgroups v1 and v2, and then the names in gxadmin's reports.
const METRICS: [(&str, Metric, f64); 16] = [
    ("memory.peak", Metric::Peak, 1.0),
    ("memory.max_usage_in_bytes", Metric::Peak, 1.0),
    ("memory.memsw.max_usage_in_bytes", Metric::PeakWithSwap, 1.0),
    ("memory.max", Metric::Limit, 1.0),
    ("memory.limit_in_bytes", Metric::Limit, 1.0),
    ("galaxy_memory_mb", Metric::Allocated, MIB),
    ("galaxy_slots", Metric::Slots, 1.0),
    ("runtime_seconds", Metric::Runtime, 1.0),
    ("cpu.stat.usage_usec", Metric::Cpu, 1e-6),
    ("cpuacct.usage", Metric::Cpu, 1e-9),
    ("memory.events.oom_kill", Metric::Kills, 1.0),
    ("memory.oom_control.oom_kill", Metric::Kills, 1.0),
    ("memory_bytes", Metric::PeakWithSwap, 1.0),
    ("memory_used_mb", Metric::PeakWithSwap, MIB),
    ("slots", Metric::Slots, 1.0),
    ("total_input_size_mb", Metric::Input, MIB),
];

pub(super) struct Table {
    id: Column,
    tool: Column,
    state: Column,
    exit_code: Column,
    info: Column,
    created: Column,
    metric_name: Column,
    metric_value: Column,
    metrics: [Column; METRICS.len()],
    has_doubtful_sizes: bool,
}

impl Table {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["plugin", "tool_version", "destination_id", "user_id", "history_id"]);
        Self {
            id: header.find(&["job_id", "id"]),
            tool: header.find(&["tool_id"]),
            state: header.find(&["state"]),
            exit_code: header.find(&["exit_code"]),
            info: header.find(&["info"]),
            created: header.find(&["create_time", "start_epoch", "update_time"]),
            metric_name: header.find(&["metric_name"]),
            metric_value: header.find(&["metric_value"]),
            metrics: METRICS.map(|(name, ..)| header.find(&[name])),
            has_doubtful_sizes: header.find(&["total_filesize"]).exists(),
        }
    }

    /// The names that the columns of a dump without a header must have, going by its first row.
    pub fn names_by_shape(cells: &Cells) -> Option<Vec<&'static str>> {
        let cells: Vec<&str> = cells.iter().collect();
        let is_id = |text: &str| text.parse::<u64>().is_ok();
        let is_time = |text: &str| text.contains(':') && allot_base::quantity::moment(text).is_ok();
        let is_metric = |name: &str, value: &str| {
            let is_known = METRICS.iter().any(|metric| metric.0 == name)
                || name.ends_with("_epoch")
                || name.starts_with("memory.");
            is_known && value.parse::<f64>().is_ok()
        };
        let names: &[&str] = match cells[..] {
            [id, job, _, name, value] if is_id(id) && is_id(job) && is_metric(name, value) => {
                &["", "job_id", "", "metric_name", "metric_value"]
            }
            [job, _, name, value] if is_id(job) && is_metric(name, value) => {
                &["job_id", "", "metric_name", "metric_value"]
            }
            [job, name, value] if is_id(job) && is_metric(name, value) => &["job_id", "metric_name", "metric_value"],
            [id, time, tool, _, ..]
                if is_id(id) && is_time(time) && tool.starts_with(|first: char| !first.is_ascii_digit()) =>
            {
                &["id", "create_time", "tool_id"]
            }
            _ => return None,
        };
        Some(names.iter().copied().chain(core::iter::repeat("")).take(cells.len()).collect())
    }

    fn has_peaks(&self) -> bool {
        let is_peak = |metric| matches!(metric, Metric::Peak | Metric::PeakWithSwap);
        self.metrics.iter().zip(METRICS).any(|(column, (_, metric, _))| column.exists() && is_peak(metric))
    }

    fn metrics(&self, row: &Row, mut metrics: Metrics) -> Result<Metrics, Unusable> {
        self.metrics.iter().zip(METRICS).try_for_each(|(column, metric)| metrics.read(row, *column, metric))?;
        let name = row.text(self.metric_name).unwrap_or_default();
        if let Some(metric) = METRICS.iter().find(|metric| metric.0.eq_ignore_ascii_case(name)) {
            metrics.read(row, self.metric_value, *metric)?;
        }
        Ok(metrics)
    }

    /// As `galaxy.sql` has it.
    fn ending(&self, row: &Row) -> Result<Ending, Unusable> {
        let ending = endings::of_state_and_exit_code(row.text(self.state), row.code(self.exit_code))?;
        let info = row.text(self.info).filter(|_| ending != Ending::Succeeded).unwrap_or_default().to_lowercase();
        let blames_memory =
            ["out of memory", "more memory than", "insufficient memory"].iter().any(|it| info.contains(it));
        Ok(if blames_memory { Ending::Killed } else { ending })
    }

    fn join_row(&self, row: &Row, origin: Origin, join: &mut Join) -> Result<(), Unusable> {
        let id = row.code(self.id).ok_or_else(|| Unusable::new("the row has no job id"))?;
        let (tool, is_metric) = (row.text(self.tool), self.metric_name.exists());
        if !is_metric && tool.is_none() {
            return Err(Unusable::new("no tool is named"));
        }
        let (ending, metrics) = (self.ending(row)?, self.metrics(row, Metrics::NONE)?);
        let job = join.jobs.entry(id.into()).or_insert(Joined {
            job: None,
            metrics,
            metric_rows: Origin { rows: 0, ..origin },
        });
        if job.job.is_some() && !is_metric {
            return Err(Unusable::showing("the job id is repeated", id));
        }
        job.metrics.0.iter_mut().zip(metrics.0).for_each(|(known, new)| *known = known.max(new));
        if let Some(tool) = tool {
            let (tool, _) = join.tools.insert_full(tool.into(), ());
            job.job.get_or_insert((Origin { rows: 0, ..origin }, tool, row.time(self.created), ending)).0.rows += 1;
        } else {
            job.metric_rows = Origin {
                rows: job.metric_rows.rows + 1,
                ..if job.metric_rows.rows == 0 { origin } else { job.metric_rows }
            };
        }
        Ok(())
    }
}

impl Layout for Table {
    fn name(&self) -> &'static str {
        "galaxy"
    }

    fn begin(&mut self, intake: &mut Intake, shared: &mut Shared) -> Result<(), Refusal> {
        if self.has_doubtful_sizes {
            intake.note(format!("`total_filesize` is not used, since gxadmin adds up the wrong datasets; {HELP}"));
        }
        if self.tool.exists() && !self.state.exists() {
            intake.note(format!("there is no `state`, so a kill shows only as a peak at the job's limit; {HELP}"));
        }
        if self.has_peaks() {
            return require("the Galaxy table", self.tool, &[], intake, HELP);
        }
        let is_metrics = self.metric_name.exists() || self.metric_value.exists();
        let id = (self.id, "which ties metrics to their job");
        if is_metrics {
            let needed =
                [id, (self.metric_name, "which says what was measured"), (self.metric_value, "the measurement")];
            require("the table of Galaxy's metrics", Column { index: Some(0), ..self.tool }, &needed, intake, HELP)?;
        } else {
            let needed = if self.id.exists() { id } else { (self.metrics[0], "the peak memory") };
            require("the Galaxy table", self.tool, &[needed], intake, HELP)?;
        }
        shared.galaxy.begin(self.tool.exists(), is_metrics, intake);
        Ok(())
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, shared: &mut Shared) {
        let origin = intake.at(row.line);
        if self.has_peaks() {
            let entry = |created| Ok(self.metrics(row, Metrics::NONE)?.entry(created, self.ending(row)?));
            intake.add(origin, row.text(self.tool), row.time_of_job(self.tool, self.created).and_then(entry));
        } else if let Err(unusable) = self.join_row(row, origin, &mut shared.galaxy) {
            intake.set_aside(origin, unusable);
        }
    }
}
