//! Reads a native specification as slurm-drmaa does, through which Galaxy submits to Slurm.
//!
//! It looks like a line of `sbatch` options, but has fewer of them, no units, no days and no quoting.

use allot_base::data::Data;
use allot_base::prelude::*;

/// The `params` that hold one: Galaxy's, in the order that it looks for them, and Pulsar's.
pub const KEYS: [&str; 3] = ["nativeSpecification", "native_specification", "submit_native_specification"];

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Count,
    /// A count, or two with a hyphen.
    Range,
    Time,
    Text,
}

/// Its name for an option, the short form, `sbatch`'s name, and the value.
const OPTIONS: [(&str, &str, &str, Takes); 33] = [
    ("account", "A", "account", Takes::Text),
    ("acctg-freq", "", "acctg-freq", Takes::Text),
    ("clusters", "M", "clusters", Takes::Text),
    ("comment", "", "comment", Takes::Text),
    ("constraint", "C", "constraint", Takes::Text),
    ("contiguous", "", "contiguous", Takes::Nothing),
    ("cpus-per-task", "c", "cpus-per-task", Takes::Count),
    ("dependency", "d", "dependency", Takes::Text),
    ("error", "e", "error", Takes::Text),
    ("exclude", "x", "exclude", Takes::Text),
    ("exclusive", "", "exclusive", Takes::Nothing),
    ("gres", "", "gres", Takes::Text),
    ("job_name", "J", "job-name", Takes::Text),
    ("licenses", "L", "licenses", Takes::Text),
    ("mail-type", "", "mail-type", Takes::Text),
    ("mem", "", "mem", Takes::Count),
    ("mem-per-cpu", "", "mem-per-cpu", Takes::Count),
    ("mincpus", "", "mincpus", Takes::Count),
    ("no-kill", "k", "no-kill", Takes::Nothing),
    ("no-requeue", "", "no-requeue", Takes::Nothing),
    ("nodelist", "w", "nodelist", Takes::Text),
    ("nodes", "N", "nodes", Takes::Range),
    ("ntasks", "n", "ntasks", Takes::Count),
    ("ntasks-per-node", "", "ntasks-per-node", Takes::Count),
    ("output", "o", "output", Takes::Text),
    ("partition", "p", "partition", Takes::Text),
    ("qos", "", "qos", Takes::Text),
    ("requeue", "", "requeue", Takes::Nothing),
    ("reservation", "", "reservation", Takes::Text),
    ("share", "s", "oversubscribe", Takes::Nothing),
    ("time", "t", "time", Takes::Time),
    ("time_limit", "", "time", Takes::Time),
    ("tmp", "", "tmp", Takes::Count),
];

/// One option, which takes two words in its short form.
pub struct Item<'a> {
    pub written: String,
    /// `sbatch`'s name, if slurm-drmaa knows the option.
    pub name: Option<&'static str>,
    pub value: Option<&'a str>,
    pub fault: Option<Fault>,
}

/// Why slurm-drmaa refuses an option, or hands Slurm something else than was meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    NotAnOption,
    Unsupported,
    NoValue,
    NotACount,
    NotATime,
    /// It would reach Slurm as part of the value.
    Quoted,
    LineBreak,
    /// The value ends at its own `=`, or the option takes none.
    ValueDropped,
    /// `-k` and `-s` swallow the word after them.
    EatsNextWord,
}

pub fn read(line: &str) -> Vec<Item<'_>> {
    let mut words = line.split([' ', '\t']).filter(|word| !word.is_empty());
    let mut items = Vec::new();
    while let Some(word) = words.next() {
        let (option, value, written) = if let Some(long) = word.strip_prefix("--") {
            let (name, value) = long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
            (OPTIONS.iter().find(|option| option.0 == name.trim_end()), value, word.into())
        } else if let Some(short) = word.strip_prefix('-').filter(|short| short.len() == 1) {
            let option = OPTIONS.iter().find(|option| option.1 == short);
            let value = if option.is_some_and(|option| option.3 == Takes::Nothing) { None } else { words.next() };
            (option, value, value.map_or(word.into(), |value| format!("{word} {value}")))
        } else {
            let fault = if word.trim().is_empty() { Fault::LineBreak } else { Fault::NotAnOption };
            items.push(Item { written: word.into(), name: None, value: None, fault: Some(fault) });
            continue;
        };
        let value = value.filter(|value| !value.is_empty());
        let fault = match option {
            None => Some(Fault::Unsupported),
            Some((.., Takes::Nothing)) if word.len() == 2 && line.trim() != "-s" => Some(Fault::EatsNextWord),
            Some((.., takes)) => fault_in(*takes, word, value),
        };
        items.push(Item { written, name: option.map(|option| option.2), value: value.map(str::trim), fault });
    }
    items
}

fn fault_in(takes: Takes, word: &str, value: Option<&str>) -> Option<Fault> {
    let Some(value) = value else {
        return if takes == Takes::Nothing {
            word.contains('\n').then_some(Fault::LineBreak)
        } else {
            Some(Fault::NoValue)
        };
    };
    let is_count = |text: &str| text.trim().parse::<i32>().is_ok_and(|count| count >= 0);
    match takes {
        Takes::Nothing => Some(Fault::ValueDropped),
        // The number parsers skip a line break at the end.
        _ if value.trim_end().contains(['\n', '\r']) => Some(Fault::LineBreak),
        Takes::Count => (!is_count(value)).then_some(Fault::NotACount),
        Takes::Range => (!value.splitn(2, '-').all(is_count)).then_some(Fault::NotACount),
        Takes::Time => minutes(value).is_none().then_some(Fault::NotATime),
        Takes::Text if value.contains(['\n', '\r']) => Some(Fault::LineBreak),
        Takes::Text if value.contains(['"', '\'']) => Some(Fault::Quoted),
        Takes::Text => (word.starts_with("--") && value.contains('=')).then_some(Fault::ValueDropped),
    }
}

/// A time is hours and minutes, where `sbatch` would read minutes and seconds. Seconds may follow, and are dropped.
pub fn minutes(time: &str) -> Option<u64> {
    let parts: Option<Vec<u32>> = time.trim().split(':').map(|part| part.parse().ok()).collect();
    let ([hours, minutes] | [hours, minutes, _]) = parts?[..] else { return None };
    Some(u64::from(hours) * 60 + u64::from(minutes))
}

/// An item of `--gres` without the prefix that `sbatch` adds by itself.
pub fn bare_gres(item: &str) -> &str {
    item.strip_prefix("gres:").or(item.strip_prefix("gres/")).unwrap_or(item)
}

/// Whether the line is meant for Slurm. A runner's name is the site's own, and other schedulers have DRMAA libraries
/// too, so an option that only Slurm has counts as well.
pub fn is_for_slurm(line: &str, runner: Option<&str>) -> bool {
    const OWN: [&str; 8] = ["cpus-per-task", "ntasks", "mem-per-", "gres", "partition", "nodes=", "qos", "time="];
    let runner = runner.unwrap_or_default().to_ascii_lowercase();
    let is_own = |name: &str| {
        OWN.iter().any(|own| name.starts_with(own)) || (runner.contains("drmaa") && name.starts_with("mem="))
    };
    runner.contains("slurm") || line.split_whitespace().filter_map(|word| word.strip_prefix("--")).any(is_own)
}

/// The key and text of the specification that the job is submitted with, if that is meant for Slurm.
pub fn of<'a>(params: &'a Data, runner: Option<&str>) -> Option<(&'static str, &'a str)> {
    let mut keys = KEYS;
    if runner.is_some_and(|runner| runner.contains("pulsar")) {
        keys.rotate_right(1);
    }
    keys.into_iter()
        .find_map(|key| Some((key, params.get(key)?.as_str()?)))
        .filter(|(_, line)| is_for_slurm(line, runner))
}
