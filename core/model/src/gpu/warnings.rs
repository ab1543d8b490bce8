//! What is likely to go wrong with a job that was placed: idle GPUs, a card that is shared by accident, and a
//! container that cannot see its GPU.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;

use super::accelerator::Vendor;
use super::demand::Demand;
use super::fit::{NodeVerdict, machines, with_own_cards};
use super::packing::{Limit, jobs_by_gpus};
use super::wording::{amount, counted, warning};

/// The warning for a choice of card that nothing has checked. A scheduler's output either keeps the choice or refuses.
pub const UNCHECKED: &str = "accelerator-unchecked";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Docker,
    Apptainer,
}

impl Container {
    pub const NAMES: [(&str, Self); 3] =
        [("docker", Self::Docker), ("apptainer", Self::Apptainer), ("singularity", Self::Apptainer)];

    /// Whether those arguments let a GPU into the container.
    fn passes_gpu(self, arguments: &str) -> bool {
        let words = arguments.split([' ', '\n', '\t', '=']).map(|word| word.trim_matches(['"', '\'']));
        words.into_iter().any(|word| match self {
            Self::Docker => {
                matches!(word, "--gpus" | "nvidia")
                    || ["/dev/kfd", "/dev/dri", "/dev/nvidia"].iter().any(|device| word.starts_with(device))
                    || word.ends_with(".com/gpu")
            }
            Self::Apptainer => matches!(word, "--nv" | "--nvccli" | "--rocm"),
        })
    }
}

/// How Galaxy will start the job, as its destination parameters say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    /// The container engine, the parameter that holds its arguments, and those arguments.
    pub container: Option<(Container, &'static str, Str)>,
    /// The environment turns on Apptainer's GPU support.
    pub gpu_by_environment: bool,
    /// The environment points the job at a card.
    pub names_card: bool,
    /// The container sees every card, and is not told which of them the scheduler gave the job.
    pub loses_given_cards: bool,
}

impl Launch {
    pub fn read(params: &Data, env: &Data) -> Self {
        let is_on = |key: &str| match params.get(key) {
            Some(Data::Bool(flag)) => *flag,
            Some(Data::Str(text)) => ["true", "yes", "on", "1"].iter().any(|yes| text.eq_ignore_ascii_case(yes)),
            _ => false,
        };
        let engines = [
            (Container::Docker, "docker_enabled", "docker_run_extra_arguments"),
            (Container::Apptainer, "singularity_enabled", "singularity_run_extra_arguments"),
        ];
        let container = engines.into_iter().find(|(_, switch, _)| is_on(switch));
        let arguments = |key: &str| params.get(key).and_then(Data::as_str).unwrap_or_default().into();
        let names = || env.as_list().unwrap_or_default().iter().filter_map(|item| item.get("name")?.as_str());
        let gpu_by_environment = names()
            .any(|name| matches!(name, "APPTAINER_NV" | "SINGULARITY_NV" | "APPTAINER_ROCM" | "SINGULARITY_ROCM"));
        let forwards = |name: &str| name.to_ascii_uppercase().contains("ENV_") && name.ends_with("_VISIBLE_DEVICES");
        let is_forwarded =
            names().chain(params.as_map().unwrap_or_default().iter().map(|(key, _)| key.as_str())).any(forwards);
        let loses_given_cards = container.is_some_and(|(engine, _, key)| {
            let arguments: Str = arguments(key);
            let sees_all = match engine {
                Container::Docker => arguments.contains("--gpus all") || arguments.contains("--gpus=all"),
                // Galaxy adds `--cleanenv` unless it is told not to.
                Container::Apptainer => {
                    (gpu_by_environment || engine.passes_gpu(&arguments))
                        && (params.get("singularity_cleanenv").is_none() || is_on("singularity_cleanenv"))
                }
            };
            sees_all && !is_forwarded && !arguments.contains("_VISIBLE_DEVICES")
        });
        Self {
            loses_given_cards,
            container: container.map(|(engine, _, key)| (engine, key, arguments(key))),
            names_card: env.as_list().unwrap_or_default().iter().any(|item| {
                let text = |key| item.get(key).and_then(Data::as_str).unwrap_or_default();
                text("name").ends_with("_VISIBLE_DEVICES") && text("value").starts_with(|c: char| c.is_ascii_digit())
            }),
            gpu_by_environment,
        }
    }
}

/// `is_gpu_job` is whether the tool or its submitter described a GPU, whatever the count.
pub fn warnings(demand: &Demand, verdicts: &[NodeVerdict], launch: &Launch, is_gpu_job: bool) -> Vec<Warning> {
    let mut found: Vec<Warning> =
        machines(verdicts).into_iter().filter_map(|entries| stranded(demand, entries, verdicts)).collect();
    let holders = || verdicts.iter().filter(|verdict| verdict.holding.is_some());
    let cards = || holders().filter_map(|verdict| verdict.node.card.as_ref());
    let passes_gpu = launch.container.as_ref().is_some_and(|(engine, _, arguments)| engine.passes_gpu(arguments));
    // A whole machine brings its cards with it.
    if !demand.wants_gpus() && !demand.exclusive && (is_gpu_job || passes_gpu || launch.names_card) {
        let sign = match (is_gpu_job, passes_gpu) {
            (true, _) => "describes a GPU",
            (_, true) => "lets GPUs into its container",
            _ => "names a GPU in its `env`",
        };
        let message = format!(
            "the job {sign} but asks for none, so the scheduler keeps no card for it: it may share a card with other \
             jobs, or find none; set `gpus: 1`"
        );
        found.push(warning("gpu-not-requested", message));
    }
    if !demand.wants_gpus() {
        return found;
    }
    if let Some((engine, key, _)) = launch.container.as_ref().filter(|_| !passes_gpu && !launch.gpu_by_environment) {
        let is_amd =
            cards().next().map_or(demand.accelerator.implied_vendor(), |card| card.vendor) == Some(Vendor::Amd);
        let (flag, template) = match engine {
            Container::Docker => (if is_amd { "--device /dev/kfd" } else { "--gpus" }, "docker"),
            Container::Apptainer => (if is_amd { "--rocm" } else { "--nv" }, "apptainer"),
        };
        let message = format!(
            "the job is given a GPU but its container is not: `{key}` has no `{flag}`; set it to `{{render.{template}}}`"
        );
        found.push(warning("container-without-gpu", message));
    }
    if let Some((engine, key, _)) = launch.container.as_ref().filter(|_| launch.loses_given_cards && !demand.exclusive)
    {
        let may_have_more = |verdict: &NodeVerdict| {
            let on_machine = verdicts.iter().filter(|other| other.node.is_same_machine(&verdict.node));
            on_machine.map(|other| u64::from(other.node.gpus)).sum::<u64>() > demand.whole_gpus()
        };
        if verdicts.is_empty() || holders().any(may_have_more) {
            let template = if *engine == Container::Docker { "docker" } else { "apptainer" };
            let message = format!(
                "`{key}` shows the container every card of the machine, and the scheduler's CUDA_VISIBLE_DEVICES does \
                 not reach it, so the job may use another job's card; set it to `{{render.{template}}}`"
            );
            found.push(warning("container-sees-every-gpu", message));
        }
    }
    if cards().next().is_some() && cards().all(|card| demand.gpus_of(card) < demand.gpus.min(1.0) - 1e-9) {
        found.push(gets_a_share());
    }
    let is_fraction = libm::trunc(demand.gpus) != demand.gpus;
    if is_fraction && cards().next().is_some() && cards().all(|card| card.shares == 1) {
        let message = format!(
            "`gpus: {}` takes {}, as no node that holds the job has `gpu_shares`",
            amount(demand.gpus),
            counted(demand.whole_gpus() as f64, "whole card")
        );
        found.push(warning("gpus-rounded-up", message));
    }
    found
}

pub fn gets_a_share() -> Warning {
    warning("gets-a-share", "the nodes hand their cards out only in shares, so the job gets one share of a card".into())
}

/// For the entries of one machine.
fn stranded(demand: &Demand, entries: Vec<usize>, verdicts: &[NodeVerdict]) -> Option<Warning> {
    let holders = with_own_cards(entries.into_iter().filter(|index| verdicts[*index].holding.is_some()), verdicts);
    let first = &verdicts[*holders.first()?];
    let (node, holding) = (&first.node, first.holding.as_ref().filter(|holding| holding.stranded_gpus > 0)?);
    let kinds = || holders.iter().map(|index| &verdicts[*index].node);
    let most_jobs: f64 = kinds().filter_map(|kind| jobs_by_gpus(demand, kind)).map(|jobs| jobs as f64).sum();
    let (what, unit, has, takes) = match holding.limited_by? {
        Limit::Cores => ("cores", "cores", node.cores_open_to(demand)?, holding.cores_per_job),
        _ => ("memory", "GiB", node.mem?, holding.mem_per_job),
    };
    let message = format!(
        "on `{}`, such jobs run out of {what} with {} of {} left idle: each takes {} of {} {unit}, and {} {unit} or \
         less would leave room for all",
        node.name,
        holding.stranded_gpus,
        counted(kinds().map(|kind| f64::from(kind.gpus)).sum(), "GPU"),
        amount(takes),
        amount(has),
        amount(libm::floor(has / most_jobs * 10.0) / 10.0),
    );
    Some(warning("stranded-gpus", message))
}
