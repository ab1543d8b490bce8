//! Reads rule files and their variables, as they are or as they were at a git revision.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use allot_core::api::{RuleFiles, TextFile, rules_in};
use allot_core::limits;
use allot_core::site::job_conf::{self, KEYS, Listed};
use allot_core::site::{Named, RuleSource, Site};
use allot_core::source::{Problem, SourceFile, Sources};

use crate::failure::{Failure, Outcome};
use crate::git::{Revision, Stored};
use crate::{files, output, site_file, url_cache};

pub struct RuleReader<'a> {
    pub url_timeout: Duration,
    pub refreshes_urls: bool,
    pub revision: Option<&'a Revision>,
    /// What had to be assumed about the revision.
    pub notes: RefCell<Vec<String>>,
}

impl RuleReader<'_> {
    /// No rules yet, but the site's variables with `more` over them.
    pub fn variables(&self, site: &Site, more: &[String]) -> Outcome<RuleFiles> {
        let variables = site.vars.iter().map(|named| self.listed(named)).chain(more.iter().map(|path| self.file(path)));
        let answers = site.answers.as_map().map(|_| site.answers.to_string());
        Ok(RuleFiles { files: Vec::new(), variables: variables.collect::<Outcome<_>>()?, answers })
    }

    pub fn paths(&self, paths: &[String]) -> Outcome<Vec<TextFile>> {
        paths.iter().filter_map(|path| self.text(path, true).transpose()).collect()
    }

    /// `may_be_new` is for a list from after the revision, whose files need not all have been there.
    pub fn site(&self, site: &Site, variables: &RuleFiles, may_be_new: bool) -> Outcome<Vec<TextFile>> {
        let read = |source: &RuleSource| {
            let RuleSource { file: named, copy, .. } = source;
            let at_its_line = |failure| site_file::listed_at(named, failure);
            let text = match copy {
                // It goes by its URL, so that nothing rewrites it.
                Some(copy) => self.listed(copy)?.text,
                None if files::is_url(&named.path) => {
                    let must_refresh = self.refreshes_urls && self.revision.is_none();
                    url_cache::text(&named.path, self.url_timeout, must_refresh).map_err(at_its_line)?
                }
                None => match self.text(&named.path, may_be_new).map_err(at_its_line)? {
                    Some(file) => file.text,
                    None => return Ok(None),
                },
            };
            Ok(Some(rules_in(site, source, text, variables)?))
        };
        site.rules.iter().filter_map(|source| read(source).transpose()).collect()
    }

    /// The rules that Galaxy's job configuration lists.
    pub fn job_conf(&self, path: &str, variables: &RuleFiles) -> Outcome<Vec<TextFile>> {
        let file = rendered(self.file(path)?, variables)?;
        let listing = job_conf::listing(&file).map_err(|problem| refusal(problem, &file))?;
        if listing.rules.is_empty() {
            let message = format!("`{}` lists no rules: no environment has `{}` or `{}`", file.name, KEYS[0], KEYS[1]);
            return Err(Failure::with_help(message, "name the rule files instead"));
        }
        listing.doubt.iter().for_each(output::warning);
        let read = |listed| match listed {
            Listed::Path(path) => self.file(&locate(&file.name, &path)),
            Listed::Inline { name, text, .. } => Ok(TextFile { name, text }),
        };
        listing.rules.into_iter().map(read).collect()
    }

    fn listed(&self, named: &Named) -> Outcome<TextFile> {
        self.file(&named.path).map_err(|failure| site_file::listed_at(named, failure))
    }

    fn file(&self, path: &str) -> Outcome<TextFile> {
        self.text(path, false).map(Option::unwrap_or_default)
    }

    fn text(&self, path: &str, may_be_new: bool) -> Outcome<Option<TextFile>> {
        let name = files::display_name(path).to_owned();
        if let Some(revision) = self.revision.filter(|_| !files::is_url(path)) {
            if path == "-" {
                return Err(Failure::with_help("standard input has no earlier revision", "name a file"));
            }
            let note = |then| self.notes.borrow_mut().push(format!("`{path}` is not in {}, so {then}", revision.name));
            match revision.file(path)? {
                Stored::Text(text) => return Ok(Some(TextFile { name, text })),
                Stored::Absent if may_be_new => {
                    note("it counts as new");
                    return Ok(None);
                }
                Stored::Absent | Stored::Untracked => note("it is taken to have been as it is now"),
                Stored::Outside => {}
            }
        }
        output::detail(format_args!("reading {name}"));
        Ok(Some(TextFile { name, text: files::fetch_text(path, limits::RULE_BYTES, self.url_timeout)? }))
    }
}

fn rendered(file: TextFile, variables: &RuleFiles) -> Outcome<SourceFile> {
    Ok(RuleFiles { files: vec![file], ..variables.clone() }.render_all()?.0.swap_remove(0))
}

fn refusal(problem: Problem, file: &SourceFile) -> Failure {
    Failure::in_file(problem.locate(&Sources(vec![file.clone()])), file)
}

/// TPV's commands take a relative path from the job configuration's folder, and Galaxy from its own, usually one above.
fn locate(job_conf: &str, path: &str) -> String {
    if files::is_url(path) {
        return path.to_owned();
    }
    let folder = Path::new(job_conf).with_file_name("");
    let above = if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") };
    let found = [folder.join(path), above.join(path)].into_iter().find(|path| path.exists());
    found.unwrap_or_else(|| folder.join(path)).to_string_lossy().into_owned()
}
