//! Keeps the rule files that a site file gives by URL, so that each command need not fetch them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use allot_core::{limits, quantity};

use crate::failure::{Failure, Outcome};
use crate::{files, output, replace};

const FRESH: Duration = Duration::from_secs(3600);

/// The text at `url`. If it cannot be fetched, an older copy serves, with a warning.
pub fn text(url: &str, timeout: Duration, must_refresh: bool) -> Outcome<String> {
    let path = path_for(url);
    let kept = path.as_ref().filter(|_| !must_refresh).and_then(|path| {
        let age = fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or(FRESH);
        // The first line is the address, since two may have one hash.
        Some((fs::read_to_string(path).ok()?.strip_prefix(url)?.strip_prefix('\n')?.to_owned(), age))
    });
    if let Some((text, _)) = kept.as_ref().filter(|(_, age)| *age < FRESH) {
        return Ok(text.clone());
    }
    match (files::fetch_text(url, limits::RULE_BYTES, timeout), kept) {
        (Ok(text), _) => {
            // Without a place to keep it, it is only fetched again.
            if let Some(path) = path.filter(|path| fs::create_dir_all(path.with_file_name("")).is_ok()) {
                let _ = replace::write_atomically(path, format!("{url}\n{text}"));
            }
            Ok(text)
        }
        (Err(Failure::Message { message, .. }), Some((text, age))) => {
            let age = quantity::format_seconds((age.as_secs() / 3600 * 3600) as f64);
            output::warning(format_args!("{message}; the copy that was fetched {age} ago is used"));
            Ok(text)
        }
        (Err(Failure::Message { message, .. }), None) => Err(Failure::with_help(
            message,
            "to work offline, download it, and give its path as `copy:` beside its `url:` in the site file",
        )),
        (Err(failure), _) => Err(failure),
    }
}

fn path_for(url: &str) -> Option<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let mut hasher = DefaultHasher::new();
    url.hash(&mut hasher);
    Some(
        chosen
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?
            .join(format!("allot/urls/{:016x}", hasher.finish())),
    )
}
