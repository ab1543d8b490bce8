//! `allot nextflow`.

use std::path::Path;

use allot_core::data::Data;
use allot_core::nextflow::{self, Launch, Pipeline};
use allot_core::{Str, limits};

use crate::chance::ChanceArgs;
use crate::failure::{Answer, Failure, Outcome};
use crate::render_args::RenderArgs;
use crate::rule_args::RuleArgs;
use crate::{files, output};

/// Write a Nextflow config that holds a pipeline's processes to the rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  allot nextflow rules.yml --pipeline . --profile singularity > allot.config")]
#[command(group = clap::ArgGroup::new("processes").required(true).multiple(true))]
pub struct Args {
    /// A script, or a folder to search for `.nf` files. The `nextflow.config` there is read too. May be repeated
    #[arg(long, value_name = "PATH", group = "processes", value_hint = clap::ValueHint::AnyPath)]
    pipeline: Vec<String>,
    /// A process by name. May be repeated
    #[arg(long, value_name = "NAME", group = "processes")]
    process: Vec<String>,
    /// Another config that the run will have, such as the site's. May be repeated
    #[arg(long, short, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    config: Vec<String>,
    /// The profiles that the run will have, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    profile: Vec<String>,
    /// A parameter that the run will have. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = param)]
    param: Vec<(String, String)>,
    /// The run's parameters, in JSON or YAML
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    params_file: Option<String>,
    /// Try every task that is killed this often in all, with more memory and time [default: as the pipeline says, or 3
    /// where the rules set the size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(*nextflow::ATTEMPTS.end())))]
    attempts: Option<u32>,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    chance: ChanceArgs,
    #[command(flatten)]
    render: RenderArgs,
}

pub fn run(args: Args) -> Outcome {
    let engine = args.rules.load(&args.rules.site()?)?;
    let config =
        pipeline(&args)?.config(engine.rules()?, args.attempts, &args.render.settings(), &args.chance.options());
    config.warnings.iter().for_each(|warning| output::warning(&warning.message));
    config.unplaced.iter().for_each(|why| output::error(why, None));
    // A config that lacks a process would let it run with whatever it asks for.
    if !config.unplaced.is_empty() {
        return Ok(Answer::No);
    }
    output::print(config.text).map(|()| Answer::Yes)
}

fn param(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as `max_memory=64.GB`")?;
    Ok((name.into(), value.into()))
}

fn params(args: &Args) -> Outcome<Vec<(Str, Data)>> {
    let mut params = Vec::new();
    if let Some(path) = &args.params_file {
        let text = files::read_text(path, limits::JOB_BYTES)?;
        let data: Data = serde_yaml::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Failure::new(format_args!("cannot read `{path}`: {error}")))?;
        let refusal = || Failure::new(format_args!("`{path}` must be a mapping of parameters to their values"));
        params.extend_from_slice(data.as_map().ok_or_else(refusal)?);
    }
    for (name, text) in &args.param {
        let typed = Data::from_json(text).ok().filter(|it| matches!(it, Data::Bool(_) | Data::Int(_) | Data::Float(_)));
        params.push((name.into(), typed.unwrap_or_else(|| text.as_str().into())));
    }
    Ok(params)
}

fn pipeline(args: &Args) -> Outcome<Pipeline> {
    let mut launch = Launch {
        profiles: args.profile.clone(),
        params: params(args)?,
        processes: args.process.clone(),
        ..Launch::default()
    };
    for path in &args.pipeline {
        launch.scripts.extend(scripts(path)?);
        let folder =
            if Path::new(path).is_dir() { Path::new(path).to_owned() } else { Path::new(path).with_file_name("") };
        let config = folder.join("nextflow.config").to_string_lossy().into_owned();
        if Path::new(&config).is_file() && !launch.configs.contains(&config) {
            launch.configs.push(config);
        }
        let absolute = std::path::absolute(Path::new(".").join(folder)).ok();
        launch.folder = launch.folder.or(absolute.map(|folder| folder.to_string_lossy().into_owned()));
    }
    launch.configs.extend_from_slice(&args.config);
    let read = |path: &str| {
        files::read_text(path, limits::RULE_BYTES).map_err(|failure| match failure {
            Failure::Message { message, help: Some(help) } => format!("{message} ({help})"),
            Failure::Message { message, .. } => message,
            _ => format!("`{path}` is not text in UTF-8 or UTF-16"),
        })
    };
    let pipeline = Pipeline::read(&launch, &read).map_err(Failure::new)?;
    if !pipeline.has_processes() {
        let help = "give the pipeline's folder, or its main script";
        return Err(Failure::with_help(format_args!("`{}` defines no process", args.pipeline.join("`, `")), help));
    }
    Ok(pipeline)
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
