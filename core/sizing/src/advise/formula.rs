//! The memory that is advised, as a function of the job and as rule code.

use allot_base::prelude::*;
use allot_lang::script::Language;
use serde::Serialize;

use crate::history::Run;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Formula {
    /// GiB, for every job or, with a line, for those that have no input.
    pub constant: f64,
    pub line: Option<Line>,
    /// Whether a job that asks for less keeps what it asked for.
    pub within_request: bool,
}

/// `base + per_gib * input_size`, from `least` to `most` GiB.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Line {
    pub base: f64,
    pub per_gib: f64,
    pub least: f64,
    pub most: f64,
}

impl Formula {
    pub fn constant(constant: f64) -> Self {
        Self { constant, line: None, within_request: false }
    }

    pub(super) fn at(&self, run: &Run) -> f32 {
        let on_line = |line: Line| (line.base + line.per_gib * f64::from(run.input)).max(line.least).min(line.most);
        let amount = self.line.filter(|_| !run.input.is_nan()).map_or(self.constant, on_line) as f32;
        if self.within_request { amount.min(run.allocated) } else { amount }
    }

    /// Rounded up to tidy figures, and kept from `least` to `most`.
    pub(super) fn tidied(&self, least: f64, most: f64) -> Self {
        let bounded = |amount: f64| tidy(amount).max(least).min(most);
        let line = self.line.map(|line| Line {
            base: tidy(line.base),
            per_gib: tidy(line.per_gib),
            least: bounded(line.least),
            most: bounded(line.most),
        });
        Self { constant: bounded(self.constant), line: line.filter(|line| line.least < line.most), ..*self }
    }

    pub(super) fn is_number(&self) -> bool {
        self.line.is_none() && !self.within_request
    }

    pub(super) fn code(&self, language: Language) -> String {
        let constant = self.constant;
        let sized = self.line.map(|Line { base, per_gib, least, most }| {
            let sum =
                if base > 0.0 { format!("{base} + {per_gib} * input_size") } else { format!("{per_gib} * input_size") };
            if least > base { format!("min(max({least}, {sum}), {most})") } else { format!("min({sum}, {most})") }
        });
        let amount = match (sized, language) {
            (None, _) => constant.to_string(),
            (Some(sized), Language::Rhai) => format!("if input_size > 0 {{ {sized} }} else {{ {constant} }}"),
            (Some(sized), _) => format!("{sized} if input_size else {constant}"),
        };
        let most = self.line.map_or(constant, |line| line.most.max(constant));
        match language {
            _ if !self.within_request => amount,
            Language::Rhai => format!("min({amount}, job.request.mem ?? {most})"),
            // Galaxy's own jobs have no request.
            _ => format!("min({amount}, hasattr(job, \"request\") and job.request.mem or {most})"),
        }
    }
}

/// Rounds up by at most 1%, to a figure such as 1.27, 3.42, 6.25, 12.6 or 62.5.
pub(super) fn tidy(amount: f64) -> f64 {
    rounded(amount, |steps| libm::ceil(steps - 1e-4))
}

pub(super) fn tidy_down(amount: f64) -> f64 {
    rounded(amount, |steps| libm::floor(steps + 1e-4))
}

fn rounded(amount: f64, round: fn(f64) -> f64) -> f64 {
    if amount <= 0.0 || !amount.is_finite() {
        return amount.max(0.0);
    }
    // In hundredths of its leading digit, and scaled by an exact power of ten, so that the result prints short.
    let exponent = libm::floor(libm::log10(amount)) - 2.0;
    let power = libm::pow(10.0, exponent.abs());
    let hundredths = if exponent < 0.0 { amount * power } else { amount / power };
    let step = if hundredths < 200.0 {
        1.0
    } else if hundredths < 500.0 {
        2.0
    } else {
        5.0
    };
    let whole = round(hundredths / step) * step;
    if exponent < 0.0 { whole / power } else { whole * power }
}

/// To two decimals, as the figures in a report are.
pub(super) fn hundredths(amount: impl Into<f64>) -> f64 {
    libm::round(amount.into() * 100.0) / 100.0
}
