//! The machines of a listing, as each scheduler's reader collects them.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Problem, SourceFile, Sources, Span, Warning};
use allot_model::gpu::{Capability, Catalogue, ModelName, QueueLimits, Vendor, warning};

/// Why a listing cannot be read.
pub struct Fault {
    /// From 0.
    line: usize,
    message: String,
    help: Option<&'static str>,
}

impl Fault {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: None }
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub fn locate(self, name: &str, text: &str) -> Diagnostic {
        let start: usize = text.split_inclusive('\n').take(self.line).map(str::len).sum();
        let end = start + text[start..].find('\n').unwrap_or(text.len() - start);
        let problem = Problem::error("bad-listing", Span::new(0, start..end), self.message);
        problem.maybe_help(self.help.map(String::from)).locate(&Sources(vec![SourceFile::new(name, text)]))
    }
}

/// Machines that are alike in all but name.
#[derive(Clone, Default, PartialEq)]
pub struct Machine {
    /// Names, or Slurm's ranges of them.
    pub hosts: Vec<Str>,
    pub count: u64,
    /// Slurm can be told to avoid hosts, so their names are worth keeping.
    pub keeps_hosts: bool,
    pub cores: Option<f64>,
    pub mem: Option<f64>,
    pub cards: Vec<Cards>,
    pub queues: Vec<QueueLimits>,
    /// Seconds, from a listing that names no partitions.
    pub max_walltime: Option<u64>,
    pub features: Vec<Str>,
}

/// A machine's cards of one kind.
#[derive(Clone, Default, PartialEq)]
pub struct Cards {
    pub count: u64,
    pub model: Option<Str>,
    pub mem: Option<f64>,
    pub site_type: Option<Str>,
    pub compute: Option<Capability>,
    pub vendor: Option<Vendor>,
    pub shares: Option<u64>,
    /// A job is given shares, never a whole card.
    pub only_shares: bool,
    pub label: Option<Str>,
    pub resource: Option<Str>,
}

impl Machine {
    pub fn named(host: &str) -> Self {
        Self { hosts: vec![host.into()], count: 1, ..Self::default() }
    }

    pub fn add(&mut self, cards: Cards) {
        match self.cards.iter_mut().find(|own| Cards { count: cards.count, ..(*own).clone() } == cards) {
            Some(own) => own.count = own.count.saturating_add(cards.count),
            None if cards.count > 0 => self.cards.push(cards),
            None => {}
        }
    }

    /// Like machines report slightly different memory.
    pub fn is_like(&self, other: &Self) -> bool {
        let close = |own: f64, other: f64| (own - other).abs() <= own.max(other) * 0.005;
        (self.cores, &self.cards, self.max_walltime) == (other.cores, &other.cards, other.max_walltime)
            && (&self.queues, &self.features) == (&other.queues, &other.features)
            && self.mem.zip(other.mem).map_or(self.mem == other.mem, |(own, other)| close(own, other))
    }
}

pub struct Listing<'a> {
    pub machines: Vec<Machine>,
    pub warnings: Vec<Warning>,
    pub catalogue: &'a Catalogue,
}

impl Listing<'_> {
    pub fn warn(&mut self, code: &'static str, message: String) {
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

    /// GiB in the smallest whole card of that model.
    pub fn least_mem(&self, name: &ModelName) -> Option<f64> {
        self.catalogue.models().filter(|it| it.parsed.same_model(name)).filter_map(|it| it.mem).reduce(f64::min)
    }

    /// One card, from what its driver says of it.
    pub fn card(&self, name: Option<&str>, mib: Option<f64>, compute: Option<Capability>) -> Cards {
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
}

/// A number in JSON, written as one or as text.
pub fn amount_of(data: &Data) -> Option<f64> {
    data.as_f64().or_else(|| data.as_str()?.trim().parse().ok()).filter(|amount| (0.0..1e15).contains(amount))
}
