//! Annotations for GitHub Actions. Text from the files is escaped, so that it cannot start a command of its own.

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Place, Severity};

pub fn annotation(found: &Diagnostic) -> String {
    let message = [Some(&*found.message), found.help.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("\n");
    command(found.severity, Some(&found.place), &found.code, &message)
}

pub(super) fn command(severity: Severity, place: Option<&Place>, title: &str, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let level = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let at = place.map(|place| {
        // GitHub takes columns only within one line.
        let columns = format!(",col={},endColumn={}", place.column, place.end_column);
        let columns = if place.line == place.end_line { &*columns } else { "" };
        format!("file={},line={},endLine={}{columns},", property(&place.file), place.line, place.end_line)
    });
    format!("::{level} {}title={}::{}\n", at.unwrap_or_default(), property(title), data(message))
}
