//! The rule files of a command: paths and URLs, the list in Galaxy's job configuration, or those of the site file.

use std::time::Duration;

use allot_core::api::{Engine, RuleFiles, TextFile};
use allot_core::quantity;

use crate::failure::{Failure, Outcome};
use crate::git::{Revision, Stored};
use crate::rule_reader::RuleReader;
use crate::site_file::SiteFile;
use crate::{chance, files, report};

#[derive(clap::Args, Clone, Debug, PartialEq)]
pub struct RuleArgs {
    /// Rule files or URLs in load order; later ones override earlier ones. A `.j2` file is rendered first
    /// [default: those of the site file]
    #[arg(value_name = "RULES", value_hint = clap::ValueHint::FilePath)]
    pub rules: Vec<String>,
    /// Take the rule files from Galaxy's job configuration, unless RULES are given
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, help_heading = "Rules")]
    pub job_conf: Option<String>,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

/// How rule files are read, for commands that name them in their own way.
#[derive(clap::Args, Clone, Debug, PartialEq)]
pub struct ReadingArgs {
    /// The site file [default: allot.yml, in this folder or the nearest above, unless rules are given]
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, help_heading = "Rules")]
    pub site: Option<String>,
    /// Fetch the site file's URLs, even if that was done within the hour
    #[arg(long, help_heading = "Rules")]
    pub refresh: bool,
    /// YAML or JSON with the variables of `.j2` files. May be repeated; later files win
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, help_heading = "Rules")]
    pub vars: Vec<String>,
    /// How long to wait for a URL
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration, help_heading = "Rules")]
    pub url_timeout: Duration,
}

impl RuleArgs {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.job_conf.is_none()
    }

    /// The site file that is named. With none named, it is looked for only if no rules are given either.
    pub fn site(&self) -> Outcome<SiteFile> {
        match &self.reading.site {
            Some(path) => SiteFile::read(path),
            None if self.is_empty() => SiteFile::find(),
            None => Ok(SiteFile::default()),
        }
    }

    /// Loads the rules, and shows their warnings on stderr.
    pub fn load(&self, site: &SiteFile) -> Outcome<Engine> {
        load(&self.read(site)?)
    }

    /// The same, for a command that can do without rules.
    pub fn load_if_any(&self, site: &SiteFile) -> Outcome<Engine> {
        if self.is_empty() && site.path.is_none() { Ok(Engine::default()) } else { self.load(site) }
    }

    pub fn read(&self, site: &SiteFile) -> Outcome<RuleFiles> {
        self.read_with(&self.reader(None), site, false)
    }

    /// The rules as they were at a git revision, and what had to be assumed about them.
    pub fn read_at(&self, revision: &str, site: &SiteFile) -> Outcome<(RuleFiles, Vec<String>)> {
        let mut paths = site.path.iter().chain(self.rules.iter().rev()).chain(&self.job_conf);
        let revision = Revision::open(revision, paths.find(|path| !files::is_url(path)).map_or("-", String::as_str))?;
        let reader = self.reader(Some(&revision));
        let stored = site.path.as_ref().map(|path| Outcome::Ok((path, revision.file(path)?))).transpose()?;
        let earlier = match stored {
            Some((path, Stored::Text(text))) => SiteFile::parse(TextFile::new(path, text)).ok().or_else(|| {
                let note = format!("`{path}` was faulty in {}, so it is taken as it is now", revision.name);
                reader.notes.borrow_mut().push(note);
                None
            }),
            _ => None,
        };
        let (may_be_new, mut then) = (earlier.is_none(), earlier.unwrap_or_else(|| site.clone()));
        // They describe the server, which a change to the rules does not alter.
        then.site.answers = site.site.answers.clone();
        let rules = self.read_with(&reader, &then, may_be_new)?;
        Ok((rules, reader.notes.take()))
    }

    fn reader<'a>(&self, revision: Option<&'a Revision>) -> RuleReader<'a> {
        let ReadingArgs { url_timeout, refresh, .. } = self.reading;
        RuleReader { url_timeout, refreshes_urls: refresh, revision, notes: Default::default() }
    }

    fn read_with(&self, reader: &RuleReader, site: &SiteFile, may_be_new: bool) -> Outcome<RuleFiles> {
        let variables = reader.variables(&site.site, &self.reading.vars)?;
        let files = match &self.job_conf {
            _ if !self.rules.is_empty() => reader.paths(&self.rules)?,
            Some(path) => reader.job_conf(path, &variables)?,
            None if site.path.is_some() => reader.site(&site.site, &variables, may_be_new)?,
            None => {
                let help = "name them in load order, give `--job-conf FILE`, or write a site file with `allot init`";
                return Err(Failure::with_help("no rule files were given", help));
            }
        };
        Ok(RuleFiles { files, ..variables })
    }
}

impl ReadingArgs {
    pub fn with_rules(&self, rules: &[String]) -> RuleArgs {
        RuleArgs { rules: rules.to_vec(), job_conf: None, reading: self.clone() }
    }
}

/// Loads the rules, and shows their warnings on stderr.
pub fn load(rules: &RuleFiles) -> Outcome<Engine> {
    let engine = load_quietly(rules)?;
    report::to_stderr(&engine.warnings(), engine.rules()?.sources());
    Ok(engine)
}

pub fn load_quietly(rules: &RuleFiles) -> Outcome<Engine> {
    Ok(Engine::default().with_clock(chance::now).load(rules)?)
}

pub fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    Ok(Duration::from_secs_f64(quantity::seconds(text)?.min(YEAR)))
}
