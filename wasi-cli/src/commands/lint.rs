//! `allot lint`.

use std::fmt::Write;

use allot_core::api::{Engine, Fix, JobInput, Lint, RuleFiles};
use allot_core::lint::{CHECKS, Declined, Fixed};
use allot_core::rules::RuleSet;
use allot_core::source::{Diagnostic, Severity, Sources, did_you_mean};

use crate::failure::{Answer, Failure, Outcome};
use crate::job_lines::JobLines;
use crate::replace::{self, Rewritten};
use crate::rule_args::RuleArgs;
use crate::{files, output, report};

/// More hints than this would bury the errors and warnings, so they are only counted.
const MOST_HINTS_SHOWN: usize = 10;
/// Sample jobs are held in memory.
const MOST_JOBS: usize = 100_000;

/// Find mistakes in rule files
///
/// The exit status is 1 if there is an error or a warning. Hints do not change it.
#[derive(clap::Args)]
pub struct Args {
    /// Sample jobs as JSON lines, `-` for stdin. They show which tool ids and parameters really exist
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    jobs: Option<String>,
    /// Codes to leave out, separated by commas: ours, or TPV's T101 to T104
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Apply the fixes that are no guess and change nothing else, and report what is left
    #[arg(long)]
    fix: bool,
    /// Show every hint, however many there are
    #[arg(long)]
    hints: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List the codes of all checks
    #[arg(long, exclusive = true)]
    list: bool,
    /// Describe one check, with an example
    #[arg(long, value_name = "CODE", exclusive = true)]
    explain: Option<String>,
    /// TPV's flag. There is no temporary code to keep
    #[arg(long, hide = true)]
    preserve_temp_code: bool,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Annotated source
    Text,
    /// An array of diagnostics
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(args: Args) -> Outcome {
    if args.list || args.explain.is_some() {
        return describe(args.explain.as_deref());
    }
    if args.preserve_temp_code {
        output::warning("`--preserve-temp-code` has no effect: code is checked where it stands");
    }
    let mut lint = Lint::default();
    for code in args.ignore.iter().map(|code| code.trim()).filter(|code| !code.is_empty()) {
        match Lint::check_code(code) {
            Ok(()) => lint.ignore.push(code.into()),
            Err(_) => output::warning(format_args!("there is no check named `{code}`; {}", advice(code))),
        }
    }
    lint.jobs = args.jobs.as_deref().map(read_jobs).transpose()?.unwrap_or_default();
    let (sources, found) = match args.rules.read() {
        Ok(mut rules) => {
            if args.fix {
                fix(&mut rules, &lint)?;
            }
            (Sources(rules.render()?.0), Engine::default().call(Lint { rules: Some(rules), ..lint })?)
        }
        Err(Failure::Diagnostics(found, sources)) => (sources, found),
        Err(failure) => return Err(failure),
    };
    let hints = found.iter().filter(|it| it.severity == Severity::Hint).count();
    let shown = found.iter().filter(|it| it.severity != Severity::Hint || args.hints || hints <= MOST_HINTS_SHOWN);
    match args.format {
        Format::Json => output::print_json(&found)?,
        Format::Github => output::print(shown.map(annotation).collect::<String>())?,
        Format::Text => {
            let colour = output::takes_colour(&std::io::stdout());
            output::print(shown.map(|it| report::annotated(it, &sources, colour) + "\n").collect::<String>())?;
        }
    }
    if !matches!(args.format, Format::Json) {
        output::print(summary(
            &found,
            if args.fix { 0 } else { fixable(&found, &sources) },
            !args.hints && hints > MOST_HINTS_SHOWN,
        ))?;
    }
    Ok((hints == found.len()).into())
}

fn advice(code: &str) -> String {
    did_you_mean(code, CHECKS.iter().map(|check| check.code)).unwrap_or_else(|| "`--list` has them all".into())
}

fn describe(code: Option<&str>) -> Outcome {
    let mut checks: Vec<_> = CHECKS.iter().filter(|check| code.is_none_or(|code| check.answers_to(code))).collect();
    checks.sort_by_key(|check| check.code);
    let lines: Vec<String> = match code {
        Some(code) if checks.is_empty() => {
            return Err(Failure::with_help(format_args!("there is no check named `{code}`"), advice(code)));
        }
        Some(_) => checks.iter().map(|check| check.to_string()).collect(),
        None => checks
            .iter()
            .map(|check| check.code.to_owned() + check.tpv_code.map_or("", |_| "\t") + check.tpv_code.unwrap_or(""))
            .collect(),
    };
    output::print(lines.join("\n").trim_end().to_owned() + "\n").map(|()| Answer::Yes)
}

fn read_jobs(path: &str) -> Outcome<Vec<JobInput>> {
    let (mut lines, mut jobs, name) = (JobLines::open(path)?, Vec::new(), files::display_name(path));
    while let Some(batch) = lines.next_batch()? {
        for (line, job) in batch.jobs() {
            if jobs.len() == MOST_JOBS {
                output::warning(format_args!("only the first {MOST_JOBS} jobs of `{name}` are used"));
                return Ok(jobs);
            }
            let refuse =
                |error| Failure::with_help(format_args!("{name}:{line}: {error}"), "each line is one job, as JSON");
            jobs.push(job.map_err(refuse)?.into());
        }
    }
    Ok(jobs)
}

fn fix(rules: &mut RuleFiles, lint: &Lint) -> Outcome<()> {
    let whole = rules.files.iter().filter(|file| replace::is_whole_file(&file.name, &file.text));
    let writable = Some(whole.map(|file| file.name.clone()).collect());
    let Ok(mended) =
        Engine::default().call(Fix { lint: Lint { rules: Some(rules.clone()), ..lint.clone() }, writable })
    else {
        output::warning("nothing was fixed, since a template does not render");
        return Ok(());
    };
    for Declined { place, title, reason } in &mended.declined {
        output::warning(format_args!("{place}: not fixed ({title}): {reason}"));
    }
    let mut rewritten = Vec::new();
    for file in &mut rules.files {
        let Some(fixed) = mended.files.iter().find(|fixed| fixed.name == file.name) else { continue };
        let old = std::mem::replace(&mut file.text, fixed.text.clone());
        rewritten.push(Rewritten { path: file.name.clone(), old, new: fixed.text.clone() });
    }
    replace::rewrite_all(&rewritten)?;
    for Fixed { name, fixes, .. } in &mended.files {
        output::note(format_args!("{name}: applied {}", count(*fixes, "fix", "fixes")));
    }
    Ok(())
}

/// A workflow command. Text from the files is escaped, so that it cannot start a command of its own.
fn annotation(found: &Diagnostic) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let level = match found.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "notice",
    };
    let (place, file) = (&found.place, data(&found.place.file).replace(':', "%3A").replace(',', "%2C"));
    // GitHub takes columns only within one line.
    let columns = format!(",col={},endColumn={}", place.column, place.end_column);
    let columns = if place.line == place.end_line { &*columns } else { "" };
    let message =
        data(&[Some(&*found.message), found.help.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("\n"));
    format!(
        "::{level} file={file},line={},endLine={}{columns},title={}::{message}\n",
        place.line, place.end_line, found.code
    )
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// How many findings have a sure fix; none if the rules would still not load, since `--fix` then writes nothing.
fn fixable(found: &[Diagnostic], sources: &Sources) -> usize {
    let sure: Vec<_> = found.iter().filter(|it| it.fix.as_ref().is_some_and(|fix| !fix.is_guess)).collect();
    let remains =
        |error: &Diagnostic| error.severity == Severity::Error && sure.iter().all(|it| it.place != error.place);
    let is_stuck = || RuleSet::load(sources.0.clone()).is_err_and(|errors| errors.iter().any(remains));
    if sure.is_empty() || is_stuck() { 0 } else { sure.len() }
}

fn summary(found: &[Diagnostic], fixable: usize, hides_hints: bool) -> String {
    let of = |severity| found.iter().filter(move |it| it.severity == severity);
    let kinds = [
        (Severity::Error, "error", "errors"),
        (Severity::Warning, "warning", "warnings"),
        (Severity::Hint, "hint", "hints"),
    ];
    let counts = kinds.into_iter().filter(|(severity, ..)| of(*severity).next().is_some());
    let counts: Vec<String> = counts.map(|(severity, one, many)| count(of(severity).count(), one, many)).collect();
    let mut text = if found.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
    if fixable > 0 {
        let _ = write!(text, "; `--fix` mends {fixable}");
    }
    if hides_hints {
        let mut by_code = std::collections::BTreeMap::<&str, usize>::new();
        of(Severity::Hint).for_each(|hint| *by_code.entry(&hint.code).or_default() += 1);
        text += "\n`--hints` shows the hints:";
        text.extend(by_code.iter().map(|(code, number)| format!("\n{number:>6} {code}")));
    }
    text + "\n"
}
