//! The flags of `--format slurm` and the other schedulers' formats.

use allot_core::decide::Decision;
use allot_core::gpu::{Container, UNCHECKED};
use allot_core::job::Job;
use allot_core::render::{Executor, Settings, SlurmGpus, Target};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::failure::{Answer, Outcome};
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Scheduler formats")]
pub struct RenderArgs {
    /// Leave out what the scheduler cannot express, with a warning, instead of refusing
    #[arg(long)]
    lossy: bool,
    /// The option that asks Slurm for GPUs [default: gres]
    #[arg(long, value_name = "OPTION", value_parser = one_of(&SlurmGpus::NAMES))]
    slurm_gpus: Option<SlurmGpus>,
    /// Nextflow's executor [default: the destination's runner]
    #[arg(long, value_name = "NAME", value_parser = one_of(&Executor::NAMES))]
    executor: Option<Executor>,
    /// The engine that Nextflow starts containers with
    #[arg(long, value_name = "ENGINE", value_parser = one_of(&Container::NAMES))]
    container: Option<Container>,
    /// The image of the Kubernetes Pod
    #[arg(long)]
    image: Option<String>,
}

fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name))
        .try_map(|chosen| choices.iter().find(|(name, _)| *name == chosen).map(|(_, it)| *it).ok_or("no such choice"))
}

impl RenderArgs {
    pub fn settings(&self) -> Settings {
        Settings {
            lossy: self.lossy.then_some(true),
            slurm_gpus: self.slurm_gpus,
            executor: self.executor,
            container: self.container,
            image: self.image.as_deref().map(Into::into),
        }
    }

    /// Only what the scheduler can read goes to stdout, so a refusal leaves it empty.
    pub fn print(&self, decision: &Decision, job: &Job, target: Target) -> Outcome {
        let warnings = decision.warnings.iter().filter(|warning| warning.code != UNCHECKED);
        warnings.for_each(|warning| output::warning(&warning.message));
        let Some(placement) = decision.placement() else {
            output::note(decision.summary().trim_end());
            return Ok(Answer::No);
        };
        match placement.render(job, target, &self.settings()) {
            Ok(rendered) => {
                let news = rendered.warnings.iter().filter(|warning| !decision.warnings.contains(warning));
                news.for_each(|warning| output::warning(&warning.message));
                output::print(rendered.text).map(|()| Answer::Yes)
            }
            Err(refusal) => {
                output::error(format_args!("this job {refusal}"), Some("`--lossy` prints the rest"));
                Ok(Answer::No)
            }
        }
    }
}
