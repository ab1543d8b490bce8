//! `allot explain`.

use std::rc::Rc;

use allot_core::Decision;
use allot_core::explain::{self, NotFound, Why};
use serde::Serialize;

use crate::chance::ChanceArgs;
use crate::failure::{Failure, Outcome};
use crate::job_args::JobArgs;
use crate::output;
use crate::rule_args::RuleArgs;

const EXAMPLES: &str = "\
Examples:
  allot explain tools.yml destinations.yml --tool bwa --input 12GiB
  allot explain rules.yml --job job.yml --rule big_input
  allot explain rules.yml --job job.yml --rule rules.yml:42
  allot explain rules.yml --job job.yml --destination gpu_cluster";

/// Show why a job gets what it gets, or why a rule or destination did not apply
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Say why this rule did or did not fire: its id, or FILE:LINE
    #[arg(long, value_name = "ID")]
    rule: Vec<String>,
    /// Say why this destination did or did not get the job
    #[arg(long, value_name = "ID")]
    destination: Vec<String>,
    /// Cut nothing short, and give every reason and every overridden value
    #[arg(long)]
    full: bool,
    #[arg(long, value_enum, default_value = "text", alias = "output-format")]
    format: Format,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    job: JobArgs,
    #[command(flatten)]
    chance: ChanceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Yaml,
}

#[derive(Serialize)]
struct Answers {
    decision: Decision,
    why: Vec<Why>,
}

pub fn run(args: Args) -> Outcome {
    let rules = args.rules.load()?;
    let (job, options) = (Rc::new(args.job.read(args.rules.job_conf.is_some())?), args.chance.options());
    if args.rule.is_empty() && args.destination.is_empty() {
        let explanation = explain::explain(&rules, &job, &options);
        return print(args.format, &explanation, explanation.to_text(args.full), &explanation.decision);
    }
    let not_found = |NotFound { message, help }| Failure::with_help(message, help);
    let mut why = Vec::new();
    for name in &args.rule {
        why.extend(explain::why_rule(&rules, &job, &options, name).map_err(not_found)?);
    }
    for id in &args.destination {
        why.push(explain::why_destination(&rules, &job, &options, id).map_err(not_found)?);
    }
    let text = why.iter().map(Why::to_string).collect::<Vec<_>>().join("\n");
    let answers = Answers { decision: rules.decide(&job, &options), why };
    print(args.format, &answers, text, &answers.decision)
}

fn print(format: Format, document: &impl Serialize, text: String, decision: &Decision) -> Outcome {
    if matches!(format, Format::Text) {
        decision.warnings.iter().for_each(|warning| output::warning(&warning.message));
    }
    output::print(format.write(document, text)?)?;
    Ok(decision.placement().is_some().into())
}

impl Format {
    pub fn write(self, document: &impl Serialize, text: String) -> Outcome<String> {
        match self {
            Self::Text => Ok(text),
            Self::Json => serde_json::to_string_pretty(document).map(|json| json + "\n").map_err(Failure::new),
            Self::Yaml => serde_yaml::to_string(document).map_err(Failure::new),
        }
    }
}
