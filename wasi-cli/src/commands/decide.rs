//! `allot decide`, which TPV calls `dry-run`.

use std::num::NonZero;
use std::rc::Rc;

use allot_core::api::{Decide, Explain};
use allot_core::decide::Decision;
use allot_core::job::Job;
use allot_core::recorded::{Recorded, Tally};
use allot_core::render::{Settings, Target};
use allot_core::rules::RuleSet;

use super::explain;
use crate::chance::ChanceArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::job_args::JobArgs;
use crate::job_files::{self, Jobs};
use crate::job_lines::Batch;
use crate::output;
use crate::render_args::RenderArgs;
use crate::rule_args::{self, RuleArgs};
use crate::tool_args::ToolArgs;

const EXAMPLES: &str = "\
Examples:
  allot decide tools.yml destinations.yml --tool bwa --input 12GiB --user ann@example.org
  allot decide --job-conf job_conf.yml --job job.yml --format json
  allot decide rules.yml --tool trainer --format slurm
  allot decide rules.yml --jobs jobs.jsonl > decisions.jsonl";

/// Decide what a job gets and where it runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The form of the decision [default: text, or json with --jobs]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Decide many jobs: JSON lines or a history in (`-` is stdin), one JSON decision a line out, in order
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, conflicts_with = "one_job")]
    jobs: Option<String>,
    /// The most threads to use on a long file of jobs [default: one a core]
    #[arg(long, value_name = "N", requires = "jobs")]
    threads: Option<NonZero<usize>>,
    /// Also print the reasons to stderr, as `allot explain` does
    #[arg(long, conflicts_with = "jobs")]
    explain: bool,
    /// The form of those reasons
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "text", hide_possible_values = true)]
    output_format: explain::Format,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    tools: ToolArgs,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    chance: ChanceArgs,
    #[command(flatten)]
    render: RenderArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
    /// `#SBATCH` lines
    Slurm,
    /// Lines of a submit file
    #[value(alias = "condor")]
    Htcondor,
    /// A Pod manifest
    #[value(alias = "k8s")]
    Kubernetes,
    /// A block of `nextflow.config`
    Nextflow,
    /// A job's keyword arguments, as JSON
    Toil,
    /// Arguments of `docker run`
    Docker,
    /// Arguments of `apptainer exec`
    #[value(alias = "singularity")]
    Apptainer,
}

impl Format {
    fn target(self) -> Option<Target> {
        Target::from_name(clap::ValueEnum::to_possible_value(&self)?.get_name())
    }
}

pub fn run(args: Args) -> Outcome {
    if args.format.and_then(Format::target).is_none() && args.render.settings() != Settings::default() {
        let message = "`--lossy`, `--slurm-gpus`, `--executor`, `--container` and `--image` need a scheduler's format";
        return Err(Failure::with_help(message, "add `--format slurm`, or another"));
    }
    match &args.jobs {
        Some(path) => decide_many(&args, path),
        None => decide_one(&args),
    }
}

fn decide_one(args: &Args) -> Outcome {
    let site = args.rules.site()?;
    let (engine, tools) = (args.rules.load(&site)?, args.tools.catalogue(&site)?);
    let job = Rc::new(args.job.for_rules(engine.rules()?, tools, args.rules.job_conf.is_some())?.job);
    let seed = args.chance.or_fresh().seed;
    if args.explain {
        let explanation = engine.call(Explain { job: job.clone().into(), seed, down: Vec::new() })?;
        output::note(args.output_format.write(&explanation, explanation.to_text(false))?);
    }
    let decision = engine.call(Decide { seed, ..Decide::new(job.clone()) })?.decision;
    match args.format.unwrap_or(Format::Text) {
        Format::Json => output::print_json(&decision)?,
        Format::Yaml => output::print_yaml(&decision)?,
        format if let Some(target) = format.target() => return args.render.print(&decision, &job, target),
        _ => {
            decision.warnings.iter().for_each(|warning| output::warning(&warning.message));
            output::print(decision.summary())?;
        }
    }
    // The process is about to end, which frees a large rule set faster.
    std::mem::forget(engine);
    Ok(decision.placement().is_some().into())
}

fn decide_many(args: &Args, path: &str) -> Outcome {
    if args.format.is_some_and(|format| format != Format::Json) {
        return Err(Failure::with_help("`--jobs` prints only JSON lines", "drop `--format`, or give one `--job`"));
    }
    let site = args.rules.site()?;
    let (texts, chance) = (args.rules.read(&site)?, args.chance.or_fresh());
    let rules = rule_args::load(&texts)?.rules()?.clone();
    let lines = match job_files::open(path, &args.tools.catalogue(&site)?)? {
        Jobs::Lines(lines) => lines,
        Jobs::Records(records) => return replay(&rules, chance, records),
    };
    let new_worker = || {
        let rules = rule_args::load_quietly(&texts)?.rules()?.clone();
        Ok(move |batch: &Batch| answer(&rules, chance, batch))
    };
    let write = |lines: Vec<u8>, _| output::stream(&lines);
    lines.run(args.threads, |batch| answer(&rules, chance, batch), new_worker, write)?;
    std::mem::forget(rules);
    Ok(Answer::Yes)
}

/// Each decision comes with its job, since the file's rows and its jobs need not be one to one.
fn replay(rules: &RuleSet, chance: ChanceArgs, records: impl Iterator<Item = Recorded>) -> Outcome {
    let (mut tally, mut options) = (Tally::default(), chance.options());
    for (number, record) in (1..).zip(records) {
        options.seed = chance.seed_for_line(number);
        let line = serde_json::to_string(&tally.replay(rules, record, &options)).map_err(Failure::new)?;
        output::stream((line + "\n").as_bytes())?;
    }
    output::note(tally);
    Ok(Answer::Yes)
}

/// One line of JSON for each job of the batch.
fn answer(rules: &RuleSet, chance: ChanceArgs, batch: &Batch) -> Vec<u8> {
    const USUAL_BYTES: usize = 64 << 10;
    let (mut lines, mut options) = (Vec::with_capacity(USUAL_BYTES), chance.options());
    // Reading all, deciding all and then writing all keeps each step's machine code in the processor's cache.
    let jobs: Vec<_> = batch.jobs().map(|(line, job)| (line, job.map(Rc::new))).collect();
    let decide = |(line, job): &(u64, Result<Rc<Job>, _>)| {
        options.seed = chance.seed_for_line(*line);
        match job {
            Ok(job) => rules.decide(job, &options),
            Err(error) => Decision::malformed_job(format!("line {line}: {error}")),
        }
    };
    for decision in jobs.iter().map(decide).collect::<Vec<_>>() {
        // Writing to memory fails only for a key that is not text, and a decision has none.
        let _ = output::write_json(&mut lines, &decision);
        lines.push(b'\n');
    }
    lines
}
