//! Running other programs, and the folders that tasks share. Every task runs in the repository's root.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub fn root() -> PathBuf {
    let manifest = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).with_file_name("").components().collect()
}

/// Cargo's folder for what it builds.
pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The profile of an optimised command. `ALLOT_PROFILE=quick` rebuilds much sooner than the `usual` one.
pub fn profile(usual: &str) -> String {
    std::env::var("ALLOT_PROFILE").unwrap_or_else(|_| usual.into())
}

/// Where installed tools are kept, outside the checkout.
pub fn cache() -> PathBuf {
    let usual = || std::env::home_dir().unwrap_or_else(std::env::temp_dir).join(".cache/allot");
    std::env::var_os("ALLOT_CACHE").map_or_else(usual, PathBuf::from)
}

/// A command from words that are parted by spaces. Add paths with `.arg`.
pub fn command(words: &str) -> Command {
    let mut words = words.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    // Cargo sets these for xtask itself. Build scripts that watch them would run again, and their crates be rebuilt.
    let own = ["CARGO_PKG_", "CARGO_MANIFEST_"];
    for (name, _) in std::env::vars_os() {
        if own.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

pub trait Run {
    /// Shows the command, and fails if it does.
    fn run(&mut self) -> Outcome;
    /// The command's standard output. Fails if the command does.
    fn read(&mut self) -> Outcome<String>;
    /// Runs the command in silence.
    fn succeeds(&mut self) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Outcome {
        eprintln!("$ {}", shown(self));
        let status = self.status().map_err(|error| format!("cannot start `{}`: {error}", shown(self)))?;
        if status.success() { Ok(()) } else { Err(format!("`{}` failed: {status}", shown(self)).into()) }
    }

    fn read(&mut self) -> Outcome<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.map_err(|error| format!("cannot start `{}`: {error}", shown(self)))?;
        if !output.status.success() {
            return Err(format!("`{}` failed: {}", shown(self), output.status).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    fn succeeds(&mut self) -> bool {
        self.stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    }
}

fn shown(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
    words.collect::<Vec<_>>().join(" ").replace(&format!("{}/", root().display()), "")
}

/// Where a program is on the `PATH`.
pub fn find(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// The repository's files that match git path patterns, new ones too.
pub fn files(patterns: &[&str]) -> Outcome<Vec<String>> {
    let listed = command("git ls-files --cached --others --exclude-standard --").args(patterns).read()?;
    Ok(listed.lines().filter(|path| Path::new(path).is_file()).map(String::from).collect())
}

/// Installs Debian packages. That takes root; anyone else is told what to run.
pub fn install_from_debian(packages: &str) -> Outcome {
    if find("apt-get").is_none() || command("id -u").read()?.trim() != "0" {
        return Err(format!("this needs {packages}; on Debian or Ubuntu, run `sudo apt-get install {packages}`").into());
    }
    // `apt-get update` fails if another is running. `tests/schedulers/install.sh` takes this lock too.
    let _lock = lock("apt")?;
    let apt = |words: &str| {
        command(&format!("apt-get -qq -o DPkg::Lock::Timeout=300 {words}"))
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()
    };
    apt("update")?;
    apt(&format!("install -y --no-install-recommends {packages}"))
}

/// Installs the Debian package that has a program of its own name, unless that is there.
pub fn need_from_debian(name: &str) -> Outcome {
    if find(name).is_some() { Ok(()) } else { install_from_debian(name) }
}

/// A folder of the cache, which `fill` makes anew unless it already holds these `contents`.
pub fn cached(name: &str, contents: &str, fill: impl FnOnce(&Path) -> Outcome) -> Outcome<PathBuf> {
    let folder = cache().join(name);
    let stamp = folder.join(".installed");
    // Another checkout may be installing the same.
    let _lock = lock(name)?;
    if !std::fs::read_to_string(&stamp).is_ok_and(|held| held.trim() == contents) {
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        fill(&folder)?;
        std::fs::write(stamp, contents)?;
    }
    Ok(folder)
}

/// The program of conda-forge's package of the same name.
pub fn from_conda(name: &str) -> Outcome<PathBuf> {
    let install = |folder: &Path| {
        command(&format!("micromamba create --quiet --yes --channel conda-forge {name} --prefix")).arg(folder).run()
    };
    Ok(cached(name, name, install)?.join("bin").join(name))
}

/// Waits until no other task holds this name, and holds it until the file is dropped.
pub fn lock(name: &str) -> Outcome<std::fs::File> {
    std::fs::create_dir_all(cache())?;
    let file = std::fs::File::create(cache().join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}

/// A `PATH` that has this folder first.
pub fn path_with(folder: PathBuf) -> Outcome<std::ffi::OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths([folder].into_iter().chain(std::env::split_paths(&path)))?)
}
