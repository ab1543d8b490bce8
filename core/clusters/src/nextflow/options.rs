//! `clusterOptions` and `containerOptions`: what they ask for, and edits that leave the rest as it was written.

use core::ops::Range;

use allot_base::prelude::*;
use allot_base::quantity;
use allot_engine::render::Executor;

use super::groovy::{Gapped, Value};
use super::meaning::{Meaning, slurm_meaning};
use super::task::{Amount, Resource};

#[derive(Clone)]
pub struct Found {
    pub meaning: Meaning,
    /// What to take out to be rid of it.
    pub whole: Range<usize>,
    pub value: Range<usize>,
}

#[derive(Clone, PartialEq)]
pub struct Options {
    pub text: Gapped,
    /// Nothing for a container engine's.
    executor: Option<Executor>,
}

impl Options {
    /// `code` stands for a value that is not text.
    pub fn new(value: &Value, code: Option<String>, executor: Option<Executor>) -> Self {
        let mut options = Self { text: Gapped::default(), executor };
        let parts = match value {
            Value::Null => Some(Vec::new()),
            Value::List(items) => items.iter().map(Value::shown).collect(),
            _ => value.shown().map(|text| vec![text]),
        };
        let joined = |code| {
            format!("[{code}].flatten().findAll().join({})", allot_engine::render::groovy_string(options.separator()))
        };
        parts.unwrap_or_else(|| vec![Gapped::gap(code.map(joined))]).into_iter().for_each(|part| options.append(part));
        options
    }

    /// HTCondor's are lines.
    fn separator(&self) -> &'static str {
        if self.executor == Some(Executor::Condor) { "\n" } else { " " }
    }

    pub fn append(&mut self, more: Gapped) {
        if !self.text.text.is_empty() && !more.text.is_empty() {
            self.text.text += self.separator();
        }
        self.text.push(more);
    }

    pub fn value(&self) -> Value {
        match Value::from(self.text.clone()) {
            Value::Text(text) if text.trim().is_empty() => Value::Null,
            Value::Text(text) if self.separator() == "\n" => Value::List(
                text.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty()).map(Value::text).collect(),
            ),
            Value::Text(text) => Value::text(text.trim()),
            gapped => gapped,
        }
    }

    pub fn at(&self, bytes: &Range<usize>) -> &str {
        &self.text.text[bytes.clone()]
    }

    pub fn last(&self, meaning: Meaning) -> Option<Found> {
        self.found().into_iter().rfind(|found| found.meaning == meaning)
    }

    pub fn remove(&mut self, meaning: Meaning) {
        while let Some(Found { whole, .. }) = self.last(meaning) {
            let is_spaced = whole.start == 0 || self.text.text[..whole.start].ends_with(' ');
            let space = usize::from(is_spaced && self.text.text[whole.end..].starts_with(' '));
            self.text.replace(whole.start..whole.end + space, "");
        }
    }

    /// Puts another amount in the place of each that is asked for, which keeps the option's form and a card's type.
    pub fn resize(&mut self, resource: Resource, amount: f64) {
        let steps = allot_model::gpu::round_up(amount / resource.step());
        let text = match (resource, self.executor) {
            (Resource::Memory, Some(Executor::Pbs | Executor::Pbspro)) => format!("{steps}mb"),
            (Resource::Memory, _) => format!("{steps}M"),
            (Resource::Time, _) => format!("{:02}:{:02}:00", steps / 60, steps % 60),
            _ => steps.to_string(),
        };
        for found in self.found().into_iter().rev().filter(|found| found.meaning == Meaning::Amount(resource)) {
            let value = self.at(&found.value);
            let (kind, _) = if resource == Resource::Gpus { split_count(value) } else { ("", "") };
            let colon = if kind.is_empty() || kind.ends_with(':') { "" } else { ":" };
            self.text.replace(found.value.start + kind.len()..found.value.end, &format!("{colon}{text}"));
        }
    }

    /// What they ask for, which wins over the directive.
    pub fn amount(&self, resource: Resource) -> Amount {
        let Some(found) = self.last(Meaning::Amount(resource)) else { return Amount::Unset };
        let value = self.at(&found.value);
        let amount = match resource {
            Resource::Cpus => value.parse::<u32>().ok().map(f64::from),
            Resource::Gpus => split_count(value).1.parse::<u32>().ok().map(f64::from),
            Resource::Memory => self.gib(value),
            Resource::Time if self.executor == Some(Executor::Slurm) && !value.contains([':', '-']) => {
                value.parse::<u32>().ok().map(|minutes| f64::from(minutes) * 60.0)
            }
            Resource::Time => quantity::seconds(value).ok(),
        };
        // To Slurm, no memory is all of a node's, and no time is no limit.
        amount.filter(|amount| *amount > 0.0 || resource == Resource::Gpus).map_or(Amount::Unread, Amount::Of)
    }

    pub fn gib(&self, value: &str) -> Option<f64> {
        let bare = if matches!(self.executor, Some(Executor::Pbs | Executor::Pbspro)) { 1 } else { 1 << 20 };
        quantity::size(value, bare.into()).ok().map(|bytes| bytes / f64::from(1 << 30))
    }

    /// How many times over the job gets this resource.
    pub fn multiple(&self, resource: Resource) -> Option<f64> {
        let count = |meaning| match self.last(meaning) {
            Some(found) => self.at(&found.value).rsplit('-').next()?.parse::<u32>().ok().map(f64::from),
            None => Some(1.0),
        };
        match resource {
            Resource::Time => Some(1.0),
            Resource::Cpus => Some(count(Meaning::Tasks)?.max(count(Meaning::Nodes)? * count(Meaning::TasksPerNode)?)),
            _ => count(Meaning::Nodes),
        }
    }

    /// Whether it takes Slurm's own model to count this resource, since no one number of the options gives it.
    pub fn is_compound(&self, resource: Resource) -> bool {
        if self.executor != Some(Executor::Slurm) {
            return false;
        }
        let has = |meaning| self.last(meaning).is_some();
        let cards = self.found().into_iter().filter(|found| found.meaning == Meaning::Amount(Resource::Gpus));
        let is_one_count = |cards: &Found| {
            let is_multiplied = self.at(&cards.whole).starts_with("--gpus-per-t");
            let parts = self.multiple(if is_multiplied { Resource::Cpus } else { Resource::Gpus });
            parts == Some(1.0) && !self.at(&cards.value).contains(',')
        };
        match resource {
            Resource::Gpus => has(Meaning::Tied) || cards.enumerate().any(|(at, it)| at > 0 || !is_one_count(&it)),
            Resource::Cpus => has(Meaning::Tied) || has(Meaning::Derived(resource)),
            _ => has(Meaning::Derived(resource)),
        }
    }

    pub fn found(&self) -> Vec<Found> {
        if self.executor == Some(Executor::Condor) {
            let lines = self.pieces(0..self.text.text.len(), &['\n', ';']).into_iter();
            return lines.filter_map(|line| self.resource(line.clone(), line)).collect();
        }
        let (words, mut found) = (self.words(), Vec::new());
        for (at, word) in words.iter().enumerate().filter(|(_, word)| self.at(word).starts_with('-')) {
            let text = self.at(word);
            let is_joined_short = self.executor == Some(Executor::Slurm) && !text.starts_with("--") && text.len() > 2;
            let next = words.get(at + 1).filter(|next| !self.at(next).starts_with('-'));
            let (name, value) = match (text.split_once('='), next) {
                _ if is_joined_short && text.is_char_boundary(2) => (&text[..2], word.start + 2..word.end),
                (Some((name, _)), _) => (name, word.start + name.len() + 1..word.end),
                (None, Some(next)) if !["--exclusive", "--nv", "--rocm"].contains(&text) => (text, next.clone()),
                (None, _) => (text, word.end..word.end),
            };
            let whole = word.start..value.end;
            let is_quoted =
                value.len() > 1 && self.at(&value).starts_with(['"', '\'']) && self.at(&value).ends_with(['"', '\'']);
            let value = if is_quoted { value.start + 1..value.end - 1 } else { value };
            found.extend(self.meaning(name).map(|meaning| Found {
                meaning,
                whole: whole.clone(),
                value: value.clone(),
            }));
            let marks: &[char] = match (self.executor, name) {
                (Some(Executor::Slurm), "--gres") => &[','],
                (None | Some(Executor::Slurm), _) => continue,
                (_, "-l" | "-gpu") => &[',', ':'],
                _ => continue,
            };
            let items = self.pieces(value, marks);
            for (number, item) in items.iter().enumerate() {
                let removed = match number {
                    _ if items.len() == 1 || name == "-gpu" => whole.clone(),
                    0 => item.start..item.end + 1,
                    _ => item.start - 1..item.end,
                };
                found.extend(self.resource(item.clone(), removed));
            }
        }
        found
    }

    fn meaning(&self, option: &str) -> Option<Meaning> {
        use Resource::{Cpus, Memory, Time};
        Some(match (self.executor, option) {
            (None, "--nv" | "--rocm" | "--gpus") => Meaning::Devices,
            (Some(Executor::Slurm), _) => slurm_meaning(option)?,
            (Some(_), "-q") => Meaning::Queue,
            (Some(Executor::Lsf), "-n") => Meaning::Amount(Cpus),
            (Some(Executor::Lsf), "-M") => Meaning::Unclear(Memory),
            (Some(Executor::Lsf), "-W") => Meaning::Unclear(Time),
            (Some(Executor::Sge), "-pe") => Meaning::Unclear(Cpus),
            _ => return None,
        })
    }

    /// One item of a list of resources: `gpu:a100:2`, `ngpus=2` or `request_gpus = 2`.
    fn resource(&self, item: Range<usize>, whole: Range<usize>) -> Option<Found> {
        let text = self.at(&item);
        if self.executor == Some(Executor::Slurm) {
            let meaning = match text.trim_start_matches("gres/").split(':').next()? {
                "gpu" => Meaning::Amount(Resource::Gpus),
                "shard" | "mps" => Meaning::Unclear(Resource::Gpus),
                _ => return None,
            };
            return Some(Found { meaning, whole, value: item });
        }
        let (key, value) = text.split_once('=')?;
        let meaning = match key.trim().to_ascii_lowercase().as_str() {
            "ncpus" | "ppn" | "request_cpus" => Meaning::Amount(Resource::Cpus),
            "mem" | "request_memory" => Meaning::Amount(Resource::Memory),
            "walltime" | "h_rt" => Meaning::Amount(Resource::Time),
            "ngpus" | "gpus" | "gpu" | "num" | "request_gpus" => Meaning::Amount(Resource::Gpus),
            "h_vmem" | "mem_free" | "vmem" | "pmem" => Meaning::Unclear(Resource::Memory),
            "select" | "nodes" => Meaning::Nodes,
            _ => return None,
        };
        let start = item.end - value.trim_start().len();
        Some(Found { meaning, whole, value: start..start + value.trim().split('/').next()?.len() })
    }

    /// The colons of a time part nothing.
    fn pieces(&self, bytes: Range<usize>, marks: &[char]) -> Vec<Range<usize>> {
        let is_clock = |at: usize| {
            self.text.text[at..].strip_prefix(':').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
        };
        let cuts = self.at(&bytes).match_indices(marks).map(|(at, _)| bytes.start + at).filter(|at| !is_clock(*at));
        let mut start = bytes.start;
        cuts.chain([bytes.end]).map(|cut| core::mem::replace(&mut start, cut + 1)..cut).collect()
    }

    fn words(&self) -> Vec<Range<usize>> {
        let (mut words, mut start, mut quote, mut is_escaped) = (Vec::new(), 0, None, false);
        for (at, letter) in self.text.text.char_indices() {
            match letter {
                _ if is_escaped => {}
                '"' | '\'' if quote.is_none_or(|open| open == letter) => quote = quote.xor(Some(letter)),
                _ if letter.is_ascii_whitespace() && quote.is_none() => {
                    words.push(core::mem::replace(&mut start, at + 1)..at)
                }
                _ => {}
            }
            is_escaped = letter == '\\' && !is_escaped;
        }
        words.push(start..self.text.text.len());
        words.retain(|word| !word.is_empty());
        words
    }
}

/// `gpu:a100:2` as `gpu:a100:` and `2`. With no count it means one card.
fn split_count(value: &str) -> (&str, &str) {
    let count = value.rsplit(':').next().unwrap_or_default();
    let is_count = count.chars().all(|letter| letter.is_ascii_digit() || letter == Gapped::GAP);
    if is_count { (&value[..value.len() - count.len()], count) } else { (value, "1") }
}
