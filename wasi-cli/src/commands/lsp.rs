//! `allot lsp`.

use crate::failure::Outcome;

/// Run as an editor's language server, on standard input and output
///
/// Each rule file is read with the rest of its site, which is the nearest allot.yml above it.
#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this. There is no other way to connect
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> Outcome {
    crate::lsp::serve()
}
