//! A pipeline, read from its scripts and configs.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::{distinct, warning};

use super::calls::calls;
use super::configs::{Configs, Reader};
use super::groovy::File;
use super::script::Script;
use super::selectors::Call;

const MOST_SCRIPTS: usize = 10_000;

/// What `nextflow run` would be given.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The paths of scripts. Those that they include are read too.
    pub scripts: Vec<String>,
    /// The paths of configs, with the strongest last.
    pub configs: Vec<String>,
    /// The value of `projectDir`, as an absolute path.
    pub folder: Option<String>,
    pub profiles: Vec<String>,
    /// By dotted name.
    pub params: Vec<(Str, Data)>,
    /// More processes, by name.
    pub processes: Vec<String>,
}

#[derive(Default)]
pub struct Pipeline {
    pub(super) calls: Vec<Call>,
    pub(super) configs: Configs,
    pub(super) warnings: Vec<Warning>,
}

impl Pipeline {
    /// The spelling of a path in which [`Pipeline::read`] asks for a file.
    pub fn tidy_path(path: &str) -> String {
        File::tidy_path(path)
    }

    /// `read_file` gives the text at a path, or says why not. An error names the file and line at fault.
    pub fn read(launch: &Launch, read_file: &dyn Fn(&str) -> Result<String, String>) -> Result<Self, String> {
        let mut reader = Reader::new(read_file, &launch.profiles, &launch.params, launch.folder.as_deref());
        launch.configs.iter().try_for_each(|path| reader.read(path))?;
        let (mut configs, mut warnings) = reader.finish()?;

        // The main script's values for parameters come before those of its modules.
        let mut files = Vec::new();
        for path in &launch.scripts {
            files.push((files.len(), File::new(&File::tidy_path(path), &read_file(path)?)));
        }
        files.sort_by_cached_key(|(_, file)| (file.path.matches('/').count(), !file.path.ends_with("main.nf")));
        let mut numbered = OrderedMap::default();
        for (number, file) in files {
            numbered.insert(number, Script::read(file, &mut configs)?);
        }
        let mut scripts: Vec<Script> = (0..numbered.len()).filter_map(|number| numbered.swap_remove(&number)).collect();

        let mut next = 0;
        while let Some(script) = scripts.get(next).filter(|_| next < MOST_SCRIPTS) {
            let missing = script.includes.iter().filter(|include| !scripts.iter().any(|it| include.is_from(it)));
            for path in distinct(missing.filter_map(|include| include.path.clone())) {
                let read = |path: String| Some(File::new(&path, &read_file(&path).ok()?));
                if let Some(file) = read(format!("{path}.nf")).or_else(|| read(format!("{path}/main.nf"))) {
                    scripts.push(Script::read(file, &mut configs)?);
                }
            }
            next += 1;
        }
        for include in scripts.iter().flat_map(|script| &script.includes).filter(|it| !it.is_found(&scripts)) {
            let message =
                format!("{}: `{}` is not found, so the rules do not see it", include.source.place(), include.original);
            warnings.push(warning("module-not-read", message));
        }

        let mut calls = calls(&scripts, &mut warnings)?;
        for name in launch.processes.iter().map(Str::from) {
            if !calls.iter().any(|call| call.name == name) {
                calls.push(Call { original: name.clone(), name: name.clone(), qualified: name, ..Call::default() });
            }
        }
        Ok(Self { calls, configs, warnings: distinct(warnings) })
    }

    pub fn has_processes(&self) -> bool {
        !self.calls.is_empty()
    }
}
