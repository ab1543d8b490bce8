//! What a rendering starts from, and what it gives.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::{Catalogue, Demand, NodeVerdict};
use allot_model::job::ClusterRequest;
use serde::{Deserialize, Serialize};

use super::settings::{Settings, Target};

/// A placed job, with what is known of the machines that it may land on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Submission {
    /// The tool's id.
    pub name: Option<Str>,
    pub id: Option<i64>,
    pub runner: Option<Str>,
    pub demand: Demand,
    /// Empty when the destination has no `nodes`.
    pub nodes: Vec<NodeVerdict>,
    /// As in the decision.
    pub env: Data,
    /// As in the decision. What they tell a scheduler is carried over, or warned of.
    pub params: Data,
    /// The destination's `render` key.
    pub settings: Settings,
    /// Year and month, from the same key.
    pub slurm_version: Option<(u32, u32)>,
    pub catalogue: Rc<Catalogue>,
    /// The submitter's counts, partition and account, which no rule changes.
    pub request: ClusterRequest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rendered {
    pub target: Target,
    /// Ready to paste. It ends with a newline, unless it is empty.
    pub text: String,
    /// The same for programs. Slurm: long options to unquoted values (`true` for a bare flag). HTCondor: commands to
    /// values. Kubernetes: the manifest. Nextflow: directives to Groovy source. Toil: keyword arguments. Docker and
    /// Apptainer: a list of arguments.
    pub data: Data,
    pub warnings: Vec<Warning>,
}

/// What a target cannot express, one reason each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Inexpressible {
    pub target: Target,
    pub reasons: Vec<String>,
}

impl core::fmt::Display for Inexpressible {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        write!(out, "cannot be written for {}: {}", self.target.name(), self.reasons.join("; "))
    }
}
