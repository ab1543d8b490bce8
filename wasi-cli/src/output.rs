//! Results go to stdout and all else to stderr. Nothing here panics on a closed pipe or a full disk, as `println!` does.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Serialize;

// Writing takes a tenth of a decision's time with serde_json, which looks for escapes byte by byte.
#[cfg(target_family = "wasm")]
pub use serde_json::to_writer as write_json;
#[cfg(not(target_family = "wasm"))]
pub use sonic_rs::to_writer as write_json;

use crate::failure::{Failure, Outcome, cause};

pub(crate) const RETRY_PAUSE: Duration = Duration::from_millis(1);

static IS_VERBOSE: AtomicBool = AtomicBool::new(false);

/// Writes a part of a long result at once. If the reader has left, the command should stop.
pub fn stream(bytes: &[u8]) -> Outcome<()> {
    write_patiently(&mut io::stdout().lock(), bytes).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ReaderLeft,
        _ => Failure::new(format_args!("cannot write the output: {}", cause(&error))),
    })
}

/// Some WASI runtimes hand over pipes that do not block, and refuse a write while they are full.
fn write_patiently(out: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
    loop {
        match if bytes.is_empty() { out.flush().map(|()| None) } else { out.write(bytes).map(Some) } {
            Ok(None) => return Ok(()),
            Ok(Some(0)) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(Some(count)) => bytes = &bytes[count..],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(RETRY_PAUSE),
            Err(error) => return Err(error),
        }
    }
}

/// Writes a result as it is. If the reader has left, the command still ends with its own exit status.
pub fn print(text: impl Display) -> Outcome<()> {
    match stream(text.to_string().as_bytes()) {
        Err(Failure::ReaderLeft) => Ok(()),
        outcome => outcome,
    }
}

pub fn print_json(value: &impl Serialize) -> Outcome<()> {
    print(serde_json::to_string_pretty(value).map_err(Failure::new)? + "\n")
}

pub fn print_yaml(value: &impl Serialize) -> Outcome<()> {
    print(serde_yaml::to_string(value).map_err(Failure::new)?)
}

/// Writes a line to stderr.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = write_patiently(&mut io::stderr(), format!("{text}\n").as_bytes());
}

pub fn remark(message: impl Display) {
    note(format_args!("note: {message}"));
}

pub fn warning(message: impl Display) {
    note(format_args!("{}: {message}", label("warning", 33)));
}

pub fn error(message: impl Display, help: Option<&str>) {
    note(format_args!("{}: {message}", label("error", 31)));
    if let Some(help) = help {
        note(format_args!("{}: {help}", label("help", 36)));
    }
}

/// Writes a line to stderr if `--verbose` was given.
pub fn detail(text: impl Display) {
    if IS_VERBOSE.load(Ordering::Relaxed) {
        note(text);
    }
}

pub(crate) fn set_verbose(is_verbose: bool) {
    IS_VERBOSE.store(is_verbose, Ordering::Relaxed);
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    stream.is_terminal() && !is_refused && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

fn label(word: &str, colour: u8) -> String {
    if takes_colour(&io::stderr()) { format!("\x1b[1;{colour}m{word}\x1b[0m") } else { word.to_owned() }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
}
