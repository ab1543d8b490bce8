//! A whole site from the files of a folder, for a front end that has no disk.

use allot_authoring::site::{self, FILE_NAME, Named, RuleSource, Site, Wishes, is_url};
use allot_authoring::tools::Reader;
use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Sources, is_template};
use allot_clusters::nextflow::Pipeline;
use serde::{Deserialize, Serialize};

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::{RuleFiles, TextFile};
use super::site::{Init, ReadSite};

/// All that a folder's site file names, in order. Without a site file, it is what `allot init` would name.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OpenSite {
    /// Each by its path from the folder, or by the URL that it was fetched from.
    pub files: Vec<TextFile>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OpenedSite {
    /// One that is the whole of a file in the folder has that file's name and text.
    pub rules: Vec<TextFile>,
    pub variables: Vec<TextFile>,
    pub answers: Data,
    /// With the macros that they import.
    pub tools: Vec<TextFile>,
    pub tests: Vec<TextFile>,
    pub nodes: Option<TextFile>,
    /// The first of the sample jobs.
    pub job: Option<Data>,
    /// Only their paths, since they may be large.
    pub histories: Vec<String>,
    /// Those that were not among the files. Fetch them, and ask again.
    pub urls: Vec<String>,
    /// What is missing, and what was guessed.
    pub notes: Vec<String>,
}

/// The rules that one item of a site's `rules` stands for, given the text of its file.
pub fn rules_in(site: &Site, source: &RuleSource, text: String, variables: &RuleFiles) -> Result<TextFile, Error> {
    let path = &source.file.path;
    let file = TextFile::new(path, text);
    let Some(last) = source.at.last() else { return Ok(file) };
    let whole = RuleFiles { files: vec![file], ..variables.clone() }.render_all()?.0;
    let is_only = site.rules.iter().filter(|other| other.file.path == *path).count() == 1;
    let suffix = if is_only && !is_template(path) { String::new() } else { format!("#{last}") };
    let text = site::part(&whole[0], &source.at)
        .map_err(|it| Error::in_files(vec![it.locate(&Sources(whole.clone()))], whole.clone()))?;
    Ok(TextFile::new(format!("{path}{suffix}"), text))
}

struct Folder<'a> {
    files: OrderedMap<String, &'a TextFile>,
    notes: Vec<String>,
}

fn tidy(path: &str) -> String {
    if is_url(path) { path.into() } else { Pipeline::tidy_path(path) }
}

impl<'a> Folder<'a> {
    /// The file that is named; or else those below the folder that is, each with `true`.
    fn named(&mut self, Named { path, place, .. }: &Named) -> Vec<(&'a TextFile, bool)> {
        if let Some(file) = self.files.get(&tidy(path)) {
            return vec![(file, false)];
        }
        let folder = format!("{}/", tidy(path).trim_end_matches('/'));
        let is_below = |name: &str| name.starts_with(&folder) || ["/", "./"].contains(&&*folder);
        let below: Vec<_> =
            self.files.iter().filter(|(name, _)| is_below(name)).map(|(_, file)| (*file, true)).collect();
        self.notes
            .extend(below.is_empty().then(|| format!("{place}: `{path}` is not in the folder, so it is left out")));
        below
    }

    fn all(&mut self, listed: &[Named], is_wanted: fn(&TextFile) -> bool) -> Vec<TextFile> {
        let found = listed.iter().flat_map(|named| self.named(named));
        found.filter(|(file, is_found)| !is_found || is_wanted(file)).map(|(file, _)| file.clone()).collect()
    }

    /// A tool that cannot be read is left out, as Galaxy leaves it out.
    fn tools(&mut self, listed: &[Named]) -> Vec<TextFile> {
        let head = |file: &TextFile| file.text[..file.text.floor_char_boundary(Reader::HEAD_BYTES)].to_owned();
        let (mut reader, mut kept) = (Reader::default(), OrderedMap::<&str, &TextFile>::default());
        for (file, is_found) in listed.iter().flat_map(|named| self.named(named)).collect::<Vec<_>>() {
            let mut import = |path: &str| {
                let macros = self.files.get(&tidy(path)).ok_or("there is no such file")?;
                kept.insert(&macros.name, macros);
                Ok(macros.text.clone())
            };
            if !is_found || Reader::wants(&file.name, || head(file)) {
                match reader.add_named(&file.name, &file.text, &mut import) {
                    Ok(()) => drop(kept.insert(&file.name, file)),
                    Err(fault) => self.notes.push(fault.to_string()),
                }
            }
        }
        kept.into_values().cloned().collect()
    }
}

impl Call for OpenSite {
    type Reply = OpenedSite;

    fn answer(self, engine: &Engine) -> Result<OpenedSite, Error> {
        let mut folder =
            Folder { files: self.files.iter().map(|file| (tidy(&file.name), file)).collect(), notes: Vec::new() };
        let file = match folder.files.get(FILE_NAME) {
            Some(file) => TextFile::clone(file),
            None => {
                let files = self.files.iter().filter(|file| !is_url(&file.name)).cloned().collect();
                let draft = engine.call(Init { files, wishes: Wishes::default() })?;
                folder.notes = [format!("there is no `{FILE_NAME}`, so this is {}", draft.summary)]
                    .into_iter()
                    .chain(draft.notes)
                    .collect();
                TextFile::new(FILE_NAME, draft.text)
            }
        };
        let site = engine.call(ReadSite { file })?;
        let variables = RuleFiles { variables: folder.all(&site.vars, |_| false), ..RuleFiles::default() };
        let (mut rules, mut urls) = (Vec::new(), Vec::new());
        for source in &site.rules {
            let is_here = |named: &&Named| folder.files.contains_key(&tidy(&named.path));
            let named = source.copy.as_ref().filter(is_here).unwrap_or(&source.file);
            if is_url(&named.path) && !is_here(&named) {
                urls.push(named.path.clone());
            } else if let Some(file) = folder.all(core::slice::from_ref(named), |_| false).pop() {
                let found = rules_in(&site, source, file.text, &variables)?;
                let is_whole = source.at.is_empty() && source.copy.is_none();
                rules.push(if is_whole { TextFile { name: file.name, ..found } } else { found });
            }
        }
        let samples = site.jobs.first().and_then(|named| folder.files.get(&tidy(&named.path)));
        Ok(OpenedSite {
            job: samples.and_then(|file| Data::from_json(file.text.lines().next()?).ok()),
            tools: folder.tools(&site.tools),
            tests: folder.all(&site.tests, |file| {
                (file.name.ends_with(".yml") || file.name.ends_with(".yaml")) && file.text.contains("tests:")
            }),
            nodes: folder.all(site.nodes.as_slice(), |_| false).pop(),
            histories: site.history.iter().map(|named| tidy(&named.path)).collect(),
            variables: variables.variables,
            answers: site.answers,
            notes: folder.notes,
            rules,
            urls,
        })
    }
}
