//! The command for this machine.

use std::path::PathBuf;

use crate::shell::{self, Outcome, Run, command};

/// Unoptimised. With the same packages as in the tests, it has the same features, and Cargo builds it only once.
pub fn debug() -> Outcome<PathBuf> {
    command("cargo test --locked --workspace --test cli --no-run --quiet").run()?;
    Ok(shell::target().join("debug/allot"))
}

/// The profile of the optimised command. `ALLOT_PROFILE=quick` rebuilds much sooner.
pub fn profile() -> String {
    std::env::var("ALLOT_PROFILE").unwrap_or_else(|_| "release".into())
}

/// Builds the command, or the `targets` named in Cargo's flags, and gives the folder that they are in.
pub fn optimised(targets: &str) -> Outcome<PathBuf> {
    let profile = profile();
    command(&format!("cargo build --locked --profile {profile} {targets}")).run()?;
    Ok(shell::target().join(if profile == "dev" { "debug" } else { &profile }))
}
