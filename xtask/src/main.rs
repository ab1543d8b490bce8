//! Builds, tests and packages allot, and installs what that needs. Run it as `cargo xtask`.

mod bench;
mod dist;
mod guided;
mod hosts;
mod installed;
mod native;
mod python;
mod robustness;
mod shell;
mod steps;
mod style;
mod test;
mod toolchain;
mod wasi;
mod web;
mod wheels;

use std::process::ExitCode;

use crate::shell::Outcome;

const USAGE: &str = "\
usage: cargo xtask COMMAND

  play [--dev] [--port N]         build the playground and serve it on loopback; --dev leaves it unoptimised
  test [STEP...] [--real-hosts]   run the checks; --real-hosts adds those that install and start real schedulers
  prepare                         do the longest builds of `test`, to run beside it
  types                           derive the JSON Schemas and TypeScript types again
  dist [STEP...]                  build the packages into dist/
  fuzz [TARGET...] [--minutes N]  fuzz each target for 10 minutes, or N
  bench [PART...] [--full]        measure allot beside TPV; --rules FILE... --jobs FILE takes your own

Give a command --list to see its steps.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("xtask: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Outcome {
    std::env::set_current_dir(shell::root())?;
    let (command, rest) = arguments.split_first().ok_or(USAGE)?;
    match command.as_str() {
        "play" => web::play(rest),
        "test" => test::run(rest),
        "prepare" => test::prepare(),
        "types" => web::refresh_types(),
        "bench" => bench::run(rest),
        "dist" => dist::run(rest),
        "fuzz" => robustness::fuzz(rest),
        "help" | "--help" | "-h" => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(format!("unknown command `{command}`\n{USAGE}").into()),
    }
}
