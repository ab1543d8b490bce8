//! One job, from a file or from flags.

use std::rc::Rc;

use allot_core::api::{Engine, ReadJob, TextFile, ToolsInput};
use allot_core::job::{Job, JobFlags};
use allot_core::limits;
use allot_core::recorded::Recorded;
use allot_core::rules::RuleSet;
use allot_core::tools::{self, Catalogue};

use crate::failure::{Failure, Outcome};
use crate::{files, output};

/// The tool that `tpv dry-run` assumes.
const TPV_DEFAULT_TOOL: &str = "_default_";

/// The flags are one argument group, named `one_job`.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "one_job")]
#[command(next_help_heading = "Job")]
pub struct JobArgs {
    /// A job document, a reply of Galaxy's API, or the output of gxadmin or `scontrol show job` (`-` is stdin).
    /// The flags below change it
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    job: Option<String>,
    /// The tool's id. A Tool Shed id ends in its version; with --tools, its name will do
    #[arg(long, value_name = "ID")]
    tool: Option<String>,
    /// The tool's version, if its id does not give it
    #[arg(long, value_name = "VERSION")]
    tool_version: Option<String>,
    /// The tool's type, such as `interactive` or `manage_data`
    #[arg(long, value_name = "TYPE")]
    tool_type: Option<String>,
    /// The user. Without one the job is anonymous
    #[arg(long, value_name = "EMAIL")]
    user: Option<String>,
    /// A role of the user. May be repeated, as may the next five
    #[arg(long, value_name = "NAME")]
    role: Vec<String>,
    /// A tool parameter, such as `mode.kind=deep`. The value is JSON, or else text
    #[arg(long, value_name = "PATH=VALUE")]
    param: Vec<String>,
    /// An input dataset, such as `12GiB` or `reads=500M:fastq`
    #[arg(long, value_name = "[NAME=]SIZE[:EXTENSION]")]
    input: Vec<String>,
    /// A tag of the job's history
    #[arg(long, value_name = "TAG")]
    history_tag: Vec<String>,
    /// What a call, host attribute or variable of this name gives, in place of a live server
    #[arg(long, value_name = "NAME=JSON")]
    answer: Vec<String>,
    /// What the submitter asked for: cores, mem, gpus, walltime, accelerator, nodes, tasks and so on
    #[arg(long, value_name = "KEY=VALUE")]
    request: Vec<String>,
    /// The job's state, such as `resubmitted`
    #[arg(long, visible_alias = "job-state", value_name = "STATE")]
    state: Option<String>,
    /// The time that rules see, such as `2026-01-15T12:00:00Z`
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// An input's size in GiB, as in TPV
    #[arg(long, value_name = "GIB", hide_short_help = true)]
    input_size: Option<f64>,
    /// Several roles, as in TPV
    #[arg(long, value_name = "NAME", num_args = 1.., hide_short_help = true)]
    roles: Vec<String>,
    /// Several history tags, as in TPV
    #[arg(long, value_name = "TAG", num_args = 1.., hide_short_help = true)]
    history_tags: Vec<String>,
}

impl JobArgs {
    /// With `--job-conf`, no tool need be named, as in `tpv dry-run`.
    fn read(&self, job: Job, has_job_conf: bool) -> Outcome<Job> {
        let tool = match (&self.job, &self.tool) {
            (None, None) if has_job_conf => Some(TPV_DEFAULT_TOOL.to_owned()),
            (None, None) => return Err(Failure::with_help("no job was given", "give `--job FILE` or `--tool ID`")),
            (_, tool) => tool.clone(),
        };
        let sized = self.input_size.filter(|gib| *gib != 0.0).map(|gib| format!("{gib}G"));
        let flags = JobFlags {
            tool,
            tool_version: self.tool_version.clone(),
            user: self.user.clone(),
            roles: [&self.role[..], &self.roles].concat(),
            params: self.param.clone(),
            inputs: self.input.iter().cloned().chain(sized).collect(),
            history_tags: [&self.history_tag[..], &self.history_tags].concat(),
            answers: self.answer.clone(),
            request: self.request.clone(),
            state: self.state.clone(),
            now: self.now.clone(),
        };
        let mut job = flags.apply(job).map_err(Failure::new)?;
        job.tool.tool_type = self.tool_type.as_deref().map(Into::into).or(job.tool.tool_type);
        Ok(job)
    }

    /// A job that is made of flags alone gets its tool's whole id and its form's defaults.
    pub fn for_rules(&self, rules: &RuleSet, tools: Catalogue, has_job_conf: bool) -> Outcome<Recorded> {
        let (tools, mut recorded) = (Rc::new(tools), Recorded::default());
        if let Some(path) = &self.job {
            let file = TextFile::new(files::display_name(path), files::read_text(path, limits::JOB_BYTES)?);
            recorded = Engine::default().call(ReadJob { file, tools: ToolsInput::Read(tools.clone()) })?;
        }
        let mut job = self.read(recorded.job.clone(), has_job_conf)?;
        if self.job.is_none() && self.tool.is_some() {
            let (whole, notes) = tools
                .complete(rules, job)
                .map_err(|error| Failure::Message { message: error.message, help: error.help })?;
            notes.iter().for_each(|note| output::remark(&note.message));
            job = whole;
        }
        if let Some(note) = tools::default_note(rules, &job.tool).filter(|_| job.tool.id != TPV_DEFAULT_TOOL) {
            output::remark(note);
        }
        recorded.amend(job);
        recorded.gaps.iter().for_each(|gap| output::remark(&gap.message));
        Ok(recorded)
    }
}
