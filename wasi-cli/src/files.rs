//! Reading files, standard input and URLs within a limit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

pub use allot_core::site::is_url;
use allot_core::source::{self, Sources};

use crate::failure::{Failure, Outcome, cause};
use crate::output::RETRY_PAUSE;

/// The name that messages give to `path`.
pub fn display_name(path: &str) -> &str {
    if path == "-" { "<stdin>" } else { path }
}

/// A path that `file` names, in its shortest spelling, so that one file has one name wherever it is named from.
pub fn beside(file: &str, name: &str) -> String {
    if is_url(name) {
        return name.to_owned();
    }
    let shortest = |long: PathBuf| {
        long.components().fold(PathBuf::new(), |mut path, part| {
            match part {
                Component::CurDir => {}
                Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => drop(path.pop()),
                _ => path.push(part),
            }
            path
        })
    };
    let path = shortest(Path::new(file).with_file_name("").join(name));
    let below = std::env::current_dir()
        .ok()
        .filter(|_| path.starts_with(".."))
        .and_then(|here| Some(shortest(here.join(&path)).strip_prefix(&here).ok()?.to_owned()));
    let path = below.unwrap_or(path);
    if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().into_owned() }
}

/// Gives `take` the input piece by piece.
pub fn each_piece(path: &str, mut input: impl Read, mut take: impl FnMut(&[u8]) -> Outcome<()>) -> Outcome<()> {
    let mut piece = vec![0; 1 << 18];
    loop {
        match read_some(path, &mut input, &mut piece)? {
            0 => return Ok(()),
            length => take(&piece[..length])?,
        }
    }
}

/// One read, which waits only if nothing has come. It gives 0 at the end.
pub fn read_some(path: &str, input: &mut dyn Read, into: &mut [u8]) -> Outcome<usize> {
    loop {
        match input.read(into) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            // Some WASI runtimes hand over a pipe that does not block.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(RETRY_PAUSE),
            outcome => return outcome.map_err(|error| unreadable(path, &error)),
        }
    }
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &str) -> Outcome<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin().lock()));
    }
    if Path::new(path).is_dir() {
        let help = format!("name the files in it, such as `{}`", Path::new(path).join("*.yml").display());
        return Err(Failure::with_help(format_args!("cannot read `{path}`: it is a folder"), help));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, &error))?))
}

pub fn unreadable(path: &str, error: &io::Error) -> Failure {
    let message = format!("cannot read `{}`: {}", display_name(path), cause(error));
    let under_wasi = || "under WASI, the runtime must be given the folder, as with `--dir .`".to_owned();
    let similar = (error.kind() == io::ErrorKind::NotFound).then(|| similar_file(Path::new(path))).flatten();
    Failure::Message { message, help: similar.or_else(|| cfg!(target_os = "wasi").then(under_wasi)) }
}

fn similar_file(path: &Path) -> Option<String> {
    let entries = fs::read_dir(Path::new(".").join(path.parent()?)).ok()?;
    let names: Vec<String> = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = source::nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str))?;
    Some(format!("did you mean `{}`?", path.with_file_name(name).display()))
}

/// The text of a file, or of standard input for `-`, in UTF-8 or UTF-16 and of at most `limit` bytes.
pub fn read_text(path: &str, limit: usize) -> Outcome<String> {
    decode(path, open(path)?, limit)
}

/// As [`read_text`], but `path` may also be a URL.
pub fn fetch_text(path: &str, limit: usize, timeout: Duration) -> Outcome<String> {
    if is_url(path) { decode(path, fetch(path, timeout)?, limit) } else { read_text(path, limit) }
}

pub fn decode(path: &str, input: impl Read, limit: usize) -> Outcome<String> {
    let (name, mut bytes) = (display_name(path), Vec::new());
    input.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() > limit {
        return Err(Failure::new(format_args!("`{name}` is larger than the limit of {} MiB", limit >> 20)));
    }
    source::decode(name, &bytes).map_err(|diagnostic| Failure::Diagnostics(vec![*diagnostic], Sources::default()))
}

#[cfg(not(target_family = "wasm"))]
fn fetch(url: &str, timeout: Duration) -> Outcome<Box<dyn Read>> {
    // It fails only if an earlier URL has installed it. rustls frowns on ring for its lack of post-quantum ciphers.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent: ureq::Agent = ureq::Agent::config_builder().timeout_global(Some(timeout)).build().into();
    let response = agent
        .get(url)
        .call()
        .map_err(|error| unfetched(url, matches!(error, ureq::Error::Timeout(_)).then_some(timeout), error))?;
    Ok(Box::new(response.into_body().into_reader()))
}

#[cfg(target_family = "wasm")]
fn fetch(url: &str, timeout: Duration) -> Outcome<Box<dyn Read>> {
    let most = allot_core::limits::RULE_BYTES + 1;
    let request = serde_json::json!({ "do": "fetch", "url": url, "seconds": timeout.as_secs_f64(), "most": most });
    let (_, body) = crate::launcher::ask(&request, &[])
        .map_err(|error| unfetched(url, (error.kind() == io::ErrorKind::TimedOut).then_some(timeout), error))?;
    Ok(Box::new(io::Cursor::new(body)))
}

fn unfetched(url: &str, waited: Option<Duration>, error: impl std::fmt::Display) -> Failure {
    let (why, help) = match waited {
        Some(waited) => (format!("no answer in {} s", waited.as_secs_f64()), "allow longer with `--url-timeout`"),
        None => (error.to_string(), "check the address"),
    };
    Failure::with_help(
        format_args!("cannot fetch `{url}`: {why}"),
        format_args!("{help}, or download the file and give its path"),
    )
}
