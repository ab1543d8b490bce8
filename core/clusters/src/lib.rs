//! Each host's own model of things: a scheduler's listing of nodes, a Slurm request, a Nextflow pipeline.
//!
//! It may not know of job histories or lint. Start at [`inventory`], [`slurm`] or [`nextflow`]; they are independent.

#![no_std]

extern crate alloc;

pub mod inventory;
pub mod nextflow;
pub mod slurm;
