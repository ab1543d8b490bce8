//! `allot test`.

use std::path::PathBuf;

use allot_core::api::{Engine, Test, TextFile, UpdateTests};
use allot_core::suite::Report;

use crate::failure::{Failure, Outcome};
use crate::replace::{self, Rewritten};
use crate::rule_args::{ReadingArgs, RuleArgs};
use crate::site_file::{self, SiteFile};
use crate::{output, suite_files};

const GAPS_SHOWN: usize = 10;

/// Run suites of jobs against the rules, and report which rules they reach
#[derive(clap::Args)]
pub struct Args {
    /// YAML files of jobs, and the parts of their decisions to expect; or folders of them
    /// [default: the site file's `tests`]
    #[arg(value_name = "SUITE", value_hint = clap::ValueHint::FilePath)]
    suites: Vec<String>,
    /// Make failed tests expect what is decided now. Comments are kept
    #[arg(long)]
    update: bool,
    /// List every rule that never fired and every destination never chosen, not just the first few
    #[arg(long)]
    coverage: bool,
    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also write the report to a file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Test these rule files instead of those that the suites name
    #[arg(long, value_name = "RULES", num_args = 1.., help_heading = "Rules", value_hint = clap::ValueHint::FilePath)]
    rules: Vec<String>,
    /// Test the rules of Galaxy's job configuration instead
    #[arg(long, value_name = "FILE", help_heading = "Rules", value_hint = clap::ValueHint::FilePath)]
    job_conf: Option<String>,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
}

pub fn run(args: Args) -> Outcome {
    let (mut total, mut loaded) = (Report::default(), None::<(RuleArgs, Engine)>);
    let (mut updated, mut notes) = (Vec::new(), Vec::new());
    if args.update && args.suites.iter().any(|path| path == "-") {
        return Err(Failure::with_help(
            "`-` cannot be changed in place",
            "save the suite as a file, or drop `--update`",
        ));
    }
    let given = RuleArgs { job_conf: args.job_conf.clone(), ..args.reading.with_rules(&args.rules) };
    let site = if args.suites.is_empty() || args.reading.site.is_some() { given.site()? } else { SiteFile::default() };
    let paths = site_file::required(&args.suites, &site.site.tests, ["test suite was", "name one", "tests"])?;
    let mut found = None;
    for path in &suite_files::expand(&paths)? {
        let (file, suite) = suite_files::read(path)?;
        let wanted = suite_files::rules_of(&suite, path, &given);
        // A site file that is found for one suite must not lend its variables to another that has rules of its own.
        let site = if wanted.is_empty() && site.path.is_none() { found.insert(SiteFile::find()?) } else { &site };
        if wanted.is_empty() && site.path.is_none() {
            let help = "list them under `rules:`, give `--rules`, or write a site file with `allot init`";
            return Err(Failure::with_help(format_args!("`{path}` names no rules"), help));
        }
        let (_, engine) = match loaded.take() {
            Some(same) if same.0 == wanted => loaded.insert(same),
            _ => loaded.insert((wanted.clone(), wanted.load(site)?)),
        };
        let mut report = engine.call(Test { suite: file.clone() })?;
        if args.update && report.failed > 0 {
            let text = engine.call(UpdateTests { suite: file.clone() })?;
            let failed = report.failed;
            report = engine.call(Test { suite: TextFile::new(path, &text) })?;
            notes.push(format!("updated {} of {} tests in {path}", failed - report.failed, report.tests.len()));
            notes.extend((report.failed > 0).then(|| "a `contains` or `matches` is kept: change it yourself".into()));
            updated.push(Rewritten { path: path.clone(), old: file.source().text().to_owned(), new: text });
        }
        total.add(report);
    }
    total.coverage.leave_out(&found.unwrap_or(site).site.borrowed());
    updated.retain(|file| file.new != file.old);
    replace::rewrite_all(&updated)?;
    notes.iter().for_each(output::note);
    if let Some(path) = &args.junit {
        replace::write_atomically(path, total.junit())?;
    }
    match args.format {
        Format::Text => output::print(total.text(if args.coverage { usize::MAX } else { GAPS_SHOWN }))?,
        Format::Json => output::print_json(&total)?,
        Format::Junit => output::print(total.junit())?,
    }
    Ok((total.failed == 0).into())
}
