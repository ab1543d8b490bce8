//! Holds a request to the rules, however Slurm would go on to lay it out and fill it in.
//!
//! The rules decide on the usual layout. They are then asked about the fullest node and the widest spread that the
//! result allows, and about the amounts that Slurm adds. The request is narrowed only where they object.

use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options, Placement, Verdict};
use allot_engine::rules::RuleSet;
use allot_model::gpu::{amount, counted, duration, listed};
use allot_model::job::Job;

use super::cluster::{Cluster, Site};
use super::document::{self, Submitter, View};
use super::grant::{Amounts, Grant};
use super::layout::{Holding, Layout, last_true};
use super::request::{Request, given};

pub struct Review<'a> {
    rules: &'a RuleSet,
    options: &'a Options,
    cluster: &'a Cluster,
    submitter: &'a Submitter,
    request: &'a Request,
    site: Site,
}

impl<'a> Review<'a> {
    pub fn new(
        rules: &'a RuleSet,
        options: &'a Options,
        cluster: &'a Cluster,
        submitter: &'a Submitter,
        request: &'a Request,
    ) -> Self {
        Self { rules, options, cluster, submitter, request, site: cluster.site(request) }
    }

    fn view(&self, layout: Layout) -> View<'a> {
        let (request, site) = (self.request, &self.site);
        let partition = self.cluster.partition_of(request);
        View { layout, partition, asked: request.holding(layout, site), held: request.real_holding(layout, site) }
    }

    fn job_of(&self, view: View) -> Rc<Job> {
        Rc::new(document::job(self.request, self.submitter, view))
    }

    /// The job that the rules decide on.
    pub fn job(&self) -> Rc<Job> {
        self.job_of(self.view(self.request.usual_layout(&self.site)))
    }

    pub fn decide(&self) -> Decision {
        let job = self.job();
        let decision = self.rules.decide(&job, self.options);
        if !matches!(decision.verdict, Verdict::NoDestination(_)) || !self.may_fit_unlike_any_node_type() {
            return decision;
        }
        Some(self.rules.decide_limits(&job, self.options, None))
            .filter(|it| it.placement().is_some())
            .unwrap_or(decision)
    }

    /// Whether Slurm can place it though no entry of `nodes` holds the amounts that stand for it.
    fn may_fit_unlike_any_node_type(&self) -> bool {
        let (request, (fewest, most)) = (self.request, self.request.node_range(&self.site));
        let is_mixed = |machine: &super::cluster::Machine| machine.cards.iter().filter(|it| !it.is_share()).count() > 1;
        let may_mix_cards = match request.gpu_types().len() {
            0 => request.holding(request.usual_layout(&self.site), &self.site).gpus > Some(1.0),
            types => types > 1,
        };
        request.wants_all_memory()
            || given(request.time_min).is_some()
            || (fewest < most && !self.site.is_known)
            || (may_mix_cards && self.site.machines.iter().any(is_mixed))
    }

    /// The request that Slurm should get, or why it should get none.
    pub fn grant(&self, decision: &Decision) -> Result<Grant, String> {
        let placed = placement(decision)?;
        let usual = self.request.usual_layout(&self.site);
        let mut grant = self.settle(self.view(usual), placed)?;
        let most = self.request.node_range(&self.site).1;
        if grant.request.node_range(&grant.site).1 > most {
            grant.request.set_nodes(usual.nodes, most);
        }
        self.limit_crowding(&mut grant, usual, placed)?;
        self.limit_spread(&mut grant, usual, placed);
        self.check_partitions(&grant, usual, placed)?;
        self.limit_other_defaults(&mut grant, usual, placed)?;
        // Slurm would spread it over more nodes than it has GPUs left, and then start no step.
        let (fewest, most_now) = grant.request.node_range(&grant.site);
        if most_now < most && grant.request.is_spread() {
            grant.request.set_nodes(fewest, most_now);
        }
        Ok(grant)
    }

    /// What the rules allow such a job at the place that they chose, whatever the size of the nodes there.
    fn ask_limits(&self, view: View, placed: &Placement) -> Decision {
        let job = self.job_of(view);
        let own = placed.candidates.iter().find(|id| **id == placed.destination).map(core::slice::from_ref);
        let decision = self.rules.decide_limits(&job, self.options, Some(own.unwrap_or(&placed.candidates)));
        if !matches!(decision.verdict, Verdict::NoDestination(_)) {
            return decision;
        }
        // To Slurm, destinations with one queue are one place.
        let other = self.rules.decide_limits(&job, self.options, None);
        if other.placement().is_some_and(|it| it.allotment.queue == placed.allotment.queue) { other } else { decision }
    }

    fn settle(&self, view: View, placed: &Placement) -> Result<Grant, String> {
        let mut grant = Grant::new(self.request, placed, view.layout, self.cluster, &self.site)?;
        self.limit_additions(&mut grant, view, placed)?;
        Ok(grant)
    }

    /// Holds to the rules what Slurm gives unasked: default memory, time and cores, and the rest of an exclusive node.
    fn limit_additions(&self, grant: &mut Grant, view: View, placed: &Placement) -> Result<(), String> {
        let (request, site, layout) = (&mut grant.request, &grant.site, view.layout);
        let (plain, mut real) = (request.holding(layout, site), request.real_holding(layout, site));
        if request.is_exclusive() && self.rules_give_whole_nodes(view, placed) {
            (real.cores, real.gpus) = (plain.cores, plain.gpus);
        }
        let added = Holding {
            cores: real.cores.filter(|_| real.cores != plain.cores),
            mem: real.mem.filter(|_| real.mem != plain.mem),
            gpus: real.gpus.filter(|_| real.gpus != plain.gpus),
            minutes: real.minutes.filter(|_| real.minutes != plain.minutes),
            ..view.asked
        };
        let Some(additions) = describe(&added, site) else { return Ok(()) };
        let asked = Holding {
            cores: added.cores.or(view.asked.cores),
            mem: added.mem.or(view.asked.mem),
            gpus: added.gpus.or(view.asked.gpus),
            minutes: added.minutes.or(view.asked.minutes),
            ..view.asked
        };
        let instead = match request.is_exclusive() {
            true => "leave out --exclusive, or say what the job needs",
            false => "say what the job needs with --mem, --time and --cpus-per-task",
        };
        let decision = self.ask_limits(View { asked, ..view }, placed);
        let limits =
            placement(&decision).map_err(|why| format!("{why}\nSlurm would give it {additions}; {instead}"))?;
        let allowed = Amounts::of(limits, &asked);
        let cut = |allowed: Option<u64>, added: Option<u64>| allowed.filter(|_| allowed < added);

        if let Some(minutes) = cut(allowed.minutes, added.minutes) {
            request.set_minutes(minutes);
        }
        let (completed, cores) = (site.completed(request), cut(allowed.cores, added.cores));
        if let Some(cores) = cut(cores, completed.holding(layout, site).cores) {
            request.cpus_per_tres = completed.cpus_per_tres;
            request.set_cores(cores, layout, site)?;
        }
        let real = request.real_holding(layout, site);
        if let Some(mem) = cut(cut(allowed.mem, added.mem), real.mem) {
            (request.min_mem_per_cpu, request.mem_per_tres) = (completed.min_mem_per_cpu, completed.mem_per_tres);
            request.set_memory(mem, real.cores_on_node, real.gpus.unwrap_or(0.0) as u64, site)?;
        }
        let cores = cut(cores, request.real_holding(layout, site).cores);
        let gpus = allowed.gpus.filter(|_| allowed.gpus < added.gpus);
        match (cores, site.defaults.most_mem_per_cpu) {
            (None, _) if gpus.is_none() => Ok(()),
            (Some(cores), Some(most)) if !request.is_exclusive() => Err(format!(
                "Slurm adds a core for each {most} MiB, and the rules give each task {}; use --mem-per-cpu={most}M",
                counted(cores as f64, "core")
            )),
            _ => {
                let options =
                    [cores.map(|it| format!("--cpus-per-task={it}")), gpus.map(|it| format!("--gres=gpu:{it}"))];
                let options = listed(&options.into_iter().flatten().collect::<Vec<_>>());
                Err(format!("--exclusive would take more than the rules give this job; use {options} in its place"))
            }
        }
    }

    /// A job that lists several partitions gets the defaults of the one that it runs in.
    fn limit_other_defaults(&self, grant: &mut Grant, usual: Layout, placed: &Placement) -> Result<(), String> {
        let first = grant.site.clone();
        for &defaults in &first.other_defaults {
            grant.site.defaults = defaults;
            if grant.request.real_holding(usual, &grant.site) != grant.request.real_holding(usual, &first) {
                let review = Review { site: Site { defaults, ..self.site.clone() }, ..*self };
                review.limit_additions(grant, review.view(usual), placed)?;
                review.limit_crowding(grant, usual, placed)?;
                review.limit_spread(grant, usual, placed);
            }
        }
        grant.site = first;
        Ok(())
    }

    /// Whether the rules make the job exclusive of their own accord.
    fn rules_give_whole_nodes(&self, view: View, placed: &Placement) -> bool {
        let shared = Request { shared: None, ..self.request.clone() };
        let review = Review { request: &shared, site: self.site.clone(), ..*self };
        let decide = || review.ask_limits(view, placed);
        !self.request.is_exclusive() || decide().placement().is_some_and(|it| it.allotment.exclusive == Some(true))
    }

    /// What the rules would grant if Slurm laid the job out so.
    fn grant_in(&self, view: View, placed: &Placement) -> Result<Grant, String> {
        let decision = self.ask_limits(view, placed);
        let other = placement(&decision)?;
        if other.allotment.queue != placed.allotment.queue {
            return Err("the rules would send it to another partition".into());
        }
        let grant = self.settle(view, other)?;
        let (held, most) = (grant.request.holding(view.layout, &grant.site).gpus, Amounts::of(other, &view.asked).gpus);
        match held > most.map(libm::ceil) {
            true => Err("its options for GPUs cannot hold it to the rules".into()),
            false => Ok(grant),
        }
    }

    fn allows(&self, request: &Request, site: &Site, view: View, placed: &Placement) -> bool {
        self.grant_in(view, placed).is_ok_and(|most| {
            let (held, most) = (request.real_holding(view.layout, site), most.request.real_holding(view.layout, site));
            held.cores.unwrap_or(1) <= most.cores.unwrap_or(1)
                && held.mem <= most.mem
                && held.gpus <= most.gpus
                && held.minutes <= most.minutes
        })
    }

    fn limit_crowding(&self, grant: &mut Grant, usual: Layout, placed: &Placement) -> Result<(), String> {
        let site = &grant.site;
        let is_allowed = |request: &Request| {
            let crowded = request.crowded_layout(site);
            let is_usual =
                crowded.nodes == usual.nodes && request.holding(crowded, site) == request.holding(usual, site);
            is_usual || self.allows(request, site, self.view(crowded), placed)
        };
        if is_allowed(&grant.request) {
            return Ok(());
        }
        let smaller = || {
            let mut request = self.grant_in(self.view(grant.request.crowded_layout(site)), placed).ok()?.request;
            // Only its sizes are for that layout.
            (request.partition, request.features) = (grant.request.partition.clone(), grant.request.features.clone());
            request.exc_nodes = grant.request.exc_nodes.clone();
            Some(request).filter(|it| it.gpu_types() == grant.request.gpu_types() && is_allowed(it))
        };
        let even = grant.request.evened_out(usual, site).into_iter().find(is_allowed);
        grant.request = even.or_else(smaller).ok_or(
            "Slurm could put more of this job on one node than the rules allow; say how it is spread with --nodes, \
             --ntasks-per-node and --gpus-per-node",
        )?;
        Ok(())
    }

    fn limit_spread(&self, grant: &mut Grant, usual: Layout, placed: &Placement) {
        let (request, site) = (&grant.request, &grant.site);
        let (fewest, most) = request.node_range(site);
        let is_allowed =
            |nodes| nodes == usual.nodes || self.allows(request, site, self.view(request.even_layout(nodes)), placed);
        if !is_allowed(most) {
            let most = last_true(usual.nodes.clamp(fewest, most), most, is_allowed);
            grant.request.set_nodes(fewest, most);
        }
    }

    /// A rule about one partition also holds for a job that lists it among others.
    fn check_partitions(&self, grant: &Grant, usual: Layout, placed: &Placement) -> Result<(), String> {
        let list =
            self.request.partition.as_deref().filter(|list| list.contains(',') && placed.allotment.queue.is_none());
        let is_allowed = |name: &&str| {
            self.allows(&grant.request, &grant.site, View { partition: Some(name), ..self.view(usual) }, placed)
        };
        match list.and_then(|list| list.split(',').find(|name| !is_allowed(name))) {
            Some(name) => Err(format!("the rules treat this job otherwise in `{name}`; give --partition one name")),
            None => Ok(()),
        }
    }
}

fn placement(decision: &Decision) -> Result<&Placement, String> {
    decision.placement().ok_or_else(|| decision.reason().map(|reason| reason.message.clone()).unwrap_or_default())
}

/// The amounts that are set, if any is.
fn describe(holding: &Holding, site: &Site) -> Option<String> {
    let all = || String::from("all of a node's memory");
    let is_all = |mem: u64| !site.is_known && site.machines.iter().any(|machine| machine.mem == mem);
    let parts = [
        holding.cores.map(|cores| format!("{} a task", counted(cores as f64, "core"))),
        holding.mem.map(|mem| if is_all(mem) { all() } else { format!("{} GiB a node", amount(mem as f64 / 1024.0)) }),
        holding.gpus.map(|gpus| format!("{} a node", counted(gpus, "GPU"))),
        holding.minutes.map(|minutes| format!("a time limit of {}", duration(minutes.saturating_mul(60)))),
    ];
    Some(listed(&parts.into_iter().flatten().collect::<Vec<_>>())).filter(|text| !text.is_empty())
}
