//! A destination's `nodes`: the kinds of machine behind it.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::card::Card;
use super::catalogue::Catalogue;
use super::demand::Demand;
use super::queue::QueueLimits;
use super::read::{Fields, Invalid, Read, Step};
use super::wording::{amount, counted, duration, listed};

/// One kind of machine. A machine with several kinds of GPU has an entry for each, and its cores, memory and the
/// rest stand in all of them: [`Node::is_same_machine`] tells which entries to count once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub name: Str,
    pub count: u32,
    /// Not limited when absent, as with `mem`.
    pub cores: Option<f64>,
    pub mem: Option<f64>,
    pub gpus: u32,
    /// Present when `gpus` is not 0.
    pub card: Option<Card>,
    /// Seconds.
    pub max_walltime: Option<u64>,
    /// The partitions that it is in. When empty, it is in the destination's.
    pub queues: Vec<Str>,
    /// Slurm's node features.
    pub features: Vec<Str>,
    /// Host names, or Slurm's ranges of them.
    pub hosts: Vec<Str>,
    /// Those of its partitions that allow less than the machine does.
    pub queue_limits: Vec<QueueLimits>,
    /// The first entry for the same machines, if this one only adds a kind of card to them.
    pub same_machines_as: Option<Str>,
}

impl Node {
    pub const KEYS: [&str; 20] = [
        "name",
        "count",
        "cores",
        "mem",
        "gpus",
        "gpu_model",
        "gpu_mem",
        "gpu_type",
        "gpu_compute",
        "gpu_vendor",
        "gpu_shares",
        "gpu_only_shares",
        "gpu_label",
        "gpu_resource",
        "max_walltime",
        "queue",
        "features",
        "hosts",
        "queue_limits",
        "same_machines_as",
    ];

    pub fn read_all(data: &Data, catalogue: &Catalogue) -> Result<Vec<Self>, Invalid> {
        let items = data.as_list().ok_or_else(|| Invalid::expected("nodes", "a list of node types", data))?;
        super::read::within_limit(items.len(), "node types")?;
        let mut nodes: Vec<Self> = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let within = |invalid: Invalid| invalid.within(Step::Item(index));
            let node = Self::read(item, &nodes, catalogue).map_err(within)?;
            if nodes.iter().any(|earlier| earlier.name == node.name) {
                return Err(within(Invalid::new(format!("two node types are named `{}`", node.name)).at("name")));
            }
            nodes.push(node);
        }
        Ok(nodes)
    }

    fn read(data: &Data, earlier: &[Self], catalogue: &Catalogue) -> Read<Self> {
        let fields = Fields::new(data, "nodes", &Self::KEYS)?;
        let gpus = fields.whole("gpus")?;
        let described = Self::KEYS.iter().find(|key| key.starts_with("gpu_") && fields.get(key).is_some());
        if let (None, Some(key)) = (gpus, described) {
            let invalid = Invalid::new(format!("the node has `{key}` but no `gpus`"));
            return Err(invalid.help(String::from("say how many cards it has")).within(Step::Key((*key).into())));
        }
        let card = Card::read(fields, catalogue)?;
        let (queues, limits) = (fields.texts("queue")?.unwrap_or_default(), fields.get("queue_limits"));
        let limits = limits.map(|data| QueueLimits::read_all(data, &queues).map_err(|it| it.at("queue_limits")));
        let node = Self {
            name: fields.text("name")?.unwrap_or_else(|| format!("node{}", earlier.len() + 1).into()),
            count: fields.whole("count")?.unwrap_or(1),
            cores: fields.number("cores")?,
            mem: fields.size("mem")?,
            gpus: gpus.unwrap_or(0),
            card: gpus.is_some_and(|gpus| gpus > 0).then_some(card),
            max_walltime: fields.seconds("max_walltime")?,
            queues,
            features: fields.texts("features")?.unwrap_or_default(),
            hosts: fields.texts("hosts")?.unwrap_or_default(),
            queue_limits: limits.transpose()?.unwrap_or_default(),
            same_machines_as: fields.text("same_machines_as")?,
        };
        if node.same_machines_as.is_some() {
            return node.on_earlier_machines(fields, earlier);
        }
        Ok(match earlier.iter().find(|other| other.is_same_machine(&node)) {
            Some(first) => Self {
                cores: node.cores.or(first.cores),
                mem: node.mem.or(first.mem),
                same_machines_as: Some(first.machine().clone()),
                ..node
            },
            None => node,
        })
    }

    /// Takes all but the name and the cards from the entry that `same_machines_as` names.
    fn on_earlier_machines(self, fields: Fields, earlier: &[Self]) -> Read<Self> {
        let named = self.machine();
        let Some(first) = earlier.iter().find(|other| other.name == *named) else {
            let help = did_you_mean(named, earlier.iter().map(|other| other.name.as_str()));
            return Err(Invalid::new(format!("no earlier node type is named `{named}`"))
                .help(help)
                .at("same_machines_as"));
        };
        let is_the_machines = |key: &str| match key {
            "count" => self.count != first.count,
            _ => !key.starts_with("gpu") && !matches!(key, "name" | "same_machines_as"),
        };
        if let Some(key) = Self::KEYS.iter().find(|key| is_the_machines(key) && fields.get(key).is_some()) {
            let invalid = Invalid::new(format!("these are the machines of `{named}`, so their `{key}` is given there"));
            return Err(invalid.help(format!("remove `{key}` here")).within(Step::Key((*key).into())));
        }
        let Self { name, gpus, card, .. } = self;
        Ok(Self { name, gpus, card, same_machines_as: Some(first.machine().clone()), ..first.clone() })
    }

    fn machine(&self) -> &Str {
        self.same_machines_as.as_ref().unwrap_or(&self.name)
    }

    /// Whether a job sent to `queues`, a name or Slurm's list with commas, can land here.
    pub fn is_in(&self, queues: &str) -> bool {
        self.queues.is_empty() || self.queues.iter().any(|own| queues.split(',').any(|queue| own == queue))
    }

    /// Entries with the same `hosts` are for the same machines too, unless they differ in size, as two slots may.
    pub fn is_same_machine(&self, other: &Self) -> bool {
        let agree = |own: Option<f64>, other: Option<f64>| own.zip(other).is_none_or(|(own, other)| own == other);
        let same_hosts = !self.hosts.is_empty() && self.hosts == other.hosts;
        self.machine() == other.machine()
            || (same_hosts && agree(self.cores, other.cores) && agree(self.mem, other.mem))
    }

    /// Those of its partitions that the job may be sent to.
    fn queues_for(&self, demand: &Demand) -> impl Iterator<Item = &Str> {
        let asked = |own: &&Str| demand.queue.as_ref().is_none_or(|asked| asked.split(',').any(|queue| *own == queue));
        self.queues.iter().filter(asked)
    }

    fn limits_of(&self, queue: &str) -> Option<&QueueLimits> {
        self.queue_limits.iter().find(|limits| limits.queue == queue)
    }

    /// The limit of that partition which the job is over: "1h".
    fn broken_limit(&self, queue: &str, demand: &Demand) -> Option<String> {
        let limits = self.limits_of(queue)?;
        (too_brief(limits.max_walltime, demand.walltime).map(duration))
            .or_else(|| short(limits.max_cores, demand.cores).map(|cores| counted(cores, "core")))
            .or_else(|| short(limits.max_mem, demand.mem).map(|mem| format!("{} GiB", amount(mem))))
    }

    /// Those of its partitions that the job may be sent to, and whose limits it is within.
    pub fn open_queues(&self, demand: &Demand) -> Vec<&Str> {
        self.queues_for(demand).filter(|queue| self.broken_limit(queue, demand).is_none()).collect()
    }

    /// As [`Node::is_in`], for a job that must also be within the partition's limits.
    pub fn is_open_in(&self, queues: &str, demand: &Demand) -> bool {
        queues.split(',').any(|queue| self.is_in(queue) && self.broken_limit(queue, demand).is_none())
    }

    /// Why each partition that the job may be sent to is closed to it, if each is.
    pub(super) fn queue_objection(&self, demand: &Demand) -> Option<String> {
        let limit = |queue: &Str| Some(format!("{} in queue `{queue}`", self.broken_limit(queue, demand)?));
        let limits: Vec<String> = self.queues_for(demand).map(limit).collect::<Option<_>>()?;
        (!limits.is_empty()).then(|| format!("allows only {}", listed(&limits)))
    }

    /// The cores of one machine that such jobs can have between them.
    pub(super) fn cores_open_to(&self, demand: &Demand) -> Option<f64> {
        let allowed = self.open_queues(demand).into_iter().map(|queue| self.limits_of(queue)?.max_cores);
        let allowed = allowed.sum::<Option<f64>>().filter(|cores| *cores > 0.0);
        self.cores.into_iter().chain(allowed).reduce(f64::min)
    }
}

/// What there is, if that is less than is needed.
pub(super) fn short(has: Option<f64>, needs: Option<f64>) -> Option<f64> {
    has.filter(|has| needs.is_some_and(|needs| needs > has + 1e-9))
}

pub(super) fn too_brief(longest: Option<u64>, walltime: Option<u64>) -> Option<u64> {
    longest.filter(|longest| walltime.is_some_and(|walltime| walltime > *longest))
}
