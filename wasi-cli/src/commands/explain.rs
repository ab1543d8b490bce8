//! `allot explain`.

use allot_core::Decision;
use allot_core::api::{Explain, Why};
use allot_core::recorded::{Comparison, Ran, Recorded};
use serde::Serialize;

use crate::chance::ChanceArgs;
use crate::failure::{Failure, Outcome};
use crate::job_args::JobArgs;
use crate::output;
use crate::rule_args::RuleArgs;
use crate::tool_args::ToolArgs;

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
    tools: ToolArgs,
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

/// A reply, and for a job that has run, where its decision differs from that.
#[derive(Serialize)]
struct WithRecord<T> {
    #[serde(flatten)]
    reply: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    ran: Option<Comparison>,
}

pub fn run(args: Args) -> Outcome {
    let site = args.rules.site()?;
    let (engine, tools) = (args.rules.load(&site)?, args.tools.catalogue(&site)?);
    let Recorded { job, ran, .. } = args.job.for_rules(engine.rules()?, tools, args.rules.job_conf.is_some())?;
    let (job, seed) = (job.into(), args.chance.seed);
    if args.rule.is_empty() && args.destination.is_empty() {
        let explanation = engine.call(Explain { job, seed, down: Vec::new() })?;
        return print(args.format, &explanation, explanation.to_text(args.full), &explanation.decision, &ran);
    }
    let reply = engine.call(Why { job, seed, rules: args.rule, destinations: args.destination })?;
    let text = reply.why.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    print(args.format, &reply, text, &reply.decision, &ran)
}

fn print(format: Format, reply: &impl Serialize, mut text: String, decision: &Decision, ran: &Ran) -> Outcome {
    if matches!(format, Format::Text) {
        decision.warnings.iter().for_each(|warning| output::warning(&warning.message));
    }
    let ran = (!ran.is_empty()).then(|| ran.compare(decision));
    text.extend(ran.iter().map(|comparison| format!("\n{comparison}")));
    output::print(format.write(&WithRecord { reply, ran }, text)?)?;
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
