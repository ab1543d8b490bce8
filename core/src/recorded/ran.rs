//! What a job was given when it ran, and where a decision differs from that.

use core::fmt;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::{format_amount, format_seconds};
use allot_engine::decide::Decision;
use serde::Serialize;

/// The parts of a decision that a record has, by the decision's keys. A parameter's key is `params.NAME`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Ran(Data);

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub differences: Vec<Compared>,
    /// The keys that agree.
    pub same: Vec<Str>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Compared {
    pub key: Str,
    pub ran: Data,
    pub decided: Data,
}

impl Ran {
    /// Null is passed over.
    pub(super) fn set(&mut self, key: impl Into<Str>, value: Data) {
        if value != Data::Null {
            self.0 = Data::map(self.entries().iter().cloned().chain([(key.into(), value)]));
        }
    }

    pub(super) fn set_amount(&mut self, key: &str, amount: Option<f64>) {
        self.set(key, amount.filter(|amount| amount.is_finite()).map_or(Data::Null, allot_model::gpu::number));
    }

    fn entries(&self) -> &[(Str, Data)] {
        self.0.as_map().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// A parameter that the rules do not set is left out, since Galaxy and its runners add their own.
    pub fn compare(&self, decision: &Decision) -> Comparison {
        let (whole, mut comparison) = (Data::of(decision), Comparison::default());
        if decision.placement().is_none() && !self.is_empty() {
            let differences =
                vec![Compared { key: "status".into(), ran: "ok".into(), decided: decision.status().into() }];
            return Comparison { differences, ..comparison };
        }
        for (key, ran) in self.entries() {
            let decided = match key.strip_prefix("params.") {
                Some(name) => whole.get("params").and_then(|params| params.get(name)),
                None => whole.get(key).or(Some(&Data::Null)),
            };
            match decided {
                Some(decided) if agree(key, ran, decided) => comparison.same.push(key.clone()),
                Some(decided) => {
                    comparison.differences.push(Compared {
                        key: key.clone(),
                        ran: ran.clone(),
                        decided: decided.clone(),
                    });
                }
                None => {}
            }
        }
        comparison
    }
}

fn text(value: &Data) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().into())
}

fn agree(key: &str, ran: &Data, decided: &Data) -> bool {
    match (key, ran.as_f64(), decided.as_f64()) {
        // Schedulers hold memory in whole MiB, and time in whole minutes.
        ("mem", Some(ran), Some(decided)) => (ran - decided).abs() <= 1.0 / 1024.0 + ran * 1e-6,
        ("walltime", Some(ran), Some(decided)) => (ran - decided).abs() < 60.0,
        ("gpus", Some(ran), None) => ran == 0.0,
        (_, Some(ran), Some(decided)) => ran == decided,
        _ => text(ran) == text(decided),
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Against what ran")?;
        for Compared { key, ran, decided } in &self.differences {
            let shown = |value: &Data| match (key.as_str(), value.as_f64()) {
                _ if *value == Data::Null => "nothing".into(),
                ("mem", Some(amount)) => format!("{} GiB", format_amount(amount)),
                ("walltime", Some(amount)) => format_seconds(amount),
                _ => text(value).replace(char::is_control, " "),
            };
            writeln!(out, "  {}: ran with {}, but the rules give {}", key.escape_debug(), shown(ran), shown(decided))?;
        }
        match (&self.same[..], &self.differences[..]) {
            ([], []) => writeln!(out, "  the record does not say what the job was given"),
            ([], _) => Ok(()),
            (same, _) => writeln!(out, "  the same: {}", same.join(", ").escape_debug()),
        }
    }
}
