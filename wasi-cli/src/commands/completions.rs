//! `allot completions`.

use crate::failure::{Answer, Outcome};
use crate::output;

/// Print a script that completes allot's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(allot completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "allot", &mut script);
    output::print(String::from_utf8_lossy(&script))?;
    Ok(Answer::Yes)
}
