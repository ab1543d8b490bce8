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
    shell::need_from_debian("shellcheck")?;
    let sources = shell::files(&["*.py", ":!tests/", ":!*/tests/*"])?;
    let outcomes = [
        Command::new(tools.join("ruff")).args(["check", "--quiet"]).run(),
        Command::new(tools.join("ruff")).args(["format", "--quiet", "--check"]).args(shell::files(&["*.py"])?).run(),
        if sources.is_empty() { Ok(()) } else { Command::new(tools.join("mypy")).args(sources).run() },
        command("shellcheck").args(shell::files(&["*.sh", ".ci/run"])?).run(),
    ];
    outcomes.into_iter().collect()
}

/// actionlint reads an Action only through a workflow that uses it, so the example is pointed at this checkout's.
pub fn action() -> Outcome {
    const FOLDER: &str = "wasi-cli/hosts/github";
    let site = shell::target().join("action");
    let (workflows, action) = (site.join(".github/workflows"), site.join(FOLDER));
    [&workflows, &action, &site.join(".git")].into_iter().try_for_each(std::fs::create_dir_all)?;
    std::fs::copy(format!("{FOLDER}/action.yml"), action.join("action.yml"))?;
    let workflow = std::fs::read_to_string(format!("{FOLDER}/workflow.yml"))?;
    std::fs::write(workflows.join("allot.yml"), workflow.replace("OWNER/allot/", "./").replace("@TAG", ""))?;
    std::fs::copy(".github/workflows/release.yml", workflows.join("release.yml"))?;
    Command::new(shell::from_conda("actionlint")?).current_dir(site).run()
}
