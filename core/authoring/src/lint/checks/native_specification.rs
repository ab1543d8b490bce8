//! A native specification that slurm-drmaa refuses or misreads.

use allot_base::prelude::*;
use allot_base::source::{Severity, Span};
use allot_engine::render::native_specification as specification;
use allot_engine::render::native_specification::{Fault, Item, KEYS};
use allot_engine::rules::{Field, Kind};
use allot_lang::value::exceptions::LIMIT_EXCEEDED;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::failures;
use crate::probe;

pub const CHECK: Check = Check {
    code: "native-specification",
    about: "Galaxy hands `native_specification` to slurm-drmaa, not to `sbatch`. That library takes memory as a bare \
        number of MiB and time as hours and minutes, knows no quoting, and lacks many options, such as `--gpus`. \
        Each job that gets such a line fails when it is submitted. The line is judged as it is written, and as it \
        comes out for your sample jobs and for jobs made up from the rules.",
    bad: r#"
tools:
  .*: {cores: 4, mem: 16}
destinations:
  cluster:
    runner: slurm
    params: {native_specification: "--cpus-per-task={cores} --mem={mem}G --time=1-12:00:00"}"#,
    good: r#"
tools:
  .*: {cores: 4, mem: 16}
destinations:
  cluster:
    runner: slurm
    params: {native_specification: "--cpus-per-task={cores} --mem={round(mem * 1024)} --time=36:00:00"}"#,
    run,
    ..Check::ON_LOAD
};

/// Stands for a template's `{...}`, whose value is not known.
const UNKNOWN: char = '…';

fn run(analysis: &Analysis, report: &mut Report) {
    let mut has_any = false;
    for stanza in &analysis.stanzas {
        for (key, value) in stanza.pairs("params") {
            let (Some(key), Some(template)) = (key.as_str().filter(|key| KEYS.contains(key)), value.as_str()) else {
                continue;
            };
            has_any = true;
            let line = without_code(template);
            let heirs = analysis.heirs(stanza.definition).filter(|heir| heir.entity.kind == Kind::Destination);
            let mut runners = heirs.map(|heir| heir.entity.text(Field::Runner)).chain([None]);
            if template.contains("{render.slurm}") {
                let message = "`{render.slurm}` is written for `sbatch`, and slurm-drmaa refuses its memory and time";
                report.error(value.span, message, "write `{render.drmaa}`");
            } else if runners.any(|runner| specification::is_for_slurm(&line, runner)) {
                judge(report, value.span, &line, &format!("`{key}` has"));
            }
        }
    }
    // Rule code may set one too.
    let is_named = |text: &str| KEYS.iter().any(|key| text.contains(key));
    if analysis.all_loaded && (has_any || analysis.blocks.iter().any(|block| is_named(&block.code.text))) {
        judge_results(analysis, report);
    }
}

fn judge_results(analysis: &Analysis, report: &mut Report) {
    let (rules, options) = (analysis.rules, failures::options());
    let probes = probe::jobs(rules, &options, &[]).jobs.into_iter().map(|probe| probe.job);
    let mut seen = OrderedMap::<String, ()>::default();
    for job in analysis.samples.iter().cloned().chain(probes) {
        let decision = rules.decide(&job, &options);
        if decision.reason().is_some_and(|reason| reason.error.as_deref() == Some(LIMIT_EXCEEDED.name)) {
            return;
        }
        let Some(placement) = decision.placement() else { continue };
        let Some((key, line)) = specification::of(&placement.params, placement.runner.as_deref()) else { continue };
        let findings: Vec<&str> = specification::read(line).iter().filter_map(finding).map(|it| it.1).collect();
        // A trace is costly, so each kind of finding gets one for each tool and destination.
        if findings.is_empty()
            || seen.insert(format!("{} {} {}", job.tool.id, placement.destination, findings.concat()), ()).is_some()
        {
            continue;
        }
        let placed = rules.trace(&job, &options).1.placed;
        if let Some(span) = placed.and_then(|entity| entity.params.get(key)?.span()) {
            let span = written_value(analysis, span).unwrap_or(span);
            judge(report, span, line, &format!("a job of `{}` gets", job.tool.id));
        }
    }
}

/// The value alone of the specification that stands in `span`, so that both kinds of finding have one place.
fn written_value(analysis: &Analysis, span: Span) -> Option<Span> {
    let mut pairs = analysis.stanzas.iter().flat_map(|stanza| stanza.pairs("params"));
    pairs.find(|(key, value)| span.contains(key.span) || span.contains(value.span)).map(|(_, value)| value.span)
}

/// Reports the gravest finding of a line, since a place is reported once.
fn judge(report: &mut Report, span: Span, line: &str, who_has: &str) {
    for item in specification::read(line).iter().filter(|item| is_sure(item)) {
        // The checks of units and fractions say it better.
        if item.fault == Some(Fault::NotACount) && report.has_blamed(span) {
            continue;
        }
        if let Some((severity, problem, help)) = finding(item) {
            let written = item.written.replace('\n', "\\n").replace(UNKNOWN, "{...}");
            report.say(severity, span, format!("{who_has} `{written}`, but {problem}"), help);
        }
    }
}

/// Whether the item is at fault whatever its templates give.
fn is_sure(item: &Item) -> bool {
    let (name, value) = item.written.split_once(['=', ' ']).unwrap_or((&item.written, ""));
    match item.fault {
        _ if !item.written.contains(UNKNOWN) => true,
        Some(Fault::Unsupported) => !name.contains(UNKNOWN),
        Some(Fault::NotACount) => value.ends_with(|last: char| last.is_ascii_alphabetic()),
        Some(Fault::NotATime) => value.contains('-'),
        Some(Fault::Quoted) => true,
        None => !value.starts_with(UNKNOWN),
        _ => false,
    }
}

fn finding(item: &Item) -> Option<(Severity, &'static str, &'static str)> {
    let is_gpus = item.written.starts_with("--gpus") || item.written.starts_with("-G");
    let (problem, help) = match item.fault {
        Some(Fault::NotAnOption) => ("that is not an option to slurm-drmaa", "write `--name=value` or `-n value`"),
        Some(Fault::Unsupported) if is_gpus => ("slurm-drmaa has no such option", "write `{render.drmaa_gpus}`"),
        Some(Fault::Unsupported) => ("slurm-drmaa has no such option", "leave it out, or set it in Slurm itself"),
        Some(Fault::NoValue) => ("slurm-drmaa finds no value for it", "write `--name=value`, or leave the option out"),
        Some(Fault::NotACount) if matches!(item.name, Some("mem" | "mem-per-cpu" | "tmp")) => {
            ("slurm-drmaa takes only a whole number of MiB, with no unit", "for `mem`, write `{round(mem * 1024)}`")
        }
        Some(Fault::NotACount) => ("slurm-drmaa takes only a whole number", "round it with `int(...)`"),
        Some(Fault::NotATime) => {
            ("slurm-drmaa takes only hours:minutes[:seconds]", "count days in hours: a day and a half is `36:00:00`")
        }
        Some(Fault::Quoted) => ("slurm-drmaa hands the quotes to Slurm", "write the value without quotes or blanks"),
        Some(Fault::LineBreak) => {
            ("slurm-drmaa splits only at blanks, not at line breaks", "in YAML, start it with `>-`")
        }
        Some(Fault::ValueDropped) => ("slurm-drmaa drops what follows the last `=`", "leave that part out"),
        Some(Fault::EatsNextWord) => ("slurm-drmaa takes the next word for its value", "write the long option"),
        None if item.name == Some("gres") && item.value?.split(',').any(|it| specification::bare_gres(it) == it) => {
            let help = "write `gres/gpu:N` from Slurm 23.11 and `gres:gpu:N` before it, or `{render.drmaa_gpus}`";
            return Some((Severity::Hint, "from Slurm 21.08 on, slurm-drmaa needs a prefix there", help));
        }
        None => return None,
    };
    let is_refused = !matches!(item.fault, Some(Fault::Quoted | Fault::ValueDropped));
    Some((if is_refused { Severity::Error } else { Severity::Warning }, problem, help))
}

/// A template with [`UNKNOWN`] for each of its `{...}`.
fn without_code(template: &str) -> String {
    let (mut line, mut depth) = (String::new(), 0u32);
    for character in template.chars() {
        match (character, depth) {
            ('{', 0) => line.push(UNKNOWN),
            (_, 0) => line.push(character),
            _ => {}
        }
        depth = (depth + u32::from(character == '{')).saturating_sub(u32::from(character == '}'));
    }
    line
}
