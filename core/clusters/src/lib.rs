//! Each host's own model of things: a scheduler's listing of nodes, a Slurm request, a Pod, a Nextflow pipeline.
//!
//! It may not know of job histories or lint. Start at [`inventory`], [`slurm`], [`kubernetes`] or [`nextflow`].

#![no_std]

extern crate alloc;

pub mod inventory;
pub mod kubernetes;
pub mod nextflow;
pub mod slurm;
