//! HTCondor's `condor_history`: columns from `-af:h`, or whole ads from `-long`.

use allot_base::csv::Cells;
use allot_base::prelude::*;

use super::cells::{Amount, KIB, MIB, Row};
use super::doubt::Doubt;
use super::endings;
use super::entry::{Entry, Origin, Queued, Unusable};
use super::intake::Intake;
use super::layout::{Layout, Shared, peak_unless, require};
use super::records::{Asker, Ending};
use super::table::{Column, Header, Refusal};

pub(super) const COMMAND: &str = "export with `condor_history -long`";

/// The attributes that are read, in groups that are each taken apart in this order.
const NAMES: [&str; 3] = ["Cmd", "JobBatchName", "QDate"];
const OUTCOME: [&str; 10] = [
    "JobStatus",
    "ExitCode",
    "ExitBySignal",
    "HoldReasonCode",
    "HoldReasonSubCode",
    "HoldReason",
    "LastHoldReasonCode",
    "LastHoldReasonSubCode",
    "LastHoldReason",
    "RemoveReason",
];
const SIZES: [&str; 7] = [
    "MemoryUsage",
    "ResidentSetSize",
    "ResidentSetSize_RAW",
    "RequestMemory",
    "MemoryProvisioned",
    "TransferInputSizeMB",
    "GPUsMemoryUsage",
];
const WORK: [&str; 8] = [
    "CommittedTime",
    "RemoteWallClockTime",
    "RemoteUserCpu",
    "RemoteSysCpu",
    "RequestCpus",
    "CpusProvisioned",
    "NumJobStarts",
    "MaxHosts",
];
const QUEUEING: [&str; 4] = ["JobStartDate", "RequestGPUs", "Owner", "AcctGroup"];

fn attributes() -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().chain(OUTCOME).chain(SIZES).chain(WORK).chain(QUEUEING)
}

pub(super) struct Columns {
    names: [Column; NAMES.len()],
    outcome: [Column; OUTCOME.len()],
    sizes: [Column; SIZES.len()],
    work: [Column; WORK.len()],
    queueing: [Column; QUEUEING.len()],
}

impl Columns {
    pub fn new(header: &mut Header) -> Self {
        header.find(&["ClusterId", "ProcId", "JobUniverse", "CompletionDate", "RUN_TIME", "ST", "COMPLETED"]);
        let mut find = |name| header.find(&[name]);
        Self {
            names: NAMES.map(&mut find),
            outcome: OUTCOME.map(&mut find),
            sizes: SIZES.map(&mut find),
            work: WORK.map(&mut find),
            queueing: QUEUEING.map(&mut find),
        }
    }

    fn add(&self, row: &Row, origin: Origin, intake: &mut Intake) {
        let [command, batch, _] = self.names;
        let program = row.text(command).map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
        // DAGMan names each run's batch anew, as `name.dag+123`.
        let name = row.text(batch).filter(|name| program.is_none() || !name.contains(".dag+")).or(program);
        intake.add_scheduled(origin, name, self.entry(row));
    }

    fn ending(&self, row: &Row, doubts: &mut Vec<Doubt>) -> Result<Ending, Unusable> {
        let [status, exit_code, by_signal, code, subcode, reason, last_code, last_subcode, last_reason, removal] =
            self.outcome;
        let was_signalled = row.text(by_signal).is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        let exit =
            if was_signalled { Some(Ending::MaybeKilled) } else { row.code(exit_code).map(endings::of_exit_code) };
        let held = hold(row, [code, subcode, reason]).or_else(|| hold(row, [last_code, last_subcode, last_reason]));
        // `condor_rm` is a person's doing, and anything else is a policy's.
        let removed = row.text(removal).filter(|reason| !reason.contains("condor_rm")).map(by_policy);
        let stopped = [Ending::Killed, Ending::MaybeKilled]
            .into_iter()
            .find(|worst| [held, removed].contains(&Some(*worst)))
            .or(held);
        let lacking = match row.code(status) {
            None if !exit_code.exists() => Some(status.name),
            Some("4") if !exit_code.exists() => Some(exit_code.name),
            Some("3") if !code.exists() && !last_code.exists() => Some(last_code.name),
            _ if held == Some(Ending::MaybeKilled) && !subcode.exists() && !last_subcode.exists() => {
                Some(last_subcode.name)
            }
            _ => None,
        };
        doubts.extend(lacking.map(Doubt::NoEnding));
        match row.code(status) {
            // A job that ran to its end was released from any hold, perhaps with more memory.
            Some("4") => Ok(exit.unwrap_or_default()),
            None if exit == Some(Ending::Succeeded) => Ok(Ending::Succeeded),
            // One that was killed or removed has no exit code.
            None if exit_code.exists() => Ok(stopped.or(exit).unwrap_or(Ending::MaybeKilled)),
            None => Ok(stopped.or(exit).unwrap_or_default()),
            Some("3") => Ok(stopped.unwrap_or(Ending::Failed)),
            Some(status) => stopped.ok_or_else(|| Unusable::unfinished(&format!("JobStatus = {status}"))),
        }
    }

    fn entry(&self, row: &Row) -> Result<Entry, Unusable> {
        let [command, _, queued] = self.names;
        let [usage, resident, resident_raw, requested, provisioned, input, gpu_usage] = self.sizes;
        let [committed, wall_clock, user_cpu, system_cpu, cpus, cpus_provisioned, starts, hosts] = self.work;
        let [started, gpus, owner, group] = self.queueing;
        let (submitted, mut doubts) = (row.time_of_job(command, queued)?, Vec::new());
        let ending = self.ending(row, &mut doubts)?;
        if first(row, &[(hosts, 1.0)])?.is_some_and(|hosts| hosts > 1.0) {
            doubts.push(Doubt::UnmeasuredNodes);
        }
        // Attempts that were evicted count in the wall clock's time, but not in the CPU's.
        if ending == Ending::Succeeded && row.text(committed).is_none() && row.code(starts) != Some("1") {
            doubts.push(Doubt::NoCpuScope(committed.name));
        }
        let cpu = [first(row, &[(user_cpu, 1.0)])?, first(row, &[(system_cpu, 1.0)])?];
        Ok(Entry {
            submitted,
            input: first(row, &[(input, MIB)])?,
            peak: first(row, &[(resident_raw, KIB), (usage, MIB), (resident, KIB)])?,
            summed_peak: None,
            allocated: first(row, &[(provisioned, MIB), (requested, MIB)])?,
            gpu_peak: first(row, &[(gpu_usage, MIB)])?,
            seconds: first(row, &[(committed, 1.0), (wall_clock, 1.0)])?,
            cores: first(row, &[(cpus, 1.0), (cpus_provisioned, 1.0)])?,
            cpu_seconds: cpu.into_iter().flatten().reduce(|user, system| user + system),
            ending,
            asker: Asker::Submitter,
            doubts,
            queued: Queued {
                started: row.time(started).known(),
                never_started: row.code(starts) == Some("0"),
                gpus: first(row, &[(gpus, 1.0)])?,
                user: row.text(owner).map(Str::from),
                account: row.text(group).map(Str::from),
                ..Queued::default()
            },
        })
    }
}

/// What a hold says of the job's memory, if it was held.
fn hold(row: &Row, [code, subcode, reason]: [Column; 3]) -> Option<Ending> {
    Some(match (row.code(code).filter(|code| *code != "0")?, row.code(subcode), row.text(reason)) {
        // Over a limit: 102 is memory and 104 is disk. The job's, the machine's and the system's policies use them too.
        ("34" | "3" | "21" | "26", Some("102"), _) => Ending::Killed,
        ("34" | "3" | "21" | "26", Some("104"), _) => Ending::Failed,
        ("34" | "3" | "21" | "26", _, Some(reason)) => by_policy(reason),
        ("34" | "3" | "21" | "26", ..) => Ending::MaybeKilled,
        _ => Ending::Failed,
    })
}

/// From the reason that a policy gave for holding or removing a job, which is free text or the policy's expression.
fn by_policy(reason: &str) -> Ending {
    let reason = reason.to_ascii_lowercase();
    let names = |words: &[&str]| words.iter().any(|word| reason.contains(word));
    match (names(&["memory", "residentsetsize", "imagesize"]), names(&["disk", "time", "duration"])) {
        (true, false) => Ending::Killed,
        (false, true) => Ending::Failed,
        _ => Ending::MaybeKilled,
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
            any(&self.names[..2]),
            peak_unless(any(&self.sizes[..3]), [self.names[2], any(&self.work[..2])], intake).as_slice(),
            intake,
            COMMAND,
        )
    }

    fn row(&mut self, row: &Row, intake: &mut Intake, _: &mut Shared) {
        self.add(row, intake.at(row.line), intake);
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
        Self { columns: Columns::new(&mut Header::new(attributes())), cells: Cells::default(), origin: None }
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
        let index = attributes().position(|known| known.eq_ignore_ascii_case(name));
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
        self.columns.add(&row, origin, intake);
    }
}
