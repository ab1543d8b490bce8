//! Reads a command line of `sbatch`, `srun` or `salloc`, or a script's `#SBATCH` lines, as the request that it makes.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::{limits, quantity};
use allot_lang::value::Warning;
use allot_model::gpu::warning;
use allot_model::job::User;
use serde::Serialize;

use super::cluster::Cluster;
use super::document::{self, Submitter, View};
use super::layout::Holding;
use super::request::Request;
use super::tres::Tres;

/// A job document, and what of the text is not in it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SbatchJob {
    pub job: Data,
    pub warnings: Vec<Warning>,
}

/// The job that the Slurm plug-in would show the rules for a pasted command line or batch script. A command line may
/// have its script below it. The error is a sentence that names the line and the option.
pub fn job_from_sbatch(text: &str) -> Result<SbatchJob, String> {
    if text.len() > limits::JOB_BYTES {
        return Err(format!("the text is larger than the limit of {} MiB", limits::JOB_BYTES >> 20));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace(['\r'], "\n");
    let lines: Vec<(usize, &str)> = (1..).zip(text.lines()).skip_while(|(_, line)| line.trim().is_empty()).collect();
    let length = lines.iter().position(|(_, line)| !line.trim_end().ends_with('\\')).map_or(lines.len(), |at| at + 1);
    let first: Vec<&str> = lines[..length].iter().map(|(_, line)| line.trim_end().trim_end_matches('\\')).collect();
    let first = first.join(" ");
    let first = first.trim_start().trim_start_matches("$ ").trim_start();
    let command = file_name(first.split_whitespace().next().unwrap_or_default());
    let mut reader = Reader { is_batch: !matches!(command, "srun" | "salloc"), ..Reader::default() };
    if matches!(command, "sbatch" | "srun" | "salloc") {
        // The command line wins, so it is read last.
        reader.read_script(&lines[length..])?;
        reader.line = lines.first().map_or(1, |(number, _)| *number);
        let words = reader.words(first)?;
        let program = reader.read_options(words.get(1..).unwrap_or_default())?.first();
        let name = program.map(|path| file_name(path)).or((command == "salloc").then_some("interactive"));
        reader.default_name = name.map(String::from).or(reader.default_name);
    } else if !reader.read_script(&lines)? {
        return Err("expected a command line of `sbatch`, `srun` or `salloc`, or a script with `#SBATCH` lines".into());
    }
    Ok(reader.finish())
}

/// What a job with these options of `sbatch` asks for, if they can be read.
pub(crate) fn holding_of(options: &str) -> Option<Holding> {
    let mut reader = Reader { is_batch: true, ..Reader::default() };
    let words = reader.words(options).ok()?;
    let is_read = reader.read_options(&words).ok()?.is_empty();
    let request = reader.take_request();
    let site = Cluster::default().site(&request);
    is_read.then(|| request.holding(request.usual_layout(&site), &site))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The options that bear on the job document.
const USED: &str = "job-name comment account qos partition constraint nodelist nodes ntasks ntasks-per-node \
    tasks-per-node ntasks-per-gpu sockets-per-node cpus-per-task mincpus cpus-per-gpu mem mem-per-cpu mem-per-gpu gres \
    gpus gpus-per-node gpus-per-socket gpus-per-task tres-per-task time exclusive wrap";
const LETTERS: [(char, &str); 11] = [
    ('A', "account"),
    ('C', "constraint"),
    ('G', "gpus"),
    ('J', "job-name"),
    ('N', "nodes"),
    ('c', "cpus-per-task"),
    ('n', "ntasks"),
    ('p', "partition"),
    ('q', "qos"),
    ('t', "time"),
    ('w', "nodelist"),
];
/// The options that do not take the next word as their value.
const BARE: &str = "async bcast bell compress consolidate-segments contiguous disable-status exact exclusive external \
    external-launcher get-user-env help hold ignore-pbs immediate interactive kill-command kill-on-bad-exit label \
    multi-prog nice no-allocate no-bell no-kill no-requeue no-shell oom-kill-step overcommit overlap oversubscribe \
    parsable preserve-env propagate pty quiet quit-on-interrupt reboot requeue resv-ports send-libs spread-job \
    spread-segments stepmgr test-only unbuffered usage use-min-nodes verbose version wait-for-children whole x11";
const BARE_LETTERS: &str = "EHIKOQVXZhklsuv";

#[derive(Default)]
struct Reader {
    request: Request,
    /// `--gres` and `--gpus-per-node`, which Slurm joins in one field.
    gres: String,
    gpus_per_node: String,
    default_name: Option<String>,
    is_batch: bool,
    line: usize,
    warnings: Vec<Warning>,
}

impl Reader {
    fn warn(&mut self, code: &'static str, message: &str) {
        self.warnings.push(warning(code, format!("line {}: {message}", self.line)));
    }

    fn words(&self, text: &str) -> Result<Vec<String>, String> {
        shlex::split(&text.replace('\u{a0}', " ")).ok_or_else(|| format!("line {}: a quote is not closed", self.line))
    }

    /// Whether it has any `#SBATCH` line.
    fn read_script(&mut self, lines: &[(usize, &str)]) -> Result<bool, String> {
        let (mut has_any, mut left_out_because) = (false, None);
        for &(number, line) in lines {
            self.line = number;
            let Some(options) = line.trim_start().strip_prefix("#SBATCH") else {
                if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                    left_out_because.get_or_insert("sbatch stops reading at the script's first command");
                }
                continue;
            };
            has_any = true;
            if matches!(options.trim(), "hetjob" | "packjob") {
                left_out_because.get_or_insert("only the first part of a heterogeneous job is read");
            }
            let indented = (!line.starts_with('#')).then_some("sbatch reads `#SBATCH` only at the start of a line");
            if let Some(why) = left_out_because.or(indented) {
                self.warn("line-not-used", &format!("`{}` is not used, as {why}", line.trim()));
            } else if let [word, ..] = self.read_options(&self.words(options)?)? {
                return Err(format!("line {number}: `{word}` is not an option; put a value with spaces in quotes"));
            }
        }
        Ok(has_any)
    }

    /// Gives the words after the options.
    fn read_options<'a>(&mut self, mut words: &'a [String]) -> Result<&'a [String], String> {
        while let [word, rest @ ..] = words {
            let mut options: Vec<(String, &str, Option<&str>, bool)> = Vec::new();
            if word == "--" {
                return Ok(rest);
            } else if word == ":" {
                self.warn("option-not-used", "only the first part of a heterogeneous job is read");
                return Ok(&[]);
            } else if let Some(long) = word.strip_prefix("--") {
                let (name, value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                let full = full_name(name);
                let is_bare = BARE.split(' ').any(|bare| bare == full) || (full == "wait" && self.is_batch);
                options.push((format!("--{name}"), full, value, is_bare));
            } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
                for (at, letter) in letters.char_indices() {
                    let is_bare = BARE_LETTERS.contains(letter) || (letter == 'W' && self.is_batch);
                    let name = LETTERS.iter().find(|(known, _)| *known == letter).map_or("", |(_, name)| name);
                    let value = Some(&letters[at + letter.len_utf8()..]).filter(|value| !value.is_empty());
                    options.push((format!("-{letter}"), name, value, is_bare));
                    if !is_bare || "IKk".contains(letter) {
                        break;
                    }
                }
            } else if word.starts_with(['\u{2013}', '\u{2014}']) {
                return Err(format!("line {}: `{word}` starts with a dash; type hyphens instead", self.line));
            } else {
                break;
            }
            words = rest;
            for (written, name, mut value, is_bare) in options {
                if value.is_none() && !is_bare {
                    let lacking = || format!("line {}: `{written}` needs a value", self.line);
                    let (next, rest) = words.split_first().ok_or_else(lacking)?;
                    (value, words) = (Some(next.as_str()), rest);
                }
                let value = value.unwrap_or_default();
                if value.contains('$') && !matches!(name, "wrap" | "") && USED.split(' ').any(|used| used == name) {
                    self.warn("option-not-used", &format!("`{written}` is not used, as `{value}` holds a variable"));
                } else if let Err(wanted) = self.set(&written, name, value) {
                    return Err(format!("line {}: `{written}` takes {wanted}, not `{value}`", self.line));
                }
            }
        }
        Ok(words)
    }

    /// The error says what the option takes.
    fn set(&mut self, written: &str, name: &str, value: &str) -> Result<(), &'static str> {
        let request = &mut self.request;
        let text = Some(String::from(value)).filter(|text| !text.is_empty());
        let gpus = || Tres(value.split(',').map(|item| format!("gres:gpu:{item}")).collect::<Vec<_>>().join(","));
        if matches!(name, "mem" | "mem-per-cpu" | "mem-per-gpu") {
            (request.min_mem_per_node, request.min_mem_per_cpu, request.mem_per_tres) = (None, None, Tres::default());
        }
        match name {
            "job-name" => request.name = text,
            "comment" => request.comment = text,
            "account" => request.account = text,
            "qos" => request.qos = text,
            "partition" => request.partition = text,
            "constraint" => request.features = text,
            "nodelist" => request.req_nodes = text,
            "nodes" => {
                let (fewest, most) = value.split_once('-').unwrap_or((value, value));
                (request.min_nodes, request.max_nodes) = (count(fewest)?, count(most)?);
            }
            "ntasks" => request.num_tasks = count(value)?,
            "ntasks-per-node" | "tasks-per-node" => request.ntasks_per_node = count(value)?,
            "ntasks-per-gpu" => request.ntasks_per_tres = count(value)?,
            "sockets-per-node" => request.sockets_per_node = count(value)?,
            "cpus-per-task" => request.cpus_per_task = count(value)?,
            "mincpus" => request.pn_min_cpus = count(value)?,
            "cpus-per-gpu" => request.cpus_per_tres = count(value).map(|_| gpus())?,
            "mem" => request.min_mem_per_node = Some(mebibytes(value)?),
            "mem-per-cpu" => request.min_mem_per_cpu = Some(mebibytes(value)?),
            "mem-per-gpu" => request.mem_per_tres = Tres(format!("gres:gpu:{}", mebibytes(value)?)),
            "gres" => self.gres = value.split(',').map(|item| format!("gres:{item}")).collect::<Vec<_>>().join(","),
            "gpus" => request.tres_per_job = gpus(),
            "gpus-per-node" => self.gpus_per_node = gpus().0,
            "gpus-per-socket" => request.tres_per_socket = gpus(),
            "gpus-per-task" => request.tres_per_task = gpus(),
            "tres-per-task" => {
                let cpus = value.split(',').find_map(|item| item.strip_prefix("cpu=").or(item.strip_prefix("cpu:")));
                request.cpus_per_task = cpus.map_or(Ok(request.cpus_per_task), count)?;
                request.tres_per_task = Tres(value.into());
            }
            "time" => request.time_limit = Some(minutes(value)?),
            "exclusive" if value.is_empty() => request.shared = Some(0),
            "wrap" => self.default_name = Some("wrap".into()),
            _ => self.warn("option-not-used", &format!("`{written}` is not used: the rules do not see it")),
        }
        Ok(())
    }

    fn take_request(&mut self) -> Request {
        let mut request = core::mem::take(&mut self.request);
        request.name = request.name.or(self.default_name.take()).or(Some("sbatch".into()));
        let lists =
            [&*self.gpus_per_node, &*self.gres].into_iter().filter(|list| !list.is_empty() && *list != "gres:none");
        request.tres_per_node = Tres(lists.collect::<Vec<_>>().join(","));
        if let Some(tasks) = request.num_tasks.filter(|tasks| request.min_nodes > Some(*tasks)) {
            (request.min_nodes, request.max_nodes) = (Some(tasks), Some(tasks));
        }
        request
    }

    fn finish(mut self) -> SbatchJob {
        let mut request = self.take_request();
        if request.wants_all_memory() {
            (request.min_mem_per_node, request.min_mem_per_cpu) = (None, None);
            let message = "`--mem=0` is not used: it asks for all of a node's memory, which only the cluster knows";
            self.warnings.push(warning("option-not-used", message.into()));
        }
        let site = Cluster::default().site(&request);
        let layout = request.usual_layout(&site);
        let asked = request.holding(layout, &site);
        // An account is the user's role, so it needs a user.
        let user = request.account.as_ref().map(|_| User { email: "user".into(), ..User::default() });
        let submitter = Submitter { user, is_batch: self.is_batch, ..Submitter::default() };
        let view = View { layout, partition: request.partition.as_deref(), asked, held: asked };
        SbatchJob { job: document::job(&request, &submitter, view).to_data(), warnings: self.warnings }
    }
}

/// Slurm takes any start of an option's name that only one option has.
fn full_name(name: &str) -> &str {
    let mut longer = USED.split(' ').chain(BARE.split(' ')).filter(|known| known.starts_with(name));
    match (longer.next(), longer.next()) {
        (Some(only), None) if name != "wait" => only,
        _ => name,
    }
}

fn count(text: &str) -> Result<Option<u64>, &'static str> {
    text.parse::<u32>().ok().filter(|count| *count > 0).map(|count| Some(count.into())).ok_or("a whole number from 1")
}

fn mebibytes(text: &str) -> Result<u64, &'static str> {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase();
    let is_slurms = ["", "k", "m", "g", "t", "kb", "mb", "gb", "tb"].contains(&&*unit);
    let bytes = quantity::size(text, f64::from(1 << 20)).ok().filter(|_| is_slurms);
    bytes.map(|bytes| (bytes as u64).div_ceil(1 << 20)).ok_or("a whole number of MiB, or with K, M, G or T")
}

fn minutes(text: &str) -> Result<u64, &'static str> {
    if ["unlimited", "infinite", "-1"].contains(&&*text.to_ascii_lowercase()) {
        return Ok(0);
    }
    let seconds =
        || quantity::seconds(text).ok().filter(|_| text.chars().all(|c| c.is_ascii_digit() || ":-".contains(c)));
    let minutes = text.parse().ok().or_else(|| seconds().map(|seconds| (seconds as u64).div_ceil(60)));
    minutes.ok_or("minutes, or a time such as `4:00:00` or `1-12`")
}
