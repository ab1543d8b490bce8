//! Formatters and linters.

use std::process::Command;

use crate::shell::{self, Outcome, Run, command};
use crate::{python, toolchain};

const PYTHON_TOOLS: &str = "ruff==0.17.8 mypy==2.5.0";

pub fn rust() -> Outcome {
    let formatted = toolchain::cargo_with("rustfmt", "fmt --all --check")?.run();
    toolchain::cargo_with("clippy", "clippy --locked --workspace --all-targets -- --deny warnings")?
        .run()
        .and(formatted)
}

pub fn scripts() -> Outcome {
    let tools = python::environment("linters", PYTHON_TOOLS)?;
    if shell::find("shellcheck").is_none() {
        shell::install_from_debian("shellcheck")?;
    }
    let sources = shell::files(&["*.py", ":!tests/", ":!*/tests/*"])?;
    let outcomes = [
        Command::new(tools.join("ruff")).args(["check", "--quiet"]).run(),
        Command::new(tools.join("ruff")).args(["format", "--quiet", "--check"]).args(shell::files(&["*.py"])?).run(),
        if sources.is_empty() { Ok(()) } else { Command::new(tools.join("mypy")).args(sources).run() },
        command("shellcheck").args(shell::files(&["*.sh", ".ci/run"])?).run(),
    ];
    outcomes.into_iter().collect()
}
