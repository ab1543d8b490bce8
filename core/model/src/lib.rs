//! The things that a decision is about, as plain values: the job, the kinds of GPU, and the nodes that may hold a job.
//!
//! It may not know of rule code or rule files. Start at [`job::Job`]; [`gpu::judge`] says whether a node holds one.

#![no_std]

extern crate alloc;

pub mod gpu;
pub mod job;
