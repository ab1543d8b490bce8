//! Says a placed job in a scheduler's own language.
//!
//! What a target cannot express is turned into allowed node types where the destination lists its `nodes`. Otherwise
//! the job is refused, unless [`Settings::lossy`] is on.

mod carry_htcondor;
mod carry_slurm;
mod container;
mod drmaa;
mod google;
mod htcondor;
mod kubernetes;
pub mod native_specification;
mod nextflow;
mod params;
mod quote;
mod settings;
mod slurm;
mod toil;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::{Card, Catalogue, Demand, Node, NodeVerdict, amount, counted, distinct, round_up, warning};
use serde::{Deserialize, Serialize};

pub use quote::groovy as groovy_string;
pub use settings::{Executor, Settings, SlurmGpus, Target};

use allot_model::job::ClusterRequest;

/// A placed job, with what is known of the machines that it may land on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submission {
    /// The tool's id.
    pub name: Option<Str>,
    pub id: Option<i64>,
    pub runner: Option<Str>,
    pub demand: Demand,
    /// Empty when the destination has no `nodes`.
    pub nodes: Vec<NodeVerdict>,
    /// As in the decision.
    pub env: Data,
    /// As in the decision. What they tell a scheduler is carried over, or warned of.
    pub params: Data,
    /// The destination's `render` key.
    pub settings: Settings,
    /// Year and month, from the same key.
    pub slurm_version: Option<(u32, u32)>,
    pub catalogue: Rc<Catalogue>,
    /// The submitter's counts, partition and account, which no rule changes.
    pub request: ClusterRequest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rendered {
    pub target: Target,
    /// Ready to paste. It ends with a newline, unless it is empty.
    pub text: String,
    /// The same for programs. Slurm: long options to unquoted values (`true` for a bare flag). HTCondor: commands to
    /// values. Kubernetes: the manifest. Nextflow: directives to Groovy source. Toil: keyword arguments. Docker and
    /// Apptainer: a list of arguments.
    pub data: Data,
    pub warnings: Vec<Warning>,
}

/// What a target cannot express, one reason each.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Inexpressible {
    pub target: Target,
    pub reasons: Vec<String>,
}

impl core::fmt::Display for Inexpressible {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(out, "cannot be written for {}: {}", self.target.name(), self.reasons.join("; "))
    }
}

impl Submission {
    /// The names that [`Submission::fragment`] answers: what a template writes after `render.`.
    pub const FRAGMENTS: [&str; 8] =
        ["slurm", "slurm_gpus", "drmaa", "drmaa_gpus", "htcondor", "require_gpus", "docker", "apptainer"];

    /// `settings` sit over the destination's own.
    pub fn render(&self, target: Target, settings: &Settings) -> Result<Rendered, Inexpressible> {
        let mut draft = Draft::new(self, settings);
        let (text, data) = match target {
            Target::Slurm => slurm::script(&mut draft),
            Target::Htcondor => htcondor::description(&mut draft),
            Target::Kubernetes => kubernetes::pod(&mut draft),
            Target::Nextflow => nextflow::config(&mut draft),
            Target::Toil => toil::arguments(&mut draft),
            Target::Docker => container::docker(&mut draft),
            Target::Apptainer => container::apptainer(&mut draft),
        };
        params::warn_of_the_rest(&mut draft, target);
        let is_wide = [&self.request.nodes, &self.request.tasks].iter().any(|count| count.as_f64() > Some(1.0));
        if is_wide && target != Target::Slurm {
            draft.cannot("the job has several tasks or nodes, which only the output for Slurm can say");
        }
        Ok(Rendered { target, text, data, warnings: draft.finish(target)? })
    }

    /// Text for a destination's `params`, where the host adds the job's name and environment itself.
    pub fn fragment(&self, name: &str) -> Option<Result<(String, Vec<Warning>), Inexpressible>> {
        let mut draft = Draft::new(self, &Settings::default());
        let (target, text) = match name {
            "slurm" => (Target::Slurm, slurm::line(&slurm::options(&mut draft))),
            "slurm_gpus" => (Target::Slurm, slurm::line(&slurm::gpu_options(&mut draft))),
            "drmaa" => (Target::Slurm, drmaa::line(&mut draft, slurm::options)),
            "drmaa_gpus" => (Target::Slurm, drmaa::line(&mut draft, slurm::gpu_options)),
            "htcondor" => (Target::Htcondor, htcondor::lines(&htcondor::commands(&mut draft))),
            "require_gpus" => (Target::Htcondor, htcondor::require_gpus(&mut draft).unwrap_or_else(|| "true".into())),
            "docker" => (Target::Docker, container::docker_inside_job(&mut draft)),
            "apptainer" => (Target::Apptainer, container::apptainer_inside_job(&mut draft)),
            _ => return None,
        };
        Some(draft.finish(target).map(|warnings| (text, warnings)))
    }
}

/// One rendering in progress.
struct Draft<'a> {
    job: &'a Submission,
    demand: &'a Demand,
    settings: Settings,
    warnings: Vec<Warning>,
    losses: Vec<String>,
    /// Node types that hold the job, but that the request cannot reach since it had to choose.
    given_up: Vec<&'a str>,
    /// The partition that `params` name, for a job with no `queue`.
    partition: Option<&'a str>,
    /// The `params` that the output has taken account of.
    carried: Vec<&'a str>,
}

/// A node type together with its card.
#[derive(Clone, Copy, PartialEq)]
struct Seat<'a> {
    node: &'a Node,
    card: &'a Card,
}

impl<'a> Draft<'a> {
    fn new(job: &'a Submission, settings: &Settings) -> Self {
        let settings = settings.over(&job.settings);
        Self {
            job,
            demand: &job.demand,
            settings,
            warnings: Vec::new(),
            losses: Vec::new(),
            given_up: Vec::new(),
            partition: None,
            carried: Vec::new(),
        }
    }

    fn finish(self, target: Target) -> Result<Vec<Warning>, Inexpressible> {
        let losses = distinct(self.losses);
        if !losses.is_empty() && self.settings.lossy != Some(true) {
            return Err(Inexpressible { target, reasons: losses });
        }
        let dropped = losses.into_iter().map(|loss| warning("requirement-dropped", format!("left out: {loss}")));
        Ok(distinct(dropped.chain(self.warnings)))
    }

    fn warn(&mut self, code: &'static str, message: impl Into<String>) {
        self.warnings.push(warning(code, message.into()));
    }

    fn cannot(&mut self, reason: impl Into<String>) {
        self.losses.push(reason.into());
    }

    /// Notes that the job's choice of card is lost, and what would save it.
    fn cannot_choose(&mut self, why: &str, remedy: &str) {
        let remedy = if self.job.nodes.is_empty() { "list the destination's `nodes`" } else { remedy };
        self.cannot(format!("the job needs {}, but {why} ({remedy})", self.demand.describe_gpus()));
    }

    /// For a target that cannot choose a card at all. That does no harm where every card will do.
    fn require_any_card(&mut self, why: &str) {
        if self.demand.wants_gpus() && self.demand.accelerator.is_choosy() && !self.any_card_will_do() {
            self.cannot_choose(why, "give the cards that qualify a destination or `queue` of their own");
        }
    }

    fn any_card_will_do(&self) -> bool {
        !self.job.nodes.is_empty() && self.unwanted().is_empty()
    }

    fn holders(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let (demand, partition) = (self.demand, self.partition);
        let holders = self.job.nodes.iter().filter(|verdict| verdict.holding.is_some()).map(|verdict| &*verdict.node);
        holders.filter(move |node| partition.is_none_or(|partition| node.is_open_in(partition, demand)))
    }

    /// The GPU nodes that hold the job, smallest card first.
    fn wanted(&self) -> Vec<Seat<'a>> {
        let mut seats: Vec<Seat> = Vec::new();
        for seat in self.holders().filter_map(|node| Some(Seat { node, card: node.card.as_ref()? })) {
            seats.insert(seats.partition_point(|earlier| earlier.card.mem <= seat.card.mem), seat);
        }
        seats
    }

    /// The GPU nodes that the scheduler might pick, though their card will not do.
    fn unwanted(&self) -> Vec<Seat<'a>> {
        let queues = self.queues().join(",");
        let open = self.job.nodes.iter().filter(|verdict| {
            !verdict.card_objections.is_empty()
                && verdict.node.count > 0
                && (queues.is_empty() || verdict.node.is_in(&queues))
        });
        open.filter_map(|verdict| Some(Seat { node: &verdict.node, card: verdict.node.card.as_ref()? })).collect()
    }

    /// The destination's queue, or else those in which a node holds the job.
    fn queues(&self) -> Vec<&'a str> {
        match self.demand.queue.as_deref().or(self.partition) {
            Some(queue) => vec![queue],
            None => {
                let reached = self.holders().filter(|node| !self.given_up.contains(&node.name.as_str()));
                distinct(reached.flat_map(|node| node.open_queues(self.demand)).map(Str::as_str))
            }
        }
    }

    /// The vendor to ask for, where a target has to name one.
    fn vendor(&self) -> Option<allot_model::gpu::Vendor> {
        let catalogue = &self.job.catalogue;
        let of_model = |text: &Str| catalogue.family(&catalogue.name(text))?.vendor;
        (self.wanted().iter().find_map(|seat| seat.card.vendor))
            .or(self.demand.accelerator.implied_vendor())
            .or_else(|| self.demand.accelerator.models().iter().find_map(of_model))
    }

    fn whole_cores(&self) -> Option<u64> {
        self.demand.cores.map(|cores| round_up(cores).max(1))
    }

    /// Rounded up. Absent for 0, which Slurm would take for all of a node's memory.
    fn mebibytes(&self) -> Option<u64> {
        self.demand.mem.filter(|mem| *mem > 0.0).map(|mem| round_up(mem * 1024.0).max(1))
    }

    /// Absent for 0, which means no limit.
    fn walltime(&self) -> Option<u64> {
        self.demand.walltime.filter(|seconds| *seconds > 0)
    }

    /// The count for a target that knows no fractions.
    fn whole_gpus(&mut self) -> Option<u64> {
        let count = self.demand.whole_gpus();
        if count as f64 != self.demand.gpus {
            let (asked, given) = (amount(self.demand.gpus), counted(count as f64, "whole card"));
            self.warn("gpus-rounded-up", format!("`gpus: {asked}` is written as {given}"));
        }
        (count > 0).then_some(count)
    }

    /// For a target with no word for `exclusive`: the cores to ask for so that no second job fits beside this one.
    fn cores_for_exclusive(&mut self, why: &str) -> Option<u64> {
        if !self.demand.exclusive {
            return None;
        }
        let sizes: Option<Vec<u64>> = self.holders().map(|node| node.cores.map(|cores| cores as u64)).collect();
        if let Some([cores]) = sizes.map(distinct).as_deref() {
            self.warn("exclusive-by-cores", format!("{why}, so the job asks for all {cores} cores of its node"));
            return Some(*cores);
        }
        self.cannot(format!("the job is `exclusive`, but {why} (list `nodes` that all have the same `cores`)"));
        None
    }

    /// The environment's plain variables. The rest of it means something only to Galaxy.
    fn variables(&mut self) -> Vec<(&'a str, String)> {
        let mut variables = Vec::new();
        for item in self.job.env.as_list().unwrap_or_default() {
            match (item.get("name").and_then(Data::as_str), item.get("value")) {
                (Some(name), Some(value)) if quote::is_variable_name(name) => {
                    variables.push((name, value.as_str().map_or_else(|| value.to_string(), String::from)));
                }
                _ => self.warn("env-not-written", format!("the `env` item {item} is not a variable, and is left out")),
            }
        }
        variables
    }

    /// For a target that leaves the environment to the job's own script.
    fn leave_out_env(&mut self) {
        let names: Vec<&str> = self.variables().into_iter().map(|(name, _)| name).collect();
        if !names.is_empty() {
            let message = format!("`env` is not part of this output: set {} in the job itself", names.join(", "));
            self.warn("env-not-written", message);
        }
    }

    /// The job's name, if it can stand on one line.
    fn name(&mut self) -> Option<&'a str> {
        self.one_line("the tool's id", self.job.name.as_deref()?)
    }

    fn one_line<'t>(&mut self, what: &str, text: &'t str) -> Option<&'t str> {
        if text.contains(char::is_control) {
            self.cannot(format!("{what} `{}` holds a line break or control character", text.escape_debug()));
            return None;
        }
        Some(text).filter(|text| !text.is_empty())
    }
}

fn text(text: impl Into<Str>) -> Data {
    Data::Str(text.into())
}

fn integer(number: u64) -> Data {
    Data::Int(number.try_into().unwrap_or(i64::MAX))
}

/// A mapping of the entries that are present.
fn mapping<const N: usize>(entries: [(&str, Option<Data>); N]) -> Data {
    Data::Map(entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
}

fn as_json(data: Data) -> (String, Data) {
    (serde_json::to_string_pretty(&data).unwrap_or_default() + "\n", data)
}
