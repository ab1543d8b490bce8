//! Takes a card's name apart, so that `T4`, `Tesla T4` and `nvidia-tesla-t4` are one name and `A10` is not `A100`.

use allot_base::prelude::*;

/// Words that say who makes or sells a card, not which card it is.
const BRANDING: [&str; 12] =
    ["nvidia", "tesla", "geforce", "quadro", "rtx", "gtx", "amd", "instinct", "generation", "gpu", "oam", "shared"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelName {
    /// What is left of the name without branding and variant, in lower case: `["a100"]`, `["2080", "ti"]`.
    pub words: Vec<Str>,
    /// GiB, where the name gives it.
    pub mem: Option<f64>,
    /// `sxm`, `pcie` or `nvl`.
    pub form: Option<&'static str>,
    /// A MIG profile, such as `1g.5gb`.
    pub slice: Option<Str>,
}

impl ModelName {
    pub fn parse(text: &str) -> Self {
        let lower = text.to_lowercase();
        let mut words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).peekable();
        let mut name = Self::default();
        while let Some(word) = words.next() {
            let word = without_branding(word);
            let next_size = words.peek().and_then(|next| digits_before(next, &["gb"]));
            let has_model = name.words.iter().any(|word| word.contains(|c: char| c.is_ascii_digit()));
            if let (Some(units), Some(size)) = (digits_before(word, &["g"]), next_size) {
                name.slice = Some(format!("{units}g.{size}gb").into());
                words.next();
            } else if let Some(slice) = joined_profile(word) {
                name.slice = Some(slice);
            } else if let Some(size) = digits_before(word, &["gb", "gib", "g"]) {
                name.mem = Some(size.into());
            } else if let Some(size) = digits_before(word, &[""]).filter(|size| has_model && (4..1000).contains(size)) {
                name.mem = Some(size.into());
                words.next_if(|unit| matches!(*unit, "gb" | "gib" | "g"));
            } else if let Some(form) = form_of(word) {
                name.form = Some(form);
            } else if !matches!(word, "" | "mig" | "mega") && !word.starts_with("hbm") {
                name.words.push(word.into());
            }
        }
        // The driver calls the SXM board of the H100 "H100 80GB HBM3".
        if name.form.is_none() && name.words == ["h100"] && lower.contains("hbm3") {
            name.form = Some("sxm");
        }
        // The size in "GH200 480GB" is the host's memory.
        if name.words == ["gh200"] {
            name.mem = name.mem.filter(|mem| *mem == 96.0 || *mem == 144.0);
        }
        name
    }

    /// Whether both name one model, whatever the variant. `2080 Ti` is `2080ti`.
    pub fn same_model(&self, other: &Self) -> bool {
        !self.words.is_empty() && self.letters().eq(other.letters())
    }

    /// Whether both name one model and nothing that both state differs.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.same_model(other)
            && self.mem.zip(other.mem).is_none_or(|(own, other)| own == other)
            && self.form.zip(other.form).is_none_or(|(own, other)| own == other)
    }

    /// GiB in the MIG slice.
    pub fn slice_mem(&self) -> Option<f64> {
        digits_before(self.slice.as_ref()?.split_once('.')?.1, &["gb"]).map(f64::from)
    }

    fn letters(&self) -> impl Iterator<Item = u8> {
        self.words.iter().flat_map(|word| word.bytes())
    }
}

fn without_branding(mut word: &str) -> &str {
    while let Some(rest) = BRANDING.iter().find_map(|brand| word.strip_prefix(brand)) {
        word = rest;
    }
    word
}

fn digits_before(word: &str, suffixes: &[&str]) -> Option<u32> {
    suffixes.iter().find_map(|suffix| word.strip_suffix(suffix)?.parse().ok())
}

/// A MIG profile without its point: `3g40gb` or `1g10`.
fn joined_profile(word: &str) -> Option<Str> {
    let (units, size) = word.split_once('g')?;
    let units = units.parse::<u32>().ok().filter(|units| (1..=7).contains(units))?;
    Some(format!("{units}g.{}gb", digits_before(size, &["gb", "g", ""])?).into())
}

fn form_of(word: &str) -> Option<&'static str> {
    ["sxm", "pcie", "nvl"].into_iter().find(|form| word.trim_end_matches(|c: char| c.is_ascii_digit()) == *form)
}
