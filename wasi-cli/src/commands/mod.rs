//! The subcommands. Each is a file with an `Args` type, whose doc comment is its help, and a `run` function.

mod advise;
mod check;
mod completions;
mod decide;
mod diff;
mod dump;
mod explain;
mod fmt;
mod init;
mod inventory;
mod lint;
mod lsp;
mod nextflow;
mod play;
mod query;
mod schema;
mod serve;
mod simulate;
mod test;
mod tools;

use clap::CommandFactory;

use crate::failure::Outcome;

const AFTER_HELP: &str = "\
Exit status:
  0  success
  1  the answer is no: a job not placed, a finding, a failed test, a difference
  2  bad usage, or input that cannot be loaded";

/// Decides what a batch job gets and where it runs, from rule files in the format of Galaxy's TPV
#[derive(clap::Parser)]
#[command(name = "allot", bin_name = "allot", version, after_help = AFTER_HELP)]
pub struct Cli {
    /// Say which rule files are read
    #[arg(short, long, global = true, action = clap::ArgAction::Count, display_order = 900)]
    pub(crate) verbose: u8,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Command {
    #[command(visible_alias = "dry-run")]
    Decide(decide::Args),
    Explain(explain::Args),
    Lint(lint::Args),
    Test(test::Args),
    Diff(diff::Args),
    Check(check::Args),
    Init(init::Args),
    #[command(visible_alias = "format")]
    Fmt(fmt::Args),
    Dump(dump::Args),
    Schema(schema::Args),
    Tools(tools::Args),
    Query(query::Args),
    Inventory(inventory::Args),
    Nextflow(nextflow::Args),
    Serve(serve::Args),
    Advise(advise::Args),
    Simulate(simulate::Args),
    Lsp(lsp::Args),
    Play(play::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Decide(args) => decide::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Lint(args) => lint::run(args),
            Self::Test(args) => test::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Check(args) => check::run(args),
            Self::Init(args) => init::run(args),
            Self::Fmt(args) => fmt::run(args),
            Self::Dump(args) => dump::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Query(args) => query::run(args),
            Self::Tools(args) => tools::run(args),
            Self::Inventory(args) => inventory::run(args),
            Self::Nextflow(args) => nextflow::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Advise(args) => advise::run(args),
            Self::Simulate(args) => simulate::run(args),
            Self::Lsp(args) => lsp::run(args),
            Self::Play(args) => play::run(args),
            Self::Completions(args) => completions::run(args, Cli::command()),
        }
    }
}
