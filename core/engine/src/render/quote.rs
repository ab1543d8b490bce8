//! Keeps users' text as text in each target's syntax.

use allot_base::prelude::*;

/// Whether it has only letters, digits and the characters of `more`.
pub fn is_made_of(text: &str, more: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
}

pub fn is_variable_name(text: &str) -> bool {
    is_made_of(text, "_") && !text.starts_with(|c: char| c.is_ascii_digit())
}

const HARMLESS: &str = "_-+.,:/=@%";

/// One word for a POSIX shell.
pub fn shell(text: &str) -> String {
    if is_made_of(text, HARMLESS) { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// A value in an `#SBATCH` line, where single quotes would lose backslashes. It must hold no line break.
pub fn sbatch(text: &str) -> String {
    if is_made_of(text, HARMLESS) { text.into() } else { format!("\"{}\"", escape(text, "\\\"")) }
}

/// A single-quoted Groovy string, in which `${...}` does not run.
pub fn groovy(text: &str) -> String {
    let mut quoted = String::from("'");
    for character in text.chars() {
        match character {
            '\\' | '\'' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            _ if character.is_control() => quoted.push_str(&format!("\\{:03o}", u32::from(character))),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}

/// A pattern that matches only this text. `!` would negate a Nextflow selector.
pub fn pattern(text: &str) -> String {
    escape(text, "\\.^$|?*+()[]{}!")
}

/// Text in an HTCondor submit file, where `$(x)` expands even inside quotes. There is no way to write a line break, or
/// `$$`, which expands when the job is matched.
pub fn submit_text(text: &str) -> Option<String> {
    (!text.contains(char::is_control) && !text.contains("$$")).then(|| text.replace('$', "$(DOLLAR)"))
}

/// A ClassAd string in a submit file. A backslash stands for itself, so one before a quote cannot be written.
pub fn classad(text: &str) -> Option<String> {
    let is_clear = !text.ends_with('\\') && !text.contains("\\\"");
    submit_text(text).filter(|_| is_clear).map(|text| format!("\"{}\"", escape(&text, "\"")))
}

pub fn is_label_value(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63 && is_made_of(text, "._-") && text.starts_with(is_edge) && text.ends_with(is_edge)
}

/// A Kubernetes label's key or a resource's name: a label value, after an optional domain.
pub fn is_qualified_name(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => domain.split('.').all(is_dns_label) && is_label_value(name),
        None => is_label_value(text),
    }
}

pub fn is_dns_label(text: &str) -> bool {
    is_label_value(text) && !text.contains(|c: char| c.is_ascii_uppercase() || c == '.' || c == '_')
}

fn escape(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}
