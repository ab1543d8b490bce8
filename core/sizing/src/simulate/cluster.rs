//! The machines: those that destinations list and those of a listing, each counted once, with any what-if applied.

use core::ops::Range;

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_engine::rules::{Field, RuleSet};
use allot_model::gpu::{Card, Catalogue, Node};

use super::options::Options;

const MOST_MACHINES: usize = 1_000_000;
/// Stands for an amount that a node type does not state.
pub(super) const UNLIMITED: u32 = u32::MAX / 2;

/// Cores are counted in thousandths, and memory in MiB, so that sums are exact.
pub(super) fn millicores(cores: f64) -> u32 {
    (libm::round(cores * 1000.0) as u32).min(UNLIMITED)
}

pub(super) fn mebibytes(gib: f64) -> u32 {
    (libm::round(gib * 1024.0) as u32).min(UNLIMITED)
}

/// Machines that are alike.
pub(super) struct Kind {
    /// Its first entry, which has all but its other cards.
    node: Rc<Node>,
    names: Vec<Str>,
    pub cores: u32,
    pub mem: u32,
    /// Each kind of card, and a bit for each one of it.
    pub cards: Vec<(Card, u64)>,
    /// Their positions among all machines.
    pub machines: Range<usize>,
}

impl Kind {
    pub fn all_cards(&self) -> u64 {
        self.cards.iter().fold(0, |all, (_, bits)| all | bits)
    }

    /// Its entries may differ in their queues, and still be the same machines.
    fn is(&self, node: &Node) -> bool {
        let own = &self.node;
        (&own.name, own.count, own.cores, own.mem, &own.hosts)
            == (&node.name, node.count, node.cores, node.mem, &node.hosts)
    }
}

/// The node types behind one destination, each with its kind of machine and the bits of its cards.
#[derive(Default)]
pub(super) struct Site {
    pub entries: Vec<(Rc<Node>, usize, u64)>,
    /// Whether the rules list them, and so choose among their cards.
    pub is_in_rules: bool,
}

pub(super) struct Cluster {
    pub kinds: Vec<Kind>,
    /// The first is the listing's, or without one has every node type. The others have their destinations' names.
    pub sites: Vec<(Vec<Str>, Site)>,
    pub has_listing: bool,
    pub catalogue: Rc<Catalogue>,
}

type Refusal = (String, String);

impl Cluster {
    pub fn new(rules: Option<&RuleSet>, listing: &[Rc<Node>], options: &Options) -> Result<Self, Refusal> {
        let catalogue = rules.map(|rules| rules.machines().catalogue.clone()).unwrap_or_default();
        let mut cluster = Self { kinds: Vec::new(), sites: Vec::new(), has_listing: !listing.is_empty(), catalogue };
        let listed = cluster.add(listing)?;
        cluster.sites.push((Vec::new(), listed));
        for (rules, destination) in
            rules.iter().flat_map(|rules| rules.destinations().iter().map(move |it| (rules, it)))
        {
            let Some(Ok(nodes)) = rules.machines().nodes_of(&destination.entity) else { continue };
            let site = Site { is_in_rules: true, ..cluster.add(&nodes)? };
            if listing.is_empty() {
                cluster.sites[0].1.entries.extend(site.entries.iter().cloned());
            }
            let names = [destination.key.clone()]
                .into_iter()
                .chain(destination.entity.text(Field::DestinationName).map(Str::from));
            cluster.sites.push((names.collect(), site));
        }
        if cluster.kinds.is_empty() {
            let help = "give a scheduler's listing of them with `--nodes`, or list `nodes` in a destination";
            return Err(("no nodes are known".into(), help.into()));
        }
        cluster.count(options)?;
        Ok(cluster)
    }

    fn add(&mut self, nodes: &[Rc<Node>]) -> Result<Site, Refusal> {
        let mut site = Site::default();
        for node in nodes {
            let sibling = site.entries.iter().find(|(other, ..)| other.is_same_machine(node)).map(|(_, kind, _)| *kind);
            let position =
                sibling.or_else(|| self.kinds.iter().position(|kind| kind.is(node))).unwrap_or(self.kinds.len());
            if position == self.kinds.len() {
                let (cores, mem) = (node.cores.map_or(UNLIMITED, millicores), node.mem.map_or(UNLIMITED, mebibytes));
                self.kinds.push(Kind {
                    node: node.clone(),
                    names: Vec::new(),
                    cores,
                    mem,
                    cards: Vec::new(),
                    machines: 0..0,
                });
            }
            let kind = &mut self.kinds[position];
            kind.names.push(node.name.clone());
            let mut bits = 0;
            if let Some(card) = &node.card {
                let (known, before) = (kind.cards.iter().find(|(own, _)| own == card), kind.all_cards().count_ones());
                if known.is_none() && before.saturating_add(node.gpus) > u64::BITS {
                    return Err((
                        format!("`{}` has more than 64 GPUs a machine", node.name),
                        "check its `gpus`".into(),
                    ));
                }
                bits = known.map_or_else(|| u64::MAX >> (u64::BITS - node.gpus) << before, |(_, bits)| *bits);
                kind.cards.extend(known.is_none().then(|| (card.clone(), bits)));
            }
            site.entries.push((node.clone(), position, bits));
        }
        Ok(site)
    }

    fn count(&mut self, options: &Options) -> Result<(), Refusal> {
        let mut counts: Vec<usize> = self.kinds.iter().map(|kind| kind.node.count as usize).collect();
        for wish in &options.add {
            let (kind, count) = self.read(wish)?;
            let count =
                count.ok_or_else(|| (format!("`{wish}` does not say how many to add"), format!("write `{wish}=2`")))?;
            counts[kind] = counts[kind].saturating_add(count);
        }
        for wish in &options.drain {
            let (kind, count) = self.read(wish)?;
            let refusal = || (format!("cannot drain `{wish}`"), format!("there are only {} of them", counts[kind]));
            counts[kind] = counts[kind].checked_sub(count.unwrap_or(counts[kind])).ok_or_else(refusal)?;
        }
        let mut end = 0_usize;
        for (kind, count) in self.kinds.iter_mut().zip(counts) {
            kind.machines = end..end.saturating_add(count);
            end = kind.machines.end;
        }
        if end > MOST_MACHINES {
            Err(("there are over a million machines".into(), "check each `count`".into()))
        } else {
            Ok(())
        }
    }

    /// `NAME` or `NAME=COUNT`. A machine with several kinds of card goes by the name of any, or by its host's.
    fn read(&self, wish: &str) -> Result<(usize, Option<usize>), Refusal> {
        let (name, count) = wish.split_once('=').map_or((wish, None), |(name, count)| (name, Some(count)));
        let refusal = |_| (format!("`{wish}` has no whole number after its `=`"), format!("write `{name}=2`"));
        let count = count.map(|count| count.trim().parse().map_err(refusal)).transpose()?;
        let is_named =
            |kind: &Kind| kind.names.iter().any(|it| it == name) || (kind.node.count == 1 && kind.node.hosts == [name]);
        match self.kinds.iter().enumerate().filter(|(_, kind)| is_named(kind)).collect::<Vec<_>>()[..] {
            [(position, _)] => Ok((position, count)),
            [] => {
                let names = || self.kinds.iter().map(|kind| kind.node.name.as_str());
                let all = format!("there are `{}`", names().collect::<Vec<_>>().join("`, `"));
                Err((
                    format!("no node type is named `{name}`"),
                    did_you_mean(name, names()).map_or(all.clone(), |it| format!("{it} ({all})")),
                ))
            }
            _ => Err((format!("several node types are named `{name}`"), "give each a `name` of its own".into())),
        }
    }

    /// The position of the site that serves a destination.
    pub fn site_of(&self, destination: &str) -> Option<usize> {
        self.sites
            .iter()
            .position(|(names, _)| names.iter().any(|name| name == destination))
            .or(self.has_listing.then_some(0))
    }
}
