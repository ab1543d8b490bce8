//! The rule files of a command: paths and URLs, or the list in Galaxy's job configuration, and template variables.

use std::time::Duration;

use allot_core::rules::RuleSet;
use allot_core::source::{self, Diagnostic, Severity, SourceFile, Sources};
use allot_core::{limits, quantity};

use crate::failure::{Failure, Outcome};
use crate::job_conf::{self, Listed};
use crate::{files, output, report};

#[derive(clap::Args, Clone, Debug, PartialEq)]
pub struct RuleArgs {
    /// Rule files or URLs in load order; later ones override earlier ones. A `.j2` file is rendered first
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
    /// YAML or JSON with the variables of `.j2` files. May be repeated; later files win
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath, help_heading = "Rules")]
    pub vars: Vec<String>,
    /// How long to wait for a URL
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration, help_heading = "Rules")]
    pub url_timeout: Duration,
}

/// Rule files as read, from which any thread can load a rule set of its own.
#[derive(Clone, Debug)]
pub struct RuleTexts {
    pub files: Vec<NamedText>,
    pub vars: Vec<NamedText>,
}

#[derive(Clone, Debug)]
pub struct NamedText {
    pub name: String,
    pub text: String,
}

impl RuleArgs {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.job_conf.is_none()
    }

    /// Loads the rules, and shows their warnings on stderr.
    pub fn load(&self) -> Outcome<RuleSet> {
        self.read()?.load()
    }

    pub fn read(&self) -> Outcome<RuleTexts> {
        match &self.job_conf {
            _ if self.is_empty() => Err(Failure::with_help(
                "no rule files were given",
                "name them in load order, or give `--job-conf FILE`",
            )),
            Some(path) if self.rules.is_empty() => self.reading.read_job_conf(path),
            _ => self.reading.read(&self.rules),
        }
    }
}

impl ReadingArgs {
    pub fn read(&self, paths: &[String]) -> Outcome<RuleTexts> {
        Ok(RuleTexts { files: self.texts(paths)?, vars: self.texts(&self.vars)? })
    }

    fn read_job_conf(&self, path: &str) -> Outcome<RuleTexts> {
        let texts = self.read(&[path.to_owned()])?;
        let (prepared, diagnostics) = texts.prepare()?;
        if has_error(&diagnostics) {
            return Err(Failure::Diagnostics(diagnostics, Sources(prepared)));
        }
        let read = |listed| match listed {
            Listed::Path(path) => self.text(&path),
            Listed::Inline(text) => Ok(text),
        };
        let files = job_conf::rules(&prepared[0])?.into_iter().map(read).collect::<Outcome<_>>()?;
        Ok(RuleTexts { files, ..texts })
    }

    fn texts(&self, paths: &[String]) -> Outcome<Vec<NamedText>> {
        paths.iter().map(|path| self.text(path)).collect()
    }

    fn text(&self, path: &str) -> Outcome<NamedText> {
        let name = files::display_name(path).to_owned();
        output::detail(format_args!("reading {name}"));
        Ok(NamedText { name, text: files::fetch_text(path, limits::RULE_BYTES, self.url_timeout)? })
    }
}

impl RuleTexts {
    /// Loads the rules, and shows their warnings on stderr.
    pub fn load(&self) -> Outcome<RuleSet> {
        let (rules, warnings) = self.load_with_warnings()?;
        report::to_stderr(&warnings, rules.sources());
        Ok(rules)
    }

    pub fn load_with_warnings(&self) -> Outcome<(RuleSet, Vec<Diagnostic>)> {
        let (files, mut diagnostics) = self.prepare()?;
        if !has_error(&diagnostics) {
            match RuleSet::load(files.clone()) {
                Ok(rules) => {
                    diagnostics.extend(rules.warnings().iter().cloned());
                    return Ok((rules, diagnostics));
                }
                Err(errors) => diagnostics.extend(errors),
            }
        }
        Err(Failure::Diagnostics(diagnostics, Sources(files)))
    }

    /// The files with their templates rendered, and what rendering had to say. One that failed is empty.
    pub fn prepare(&self) -> Outcome<(Vec<SourceFile>, Vec<Diagnostic>)> {
        let vars: Vec<_> = self.vars.iter().map(|file| SourceFile::new(&file.name, &file.text)).collect();
        let (vars, warnings) =
            source::read_variables(&vars).map_err(|error| Failure::Diagnostics(vec![*error], Sources(vars)))?;
        let prepared = self.files.iter().map(|file| source::prepare(&file.name, &file.text, &vars));
        let (files, diagnostics): (Vec<_>, Vec<_>) = prepared.unzip();
        Ok((files, [warnings, diagnostics.concat()].concat()))
    }
}

fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    Ok(Duration::from_secs_f64(quantity::seconds(text)?.min(YEAR)))
}
