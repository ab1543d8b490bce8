//! Groups like machines into node types, and names them.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Invalid, Node, number, within_limit};

use super::listing::{Cards, Listing, Machine};
use super::{partitions, slurm};

impl Listing<'_> {
    pub fn node_types(&mut self) -> Result<Data, Invalid> {
        let mut kinds: Vec<Machine> = Vec::new();
        for machine in core::mem::take(&mut self.machines) {
            match kinds.iter_mut().find(|kind| kind.is_like(&machine)) {
                Some(kind) => {
                    kind.hosts.extend(machine.hosts);
                    kind.count = kind.count.saturating_add(machine.count);
                    kind.mem = kind.mem.zip(machine.mem).map(|(own, other)| own.min(other));
                }
                None => kinds.push(machine),
            }
            within_limit(kinds.len(), "kinds of machine")?;
        }
        let (mut names, mut nodes) = (Vec::new(), Vec::new());
        for kind in &kinds {
            let cards = kind.cards.iter().map(Some).chain(kind.cards.is_empty().then_some(None));
            let first = names.len();
            for cards in cards {
                let stem = self.name_for(kind, cards);
                let numbered = (2..).map(|number| format!("{stem}-{number}"));
                let name =
                    [stem.clone()].into_iter().chain(numbered).find(|name| !names.contains(name)).unwrap_or_default();
                nodes.push(entry(&name, kind, cards, names.get(first)));
                names.push(name);
            }
        }
        let nodes = Data::list(nodes);
        self.warn_of_gaps(&Node::read_all(&nodes, self.catalogue)?);
        Ok(nodes)
    }

    /// What the hosts' names share, and the card where that is not enough.
    fn name_for(&self, kind: &Machine, cards: Option<&Cards>) -> String {
        let first = kind.hosts.first().map_or("", Str::as_str);
        let is_shared =
            |end: &usize| first.get(..*end).is_some_and(|stem| kind.hosts.iter().all(|host| host.starts_with(stem)));
        let shared = &first[..(0..=first.len()).rev().find(is_shared).unwrap_or(0)];
        let stem = match kind.count {
            1 => shared,
            _ => shared.split('[').next().unwrap_or_default().trim_end_matches(|c: char| !c.is_alphabetic()),
        };
        let card = cards.filter(|_| stem.is_empty() || kind.cards.len() > 1).map(|cards| {
            let name = self.catalogue.name(cards.model.as_deref().or(cards.site_type.as_deref()).unwrap_or_default());
            name.words.iter().chain(&name.slice).map(Str::as_str).collect::<Vec<_>>().join("-")
        });
        let parts: Vec<&str> = [stem].into_iter().chain(card.as_deref()).filter(|part| !part.is_empty()).collect();
        if parts.is_empty() { "node".into() } else { parts.join("-") }
    }

    fn warn_of_gaps(&mut self, nodes: &[Node]) {
        for node in nodes {
            let (name, Some(card)) = (&node.name, &node.card) else { continue };
            if card.mem_is_assumed {
                let mem = card.mem.unwrap_or_default();
                let message =
                    format!("`{name}`: the {card} comes in several sizes, so {mem} GiB is assumed: add `gpu_mem`");
                self.warn("gpu-mem-assumed", message);
            } else if card.mem.is_none() {
                let message = format!("`{name}`: the listing does not tell what its cards are: add `gpu_model`");
                self.warn("gpu-model-unknown", message);
            } else if let Some((mem, least)) = card.mem.zip(self.least_mem(&card.name))
                && mem < least * 0.75
                && !card.is_slice()
            {
                let message = format!(
                    "`{name}`: its {card} has {mem} GiB, and a whole one {least}, so it may be a slice or share of a \
                     card: add the MIG profile to `gpu_model`, or give `gpu_shares`"
                );
                self.warn("gpu-may-be-part", message);
            }
        }
    }
}

/// After a machine's `first` entry, the others have only their cards, so that its cores and memory are written once.
fn entry(name: &str, kind: &Machine, cards: Option<&Cards>, first: Option<&String>) -> Data {
    let names = |names: &[Str]| (!names.is_empty()).then(|| Data::list(names.iter().cloned().map(Data::Str)));
    let text = |pick: fn(&Cards) -> Option<Str>| cards.and_then(pick).map(Data::Str);
    let hosts = slurm::ranges(&kind.hosts);
    let queues: Vec<Str> = kind.queues.iter().map(|limits| limits.queue.clone()).collect();
    let shares = cards.and_then(|cards| cards.shares).filter(|shares| *shares > 1);
    let (max_walltime, queue_limits) = partitions::written(&kind.queues);
    let entries = [
        ("name", Some(name.into())),
        ("same_machines_as", first.map(|first| first.as_str().into())),
        ("count", Some(number(kind.count as f64))),
        ("cores", kind.cores.map(number)),
        // Rounded down, so that no job is promised more than there is.
        ("mem", kind.mem.map(|mem| number(libm::floor(mem * 100.0 + 1e-6) / 100.0))),
        ("gpus", cards.map(|cards| number(cards.count as f64))),
        ("gpu_model", text(|cards| cards.model.clone())),
        ("gpu_mem", cards.and_then(|cards| cards.mem).map(number)),
        ("gpu_type", text(|cards| cards.site_type.clone())),
        ("gpu_compute", text(|cards| Some(cards.compute?.to_string().into()))),
        ("gpu_vendor", text(|cards| Some(cards.vendor?.name().into()))),
        ("gpu_shares", shares.map(|shares| number(shares as f64))),
        ("gpu_only_shares", shares.and(cards).and_then(|cards| cards.only_shares.then_some(Data::Bool(true)))),
        ("gpu_label", text(|cards| cards.label.clone())),
        ("gpu_resource", text(|cards| cards.resource.clone())),
        ("max_walltime", max_walltime.or(kind.max_walltime.map(partitions::time))),
        ("queue", if let [only] = &queues[..] { Some(Data::Str(only.clone())) } else { names(&queues) }),
        ("queue_limits", queue_limits),
        ("features", names(&kind.features).filter(|_| cards.is_some())),
        ("hosts", names(&hosts).filter(|_| kind.keeps_hosts && cards.is_some())),
    ];
    let is_own =
        |key: &str| first.is_none() || key.starts_with("gpu") || matches!(key, "name" | "same_machines_as" | "count");
    Data::map(entries.into_iter().filter(|(key, _)| is_own(key)).filter_map(|(key, value)| Some((key, value?))))
}
