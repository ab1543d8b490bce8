//! Runaway input, and fuzzing.

use std::path::Path;
use std::process::Command;

use crate::shell::{self, Outcome, Run, command};
use crate::{native, wasi};

const CARGO_FUZZ: &str = "cargo-fuzz --version 0.13.2 --locked --debug";

pub fn runaway() -> Outcome {
    let native = command("python3 -B tests/runaway/run.py --").arg(native::optimised("")?.join("allot")).run();
    command("python3 -B tests/runaway/run.py -- node wasi-cli/run-wasi.mjs").arg(wasi::build()?).run().and(native)
}

/// `[TARGET...] [--minutes N]`
pub fn fuzz(arguments: &[String]) -> Outcome {
    let (mut targets, mut minutes, mut words) = (Vec::new(), 10.0, arguments.iter());
    while let Some(word) = words.next() {
        match word.as_str() {
            "--minutes" => {
                minutes = words.next().and_then(|count| count.parse().ok()).ok_or("--minutes needs a number")?
            }
            "--list" => return cargo_fuzz("list")?.run(),
            _ => targets.push(word.clone()),
        }
    }
    if targets.is_empty() {
        targets = cargo_fuzz("list")?.read()?.lines().map(str::to_owned).collect();
    }
    command("python3 -B fuzz/seed.py").run()?;
    let limits =
        format!("-max_total_time={:.0} -timeout=60 -rss_limit_mb=1024 -max_len=4096", f64::max(minutes * 60.0, 1.0));
    let mut failed = Vec::new();
    for target in targets {
        // The engine has no unsafe code for a sanitizer to check, and without one stable Rust will do.
        let words = format!("run --sanitizer none --debug-assertions --codegen-units 16 {target} -- {limits}");
        failed.extend(cargo_fuzz(&words)?.run().is_err().then_some(target));
    }
    if failed.is_empty() {
        return Ok(());
    }
    Err(format!("{} failed; fix the cause, and keep the input in tests/fuzz/findings", failed.join(", ")).into())
}

fn cargo_fuzz(words: &str) -> Outcome<Command> {
    let install = |folder: &Path| command(&format!("cargo install {CARGO_FUZZ} --root")).arg(folder).run();
    let mut fuzz = Command::new(shell::cached("cargo-fuzz", CARGO_FUZZ, install)?.join("bin/cargo-fuzz"));
    fuzz.args(words.split(' '));
    Ok(fuzz)
}
