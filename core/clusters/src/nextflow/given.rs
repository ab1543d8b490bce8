//! A pipeline that is handed over as text, by a front end that has no files.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::Options;
use allot_engine::render::Settings;
use allot_engine::rules::RuleSet;
use serde::Deserialize;

use super::{ATTEMPTS, Config, Launch, Pipeline};

#[derive(Deserialize)]
pub struct Given {
    files: Vec<Named>,
    /// The names of the files that come after `nextflow.config`.
    configs: Vec<String>,
    profiles: Vec<String>,
    /// A JSON object.
    params: String,
    /// The texts of scripts that have no name.
    scripts: Vec<String>,
    processes: Vec<String>,
    attempts: Option<u32>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
    text: String,
}

impl Given {
    pub fn config(self, rules: &RuleSet, settings: &Settings, options: &Options) -> Result<Config, String> {
        let Self { mut files, configs, profiles, params, scripts, processes, attempts } = self;
        if attempts.is_some_and(|attempts| !ATTEMPTS.contains(&attempts)) {
            return Err(format!("`attempts` must be from 1 to {}", ATTEMPTS.end()));
        }
        files.iter_mut().for_each(|file| file.name = super::groovy::File::tidy_path(&file.name));
        files.extend(
            scripts.into_iter().enumerate().map(|(at, text)| Named { name: format!("scripts[{at}].nf"), text }),
        );
        let names = || files.iter().map(|file| file.name.clone());
        let params = Data::from_json(&params).unwrap_or_default();
        let launch = Launch {
            scripts: names().filter(|name| name.ends_with(".nf")).collect(),
            configs: names().filter(|name| name == "nextflow.config").chain(configs).collect(),
            folder: Some("/".into()),
            profiles,
            params: params.as_map().ok_or("`params` must be an object")?.into(),
            processes,
        };
        let read_file = |path: &str| {
            let file = files.iter().find(|file| file.name.trim_start_matches('/') == path.trim_start_matches('/'));
            file.map(|file| file.text.clone()).ok_or_else(|| format!("`{path}` is not among the `files`"))
        };
        let pipeline = Pipeline::read(&launch, &read_file)?;
        if !pipeline.has_processes() {
            return Err(
                "there is no process: give `files` or `scripts` that define some, or `processes` by name".into()
            );
        }
        Ok(pipeline.config(rules, attempts, settings, options))
    }
}
