//! `allot lint`.

use std::fmt::Write;

use allot_core::api::{Engine, Fix, Lint, NewFindings, RuleFiles};
use allot_core::check::{Findings, annotation};
use allot_core::lint::{CHECKS, Declined, Fixed};
use allot_core::rules::RuleSet;
use allot_core::source::{Diagnostic, Severity, Sources};

use crate::failure::{Answer, Failure, Outcome};
use crate::lint_args::{LintArgs, advice};
use crate::replace::{self, Rewritten};
use crate::rule_args::RuleArgs;
use crate::site_file::SiteFile;
use crate::{output, report};

/// Find mistakes in rule files
///
/// The exit status is 1 if there is an error or a warning. Hints do not change it.
#[derive(clap::Args)]
pub struct Args {
    /// Apply the fixes that are no guess and change nothing else, and report what is left
    #[arg(long)]
    fix: bool,
    /// Report only what is new since this git revision
    #[arg(long, value_name = "REV", conflicts_with = "fix")]
    against: Option<String>,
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
    lint: LintArgs,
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
    let site = args.rules.site()?;
    let (lint, shows_hints) = (args.lint.request(&site, None)?, args.lint.hints || site.site.lint.hints);
    let (sources, findings) = match args.rules.read(&site) {
        Ok(mut rules) => {
            if args.fix {
                fix(&mut rules, &lint)?;
            }
            (Sources(rules.render()?.0), findings(&args, &site, Lint { rules: Some(rules), ..lint })?)
        }
        Err(Failure::Diagnostics(found, sources)) => (sources, Findings::all_new(found)),
        Err(failure) => return Err(failure),
    };
    let found = &findings.new;
    let shown = findings.shown(shows_hints);
    match args.format {
        Format::Json => output::print_json(&found)?,
        Format::Github => output::print(shown.map(annotation).collect::<String>())?,
        Format::Text => {
            let colour = output::takes_colour(&std::io::stdout());
            output::print(shown.map(|it| report::annotated(it, &sources, colour) + "\n").collect::<String>())?;
        }
    }
    if !matches!(args.format, Format::Json) {
        let fixable = if args.fix { 0 } else { fixable(found, &sources) };
        let hides_hints = findings.shown(shows_hints).count() < found.len();
        output::print(summary(&findings, args.against.is_some(), fixable, hides_hints))?;
    }
    Ok(findings.pass().into())
}

fn findings(args: &Args, site: &SiteFile, lint: Lint) -> Outcome<Findings> {
    let Some(revision) = &args.against else { return Ok(Findings::all_new(Engine::default().call(lint)?)) };
    let (old, notes) = args.rules.read_at(revision, site)?;
    notes.iter().for_each(output::remark);
    Ok(Engine::default().call(NewFindings { lint, old })?)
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

fn summary(findings: &Findings, is_since: bool, fixable: usize, hides_hints: bool) -> String {
    let mut text = findings.summary(is_since);
    if fixable > 0 {
        let _ = write!(text, "; `--fix` mends {fixable}");
    }
    if hides_hints {
        let mut by_code = std::collections::BTreeMap::<&str, usize>::new();
        let hints = findings.new.iter().filter(|it| it.severity == Severity::Hint);
        hints.for_each(|hint| *by_code.entry(&hint.code).or_default() += 1);
        text += "\n`--hints` shows the hints:";
        text.extend(by_code.iter().map(|(code, number)| format!("\n{number:>6} {code}")));
    }
    text + "\n"
}
