//! `allot query`.

use allot_core::api::Query;
use allot_core::query;

use crate::chance::ChanceArgs;
use crate::failure::{Answer, Outcome};
use crate::output;
use crate::rule_args::RuleArgs;
use crate::tool_args::ToolArgs;

const EXAMPLES: &str = "\
Examples:
  allot query rules.yml --tools tools/ --where 'gpus > 0'
  allot query rules.yml --without gpu_cluster --where 'changed and status != \"ok\"'
  allot query rules.yml --format csv > tools.csv";

/// Show what each tool gets, and the conditions that change it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Keep the rows for which this is true. It is in the rules' language, over the keys of a row
    #[arg(long = "where", value_name = "EXPR")]
    filter: Option<String>,
    /// Show what tools would get without this destination. May be repeated
    #[arg(long, value_name = "DESTINATION")]
    without: Vec<String>,
    /// Whose jobs they are [default: a signed-in user who has no entry]
    #[arg(long, value_name = "EMAIL")]
    user: Option<String>,
    /// A role of that user. May be repeated
    #[arg(long, value_name = "NAME")]
    role: Vec<String>,
    /// What the live host would say. May be repeated
    #[arg(long, value_name = "NAME=JSON")]
    answer: Vec<String>,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    tools: ToolArgs,
    #[command(flatten)]
    chance: ChanceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

pub fn run(args: Args) -> Outcome {
    let (site, is_drain) = (args.rules.site()?, !args.without.is_empty());
    let (engine, tools) = (args.rules.load(&site)?, args.tools.catalogue(&site)?.into());
    let Args { filter, without, user, role: roles, answer: answers, .. } = args;
    let table = engine.call(Query { tools, filter, without, user, roles, answers, seed: args.chance.seed })?;
    table.notes.iter().for_each(output::remark);
    match args.format {
        Format::Json => output::print_json(&table.rows)?,
        Format::Csv => output::print(query::to_csv(&table.rows, is_drain))?,
        Format::Text if table.rows.is_empty() => output::print("no rows\n")?,
        Format::Text => output::print(query::to_text(&table.rows))?,
    }
    Ok(Answer::Yes)
}
