//! Slurm's own model of a job: its request, the ways in which that may be laid out on nodes, and what the rules make of
//! it. The `job_submit` plug-in only carries fields to and from here.

mod cluster;
mod document;
mod grant;
mod hosts;
mod layout;
mod plugin;
mod request;
mod resize;
mod review;
mod sbatch;
mod steps;
mod tres;
mod update;

pub use plugin::{Call, Reply};
pub(crate) use sbatch::holding_of;
pub use sbatch::{SbatchJob, job_from_sbatch};
