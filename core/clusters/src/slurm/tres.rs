//! Slurm's lists of trackable resources, such as `gres:gpu:a100:2,gres:nvme:1`, or from 23.11 `cpu=4,gres/gpu=2`.

use allot_base::prelude::*;

/// A list, kept as Slurm wrote it, so that the items which no rule touches go back as they came.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tres(pub String);

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub kind: Option<String>,
    pub count: u64,
}

impl Item {
    pub fn gpu(kind: Option<&str>, count: u64) -> Self {
        Self { name: "gpu".into(), kind: kind.map(String::from), count }
    }

    pub fn read(text: &str) -> Self {
        let text = text.strip_prefix("gres:").or(text.strip_prefix("gres/")).unwrap_or(text);
        let counted = text.rsplit_once([':', '=']).and_then(|(rest, last)| Some((rest, count(last)?)));
        let (rest, count) = counted.unwrap_or((text, 1));
        let (name, kind) = rest.split_once(':').map_or((rest, None), |(name, kind)| (name, Some(kind.into())));
        Self { name: name.into(), kind, count }
    }

    /// Whether it is a part of a card.
    pub fn is_share(&self) -> bool {
        matches!(&*self.name, "shard" | "mps")
    }

    fn is_on_card(&self) -> bool {
        self.name == "gpu" || self.is_share()
    }

    /// `a100:2`, as `--gpus` takes it.
    pub fn amount(&self) -> String {
        self.kind.as_ref().map_or_else(|| self.count.to_string(), |kind| format!("{kind}:{}", self.count))
    }
}

/// Digits, with Slurm's suffixes for powers of 1024.
fn count(text: &str) -> Option<u64> {
    let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '+').unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t", "p"].iter().position(|known| suffix.eq_ignore_ascii_case(known))?;
    Some(digits.parse::<u64>().ok()?.saturating_mul(1 << (10 * power)))
}

impl Tres {
    fn parts(&self) -> impl Iterator<Item = &str> {
        self.0.split(',').filter(|part| !part.is_empty())
    }

    /// Its GPUs and shares of GPUs. As in Slurm, a count of 0 is skipped, and the last count of a type stands.
    pub fn cards(&self) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        for item in self.parts().map(Item::read).filter(|item| item.is_on_card() && item.count > 0) {
            items.retain(|earlier| (&earlier.name, &earlier.kind) != (&item.name, &item.kind));
            items.push(item);
        }
        items
    }

    /// Its whole GPUs, of all types.
    pub fn gpus(&self) -> Option<u64> {
        self.cards().iter().filter(|item| !item.is_share()).map(|item| item.count).reduce(u64::saturating_add)
    }

    /// In a list of amounts for each GPU, the largest.
    pub fn for_each_gpu(&self) -> Option<u64> {
        self.cards().iter().map(|item| item.count).max()
    }

    /// Replaces its GPUs and shares. `prefix` is this Slurm's `gres:` or `gres/`.
    pub fn set_cards(&mut self, items: &[Item], prefix: &str) {
        if self.cards() != items {
            let others = self.parts().filter(|part| !Item::read(part).is_on_card()).map(String::from);
            let cards = items.iter().map(|item| format!("{prefix}{}:{}", item.name, item.amount()));
            self.0 = others.chain(cards).collect::<Vec<_>>().join(",");
        }
    }

    /// From 23.11, the list for each task repeats `--cpus-per-task`.
    pub fn set_cpus(&mut self, cpus: u64) {
        let rewrite = |part: &str| match part.get(..4) {
            Some(start @ ("cpu=" | "cpu:")) => format!("{start}{cpus}"),
            _ => part.into(),
        };
        self.0 = self.parts().map(rewrite).collect::<Vec<_>>().join(",");
    }
}
