//! Says a placed job in a scheduler's own language.
//!
//! What a target cannot express is turned into allowed node types where the destination lists its `nodes`. Otherwise
//! the job is refused, unless [`Settings::lossy`] is on.

mod carry_htcondor;
mod carry_slurm;
mod container;
mod draft;
mod drmaa;
mod google;
mod htcondor;
mod kubernetes;
pub mod native_specification;
mod nextflow;
mod params;
mod quote;
mod settings;
mod slurm;
mod submission;
mod toil;

use allot_base::prelude::*;
use allot_base::source::Warning;

use self::draft::Draft;

pub use quote::groovy as groovy_string;
pub use settings::{Executor, Settings, SlurmGpus, Target};
pub use submission::{Inexpressible, Rendered, Submission};

impl Submission {
    /// The names that [`Submission::fragment`] answers: what a template writes after `render.`.
    pub const FRAGMENTS: [&str; 8] =
        ["slurm", "slurm_gpus", "drmaa", "drmaa_gpus", "htcondor", "require_gpus", "docker", "apptainer"];

    /// `settings` sit over the destination's own.
    pub fn render(&self, target: Target, settings: &Settings) -> Result<Rendered, Inexpressible> {
        let mut draft = Draft::new(self, settings);
        let (text, data) = match target {
            Target::Slurm => slurm::script(&mut draft),
            Target::Htcondor => htcondor::description(&mut draft),
            Target::Kubernetes => kubernetes::pod(&mut draft),
            Target::Nextflow => nextflow::config(&mut draft),
            Target::Toil => toil::arguments(&mut draft),
            Target::Docker => container::docker(&mut draft),
            Target::Apptainer => container::apptainer(&mut draft),
        };
        params::warn_of_the_rest(&mut draft, target);
        let is_wide = [&self.request.nodes, &self.request.tasks].iter().any(|count| count.as_f64() > Some(1.0));
        if is_wide && target != Target::Slurm {
            draft.cannot("the job has several tasks or nodes, which only the output for Slurm can say");
        }
        Ok(Rendered { target, text, data, warnings: draft.finish(target)? })
    }

    /// Text for a destination's `params`, where the host adds the job's name and environment itself.
    pub fn fragment(&self, name: &str) -> Option<Result<(String, Vec<Warning>), Inexpressible>> {
        let mut draft = Draft::new(self, &Settings::default());
        let (target, text) = match name {
            "slurm" => (Target::Slurm, carry_slurm::line(&slurm::options(&mut draft))),
            "slurm_gpus" => (Target::Slurm, carry_slurm::line(&slurm::gpu_options(&mut draft))),
            "drmaa" => (Target::Slurm, drmaa::line(&mut draft, slurm::options)),
            "drmaa_gpus" => (Target::Slurm, drmaa::line(&mut draft, slurm::gpu_options)),
            "htcondor" => (Target::Htcondor, htcondor::lines(&htcondor::commands(&mut draft))),
            "require_gpus" => (Target::Htcondor, htcondor::require_gpus(&mut draft).unwrap_or_else(|| "true".into())),
            "docker" => (Target::Docker, container::docker_inside_job(&mut draft)),
            "apptainer" => (Target::Apptainer, container::apptainer_inside_job(&mut draft)),
            _ => return None,
        };
        Some(draft.finish(target).map(|warnings| (text, warnings)))
    }
}
