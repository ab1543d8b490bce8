//! Python environments for tools and tests, kept in the cache.

use std::path::PathBuf;

use crate::shell::{self, Outcome, Run, command};

/// The `bin` folder of an environment with these packages, which are parted by spaces.
pub fn environment(name: &str, packages: &str) -> Outcome<PathBuf> {
    let folder = shell::cached(name, packages, |folder| {
        command("python3 -m venv").arg(folder).run()?;
        // pip takes minutes over Galaxy's packages, and uv seconds.
        if shell::find("uv").is_some() {
            return command(&format!("uv pip install --quiet {packages} --python")).arg(folder).run();
        }
        let mut pip = std::process::Command::new(folder.join("bin/pip"));
        pip.args(["install", "--quiet", "--no-compile", "--disable-pip-version-check"]).args(packages.split(' ')).run()
    })?;
    Ok(folder.join("bin"))
}

/// The same for TPV and the Galaxy that it runs in.
pub fn tpv() -> Outcome<PathBuf> {
    environment("tpv", "total-perspective-vortex[cli]==3.3.0")
}
