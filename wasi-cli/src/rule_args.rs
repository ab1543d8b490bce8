//! The rule files of a command: paths and URLs, or the list in Galaxy's job configuration, and template variables.

use std::time::Duration;

use allot_core::api::{Engine, RuleFiles, TextFile};
use allot_core::{limits, quantity};

use crate::failure::{Failure, Outcome};
use crate::job_conf::{self, Listed};
use crate::{chance, files, output, report};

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

impl RuleArgs {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.job_conf.is_none()
    }

    /// Loads the rules, and shows their warnings on stderr.
    pub fn load(&self) -> Outcome<Engine> {
        load(&self.read()?)
    }

    pub fn read(&self) -> Outcome<RuleFiles> {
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
    pub fn read(&self, paths: &[String]) -> Outcome<RuleFiles> {
        Ok(RuleFiles { files: self.texts(paths)?, variables: self.texts(&self.vars)? })
    }

    fn read_job_conf(&self, path: &str) -> Outcome<RuleFiles> {
        let texts = self.read(&[path.to_owned()])?;
        let (prepared, _) = texts.render_all()?;
        let read = |listed| match listed {
            Listed::Path(path) => self.text(&path),
            Listed::Inline(text) => Ok(text),
        };
        let files = job_conf::rules(&prepared[0])?.into_iter().map(read).collect::<Outcome<_>>()?;
        Ok(RuleFiles { files, ..texts })
    }

    fn texts(&self, paths: &[String]) -> Outcome<Vec<TextFile>> {
        paths.iter().map(|path| self.text(path)).collect()
    }

    fn text(&self, path: &str) -> Outcome<TextFile> {
        let name = files::display_name(path).to_owned();
        output::detail(format_args!("reading {name}"));
        Ok(TextFile { name, text: files::fetch_text(path, limits::RULE_BYTES, self.url_timeout)? })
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

fn duration(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    Ok(Duration::from_secs_f64(quantity::seconds(text)?.min(YEAR)))
}
