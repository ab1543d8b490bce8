//! `allot check`.

use allot_core::api::{Check, CheckedSuite, Engine};
use allot_core::source::Sources;

use crate::failure::Outcome;
use crate::lint_args::LintArgs;
use crate::rule_args::RuleArgs;
use crate::{output, report, site_file, suite_files};

const EXAMPLES: &str = "\
Examples:
  allot check --against origin/main
  allot check --against HEAD~1 --format markdown > comment.md

The exit status is 1 for a new error or warning, a failed test or a job that breaks. Jobs that only change are reported,
with status 0.";

/// Check a change to a site: its new findings, its tests and the jobs that it affects
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The git revision to compare with. Without one, every finding counts and there is no diff
    #[arg(long, value_name = "REV")]
    against: Option<String>,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    lint: LintArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// For a pull request's comment
    #[value(alias = "md")]
    Markdown,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(args: Args) -> Outcome {
    let site = args.rules.site()?;
    let rules = args.rules.read(&site)?;
    let sources = Sources(rules.render()?.0);
    let (old, notes) = args.against.as_ref().map(|revision| args.rules.read_at(revision, &site)).transpose()?.unzip();
    let mut suites = Vec::new();
    for path in suite_files::expand(&site_file::given_or(&[], &site.site.tests)?)? {
        let (file, suite) = suite_files::read(&path)?;
        let own = Some(suite_files::rules_of(&suite, &path, &args.rules)).filter(|own| *own != args.rules);
        suites.push(CheckedSuite { file, rules: own.map(|own| own.read(&site)).transpose()? });
    }
    let (lint, borrowed) = (args.lint.request(&site, Some(rules))?, site.site.borrowed());
    let mut report = Engine::default().call(Check { lint, old, against: args.against, suites, borrowed })?;
    report.notes.extend(notes.into_iter().flatten());
    report.shows_all_hints = args.lint.hints || site.site.lint.hints;
    let colour = output::takes_colour(&std::io::stdout());
    match args.format {
        Format::Text => output::print(report.to_text(&|found| report::annotated(found, &sources, colour)))?,
        Format::Json => output::print_json(&report)?,
        Format::Markdown => output::print(report.to_markdown())?,
        Format::Github => output::print(report.to_annotations())?,
    }
    Ok(report.passed().into())
}
