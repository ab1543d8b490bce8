//! Nextflow's trace file, raw or in human units.

use core::hash::BuildHasher;

use super::cells::Row;
use super::doubt::Doubt;
use super::endings;
use super::entry::{Entry, Queued, Unusable};
use super::intake::Intake;
use super::layout::{Layout, SeenTasks, Shared, peak_unless, require};
use super::names::Naming;
use super::records::{Asker, Ending};
use super::table::{Column, Header, Refusal};

const MILLISECOND: f64 = 0.001;

pub(super) struct Trace {
    process: Column,
    name: Column,
    hash: Column,
    status: Column,
    exit: Column,
    submit: Column,
    realtime: Column,
    peak: Column,
    memory: Column,
    cpus: Column,
    cpu_percent: Column,
    /// Absent unless there is a `submit` to set it against.
    start: Column,
    limit: Column,
    queue: Column,
}

impl Trace {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["task_id", "native_id", "peak_vmem", "rchar", "wchar", "attempt", "workdir"]);
        Self {
            process: header.find(&["process", "name"]),
            name: header.find(&["name"]),
            hash: header.find(&["hash"]),
            status: header.find(&["status"]),
            exit: header.find(&["exit"]),
            submit: header.find(&["submit", "start", "complete"]),
            realtime: header.find(&["realtime", "duration"]),
            peak: header.find(&["peak_rss"]),
            memory: header.find(&["memory"]),
            cpus: header.find(&["cpus"]),
            cpu_percent: header.find(&["%cpu"]),
            start: if header.find(&["submit"]).exists() { header.find(&["start"]) } else { Column::ABSENT },
            limit: header.find(&["time"]),
            queue: header.find(&["queue"]),
        }
    }

    fn ending(&self, row: &Row) -> Result<(Ending, Option<Doubt>), Unusable> {
        let (status, exit) = (row.text(self.status), row.code(self.exit));
        let ending = endings::of_state_and_exit_code(status, exit)?;
        let is_unexplained = status.is_none_or(endings::gives_no_cause);
        Ok(match exit {
            Some("137") => (Ending::Killed, None),
            // A task that the scheduler killed has had no chance to write its exit code.
            None if is_unexplained && self.exit.exists() => (Ending::MaybeKilled, None),
            None if is_unexplained => (ending, Some(Doubt::NoEnding("exit"))),
            _ => (ending, None),
        })
    }

    fn entry(&self, row: &Row, seen: &mut SeenTasks) -> Result<Entry, Unusable> {
        let submitted = row.time_of_job(self.process, self.submit)?;
        let (ending, doubt) = self.ending(row)?;
        if ending == Ending::Succeeded && self.repeats(row, seen) {
            return Err(Unusable::new("the row repeats a task that a resumed run took from its cache"));
        }
        let seconds = row.seconds(self.realtime, MILLISECOND)?;
        Ok(Entry {
            submitted,
            peak: row.size(self.peak, 1.0)?,
            allocated: row.size(self.memory, 1.0)?,
            seconds,
            cores: row.number(self.cpus)?,
            cpu_seconds: row.number(self.cpu_percent)?.zip(seconds).map(|(percent, seconds)| percent / 100.0 * seconds),
            ending,
            asker: Asker::Submitter,
            doubts: doubt.into_iter().collect(),
            queued: Queued {
                started: row.time(self.start).known(),
                limit: row.seconds(self.limit, MILLISECOND).unwrap_or_default(),
                // Nextflow has Slurm send SIGUSR2 shortly before the limit.
                timed_out: row.code(self.exit) == Some("140"),
                queue: row.text(self.queue).map(Into::into),
                ..Queued::default()
            },
            ..Entry::default()
        })
    }

    /// A cached row is kept when it is the only record of its task.
    fn repeats(&self, row: &Row, seen: &mut SeenTasks) -> bool {
        let is_cached = row.text(self.status).is_some_and(|status| status.eq_ignore_ascii_case("cached"));
        let identity = if self.hash.exists() { self.hash } else { self.submit };
        let key = seen.hasher().hash_one([identity, self.process, self.name].map(|column| row.text(column)));
        seen.insert(key, is_cached).is_some_and(|was_cached| was_cached || is_cached)
    }
}

impl Layout for Trace {
    fn name(&self) -> &'static str {
        "nextflow"
    }

    fn begin(&mut self, intake: &mut Intake, _: &mut Shared) -> Result<(), Refusal> {
        let help = "set trace.fields = 'hash,process,status,exit,submit,realtime,%cpu,cpus,memory,peak_rss'";
        let peak = peak_unless(self.peak, [self.submit, self.realtime], intake);
        require("the Nextflow trace", self.process, peak.as_slice(), intake, help)?;
        if !self.memory.exists() {
            intake.note("the trace does not say what tasks were given; add `memory` and `cpus` to trace.fields".into());
        }
        Ok(())
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, shared: &mut Shared) {
        let name = row.text(self.process).or(row.text(self.name));
        let qualified = name.map(|name| name.split_once('(').map_or(name, |(process, _tag)| process.trim_end()));
        // A process is decided by its simple name, whichever workflow calls it.
        let simple = qualified.and_then(|name| name.rsplit(':').next()).filter(|name| !name.is_empty());
        let entry = self.entry(row, &mut shared.tasks);
        intake.add_named(intake.at(row.line), simple.zip(qualified), &[Naming::Qualified], entry);
    }
}
