//! The `allot` command, for native targets and WASI. It only moves bytes in and out of `allot-core`.
//!
//! Each subcommand is a file in [`commands`]; the other modules are what they share.

pub mod chance;
pub mod commands;
pub mod editions;
pub mod embed;
pub mod failure;
pub mod files;
mod git;
mod history_files;
#[cfg(not(target_family = "wasm"))]
mod http;
mod http_args;
pub mod job_args;
mod job_files;
pub mod job_lines;
#[cfg(target_os = "wasi")]
mod launcher;
mod lint_args;
pub mod lsp;
pub mod output;
mod play;
#[cfg(target_os = "wasi")]
mod preopens;
pub mod progress;
pub mod render_args;
pub mod replace;
mod report;
pub mod rule_args;
mod rule_reader;
pub mod site_file;
mod suite_files;
pub mod tool_args;
mod url_cache;

use std::process::ExitCode;

use clap::Parser;

pub use crate::commands::Cli;
use crate::failure::{Answer, Failure};

#[global_allocator]
static ALLOCATOR: allot_allocator::Recycler = allot_allocator::Recycler;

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
