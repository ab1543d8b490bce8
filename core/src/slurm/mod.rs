//! Slurm's own model of a job: its request, the ways in which that may be laid out on nodes, and what the rules make of
//! it. The `job_submit` plug-in only carries fields to and from here.

// The plug-in's side of the model has no caller yet.
#![allow(dead_code)]

mod cluster;
mod document;
mod hosts;
mod layout;
mod request;
mod sbatch;
mod tres;

pub use sbatch::{SbatchJob, job_from_sbatch};
