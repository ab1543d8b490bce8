//! What the controller knows besides the request: its nodes, and what it gives a job that does not say.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::distinct;
use hashbrown::HashSet;

use super::hosts;
use super::request::{Request, UNLIMITED_MINUTES, given};
use super::tres::{Item, Tres};

/// Some nodes that are alike.
#[derive(Clone, Debug)]
pub struct Machine {
    pub count: u64,
    pub cpus: u64,
    /// The CPUs of one core, which a job gets together.
    pub threads: u64,
    /// MiB.
    pub mem: u64,
    pub cards: Vec<Item>,
}

impl Machine {
    /// Stands for nodes that `slurm.conf` does not list. It is larger than any real one, so every limit applies to it.
    fn unknown() -> Self {
        Self { count: u32::MAX.into(), cpus: 1 << 15, threads: 1, mem: 1 << 30, cards: vec![Item::gpu(None, 1 << 10)] }
    }

    pub fn count_of(&self, name: &str, kinds: &[String]) -> u64 {
        let is_wanted = |item: &&Item| kinds.is_empty() || item.kind.as_ref().is_none_or(|kind| kinds.contains(kind));
        let items = self.cards.iter().filter(|item| item.name == name).filter(is_wanted);
        items.fold(0, |sum, item| sum.saturating_add(item.count))
    }
}

/// One line of `slurm.conf`, with its keys in lower case.
#[derive(Clone, Default)]
struct Line(Vec<(String, String)>);

impl Line {
    fn read(text: &str) -> Self {
        let pairs = text.split_whitespace().filter_map(|word| word.split_once('='));
        Self(pairs.map(|(key, value)| (key.to_ascii_lowercase(), value.trim_matches('"').into())).collect())
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.0.iter().rev().find(|(name, _)| name == key).map(|(_, value)| &**value)
    }

    fn number(&self, key: &str) -> Option<u64> {
        given(self.text(key)?.parse().ok())
    }

    fn machine(&self, count: u64) -> Machine {
        let sockets = self.number("socketsperboard").or(self.number("sockets"));
        let factors = [self.number("boards"), sockets, self.number("corespersocket")];
        let cores = factors.into_iter().flatten().fold(1, u64::saturating_mul);
        let threads = self.number("threadspercore").unwrap_or(1);
        let cpus = self.number("cpus").or(self.number("procs")).unwrap_or(cores.saturating_mul(threads));
        Machine {
            count,
            cpus,
            // A site may count each core as one CPU.
            threads: if cpus == cores { 1 } else { threads },
            mem: self.number("realmemory").unwrap_or(1).saturating_sub(self.number("memspeclimit").unwrap_or(0)),
            cards: Tres(self.text("gres").unwrap_or_default().replace(":no_consume", "")).cards(),
        }
    }
}

#[derive(Default)]
pub struct Cluster {
    /// Each partition's name and its fields, as the plug-in saw them.
    partitions: Vec<(Str, Data)>,
    settings: Line,
    node_lines: Vec<Line>,
    partition_lines: Vec<Line>,
    /// What stands before `gpu` in a list of resources.
    pub gres_prefix: &'static str,
}

impl Cluster {
    /// `version` is what `slurmctld -V` prints, and `config` the text of `slurm.conf`.
    pub fn new(version: &str, config: &str, partitions: &Data) -> Self {
        let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u32>().ok());
        let is_old = numbers.next().zip(numbers.next()).is_some_and(|release| release < (23, 11));
        let mut cluster = Self {
            partitions: partitions.as_map().unwrap_or_default().to_vec(),
            gres_prefix: if is_old { "gres:" } else { "gres/" },
            ..Self::default()
        };
        let lines = config.lines().map(|line| line.split('#').next().unwrap_or_default().trim_end());
        let (mut for_nodes, mut for_partitions) = (Line::default(), Line::default());
        for line in lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ").lines().map(Line::read) {
            let Some((key, name)) = line.0.first() else { continue };
            let (defaults, lines) = match &**key {
                "nodename" => (&mut for_nodes, &mut cluster.node_lines),
                "partitionname" => (&mut for_partitions, &mut cluster.partition_lines),
                _ => {
                    cluster.settings.0.extend(line.0);
                    continue;
                }
            };
            let whole = Line([&defaults.0[..], &line.0].concat());
            if name.eq_ignore_ascii_case("default") { *defaults = whole } else { lines.push(whole) }
        }
        cluster
    }

    /// The partitions that the job may run in, with commas between them.
    pub fn partition_of<'a>(&'a self, request: &'a Request) -> Option<&'a str> {
        let default = || self.partitions.iter().find(|(_, fields)| number(fields, "flag_default").is_some());
        request.partition.as_deref().or_else(|| default().map(|(name, _)| name.as_str()))
    }

    fn partitions_of<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = &'a (Str, Data)> {
        let names = self.partition_of(request).unwrap_or_default();
        distinct(names.split(','))
            .into_iter()
            .filter_map(|asked| self.partitions.iter().find(|(name, _)| name == asked))
    }

    /// Where the job may run.
    pub fn site(&self, request: &Request) -> Site {
        let lists = self.partitions_of(request).filter_map(|(_, fields)| fields.get("nodes")?.as_str());
        let mut names: HashSet<String, foldhash::fast::FixedState> = lists.flat_map(hosts::expand).collect();
        for name in hosts::expand(request.exc_nodes.as_deref().unwrap_or_default()) {
            names.remove(&name);
        }
        let mut machines = Vec::new();
        for line in &self.node_lines {
            let own = hosts::expand(line.text("nodename").unwrap_or_default());
            let count = own.iter().filter(|name| names.remove(*name)).count();
            machines.extend((count > 0).then(|| line.machine(count as u64)));
        }
        let is_known = names.is_empty() && !machines.is_empty();
        machines.extend((!is_known).then(Machine::unknown));
        let mut each: Vec<Defaults> =
            self.partitions_of(request).map(|(name, fields)| self.defaults(name, fields)).collect();
        let minutes = each.iter().filter_map(|defaults| defaults.minutes).max();
        // Once Slurm has tried a partition with `DefMemPerGPU`, one without it gives all of a node's memory.
        if request.has_gpus()
            && each.iter().any(|defaults| defaults.mem_per_gpu.is_some())
            && let Some(&without) = each.iter().find(|defaults| defaults.mem_per_gpu.is_none())
        {
            each.push(Defaults { mem_per_cpu: None, mem_per_node: Some(0), ..without });
        }
        let mut each = distinct(each.into_iter().map(|defaults| Defaults { minutes, ..defaults })).into_iter();
        let defaults = each.next().unwrap_or_default();
        Site { machines, is_known, defaults, other_defaults: each.collect(), gres_prefix: self.gres_prefix }
    }

    fn defaults(&self, name: &str, fields: &Data) -> Defaults {
        let line = self.partition_lines.iter().find(|line| line.text("partitionname") == Some(name));
        let setting = |key| line.and_then(|line| line.number(key)).or(self.settings.number(key));
        let own = (number(fields, "def_mem_per_cpu"), number(fields, "def_mem_per_node"));
        let global = (self.settings.number("defmempercpu"), self.settings.number("defmempernode"));
        let (mem_per_cpu, mem_per_node) = if own == (None, None) { global } else { own };
        Defaults {
            mem_per_cpu,
            // With no default, a job gets all of its node's memory.
            mem_per_node: mem_per_node.or((!self.node_lines.is_empty()).then_some(0)),
            mem_per_gpu: setting("defmempergpu"),
            cpus_per_gpu: setting("defcpupergpu"),
            most_mem_per_cpu: number(fields, "max_mem_per_cpu").or(self.settings.number("maxmempercpu")),
            minutes: Some(number(fields, "default_time").or(number(fields, "max_time")).unwrap_or(UNLIMITED_MINUTES)),
        }
    }
}

/// A partition's field, unless it is 0 or one of Slurm's marks for "none" and "unlimited".
fn number(fields: &Data, key: &str) -> Option<u64> {
    given(fields.get(key)?.as_f64().map(|number| number as u64)).filter(|number| *number < u64::from(u32::MAX - 1))
}

/// What Slurm gives a job that does not say. Memory is in MiB.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Defaults {
    mem_per_cpu: Option<u64>,
    mem_per_node: Option<u64>,
    mem_per_gpu: Option<u64>,
    cpus_per_gpu: Option<u64>,
    /// Slurm adds cores to a job that asks for more than this.
    pub most_mem_per_cpu: Option<u64>,
    /// `None` where the partition is not known.
    minutes: Option<u64>,
}

/// The part of the cluster that one job may run in.
#[derive(Clone)]
pub struct Site {
    pub machines: Vec<Machine>,
    /// Whether `slurm.conf` lists all of its nodes.
    pub is_known: bool,
    /// Those of the first partition that the job lists, and what it could get in the others.
    pub defaults: Defaults,
    pub other_defaults: Vec<Defaults>,
    pub gres_prefix: &'static str,
}

impl Site {
    /// The request, with what Slurm would fill in written out.
    pub fn completed(&self, request: &Request) -> Request {
        let (mut request, defaults) = (request.clone(), self.defaults);
        let Some(minutes) = defaults.minutes else { return request };
        request.time_limit.get_or_insert(minutes);
        let has_gpus = request.has_gpus();
        let for_each_gpu = |amount: Option<u64>| amount.filter(|_| has_gpus).map(|amount| [Item::gpu(None, amount)]);
        if let Some(cpus) = for_each_gpu(defaults.cpus_per_gpu)
            && given(request.cpus_per_task).or(request.cpus_per_tres.for_each_gpu()).is_none()
        {
            request.cpus_per_tres.set_cards(&cpus, self.gres_prefix);
        }
        if request.min_mem_per_node.or(request.min_mem_per_cpu).or(request.mem_per_tres.for_each_gpu()).is_none() {
            match (for_each_gpu(defaults.mem_per_gpu), defaults.mem_per_cpu) {
                (Some(mem), _) => request.mem_per_tres.set_cards(&mem, self.gres_prefix),
                (None, Some(mem)) => request.min_mem_per_cpu = Some(mem),
                (None, None) => request.min_mem_per_node = defaults.mem_per_node,
            }
        }
        request
    }
}
