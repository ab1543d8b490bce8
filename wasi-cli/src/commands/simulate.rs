//! `allot simulate`.

use std::rc::Rc;

use allot_core::api::Simulate;
use allot_core::history::HistoryReader;
use allot_core::quantity;
use allot_core::simulate::{Options, Scheduler};
use clap::ValueHint;

use crate::failure::{Answer, Failure, Outcome};
use crate::output::ReportFormat;
use crate::progress::Progress;
use crate::rule_args::RuleArgs;
use crate::{history_files, output};

const EXAMPLES: &str = "\
Examples:
  allot simulate --history sacct.psv --nodes sinfo.txt
  allot simulate --against origin/main
  allot simulate --old main/rules.yml --new rules.yml --history sacct.psv --nodes sinfo.txt
  allot simulate --add gpu=2 --load 1.5";

/// Replay past jobs through the rules onto the nodes, and show how long they wait
///
/// With no rules, jobs run as they were submitted. With rules, old rules or a what-if, it shows both sides.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Past jobs, in any form that `allot advise` reads [default: the site file's `history`]
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath)]
    history: Vec<String>,
    /// A scheduler's listing of its nodes, for destinations that list none [default: the site file's `nodes`]
    #[arg(long, value_name = "LISTING", value_hint = ValueHint::FilePath)]
    nodes: Option<String>,
    /// Compare with the rules of this git revision
    #[arg(long, value_name = "REV", conflicts_with = "old")]
    against: Option<String>,
    /// Compare with these rule files
    #[arg(long, value_name = "RULES", num_args = 1.., value_hint = ValueHint::FilePath)]
    old: Vec<String>,
    /// The same as RULES, to follow `--old`
    #[arg(long, value_name = "RULES", num_args = 1.., value_hint = ValueHint::FilePath, conflicts_with = "rules")]
    new: Vec<String>,
    /// How jobs are started
    #[arg(long, value_enum, default_value = "backfill")]
    scheduler: Policy,
    /// Slurm's `bf_interval` [default: told from the history's start times, or else 30s]
    #[arg(long, value_name = "DURATION", value_parser = quantity::seconds)]
    backfill_interval: Option<f64>,
    /// The tool of the jobs whose history names none
    #[arg(long, value_name = "TOOL")]
    unnamed: Option<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: ReportFormat,
    /// More machines of a node type, as `allot inventory` names them. May be repeated
    #[arg(long, value_name = "NAME=COUNT", help_heading = "What if")]
    add: Vec<String>,
    /// Fewer machines of a node type, or none. May be repeated
    #[arg(long, value_name = "NAME[=COUNT]", help_heading = "What if")]
    drain: Vec<String>,
    /// Jobs come this many times as fast
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, help_heading = "What if")]
    load: f64,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Policy {
    /// As in Slurm
    Backfill,
    /// As in HTCondor and Kubernetes
    FirstFit,
}

pub fn run(args: Args) -> Outcome {
    let scheduler = match args.scheduler {
        Policy::Backfill => Scheduler::Backfill,
        Policy::FirstFit => Scheduler::FirstFit,
    };
    let Args { add, drain, load, unnamed, mut rules, .. } = args;
    let options =
        Options { scheduler, backfill_interval: args.backfill_interval.map(|it| it as u32), add, drain, load };
    options.check().map_err(|(why, help)| Failure::with_help(why, help))?;
    rules.rules.extend(args.new);
    let site = rules.site()?;
    let (paths, nodes) = history_files::with_nodes(&args.history, &args.nodes, &site)?;
    let is_comparison = args.against.is_some() || !args.old.is_empty();
    let engine = if is_comparison { rules.load(&site)? } else { rules.load_if_any(&site)? };
    let old = match &args.against {
        Some(revision) => Some(rules.read_at(revision, &site)?),
        None if is_comparison => Some((rules.reading.with_rules(&args.old).read(&site)?, Vec::new())),
        None => None,
    };
    old.iter().flat_map(|(_, notes)| notes).for_each(output::remark);
    let bar = Progress::of_files(paths.iter());
    let history = history_files::read(&paths, HistoryReader::new(unnamed.as_deref()).for_queue(), &bar)?;
    let (old, progress) = (old.map(|(files, _)| files), Rc::new(bar.of_shares("replaying the queue")));
    let simulation = engine.call(Simulate { history, nodes, old, unnamed: None, options, progress: Some(progress) })?;
    bar.finish();
    match args.format {
        ReportFormat::Text => output::print(simulation.text)?,
        ReportFormat::Markdown => output::print(simulation.markdown)?,
        ReportFormat::Json => {
            simulation.report.warnings.iter().for_each(output::warning);
            output::print_json(&simulation.report)?;
        }
    }
    Ok(Answer::Yes)
}
