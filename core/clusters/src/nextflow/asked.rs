//! What a task asks for, by its directives and its `clusterOptions` together.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::render::Executor;
use allot_model::gpu::number;
use allot_model::job::Request;

use super::groovy::{Gapped, Value};
use super::meaning::Meaning;
use super::options::Options;
use super::task::{Amount, Resource, Task};

#[derive(Clone, PartialEq)]
pub struct Asked {
    amounts: [Amount; 4],
    /// The model or vendor of the cards.
    card: Option<String>,
}

impl Asked {
    pub fn by(task: &Task, executor: Option<Executor>) -> Self {
        let options = cluster_options(task, executor);
        let mut amounts = [Amount::Unset; 4];
        for resource in Resource::ALL {
            let own = match options.amount(resource) {
                Amount::Unset if resource == Resource::Gpus => resource.amount(&task.value("accelerator")),
                Amount::Unset => resource.amount(&task.size(resource)),
                by_option => by_option,
            };
            amounts[resource as usize] = match (own, options.multiple(resource)) {
                (Amount::Unset, Some(times)) if resource == Resource::Cpus && times > 1.0 => Amount::Of(times),
                (Amount::Of(amount), Some(times)) => Amount::Of(amount * times),
                (Amount::Of(_), None) => Amount::Unread,
                _ => own,
            };
        }
        for resource in Resource::ALL.into_iter().filter(|resource| options.is_compound(*resource)) {
            amounts[resource as usize] = counted_by_slurm(task, &options, resource);
        }
        if let Some(found) = options.last(Meaning::MemoryPerCpu) {
            let cpus = amounts[Resource::Cpus as usize];
            let cpus = if cpus == Amount::Unset { Some(1.0) } else { cpus.known() };
            let each = options.gib(options.at(&found.value)).filter(|each| *each > 0.0);
            amounts[Resource::Memory as usize] =
                each.zip(cpus).map_or(Amount::Unread, |(each, cpus)| Amount::Of(each * cpus));
        }
        // On Kubernetes the type names a resource, such as `nvidia.com/gpu`.
        let kind = task.value("accelerator").get("type");
        let card = kind.as_text().and_then(|kind| kind.split(".com").next()).filter(|kind| !kind.contains(['.', ':']));
        Self { amounts, card: card.map(String::from) }
    }

    pub fn amount(&self, resource: Resource) -> Amount {
        self.amounts[resource as usize]
    }

    pub fn with(&self, resource: Resource, amount: Amount) -> Self {
        let mut changed = self.clone();
        changed.amounts[resource as usize] = amount;
        changed
    }

    pub fn request(&self) -> Request {
        let [cores, mem, walltime, gpus] = self.amounts.map(|amount| amount.known().map_or(Data::Null, number));
        let card = self.card.as_deref().unwrap_or("gpu");
        let accelerator = gpus.as_f64().map_or(Data::Null, |count| format!("{card}:{count}").as_str().into());
        Request { cores, mem, walltime, gpus, accelerator, ..Request::default() }
    }
}

/// The whole job's amount. Nextflow writes the directives first, and `clusterOptions` after them.
fn counted_by_slurm(task: &Task, options: &Options, resource: Resource) -> Amount {
    let cpus = match Resource::Cpus.amount(&task.size(Resource::Cpus)) {
        Amount::Unread if resource == Resource::Cpus => return Amount::Unread,
        cpus => cpus.known().unwrap_or(1.0),
    };
    let cards = options.last(Meaning::Amount(Resource::Gpus));
    let has_gap = cards.is_some_and(|cards| options.at(&cards.value).contains(Gapped::GAP));
    let held = crate::slurm::holding_of(&format!("-c {cpus} {}", options.text.text)).filter(|_| !has_gap);
    let Some(held) = held else { return Amount::Unread };
    match resource {
        Resource::Cpus => Amount::Of(held.total_cores as f64),
        Resource::Memory => {
            held.total_mem.filter(|mem| *mem > 0).map_or(Amount::Unread, |mem| Amount::Of(mem as f64 / 1024.0))
        }
        _ if held.total_gpus == 0.0 => Resource::Gpus.amount(&task.value("accelerator")),
        _ => Amount::Of(held.total_gpus),
    }
}

/// The executors that hand `clusterOptions` to a scheduler, and ignore `accelerator`.
pub fn is_grid(executor: Option<Executor>) -> bool {
    use Executor::{Condor, Lsf, Pbs, Pbspro, Sge, Slurm};
    matches!(executor, Some(Slurm | Condor | Pbs | Pbspro | Lsf | Sge))
}

pub fn cluster_options(task: &Task, executor: Option<Executor>) -> Options {
    let value = if is_grid(executor) { task.value("clusterOptions") } else { Value::Null };
    Options::new(&value, task.setting("clusterOptions").and_then(|setting| setting.code.clone()), executor)
}
