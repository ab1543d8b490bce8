//! The file that Snakemake's `benchmark:` writes, plain or with `--benchmark-extended`.

use super::cells::{MIB, Row};
use super::entry::{Entry, Unusable};
use super::intake::Intake;
use super::layout::{Layout, Shared, require};
use super::names::Naming;
use super::records::Asker;
use super::table::{Column, Header, Refusal};

/// Seconds. CPU time is as of the last sample, which may be 30 seconds old, so a shorter job's is far too low.
const SHORTEST_FOR_CPU_TIME: f64 = 300.0;

pub(super) struct Benchmark {
    rule: Column,
    seconds: Column,
    peak: Column,
    cpu_time: Column,
    threads: Column,
    resources: Column,
    inputs: Column,
}

impl Benchmark {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["max_vms", "max_uss", "max_pss", "io_in", "io_out", "mean_load", "jobid", "wildcards", "params"]);
        Self {
            rule: header.find(&["rule_name", "rule"]),
            seconds: header.find(&["s", "h:m:s"]),
            peak: header.find(&["max_rss"]),
            cpu_time: header.find(&["cpu_time"]),
            threads: header.find(&["threads"]),
            resources: header.find(&["resources"]),
            inputs: header.find(&["input_size_mb"]),
        }
    }

    fn entry(&self, row: &Row) -> Result<Entry, Unusable> {
        let submitted = row.time_of_job(self.rule, Column::ABSENT)?;
        let seconds = row.seconds(self.seconds, 1.0)?;
        let resource = |name| numbers(row, self.resources).find(|(key, _)| *key == name).map(|(_, size)| size * MIB);
        let is_long = seconds.is_some_and(|seconds| seconds >= SHORTEST_FOR_CPU_TIME);
        Ok(Entry {
            submitted,
            input: numbers(row, self.inputs).map(|(_, size)| size * MIB).reduce(|total, size| total + size),
            peak: row.size(self.peak, MIB)?,
            // Snakemake passes `mem_mb` to `sbatch --mem`, which reads it as MiB.
            allocated: resource("mem_mb").or_else(|| resource("mem_mib")),
            seconds,
            cores: row.number(self.threads)?,
            cpu_seconds: row.seconds(self.cpu_time, 1.0)?.filter(|_| is_long),
            asker: Asker::Submitter,
            ..Entry::default()
        })
    }
}

/// The items that are numbers in a dict as Python prints it: `{'mem_mb': 8000, 'tmpdir': '/tmp'}`.
fn numbers<'a>(row: &'a Row, column: Column) -> impl Iterator<Item = (&'a str, f64)> {
    row.text(column).unwrap_or_default().trim_matches(['{', '}']).split(", ").filter_map(|item| {
        let (key, value) = item.rsplit_once(": ")?;
        Some((key.trim_matches(['\'', '"']), value.parse().ok()?))
    })
}

impl Layout for Benchmark {
    fn name(&self) -> &'static str {
        "snakemake"
    }

    fn begin(&mut self, intake: &mut Intake, _: &mut Shared) -> Result<(), Refusal> {
        let help = "run Snakemake with `--benchmark-extended`";
        require("the Snakemake benchmark", self.rule, &[(self.peak, "the peak memory")], intake, help)?;
        intake.note_once("Snakemake writes no benchmark for a job that fails, so jobs that were killed are not seen");
        Ok(())
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, _: &mut Shared) {
        let name = row.text(self.rule).map(|rule| (rule, rule));
        intake.add_named(intake.at(row.line), name, &[Naming::Snakejob, Naming::Commented], self.entry(row));
    }
}
