//! The command for this machine.

use std::path::PathBuf;
use std::process::Command;

use crate::shell::{self, Outcome, Run, command};

/// Runs `cargo test`, always on the same packages: they then have the same features, and Cargo builds them only once.
pub fn cargo_test(flags: &str) -> Command {
    command(&format!("cargo test --locked {flags}"))
}

/// Unoptimised, as the tests build it.
pub fn debug() -> Outcome<PathBuf> {
    cargo_test("--test cli --no-run --quiet").run()?;
    Ok(shell::target().join("debug/allot"))
}

/// An example program, built on what the tests build.
pub fn example(name: &str) -> Outcome<PathBuf> {
    command(&format!("cargo build --locked --example {name}")).run()?;
    Ok(shell::target().join("debug/examples").join(name))
}

/// Builds the command, or the `targets` named in Cargo's flags, and gives the folder that they are in.
pub fn optimised(targets: &str) -> Outcome<PathBuf> {
    let profile = shell::profile("release");
    command(&format!("cargo build --locked --package allot-cli --profile {profile} {targets}")).run()?;
    Ok(shell::target().join(if profile == "dev" { "debug" } else { &profile }))
}

/// The release build without link-time optimisation, which would take minutes more.
pub fn in_parts() -> Outcome<PathBuf> {
    command("cargo build --locked --package allot-cli --profile release")
        .env("CARGO_PROFILE_RELEASE_LTO", "off")
        .run()?;
    Ok(shell::target().join("release/allot"))
}
