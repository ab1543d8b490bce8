//! Job history: what past jobs were given and what they used, read from the files that sites already have.
//!
//! Bytes pass through `gzip`, `lines` and `reader`, then one format's layout, and end in `intake`, which keeps each job
//! or counts why it could not. Nothing but the jobs is held, so a file may be far larger than memory.

mod arrivals;
mod cells;
mod condor;
mod detect;
mod doubt;
mod endings;
mod entry;
mod galaxy;
mod gzip;
mod intake;
mod join;
mod layout;
mod lines;
mod names;
mod nextflow;
mod plain;
mod queueing;
mod reader;
mod records;
mod sacct;
mod snakemake;
mod steps;
mod table;

pub use arrivals::{Arrival, Arrivals, QueuedTool};
pub use doubt::Doubt;
pub use intake::History;
pub use names::Naming;
pub use reader::HistoryReader;
pub(crate) use records::EARLIEST_TIME;
pub use records::{Asker, Ending, FileSummary, Run, SetAside, Timing, ToolHistory, split_version};

/// The query that exports a history from Galaxy's PostgreSQL database, for `psql`.
pub const GALAXY_SQL: &str = include_str!("galaxy.sql");
