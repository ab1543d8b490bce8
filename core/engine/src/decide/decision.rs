//! The decision document: what a job gets, or why it gets nothing.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Place;
use allot_lang::value::Warning;
use serde::{Deserialize, Serialize};

use super::allotment::Allotment;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decision {
    #[serde(flatten)]
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Verdict {
    Ok(Box<Placement>),
    /// A `fail:` rule, an abstract entry, or more than a pool can ever give.
    Refused(Reason),
    NoDestination(Reason),
    /// Not now; ask again.
    Wait(Reason),
    NeedsHost(Reason),
    /// Rule code raised, a limit was hit, or the job is malformed.
    Error(Reason),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Placement {
    /// The destination's id, or its `destination_name_override`.
    pub destination: Str,
    pub runner: Option<Str>,
    /// A number, or null if no rule set it. So are `mem` (GiB) and `gpus`.
    pub cores: Data,
    pub mem: Data,
    pub gpus: Data,
    /// A list of mappings, such as `{name, value}`, `{execute}` and `{file}`.
    pub env: Data,
    /// A mapping.
    pub params: Data,
    /// A list of mappings.
    pub resubmit: Data,
    /// A list.
    pub tags: Data,
    /// The ids of the destinations that accept the job, best first.
    pub candidates: Vec<Str>,
    /// The pools that the job was admitted to. Only when there are pools and a user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pools: Option<Vec<Str>>,
    /// `walltime`, `accelerator`, `fit` and their kin, for rules that use allot's own keys.
    #[serde(flatten)]
    pub allotment: Allotment,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reason {
    /// For an error: the exception's class name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Str>,
    pub message: String,
    /// The rule code or entry that caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// When the live host is needed: the key of the job's `answers` that would do instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Str>,
    /// How many bytes at the start of `message` only say where it happened.
    #[serde(skip)]
    pub place_prefix: usize,
}

impl Reason {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// The message without the place, which moves whenever a file is edited.
    pub fn gist(&self) -> &str {
        self.message.get(self.place_prefix..).unwrap_or(&self.message)
    }
}

impl Decision {
    /// The answer to a job that cannot be read.
    pub fn malformed_job(message: impl Into<String>) -> Self {
        let reason = Reason { error: Some("InvalidJob".into()), ..Reason::new(message) };
        Self { verdict: Verdict::Error(reason), warnings: Vec::new() }
    }

    /// Appends the decision as one line of JSON, with no line end.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        // Writing to memory fails only for a key that is not text, and a decision has none.
        out.extend(serde_json::to_vec(self).unwrap_or_default());
    }

    pub fn status(&self) -> &'static str {
        match self.verdict {
            Verdict::Ok(_) => "ok",
            Verdict::Refused(_) => "refused",
            Verdict::NoDestination(_) => "no_destination",
            Verdict::Wait(_) => "wait",
            Verdict::NeedsHost(_) => "needs_host",
            Verdict::Error(_) => "error",
        }
    }

    pub fn placement(&self) -> Option<&Placement> {
        if let Verdict::Ok(placement) = &self.verdict { Some(placement) } else { None }
    }

    pub fn reason(&self) -> Option<&Reason> {
        match &self.verdict {
            Verdict::Ok(_) => None,
            Verdict::Refused(reason)
            | Verdict::NoDestination(reason)
            | Verdict::Wait(reason)
            | Verdict::NeedsHost(reason)
            | Verdict::Error(reason) => Some(reason),
        }
    }
}
