//! The `allot` command, for native targets and WASI. It only moves bytes in and out of `allot-core`.
//!
//! Each subcommand is a file in [`commands`]; the other modules are what they share.

mod allocator;
pub mod chance;
pub mod commands;
pub mod embed;
pub mod failure;
pub mod files;
pub mod job_args;
mod job_conf;
pub mod job_lines;
pub mod output;
#[cfg(target_os = "wasi")]
mod preopens;
pub mod progress;
pub mod render_args;
pub mod replace;
mod report;
pub mod rule_args;

use std::process::ExitCode;

use clap::Parser;

use crate::failure::{Answer, Failure};

const AFTER_HELP: &str = "\
Exit status:
  0  success
  1  the answer is no: a job not placed, a finding, a failed test, a difference
  2  bad usage, or input that cannot be loaded";

/// Decides what a batch job gets and where it runs, from rule files in the format of Galaxy's TPV
#[derive(Parser)]
#[command(name = "allot", bin_name = "allot", version, after_help = AFTER_HELP)]
pub struct Cli {
    /// Say which rule files are read
    #[arg(short, long, global = true, action = clap::ArgAction::Count, display_order = 900)]
    verbose: u8,
    #[command(subcommand)]
    command: commands::Command,
}

pub fn run() -> ExitCode {
    #[cfg(target_os = "wasi")]
    preopens::enter_working_directory();
    let cli = Cli::parse();
    output::set_verbose(cli.verbose > 0);
    match cli.command.run() {
        Ok(Answer::Yes) | Err(Failure::ReaderLeft) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(failure) => {
            failure.report();
            ExitCode::from(2)
        }
    }
}
