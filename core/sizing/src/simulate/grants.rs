//! What each job gets: what the rules decide, or else what it asked for.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::{self, GIB};
use allot_engine::decide::{self, Placement, Verdict};
use allot_engine::render::{Settings, Target};
use allot_engine::rules::{Kind, RuleSet};
use allot_lang::script::host::PoolClaim;
use allot_model::gpu::{Accelerator, Demand, number};
use allot_model::job::{ClusterRequest, Input, Job, Request, Tool, User};

use super::cluster::{Cluster, millicores};
use super::shape::{Need, Shape};
use crate::history::{Arrival, Arrivals, Asker};

/// What Slurm plans with for a job that has no limit, in seconds.
const YEAR: u64 = 365 * 86_400;
/// So many kinds of job are remembered at once.
const MOST_REMEMBERED: usize = 50_000;
/// With more jobs than this, those whose input sizes are within 0.4% share one decision.
const MOST_EXACT_DECISIONS: usize = 50_000;

pub(super) struct Grant {
    pub need: Need,
    pub shape: Shape,
    /// The position of its queue in [`Grants::lines`].
    pub line: usize,
    pub claims: Vec<PoolClaim>,
}

impl Grant {
    pub fn planned_length(&self) -> u64 {
        self.need.demand.walltime.or(self.shape.longest).unwrap_or(YEAR).clamp(1, YEAR)
    }
}

/// Or why the job can never start.
pub(super) type Granted = Result<Rc<Grant>, Str>;

/// What, besides its request, the rules may tell one job from another by.
#[derive(Default)]
struct Minds {
    owner: bool,
    input: bool,
    clock: bool,
    request: bool,
}

pub(super) struct Grants<'a> {
    pub arrivals: &'a Arrivals,
    pub cluster: &'a Cluster,
    rules: Option<&'a RuleSet>,
    minds: Minds,
    known: OrderedMap<[u32; 14], Granted>,
    /// Each queue of each site, with its name in the report.
    pub lines: OrderedMap<(usize, Option<Str>), Str>,
    /// The kinds of machine in each line.
    pub kinds_of: Vec<Vec<usize>>,
    /// Whether a rule made a random draw.
    pub has_drawn: bool,
}

impl<'a> Grants<'a> {
    pub fn new(arrivals: &'a Arrivals, rules: Option<&'a RuleSet>, cluster: &'a Cluster) -> Self {
        let minds = rules.map_or_else(Minds::default, |rules| {
            let mention = |words: &[&str]| {
                rules.sources().0.iter().any(|file| words.iter().any(|word| file.text().contains(word)))
            };
            let owner = mention(&["user", "role", "account"]);
            Minds {
                owner,
                input: mention(&["input"]),
                clock: mention(&["datetime", "now", "import time"]),
                request: mention(&["request"]),
            }
        });
        let (known, lines, kinds_of) = Default::default();
        Self { arrivals, cluster, rules, minds, known, lines, kinds_of, has_drawn: false }
    }

    pub fn of(&mut self, job: &Arrival) -> Granted {
        let (minds, only_if) = (&self.minds, |is_minded: bool, part: u32| if is_minded { part } else { 0 });
        let dropped_bits = if self.arrivals.jobs.len() > MOST_EXACT_DECISIONS { 15 } else { 0 };
        let key = [
            only_if(self.rules.is_some(), job.tool),
            only_if(minds.owner, job.user),
            only_if(minds.owner, job.account),
            only_if(minds.input, job.input.to_bits() >> dropped_bits),
            only_if(minds.clock, job.submitted / 3600),
            job.limit.to_bits(),
            job.mem.to_bits(),
            job.cores.to_bits(),
            job.held_cores.to_bits(),
            job.gpus.to_bits(),
            job.nodes,
            job.queue,
            job.gpu_type,
            u32::from(job.has_shards) | u32::from(job.is_spread) << 1 | (job.asker as u32) << 2,
        ];
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let asked = self.as_submitted(job);
        let granted = match self.rules {
            Some(rules) => self.decided(rules, job, asked),
            None => self.grant(asked, None, Vec::new()),
        };
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(key, granted.clone());
        granted
    }

    /// The same, with another demand on each node.
    pub fn resized(&self, grant: &Grant, demand: Demand) -> Granted {
        let need = Need { demand, ..grant.need.clone() };
        Ok(Rc::new(Grant {
            shape: Shape::new(&need, self.cluster)?,
            need,
            line: grant.line,
            claims: grant.claims.clone(),
        }))
    }

    fn grant(&mut self, need: Need, destination: Option<&Str>, claims: Vec<PoolClaim>) -> Granted {
        let (shape, queue) = (Shape::new(&need, self.cluster)?, need.demand.queue.clone());
        let entry = self.lines.entry((need.site, queue.clone()));
        let line = entry.index();
        entry.or_insert_with(|| queue.clone().or(destination.cloned()).unwrap_or_else(|| "all".into()));
        if line == self.kinds_of.len() {
            let entries = self.cluster.sites[need.site].1.entries.iter();
            let own = entries.filter(|(node, ..)| queue.as_ref().is_none_or(|queue| node.is_in(queue)));
            self.kinds_of.push(own.map(|(_, kind, _)| *kind).collect());
        }
        Ok(Rc::new(Grant { need, shape, line, claims }))
    }

    fn as_submitted(&self, job: &Arrival) -> Need {
        let known = |amount: f32| (!amount.is_nan()).then(|| libm::round(f64::from(amount) * 65_536.0) / 65_536.0);
        let queue = self.arrivals.name(job.queue).cloned();
        let entries = self.cluster.sites[0].1.entries.iter();
        let entries = entries.filter(|(node, ..)| queue.as_ref().is_none_or(|queue| node.is_in(queue)));
        // One core more than was asked for is only the other thread of a pair.
        let is_whole =
            |(_, kind, _): &(_, usize, _)| self.cluster.kinds[*kind].cores == millicores(job.held_cores.into());
        let exclusive = job.held_cores > job.cores + 1.0 && entries.clone().any(is_whole);
        let shares = || entries.clone().filter_map(|(node, ..)| node.card.as_ref()).map(|card| card.shares).max();
        let demand = Demand {
            cores: known(if exclusive { job.cores } else { job.cores.max(job.held_cores) }),
            mem: known(job.mem),
            gpus: known(job.gpus).unwrap_or(0.0) / if job.has_shards { shares().unwrap_or(1).into() } else { 1.0 },
            accelerator: Accelerator {
                models: self.arrivals.name(job.gpu_type).map(|it| vec![it.clone()]),
                ..Accelerator::default()
            },
            walltime: known(job.limit).map(|limit| limit as u64),
            exclusive,
            queue: queue.clone(),
        };
        Need { site: 0, demand, nodes: job.nodes, is_spread: job.is_spread }
    }

    fn decided(&mut self, rules: &RuleSet, arrival: &Arrival, asked: Need) -> Granted {
        let is_request = arrival.asker == Asker::Submitter || (arrival.asker == Asker::Unknown && self.minds.request);
        let (mut job, tasks) = self.job(arrival, &asked, is_request);
        let options = decide::Options::default();
        let mut decision = rules.decide(&job, &options);
        if matches!(decision.verdict, Verdict::NeedsHost(_)) {
            let answers = rules.idle_answers(&job, &options);
            Rc::make_mut(&mut job).add_answers(&answers);
            decision = rules.decide(&job, &options);
        }
        let Some(placement) = decision.placement() else { return Err(decision.headline().into()) };
        let is_traced = !rules.entries(Kind::Pool).is_empty() || (!self.has_drawn && self.known.len() < 1000);
        let trace = if is_traced { rules.trace(&job, &options).1 } else { Default::default() };
        self.has_drawn |= trace.drew;
        let destination = &placement.destination;
        let site =
            self.cluster.site_of(destination).ok_or_else(|| format!("the nodes of `{destination}` are not known"))?;
        let (decided, in_params) = (placement.submission(&job).demand, slurm_options(placement, &job));
        let option = |name| in_params.get(name).and_then(Data::as_str);
        let is_in_site = |queue: &Str| self.cluster.sites[site].1.entries.iter().any(|(node, ..)| node.is_in(queue));
        let has_gpus = placement.gpus != Data::Null;
        let demand = Demand {
            cores: decided.cores.map(|cores| cores * tasks / f64::from(asked.nodes)).or(asked.demand.cores),
            mem: decided.mem.or(asked.demand.mem),
            gpus: if has_gpus { decided.gpus } else { asked.demand.gpus },
            accelerator: if has_gpus || is_request { decided.accelerator } else { asked.demand.accelerator },
            walltime: (decided.walltime.or_else(|| Some(quantity::seconds(option("time")?).ok()? as u64)))
                .or(asked.demand.walltime)
                .filter(|seconds| *seconds > 0),
            exclusive: placement.allotment.exclusive.unwrap_or(asked.demand.exclusive),
            queue: decided
                .queue
                .or(option("partition").map(Str::from))
                .or(asked.demand.queue.filter(|it| site == 0 || is_in_site(it))),
        };
        self.grant(Need { site, demand, ..asked }, Some(destination), trace.pools)
    }

    /// The job as the Slurm plug-in would put it to the rules, and the number of its tasks.
    fn job(&self, arrival: &Arrival, asked: &Need, is_request: bool) -> (Rc<Job>, f64) {
        let (demand, nodes, tool) = (&asked.demand, f64::from(asked.nodes), self.arrivals.tool(arrival));
        let total_cores = demand.cores.map(|cores| libm::round(cores * nodes * 1000.0) / 1000.0);
        // A history does not say how the cores were split into tasks.
        let tasks = total_cores
            .filter(|total| asked.is_spread || libm::fmod(*total, nodes) != 0.0 && nodes > 1.0)
            .unwrap_or(nodes);
        let amount = |amount: Option<f64>| amount.map_or(Data::Null, number);
        let text = |text: Option<&Str>| text.cloned().map_or(Data::Null, Data::Str);
        let (name, account) = (self.arrivals.name(arrival.user), self.arrivals.name(arrival.account));
        let cluster = ClusterRequest {
            nodes: number(nodes),
            tasks: number(tasks),
            exclusive: if demand.exclusive { Data::Bool(true) } else { Data::Null },
            partition: text(demand.queue.as_ref()),
            account: text(account),
            ..ClusterRequest::default()
        };
        let request = Request {
            cores: amount(total_cores.map(|total| total / tasks)),
            mem: amount(demand.mem),
            gpus: amount(Some(demand.gpus).filter(|gpus| *gpus > 0.0)),
            walltime: amount(demand.walltime.map(|seconds| seconds as f64)),
            accelerator: if demand.accelerator.is_choosy() { demand.accelerator.to_data() } else { Data::Null },
            cluster: Some(Box::new(cluster.clone())),
        };
        let email = name.cloned().unwrap_or_else(|| "user@example.org".into());
        let roles = if name.is_some() { account.into_iter().cloned().collect() } else { vec![email.clone()] };
        let params =
            [("partition", cluster.partition), ("account", cluster.account), ("comment", text(tool.comment.as_ref()))];
        let input = Input { size: (f64::from(arrival.input) * GIB) as i64, ..Input::default() };
        let job = Job {
            id: Some(1),
            tool: Tool { id: tool.id.clone(), ..Tool::default() },
            user: Some(User { id: Some(1), email, username: name.cloned(), roles, ..User::default() }),
            params: Data::map(params.into_iter().filter(|(_, value)| *value != Data::Null)),
            inputs: if arrival.input.is_nan() { Vec::new() } else { vec![input] },
            request: if is_request { request } else { Request::default() },
            now: Some(i64::from(arrival.submitted) * 1_000_000),
            ..Job::default()
        };
        (Rc::new(job), tasks)
    }
}

/// Rules from Galaxy name the partition and the time in a native specification, which only rendering reads.
fn slurm_options(placement: &Placement, job: &Job) -> Data {
    let has_params = placement.params.as_map().is_some_and(|params| !params.is_empty());
    let rendered = has_params
        .then(|| placement.render(job, Target::Slurm, &Settings { lossy: Some(true), ..Settings::default() }));
    rendered.and_then(Result::ok).map(|rendered| rendered.data).unwrap_or_default()
}
