//! Works out a site file from the files of a Galaxy folder, an Ansible repository or Helm values.
//!
//! `listed` finds the job configuration and its list, `ansible` the variables that go with it, `sources` the file that
//! each deployed path comes from, and `write` words the result.

mod ansible;
mod folder;
mod listed;
mod sources;
mod wishes;
mod write;

use allot_base::prelude::*;
use allot_base::source::{Severity, is_template};
use allot_lang::template::prepare;
use serde::Serialize;

use self::ansible::Variables;
use self::folder::has_top_key;
pub use self::folder::{Folder, is_rule_file};
pub use self::wishes::Wishes;
use self::write::{Lists, Source, quoted};
use super::file::is_url;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Draft {
    /// The site file.
    pub text: String,
    /// What it was worked out from.
    pub summary: String,
    /// What could not be worked out, or was guessed. Each says what to do.
    pub notes: Vec<String>,
    /// The variables that templates use and no file gives.
    pub missing_variables: Vec<String>,
}

/// The error is a message and a way forward.
pub fn draft(folder: &Folder, wishes: &Wishes) -> Result<Draft, (String, String)> {
    let mut notes = Vec::new();
    let listed::Found { origin, mut sources, mut variables } = listed::find(folder, wishes, &mut notes)?;
    add_copies(&mut sources, &wishes.copies)?;
    let own = sources.iter().filter_map(Source::own_file);
    let templates: Vec<&str> = own.filter(|path| is_template(path)).collect();
    let mut missing_variables = Vec::new();
    if !templates.is_empty() {
        variables.complete(folder, |variables| missing(folder, &templates, variables, &mut Vec::new()), &mut notes);
        missing_variables = missing(folder, &templates, &variables, &mut notes);
    }
    if !missing_variables.is_empty() {
        notes.push(format!(
            "no file here gives the variables {}, so they get stand-ins{}; add a file with their values to `vars`",
            quoted(&missing_variables),
            variables.unread_in_words(),
        ));
    }
    let suites = folder.yaml_where(|text| has_top_key(text, &["version"]) && is_suite(text));
    let lists = Lists {
        vars: if templates.is_empty() { wishes.vars.clone() } else { variables.files },
        tools: tool_paths(folder),
        tests: by_their_folders(&suites, folder),
    };
    if lists.tools.is_empty() {
        notes.push("no list of tools was found; add lock files, tool XML or a saved `/api/tools` to `tools`".into());
    }
    let count = |number: usize, noun| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
    let summary = format!(
        "{} from {origin}, {} of variables and {}",
        count(sources.len(), "rule file"),
        count(lists.vars.len(), "file"),
        count(suites.len(), "test suite"),
    );
    Ok(Draft { text: write::site_file(&origin, &sources, &lists), summary, notes, missing_variables })
}

/// A folder that has only suites is named in their place, so that one which is added later is run too.
fn by_their_folders(suites: &[String], folder: &Folder) -> Vec<String> {
    let all = folder.yaml_where(|_| true);
    let named = |suite: &String| {
        let mut above = suite.match_indices('/').map(|(end, _)| &suite[..=end]);
        let has_only_suites = |above: &&str| all.iter().all(|path| !path.starts_with(above) || suites.contains(path));
        above.rfind(has_only_suites).unwrap_or(suite).to_owned()
    };
    let mut paths: Vec<String> = suites.iter().map(named).collect();
    paths.sort();
    paths.dedup_by(|inner, outer| inner == outer || outer.ends_with('/') && inner.starts_with(&**outer));
    paths
}

fn is_suite(text: &str) -> bool {
    has_top_key(text, &["tests"]) && text.contains("job:") && !is_rule_file(text)
}

/// Ephemeris's lock files, and the tools of a Galaxy folder.
fn tool_paths(folder: &Folder) -> Vec<String> {
    let is_lock = |path: &&str| {
        (path.ends_with(".yaml.lock") || path.ends_with(".yml.lock"))
            && folder.text(path).is_some_and(|text| has_top_key(&text, &["tools"]))
    };
    let has_xml = folder.paths().any(|path| path.starts_with("tools/") && path.ends_with(".xml"));
    has_xml.then_some("tools/").into_iter().chain(folder.paths().filter(is_lock)).map(String::from).collect()
}

fn add_copies(sources: &mut [Source], copies: &[String]) -> Result<(), (String, String)> {
    for wish in copies {
        let (wanted, path) = match wish.rsplit_once('=').filter(|_| is_url(wish)) {
            Some((url, path)) => (Some(url), path),
            None => (None, wish.as_str()),
        };
        let mut urls: Vec<(&String, &mut Option<String>)> = sources
            .iter_mut()
            .filter_map(|source| if let Source::Url { url, copy } = source { Some((&*url, copy)) } else { None })
            .collect();
        let known = quoted(&urls.iter().map(|(url, _)| url.as_str()).collect::<Vec<_>>());
        urls.retain(|(url, _)| wanted.is_none_or(|wanted| wanted == *url));
        match &mut urls[..] {
            [(_, copy)] => **copy = Some(path.into()),
            _ if known.is_empty() => {
                return Err((format!("`{path}` is a copy of nothing: the rules have no URL"), "leave it out".into()));
            }
            _ => {
                let help = format!("write it as URL=PATH, with one of {known}");
                return Err((format!("cannot tell which URL `{path}` is a copy of"), help));
            }
        }
    }
    Ok(())
}

/// The variables that get stand-ins. A template that cannot be rendered gets a note.
fn missing(folder: &Folder, templates: &[&str], variables: &Variables, notes: &mut Vec<String>) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for path in templates {
        for found in prepare(path, &folder.text(path).unwrap_or_default(), &variables.values).1 {
            let name = found.message.split('`').nth(1).unwrap_or_default();
            if found.severity == Severity::Error {
                notes.push(found.to_string());
            } else if !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
        }
    }
    names
}
