//! A decision as text for people.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;

use super::decision::{Decision, Placement, Verdict};

impl Decision {
    /// One line, such as `gpu_cluster: 20 cores, 100 GiB, 1 GPU` or `refused: the input is too large`.
    pub fn headline(&self) -> String {
        let (label, reason) = match &self.verdict {
            Verdict::Ok(placement) => {
                let amounts = amounts(placement);
                let colon = if amounts.is_empty() { "" } else { ": " };
                return format!("{}{colon}{}", placement.destination, amounts.join(", "));
            }
            Verdict::Refused(reason) => ("refused", reason),
            Verdict::NoDestination(reason) => ("no destination", reason),
            Verdict::Wait(reason) => ("wait", reason),
            Verdict::NeedsHost(reason) => ("needs the live host", reason),
            Verdict::Error(reason) => ("error", reason),
        };
        format!("{label}: {}", reason.message.trim().lines().next().unwrap_or_default())
    }

    /// The whole decision but for its warnings, ending in a newline.
    pub fn summary(&self) -> String {
        let mut text = self.headline() + "\n";
        for line in self.reason().iter().flat_map(|reason| reason.message.trim().lines().skip(1)) {
            text += &format!("  {line}\n");
        }
        for (label, lines) in self.placement().map(details).unwrap_or_default() {
            for (index, line) in lines.iter().flat_map(|lines| lines.trim_end().lines()).enumerate() {
                text += &format!("  {:<11} {line}\n", if index == 0 { &label } else { "" });
            }
        }
        // Text from a job must not be able to drive a terminal.
        text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "\u{fffd}")
    }
}

fn amounts(placement: &Placement) -> Vec<String> {
    let all = [(&placement.cores, "core", "cores"), (&placement.mem, "GiB", "GiB"), (&placement.gpus, "GPU", "GPUs")];
    let set = all.into_iter().filter(|(amount, ..)| **amount != Data::Null);
    let described = set.map(|(amount, one, many)| {
        let number = amount.as_f64().map_or_else(|| inline(amount), quantity::format_amount);
        format!("{number} {}", if number == "1" { one } else { many })
    });
    described.collect()
}

/// A label and its lines for each key of the decision document that the headline leaves out.
fn details(placement: &Placement) -> Vec<(Str, Vec<String>)> {
    let document = Data::of(placement);
    let entries = document.as_map().unwrap_or_default().iter();
    let rest = entries.filter(|(key, _)| !matches!(key.as_str(), "destination" | "cores" | "mem" | "gpus"));
    let lines = |key: &str, value: &Data| match (key, value) {
        (_, Data::Null) => Vec::new(),
        ("walltime", _) => value.as_f64().map(quantity::format_seconds).into_iter().collect(),
        ("env", Data::List(items)) => items.iter().map(variable).collect(),
        ("params", Data::Map(entries)) => {
            entries.iter().map(|(name, value)| format!("{name}: {}", inline(value))).collect()
        }
        (_, Data::List(items)) if items.iter().any(|item| item.as_map().is_some()) => {
            items.iter().map(fields).collect()
        }
        (_, Data::List(items)) => vec![items.iter().map(inline).collect::<Vec<_>>().join(", ")],
        _ => vec![fields(value)],
    };
    rest.map(|(key, value)| (key.clone(), lines(key, value))).collect()
}

fn variable(item: &Data) -> String {
    match (item.get("name"), item.get("value"), item.as_map()) {
        (Some(name), Some(value), Some([_, _])) => format!("{}={}", inline(name), inline(value)),
        _ => fields(item),
    }
}

fn fields(item: &Data) -> String {
    let Some(entries) = item.as_map() else { return inline(item) };
    entries.iter().map(|(key, value)| format!("{key}: {}", inline(value))).collect::<Vec<_>>().join(", ")
}

fn inline(value: &Data) -> String {
    value.as_str().map_or_else(|| value.to_string(), ToOwned::to_owned)
}
