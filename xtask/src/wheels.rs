//! The Python package: one wheel for any machine, and one for this kind with the native command inside.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::shell::{self, Outcome, Run, command};
use crate::{guided, python, wasi, web};

const PACKAGE: &str = "wasi-cli/hosts/python/";
pub const TEST_PACKAGES: &str = "wasmtime==51.0.0 redis==8.2.1 pytest==9.2.0 pyyaml==6.0.3 setuptools==84.2.1";

/// Builds `dist/allot_rules-*.whl`, once in a run.
pub fn portable() -> Outcome<PathBuf> {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    if let Some(wheel) = BUILT.get() {
        return Ok(wheel.clone());
    }
    let wheel = build(&wasi::build()?, "dist", "any")?;
    Ok(BUILT.get_or_init(|| wheel).clone())
}

/// Builds `dist/native/allot_rules-*.whl`.
pub fn native() -> Outcome<PathBuf> {
    wasi::build()?;
    let platform = command("python3 -c").arg("import sysconfig; print(sysconfig.get_platform())").read()?;
    build(&guided::build()?.join("allot"), "dist/native", &platform.trim().replace(['-', '.'], "_"))
}

fn build(program: &Path, folder: &str, platform: &str) -> Outcome<PathBuf> {
    web::playground()?;
    let stage = emptied("wheel")?;
    let copy = |from: &Path, to: PathBuf| {
        fs::create_dir_all(stage.join(&to).with_file_name(""))?;
        fs::copy(from, stage.join(to)).map(drop)
    };
    let beside = |folder: &str, path: &Path| copy(path, Path::new(folder).join(path.file_name().unwrap_or_default()));
    shell::files(&[PACKAGE])?.iter().try_for_each(|path| copy(path.as_ref(), path[PACKAGE.len()..].into()))?;
    fs::read_dir("dist/playground")?.try_for_each(|file| beside("allot_command/playground", &file?.path()))?;
    beside("", "LICENSE".as_ref())?;
    beside("allot", wasi::EMBEDDED.as_ref())?;
    beside("allot_command", program)?;
    fs::write(stage.join("setup.cfg"), format!("[bdist_wheel]\nplat_name = {platform}\n"))?;
    let build = "-m pip wheel --quiet --no-deps --no-build-isolation --disable-pip-version-check --wheel-dir";
    python_in(&test_tools()?, build).arg(folder).arg(&stage).run()?;
    let wheel =
        shell::root().join(format!("{folder}/allot_rules-{}-py3-none-{platform}.whl", env!("CARGO_PKG_VERSION")));
    if !wheel.is_file() {
        return Err(format!("{PACKAGE}pyproject.toml must have the same version as Cargo.toml").into());
    }
    Ok(wheel)
}

/// The `bin` folder of a new environment, `target/hosts/alone`, with only the wheel and what it asks for.
pub fn alone() -> Outcome<PathBuf> {
    let (wheel, folder) = (portable()?, emptied("alone")?);
    command("python3 -m venv --without-pip").arg(&folder).run()?;
    let mut pip = python_in(&test_tools()?, "-m pip --quiet --disable-pip-version-check --python");
    pip.arg(&folder).arg("install").arg(wheel).run()?;
    Ok(folder.join("bin"))
}

pub fn test_tools() -> Outcome<PathBuf> {
    python::environment("hosts", TEST_PACKAGES)
}

pub fn python_in(bin: &Path, words: &str) -> Command {
    let mut python = Command::new(bin.join("python"));
    python.args(words.split(' '));
    python
}

pub fn emptied(name: &str) -> Outcome<PathBuf> {
    let folder = shell::target().join("hosts").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    Ok(folder)
}
