//! Puts one decision into a request. Whatever it leaves alone stays as it was submitted.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_engine::decide::Placement;
use allot_engine::render::{Settings, Submission, Target};
use allot_model::gpu::{Accelerator, Demand, NodeVerdict, distinct, round_up};

use super::cluster::{Cluster, Site};
use super::document;
use super::layout::{Holding, Layout};
use super::request::Request;
use super::tres::Item;

/// Slurm's mark for a job that says nothing about sharing its nodes.
const NOT_EXCLUSIVE: u64 = 0xfffe;

/// A decision's amounts in Slurm's units. Each is `None` where the rules set none.
pub struct Amounts {
    pub cores: Option<u64>,
    pub mem: Option<u64>,
    pub gpus: Option<f64>,
    pub minutes: Option<u64>,
}

impl Amounts {
    pub fn of(placement: &Placement, asked: &Holding) -> Self {
        // A cut is rounded down, so that it stays within its limit. 0 would be all of the memory, or no time limit.
        let whole = |amount: Option<f64>, asked: Option<u64>| {
            let amount = amount.filter(|amount| *amount > 0.0)?;
            let is_cut = asked.is_some_and(|asked| amount < asked as f64);
            Some(if is_cut { (amount + 1e-6) as u64 } else { round_up(amount) }.max(1))
        };
        Self {
            cores: whole(placement.cores.as_f64(), asked.cores),
            mem: whole(placement.mem.as_f64().map(|mem| mem * 1024.0), asked.mem),
            gpus: if let Data::Bool(flag) = placement.gpus {
                Some(u8::from(flag).into())
            } else {
                placement.gpus.as_f64()
            },
            minutes: whole(placement.allotment.walltime.map(|seconds| seconds as f64 / 60.0), asked.minutes),
        }
    }
}

/// A request with a decision in it.
pub struct Grant {
    pub request: Request,
    /// Where it may now run.
    pub site: Site,
    pub warnings: Vec<Warning>,
}

impl Grant {
    pub fn new(
        submitted: &Request,
        placement: &Placement,
        layout: Layout,
        cluster: &Cluster,
        site: &Site,
    ) -> Result<Self, String> {
        let asked = submitted.holding(layout, site);
        let amounts = Amounts::of(placement, &asked);
        let mut grant = Self { request: submitted.clone(), site: site.clone(), warnings: Vec::new() };
        let machine = placement.allotment.submission.as_deref().cloned().unwrap_or_default();
        let gpus = amounts.gpus.unwrap_or(0.0);
        let own = Accelerator::read(&document::accelerator(submitted)).unwrap_or_default();
        let need = &machine.demand.accelerator;
        let rules_choose_card = gpus > 0.0 && need.conditions() != own.conditions();
        let is_resized = amounts.cores.is_some_and(|cores| cores > asked.cores.unwrap_or(1))
            || amounts.mem > asked.mem
            || amounts.minutes > asked.minutes
            || gpus > asked.gpus.unwrap_or(0.0);

        if let Some(queue) = &placement.allotment.queue {
            grant.request.partition = Some(queue.to_string());
        } else if submitted.partition.is_none() && (is_resized || rules_choose_card) {
            grant.leave_default_partition(&machine.nodes, cluster);
        }
        if cluster.partition_of(&grant.request) == cluster.partition_of(submitted) {
            grant.request.partition = submitted.partition.clone();
        }
        let is_new = !machine.nodes.is_empty() && Some(gpus) != asked.gpus && (asked.gpus.is_none() || gpus < 1.0);
        if rules_choose_card || (gpus > 0.0 && is_new) {
            grant.choose_card(Submission { demand: Demand { gpus, ..machine.demand }, ..machine }, layout, cluster)?;
        } else if gpus == 0.0 && asked.gpus.is_some() {
            grant.request.replace_cards(None, site)?;
        } else {
            grant.count_gpus(gpus, layout)?;
        }
        let request = &mut grant.request;
        if let Some(cores) = amounts.cores.filter(|cores| *cores != request.holding(layout, site).cores.unwrap_or(1)) {
            request.set_cores(cores, layout, site)?;
        }
        let held = request.holding(layout, site);
        if let Some(mem) = amounts.mem.filter(|_| amounts.mem != held.mem) {
            request.set_memory(mem, held.cores_on_node, held.gpus.unwrap_or(0.0) as u64, site)?;
        }
        if let Some(minutes) = amounts.minutes.filter(|_| amounts.minutes != asked.minutes) {
            request.set_minutes(minutes);
        }
        match placement.allotment.exclusive {
            Some(true) => request.shared = Some(0),
            Some(false) if request.is_exclusive() => request.shared = Some(NOT_EXCLUSIVE),
            _ => {}
        }
        if (&request.partition, &request.exc_nodes) != (&submitted.partition, &submitted.exc_nodes) {
            grant.site = cluster.site(request);
        }
        Ok(grant)
    }

    /// A job that named no partition leaves the default one only if that cannot hold what the rules made of it.
    fn leave_default_partition(&mut self, nodes: &[NodeVerdict], cluster: &Cluster) {
        let holders = || nodes.iter().filter(|verdict| verdict.holding.is_some()).map(|verdict| &verdict.node);
        let default = cluster.partition_of(&self.request);
        if holders().next().is_some() && !holders().any(|node| default.is_some_and(|name| node.is_in(name))) {
            let queues = distinct(holders().flat_map(|node| &node.queues).map(Str::as_str)).join(",");
            self.request.partition = Some(queues).filter(|queues| !queues.is_empty());
        }
    }

    fn count_gpus(&mut self, gpus: f64, layout: Layout) -> Result<(), String> {
        let held = self.request.holding(layout, &self.site).gpus.unwrap_or(0.0);
        let has_share = self.request.cards().iter().any(Item::is_share);
        match if gpus < held { (gpus as u64).max(1) } else { round_up(gpus) } {
            _ if gpus == held => Ok(()),
            _ if has_share && gpus < held => {
                Err(format!("the rules give this job only {gpus} of a GPU; ask for fewer shares"))
            }
            count if count as f64 == held && !has_share => Ok(()),
            count => self.request.set_gpus(count, layout, &self.site),
        }
    }

    /// Asks for a card that qualifies, among the nodes of the job's partition.
    fn choose_card(&mut self, machine: Submission, layout: Layout, cluster: &Cluster) -> Result<(), String> {
        let Submission { mut demand, mut nodes, catalogue, .. } = machine;
        demand.queue = cluster.partition_of(&self.request).map(Str::from);
        if let Some(partition) = &demand.queue {
            let holders = nodes.iter().filter(|verdict| verdict.holding.is_some());
            let elsewhere = distinct(holders.flat_map(|it| &it.node.queues).map(Str::as_str)).join(",");
            nodes.retain(|verdict| verdict.node.is_in(partition));
            if !elsewhere.is_empty() && nodes.iter().all(|verdict| verdict.holding.is_none()) {
                let gpus = demand.describe_gpus();
                return Err(format!("the job needs {gpus}, which `{partition}` lacks; use --partition={elsewhere}"));
            }
        }
        let gpus = demand.gpus;
        let submission = Submission { demand, nodes, catalogue, ..Submission::default() };
        let rendered =
            submission.render(Target::Slurm, &Settings::default()).map_err(|why| format!("this job {why}"))?;
        let option = |name| rendered.data.get(name).and_then(Data::as_str);
        let item = Item::read(option("gres").unwrap_or("gpu"));
        if !item.is_share() {
            self.count_gpus(gpus, layout)?;
            self.request.set_gpu_type(item.kind.as_deref(), &self.site)?;
        } else if self.request.cards() != [item.clone()] {
            self.request.replace_cards(Some(item), &self.site)?;
        }
        let grouped = |features: &str| match features.contains('|') && !features.starts_with(['[', '(']) {
            true => format!("({features})"),
            false => features.into(),
        };
        let request = &mut self.request;
        request.features = match (request.features.take(), option("constraint")) {
            (Some(own), Some(added)) if own != added && !own.ends_with(&format!("&{}", grouped(added))) => {
                Some(format!("{}&{}", grouped(&own), grouped(added)))
            }
            (own, added) => own.or(added.map(String::from)),
        };
        request.exc_nodes = match (request.exc_nodes.take(), option("exclude")) {
            (Some(own), Some(added)) if !format!(",{own}").ends_with(&format!(",{added}")) => {
                Some(format!("{own},{added}"))
            }
            (own, added) => own.or(added.map(String::from)),
        };
        self.warnings = rendered.warnings;
        Ok(())
    }
}
