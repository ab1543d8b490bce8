//! The Python package, and the tests of the scheduler adapters in `wasi-cli/hosts`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::shell::{self, Outcome, Run, command};
use crate::{native, python, wasi};

const PACKAGE: &str = "wasi-cli/hosts/python/";
const PIP_INSTALL: &str = "-m pip install --quiet --no-compile --disable-pip-version-check";
const TEST_PACKAGES: &str = "wasmtime==51.0.0 redis==8.2.1 pytest==9.2.0 pyyaml==6.0.3 setuptools==84.2.1";

/// Builds `dist/allot_rules-*.whl`, once in a run.
pub fn wheel() -> Outcome<PathBuf> {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    if let Some(wheel) = BUILT.get() {
        return Ok(wheel.clone());
    }
    wasi::build()?;
    let stage = emptied("wheel")?;
    let sources = shell::files(&[PACKAGE])?;
    let sources = sources.iter().map(|path| (path.as_str(), &path[PACKAGE.len()..]));
    for (from, to) in sources.chain([("LICENSE", "LICENSE"), (wasi::EMBEDDED, "allot/allot-embedded.wasm")]) {
        fs::create_dir_all(stage.join(to).with_file_name(""))?;
        fs::copy(from, stage.join(to))?;
    }
    let build = "-m pip wheel --quiet --no-deps --no-build-isolation --disable-pip-version-check --wheel-dir dist";
    python_in(&test_tools()?, build).arg(stage).run()?;
    let wheel = shell::root().join(format!("dist/allot_rules-{}-py3-none-any.whl", env!("CARGO_PKG_VERSION")));
    if !wheel.is_file() {
        return Err(format!("{PACKAGE}pyproject.toml must have the same version as Cargo.toml").into());
    }
    Ok(BUILT.get_or_init(|| wheel).clone())
}

/// The `bin` folder of a new environment, `target/hosts/alone`, with only the wheel and what it asks for.
pub fn wheel_alone() -> Outcome<PathBuf> {
    let (wheel, folder) = (wheel()?, emptied("alone")?);
    command("python3 -m venv --without-pip").arg(&folder).run()?;
    let mut pip = python_in(&test_tools()?, "-m pip --quiet --disable-pip-version-check --python");
    pip.arg(&folder).arg("install").arg(wheel).run()?;
    Ok(folder.join("bin"))
}

pub fn test_package() -> Outcome {
    let mut tests = pytest(Command::new(test_tools()?.join("python")), &["package", "examples", "decisions"])?;
    tests.env("ALLOT_WHEEL_PYTHON", wheel_alone()?.join("python")).run()
}

pub fn test_galaxy() -> Outcome {
    let valkey = shell::cached("valkey", "valkey-server", |folder| {
        command("micromamba create --quiet --yes --channel conda-forge valkey-server --prefix").arg(folder).run()
    })?;
    let mut tests = pytest(Command::new(python::tpv()?.join("python")), &["galaxy", "pools"])?;
    tests.env("VALKEY_SERVER", valkey.join("bin/valkey-server")).run()
}

pub fn test_history() -> Outcome {
    // Debian keeps the server's programs off the `PATH`, in a folder for each version.
    let installed = || {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let on_path = shell::find("initdb").and_then(|initdb| Some(initdb.canonicalize().ok()?.with_file_name("")));
        versions.map(|version| version.path().join("bin")).find(|bin| bin.join("initdb").is_file()).or(on_path)
    };
    if installed().is_none() {
        shell::install_from_debian("postgresql")?;
    }
    let mut tests = pytest(Command::new(python::tpv()?.join("python")), &["history"])?;
    tests.env("POSTGRES_BIN", installed().ok_or("cannot find PostgreSQL's `initdb`")?).run()?;
    test_sacct()
}

fn test_sacct() -> Outcome {
    command("tests/schedulers/install.sh slurm").run()?;
    if ["slurmdbd", "mariadbd"].iter().any(|daemon| shell::find(daemon).is_none()) {
        shell::install_from_debian("slurmdbd slurm-wlm-mysql-plugin mariadb-server-core")?;
    }
    let mut tests = command("tests/history/with-accounting.sh");
    tests.arg(test_tools()?.join("python")).args("-B -m pytest --quiet -p no:cacheprovider".split(' '));
    tests.arg("tests/history/test_sacct.py").env("JOB_SUBMIT", "wasi-cli/hosts/slurm/job_submit.lua");
    tests.env("ALLOT", native::debug()?).run()
}

pub fn test_slurm() -> Outcome {
    command("tests/schedulers/install.sh slurm python groovy").run()?;
    let (tools, path) = (shell::cache().join("schedulers/bin"), std::env::var_os("PATH").unwrap_or_default());
    // Toil starts its workers by name.
    let path = std::env::join_paths([tools].into_iter().chain(std::env::split_paths(&path)))?;
    let mut tests = pytest(command("tests/schedulers/with-slurm.sh python"), &["slurm", "toil", "nextflow"])?;
    tests.env("PATH", path).env("JOB_SUBMIT", "wasi-cli/hosts/slurm/job_submit.lua");
    tests.env("GROOVY_PREFIX", shell::cache().join("groovy")).run()
}

pub fn test_slurm_mixes() -> Outcome {
    command("tests/schedulers/install.sh slurm python").run()?;
    let mut tests = command("tests/schedulers/with-slurm.sh");
    tests.arg(shell::cache().join("schedulers/bin/python")).args("-m pytest --quiet -p no:cacheprovider".split(' '));
    tests.args(["tests/hosts/test_slurm_requests.py", "tests/hosts/test_slurm_mixes.py"]);
    tests.env("JOB_SUBMIT", "wasi-cli/hosts/slurm/job_submit.lua").env("WIDE", "1").env("LIMIT", "3600");
    tests.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").env("ALLOT", native::debug()?).run()
}

fn test_tools() -> Outcome<PathBuf> {
    python::environment("hosts", TEST_PACKAGES)
}

fn python_in(bin: &Path, words: &str) -> Command {
    let mut python = Command::new(bin.join("python"));
    python.args(words.split(' '));
    python
}

fn emptied(name: &str) -> Outcome<PathBuf> {
    let folder = shell::target().join("hosts").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    Ok(folder)
}

/// Has a Python run `tests/hosts/test_NAME.py`. The wheel is put on its path, so that the cached environments stay as
/// they were made.
fn pytest(mut python: Command, names: &[&str]) -> Outcome<Command> {
    let (wheel, site) = (wheel()?, emptied("site")?);
    let packages = TEST_PACKAGES.split(' ').take(2);
    python_in(&test_tools()?, PIP_INSTALL)
        .args(["--no-deps", "--target"])
        .arg(&site)
        .arg(wheel)
        .args(packages)
        .run()?;
    python.args(["-m", "pytest", "--quiet", "-p", "no:cacheprovider"]);
    python.args(names.iter().map(|name| format!("tests/hosts/test_{name}.py")));
    python.env("PYTHONPATH", site).env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").env("ALLOT_CACHE", shell::cache());
    python.env("ALLOT", native::debug()?);
    Ok(python)
}
