//! `allot diff`.

use std::num::NonZero;
use std::rc::Rc;

use allot_core::Str;
use allot_core::api::{Engine, RuleFiles};
use allot_core::data::Data;
use allot_core::decide::Options;
use allot_core::diff::{Comparer, Finding, Report};
use allot_core::job::{Job, JobError, JobFlags};
use allot_core::tools::Catalogue;
use clap::ValueHint;

use crate::chance::ChanceArgs;
use crate::failure::{Failure, Outcome};
use crate::job_files::{self, Jobs};
use crate::job_lines::Batch;
use crate::output::ReportFormat;
use crate::progress::Progress;
use crate::rule_args::{self, ReadingArgs};
use crate::site_file::SiteFile;
use crate::tool_args::ToolArgs;
use crate::{files, output};

const EXAMPLES: &str = "\
Examples:
  allot diff --against origin/main
  allot diff --old main/tools.yml destinations.yml --new tools.yml destinations.yml
  allot diff --old main/rules.yml --new rules.yml --jobs last-year.jsonl --format markdown

Without --jobs, it searches for a job that each edit changes, and lists the edits for which it finds none.
The exit status is 0 when no job changes, and 1 when some do.";

/// Show which jobs a change to the rules moves, resizes or breaks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The rule files before the change, in load order
    #[arg(long, num_args = 1.., value_name = "RULES", value_hint = ValueHint::FilePath)]
    old: Vec<String>,
    /// The rule files after it [default: those of the site file]
    #[arg(long, num_args = 1.., value_name = "RULES", value_hint = ValueHint::FilePath)]
    new: Vec<String>,
    /// Take the old rules from this git revision [default: HEAD, if no rules are given]
    #[arg(long, value_name = "REV", conflicts_with = "old")]
    against: Option<String>,
    /// The jobs to compare, as JSON lines or a history (`-` is stdin) [default: probe jobs made from the rules]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    jobs: Option<String>,
    /// What the live host would say, for each job that has no such answer itself. May be repeated
    #[arg(long, value_name = "NAME=JSON")]
    answer: Vec<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// The most threads to use on a long file of jobs [default: one a core]
    #[arg(long, value_name = "N", requires = "jobs")]
    threads: Option<NonZero<usize>>,
    #[command(flatten)]
    reading: ReadingArgs,
    #[command(flatten)]
    tools: ToolArgs,
    #[command(flatten)]
    chance: ChanceArgs,
}

/// What came of some jobs.
#[derive(Default)]
struct Compared {
    findings: Vec<Finding>,
    bad_lines: Vec<String>,
    /// For JSON: each change after a comma and a line break.
    changes: Vec<u8>,
}

impl Compared {
    fn add(
        &mut self,
        comparer: &Comparer,
        job: &Rc<Job>,
        options: &Options,
        format: ReportFormat,
    ) -> serde_json::Result<()> {
        let (finding, change) = comparer.compare(job, options);
        self.findings.push(finding);
        change.filter(|_| format == ReportFormat::Json).map_or(Ok(()), |change| {
            self.changes.extend(b",\n");
            serde_json::to_writer(&mut self.changes, &change)
        })
    }

    /// JSON's `changes` are written as they come, so that memory does not grow with them.
    fn hand_over(self, report: &mut Report) -> Outcome<()> {
        if let Some(changes) = self.changes.strip_prefix(b",") {
            output::stream(if report.totals.changed == 0 { br#"{"changes":["# } else { b"," })?;
            output::stream(changes)?;
        }
        self.findings.into_iter().for_each(|finding| report.add(finding));
        self.bad_lines.into_iter().for_each(|line| report.add_bad_line(line));
        Ok(())
    }
}

pub fn run(args: Args) -> Outcome {
    let report = match compare(&args) {
        // Only changes are written early.
        Err(Failure::ReaderLeft) => return Ok(false.into()),
        compared => compared?,
    };
    match args.format {
        ReportFormat::Text => output::print(report.to_text())?,
        ReportFormat::Markdown => output::print(report.to_markdown())?,
        ReportFormat::Json => {
            let opening = if report.totals.changed == 0 { r#"{"changes":["# } else { "\n" };
            let rest = serde_json::to_string(&report).map_err(Failure::new)?;
            output::print(format_args!("{opening}],\n{}\n", &rest[1..]))?;
        }
    }
    Ok((report.totals.changed == 0).into())
}

fn answers(args: &Args) -> Outcome<Rc<[(Str, Data)]>> {
    let flags = JobFlags { answers: args.answer.clone(), tool: Some("any".into()), ..JobFlags::default() };
    Ok(flags.apply(Job::default()).map_err(Failure::new)?.answers)
}

/// The old rules and the new.
fn read(args: &Args, site: &SiteFile) -> Outcome<[RuleFiles; 2]> {
    let given = args.reading.with_rules(&args.new);
    if !args.old.is_empty() {
        return Ok([args.reading.with_rules(&args.old).read(site)?, given.read(site)?]);
    } else if args.against.is_none() && !given.is_empty() {
        return Err(Failure::with_help("there are no old rules", "give `--old RULES...` or `--against REV`"));
    }
    let (new, revision) = (given.read(site)?, args.against.as_deref().unwrap_or("HEAD"));
    let (old, notes) = given.read_at(revision, site)?;
    notes.iter().for_each(output::remark);
    rule_args::load_quietly(&old).inspect_err(|_| output::remark(format_args!("these faults are in {revision}")))?;
    Ok([old, new])
}

fn compare(args: &Args) -> Outcome<Report> {
    let site = args.reading.with_rules(&args.new).site()?;
    let (texts, tools) = (read(args, &site)?, args.tools.catalogue(&site)?);
    // What is wrong only with the old rules is no longer worth a warning.
    let comparer_with = |load_new: fn(&RuleFiles) -> Outcome<Engine>, tools: &Catalogue| -> Outcome<Comparer> {
        let (old, new) = (rule_args::load_quietly(&texts[0])?, load_new(&texts[1])?);
        Ok(Comparer::with_tools(old.rules()?.clone(), new.rules()?.clone(), tools))
    };
    let (comparer, options, given) = (comparer_with(rule_args::load, &tools)?, args.chance.options(), answers(args)?);
    let Some(path) = &args.jobs else { return explore(&comparer, &options, &given, args.format) };

    let mut report = comparer.report();
    let lines = match job_files::open(path, &tools)? {
        Jobs::Lines(lines) => lines,
        Jobs::Records(records) => {
            for (number, record) in (1..).zip(records) {
                let compared = compare_jobs(&comparer, args, &given, [(number, Ok(record.job))].into_iter());
                compared.map_err(Failure::new)?.hand_over(&mut report)?;
            }
            return Ok(report);
        }
    };
    let progress = Progress::of_files([path].into_iter());
    let new_worker = || {
        let comparer = comparer_with(rule_args::load_quietly, &Catalogue::default())?;
        let given = answers(args)?;
        Ok(move |batch: &Batch| compare_jobs(&comparer, args, &given, batch.jobs()))
    };
    let worker = |batch: &Batch| compare_jobs(&comparer, args, &given, batch.jobs());
    lines.run(args.threads, worker, new_worker, |compared, bytes| {
        compared.map_err(Failure::new)?.hand_over(&mut report)?;
        progress.advance(bytes);
        progress.say(&format!("{} jobs, {} changed", report.totals.jobs, report.totals.changed));
        Ok(())
    })?;
    progress.finish();
    if report.totals.jobs == 0 {
        let cause = report.bad_lines.first().map(|line| format!(": {line}")).unwrap_or_default();
        let message = format!("{} has no jobs{cause}", files::display_name(path));
        return Err(Failure::with_help(message, "give one job a line as JSON, or leave out `--jobs` for probe jobs"));
    }
    Ok(report)
}

/// Compares probe jobs.
fn explore(comparer: &Comparer, options: &Options, given: &[(Str, Data)], format: ReportFormat) -> Outcome<Report> {
    let (mut written, mut opening) = (Ok(()), "{\"changes\":[\n");
    let report = comparer.explore(options, given, &mut |change| {
        if format == ReportFormat::Json && written.is_ok() {
            let text = serde_json::to_string(&change).map_err(Failure::new);
            written = text.and_then(|text| output::stream([opening, &text].concat().as_bytes()));
            opening = ",\n";
        }
    });
    written.map(|()| report)
}

fn compare_jobs(
    comparer: &Comparer,
    args: &Args,
    given: &[(Str, Data)],
    jobs: impl Iterator<Item = (u64, Result<Job, Box<JobError>>)>,
) -> serde_json::Result<Compared> {
    let (mut compared, mut options) = (Compared::default(), args.chance.options());
    for (line, job) in jobs {
        options.seed = args.chance.seed_for_line(line);
        match job {
            Ok(mut job) => {
                job.add_answers(given);
                compared.add(comparer, &Rc::new(job), &options, args.format)?;
            }
            Err(error) => compared.bad_lines.push(format!("line {line}: {error}")),
        }
    }
    Ok(compared)
}
