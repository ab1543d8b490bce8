//! The subcommands. Each is a file with an `Args` type, whose doc comment is its help, and a `run` function.

mod advise;
mod completions;
mod decide;
mod diff;
mod dump;
mod explain;
mod fmt;
mod inventory;
mod lint;
mod nextflow;
mod schema;
mod serve;
mod test;

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Command {
    #[command(visible_alias = "dry-run")]
    Decide(decide::Args),
    Explain(explain::Args),
    Lint(lint::Args),
    Test(test::Args),
    Diff(diff::Args),
    #[command(visible_alias = "format")]
    Fmt(fmt::Args),
    Dump(dump::Args),
    Schema(schema::Args),
    Inventory(inventory::Args),
    Nextflow(nextflow::Args),
    Serve(serve::Args),
    Advise(advise::Args),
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
            Self::Fmt(args) => fmt::run(args),
            Self::Dump(args) => dump::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Inventory(args) => inventory::run(args),
            Self::Nextflow(args) => nextflow::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Advise(args) => advise::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
