//! Facts about GPU models: the built-in ones, and those that a site adds under `global.gpu_models`.

use core::cell::OnceCell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::accelerator::{Capability, Vendor};
use super::name::ModelName;
use super::read::{Fields, Invalid, Read};
use super::wording::distinct;

/// One variant of a GPU model.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub name: Str,
    pub vendor: Option<Vendor>,
    /// Nominal GiB.
    pub mem: Option<f64>,
    /// MiB that the driver reports, which is often less.
    pub reported_mib: Option<u32>,
    pub compute: Option<Capability>,
    pub driver_name: Option<Str>,
    pub google_name: Option<Str>,
    pub aliases: Vec<Str>,
    pub parsed: ModelName,
}

/// A site's models, and behind them the built-in ones, which are read on first use.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    site: Vec<Model>,
    built_in: OnceCell<Vec<Model>>,
}

impl PartialEq for Catalogue {
    fn eq(&self, other: &Self) -> bool {
        self.site == other.site
    }
}

impl Catalogue {
    pub const KEYS: [&str; 7] = ["vendor", "mem", "compute", "reported_mib", "driver_name", "google_name", "aliases"];

    /// Adds a mapping of names to facts. For a model that is already known, the facts left out are kept.
    pub fn extend(&mut self, models: &Data) -> Result<(), Invalid> {
        let entries = models.as_map().ok_or_else(|| Invalid::expected("gpu_models", "a mapping of names", models))?;
        super::read::within_limit(self.site.len() + entries.len(), "GPU models")?;
        for (name, facts) in entries {
            let model = self.read_model(name, facts).map_err(|invalid| invalid.at(name))?;
            self.site.retain(|earlier| earlier.name != model.name);
            self.site.insert(0, model);
        }
        Ok(())
    }

    fn read_model(&self, name: &Str, facts: &Data) -> Read<Model> {
        let fields = Fields::new(facts, name, &Self::KEYS)?;
        let mut parsed = ModelName::parse(name);
        if parsed.words.is_empty() {
            return Err(Invalid::new(format!("`{name}` does not name a GPU model")));
        }
        let mem = fields.size("mem")?.or(parsed.mem);
        let variants = self.variants(&parsed);
        let known = variants.iter().find(|model| model.mem == mem).or(variants.first());
        let same = known.filter(|model| mem.is_none() || model.mem == mem);
        let compute = Capability::read(fields, "compute")?.or(known.and_then(|model| model.compute));
        let vendor = fields.choice("vendor", &Vendor::NAMES)?.or(known.and_then(|model| model.vendor));
        parsed.mem = mem.or(same.and_then(|model| model.mem));
        Ok(Model {
            name: name.clone(),
            vendor: vendor.or(Vendor::named_in(name)).or(compute.map(|_| Vendor::Nvidia)),
            mem: parsed.mem,
            reported_mib: fields.whole("reported_mib")?.or(same.and_then(|model| model.reported_mib)),
            compute,
            driver_name: fields.text("driver_name")?.or(same.and_then(|model| model.driver_name.clone())),
            google_name: fields.text("google_name")?.or(same.and_then(|model| model.google_name.clone())),
            aliases: fields.texts("aliases")?.unwrap_or_default(),
            parsed,
        })
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        let built_in = self.built_in.get_or_init(|| include_str!("catalogue.txt").lines().filter_map(row).collect());
        self.site.iter().chain(built_in)
    }

    /// Takes a name apart. A site's own spelling of a model stands for that model.
    pub fn name(&self, text: &str) -> ModelName {
        let written = ModelName::parse(text);
        let is_spelling = |spelling: &Str| {
            let spelling = ModelName::parse(spelling);
            spelling.same_model(&written) && (spelling.mem, spelling.form) == (written.mem, written.form)
        };
        let is_named = |model: &&Model| {
            !model.parsed.same_model(&written)
                && model.aliases.iter().chain(&model.driver_name).chain(&model.google_name).any(is_spelling)
        };
        match self.site.iter().find(is_named) {
            Some(model) => ModelName { slice: written.slice.clone(), ..model.parsed.clone() },
            // Google's name for the 40 GB A100 alone is also how people write any A100, so it is left open.
            None => written,
        }
    }

    /// The variants that a name can mean: a site's own first, then the smallest.
    pub fn variants(&self, name: &ModelName) -> Vec<&Model> {
        self.models().filter(|model| model.parsed.agrees_with(name)).collect()
    }

    /// Any variant of the named model, for the facts that all its variants share.
    pub fn family(&self, name: &ModelName) -> Option<&Model> {
        self.models().find(|model| model.parsed.same_model(name))
    }

    pub fn knows(&self, text: &str) -> bool {
        let name = self.name(text);
        self.family(&name).is_some() || (name.words.is_empty() && name.slice.is_some())
    }

    /// Each model's everyday name, without its variants.
    pub fn names(&self) -> Vec<&str> {
        fn everyday(name: &str) -> &str {
            let (first, rest) = name.split_once(' ').unwrap_or((name, ""));
            if ModelName::parse(rest).words.is_empty() { first } else { name }
        }
        distinct(self.models().map(|model| everyday(&model.name)))
    }

    /// "did you mean `A100`?" for an unknown model. `others` are more names to consider.
    pub fn suggest(&self, text: &str, others: &[&str]) -> Option<String> {
        let names = || self.names().into_iter().chain(others.iter().copied());
        let driver_names = self.models().filter_map(|model| model.driver_name.as_deref());
        did_you_mean(text, names())
            .or_else(|| did_you_mean(&ModelName::parse(text).words.join(" "), names()))
            .or_else(|| did_you_mean(text, driver_names))
    }

    /// The nominal size of a card whose driver reports `mib`.
    pub fn nominal(&self, name: &ModelName, mib: f64) -> f64 {
        let reported = mib / 1024.0;
        let sizes = self.models().filter(|model| model.parsed.same_model(name)).filter_map(|model| model.mem);
        let mut sizes = name.slice_mem().or(name.mem).into_iter().chain(sizes);
        sizes.find(|size| (size * REPORTED_SHARE..=size * 1.01).contains(&reported)).unwrap_or(libm::round(reported))
    }

    /// The fewest MiB that a card of at least `nominal` GiB reports, and that no smaller card does.
    pub fn least_reported(&self, nominal: f64, more_sizes: &[f64]) -> u64 {
        let sizes = || self.models().filter_map(|model| model.mem).chain(more_sizes.iter().copied());
        let next = sizes().filter(|size| *size >= nominal).fold(f64::INFINITY, f64::min);
        let below = sizes().filter(|size| *size < nominal).fold(0.0, f64::max);
        (nominal.min(next * REPORTED_SHARE) * 1024.0).max(below * 1024.0 + 1.0) as u64
    }
}

/// Error correction and the driver keep up to a tenth of a card: HTCondor sees 14931 MiB of a 16 GiB T4.
const REPORTED_SHARE: f64 = 0.9;

fn row(line: &'static str) -> Option<Model> {
    let mut cells = line.split('|').map(str::trim).map(|cell| Some(cell).filter(|cell| !cell.is_empty()));
    let (name, mem, target) = (cells.next()??, cells.next()??.parse().ok()?, cells.next()??);
    Some(Model {
        name: Str::from(name),
        vendor: Some(if target.starts_with("gfx") { Vendor::Amd } else { Vendor::Nvidia }),
        mem: Some(mem),
        compute: Capability::parse(target),
        reported_mib: cells.next()?.and_then(|cell| cell.parse().ok()),
        driver_name: cells.next()?.map(Str::from),
        google_name: cells.next()?.map(Str::from),
        aliases: Vec::new(),
        parsed: ModelName { mem: Some(mem), ..ModelName::parse(name) },
    })
}
