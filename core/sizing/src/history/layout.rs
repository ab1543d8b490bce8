//! What the reader of each format must provide.

use allot_base::prelude::*;

use super::cells::Row;
use super::intake::Intake;
use super::join;
use super::table::{Column, Refusal};

/// What one format makes of a table's rows.
pub(super) trait Layout {
    /// The format's name in reports.
    fn name(&self) -> &'static str;

    /// Refuses a table that lacks a column which the format needs.
    fn begin(&mut self, intake: &mut Intake, shared: &mut Shared) -> Result<(), Refusal>;

    fn row(&mut self, row: &Row, intake: &mut Intake, shared: &mut Shared);

    fn end(&mut self, _: &mut Intake, _: &mut Shared) {}

    /// How short a row may be, if shorter than the header.
    fn fewest_cells(&self) -> Option<usize> {
        None
    }

    /// A column that may hold the separator unquoted, if it comes last.
    fn takes_the_rest(&self) -> Option<usize> {
        None
    }
}

/// What formats remember from one file to the next.
#[derive(Default)]
pub(super) struct Shared {
    pub galaxy: join::Join,
    pub tasks: SeenTasks,
}

/// The column of peaks, unless the table is of use without: for the queue, it may have both of the `times` instead.
pub(super) fn peak_unless(peak: Column, times: [Column; 2], intake: &Intake) -> Option<(Column, &'static str)> {
    (!intake.is_for_queue || !times.iter().all(|column| column.exists())).then_some((peak, "the peak memory"))
}

/// Refuses a table that lacks the tool's name, unless one was given for it, or any of the other columns.
pub(super) fn require(
    what: &str,
    tool: Column,
    needed: &[(Column, &str)],
    intake: &Intake,
    help: &str,
) -> Result<(), Refusal> {
    let lacks_tool = !tool.exists() && intake.unnamed.is_none();
    let columns = lacks_tool.then_some((tool, "which names the tool")).into_iter().chain(needed.iter().copied());
    let lacking: Vec<String> = columns
        .filter(|(column, _)| !column.exists())
        .map(|(column, role)| format!("`{}` ({role})", column.name))
        .collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let or_name = if lacks_tool && lacking.len() == 1 {
        ", or, if all its jobs ran one tool, name it with `--unnamed TOOL`"
    } else {
        ""
    };
    Err(Refusal::new(format!("{what} lacks {}", lacking.join(" and ")), format!("{help}{or_name}")))
}

/// The tasks read so far, in any file, and whether each came from a cached row.
pub(super) type SeenTasks = hashbrown::HashMap<u64, bool, foldhash::fast::FixedState>;
