//! The jobs of a history, oldest first.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::GIB;
use allot_model::job::Input;
use allot_sizing::history::{Asker, History, Naming, Run, ToolHistory};

use super::record::Recorded;

pub(super) fn jobs(history: History) -> impl Iterator<Item = Recorded> {
    let places = history.tools.iter().zip(0u32..).flat_map(|(tool, index)| {
        tool.runs.iter().zip(0u32..).map(move |(run, position)| (run.submitted, index, position))
    });
    let mut places: Vec<_> = places.collect();
    places.sort_unstable();
    places.into_iter().filter_map(move |(_, tool, position)| {
        let tool = history.tools.get(tool as usize)?;
        Some(job(tool, tool.runs.get(position as usize)?))
    })
}

/// What the reader of the jobs should know of the files.
pub(super) fn notes(history: &History) -> Vec<String> {
    let mut notes = Vec::new();
    for file in &history.files {
        let remarks = file.set_aside.iter().map(ToString::to_string).chain(file.notes.iter().cloned());
        notes.extend(remarks.map(|remark| format!("{}: {remark}", file.file)));
    }
    let runs = || history.tools.iter().flat_map(|tool| &tool.runs);
    notes.push(
        "a history has no users, roles or parameters, so each job is that of `user@example.org`, with none".into(),
    );
    match runs().filter(|run| run.input.is_nan()).count() {
        0 => {}
        count => notes.push(format!("the size of the input is not known for {count} of {} jobs", runs().count())),
    }
    notes
}

fn job(tool: &ToolHistory, run: &Run) -> Recorded {
    // A history keeps seven digits, so more would be noise.
    let amount = |amount: f32| format!("{amount}").parse().ok().filter(|it: &f64| it.is_finite());
    let mut recorded = Recorded::default();
    recorded.set_user(None, None, None);
    recorded.gaps.clear();
    let job = &mut recorded.job;
    job.tool.id = tool.ids.get(usize::from(run.version)).unwrap_or(&tool.name).clone();
    job.now = (run.submitted > 0).then(|| i64::from(run.submitted) * 1_000_000);
    job.inputs
        .extend((!run.input.is_nan()).then(|| Input { size: (f64::from(run.input) * GIB) as i64, ..Input::default() }));
    if tool.namings.contains(&Naming::Commented) {
        job.params = Data::map([("comment", Data::Str(format!("rule_{}", tool.name).into()))]);
    }
    if run.asker == Asker::Submitter {
        let asked = |asked: f32| amount(asked).map_or(Data::Null, allot_model::gpu::number);
        (job.request.cores, job.request.mem) = (asked(run.cores), asked(run.allocated));
    }
    recorded.ran.set_amount("cores", amount(run.cores));
    recorded.ran.set_amount("mem", amount(run.allocated));
    recorded
}
