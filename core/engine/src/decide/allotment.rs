//! What a decision says beyond TPV's keys.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::Fit;
use serde::{Deserialize, Serialize};

use crate::render::Submission;

/// Each key is there only when the rules or the request set it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Allotment {
    /// Seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub walltime: Option<u64>,
    /// A mapping: what the job needs of each card, with every key worked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accelerator: Option<Data>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exclusive: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queue: Option<Str>,
    /// The node types that hold the job, at a destination with `nodes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fit: Option<Vec<Fit>>,
    /// What rendering needs besides.
    #[serde(skip)]
    pub submission: Option<Rc<Submission>>,
}

/// By what the decision shows.
impl PartialEq for Allotment {
    fn eq(&self, other: &Self) -> bool {
        (self.walltime, &self.accelerator, self.exclusive, &self.queue, &self.fit)
            == (other.walltime, &other.accelerator, other.exclusive, &other.queue, &other.fit)
    }
}
