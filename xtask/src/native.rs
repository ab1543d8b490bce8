//! The command for this machine.

use std::path::PathBuf;

use crate::shell::{self, Outcome, Run, command};

/// Unoptimised. With the same packages as in the tests, it has the same features, and Cargo builds it only once.
pub fn debug() -> Outcome<PathBuf> {
    command("cargo test --locked --workspace --test cli --no-run --quiet").run()?;
    Ok(shell::target().join("debug/allot"))
}

/// Builds the command, or the `targets` named in Cargo's flags, and gives the folder that they are in.
pub fn optimised(targets: &str) -> Outcome<PathBuf> {
    let profile = shell::profile("release");
    command(&format!("cargo build --locked --profile {profile} {targets}")).run()?;
    Ok(shell::target().join(if profile == "dev" { "debug" } else { &profile }))
}
