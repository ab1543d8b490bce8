//! `allot nextflow`.

use std::path::Path;

use allot_core::limits;
use allot_core::nextflow::{self, Process};

use crate::chance::ChanceArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::render_args::RenderArgs;
use crate::rule_args::RuleArgs;
use crate::{files, output};

/// Write a Nextflow config for a pipeline's processes, with sizes that grow on retry
#[derive(clap::Args)]
#[command(after_help = "Example:\n  allot nextflow rules.yml --pipeline . > allot.config")]
#[command(group = clap::ArgGroup::new("processes").required(true).multiple(true))]
pub struct Args {
    /// A script, or a folder to search for `.nf` files. May be repeated
    #[arg(long, value_name = "PATH", group = "processes", value_hint = clap::ValueHint::AnyPath)]
    pipeline: Vec<String>,
    /// A process by name. May be repeated
    #[arg(long, value_name = "NAME", group = "processes")]
    process: Vec<String>,
    /// How often a task that is killed is tried in all
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=i64::from(*nextflow::ATTEMPTS.end())))]
    attempts: u32,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    chance: ChanceArgs,
    #[command(flatten)]
    render: RenderArgs,
}

pub fn run(args: Args) -> Outcome {
    let rules = args.rules.load()?;
    let config =
        nextflow::config(&rules, &processes(&args)?, args.attempts, &args.render.settings(), &args.chance.options());
    config.warnings.iter().for_each(|warning| output::warning(&warning.message));
    config.unplaced.iter().for_each(|why| output::error(why, None));
    // A config that lacks a process would let it run with whatever it asks for.
    if !config.unplaced.is_empty() {
        return Ok(Answer::No);
    }
    output::print(config.text).map(|()| Answer::Yes)
}

fn processes(args: &Args) -> Outcome<Vec<Process>> {
    let mut texts = Vec::new();
    for path in &args.pipeline {
        let read = scripts(path)?.into_iter().map(|script| files::read_text(&script, limits::RULE_BYTES));
        let read = read.collect::<Outcome<Vec<_>>>()?;
        if nextflow::processes(&read, &[]).0.is_empty() {
            let help = "give the pipeline's folder, so that the modules that it includes are read too";
            return Err(Failure::with_help(format_args!("`{path}` defines no process"), help));
        }
        texts.extend(read);
    }
    let (processes, warnings) = nextflow::processes(&texts, &args.process);
    warnings.iter().for_each(|warning| output::warning(&warning.message));
    Ok(processes)
}

/// In order of name. Hidden folders, links to folders and Nextflow's own `work` are passed over.
fn scripts(path: &str) -> Outcome<Vec<String>> {
    if !Path::new(path).is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = std::fs::read_dir(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(|error| files::unreadable(path, &error))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        let (name, is_folder) = (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let name = name.to_string_lossy();
        if !name.starts_with('.') && if is_folder { name != "work" } else { name.ends_with(".nf") } {
            found.extend(scripts(&entry.path().to_string_lossy())?);
        }
    }
    Ok(found)
}
