//! One rendering in progress: what all targets share.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::{Card, Demand, Node, amount, counted, distinct, round_up, warning};

use super::quote;
use super::settings::{Settings, Target};
use super::submission::{Inexpressible, Submission};

/// One rendering in progress.
pub(super) struct Draft<'a> {
    pub job: &'a Submission,
    pub demand: &'a Demand,
    pub settings: Settings,
    pub warnings: Vec<Warning>,
    losses: Vec<String>,
    /// Node types that hold the job, but that the request cannot reach since it had to choose.
    pub given_up: Vec<&'a str>,
    /// The partition that `params` name, for a job with no `queue`.
    pub partition: Option<&'a str>,
    /// The `params` that the output has taken account of.
    pub carried: Vec<&'a str>,
}

/// A node type together with its card.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct GpuNode<'a> {
    pub node: &'a Node,
    pub card: &'a Card,
}

impl<'a> Draft<'a> {
    pub fn new(job: &'a Submission, settings: &Settings) -> Self {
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

    pub fn finish(self, target: Target) -> Result<Vec<Warning>, Inexpressible> {
        let losses = distinct(self.losses);
        if !losses.is_empty() && self.settings.lossy != Some(true) {
            return Err(Inexpressible { target, reasons: losses });
        }
        let dropped = losses.into_iter().map(|loss| warning("requirement-dropped", format!("left out: {loss}")));
        Ok(distinct(dropped.chain(self.warnings)))
    }

    pub fn warn(&mut self, code: &'static str, message: impl Into<String>) {
        self.warnings.push(warning(code, message.into()));
    }

    pub fn cannot(&mut self, reason: impl Into<String>) {
        self.losses.push(reason.into());
    }

    /// Notes that the job's choice of card is lost, and what would save it.
    pub fn cannot_choose(&mut self, why: &str, remedy: &str) {
        let remedy = if self.job.nodes.is_empty() { "list the destination's `nodes`" } else { remedy };
        self.cannot(format!("the job needs {}, but {why} ({remedy})", self.demand.describe_gpus()));
    }

    /// For a target that cannot choose a card at all. That does no harm where every card will do.
    pub fn require_any_card(&mut self, why: &str) {
        if self.demand.wants_gpus() && self.demand.accelerator.is_choosy() && !self.any_card_will_do() {
            self.cannot_choose(why, "give the cards that qualify a destination or `queue` of their own");
        }
    }

    pub fn any_card_will_do(&self) -> bool {
        !self.job.nodes.is_empty() && self.unwanted().is_empty()
    }

    pub fn holders(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let (demand, partition) = (self.demand, self.partition);
        let holders = self.job.nodes.iter().filter(|verdict| verdict.holding.is_some()).map(|verdict| &*verdict.node);
        holders.filter(move |node| partition.is_none_or(|partition| node.is_open_in(partition, demand)))
    }

    /// The GPU nodes that hold the job, smallest card first.
    pub fn wanted(&self) -> Vec<GpuNode<'a>> {
        let mut seats: Vec<GpuNode> = Vec::new();
        for seat in self.holders().filter_map(|node| Some(GpuNode { node, card: node.card.as_ref()? })) {
            seats.insert(seats.partition_point(|earlier| earlier.card.mem <= seat.card.mem), seat);
        }
        seats
    }

    /// The GPU nodes that the scheduler might pick, though their card will not do.
    pub fn unwanted(&self) -> Vec<GpuNode<'a>> {
        let queues = self.queues().join(",");
        let open = self.job.nodes.iter().filter(|verdict| {
            !verdict.card_objections.is_empty()
                && verdict.node.count > 0
                && (queues.is_empty() || verdict.node.is_in(&queues))
        });
        open.filter_map(|verdict| Some(GpuNode { node: &verdict.node, card: verdict.node.card.as_ref()? })).collect()
    }

    /// The destination's queue, or else those in which a node holds the job.
    pub fn queues(&self) -> Vec<&'a str> {
        match self.demand.queue.as_deref().or(self.partition) {
            Some(queue) => vec![queue],
            None => {
                let reached = self.holders().filter(|node| !self.given_up.contains(&node.name.as_str()));
                distinct(reached.flat_map(|node| node.open_queues(self.demand)).map(Str::as_str))
            }
        }
    }

    /// The vendor to ask for, where a target has to name one.
    pub fn vendor(&self) -> Option<allot_model::gpu::Vendor> {
        let catalogue = &self.job.catalogue;
        let of_model = |text: &Str| catalogue.family(&catalogue.name(text))?.vendor;
        (self.wanted().iter().find_map(|seat| seat.card.vendor))
            .or(self.demand.accelerator.implied_vendor())
            .or_else(|| self.demand.accelerator.models().iter().find_map(of_model))
    }

    pub fn whole_cores(&self) -> Option<u64> {
        self.demand.cores.map(|cores| round_up(cores).max(1))
    }

    /// Rounded up. `None` for 0, which Slurm would take for all of a node's memory.
    pub fn mebibytes(&self) -> Option<u64> {
        self.demand.mem.filter(|mem| *mem > 0.0).map(|mem| round_up(mem * 1024.0).max(1))
    }

    /// `None` for a time of 0, which means no limit.
    pub fn walltime(&self) -> Option<u64> {
        self.demand.walltime.filter(|seconds| *seconds > 0)
    }

    /// The count for a target that knows no fractions.
    pub fn whole_gpus(&mut self) -> Option<u64> {
        let count = self.demand.whole_gpus();
        if count as f64 != self.demand.gpus {
            let (asked, given) = (amount(self.demand.gpus), counted(count as f64, "whole card"));
            self.warn("gpus-rounded-up", format!("`gpus: {asked}` is written as {given}"));
        }
        (count > 0).then_some(count)
    }

    /// For a target with no word for `exclusive`: the cores to ask for so that no second job fits beside this one.
    pub fn cores_for_exclusive(&mut self, why: &str) -> Option<u64> {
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
    pub fn variables(&mut self) -> Vec<(&'a str, String)> {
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
    pub fn leave_out_env(&mut self) {
        let names: Vec<&str> = self.variables().into_iter().map(|(name, _)| name).collect();
        if !names.is_empty() {
            let message = format!("`env` is not part of this output: set {} in the job itself", names.join(", "));
            self.warn("env-not-written", message);
        }
    }

    /// The job's name, if it can stand on one line.
    pub fn name(&mut self) -> Option<&'a str> {
        self.one_line("the tool's id", self.job.name.as_deref()?)
    }

    pub fn one_line<'t>(&mut self, what: &str, text: &'t str) -> Option<&'t str> {
        if text.contains(char::is_control) {
            self.cannot(format!("{what} `{}` holds a line break or control character", text.escape_debug()));
            return None;
        }
        Some(text).filter(|text| !text.is_empty())
    }
}

pub(super) fn text(text: impl Into<Str>) -> Data {
    Data::Str(text.into())
}

pub(super) fn integer(number: u64) -> Data {
    Data::Int(number.try_into().unwrap_or(i64::MAX))
}

/// A mapping of the entries that are present.
pub(super) fn mapping<const N: usize>(entries: [(&str, Option<Data>); N]) -> Data {
    Data::Map(entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
}

pub(super) fn as_json(data: Data) -> (String, Data) {
    (serde_json::to_string_pretty(&data).unwrap_or_default() + "\n", data)
}
