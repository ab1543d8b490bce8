//! Test suites on disk, and the rules that each is about.

use std::path::Path;

use allot_core::api::TextFile;
use allot_core::limits;
use allot_core::source::Sources;
use allot_core::suite::Suite;
use walkdir::WalkDir;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::rule_args::{ReadingArgs, RuleArgs};

/// Each folder among `paths` stands for the YAML files below it. Those that a suite there names are not suites.
pub fn expand(paths: &[String]) -> Outcome<Vec<String>> {
    let mut suites = Vec::new();
    for path in paths {
        if !Path::new(path).is_dir() {
            suites.push(path.clone());
            continue;
        }
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let entries = entries.collect::<Result<Vec<_>, _>>().map_err(Failure::new)?;
        let names = entries.iter().map(|entry| files::beside("", &entry.path().to_string_lossy()));
        let mut found: Vec<String> = names.filter(|name| name.ends_with(".yml") || name.ends_with(".yaml")).collect();
        let named = |path: &String| {
            let suite = read(path).ok()?.1;
            Some(Vec::from_iter(suite.rules.iter().chain(&suite.vars).map(|name| files::beside(path, name))))
        };
        let named: Vec<String> = found.iter().filter_map(named).flatten().collect();
        found.retain(|path| !named.contains(path));
        if found.is_empty() {
            return Err(Failure::with_help(format_args!("`{path}` holds no suite"), "a suite's name ends in `.yml`"));
        }
        suites.extend(found);
    }
    Ok(suites)
}

pub fn read(path: &str) -> Outcome<(TextFile, Suite)> {
    let file = TextFile::new(files::display_name(path), files::read_text(path, limits::RULE_BYTES)?);
    let suite =
        Suite::read(file.source()).map_err(|found| Failure::Diagnostics(found, Sources(vec![file.source()])))?;
    Ok((file, suite))
}

/// The rules that are `given`, or else the suite's own. If there are none of either, the site's are meant.
pub fn rules_of(suite: &Suite, path: &str, given: &RuleArgs) -> RuleArgs {
    let beside = |names: &[allot_core::Str]| names.iter().map(|name| files::beside(path, name)).collect::<Vec<_>>();
    let reading =
        ReadingArgs { vars: [beside(&suite.vars), given.reading.vars.clone()].concat(), ..given.reading.clone() };
    if given.is_empty() { reading.with_rules(&beside(&suite.rules)) } else { RuleArgs { reading, ..given.clone() } }
}
