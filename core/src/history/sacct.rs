//! Slurm's `sacct -P`: a row for each job, followed by rows for its steps, which hold the memory that it used.

use super::cells::{Amount, MIB, Row};
use super::detect::{Layout, Shared, require};
use super::intake::{Entry, Intake, Origin, Unusable, ending};
use super::table::{Column, Header};
use super::{Asker, Ending, Refusal};
use crate::prelude::*;
use crate::quantity;

pub(super) const COMMAND: &str = "export with `sacct -P -a -S now-30days \
    -o JobID,JobName,State,Submit,Elapsed,AllocCPUS,NNodes,TotalCPU,ReqMem,MaxRSS,TRESUsageInMax`";

pub(super) struct Sacct {
    id: Column,
    name: Column,
    state: Column,
    exit_code: Column,
    submit: Column,
    elapsed: Column,
    cpus: Column,
    nodes: Column,
    total_cpu: Column,
    requested: Column,
    resources: Column,
    max_rss: Column,
    usage: Column,
    submit_line: Column,
    open: Option<Job>,
}

/// The job whose steps are being read.
struct Job {
    id: Str,
    name: Option<Str>,
    origin: Origin,
    entry: Result<Entry<'static>, Unusable>,
}

impl Sacct {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["Partition", "Account", "Timelimit", "NodeList", "AveRSS", "MaxVMSize", "CPUTime"]);
        Self {
            id: header.find(&["JobID", "JobIDRaw"]),
            name: header.find(&["JobName"]),
            state: header.find(&["State"]),
            exit_code: header.find(&["ExitCode"]),
            submit: header.find(&["Submit", "Start", "End"]),
            elapsed: header.find(&["ElapsedRaw", "Elapsed"]),
            cpus: header.find(&["AllocCPUS", "NCPUS", "ReqCPUS"]),
            nodes: header.find(&["NNodes", "AllocNodes", "ReqNodes"]),
            total_cpu: header.find(&["TotalCPU"]),
            requested: header.find(&["ReqMem"]),
            resources: header.find(&["AllocTRES", "ReqTRES"]),
            max_rss: header.find(&["MaxRSS"]),
            usage: header.find(&["TRESUsageInMax", "TRESUsageInTot"]),
            submit_line: header.find(&["SubmitLine"]),
            open: None,
        }
    }

    fn job(&self, row: &Row) -> Result<Entry<'static>, Unusable> {
        // MaxRSS is one task's, so everything is reckoned for one node.
        let nodes = row.number(self.nodes).ok().flatten().unwrap_or(1.0).max(1.0);
        let cores = row.size(self.cpus, 1.0)?.or(resource(row, self.resources, "cpu", 1.0)?).map(|cpus| cpus / nodes);
        let allocated = resource(row, self.resources, "mem", MIB)?.map(|bytes| bytes / nodes);
        let mut entry = Entry {
            ending: ending(row.text(self.state))?,
            submitted: row.time(self.submit),
            allocated: allocated.or(self.requested(row, cores, nodes)?),
            seconds: row.seconds(self.elapsed, 1.0)?,
            cores,
            cpu_seconds: row.seconds(self.total_cpu, 1.0)?.map(|seconds| seconds / nodes),
            asker: Asker::Submitter,
            ..Entry::default()
        };
        self.add_step(row, &mut entry)?;
        Ok(entry)
    }

    /// Older versions of Slurm end it in `c` (for each CPU) or `n` (for each node); newer ones give the job's total.
    fn requested(&self, row: &Row, cores: Option<f64>, nodes: f64) -> Amount {
        let Some(text) = row.text(self.requested).filter(|text| *text != "0?") else { return Ok(None) };
        let (size, times) = match (text.strip_suffix('c'), text.strip_suffix('n')) {
            (Some(size), _) => (size, cores),
            (_, Some(size)) => (size, Some(1.0)),
            _ => (text, Some(1.0 / nodes)),
        };
        let bytes = quantity::size(&size.replace(',', "."), MIB)
            .map_err(|_| Unusable::showing("`ReqMem` cannot be read", text))?;
        Ok(times.map(|times| bytes * times))
    }

    fn add_step(&self, row: &Row, entry: &mut Entry) -> Result<(), Unusable> {
        let larger = |left: Option<f64>, right: Option<f64>| left.into_iter().chain(right).reduce(f64::max);
        // With `--noconvert` a bare number is bytes, and without it there is always a unit.
        entry.peak = larger(entry.peak, row.size(self.max_rss, 1.0)?.or(resource(row, self.usage, "mem", 1.0)?));
        entry.gpu_peak = larger(entry.gpu_peak, resource(row, self.usage, "gres/gpumem", 1.0)?);
        if matches!(ending(row.text(self.state)), Ok(Ending::Killed)) || row.text(self.exit_code) == Some("0:125") {
            entry.ending = Ending::Killed;
        }
        Ok(())
    }
}

/// One amount from a list such as `cpu=4,mem=16G,gres/gpu=1`.
fn resource(row: &Row, column: Column, name: &str, unit: f64) -> Amount {
    let mut pairs = row.text(column).unwrap_or_default().split(',').filter_map(|pair| pair.split_once('='));
    let Some((_, text)) = pairs.find(|(key, _)| *key == name) else { return Ok(None) };
    quantity::size(text, unit)
        .map(Some)
        .map_err(|_| Unusable::showing(format!("`{}` cannot be read", column.name), text))
}

impl Layout for Sacct {
    fn name(&self) -> &'static str {
        "sacct"
    }

    fn begin(&mut self, intake: &mut Intake, _: &mut Shared) -> Result<(), Refusal> {
        let peak = if self.usage.exists() { self.usage } else { self.max_rss };
        let needed = [(self.id, "which ties steps to their job"), (peak, "the peak memory")];
        require("the sacct output", self.name, &needed, intake, COMMAND)
    }

    /// A command line may hold `|`, which sacct does not quote.
    fn takes_the_rest(&self) -> Option<usize> {
        self.submit_line.index
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, shared: &mut Shared) {
        let origin = intake.at(row.line);
        let Some(id) = row.text(self.id) else {
            return intake.set_aside(origin, Unusable::new("the row has no job id"));
        };
        let Some((parent, _step)) = id.split_once('.') else {
            self.end(intake, shared);
            self.open =
                Some(Job { id: id.into(), name: row.text(self.name).map(Str::from), origin, entry: self.job(row) });
            return;
        };
        let Some(mut job) = self.open.take_if(|job| job.id == parent) else {
            return intake.set_aside(origin, Unusable::showing("the step does not follow its job's row", id));
        };
        job.origin.rows += 1;
        job.entry = job.entry.and_then(|mut entry| self.add_step(row, &mut entry).map(|()| entry));
        self.open = Some(job);
    }

    fn end(&mut self, intake: &mut Intake, _: &mut Shared) {
        if let Some(job) = self.open.take() {
            intake.add(job.origin, job.entry.map(|entry| Entry { tool: job.name.as_deref(), ..entry }));
        }
    }
}
