//! The tests of the Python package and of the scheduler adapters in `wasi-cli/hosts`.

use std::fs;
use std::process::Command;

use crate::shell::{self, Outcome, Run, command};
use crate::wheels::{self, TEST_PACKAGES, emptied, python_in, test_tools};
use crate::{native, python};

const PIP_INSTALL: &str = "-m pip install --quiet --no-compile --disable-pip-version-check";

pub fn test_package() -> Outcome {
    let mut tests = pytest(Command::new(test_tools()?.join("python")), &["package", "examples", "decisions"])?;
    let installed = wheels::alone()?;
    tests.env("ALLOT_WHEEL_PYTHON", installed.join("python")).run()?;
    // What the launcher has a part in. The rest of the module has been tested under Node.js.
    native::cargo_test("--test cli -- --quiet tutorial against:: play:: lsp:: url")
        .env("ALLOT_INSTALLED", installed)
        .run()
}

pub fn test_galaxy() -> Outcome {
    let mut tests = pytest(Command::new(python::tpv()?.join("python")), &["galaxy", "pools"])?;
    tests.env("VALKEY_SERVER", shell::from_conda("valkey-server")?).run()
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

fn with_accounting() -> Outcome<Command> {
    command("tests/schedulers/install.sh slurm").run()?;
    if ["slurmdbd", "mariadbd"].iter().any(|daemon| shell::find(daemon).is_none()) {
        shell::install_from_debian("slurmdbd slurm-wlm-mysql-plugin mariadb-server-core")?;
    }
    Ok(command("tests/history/with-accounting.sh"))
}

pub fn test_snakemake() -> Outcome {
    let tools =
        python::environment("snakemake", "snakemake==9.27.2 snakemake-executor-plugin-slurm==2.8.0 pytest==9.2.0")?;
    let mut python = with_accounting()?;
    python.arg("python").env("PATH", shell::path_with(tools)?);
    pytest(python, &["snakemake"])?.run()
}

/// In a network namespace with only loopback, where the manual's port is free.
pub fn test_service() -> Outcome {
    if shell::find("curl").is_none() || shell::find("ip").is_none() {
        shell::install_from_debian("curl iproute2")?;
    }
    let tools = python::environment("service", "schemathesis==4.32.5 prometheus-client==0.* pytest==9.*")?;
    let mut tests = command("unshare --map-root-user --net sh -c");
    tests.arg(r#"ip link set lo up && "$0" -B -m pytest --quiet -p no:cacheprovider tests/hosts/test_service.py"#);
    tests
        .arg(tools.join("python"))
        .env("ALLOT", native::debug()?)
        .env("VALKEY_SERVER", shell::from_conda("valkey-server")?)
        .run()
}

pub fn test_webhook() -> Outcome {
    command("tests/schedulers/install.sh python kubernetes").run()?;
    let mut tests = command("tests/schedulers/with-kubernetes.sh");
    tests.arg(shell::cache().join("schedulers/bin/python")).args("-B -m pytest --quiet -p no:cacheprovider".split(' '));
    tests.arg("tests/hosts/test_webhook.py").env("ALLOT_CACHE", shell::cache()).env("LIMIT", "3600");
    tests.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1").env("ALLOT", native::debug()?).run()
}

fn test_sacct() -> Outcome {
    let mut tests = with_accounting()?;
    tests.arg(test_tools()?.join("python")).args("-B -m pytest --quiet -p no:cacheprovider".split(' '));
    tests.arg("tests/history/test_sacct.py").env("JOB_SUBMIT", "wasi-cli/hosts/slurm/job_submit.lua");
    tests.env("ALLOT", native::debug()?).run()
}

pub fn test_slurm() -> Outcome {
    command("tests/schedulers/install.sh slurm python groovy").run()?;
    // Toil starts its workers by name.
    let path = shell::path_with(shell::cache().join("schedulers/bin"))?;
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

/// Has a Python run `tests/hosts/test_NAME.py`. The wheel is put on its path, so that the cached environments stay as
/// they were made.
fn pytest(mut python: Command, names: &[&str]) -> Outcome<Command> {
    let (wheel, site) = (wheels::portable()?, emptied("site")?);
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
