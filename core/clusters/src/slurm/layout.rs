//! The ways in which Slurm may spread a request over nodes, and what the job then holds.

use super::cluster::{Machine, Site};
use super::hosts;
use super::request::{Request, given};

/// Slurm's mark on a job that gave `--spread-job`.
const SPREAD_JOB: u64 = 1 << 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub nodes: u64,
    /// On the fullest node.
    pub tasks_on_node: u64,
    /// Whether one node has all that it can take, rather than an even share.
    pub is_crowded: bool,
}

/// What a job holds in one layout. An amount is `None` where the request says nothing of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Holding {
    pub tasks: u64,
    /// For each task.
    pub cores: Option<u64>,
    pub cores_on_node: u64,
    pub total_cores: u64,
    /// MiB on the fullest node.
    pub mem: Option<u64>,
    pub total_mem: Option<u64>,
    /// On the fullest node. A share of a card is a fraction.
    pub gpus: Option<f64>,
    pub total_gpus: f64,
    pub minutes: Option<u64>,
}

impl Request {
    /// The tasks that the job starts, where that does not follow from the nodes that it gets.
    fn fixed_tasks(&self) -> Option<u64> {
        let from_gpus = |gpus: u64| match given(self.ntasks_per_tres) {
            Some(each) => Some(gpus.saturating_mul(each)),
            None => Some(gpus.div_ceil(self.tres_per_task.gpus()?)),
        };
        // With `--ntasks-per-gpu`, sbatch may lower the count of tasks, and still ask for the cores of all.
        let by_cores = given(self.ntasks_per_tres).and(self.min_cpus).map(|cpus| cpus / self.cpus_of_task());
        self.tres_per_job.gpus().and_then(from_gpus).or(given(self.num_tasks).map(|own| own.max(by_cores.unwrap_or(0))))
    }

    fn fixed_tasks_on_node(&self) -> Option<u64> {
        given(self.ntasks_per_node).or_else(|| match given(self.ntasks_per_tres) {
            Some(each) => Some(self.gpus_on_each_node()?.saturating_mul(each)),
            None => Some(self.tres_per_node.gpus()?.div_ceil(self.tres_per_task.gpus()?)),
        })
    }

    fn gpus_on_each_node(&self) -> Option<u64> {
        let by_socket = self.tres_per_socket.gpus().map(|gpus| gpus.saturating_mul(self.sockets()));
        self.tres_per_node.gpus().max(by_socket)
    }

    pub fn sockets(&self) -> u64 {
        given(self.sockets_per_node).unwrap_or(1)
    }

    /// The GPUs that it asks for over the whole job, and leaves Slurm to share out.
    fn gpus_of_job(&self) -> Option<u64> {
        let by_tasks = || Some(given(self.num_tasks)?.div_ceil(given(self.ntasks_per_tres)?));
        self.tres_per_job.gpus().or_else(|| by_tasks().filter(|_| self.gpus_on_each_node().is_none()))
    }

    /// The fewest and the most nodes that Slurm may give it.
    pub fn node_range(&self, site: &Site) -> (u64, u64) {
        let named = self.req_nodes.as_deref().map(|list| hosts::expand(list).len() as u64);
        let by_gpus = self.gpus_of_job().zip(self.gpus_on_each_node());
        let by_tasks = self.fixed_tasks().zip(self.fixed_tasks_on_node());
        let needed = by_gpus.or(by_tasks).map(|(all, each)| all.div_ceil(each));
        let fewest = [self.min_nodes, named, needed].into_iter().flatten().fold(1, u64::max);
        let parts = [self.fixed_tasks(), self.gpus_of_job()].into_iter().flatten().min();
        let most = match given(self.max_nodes) {
            Some(most) => most.min(parts.unwrap_or(most)),
            None if self.is_spread() => parts.unwrap_or(1),
            None => needed.or(parts).or(self.min_cpus.map(|cpus| cpus / self.cpus_of_task())).unwrap_or(1),
        };
        let existing = site.machines.iter().fold(0, |sum: u64, machine| sum.saturating_add(machine.count));
        (fewest, most.min(existing).max(fewest))
    }

    pub fn is_spread(&self) -> bool {
        self.bitflags.is_some_and(|flags| flags & SPREAD_JOB != 0)
    }

    pub fn cpus_of_task(&self) -> u64 {
        given(self.cpus_per_task).unwrap_or(1)
    }

    /// Slurm keeps room for `--ntasks-per-node` on every node, even where `--ntasks` is less, so that counts as tasks.
    fn tasks(&self, nodes: u64) -> u64 {
        let by_nodes = self.fixed_tasks_on_node().unwrap_or(1).saturating_mul(nodes);
        self.fixed_tasks().unwrap_or(0).max(by_nodes)
    }

    pub fn even_layout(&self, nodes: u64) -> Layout {
        Layout { nodes, tasks_on_node: self.tasks(nodes).div_ceil(nodes), is_crowded: false }
    }

    /// Even shares, on the fewest nodes that can hold them.
    pub fn usual_layout(&self, site: &Site) -> Layout {
        let (fewest, most) = self.node_range(site);
        let fits = |nodes| self.hosts(self.even_layout(nodes), site).next().is_some();
        let too_few = if fits(fewest) || !fits(most) { fewest - 1 } else { last_true(fewest, most, |n| !fits(n)) };
        self.even_layout(too_few + 1)
    }

    /// The most that Slurm may put on one node.
    pub fn crowded_layout(&self, site: &Site) -> Layout {
        let usual = self.usual_layout(site);
        // Fewer nodes may do when they are not all alike.
        let most = self.fixed_tasks_on_node().unwrap_or(self.tasks(usual.nodes) - (self.node_range(site).0 - 1));
        let fits = |tasks_on_node| self.hosts(Layout { tasks_on_node, ..usual }, site).next().is_some();
        Layout { tasks_on_node: last_true(usual.tasks_on_node, most, fits), is_crowded: true, ..usual }
    }

    /// The nodes that have room for the fullest share of this layout.
    fn hosts<'a>(&self, layout: Layout, site: &'a Site) -> impl Iterator<Item = &'a Machine> {
        let gpus = self.gpus_on_node(Layout { is_crowded: false, ..layout }, site).unwrap_or(0);
        let cores = self.cores_on_node(layout, gpus);
        let (mem, kinds) = (self.mem_on_node(cores, gpus).unwrap_or(0), self.gpu_types());
        let has_room = move |it: &&Machine| it.cpus >= cores && it.mem >= mem && it.count_of("gpu", &kinds) >= gpus;
        site.machines.iter().filter(has_room)
    }

    /// The most of something on any node that the job may get.
    fn most_on_host(&self, layout: Layout, site: &Site, amount: &dyn Fn(&Machine) -> u64) -> u64 {
        let among_all = || site.machines.iter().map(amount).max();
        self.hosts(layout, site).map(amount).max().or_else(among_all).unwrap_or(0)
    }

    fn gpus_on_node(&self, layout: Layout, site: &Site) -> Option<u64> {
        let by_tasks = self.tres_per_task.gpus().map(|gpus| gpus.saturating_mul(layout.tasks_on_node));
        let kinds = self.gpu_types();
        let room = site.machines.iter().map(|machine| machine.count_of("gpu", &kinds)).max().unwrap_or(0);
        let is_open = layout.is_crowded && self.may_get_more_gpus();
        self.gpus_on_each_node().max(by_tasks).max(is_open.then_some(room)).or_else(|| {
            let all = self.gpus_of_job()?;
            let crowded = all.saturating_sub(self.node_range(site).0 - 1).min(room);
            Some(all.div_ceil(layout.nodes).max(if layout.is_crowded { crowded } else { 0 }))
        })
    }

    /// `--gpus-per-socket` sets only the least that a node gives. So does `--gpus-per-task` beside `--mincpus`,
    /// or a typed one beside `--cpus-per-gpu`, where Slurm 22.05 takes each core for a task.
    fn may_get_more_gpus(&self) -> bool {
        let has_spare_cores = !self.gpu_types().is_empty()
            && (self.tres_per_task.gpus().zip(self.cpus_per_tres.for_each_gpu()))
                .is_some_and(|(gpus, cpus)| gpus.saturating_mul(cpus) > self.cpus_of_task());
        let has_least_cores = self.tres_per_task.gpus().is_some() && self.pn_min_cpus > Some(self.cpus_of_task());
        self.tres_per_node.gpus().is_none()
            && (self.tres_per_socket.gpus().is_some() || has_spare_cores || has_least_cores)
    }

    /// The part of a card that its `shard` or `mps` come to.
    fn share_of_card(&self, site: &Site) -> Option<f64> {
        let share = self.cards().into_iter().find(|item| item.is_share())?;
        let in_card = |it: &Machine| given(it.count_of(&share.name, &[]).checked_div(it.count_of("gpu", &[])));
        Some(site.machines.iter().filter_map(in_card).min().map_or(1.0, |parts| share.count as f64 / parts as f64))
    }

    fn cores_on_node(&self, layout: Layout, gpus: u64) -> u64 {
        let by_gpus = self.cpus_per_tres.for_each_gpu().map(|cpus| cpus.saturating_mul(gpus));
        let by_job = self.min_cpus.map(|cpus| cpus.div_ceil(layout.nodes));
        let by_tasks = self.cpus_of_task().saturating_mul(layout.tasks_on_node);
        [by_gpus, by_job, self.pn_min_cpus].into_iter().flatten().fold(by_tasks, u64::max)
    }

    fn mem_on_node(&self, cores: u64, gpus: u64) -> Option<u64> {
        let by_gpus = self.mem_per_tres.for_each_gpu().map(|mem| mem.saturating_mul(gpus));
        self.min_mem_per_node.or(self.min_mem_per_cpu.map(|mem| mem.saturating_mul(cores))).max(by_gpus)
    }

    /// What it asks for in so many words.
    pub fn holding(&self, layout: Layout, site: &Site) -> Holding {
        self.count(layout, site, false)
    }

    /// What Slurm would give it, with the site's defaults, whole cores, and whole nodes for an exclusive job.
    pub fn real_holding(&self, layout: Layout, site: &Site) -> Holding {
        let request = site.completed(self);
        let mut holding = request.count(layout, site, true);
        let Some((mem, most)) = holding.mem.zip(site.defaults.most_mem_per_cpu) else { return holding };
        // For too much memory by the CPU, Slurm multiplies each task's cores by a whole number.
        let times = request.min_mem_per_cpu.map_or(1, |each| each.div_ceil(most));
        let multiplied = times.saturating_mul(self.cpus_of_task()).saturating_mul(layout.tasks_on_node);
        let needed = mem.div_ceil(most).max(if times > 1 { multiplied } else { 0 });
        if needed > holding.cores_on_node {
            holding.cores_on_node = needed.min(self.most_on_host(layout, site, &|machine| machine.cpus));
            holding.total_cores = holding.total_cores.max(holding.cores_on_node.saturating_mul(layout.nodes));
            holding.cores = Some(holding.total_cores.div_ceil(holding.tasks));
        }
        holding
    }

    fn count(&self, layout: Layout, site: &Site, is_real: bool) -> Holding {
        let is_whole = is_real && self.is_exclusive();
        let (nodes, tasks) = (layout.nodes, self.tasks(layout.nodes));
        let on_all_nodes = |amount: u64| amount.saturating_mul(nodes);
        let most_on_host = |amount: &dyn Fn(&Machine) -> u64| self.most_on_host(layout, site, amount);

        let mut gpus = self.gpus_on_node(layout, site);
        let by_tasks = self.tres_per_task.gpus().map(|gpus| gpus.saturating_mul(tasks));
        let mut total_gpus = self.gpus_of_job().max(by_tasks).max(self.gpus_on_each_node().and(gpus).map(on_all_nodes));

        let mut cores_on_node = self.cores_on_node(layout, gpus.unwrap_or(0));
        // With `--overcommit` a node may have more tasks than cores.
        if self.min_cpus.is_some() && self.min_cpus < self.num_tasks {
            let largest = site.machines.iter().map(|machine| machine.cpus).fold(self.cpus_of_task(), u64::max);
            cores_on_node = cores_on_node.min(largest.max(self.pn_min_cpus.unwrap_or(0)));
        }
        let by_gpus = self.cpus_per_tres.for_each_gpu().zip(total_gpus).map(|(cpus, gpus)| cpus.saturating_mul(gpus));
        let others = [by_gpus, self.pn_min_cpus.map(on_all_nodes), self.min_cpus];
        let mut total_cores = others.into_iter().flatten().fold(self.cpus_of_task().saturating_mul(tasks), u64::max);
        let names_cores = given(self.cpus_per_task).or(by_gpus).is_some() || total_cores > tasks;

        if is_whole {
            cores_on_node = cores_on_node.max(most_on_host(&|machine| machine.cpus));
            total_cores = on_all_nodes(cores_on_node);
            gpus = gpus.max(given(Some(most_on_host(&|machine| machine.count_of("gpu", &[])))));
            total_gpus = gpus.map(on_all_nodes);
        }
        // Memory by the CPU is also given for the spare threads of a node's last core, or of each task's.
        let threads = if is_real { most_on_host(&|machine| machine.threads).max(1) } else { 1 };
        let to_whole = |cpus: u64| (threads - cpus % threads) % threads;
        let spare = match given(self.ntasks_per_core) {
            Some(each) if each < threads && !is_whole => {
                to_whole(self.cpus_of_task()).saturating_mul(layout.tasks_on_node)
            }
            _ => 0,
        };
        let spare = spare.saturating_add(to_whole(cores_on_node.saturating_add(spare)));
        cores_on_node = cores_on_node.saturating_add(spare);
        let (mem, total_mem) = if self.wants_all_memory() {
            let mem = most_on_host(&|machine| machine.mem);
            (Some(mem), Some(on_all_nodes(mem)))
        } else {
            let total = self.mem_on_node(total_cores.saturating_add(on_all_nodes(spare)), total_gpus.unwrap_or(0));
            (self.mem_on_node(cores_on_node, gpus.unwrap_or(0)), total.max(self.min_mem_per_node.map(on_all_nodes)))
        };
        let share = self.share_of_card(site);
        Holding {
            tasks,
            cores: (names_cores || is_whole).then(|| total_cores.div_ceil(tasks)),
            cores_on_node,
            total_cores,
            mem,
            total_mem,
            gpus: gpus.map(|gpus| gpus as f64).or(share),
            total_gpus: total_gpus.map_or(share.unwrap_or(0.0) * nodes as f64, |gpus| gpus as f64),
            minutes: self.minutes(),
        }
    }
}

/// The last number from `low` to `high` that passes a test which holds up to some point. `low` is taken to pass.
pub fn last_true(mut low: u64, mut high: u64, test: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = high - (high - low) / 2;
        if test(middle) { low = middle } else { high = middle - 1 }
    }
    low
}
