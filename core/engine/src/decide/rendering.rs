//! From a decision to the job in a scheduler's own language.

use allot_base::prelude::*;
use allot_model::gpu::Demand;
use allot_model::job::Job;
use serde::{Deserialize, Serialize};

use super::decision::{Decision, Placement};
use crate::render::{Inexpressible, Rendered, Settings, Submission, Target};

/// A decision, and the same in one scheduler's language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rendering {
    pub decision: Decision,
    /// Null when the job was not placed, or when the target cannot express it.
    pub rendered: Option<Rendered>,
    /// What the target cannot express.
    pub inexpressible: Vec<String>,
}

impl Rendering {
    pub fn new(decision: Decision, job: &Job, target: Target, settings: &Settings) -> Self {
        let (rendered, inexpressible) = match decision.placement().map(|placed| placed.render(job, target, settings)) {
            Some(Err(refusal)) => (None, refusal.reasons),
            outcome => (outcome.and_then(Result::ok), Vec::new()),
        };
        Self { decision, rendered, inexpressible }
    }
}

impl Placement {
    /// The job as `target` takes it. `settings` sit over the destination's own.
    pub fn render(&self, job: &Job, target: Target, settings: &Settings) -> Result<Rendered, Inexpressible> {
        self.submission(job).render(target, settings)
    }

    pub fn submission(&self, job: &Job) -> Submission {
        let known = self.allotment.submission.as_deref().cloned().unwrap_or_default();
        let (cores, mem, gpus) = (self.cores.as_f64(), self.mem.as_f64(), self.gpus.as_f64().unwrap_or(0.0));
        Submission {
            name: Some(job.tool.id.clone()),
            id: job.id,
            runner: self.runner.clone(),
            demand: Demand { cores, mem, gpus, ..known.demand },
            env: self.env.clone(),
            params: self.params.clone(),
            request: job.request.cluster.as_deref().cloned().unwrap_or_default(),
            ..known
        }
    }
}
