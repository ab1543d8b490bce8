//! The native command, optimised by a profile that is made afresh from made-up work.

use std::path::PathBuf;
use std::process::Command;

use crate::native;
use crate::shell::{self, Outcome, Run, command};

/// Gives the folder that the command is in. That takes two whole builds, so `ALLOT_GUIDED=no` gives the usual one.
pub fn build() -> Outcome<PathBuf> {
    if std::env::var("ALLOT_GUIDED").is_ok_and(|choice| choice == "no") {
        return native::optimised("");
    }
    let (folder, about) = (shell::target().join("guided"), command("rustc --version --verbose").read()?);
    let fact = |name| about.lines().find_map(|line| line.strip_prefix(name)).ok_or("rustc does not describe itself");
    let (host, merger) = (fact("host: ")?, merger(fact("LLVM version: ")?)?);
    let (counts, profile, built) =
        (folder.join("counts"), folder.join("allot.profdata"), folder.join(host).join("release"));
    // With a target named, the flag is kept from build scripts and macros.
    let compile = |flag: String| {
        let mut cargo = command(&format!("cargo build --locked --release --package allot-cli --target {host}"));
        cargo.env("CARGO_TARGET_DIR", &folder).env("CARGO_ENCODED_RUSTFLAGS", flag).run()
    };
    compile(format!("-Cprofile-generate={}", counts.display()))?;
    if counts.exists() {
        std::fs::remove_dir_all(&counts)?;
    }
    command("python3 -B tests/bench/train.py").arg(built.join("allot")).run()?;
    Command::new(merger).arg("merge").arg("--output").args([&profile, &counts]).run()?;
    compile(format!("-Cprofile-use={}", profile.display()))?;
    Ok(built)
}

/// `llvm-profdata`, which must be of the compiler's own LLVM.
fn merger(version: &str) -> Outcome<PathBuf> {
    let package = format!("llvm-tools={}", version.split('.').next().unwrap_or(version));
    let folder = shell::cached("llvm", &package, |folder| {
        command(&format!("micromamba create --quiet --yes --channel conda-forge {package} --prefix")).arg(folder).run()
    })?;
    Ok(folder.join("bin/llvm-profdata"))
}
