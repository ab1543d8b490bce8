//! Jobs that no destination takes.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::decide::{Objection, Trace, Verdict};
use allot_engine::rules::{Entry, Field, Kind, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};
use crate::lint::failures;

pub const CHECK: Check = Check {
    code: "no-destination",
    about: "No destination accepts this job, so it fails. The linter finds these by running your sample jobs, and \
        jobs that it makes up for each entry and each side of each condition. Files without destinations are not \
        blamed.",
    bad: "
tools:
  fold:
    rules:
      - {if: input_size >= 8, mem: 300}
destinations:
  cluster: {runner: slurm, max_accepted_mem: 180}",
    good: "
tools:
  fold:
    rules:
      - {if: input_size >= 8, mem: 180}
destinations:
  cluster: {runner: slurm, max_accepted_mem: 180}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for failure in
        analysis.failures.iter().filter(|failure| matches!(failure.decision.verdict, Verdict::NoDestination(_)))
    {
        let trace = analysis.rules.trace(&failure.job, &failures::options()).1;
        // User-defined tools are turned away by default, which is no fault in rules that never speak of them.
        let is_meant = trace.matched.iter().any(|it| it.entry.key.contains("user_defined"));
        if failure.job.tool.uuid.is_some() && !failure.is_sample && !is_meant {
            continue;
        }
        let mut refusals: Vec<_> = trace.destinations.iter().collect();
        refusals.sort_by_key(|run| run.objections.len());
        // With no objection, a destination's own rule or the `rank` turned the job away on purpose.
        let Some(closest) = refusals.first().filter(|run| !run.objections.is_empty()) else { continue };
        let causes =
            refusals.iter().flat_map(|run| run.objections.iter().rev()).filter_map(|it| cause(analysis, &trace, it));
        let own_entry = trace.matched.iter().rfind(|it| !it.is_default).map(|it| (it.entry.entity.span, true));
        let Some((span, is_certain)) = causes.into_iter().next().or(own_entry) else { continue };
        if report.has_said_about(span) {
            continue;
        }
        // A made-up job that joins a role or user with just any tool may be one that nobody runs.
        let is_joined = trace.matched.iter().any(|it| it.entry.entity.kind != Kind::Tool && !it.is_default);
        let tools: Vec<&Entry> = trace.matched.iter().filter(|it| !it.is_default).map(|it| &it.entry).collect();
        let is_real = failure.is_sample
            || (is_certain && !is_joined && !is_borrowed(analysis, &tools, span) && failure.job.tool.uuid.is_none());
        let reasons: Vec<String> = closest.objections.iter().map(ToString::to_string).collect();
        let help = format!("the closest is `{}`: {}", closest.entry.key, reasons.join("; "));
        report.say(warning_if(is_real), span, format!("no destination takes {}", failure.describe()), help);
    }
    too_large_for_all(analysis, report);
}

/// What the job's own entries wrote that led to an objection, and whether it holds for any size of input.
fn cause(analysis: &Analysis, trace: &Trace, objection: &Objection) -> Option<(Span, bool)> {
    let (span, is_certain) = match objection {
        Objection::Amount { amount, .. } => {
            let setting = &trace.asked.iter().find(|sized| sized.field == *amount)?.setting;
            (setting.span()?, analysis.block(setting).is_none_or(|formula| !formula.code.text.contains("input_size")))
        }
        Objection::Tag { tag, is_the_jobs: true } => (tag.span?, true),
        Objection::Nodes { .. } => return None,
        Objection::Tag { tag, .. } => {
            (trace.job.as_ref()?.tags.all().iter().find(|own| own.name == tag.name)?.span?, true)
        }
    };
    let is_shared = trace
        .matched
        .iter()
        .filter(|it| it.is_default)
        .flat_map(|it| it.entry.lineage.iter())
        .any(|it| it.body.span.contains(span));
    (!is_shared || trace.matched.iter().all(|it| it.is_default)).then_some((span, is_certain))
}

/// Whether the tool is only known from a shared file, such as the tool database, so that the site may not even have it.
/// Such a file comes from a URL, or has many of its entries overridden by later files.
fn is_borrowed(analysis: &Analysis, tools: &[&Entry], cause: Span) -> bool {
    const MANY: usize = 10;
    let is_overridden = |entry: &&Entry| {
        entry.entity.span.file > cause.file
            && entry.lineage.iter().any(|earlier| earlier.key == entry.key && earlier.entity.span.file == cause.file)
    };
    let is_shared = analysis.rules.sources().file(cause).is_some_and(|file| file.name.contains("://"))
        || analysis.rules.entries(Kind::Tool).values().filter(is_overridden).nth(MANY).is_some();
    // A much shorter key is one for many tools, which says nothing about this one.
    let longest = tools.iter().map(|tool| tool.key.len()).max().unwrap_or(0);
    is_shared && tools.iter().all(|tool| tool.entity.span.file == cause.file || tool.key.len() + 4 < longest)
}

/// Finds the plainest case even in rules that no probe job reaches.
fn too_large_for_all(analysis: &Analysis, report: &mut Report) {
    for resource in Resource::ALL {
        let limits =
            analysis.destinations().iter().map(|it| it.entity.number(resource.max_accepted).unwrap_or(f64::INFINITY));
        let Some(largest) = limits.reduce(f64::max) else { continue };
        for entry in analysis.job_side().filter(|entry| entry.entity[resource.max].is_none()) {
            for (_, rule) in entry
                .entity
                .rules()
                .iter()
                .filter(|(_, rule)| rule[resource.max].is_none() && rule.number(Field::If) != Some(0.0))
            {
                let Some(asked) = rule.number(resource.amount).filter(|asked| *asked > largest) else { continue };
                if let Some(span) =
                    rule[resource.amount].as_ref().and_then(|it| it.span()).filter(|span| !report.has_said_about(*span))
                {
                    let message = format!("no destination takes a job whose `{}` is {asked}", resource.amount.key());
                    report.say(
                        warning_if(!is_borrowed(analysis, &[entry], span)),
                        span,
                        message,
                        format!("the largest `{}` is {largest}", resource.max_accepted.key()),
                    );
                }
            }
        }
    }
}
