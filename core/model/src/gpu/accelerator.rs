//! What a job needs of its GPUs: the `accelerator` key, in its long form and in all of Toil's.

use core::fmt;

use allot_base::data::Data;
use allot_base::prelude::*;

use super::read::{Fields, Invalid, Read, Step};
use super::wording::{self, amount};

/// More than any machine holds, so a larger count is a card's name taken for a number.
const MOST_GPUS: u32 = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Accelerator {
    /// Given by Toil's forms only. It sets `gpus`.
    pub count: Option<u32>,
    /// The count is 1 only because none was written, so a `gpus` beside it wins.
    pub count_is_implied: bool,
    /// Nominal GiB a card.
    pub min_mem: Option<f64>,
    pub min_compute: Option<Capability>,
    pub models: Option<Vec<Str>>,
    pub exclude_models: Option<Vec<Str>>,
    pub vendor: Option<Vendor>,
    pub api: Option<Api>,
    /// Never a MIG slice or a share of a card.
    pub whole: Option<bool>,
    pub optional: Option<bool>,
}

impl Accelerator {
    /// allot's own keys, then those of Toil's dict form.
    pub const KEYS: [&str; 12] = [
        "min_mem",
        "min_compute",
        "models",
        "exclude_models",
        "vendor",
        "api",
        "whole",
        "optional",
        "count",
        "kind",
        "brand",
        "model",
    ];

    pub fn read(data: &Data) -> Result<Self, Invalid> {
        let read = match data {
            Data::Null => Self::default(),
            Data::Int(count) => Self::from_text(&count.to_string())?,
            Data::Str(text) => Self::from_text(text.trim())?,
            Data::Map(_) => Self::from_fields(Fields::new(data, "accelerator", &Self::KEYS)?)?,
            Data::List(items) => Self::from_list(items)?,
            _ => return Err(Invalid::expected("accelerator", "a mapping, a count or a form such as `cuda:2`", data)),
        };
        super::read::within_limit(read.models().len().max(read.exclude_models().len()), "models in one list")?;
        match (read.vendor, read.api.and_then(Api::vendor)) {
            (Some(vendor), Some(only)) if vendor != only => {
                Err(Invalid::new(format!("no {vendor} card runs that API, which is {only}'s")).at("api"))
            }
            _ => Ok(read),
        }
    }

    /// `N`, `WORD` or `WORD:N`.
    fn from_text(text: &str) -> Read<Self> {
        let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
        let (word, count) = match *text.split(':').map(str::trim).collect::<Vec<_>>() {
            [count] if is_number => ("gpu", count),
            [word] if !word.is_empty() => (word, "1"),
            [word, count] if !word.is_empty() => (word, count),
            [_, model, count] => {
                let invalid = Invalid::new(format!("`{text}` is Slurm's form, which `accelerator` does not take"));
                return Err(invalid.help(format!("write `{model}:{count}`")));
            }
            _ => return Err(Invalid::new(format!("`{text}` is not an accelerator")).help(Self::forms())),
        };
        let count = match count.parse::<u32>() {
            Ok(count) if count <= MOST_GPUS => count,
            Ok(_) if word.eq_ignore_ascii_case("gpu") => {
                let invalid = Invalid::new(format!("`{text}` is ambiguous: Toil reads it as {count} GPUs"));
                return Err(invalid.help(format!("for the card, write `models: [\"{count}\"]` or `rtx{count}:1`")));
            }
            _ => {
                let message = format!("the count in `{text}` must be a whole number from 0 to {MOST_GPUS}");
                let is_fraction = count.parse::<f64>().is_ok_and(|count| count > 0.0 && count < 1.0);
                let help =
                    if is_fraction { format!("for part of a card, write `gpus: {count}`") } else { Self::forms() };
                return Err(Invalid::new(message).help(help));
            }
        };
        let mut read =
            Self { count: Some(count), count_is_implied: !is_number && !text.contains(':'), ..Self::default() };
        let is_word = |name: &str| name.eq_ignore_ascii_case(word);
        if let Some((_, vendor)) = Vendor::NAMES.iter().find(|(name, _)| is_word(name)) {
            read.vendor = Some(*vendor);
        } else if let Some((_, api)) = Api::NAMES.iter().find(|(name, _)| is_word(name)) {
            read.api = Some(*api);
        } else if ["tpu", "fpga", "npu", "ipu"].into_iter().any(is_word) {
            return Err(Invalid::new(format!("`{word}` is not a GPU, the only kind of accelerator that is placed")));
        } else if !is_word("gpu") {
            read.models = Some(vec![word.into()]);
        }
        Ok(read)
    }

    fn forms() -> String {
        "write a count, or a model, vendor or API with a count: `2`, `a100:2`, `cuda:1`".into()
    }

    fn from_fields(fields: Fields) -> Read<Self> {
        for (own, toils) in [("vendor", "brand"), ("models", "model")] {
            if fields.get(own).is_some() && fields.get(toils).is_some() {
                let invalid = Invalid::new(format!("`{toils}` is Toil's name for `{own}`, and both are given"));
                return Err(invalid.help(format!("keep `{own}`")).within(Step::Key(toils.into())));
            }
        }
        fields.choice("kind", &[("gpu", ())])?;
        let is_toils = ["kind", "brand", "model"].iter().any(|key| fields.get(key).is_some());
        let count = fields.whole("count")?;
        if count.is_some_and(|count| count > MOST_GPUS) {
            return Err(Invalid::new(format!("`count` must be at most {MOST_GPUS}")).at("count"));
        }
        Ok(Self {
            count: count.or(is_toils.then_some(1)),
            count_is_implied: count.is_none() && is_toils,
            min_mem: fields.size("min_mem")?,
            min_compute: Capability::read(fields, "min_compute")?,
            models: fields.texts("models")?.or(fields.texts("model")?),
            exclude_models: fields.texts("exclude_models")?,
            vendor: fields.choice("vendor", &Vendor::NAMES)?.or(fields.choice("brand", &Vendor::NAMES)?),
            api: fields.choice("api", &Api::NAMES)?,
            whole: fields.flag("whole")?,
            optional: fields.flag("optional")?,
        })
    }

    /// Toil's list asks for all of its items, which adds up when they are alike.
    fn from_list(items: &[Data]) -> Read<Self> {
        let (mut kind, mut total) = (None, 0u32);
        for (index, item) in items.iter().enumerate() {
            let within = |invalid: Invalid| invalid.within(Step::Item(index));
            if item.as_list().is_some() {
                return Err(within(Invalid::new("a list of accelerators cannot hold another list")));
            }
            let mut read = Self::read(item).map_err(within)?;
            total = total.saturating_add(read.count.take().unwrap_or(1));
            read.count_is_implied = false;
            if *kind.get_or_insert_with(|| read.clone()) != read {
                let invalid =
                    Invalid::new("this list asks for cards of several kinds at once, and a job gets one kind");
                return Err(within(invalid.help(String::from("for a choice of cards, write `models: [A100, H100]`"))));
            }
        }
        Ok(Self { count: Some(total), ..kind.unwrap_or_default() })
    }

    /// Key by key, with this one's keys winning.
    pub fn over(&self, under: &Self) -> Self {
        Self {
            count: self.count.or(under.count),
            count_is_implied: false,
            min_mem: self.min_mem.or(under.min_mem),
            min_compute: self.min_compute.or(under.min_compute),
            models: self.models.clone().or_else(|| under.models.clone()),
            exclude_models: self.exclude_models.clone().or_else(|| under.exclude_models.clone()),
            vendor: self.vendor.or(under.vendor),
            api: self.api.or(under.api),
            whole: self.whole.or(under.whole),
            optional: self.optional.or(under.optional),
        }
    }

    /// The long form, without the count.
    pub fn to_data(&self) -> Data {
        let names = |names: &Vec<Str>| Data::list(names.iter().cloned().map(Data::Str));
        let entries = [
            ("min_mem", self.min_mem.map(wording::number)),
            ("min_compute", self.min_compute.map(|compute| compute.to_string().as_str().into())),
            ("models", self.models.as_ref().map(names)),
            ("exclude_models", self.exclude_models.as_ref().map(names)),
            ("vendor", self.vendor.map(|vendor| vendor.name().into())),
            ("api", self.api.map(|api| api.name().into())),
            ("whole", self.whole.map(Data::Bool)),
            ("optional", self.optional.map(Data::Bool)),
        ];
        Data::map(entries.into_iter().filter_map(|(key, value)| Some((key, value?))))
    }

    pub fn models(&self) -> &[Str] {
        self.models.as_deref().unwrap_or_default()
    }

    pub fn exclude_models(&self) -> &[Str] {
        self.exclude_models.as_deref().unwrap_or_default()
    }

    /// The least memory, if it asks for any.
    pub fn least_mem(&self) -> Option<f64> {
        self.min_mem.filter(|mem| *mem > 0.0)
    }

    /// The vendor that is named, or that the API or a compute capability leaves.
    pub fn implied_vendor(&self) -> Option<Vendor> {
        self.vendor.or(self.api.and_then(Api::vendor)).or(self.min_compute.map(|_| Vendor::Nvidia))
    }

    /// Each thing that it asks of a card, in words that follow "a GPU".
    pub fn conditions(&self) -> Vec<String> {
        let any_of = |names: &[Str]| (!names.is_empty()).then(|| names.join(" or "));
        let conditions = [
            any_of(self.models()).map(|names| format!("of model {names}")),
            any_of(self.exclude_models()).map(|names| format!("other than {names}")),
            self.least_mem().map(|mem| format!("with at least {} GiB", amount(mem))),
            self.min_compute.map(|compute| format!("of compute capability {compute} or more")),
            self.vendor.map(|vendor| format!("from {vendor}")),
            self.api.filter(|api| api.vendor().is_some()).map(|api| format!("for {}", api.name())),
            (self.whole == Some(true)).then(|| "not sliced or shared".into()),
        ];
        conditions.into_iter().flatten().collect()
    }

    /// Whether there is any card that it would not take.
    pub fn is_choosy(&self) -> bool {
        !self.conditions().is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Nvidia,
    Amd,
    Intel,
}

impl Vendor {
    pub const NAMES: [(&str, Self); 3] = [("nvidia", Self::Nvidia), ("amd", Self::Amd), ("intel", Self::Intel)];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The vendor whose name or brand is in a card's name.
    pub fn named_in(text: &str) -> Option<Self> {
        text.to_lowercase().split(|c: char| !c.is_alphabetic()).find_map(|word| match word {
            "nvidia" | "tesla" | "geforce" | "quadro" | "rtx" | "gtx" => Some(Self::Nvidia),
            "amd" | "instinct" | "radeon" => Some(Self::Amd),
            "intel" => Some(Self::Intel),
            _ => None,
        })
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["NVIDIA", "AMD", "Intel"][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Cuda,
    Rocm,
    Opencl,
}

impl Api {
    pub const NAMES: [(&str, Self); 3] = [("cuda", Self::Cuda), ("rocm", Self::Rocm), ("opencl", Self::Opencl)];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// The only vendor whose cards run it.
    pub fn vendor(self) -> Option<Vendor> {
        [Some(Vendor::Nvidia), Some(Vendor::Amd), None][self as usize]
    }
}

/// NVIDIA's compute capability. It is a version, not a number: 10.0 is above 9.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capability {
    pub major: u8,
    pub minor: u8,
}

impl Capability {
    /// `8`, `8.6` or `sm_86`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (major, minor) = match text.strip_prefix("sm") {
            Some(digits) => digits.trim_start_matches('_').parse::<u8>().ok().map(|both| (both / 10, both % 10))?,
            None => {
                let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
                (major.parse().ok()?, minor.parse().ok()?)
            }
        };
        ((1..30).contains(&major) && minor < 10).then_some(Self { major, minor })
    }

    pub fn from_data(value: &Data) -> Option<Self> {
        value.as_str().map_or_else(|| Self::parse(&value.to_string()), Self::parse)
    }

    pub fn read(fields: Fields, key: &str) -> Read<Option<Self>> {
        fields.read(key, "an NVIDIA compute capability such as \"8.0\"", Self::from_data)
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)
    }
}
