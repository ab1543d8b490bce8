//! `allot play`.

use std::path::PathBuf;

use crate::failure::{Failure, Outcome};
use crate::play::{Playground, listen};
use crate::rule_args::RuleArgs;

/// Open the site in the playground, served on this machine alone
///
/// It prints an address to open in a browser. The page can save edits back to the site's rules and tests.
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on [default: any that is free]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// The folder of the playground's own files. The Python and npm packages bring theirs
    #[arg(long, value_name = "FOLDER", env = "ALLOT_PLAYGROUND", hide_env_values = true, value_hint = clap::ValueHint::DirPath)]
    playground: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
}

pub fn run(args: Args) -> Outcome {
    let Some(folder) = args.playground.filter(|folder| folder.join("index.html").is_file()) else {
        let help = "use the command of the Python or the npm package, or give `--playground dist/playground`";
        return Err(Failure::with_help("the playground's own files were not found", help));
    };
    listen(args.port, Playground::new(folder, args.rules)?)
}
