//! `allot dump`.

use allot_core::api::Dump;

use crate::failure::{Answer, Outcome};
use crate::output;
use crate::rule_args::RuleArgs;

/// Print the rules of several files merged into one
#[derive(clap::Args)]
pub struct Args {
    /// The form of the output
    #[arg(long, alias = "output-format", value_enum, default_value = "yaml")]
    format: Format,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Yaml,
    Json,
}

pub fn run(args: Args) -> Outcome {
    let merged = args.rules.load(&args.rules.site()?)?.call(Dump {})?;
    match args.format {
        Format::Yaml => output::print_yaml(&merged)?,
        Format::Json => output::print_json(&merged)?,
    }
    Ok(Answer::Yes)
}
