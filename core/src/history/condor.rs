//! HTCondor's `condor_history`: columns from `-af:h`, or whole ads from `-long`.

use super::cells::{Amount, KIB, MIB, Row};
use super::detect::{Layout, Shared, require};
use super::intake::{Entry, Intake, Origin, Unusable};
use super::table::{Cells, Column, Header};
use super::{Asker, Ending, Refusal};
use crate::prelude::*;

pub(super) const COMMAND: &str = "export with `condor_history -long`";

/// The attributes that are read, in the order that [`Columns::entry`] takes them.
const NAMES: [&str; 21] = [
    "Cmd",
    "JobBatchName",
    "QDate",
    "JobStatus",
    "ExitCode",
    "ExitBySignal",
    "HoldReasonCode",
    "LastHoldReasonCode",
    "RequestMemory",
    "MemoryProvisioned",
    "MemoryUsage",
    "ResidentSetSize",
    "ResidentSetSize_RAW",
    "TransferInputSizeMB",
    "CommittedTime",
    "RemoteWallClockTime",
    "RemoteUserCpu",
    "RemoteSysCpu",
    "RequestCpus",
    "CpusProvisioned",
    "GPUsMemoryUsage",
];
const OVER_ITS_LIMIT: &str = "34";

pub(super) struct Columns([Column; NAMES.len()]);

impl Columns {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["ClusterId", "ProcId", "Owner", "JobUniverse", "CompletionDate", "RUN_TIME", "ST", "COMPLETED"]);
        Self(NAMES.map(|name| header.find(&[name])))
    }

    fn entry<'a>(&self, row: &'a Row) -> Result<Entry<'a>, Unusable> {
        let [command, batch, queued, status, exit_code, by_signal, hold, last_hold, amounts @ ..] = self.0;
        let [requested, provisioned, usage, resident, resident_raw, input, rest @ ..] = amounts;
        let [committed, wall_clock, user_cpu, system_cpu, cpus, cpus_provisioned, gpu_usage] = rest;
        let has_failed = row.code(exit_code).is_some_and(|code| code != "0")
            || row.text(by_signal).is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        let was_held = [hold, last_hold].iter().any(|code| row.code(*code) == Some(OVER_ITS_LIMIT));
        let ending = match row.code(status) {
            Some("4") | None if !has_failed => Ending::Succeeded,
            _ if was_held => Ending::Killed,
            Some("3" | "4") | None => Ending::Failed,
            Some(status) => return Err(Unusable::unfinished(&format!("JobStatus = {status}"))),
        };
        let program = row.text(command).map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
        let cpu = [first(row, &[(user_cpu, 1.0)])?, first(row, &[(system_cpu, 1.0)])?];
        Ok(Entry {
            // DAGMan names each run's batch anew, as `name.dag+123`.
            tool: row.text(batch).filter(|name| program.is_none() || !name.contains(".dag+")).or(program),
            submitted: row.time(queued),
            input: first(row, &[(input, MIB)])?,
            peak: first(row, &[(resident_raw, KIB), (usage, MIB), (resident, KIB)])?,
            allocated: first(row, &[(provisioned, MIB), (requested, MIB)])?,
            gpu_peak: first(row, &[(gpu_usage, MIB)])?,
            seconds: first(row, &[(committed, 1.0), (wall_clock, 1.0)])?,
            cores: first(row, &[(cpus, 1.0), (cpus_provisioned, 1.0)])?,
            cpu_seconds: cpu.into_iter().flatten().reduce(|user, system| user + system),
            ending,
            asker: Asker::Submitter,
        })
    }
}

/// The first of these columns that is more than zero, times its unit. A value that is an expression counts as missing.
fn first(row: &Row, columns: &[(Column, f64)]) -> Amount {
    let mut found = None;
    for (column, unit) in columns {
        let is_expression = |text: &str| text.starts_with(char::is_alphabetic) || text.contains(['(', '*', '/', '?']);
        if found.is_none_or(|amount| amount == 0.0) && !row.text(*column).is_some_and(is_expression) {
            found = row.number(*column)?.map(|amount| amount * unit).or(found);
        }
    }
    Ok(found)
}

impl Layout for Columns {
    fn name(&self) -> &'static str {
        "htcondor"
    }

    fn begin(&mut self, intake: &mut Intake, _: &mut Shared) -> Result<(), Refusal> {
        let any = |columns: &[Column]| columns.iter().copied().find(|column| column.exists()).unwrap_or(columns[0]);
        require(
            "the HTCondor history",
            any(&self.0[..2]),
            &[(any(&self.0[10..13]), "the peak memory")],
            intake,
            COMMAND,
        )
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, _: &mut Shared) {
        intake.add(intake.at(row.line), self.entry(row));
    }
}

/// Gathers `Name = value` lines into rows.
pub(super) struct Ads {
    columns: Columns,
    cells: Cells,
    origin: Option<Origin>,
}

impl Ads {
    pub fn new() -> Self {
        Self { columns: Columns::new(&mut Header::new(NAMES)), cells: Cells::default(), origin: None }
    }

    /// A line's attribute and value.
    pub fn attribute(line: &str) -> Option<(&str, &str)> {
        let (name, value) = line.split_once(" = ")?;
        let name = name.trim();
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_name.then_some((name, value.trim()))
    }

    pub fn line(&mut self, line: &str, number: u64, intake: &mut Intake) {
        if line.trim().is_empty() || line.starts_with("***") {
            return self.end(intake);
        }
        if line.starts_with('#') || line.starts_with("-- ") {
            return;
        }
        intake.files.last_mut().into_iter().for_each(|file| file.rows += 1);
        let Some((name, value)) = Self::attribute(line) else {
            return intake.set_aside(intake.at(number), Unusable::showing("the line is not `Name = value`", line));
        };
        let index = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        // Without the blank lines between ads, only a repeated attribute shows where the next one starts.
        if index.and_then(|index| self.cells.get(index)).is_some_and(|value| !value.is_empty()) {
            self.end(intake);
        }
        self.origin.get_or_insert(Origin { rows: 0, ..intake.at(number) }).rows += 1;
        if let Some(index) = index {
            self.cells.set(index, value.strip_prefix('"').and_then(|value| value.strip_suffix('"')).unwrap_or(value));
        }
    }

    pub fn end(&mut self, intake: &mut Intake) {
        let Some(origin) = self.origin.take() else { return };
        let row = Row { cells: &core::mem::take(&mut self.cells), line: origin.line, has_decimal_comma: false };
        intake.add(origin, self.columns.entry(&row));
    }
}
