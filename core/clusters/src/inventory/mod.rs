//! Turns a scheduler's listing of its machines into a destination's `nodes`.

mod htcondor;
mod kubernetes;
mod nvidia_smi;
mod partitions;
mod slurm;
mod table;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Problem, SourceFile, Sources, Span, Warning};
use allot_model::gpu::{
    Capability, Catalogue, Invalid, ModelName, Node, QueueLimits, Vendor, number, warning, within_limit,
};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inventory {
    /// The program whose listing it was.
    pub source: &'static str,
    /// A list, as the `nodes` key takes it.
    pub nodes: Data,
    /// What was left out, and what the listing does not tell.
    pub warnings: Vec<Warning>,
}

impl Inventory {
    /// Reads any of the listings, and tells by itself which it is.
    pub fn read(name: &str, text: &str) -> Result<Self, Diagnostic> {
        let text = cleaned(text);
        let catalogue = Catalogue::default();
        let mut listing = Listing { machines: Vec::new(), warnings: Vec::new(), catalogue: &catalogue };
        let read = listing.read(&text).and_then(|source| match listing.machines.is_empty() {
            true => Err(Fault::new(0, format!("this {source} listing has no usable machine"))),
            false => Ok(source),
        });
        let source = read.map_err(|fault| fault.locate(name, &text))?;
        let nodes = listing.node_types().map_err(|invalid| Fault::new(0, invalid.message).locate(name, &text))?;
        Ok(Self { source, nodes, warnings: listing.warnings })
    }

    /// `nodes:` and a line for each node type.
    pub fn to_yaml(&self) -> String {
        let lines = self.nodes.as_list().unwrap_or_default().iter().map(|node| format!("  - {}\n", flow(node)));
        format!("nodes:\n{}", lines.collect::<String>())
    }

    /// A rule file that gives the nodes to one destination.
    pub fn to_rule_file(&self, destination: &str) -> String {
        let lines: String = self.to_yaml().lines().map(|line| format!("    {line}\n")).collect();
        format!("destinations:\n  {}:\n{lines}", flow(&destination.into()))
    }
}

/// Without what a terminal, a chat or Windows adds to pasted text. Every line keeps its number.
fn cleaned(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
    let lines = text.lines().map(|line| if line.starts_with("```") { "" } else { line }).map(|line| {
        let mut parts = line.split("\u{1b}[");
        let first = parts.next().unwrap_or_default();
        [first].into_iter().chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest))).chain(["\n"])
    });
    lines.flatten().collect()
}

fn flow(data: &Data) -> String {
    let is_plain = |text: &str| {
        const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && !text.ends_with(' ')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || " _-./".contains(c))
            && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
    };
    let join = |parts: Vec<String>| parts.join(", ");
    match data {
        Data::Str(text) if is_plain(text) => text.to_string(),
        Data::List(items) => format!("[{}]", join(items.iter().map(flow).collect())),
        Data::Map(entries) => {
            format!(
                "{{{}}}",
                join(
                    entries
                        .iter()
                        .map(|(key, value)| format!("{}: {}", flow(&Data::Str(key.clone())), flow(value)))
                        .collect()
                )
            )
        }
        other => other.to_string(),
    }
}

/// Why a listing cannot be read.
struct Fault {
    /// From 0.
    line: usize,
    message: String,
    help: Option<&'static str>,
}

impl Fault {
    fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: None }
    }

    fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn locate(self, name: &str, text: &str) -> Diagnostic {
        let start: usize = text.split_inclusive('\n').take(self.line).map(str::len).sum();
        let end = start + text[start..].find('\n').unwrap_or(text.len() - start);
        let problem = Problem::error("bad-listing", Span::new(0, start..end), self.message);
        problem.maybe_help(self.help.map(String::from)).locate(&Sources(vec![SourceFile::new(name, text)]))
    }
}

const LISTINGS: &str = "give it the output of `scontrol show nodes`, `sinfo -N -o '%N|%P|%c|%m|%G|%f|%l'`, \
                        `condor_status -json`, `kubectl get nodes -o json` or `nvidia-smi \
                        --query-gpu=name,memory.total,compute_cap --format=csv`";

/// Machines that are alike in all but name.
#[derive(Clone, Default, PartialEq)]
struct Machine {
    /// Names, or Slurm's ranges of them.
    hosts: Vec<Str>,
    count: u64,
    /// Slurm can be told to avoid hosts, so their names are worth keeping.
    keeps_hosts: bool,
    cores: Option<f64>,
    mem: Option<f64>,
    cards: Vec<Cards>,
    queues: Vec<QueueLimits>,
    /// Seconds, from a listing that names no partitions.
    max_walltime: Option<u64>,
    features: Vec<Str>,
}

/// A machine's cards of one kind.
#[derive(Clone, Default, PartialEq)]
struct Cards {
    count: u64,
    model: Option<Str>,
    mem: Option<f64>,
    site_type: Option<Str>,
    compute: Option<Capability>,
    vendor: Option<Vendor>,
    shares: Option<u64>,
    /// A job is given shares, never a whole card.
    only_shares: bool,
    label: Option<Str>,
    resource: Option<Str>,
}

impl Machine {
    fn named(host: &str) -> Self {
        Self { hosts: vec![host.into()], count: 1, ..Self::default() }
    }

    fn add(&mut self, cards: Cards) {
        match self.cards.iter_mut().find(|own| Cards { count: cards.count, ..(*own).clone() } == cards) {
            Some(own) => own.count = own.count.saturating_add(cards.count),
            None if cards.count > 0 => self.cards.push(cards),
            None => {}
        }
    }

    /// Like machines report slightly different memory.
    fn is_like(&self, other: &Self) -> bool {
        let close = |own: f64, other: f64| (own - other).abs() <= own.max(other) * 0.005;
        (self.cores, &self.cards, self.max_walltime) == (other.cores, &other.cards, other.max_walltime)
            && (&self.queues, &self.features) == (&other.queues, &other.features)
            && self.mem.zip(other.mem).map_or(self.mem == other.mem, |(own, other)| close(own, other))
    }
}

struct Listing<'a> {
    machines: Vec<Machine>,
    warnings: Vec<Warning>,
    catalogue: &'a Catalogue,
}

impl Listing<'_> {
    fn read(&mut self, text: &str) -> Result<&'static str, Fault> {
        // A prompt or a title may come before the listing.
        let opens_json = |line: &str| {
            line.starts_with('{') || line.strip_prefix('[').is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        };
        if let Some(skipped) = text.lines().take(10).position(|line| opens_json(line.trim_start())) {
            let start: usize = text.split_inclusive('\n').take(skipped).map(str::len).sum();
            return self.read_json(text[start..].trim_end(), skipped);
        }
        if text.contains("NodeName=") {
            slurm::read_scontrol(self, text).map(|()| "scontrol")
        } else if let Some(table) = table::Table::find(text, slurm::is_column) {
            slurm::read_sinfo(self, &table).map(|()| "sinfo")
        } else if let Some(table) = table::Table::find(text, nvidia_smi::is_column) {
            nvidia_smi::read(self, &table).map(|()| "nvidia-smi")
        } else if let Some(table) = slurm::headless(text) {
            slurm::read_sinfo(self, &table).map(|()| "sinfo")
        } else if let Some(table) = nvidia_smi::headless(text, self.catalogue) {
            nvidia_smi::read(self, &table).map(|()| "nvidia-smi")
        } else {
            let problem =
                if text.trim().is_empty() { "the listing is empty" } else { "this is not a listing of nodes" };
            Err(Fault::new(0, problem).help(LISTINGS))
        }
    }

    fn read_json(&mut self, text: &str, skipped: usize) -> Result<&'static str, Fault> {
        let data = Data::from_json(text).map_err(|error| {
            let before = text.get(..error.bytes.map_or(0, |bytes| bytes.start)).unwrap_or_default();
            let cause = error.message.trim_start_matches("invalid JSON: ");
            Fault::new(skipped + before.matches('\n').count(), format!("the listing is not valid JSON: {cause}"))
        })?;
        let at_start = |message: String| Fault::new(skipped, message);
        if let Some(slots) = data.as_list() {
            htcondor::read(self, slots).map(|()| "condor_status").map_err(at_start)
        } else if data.get("items").is_some() || data.get("kind").is_some() {
            kubernetes::read(self, &data).map(|()| "kubectl").map_err(at_start)
        } else if data.get("nodes").is_some() || data.get("sinfo").is_some() {
            slurm::read_json(self, &data).map(|()| "sinfo").map_err(at_start)
        } else {
            Err(at_start("this JSON is not a listing of nodes".into()).help(LISTINGS))
        }
    }

    fn warn(&mut self, code: &'static str, message: String) {
        const MOST: usize = 100;
        let warning = if self.warnings.len() < MOST {
            warning(code, message)
        } else {
            warning("more", "and more of the like".into())
        };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// One card, from what its driver says of it.
    fn card(&self, name: Option<&str>, mib: Option<f64>, compute: Option<Capability>) -> Cards {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        let parsed = name.map(|name| self.catalogue.name(name)).unwrap_or_default();
        let known = self.catalogue.family(&parsed).and_then(|model| model.compute);
        // HTCondor gives other vendors' cards a `Capability` too, which is not NVIDIA's.
        let compute = compute.filter(|_| matches!(name.and_then(Vendor::named_in), None | Some(Vendor::Nvidia)));
        Cards {
            count: 1,
            model: name.map(Str::from),
            mem: mib.filter(|mib| *mib > 0.0).map(|mib| self.catalogue.nominal(&parsed, mib)),
            compute: compute.filter(|compute| Some(*compute) != known),
            ..Cards::default()
        }
    }

    fn node_types(&mut self) -> Result<Data, Invalid> {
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

    /// GiB in the smallest whole card of that model.
    fn least_mem(&self, name: &ModelName) -> Option<f64> {
        self.catalogue.models().filter(|it| it.parsed.same_model(name)).filter_map(|it| it.mem).reduce(f64::min)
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

/// A number in JSON, written as one or as text.
fn amount_of(data: &Data) -> Option<f64> {
    data.as_f64().or_else(|| data.as_str()?.trim().parse().ok()).filter(|amount| (0.0..1e15).contains(amount))
}
