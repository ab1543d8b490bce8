//! Slurm's `sacct -P`: a row for each job, followed by rows for its steps, which hold the memory that it used.

use allot_base::prelude::*;
use allot_base::quantity;

use super::cells::{Amount, MIB, Row};
use super::doubt::Doubt;
use super::endings;
use super::entry::{Entry, Origin, Queued, Time, Unusable};
use super::intake::Intake;
use super::layout::{Layout, Shared, peak_unless, require};
use super::names::{self, Naming};
use super::records::{AT_LIMIT, Asker, Ending};
use super::steps::{self, Kind, Step};
use super::table::{Column, Header, Refusal};

pub(super) const COMMAND: &str = "export with `sacct -P -a -S now-30days \
    -o JobID,JobName,User,Account,Partition,State,ExitCode,Submit,Eligible,Start,Elapsed,Timelimit,AllocCPUS,NNodes,\
    NTasks,TotalCPU,ReqMem,ReqTRES,AllocTRES,MaxRSS,TRESUsageInMax,TRESUsageInTot,Comment`";

/// Seconds between samples of memory, unless the site has set `JobAcctGatherFrequency`.
const SAMPLE_INTERVAL: f64 = 30.0;

pub(super) struct Sacct {
    id: Column,
    name: Column,
    state: Column,
    exit_code: Column,
    submit: Column,
    start: Column,
    elapsed: Column,
    cpus: Column,
    nodes: Column,
    tasks: Column,
    total_cpu: Column,
    requested: Column,
    resources: Column,
    max_rss: Column,
    largest_usage: Column,
    total_usage: Column,
    /// The last column, if it is one of free text.
    free_text: Option<usize>,
    comment: Column,
    queueing: Queueing,
    open: Option<Job>,
    /// Those of the open job.
    steps: Vec<Step>,
}

/// The columns that say how a job came to the queue.
struct Queueing {
    submit: Column,
    eligible: Column,
    start: Column,
    end: Column,
    limit: Column,
    limit_minutes: Column,
    user: Column,
    account: Column,
    partition: Column,
    asked: Column,
    asked_cpus: Column,
    asked_nodes: Column,
}

/// The job whose steps are being read.
struct Job {
    id: Str,
    name: Option<Str>,
    /// Its tool, if a workflow engine named it.
    tool: Option<(Str, Naming)>,
    nodes: f64,
    /// Whether its state says why it ended, which accounts for the signals that its steps got.
    is_explained: bool,
    origin: Origin,
    entry: Result<Entry, Unusable>,
}

impl Sacct {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["NodeList", "AveRSS", "MaxVMSize", "CPUTime"]);
        let comment = header.find(&["Comment"]);
        Self {
            id: header.find(&["JobID", "JobIDRaw"]),
            name: header.find(&["JobName"]),
            state: header.find(&["State"]),
            exit_code: header.find(&["ExitCode"]),
            submit: header.find(&["Submit", "Start", "End"]),
            // A step's `Submit` is when it started.
            start: header.find(&["Start", "Submit"]),
            elapsed: header.find(&["ElapsedRaw", "Elapsed"]),
            cpus: header.find(&["AllocCPUS", "NCPUS", "ReqCPUS"]),
            nodes: header.find(&["NNodes", "AllocNodes", "ReqNodes"]),
            tasks: header.find(&["NTasks"]),
            total_cpu: header.find(&["TotalCPU"]),
            requested: header.find(&["ReqMem"]),
            resources: header.find(&["AllocTRES", "ReqTRES"]),
            max_rss: header.find(&["MaxRSS"]),
            largest_usage: header.find(&["TRESUsageInMax"]),
            total_usage: header.find(&["TRESUsageInTot"]),
            free_text: header.find(&["SubmitLine"]).index.max(comment.index),
            comment,
            queueing: Queueing {
                submit: header.find(&["Submit"]),
                eligible: header.find(&["Eligible"]),
                start: header.find(&["Start"]),
                end: header.find(&["End"]),
                limit: header.find(&["Timelimit"]),
                limit_minutes: header.find(&["TimelimitRaw"]),
                user: header.find(&["User", "UID"]),
                account: header.find(&["Account"]),
                partition: header.find(&["Partition"]),
                asked: header.find(&["ReqTRES", "AllocTRES"]),
                asked_cpus: header.find(&["ReqCPUS"]),
                asked_nodes: header.find(&["ReqNodes"]),
            },
            open: None,
            steps: Vec::new(),
        }
    }

    fn nodes(&self, row: &Row) -> Option<f64> {
        // Slurm writes 2048 nodes as `2K`.
        let counted = row.size(self.nodes, 1.0).ok().flatten();
        counted.or_else(|| resource(row, self.resources, "node", 1.0).ok()?).filter(|nodes| *nodes >= 1.0)
    }

    /// Rules give memory to each node, so everything is reckoned for one.
    fn job(&self, row: &Row, nodes: Option<f64>) -> Result<Entry, Unusable> {
        let submitted = row.time_of_job(self.name, self.submit)?;
        let mut doubts: Vec<Doubt> = nodes.is_none().then_some(Doubt::NoCpuScope("NNodes")).into_iter().collect();
        if !self.state.exists() && !self.exit_code.exists() {
            doubts.push(Doubt::NoEnding("State"));
        }
        let nodes = nodes.unwrap_or(1.0);
        let cores = row.size(self.cpus, 1.0)?.or(resource(row, self.resources, "cpu", 1.0)?).map(|cpus| cpus / nodes);
        let allocated = resource(row, self.resources, "mem", MIB)?.map(|bytes| bytes / nodes);
        let [started, ended] = [self.queueing.start, self.queueing.end].map(|column| row.time(column).known());
        let between = started.zip(ended).map(|(start, end)| f64::from(end.saturating_sub(start)));
        let seconds = row.seconds(self.elapsed, 1.0)?.or(between);
        // Where Slurm polls for jobs that are over their memory, it cancels them in root's name.
        let is_cancelled_by_slurm = row.text(self.state) == Some("CANCELLED by 0") && seconds != Some(0.0);
        let ending = self.ending(row, self.is_explained(row), &mut doubts)?;
        Ok(Entry {
            ending: if is_cancelled_by_slurm { worse(ending, Ending::MaybeKilled) } else { ending },
            submitted,
            allocated: allocated.or(self.requested(row, cores, nodes)?),
            seconds,
            cores,
            cpu_seconds: row.seconds(self.total_cpu, 1.0)?.map(|seconds| seconds / nodes),
            asker: Asker::Submitter,
            doubts,
            queued: self.queued(row, started, nodes, seconds),
            ..Entry::default()
        })
    }

    /// A cell that cannot be read, such as the time limit `Partition_Limit`, counts as missing.
    fn queued(&self, row: &Row, started: Option<u32>, nodes: f64, seconds: Option<f64>) -> Queued {
        let columns = &self.queueing;
        let asked = |column, name| {
            row.size(column, 1.0).ok().flatten().or_else(|| resource(row, columns.asked, name, 1.0).ok()?)
        };
        let (gpus, shards) = (asked(Column::ABSENT, "gres/gpu"), asked(Column::ABSENT, "gres/shard"));
        let items = row.text(columns.asked).unwrap_or_default().split(',');
        let typed = items.filter_map(|item| item.strip_prefix("gres/gpu:")?.split_once('=')).next();
        let state = row.text(self.state).unwrap_or_default();
        let name = |column| row.text(column).map(Str::from);
        Queued {
            eligible: row.time(columns.eligible).known(),
            started: started.filter(|_| columns.submit.exists()),
            // Slurm gives a job that was cancelled as it waited a start at that time, or none.
            never_started: (columns.start.exists() && started.is_none())
                || (seconds == Some(0.0) && state.starts_with("CA")),
            limit: [(columns.limit, 1.0), (columns.limit_minutes, 60.0)]
                .into_iter()
                .find_map(|(it, unit)| row.seconds(it, unit).ok()?),
            timed_out: ["TIMEOUT", "TO"].iter().any(|word| word.eq_ignore_ascii_case(state)),
            nodes: Some(nodes),
            is_spread: asked(columns.asked_nodes, "node").is_some_and(|asked| asked < nodes),
            asked_cores: asked(columns.asked_cpus, "cpu").map(|cpus| cpus / nodes),
            gpus: gpus.or_else(|| typed?.1.parse().ok()).or(shards).map(|count| count / nodes),
            has_shards: gpus.is_none() && typed.is_none() && shards.is_some(),
            gpu_type: typed.map(|(name, _)| name.into()),
            user: name(columns.user),
            account: name(columns.account),
            queue: name(columns.partition),
        }
    }

    /// What the queue is replayed without.
    fn note_gaps(&self, intake: &mut Intake) {
        let Queueing { submit, limit, limit_minutes, partition, asked, .. } = self.queueing;
        let gaps = [
            (submit.exists(), "there is no `Submit`, so each job is taken to have come when it started"),
            (
                limit.exists() || limit_minutes.exists(),
                "there is no `Timelimit`, so each job may run as long as its partition allows",
            ),
            (partition.exists(), "there is no `Partition`, so any job may run on any node"),
            (asked.exists(), "there is no `ReqTRES` or `AllocTRES`, so no job is seen to use a GPU"),
        ];
        gaps.into_iter().filter(|(exists, _)| !exists).for_each(|(_, note)| intake.note_for_queue(note));
    }

    fn is_explained(&self, job: &Row) -> bool {
        let state = job.text(self.state);
        matches!(endings::of_state(state), Ok(Ending::Failed)) && !state.is_some_and(endings::gives_no_cause)
    }

    /// Of a job or a step. `ExitCode` is the code and the signal, as `0:9`.
    fn ending(&self, row: &Row, is_explained: bool, doubts: &mut Vec<Doubt>) -> Result<Ending, Unusable> {
        let state = row.text(self.state);
        let by_state = endings::of_state(state)?;
        let by_code = match row.text(self.exit_code).map(|text| text.split_once(':').unwrap_or((text, "0"))) {
            Some((_, "125")) => Ending::Killed,
            _ if is_explained => Ending::Succeeded,
            // sacct takes 128 off a code, so a script that passes on 137, 143 or 247 shows as 9, 15 or 119.
            Some(("6" | "9" | "11" | "15" | "119", _)) => Ending::MaybeKilled,
            Some((code, "0" | "00")) => endings::of_exit_code(code),
            Some(_) => Ending::MaybeKilled,
            None => {
                doubts.extend((by_state == Ending::Failed).then_some(Doubt::NoEnding("ExitCode")));
                Ending::Succeeded
            }
        };
        Ok(worse(by_state, by_code))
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

    /// Notes what the row measured, and gives the most that it can have had on one node.
    fn measure(&mut self, row: &Row, kind: Kind, nodes: f64, entry: &mut Entry) -> Result<Option<f64>, Unusable> {
        let period = match (row.time(self.start), row.seconds(self.elapsed, 1.0)) {
            (Time::Known(start), Ok(Some(seconds))) => Some((start, start.saturating_add(seconds.max(1.0) as u32))),
            _ => None,
        };
        let step = Step {
            kind,
            nodes: if kind == Kind::Script { 1.0 } else { self.nodes(row).unwrap_or(nodes) },
            tasks: row.size(self.tasks, 1.0)?.filter(|tasks| *tasks >= 1.0),
            // With `--noconvert` a bare number is bytes, and without it there is always a unit.
            largest_task: row
                .size(self.max_rss, 1.0)?
                .map_or_else(|| resource(row, self.largest_usage, "mem", 1.0), |peak| Ok(Some(peak)))?,
            all_tasks: resource(row, self.total_usage, "mem", 1.0)?,
            period,
        };
        let larger = |left: Option<f64>, right: Option<f64>| left.into_iter().chain(right).reduce(f64::max);
        let gpu_usage = if self.largest_usage.exists() { self.largest_usage } else { self.total_usage };
        entry.gpu_peak = larger(entry.gpu_peak, resource(row, gpu_usage, "gres/gpumem", 1.0)?);
        entry.peak = larger(entry.peak, step.least_on_a_node());
        let most = step.most_on_a_node();
        self.steps.push(step);
        Ok(most)
    }

    fn add_step(&mut self, row: &Row, name: &str, job: &mut Job) -> Result<(), Unusable> {
        let Ok(entry) = &mut job.entry else { return Ok(()) };
        let kind = match name {
            "batch" | "interactive" => Kind::Script,
            "extern" => Kind::Extern,
            _ => Kind::Tasks,
        };
        let most = self.measure(row, kind, job.nodes, entry)?;
        let is_full =
            most.zip(entry.allocated).is_some_and(|(most, limit)| most >= f64::from(AT_LIMIT) * limit && limit > 0.0);
        // A script may go on, and succeed, after a step was killed. The extern step is signalled when any job ends.
        let ending = match self.ending(row, job.is_explained || kind == Kind::Extern, &mut entry.doubts) {
            Ok(Ending::MaybeKilled) if is_full && job.nodes <= 1.0 => Ending::Killed,
            Ok(ending) if kind != Kind::Extern || ending == Ending::Killed => ending,
            _ => Ending::Succeeded,
        };
        entry.ending = worse(entry.ending, ending);
        Ok(())
    }
}

/// The one that says more against the job's memory.
fn worse(left: Ending, right: Ending) -> Ending {
    let order = [Ending::Killed, Ending::MaybeKilled, Ending::Failed];
    order.into_iter().find(|ending| [left, right].contains(ending)).unwrap_or_default()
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
        let peak = [self.largest_usage, self.total_usage].into_iter().find(|it| it.exists()).unwrap_or(self.max_rss);
        let run_time = if self.elapsed.exists() { self.elapsed } else { self.queueing.end };
        let has_limits = run_time.exists() && (self.queueing.limit.exists() || self.queueing.limit_minutes.exists());
        let mut needed = vec![(self.id, "which ties steps to their job")];
        needed.extend(peak_unless(peak, [self.submit, run_time], intake).filter(|_| !has_limits));
        require("the sacct output", self.name, &needed, intake, COMMAND)?;
        self.note_gaps(intake);
        if !peak.exists() {
            intake.note("there is no `MaxRSS`, so there is no advice on memory; add it, and leave out `-X`".into());
        }
        if !self.requested.exists() && !self.resources.exists() {
            intake.note("the export does not say what jobs were given; add `ReqMem`".into());
        }
        Ok(())
    }

    /// A command line or a comment may hold `|`, which sacct does not quote.
    fn takes_the_rest(&self) -> Option<usize> {
        self.free_text
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, shared: &mut Shared) {
        let origin = intake.at(row.line);
        let Some(id) = row.text(self.id) else {
            return intake.set_aside(origin, Unusable::new("the row has no job id"));
        };
        let Some((parent, step)) = id.split_once('.') else {
            self.end(intake, shared);
            let (name, nodes) = (row.text(self.name), self.nodes(row));
            let tool = name.and_then(|name| names::of_slurm_job(name, row.text(self.comment)));
            let mut entry = self.job(row, nodes);
            // sacct leaves a job's own row without a peak, but tools that merge the steps put the largest there.
            if [self.max_rss, self.largest_usage, self.total_usage].iter().any(|column| row.text(*column).is_some()) {
                let kind = if row.code(self.cpus) == Some("1") { Kind::Script } else { Kind::Tasks };
                entry = entry
                    .and_then(|mut entry| self.measure(row, kind, nodes.unwrap_or(1.0), &mut entry).map(|_| entry));
            }
            self.open = Some(Job {
                id: id.into(),
                name: name.map(Str::from),
                tool: tool.map(|(tool, naming)| (tool.into(), naming)),
                nodes: nodes.unwrap_or(1.0),
                is_explained: self.is_explained(row),
                origin,
                entry,
            });
            return;
        };
        let Some(mut job) = self.open.take_if(|job| job.id == parent) else {
            return intake.set_aside(origin, Unusable::showing("the step does not follow its job's row", id));
        };
        if job.origin.rows == 1 {
            // The steps themselves say more than a figure that was merged from them.
            self.steps.clear();
        }
        job.origin.rows += 1;
        if let Err(unusable) = self.add_step(row, step, &mut job) {
            job.entry = Err(unusable);
        }
        self.open = Some(job);
    }

    fn end(&mut self, intake: &mut Intake, _: &mut Shared) {
        let Some(mut job) = self.open.take() else { return };
        if let Ok(entry) = &mut job.entry {
            entry.summed_peak = Some(steps::most_on_a_node(&self.steps));
            // The peak of any other job is a lower bound in any case.
            if entry.ending == Ending::Succeeded {
                entry.doubts.extend(steps::doubts(&self.steps, job.nodes));
                // The parts of a heterogeneous job, `12+0` and `12+1`, share a name, and only the first has the script.
                entry.doubts.extend((job.id.contains('+') && entry.peak.is_none()).then_some(Doubt::UnmeasuredNodes));
            }
            if entry.peak.is_some() && entry.seconds.is_some_and(|seconds| seconds < SAMPLE_INTERVAL) {
                intake.note_once("some jobs ran for less than the 30 s that Slurm leaves between samples by default, so their peaks may be too low");
            }
        }
        self.steps.clear();
        match (&job.tool, job.name.as_deref()) {
            (Some((tool, naming)), Some(name)) => {
                intake.add_named(job.origin, Some((tool, name)), &[*naming], job.entry)
            }
            (_, name) => intake.add_scheduled(job.origin, name, job.entry),
        }
    }
}
