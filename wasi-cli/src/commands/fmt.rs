//! `allot fmt`, which TPV calls `format`.

use std::time::Duration;

use allot_core::source::{SourceFile, Sources};
use allot_core::{limits, tidy};

use crate::failure::{Failure, Outcome};
use crate::{files, output};

const URL_TIMEOUT: Duration = Duration::from_secs(30);

/// Tidy rule files, keeping every comment and every decision
#[derive(clap::Args)]
#[command(after_help = "With neither flag, the one file that is given is printed, as `tpv format` does.")]
pub struct Args {
    /// Rule files (`-` is stdin)
    #[arg(value_name = "FILE", required = true, value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Change the files in place
    #[arg(short, long)]
    write: bool,
    /// Only name the files that are not tidy, with status 1 if there are any
    #[arg(long, conflicts_with = "write")]
    check: bool,
}

pub fn run(args: Args) -> Outcome {
    if args.files.len() > 1 && !args.write && !args.check {
        return Err(Failure::with_help("only one file can be printed", "give `--write` or `--check`"));
    }
    if let Some(path) = args.files.iter().find(|path| args.write && (*path == "-" || files::is_url(path))) {
        return Err(Failure::with_help(format_args!("`{path}` cannot be changed in place"), "drop `--write`"));
    }
    let (mut is_untidy, mut last_failure) = (false, None::<Failure>);
    for path in &args.files {
        match tidy_one(&args, path) {
            Ok(has_changes) => is_untidy |= has_changes,
            Err(failure) => last_failure.replace(failure).iter().for_each(Failure::report),
        }
    }
    last_failure.map_or(Ok((!(args.check && is_untidy)).into()), Err)
}

fn tidy_one(args: &Args, path: &str) -> Outcome<bool> {
    let (name, text) = (files::display_name(path), files::fetch_text(path, limits::RULE_BYTES, URL_TIMEOUT)?);
    let refuse = |diagnostics| Failure::Diagnostics(diagnostics, Sources(vec![SourceFile::new(name, &text)]));
    let tidied = tidy::tidy(name, &text).map_err(refuse)?;
    let has_changes = tidied != text;
    if !args.write && !args.check {
        output::print(tidied)?;
    } else if has_changes && args.check {
        output::print(format_args!("not tidy: {name}\n"))?;
    } else if has_changes {
        files::write_atomically(path, tidied)?;
        output::note(format_args!("tidied {name}"));
    }
    Ok(has_changes)
}
