//! Finds what lists a site's rules: a job configuration, Helm values, or else nothing but the files themselves.

use core::cmp::Reverse;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{SourceFile, Sources, is_template};
use allot_lang::template::prepare;

use super::ansible::{self, Play, Variables};
use super::folder::{Folder, file_name, has_top_key, is_aside, is_rule_file, is_yaml, join};
use super::sources::{self, Locator};
use super::wishes::Wishes;
use super::write::{Source, quoted};
use crate::site::file::FILE_NAME;
use crate::site::job_conf::{self, KEYS, Listed, Listing};

/// What Galaxy's Helm chart loads before a site's own rules, unless the values say otherwise.
const CHART_DEFAULT_URL: &str = "https://gxy.io/tpv/db-latest.yml";

pub(super) struct Found {
    /// What gave the order, in words.
    pub origin: String,
    pub sources: Vec<Source>,
    pub variables: Variables,
}

pub(super) fn find(folder: &Folder, wishes: &Wishes, notes: &mut Vec<String>) -> Result<Found, (String, String)> {
    let plays = ansible::plays(folder);
    let candidates = wishes.job_conf.as_ref().map_or_else(|| job_confs(folder), |path| vec![join("", path)]);
    let (mut read, mut faults) = (Vec::new(), Vec::new());
    for path in &candidates {
        let mut own_notes = Vec::new();
        match from_job_conf(folder, &plays, path, wishes, &mut own_notes) {
            Ok(found) => read.extend(found.map(|found| (path, found, own_notes))),
            Err(fault) => faults.push(fault),
        }
    }
    read.sort_by_key(|(path, found, _)| {
        (is_aside(path), Reverse(found.sources.iter().filter_map(Source::own_file).count()), path.len())
    });
    let others: Vec<&str> = read.iter().skip(1).map(|(path, ..)| path.as_str()).collect();
    let others = (!others.is_empty()).then(|| quoted(&others));
    let help = "name the file that lists the rules with `--job-conf`, or write the site file by hand";
    match (read.into_iter().next(), faults.first()) {
        (Some((path, found, own_notes)), _) => {
            let choice =
                |others| format!("`{path}` was taken, but rules are also listed in {others}; `--job-conf` chooses");
            notes.extend(others.map(choice).into_iter().chain(faults).chain(own_notes));
            Ok(found)
        }
        (None, Some(fault)) => Err((fault.clone(), help.into())),
        (None, None) => {
            let variables = Variables::for_job_conf(folder, &[], "", &wishes.vars);
            let found = from_helm_values(folder, wishes, notes);
            let found = found.or_else(|| wishes.job_conf.is_none().then(|| from_rule_files(folder, notes))?);
            let message = match &wishes.job_conf {
                Some(path) => format!("`{path}` lists no rules: no environment has `{}` or `{}`", KEYS[0], KEYS[1]),
                None => "this folder has no job configuration, Helm values or rule files".into(),
            };
            found.map(|(origin, sources)| Found { origin, sources, variables }).ok_or((message, help.into()))
        }
    }
}

fn job_confs(folder: &Folder) -> Vec<String> {
    let may_be = |path: &&str| is_yaml(path) || file_name(path).contains("job") && !file_name(path).contains(".sample");
    let has_key = |line: &str| {
        let line = line.trim_start();
        KEYS.iter().any(|key| line.contains(&format!("{key}:")) || (line.starts_with('<') && line.contains(key)))
            && !line.starts_with('#')
    };
    let is_text = |path: &&str| is_yaml(path) || path.contains(".xml") || is_template(path);
    let lists =
        |path: &&str| folder.text(path).is_some_and(|text| text.contains("tpv_config") && text.lines().any(has_key));
    folder.paths().filter(may_be).filter(is_text).filter(lists).map(String::from).collect()
}

fn from_job_conf(
    folder: &Folder,
    plays: &[Play],
    path: &str,
    wishes: &Wishes,
    notes: &mut Vec<String>,
) -> Result<Option<Found>, String> {
    let text = folder.text(path).ok_or_else(|| format!("cannot read `{path}`"))?;
    let variables = Variables::for_job_conf(folder, plays, path, &wishes.vars);
    let Listing { rules, doubt } = listing(path, &text, &variables, notes)?;
    notes.extend(doubt);
    let (locator, mut sources) = (Locator::new(folder, path, &variables), Vec::new());
    for listed in rules {
        match listed {
            Listed::Inline { at, .. } => sources.push(Source::Part { file: path.into(), at }),
            // One variable may stand for the whole list.
            Listed::Path(written) => match variables.resolve(&written.as_str().into()) {
                Data::List(items) => {
                    sources.extend(items.iter().filter_map(Data::as_str).map(|path| locator.locate(path, notes)));
                }
                value => sources.push(locator.locate(value.as_str().unwrap_or(&written), notes)),
            },
        }
    }
    note_unrendered(folder, &sources, notes);
    let play = variables.play.as_ref().map(|(playbook, _)| format!(", as `{playbook}` deploys it")).unwrap_or_default();
    Ok((!sources.is_empty()).then(|| Found { origin: format!("`{path}`{play}"), sources, variables }))
}

/// Where the whole file cannot be read, as when it needs a secret or is text inside Helm values, its list may still be.
fn listing(path: &str, text: &str, variables: &Variables, notes: &mut Vec<String>) -> Result<Listing, String> {
    let read = |text: &str| {
        let (file, found) = prepare(path, text, &variables.values);
        match found.into_iter().find(|it| it.code != "template-variable") {
            Some(error) => Err(error.to_string()),
            None => job_conf::listing(&file).map_err(|problem| problem.locate(&Sources(vec![file])).to_string()),
        }
    };
    let whole = read(text);
    if whole.as_ref().is_ok_and(|listing| !listing.rules.is_empty()) {
        return whole;
    }
    let is_paths = |it: &Listing| !it.rules.is_empty() && it.rules.iter().all(|it| matches!(it, Listed::Path(_)));
    let Some(alone) = read(&list_alone(text)).ok().filter(is_paths) else { return whole };
    notes.extend(whole.err().map(|fault| format!("only the first list of rules was read, because of {fault}")));
    Ok(alone)
}

/// The lines of the first list of rules.
fn list_alone(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let opens = |line: &str| line.split_once(':').is_some_and(|(key, _)| KEYS.contains(&key.trim_start()));
    let mut lines = text.split_inclusive('\n').skip_while(|line| !opens(line));
    let first = lines.next().unwrap_or_default();
    let belongs = |line: &&str| {
        let content = line.trim();
        (content.is_empty() || content.starts_with('#') || content.starts_with("{%"))
            || indent(line) + usize::from(content.starts_with('-')) > indent(first)
    };
    [first].into_iter().chain(lines.take_while(belongs)).collect()
}

/// Values that only add rules to the chart's own job configuration.
fn from_helm_values(folder: &Folder, wishes: &Wishes, notes: &mut Vec<String>) -> Option<(String, Vec<Source>)> {
    let has_jobs = |text: &str| has_top_key(text, &["jobs", "galaxy"]) && text.contains("rules:");
    let mut paths = wishes.job_conf.clone().map_or_else(|| folder.yaml_where(has_jobs), |path| vec![path]);
    paths.sort_by_key(|path| (is_aside(path), path.len()));
    let (file, parts) = paths.into_iter().find_map(|path| {
        let parts = sources::helm_rules(&SourceFile::new(&path, &folder.text(&path)?));
        (!parts.is_empty()).then_some((path, parts))
    })?;
    notes.push(format!(
        "`{file}` has no job configuration, so the order is taken to be the chart's default; check it against the \
         chart's `values.yaml`, whose own rules Helm merges under these"
    ));
    let own = parts.into_iter().map(|at| Source::Part { file: file.clone(), at });
    let sources: Vec<_> = [Source::Url { url: CHART_DEFAULT_URL.into(), copy: None }].into_iter().chain(own).collect();
    note_unrendered(folder, &sources, notes);
    Some((format!("`{file}`"), sources))
}

fn from_rule_files(folder: &Folder, notes: &mut Vec<String>) -> Option<(String, Vec<Source>)> {
    let mut paths = folder.yaml_where(|text| is_rule_file(text) && !has_top_key(text, &["runners", "execution"]));
    paths.retain(|path| file_name(path) != FILE_NAME);
    paths.sort_by_key(|path| !["default", "shared"].iter().any(|word| file_name(path).contains(word)));
    if paths.len() > 1 {
        notes.push("no job configuration lists the rule files, so their order is a guess; correct `rules`".into());
    }
    (!paths.is_empty()).then(|| ("this folder".into(), paths.into_iter().map(Source::File).collect()))
}

/// Ansible and Helm can fill in any file, and allot only one that is named as a template.
fn note_unrendered(folder: &Folder, sources: &[Source], notes: &mut Vec<String>) {
    for source in sources {
        let Some(path) = source.own_file().filter(|path| !is_template(path)) else { continue };
        let text = folder.text(path).unwrap_or_default();
        let note = match source {
            Source::Part { at, .. } => {
                let part = crate::site::part::part(&SourceFile::new(path, &text), at).unwrap_or_default();
                part.contains("{{").then(|| format!("the `{{{{ ... }}}}` in the rules of `{path}` are not filled in"))
            }
            _ => (text.contains("{{ ") || text.contains("{% "))
                .then(|| format!("`{path}` seems to be a template, but is rendered only if its name ends in `.j2`")),
        };
        notes.extend(note);
    }
}
