//! The site as the page takes it, read anew whenever the page is loaded.

use std::collections::BTreeMap;
use std::path::Path;

use allot_core::api::{OpenedSite, TextFile};
use allot_core::data::Data;
use allot_core::limits;

use crate::failure::Outcome;
use crate::rule_args::RuleArgs;
use crate::site_file::given_or;
use crate::{files, replace, suite_files, tool_args};

/// With no site and no rules, nothing: the page then opens as it does anywhere.
pub fn read(args: &RuleArgs) -> Outcome<Option<OpenedSite>> {
    let file = args.site()?;
    if args.is_empty() && file.path.is_none() {
        return Ok(None);
    }
    let (rules, site, mut opened) = (args.read(&file)?, &file.site, OpenedSite::default());
    let text_file = |path: &String| Outcome::Ok(TextFile::new(path, files::read_text(path, limits::TOOL_LIST_BYTES)?));
    (opened.rules, opened.variables, opened.answers) = (rules.files, rules.variables, site.answers.clone());
    let mut tools = BTreeMap::new();
    tool_args::read_noting(&given_or(&[], &site.tools)?, &mut |path, text| {
        drop(tools.insert(path.to_owned(), text.to_owned()))
    })?;
    opened.tools = tools.into_iter().map(|(name, text)| TextFile { name, text }).collect();
    opened.tests = suite_files::expand(&given_or(&[], &site.tests)?)?.iter().map(text_file).collect::<Outcome<_>>()?;
    opened.nodes = given_or(&[], site.nodes.as_slice())?.first().map(text_file).transpose()?;
    opened.histories = given_or(&[], &site.history)?.into_iter().filter(|path| Path::new(path).is_file()).collect();
    let samples = given_or(&[], &site.jobs)?.first().and_then(|path| text_file(path).ok());
    opened.job = samples.and_then(|file| Data::from_json(file.text.lines().next()?).ok());
    Ok(Some(opened))
}

/// The files that the page may save: those that it was given whole, to edit.
pub fn editable(site: &OpenedSite) -> Vec<String> {
    let files = site.rules.iter().chain(&site.variables).chain(&site.tests);
    files.filter(|file| replace::is_whole_file(&file.name, &file.text)).map(|file| file.name.clone()).collect()
}
