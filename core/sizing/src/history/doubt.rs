//! Why a tool's history may show less than its jobs need, so that it must not be cut.

use core::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// The export lacks this column, which tells a kill from another end.
    NoEnding(&'static str),
    NoTaskCount,
    UnknownState,
    UnmeasuredNodes,
    UnmeasuredStep,
    /// The sum of a job's tasks and steps is only an upper bound, and it reaches the allocation.
    TasksMayFillNode,
    FarOverAllocation,
    /// The export lacks this column, without which CPU time cannot be turned into cores.
    NoCpuScope(&'static str),
    TasksShareNode,
    /// Unrelated jobs have the name.
    CommonName,
    /// No later job will have the name.
    NameOfOneRun,
}

impl Doubt {
    pub(crate) fn is_about_name(self) -> bool {
        matches!(self, Self::CommonName | Self::NameOfOneRun)
    }

    pub(crate) fn is_only_about_cores(self) -> bool {
        matches!(self, Self::NoCpuScope(_) | Self::TasksShareNode)
    }
}

impl Display for Doubt {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NoEnding(column) => {
                return write!(out, "the export lacks `{column}`, which shows whether a job was killed");
            }
            Self::NoCpuScope(column) => {
                return write!(out, "the export lacks `{column}`, which shows what its CPU time covers");
            }
            Self::NoTaskCount => {
                "`MaxRSS` is one task's, and the export lacks `NTasks` and `TRESUsageInTot`, which cover the others"
            }
            Self::UnknownState => "some of its jobs have a state that is not known, and may be a kill",
            Self::UnmeasuredNodes => "some of its jobs had nodes whose use was not recorded",
            Self::UnmeasuredStep => "some of its jobs had a long step whose memory was not recorded",
            Self::TasksMayFillNode => "the tasks and steps on one node may together use all that it gets",
            Self::FarOverAllocation => "some of its jobs are recorded as using over four times what they were given",
            Self::TasksShareNode => "rules give cores to each task, and its CPU time is that of several together",
            Self::CommonName => "unrelated jobs get this name by default; if it is one tool here, use `--include NAME`",
            Self::NameOfOneRun => {
                "no later run will have this name; for Snakemake, export `Comment`, which names the rule"
            }
        })
    }
}
