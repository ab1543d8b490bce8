//! A destination's `nodes`: the kinds of machine behind it.

use super::{Card, Catalogue, Fields, Invalid, Read, Step};
use crate::data::Data;
use crate::prelude::*;

/// One kind of machine. A machine with several kinds of GPU has an entry for each, all with the same `hosts`.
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
}

impl Node {
    pub const KEYS: [&str; 17] = [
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
        "gpu_label",
        "gpu_resource",
        "max_walltime",
        "queue",
        "features",
        "hosts",
    ];

    pub fn read_all(data: &Data, catalogue: &Catalogue) -> Result<Vec<Self>, Invalid> {
        let items = data.as_list().ok_or_else(|| Invalid::expected("nodes", "a list of node types", data))?;
        super::within_limit(items.len(), "node types")?;
        let mut nodes: Vec<Self> = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let within = |invalid: Invalid| invalid.within(Step::Item(index));
            let node = Self::read(item, index, catalogue).map_err(within)?;
            if nodes.iter().any(|earlier| earlier.name == node.name) {
                return Err(within(Invalid::new(format!("two node types are named `{}`", node.name)).at("name")));
            }
            nodes.push(node);
        }
        Ok(nodes)
    }

    fn read(data: &Data, index: usize, catalogue: &Catalogue) -> Read<Self> {
        let fields = Fields::new(data, "nodes", &Self::KEYS)?;
        let gpus = fields.whole("gpus")?;
        let described = Self::KEYS.iter().find(|key| key.starts_with("gpu_") && fields.get(key).is_some());
        if let (None, Some(key)) = (gpus, described) {
            let invalid = Invalid::new(format!("the node has `{key}` but no `gpus`"));
            return Err(invalid.help(String::from("say how many cards it has")).within(Step::Key((*key).into())));
        }
        let card = Card::read(fields, catalogue)?;
        Ok(Self {
            name: fields.text("name")?.unwrap_or_else(|| format!("node{}", index + 1).into()),
            count: fields.whole("count")?.unwrap_or(1),
            cores: fields.number("cores")?,
            mem: fields.size("mem")?,
            gpus: gpus.unwrap_or(0),
            card: gpus.is_some_and(|gpus| gpus > 0).then_some(card),
            max_walltime: fields.seconds("max_walltime")?,
            queues: fields.texts("queue")?.unwrap_or_default(),
            features: fields.texts("features")?.unwrap_or_default(),
            hosts: fields.texts("hosts")?.unwrap_or_default(),
        })
    }

    /// Whether a job sent to `queues`, a name or Slurm's list with commas, can land here.
    pub fn is_in(&self, queues: &str) -> bool {
        self.queues.is_empty() || self.queues.iter().any(|own| queues.split(',').any(|queue| own == queue))
    }

    pub fn is_same_machine(&self, other: &Self) -> bool {
        !self.hosts.is_empty() && self.hosts == other.hosts
    }
}
