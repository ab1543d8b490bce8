//! `allot advise`.

use std::path::Path;

use allot_core::advise::{Edits, Options};
use allot_core::api::Advise;
use allot_core::history::{GALAXY_SQL, HistoryReader};
use allot_core::quantity;
use allot_core::rules::RuleSet;

use crate::failure::{Answer, Failure, Outcome};
use crate::progress::Progress;
use crate::rule_args::RuleArgs;
use crate::{history_files, output, replace};

/// Right-size tools from job history, with a backtest of the saving
///
/// With RULES, what they decide is the baseline, and the advice is worded to take effect over them. Without, the
/// baseline is what the history says each job was given.
#[derive(clap::Args)]
pub struct Args {
    /// Past jobs: CSV, Galaxy's tables, `sacct -P`, `condor_history`, Nextflow traces or Snakemake benchmarks, gzip too; `-` is stdin
    /// [default: the site file's `history`]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    history: Vec<String>,
    /// Jobs that ran after the advice was deployed, to compare the saving achieved with the one expected
    #[arg(long, value_name = "FILE", num_args = 1..)]
    later: Vec<String>,
    /// The tool of the jobs whose history names none
    #[arg(long, value_name = "TOOL")]
    unnamed: Option<String>,
    /// A scheduler's listing of its nodes, to show what the advice does to waiting [default: the site file's `nodes`]
    #[arg(long, value_name = "LISTING")]
    nodes: Option<String>,
    /// Print the query that exports a history from Galaxy's database
    #[arg(long, exclusive = true)]
    galaxy_sql: bool,
    /// The form of the output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Put the advice into RULES, keeping their comments and order
    #[arg(long)]
    write: bool,
    /// Let `--write` replace a tool's own expression for `mem` or `cores`
    #[arg(long, requires = "write")]
    replace_expressions: bool,
    /// The least memory to advise
    #[arg(long, value_name = "GIB", value_parser = quantity::gib, help_heading = "Advice")]
    #[arg(default_value_t = Options::default().floor)]
    floor: f64,
    /// The least headroom; few or scattered jobs get more
    #[arg(long, value_name = "PERCENT", value_parser = number, help_heading = "Advice")]
    #[arg(default_value_t = Options::default().margin)]
    margin: f64,
    /// Change no tool's memory by more than this factor, for a gradual rollout
    #[arg(long, value_name = "FACTOR", value_parser = number, help_heading = "Advice")]
    max_step: Option<f64>,
    /// Leave a tool alone: its id, its short name or a pattern. May be repeated
    #[arg(long, value_name = "TOOL", help_heading = "Advice")]
    exclude: Vec<String>,
    /// Advise on a job name that unrelated jobs get by default, such as `wrap`. May be repeated
    #[arg(long, value_name = "NAME", help_heading = "Advice")]
    include: Vec<String>,
    /// Change only the tools that save most, and those that keep failing
    #[arg(long, value_name = "COUNT", help_heading = "Advice")]
    top: Option<u32>,
    #[command(flatten)]
    rules: RuleArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "table")]
    Text,
    Json,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
    /// A rule file to load last
    Rules,
}

pub fn run(args: Args) -> Outcome {
    if args.galaxy_sql {
        return output::print(GALAXY_SQL).map(|()| Answer::Yes);
    }
    let Args { floor, margin, max_step, top, .. } = args;
    let options =
        Options { floor, margin, max_step, top, exclude: args.exclude, include: args.include, ..Options::default() };
    options.check().map_err(Failure::new)?;
    let site = args.rules.site()?;
    let (paths, nodes) = history_files::with_nodes(&args.history, &args.nodes, &site)?;
    if args.write && args.rules.is_empty() && site.path.is_none() {
        return Err(Failure::with_help(
            "`--write` has no rule files to edit",
            "name them before `--history`, or use `--format rules`",
        ));
    }
    let engine = args.rules.load_if_any(&site)?;
    let writable = args.write.then(|| engine.rules()).transpose()?.map(|rules| writable(rules));
    let progress = Progress::of_files(paths.iter().chain(&args.later));
    let has_nodes = nodes.is_some() || engine.rules().is_ok_and(|rules| rules.machines().has_nodes());
    let reader = || HistoryReader::new(args.unnamed.as_deref());
    let history = history_files::read(&paths, if has_nodes { reader().for_queue() } else { reader() }, &progress)?;
    let later = (!args.later.is_empty()).then(|| history_files::read(&args.later, reader(), &progress)).transpose()?;
    progress.say("fitting and backtesting");
    let Args { write: edit, replace_expressions, .. } = args;
    let advice =
        engine.call(Advise { history, later, unnamed: None, options, edit, writable, replace_expressions, nodes })?;
    progress.finish();
    match args.format {
        Format::Text => output::print(advice.text)?,
        Format::Json => output::print_json(&advice.report)?,
        Format::Markdown => output::print(advice.markdown)?,
        Format::Rules => {
            advice.caveats.iter().chain(&advice.report.tool_notes()).for_each(output::warning);
            output::print(advice.rules)?;
        }
    }
    if let Some(edits) = &advice.edits {
        write(edits, engine.rules()?)?;
    }
    Ok(Answer::Yes)
}

/// Rules that stand inside a job configuration go by its name, but are not all of its text.
fn writable(rules: &RuleSet) -> Vec<String> {
    let whole = rules.sources().0.iter().filter(|file| replace::is_whole_file(&file.name, file.text()));
    whole.filter(|file| !replace::is_read_only(file.name.as_str())).map(|file| file.name.to_string()).collect()
}

fn write(edits: &Edits, rules: &RuleSet) -> Outcome<()> {
    let text_of = |name: &str| rules.sources().named(name).map_or("", |file| file.text());
    let rewritten = edits.files.iter().map(|file| replace::Rewritten {
        path: file.name.to_string(),
        old: text_of(&file.name).to_owned(),
        new: file.text.clone(),
    });
    replace::rewrite_all(&rewritten.collect::<Vec<_>>())?;
    edits.files.iter().for_each(|file| output::note(format_args!("wrote {}", file.name)));
    if !edits.unwritten.is_empty() {
        let names = rules.sources().0.iter().map(|file| file.name.as_str());
        let read_only = names.filter(|name| Path::new(name).is_file() && replace::is_read_only(name));
        read_only.for_each(|name| output::note(format_args!("`{name}` is read-only")));
    }
    for unwritten in &edits.unwritten {
        let way = if unwritten.is_expression { "--replace-expressions" } else { "--format rules" };
        output::warning(format_args!("not written for {}: {}; see `{way}`", unwritten.tool, unwritten.reason));
    }
    if edits.files.is_empty() {
        output::note("no file was changed");
    }
    Ok(())
}

/// A number, which may end in `%` or `x`.
fn number(text: &str) -> Result<f64, String> {
    text.trim_end_matches(['%', 'x']).parse().map_err(|_| format!("`{text}` is not a number"))
}
