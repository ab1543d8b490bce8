//! A job from `scontrol show job`, as the Slurm plug-in would show it to the rules.

use allot_base::data::Data;
use allot_base::json::{DocumentError, Read};
use allot_base::prelude::*;
use allot_base::quantity;
use allot_clusters::slurm::job_from_sbatch;
use allot_model::job::{Job, User};

use super::record::Recorded;

const START: &str = "JobId=";
/// Each field that an option of `sbatch` sets just as it is shown.
const OPTIONS: [(&str, &str); 10] = [
    ("Account", "account"),
    ("QOS", "qos"),
    ("Partition", "partition"),
    ("Comment", "comment"),
    ("Features", "constraint"),
    ("NumNodes", "nodes"),
    ("NumTasks", "ntasks"),
    ("CPUs/Task", "cpus-per-task"),
    ("TimeLimit", "time"),
    ("TresPerTask", "tres-per-task"),
];

pub(super) fn is_shown(text: &str) -> bool {
    text.lines().take(5).any(|line| line.trim_start().starts_with(START)) && text.contains("JobName=")
}

pub(super) fn read_all(text: &str) -> Read<Vec<Recorded>> {
    let mut jobs: Vec<(usize, Fields)> = Vec::new();
    let mut at = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim_start().starts_with(START) {
            jobs.push((at + line.len() - line.trim_start().len(), Fields::default()));
        }
        jobs.last_mut().into_iter().for_each(|(_, fields)| fields.add(line.trim()));
        at += line.len();
    }
    let refuse = |at: usize, message: String| {
        DocumentError::new(message, Some(at..at + START.len()))
            .help("give the job just as `scontrol show job` prints it")
    };
    jobs.iter().map(|(at, fields)| read(fields).map_err(|message| refuse(*at, message))).collect()
}

#[derive(Default)]
struct Fields(Vec<(String, String)>);

impl Fields {
    /// A value may hold spaces. That of a field which has a line to itself may hold anything.
    fn add(&mut self, line: &str) {
        let is_one_line = line.contains(" JobState=");
        let mut takes_the_rest = false;
        for word in line.split(' ') {
            let is_key = |key: &&str| {
                key.starts_with(|first: char| first.is_ascii_uppercase())
                    && key.chars().all(|it| it.is_ascii_alphanumeric() || "/:_".contains(it))
            };
            match (word.split_once('=').filter(|(key, _)| !takes_the_rest && is_key(key)), self.0.last_mut()) {
                (Some((key, value)), _) => {
                    takes_the_rest = !is_one_line && ["JobName", "Comment", "Command", "SubmitLine"].contains(&key);
                    self.0.push((key.into(), value.into()));
                }
                (None, Some((_, value))) => value.extend([" ", word]),
                (None, None) => {}
            }
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        let value = self.0.iter().find(|(name, _)| name == key)?.1.trim();
        Some(value).filter(|value| !["", "(null)", "N/A", "Partition_Limit"].contains(value))
    }
}

fn read(fields: &Fields) -> Result<Recorded, String> {
    let mut options: Vec<(&str, String)> = Vec::new();
    let is_given = |value: &&str| *value != "0";
    options
        .extend(OPTIONS.iter().filter_map(|(key, option)| Some((*option, fields.get(key).filter(is_given)?.into()))));
    for (key, option) in [("MinMemoryNode", "mem"), ("MinMemoryCPU", "mem-per-cpu")] {
        if let Some(size) = fields.get(key) {
            let mebibyte = f64::from(1 << 20);
            options.push((option, format!("{}", (quantity::size(size, mebibyte)? / mebibyte) as u64)));
        }
    }
    let lists = [
        ("TresPerNode", "gres", ""),
        ("TresPerJob", "gpus", "gpu"),
        ("TresPerSocket", "gpus-per-socket", "gpu"),
        ("MemPerTres", "mem-per-gpu", "gpu"),
        ("CpusPerTres", "cpus-per-gpu", "gpu"),
    ];
    for (key, option, only) in lists {
        let items = fields.get(key).into_iter().flat_map(|list| list.split(','));
        let items = items.map(|item| item.trim_start_matches("gres:").trim_start_matches("gres/").replace('=', ":"));
        let items: Vec<String> =
            items.filter_map(|it| Some(it.strip_prefix(only)?.trim_start_matches(':').into())).collect();
        options.extend((!items.is_empty()).then(|| (option, items.join(","))));
    }
    let per_node = fields.get("NtasksPerN:B:S:C").and_then(|counts| counts.split(':').next()).filter(is_given);
    options.extend(per_node.map(|count| ("ntasks-per-node", count.into())));

    let mut command = String::from(if fields.get("BatchFlag") == Some("0") { "srun" } else { "sbatch" });
    command.extend(options.iter().map(|(option, value)| format!(" '--{option}={}'", value.replace('\'', r"'\''"))));
    command += if fields.get("OverSubscribe") == Some("NO") { " --exclusive" } else { "" };
    let without_line = |message: &str| String::from(message.trim_start_matches("line 1: "));
    let read = job_from_sbatch(&command).map_err(|message| without_line(&message))?;

    let mut recorded = Recorded { job: Job::from_data(&read.job).map_err(|it| it.to_string())?, ..Recorded::default() };
    read.warnings.iter().for_each(|warning| recorded.lacks("request", without_line(&warning.message)));
    recorded.lacks("request", "Slurm shows the request as it is now, after any plug-in has changed it");
    let job = &mut recorded.job;
    job.tool.id = fields.get("JobName").ok_or("the job has no `JobName`")?.into();
    job.id = fields.get("JobId").and_then(|id| id.parse().ok());
    job.now = fields.get("SubmitTime").and_then(|time| quantity::moment(time).ok());
    if let Some((name, id)) = fields.get("UserId").and_then(|user| user.split_once('(')) {
        let id = id.trim_end_matches(')').parse().ok();
        job.user = Some(User { id, email: name.into(), ..job.user.take().unwrap_or_default() });
    }
    for key in ["cores", "mem", "gpus", "walltime"] {
        recorded.ran.set(key, job.request.get(key));
    }
    if job.request.gpus == Data::Null {
        recorded.ran.set("gpus", Data::Int(0));
    }
    recorded.ran.set("queue", job.request.get("partition"));
    Ok(recorded)
}
