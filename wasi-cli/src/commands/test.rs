//! `allot test`.

use std::path::{Component, Path, PathBuf};

use allot_core::api::{Engine, Test, TextFile, UpdateTests};
use allot_core::limits;
use allot_core::source::Sources;
use allot_core::suite::{Report, Suite};

use crate::failure::{Failure, Outcome};
use crate::replace::{self, Rewritten};
use crate::rule_args::{ReadingArgs, RuleArgs};
use crate::{files, output};

const GAPS_SHOWN: usize = 10;

/// Run suites of jobs against the rules, and report which rules they reach
#[derive(clap::Args)]
pub struct Args {
    /// YAML files of jobs, and the parts of their decisions to expect
    #[arg(value_name = "SUITE", required = true, value_hint = clap::ValueHint::FilePath)]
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
    for path in &args.suites {
        let file = TextFile::new(files::display_name(path), files::read_text(path, limits::RULE_BYTES)?);
        let refuse = |diagnostics| Failure::Diagnostics(diagnostics, Sources(vec![file.source()]));
        let wanted = rules_of(&args, &Suite::read(file.source()).map_err(refuse)?, path)?;
        let (_, engine) = match loaded.take() {
            Some(same) if same.0 == wanted => loaded.insert(same),
            _ => loaded.insert((wanted.clone(), wanted.load()?)),
        };
        let mut report = engine.call(Test { suite: file.clone() })?;
        if args.update && report.failed > 0 {
            let text = engine.call(UpdateTests { suite: file.clone() })?;
            notes.push(format!("updated {} of {} tests in {path}", report.failed, report.tests.len()));
            report = engine.call(Test { suite: TextFile::new(path, &text) })?;
            updated.push(Rewritten { path: path.clone(), old: file.source().text().to_owned(), new: text });
        }
        total.add(report);
    }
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

fn rules_of(args: &Args, suite: &Suite, path: &str) -> Outcome<RuleArgs> {
    let beside = |names: &[allot_core::Str]| names.iter().map(|name| beside(path, name)).collect::<Vec<_>>();
    let reading = ReadingArgs { vars: [beside(&suite.vars), args.reading.vars.clone()].concat(), ..args.reading };
    let given = RuleArgs { rules: args.rules.clone(), job_conf: args.job_conf.clone(), reading };
    match (given.is_empty(), suite.rules.is_empty()) {
        (false, _) => Ok(given),
        (true, false) => Ok(RuleArgs { rules: beside(&suite.rules), ..given }),
        (true, true) => Err(Failure::with_help(
            format_args!("`{path}` names no rules"),
            "list them under `rules:`, or give `--rules`",
        )),
    }
}

/// A path that a suite names, in its shortest spelling, so that coverage adds up over suites in several folders.
fn beside(suite: &str, name: &str) -> String {
    if files::is_url(name) {
        return name.to_owned();
    }
    let mut path = PathBuf::new();
    for part in Path::new(suite).with_file_name("").join(name).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => drop(path.pop()),
            _ => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}
