//! One kind of GPU as a node has it, and whether it is what a job needs.

use core::fmt;

use allot_base::prelude::*;

use super::accelerator::{Accelerator, Capability, Vendor};
use super::catalogue::{Catalogue, Model};
use super::name::ModelName;
use super::read::{Fields, Invalid, Read};
use super::wording::{self, amount};

/// The labels in which Google's Kubernetes tells a node's card, its MIG profile, and how many Pods share it.
pub const GKE_MODEL: &str = "cloud.google.com/gke-accelerator";
pub const GKE_PARTITION: &str = "cloud.google.com/gke-gpu-partition-size";
pub const GKE_SHARES: &str = "cloud.google.com/gke-max-shared-clients-per-gpu";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// As the site wrote it.
    pub model: Option<Str>,
    /// The site's own name for it: a Slurm type, or the value of a Kubernetes label.
    pub site_type: Option<Str>,
    /// Nominal GiB; of the slice, for a MIG slice.
    pub mem: Option<f64>,
    /// The model comes in several sizes and the site did not say which, so `mem` is the smallest.
    pub mem_is_assumed: bool,
    pub compute: Option<Capability>,
    pub vendor: Option<Vendor>,
    /// How many jobs the scheduler lets onto one card.
    pub shares: u32,
    /// The scheduler hands out one share for each GPU asked for, as Kubernetes and HTCondor do.
    pub is_never_whole: bool,
    /// The Kubernetes label that holds `site_type`, and the resource to ask for, where they are not the vendor's own.
    pub label: Option<Str>,
    pub resource: Option<Str>,
    pub name: ModelName,
}

impl Card {
    pub(super) fn read(fields: Fields, catalogue: &Catalogue) -> Read<Self> {
        let (model, site_type) = (fields.text("gpu_model")?, fields.text("gpu_type")?);
        let typed = site_type.as_deref().map(|text| catalogue.name(text)).unwrap_or_default();
        let mut name = model.as_deref().map_or_else(|| typed.clone(), |text| catalogue.name(text));
        if name.same_model(&typed) {
            (name.mem, name.form) = (name.mem.or(typed.mem), name.form.or(typed.form));
        }
        name.slice = name.slice.or(typed.slice);
        let stated = fields.size("gpu_mem")?;
        if name.slice.is_none() {
            name.mem = stated.or(name.mem);
        }
        let variants = catalogue.variants(&name);
        let usual = variants.first().and_then(|model| model.mem);
        let known = stated.or(name.slice_mem()).or(name.mem);
        let family = variants.first().copied().or(catalogue.family(&name));
        let compute = Capability::read(fields, "gpu_compute")?.or(family.and_then(|model| model.compute));
        let vendor = fields.choice("gpu_vendor", &Vendor::NAMES)?.or(family.and_then(|model| model.vendor));
        let shares = fields.whole("gpu_shares")?.unwrap_or(1);
        if shares == 0 {
            return Err(Invalid::new("`gpu_shares` must be at least 1").at("gpu_shares"));
        }
        let is_never_whole = fields.flag("gpu_only_shares")? == Some(true);
        if is_never_whole && shares == 1 {
            let invalid = Invalid::new("the node has `gpu_only_shares` but no `gpu_shares`");
            return Err(invalid.help(String::from("say how many shares a card has")).at("gpu_only_shares"));
        }
        Ok(Self {
            is_never_whole,
            mem: known.or(usual),
            mem_is_assumed: known.is_none() && variants.iter().any(|model| model.mem > usual),
            compute,
            vendor: vendor
                .or_else(|| model.iter().chain(&site_type).find_map(|text| Vendor::named_in(text)))
                .or(compute.map(|_| Vendor::Nvidia)),
            shares,
            label: fields.text("gpu_label")?,
            resource: fields.text("gpu_resource")?,
            model,
            site_type,
            name,
        })
    }

    pub fn of(model: &Model) -> Self {
        Self {
            model: Some(model.name.clone()),
            mem: model.mem,
            compute: model.compute,
            vendor: model.vendor,
            shares: 1,
            name: model.parsed.clone(),
            ..Self::default()
        }
    }

    pub fn is_slice(&self) -> bool {
        self.name.slice.is_some()
    }

    pub fn has_type(&self, text: &str) -> bool {
        self.site_type.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(text))
    }

    /// Whether `text`, an item of `models`, names this card. A model's name alone means a whole card, unless the job
    /// has said how much memory is enough.
    fn is_named(&self, text: &str, need: &Accelerator, catalogue: &Catalogue) -> bool {
        let wanted = catalogue.name(text);
        if wanted.slice.is_some() {
            return wanted.slice == self.name.slice && (wanted.words.is_empty() || wanted.agrees_with(&self.name));
        }
        if catalogue.family(&wanted).is_none() && self.has_type(text) {
            return true;
        }
        let size_is_right = self.is_slice() || wanted.mem.is_none() || wanted.mem == self.mem;
        wanted.agrees_with(&self.name) && size_is_right && (!self.is_slice() || need.least_mem().is_some())
    }

    /// Whether `text`, an item of `exclude_models`, might name this card.
    fn may_be(&self, text: &str, catalogue: &Catalogue) -> bool {
        let barred = catalogue.name(text);
        let model_agrees = barred.agrees_with(&self.name) || (barred.words.is_empty() && barred.slice.is_some());
        self.has_type(text) || (model_agrees && (barred.slice.is_none() || barred.slice == self.name.slice))
    }

    /// Why a job with that need cannot use `portion` of this card: 1, or less for a share. Each follows the card's name.
    pub fn objections(&self, need: &Accelerator, portion: f64, catalogue: &Catalogue) -> Vec<String> {
        let mut found = Vec::new();
        let models = need.models();
        if !models.is_empty() && !models.iter().any(|text| self.is_named(text, need, catalogue)) {
            let whole = if self.is_slice() { "a whole " } else { "" };
            found.push(format!("is not {whole}{}", models.join(" or ")));
        }
        if let Some(barred) = need.exclude_models().iter().find(|text| self.may_be(text, catalogue)) {
            found.push(format!("is excluded as {barred}"));
        } else if !need.exclude_models().is_empty() && self.model.is_none() && catalogue.family(&self.name).is_none() {
            found.push("may be an excluded model (give the node `gpu_model`)".into());
        }
        if let Some(least) = need.least_mem() {
            match self.mem.map(|mem| mem * portion) {
                Some(mem) if mem + 1e-9 >= least => {}
                Some(mem) => {
                    let note = match (portion < 1.0, self.mem_is_assumed) {
                        (true, _) => " in this job's share",
                        (_, true) => " (its smallest size; give the node `gpu_mem`)",
                        _ => "",
                    };
                    found.push(format!("has {} GiB{note}, under the {} needed", amount(mem), amount(least)));
                }
                None => found.push("has unknown memory (give the node `gpu_mem`)".into()),
            }
        }
        for wanted in
            wording::distinct([need.vendor, need.api.and_then(super::accelerator::Api::vendor)].into_iter().flatten())
        {
            match self.vendor {
                Some(vendor) if vendor == wanted => {}
                Some(vendor) if need.vendor == Some(wanted) => found.push(format!("is {vendor}'s, not {wanted}'s")),
                Some(_) => found.extend(need.api.map(|api| format!("does not run {}", api.name()))),
                None => found.push("has an unknown vendor (give the node `gpu_model` or `gpu_vendor`)".into()),
            }
        }
        if let Some(least) = need.min_compute {
            match (self.compute, self.vendor) {
                (Some(compute), _) if compute >= least => {}
                (Some(compute), _) => found.push(format!("has compute capability {compute}, under the {least} needed")),
                (None, Some(Vendor::Amd | Vendor::Intel)) => found.push("has no NVIDIA compute capability".into()),
                (None, _) => found.push("has unknown compute capability (give the node `gpu_compute`)".into()),
            }
        }
        if need.whole == Some(true) && (self.is_slice() || portion < 1.0) {
            found.push("is not a whole card".into());
        }
        found
    }
}

/// Its name, as the site wrote it.
impl fmt::Display for Card {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = self.model.as_deref().or(self.site_type.as_deref()).unwrap_or("unnamed GPU");
        out.write_str(name)?;
        match &self.name.slice {
            Some(slice) if !name.contains(slice.as_str()) => write!(out, " {slice}"),
            _ => Ok(()),
        }
    }
}
