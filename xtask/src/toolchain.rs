//! Rust for other targets than this machine's: from rustup where it can fetch them, or else from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::shell::{self, Outcome, Run, command};

pub const WASI: &str = "wasm32-wasip1";
pub const BROWSER: &str = "wasm32-unknown-unknown";
const CONDA_PACKAGES: &str = "rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0 rust-src=1.96.0 binaryen";
const WASI_LIBC: &str = "/usr/lib/wasm32-wasi";
/// As much stack as a native main thread has.
const WASI_FLAGS: &str = "-Clink-arg=-zstack-size=8388608";

/// A panic is a bare trap, which leaves out its messages; and the standard library has its smallest algorithms.
const SMALLEST: &str = "-Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size";
/// LLVM inlines whatever is called once, into functions so long that they compress badly: 3% of the download.
const SMALLEST_FLAGS: &str =
    "-Ctarget-feature=+simd128 -Zunstable-options -Cpanic=immediate-abort -Cllvm-args=-inline-max-stacksize=32";

/// A Rust toolchain that can build for one target.
pub struct Cross {
    target: &'static str,
    /// The conda environment, unless the user's own toolchain has the target.
    conda: Option<PathBuf>,
}

impl Cross {
    pub fn new(target: &'static str) -> Outcome<Self> {
        let libraries = command("rustc --print target-libdir --target").arg(target).read()?;
        let is_own = Path::new(libraries.trim()).is_dir() || added_by_rustup("target", target);
        if !is_own && target == WASI && !Path::new(WASI_LIBC).is_dir() {
            shell::install_from_debian("wasi-libc")?;
        }
        Ok(Self { target, conda: if is_own { None } else { Some(conda()?) } })
    }

    /// For [`Cross::smallest`]: a toolchain that has the standard library's source.
    pub fn with_source(target: &'static str) -> Outcome<Self> {
        let source = Path::new(command("rustc --print sysroot").read()?.trim()).join("lib/rustlib/src/rust/library");
        let is_own = source.is_dir() || added_by_rustup("component", "rust-src");
        Ok(Self { target, conda: if is_own { None } else { Some(conda()?) } })
    }

    /// As [`Cross::cargo`], with the standard library built anew for size. That takes flags that are not yet stable.
    pub fn smallest(&self, words: &str) -> Outcome<Command> {
        let mut cargo = self.cargo(&format!("{words} {SMALLEST}"))?;
        cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", SMALLEST_FLAGS);
        Ok(cargo)
    }

    /// `cargo WORDS --target TARGET`.
    pub fn cargo(&self, words: &str) -> Outcome<Command> {
        let mut cargo = match &self.conda {
            Some(conda) => conda_cargo(conda, words)?,
            None => command(&format!("cargo {words}")),
        };
        cargo.args(["--target", self.target]).env("CARGO_TARGET_DIR", self.target_folder());
        let mut wasi_flags = WASI_FLAGS.to_owned();
        // conda-forge has a ready-made standard library for the browser only.
        if self.conda.is_some() && self.target != BROWSER {
            let crates = if self.target == WASI { "std,panic_abort" } else { "core,alloc" };
            cargo.env("RUSTC_BOOTSTRAP", "1").arg(format!("-Zbuild-std={crates}"));
            wasi_flags += &format!(
                " -Clink-self-contained=no -Lnative={WASI_LIBC} -Clink-arg={WASI_LIBC}/crt1-command.o -Clink-arg=-lc"
            );
        }
        cargo.env("CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS", wasi_flags);
        Ok(cargo)
    }

    /// Builds a package, and gives the folder that its files are in.
    pub fn build(&self, package: &str, profile: &str) -> Outcome<PathBuf> {
        self.cargo(&format!("build --locked --package {package} --profile {profile}"))?.run()?;
        Ok(self.output(profile))
    }

    pub fn output(&self, profile: &str) -> PathBuf {
        self.target_folder().join(self.target).join(if profile == "dev" { "debug" } else { profile })
    }

    /// Two compilers in one folder would keep rebuilding each other's build scripts and macros.
    fn target_folder(&self) -> PathBuf {
        if self.conda.is_some() { shell::target().join("cross") } else { shell::target() }
    }
}

/// `cargo WORDS`, whose first word needs a rustup `component`: clippy or rustfmt.
pub fn cargo_with(component: &str, words: &str) -> Outcome<Command> {
    let subcommand = words.split(' ').next().unwrap_or_default();
    if command(&format!("cargo {subcommand} --version")).succeeds() || added_by_rustup("component", component) {
        return Ok(command(&format!("cargo {words}")));
    }
    let mut cargo = conda_cargo(&conda()?, words)?;
    cargo.env("CARGO_TARGET_DIR", shell::target().join("cross"));
    Ok(cargo)
}

/// The conda environment, whose `bin` also has `wasm-opt`.
pub fn conda() -> Outcome<PathBuf> {
    if shell::find("micromamba").is_none() && !shell::cache().join("toolchain/.installed").exists() {
        return Err(
            "this needs tools that rustup cannot fetch; install micromamba (https://mamba.readthedocs.io)".into()
        );
    }
    shell::cached("toolchain", CONDA_PACKAGES, |folder| {
        command(&format!("micromamba create --quiet --yes --channel conda-forge {CONDA_PACKAGES} --prefix"))
            .arg(folder)
            .run()
    })
}

fn added_by_rustup(kind: &str, name: &str) -> bool {
    // rustup may be slow to fail, so a failure is remembered. Two of its runs at once would clash.
    let failed = shell::cache().join("rustup-failed");
    let _lock = shell::lock("rustup");
    let is_added = !failed.exists() && command(&format!("rustup {kind} add {name}")).succeeds();
    if !is_added && shell::find("micromamba").is_some() {
        let _ = std::fs::write(failed, "");
    }
    is_added
}

fn conda_cargo(conda: &Path, words: &str) -> Outcome<Command> {
    let tools = conda.join("bin");
    let mut cargo = command(&format!("cargo {words}"));
    cargo.env("PATH", shell::path_with(tools.clone())?);
    cargo.env("RUSTC", tools.join("rustc")).env_remove("CARGO").env_remove("LD_LIBRARY_PATH");
    Ok(cargo)
}
