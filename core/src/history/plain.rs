//! Our own CSV: one row a job, in bytes and seconds.

use super::cells::Row;
use super::detect::{Layout, Shared, require};
use super::intake::{Entry, Intake, Unusable, ending};
use super::table::{Column, Header};
use super::{Asker, Refusal};
use crate::prelude::*;
use crate::source::did_you_mean;

const NAMES: [&str; 10] = [
    "tool",
    "submitted",
    "input_bytes",
    "peak_mem_bytes",
    "requested_mem_bytes",
    "runtime_seconds",
    "cores",
    "cpu_seconds",
    "state",
    "peak_gpu_mem_bytes",
];

pub(super) struct Plain {
    columns: [Column; 10],
    asker: Asker,
    notes: Vec<String>,
}

impl Plain {
    pub fn new(header: &mut Header) -> Self {
        let mut columns = NAMES.map(|name| header.find(&[name]));
        columns[9] = header.find(&[NAMES[9], "gpu_peak_mem_bytes", "gpu_mem_bytes", "gpu_memory_bytes"]);
        let asker = if header.find(&["galaxy_job_id"]).exists() { Asker::Rules } else { Asker::Unknown };
        let hint = |name| did_you_mean(name, NAMES).map_or(String::new(), |hint| format!("; {hint}"));
        let note = |name| format!("the column `{}` is not used{}", str::escape_debug(name), hint(name));
        Self { columns, asker, notes: header.unknown().take(100).map(note).collect() }
    }

    fn entry<'a>(&self, row: &'a Row) -> Result<Entry<'a>, Unusable> {
        let [tool, submitted, input, peak, requested, runtime, cores, cpu, state, gpu_peak] = self.columns;
        row.refuse_total(tool, submitted)?;
        Ok(Entry {
            ending: ending(row.text(state))?,
            tool: row.text(tool),
            submitted: row.time(submitted),
            input: row.size(input, 1.0)?,
            peak: row.size(peak, 1.0)?,
            allocated: row.size(requested, 1.0)?,
            gpu_peak: row.size(gpu_peak, 1.0)?,
            seconds: row.seconds(runtime, 1.0)?,
            cores: row.number(cores)?,
            cpu_seconds: row.seconds(cpu, 1.0)?,
            asker: self.asker,
        })
    }
}

impl Layout for Plain {
    fn name(&self) -> &'static str {
        "csv"
    }

    fn begin(&mut self, intake: &mut Intake, _: &mut Shared) -> Result<(), Refusal> {
        let hints = self.notes.iter().filter(|note| note.ends_with('?'));
        let help = hints.fold(format!("the columns are {}", NAMES.join(", ")), |help, hint| format!("{help}; {hint}"));
        require("the CSV file", self.columns[0], &[(self.columns[3], "the peak memory")], intake, &help)?;
        self.notes.drain(..).for_each(|note| intake.note(note));
        Ok(())
    }

    /// Spreadsheets leave out empty cells at the end of a row.
    fn fewest_cells(&self) -> Option<usize> {
        self.columns[3].index.map(|peak| peak + 1)
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, _: &mut Shared) {
        intake.add(intake.at(row.line), self.entry(row));
    }
}
