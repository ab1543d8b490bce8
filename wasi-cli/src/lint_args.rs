//! What `lint` and `check` share: the codes to leave out, the sample jobs and the tools.

use allot_core::api::{Lint, RuleFiles};
use allot_core::lint::CHECKS;
use allot_core::source::did_you_mean;

use crate::failure::Outcome;
use crate::site_file::{self, SiteFile};
use crate::tool_args::ToolArgs;
use crate::{job_files, output};

#[derive(clap::Args, Default)]
pub struct LintArgs {
    /// Sample jobs as JSON lines or a history, `-` for stdin. They show which tool ids and parameters really exist
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    jobs: Option<String>,
    /// Codes to leave out, separated by commas: ours, or TPV's T101 to T104
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Show every hint, however many there are
    #[arg(long)]
    pub hints: bool,
    #[command(flatten)]
    tools: ToolArgs,
}

impl LintArgs {
    pub fn request(&self, site: &SiteFile, rules: Option<RuleFiles>) -> Outcome<Lint> {
        let mut ignore = site.site.lint.ignore.clone();
        for code in self.ignore.iter().map(|code| code.trim()).filter(|code| !code.is_empty()) {
            match Lint::check_code(code) {
                Ok(()) => ignore.push(code.into()),
                Err(_) => output::warning(format_args!("there is no check named `{code}`; {}", advice(code))),
            }
        }
        let tools = self.tools.catalogue(site)?;
        let jobs = job_files::samples(&site_file::given_or(self.jobs.as_slice(), &site.site.jobs)?, &tools)?;
        Ok(Lint { rules, ignore, jobs, tools: tools.into() })
    }
}

pub fn advice(code: &str) -> String {
    did_you_mean(code, CHECKS.iter().map(|check| check.code)).unwrap_or_else(|| "`--list` has them all".into())
}
