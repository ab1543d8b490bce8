//! Turns a scheduler's listing of its machines into a destination's `nodes`.

mod htcondor;
mod kubernetes;
mod listing;
mod node_types;
mod nvidia_smi;
mod partitions;
mod slurm;
mod table;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Warning};
use allot_model::gpu::Catalogue;
use serde::Serialize;

use self::listing::{Fault, Listing};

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

const LISTINGS: &str = "give it the output of `scontrol show nodes`, `sinfo -N -o '%N|%P|%c|%m|%G|%f|%l'`, \
                        `condor_status -json`, `kubectl get nodes -o json` or `nvidia-smi \
                        --query-gpu=name,memory.total,compute_cap --format=csv`";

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
}
