//! Our own CSV: one row a job, in bytes and seconds.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::cells::Row;
use super::endings;
use super::entry::{Entry, Queued, Time, Unusable};
use super::intake::Intake;
use super::layout::{Layout, Shared, peak_unless, require};
use super::records::Asker;
use super::table::{Column, Header, Refusal};

const NAMES: [&str; 11] = [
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
    "exit_code",
];

const QUEUE_NAMES: [&str; 8] = ["started", "walltime_seconds", "nodes", "gpus", "gpu_type", "user", "account", "queue"];

pub(super) struct Plain {
    columns: [Column; NAMES.len()],
    queue_columns: [Column; QUEUE_NAMES.len()],
    asker: Asker,
    notes: Vec<String>,
    /// The number of peaks so far, and their sum.
    peaks: (u64, f64),
}

impl Plain {
    pub fn new(header: &mut Header) -> Self {
        let mut columns = NAMES.map(|name| header.find(&[name]));
        columns[9] = header.find(&[NAMES[9], "gpu_peak_mem_bytes", "gpu_mem_bytes", "gpu_memory_bytes"]);
        let queue_columns = QUEUE_NAMES.map(|name| header.find(&[name]));
        let asker = if header.find(&["galaxy_job_id"]).exists() { Asker::Rules } else { Asker::Unknown };
        let hint = |name| {
            did_you_mean(name, NAMES.into_iter().chain(QUEUE_NAMES)).map_or(String::new(), |hint| format!("; {hint}"))
        };
        let note = |name| format!("the column `{}` is not used{}", str::escape_debug(name), hint(name));
        Self { columns, queue_columns, asker, notes: header.unknown().take(100).map(note).collect(), peaks: (0, 0.0) }
    }

    fn entry(&mut self, row: &Row) -> Result<Entry, Unusable> {
        let [tool, submitted, input, peak, requested, runtime, cores, cpu, state, gpu_peak, exit_code] = self.columns;
        let time = row.time_of_job(tool, submitted)?;
        let ending = endings::of_state_and_exit_code(row.text(state), row.code(exit_code))?;
        let (peak, (count, sum)) = (row.size(peak, 1.0)?, self.peaks);
        // A total with no label, or one in another language, shows by its figure.
        let is_sum = count >= 3 && peak.is_some_and(|peak| (peak - sum).abs() < 1e-4 * sum);
        if is_sum && submitted.exists() && !matches!(time, Time::Known(_)) {
            return Err(Unusable::total());
        }
        self.peaks = (count + 1, sum + peak.unwrap_or(0.0));
        Ok(Entry {
            ending,
            submitted: time,
            input: row.size(input, 1.0)?,
            peak,
            allocated: row.size(requested, 1.0)?,
            gpu_peak: row.size(gpu_peak, 1.0)?,
            seconds: row.seconds(runtime, 1.0)?,
            cores: row.number(cores)?,
            cpu_seconds: row.seconds(cpu, 1.0)?,
            asker: self.asker,
            queued: self.queued(row, row.text(state))?,
            ..Entry::default()
        })
    }

    fn queued(&self, row: &Row, state: Option<&str>) -> Result<Queued, Unusable> {
        let [started, limit, nodes, gpus, gpu_type, user, account, queue] = self.queue_columns;
        let [gpu_type, user, account, queue] = [gpu_type, user, account, queue].map(|it| row.text(it).map(Str::from));
        Ok(Queued {
            started: row.time(started).known(),
            limit: row.seconds(limit, 1.0)?,
            timed_out: state.is_some_and(|state| state.eq_ignore_ascii_case("timeout")),
            nodes: row.number(nodes)?,
            gpus: row.number(gpus)?,
            gpu_type,
            user,
            account,
            queue,
            ..Queued::default()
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
        let peak = peak_unless(self.columns[3], [self.columns[1], self.columns[5]], intake);
        require("the CSV file", self.columns[0], peak.as_slice(), intake, &help)?;
        self.notes.iter().for_each(|note| intake.note_for_queue(note));
        self.notes.drain(..).for_each(|note| intake.note(note));
        Ok(())
    }

    /// Spreadsheets leave out empty cells at the end of a row.
    fn fewest_cells(&self) -> Option<usize> {
        self.columns[3].index.map(|peak| peak + 1)
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, _: &mut Shared) {
        intake.add(intake.at(row.line), row.text(self.columns[0]), self.entry(row));
    }
}
