//! Code that raises when a job runs through it.

use allot_base::prelude::*;
use allot_base::source::Severity;
use allot_engine::decide::Verdict;

use crate::lint::analysis::{Analysis, Block};
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "job-fails",
    tpv_code: Some("T103"),
    about: "Rule code raised an exception for one of your sample jobs, or for a job that the linter made up from the \
        rules. Made-up jobs have no real parameters, so code that reads those is judged by sample jobs only.",
    bad: "
tools:
  fold:
    rules:
      - if: job.get_param_values(app)['mode'].get('kind') == 'deep'
        gpus: 1",
    good: "
tools:
  fold:
    rules:
      - if: |
          mode = job.get_param_values(app)['mode']
          isinstance(mode, dict) and mode.get('kind') == 'deep'
        gpus: 1",
    jobs: r#"
{"tool": "fold", "params": {"mode": "quick"}}"#,
    run,
    ..Check::ON_LOAD
};

/// What made-up jobs do not have as real ones do.
const JOB_DETAILS: [&str; 9] = [
    "param",
    "job_args_match",
    "input_dataset",
    "get_dataset",
    "metadata",
    "preferences",
    "requirement",
    "resource_field",
    "dynamic_tool",
];

fn run(analysis: &Analysis, report: &mut Report) {
    for failure in &analysis.failures {
        let Verdict::Error(reason) = &failure.decision.verdict else { continue };
        let Some(span) = reason.place.as_ref().and_then(|place| analysis.span_of(place)) else { continue };
        let block = analysis.blocks.iter().find(|block| block.code.span.contains(span));
        if report.has_blamed(block.map_or(span, |block| block.code.span)) {
            continue;
        }
        let class = reason.error.as_deref().unwrap_or_default();
        let reads_details = |block: &Block| {
            let text = block.code.text.replace("entity.params", "");
            JOB_DETAILS.iter().any(|word| text.contains(word)) || (text.contains("tool.id") && class == "IndexError")
        };
        // An amount may pass a made-up parameter on to the next.
        let uses_such_amount = |block: &Block| {
            let mut amounts = analysis.blocks.iter().filter(|other| other.stage.amount().is_some());
            amounts.any(|other| {
                core::ptr::eq(other.stanza.definition, block.stanza.definition)
                    && block.read_of(other.key).is_some()
                    && reads_details(other)
            })
        };
        let severity = match class {
            _ if failure.is_sample => Severity::Error,
            "NameError" | "UnboundLocalError" | "ImportError" | "Unsupported" | "LimitExceeded" => Severity::Warning,
            _ if block.is_some_and(|it| reads_details(it) || uses_such_amount(it)) => continue,
            // A made-up job may join a tool and a role that never meet, or be anonymous where none is.
            "IncompatibleTagsException" => Severity::Hint,
            _ if failure.job.user.is_none()
                && reason.message.contains("NoneType")
                && block.is_some_and(|it| it.read_of("user").is_some()) =>
            {
                continue;
            }
            _ => Severity::Warning,
        };
        let help = "`allot explain` shows how such a job gets here";
        report.say(severity, span, format!("{} fails here: {}", failure.describe(), reason.gist()), help);
    }
}
