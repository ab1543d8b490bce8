//! A config that holds a Nextflow pipeline to the rules.
//!
//! What the pipeline's scripts and configs give a process is its request. Each attempt of each process is a decision of
//! its own, and only what that decision changes is written.

mod asked;
mod blocks;
mod calls;
mod changes;
mod configs;
mod groovy;
mod meaning;
mod options;
mod pipeline;
mod plan;
mod scan;
mod script;
mod selectors;
mod setting;
mod sizing;
mod task;

use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_engine::decide::Options;
use allot_engine::render::Settings;
use allot_engine::rules::RuleSet;
use serde::Serialize;

pub use pipeline::{Launch, Pipeline};
pub use plan::ATTEMPTS;
pub use scan::{Process, processes, scan};

use allot_model::gpu::distinct;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "NextflowConfig"))]
pub struct Config {
    pub text: String,
    /// Why each process that is missing from the text has no place.
    pub unplaced: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// As [`Pipeline::config`], for processes that come with no config.
pub fn config(rules: &RuleSet, processes: &[Process], attempts: u32, settings: &Settings, options: &Options) -> Config {
    let pipeline = Pipeline { calls: processes.iter().map(Process::call).collect(), ..Pipeline::default() };
    pipeline.config(rules, Some(attempts), settings, options)
}

impl Pipeline {
    /// Attempt N gets N times the first one's memory and time where the rules set them, unless they size it by the
    /// parameter `attempt`. With `attempts`, so do the pipeline's own fixed amounts.
    pub fn config(&self, rules: &RuleSet, attempts: Option<u32>, settings: &Settings, options: &Options) -> Config {
        let attempts = attempts.map(|count| count.clamp(*ATTEMPTS.start(), *ATTEMPTS.end()));
        let planner =
            plan::Planner { configs: &self.configs, sizer: sizing::Sizer::new(rules, options), settings, attempts };
        let (mut plans, mut unplaced) = (Vec::new(), Vec::new());
        // One setting of a config may concern a hundred processes.
        let mut concerned = OrderedMap::<_, Vec<&str>>::default();
        for call in &self.calls {
            let mut warnings = Vec::new();
            match planner.plan(call, &mut warnings) {
                Ok(plan) => plans.push(plan),
                Err(why) => unplaced.push(format!("process {}: {why}", call.name)),
            }
            warnings.into_iter().for_each(|it| concerned.entry((it.code, it.message)).or_default().push(&call.name));
        }
        let mut warnings = self.warnings.clone();
        warnings.extend(concerned.into_iter().map(|((code, message), names)| {
            let message = match &distinct(names)[..] {
                [name] => format!("process {name}: {message}"),
                names => format!("each of {} processes: {message}. They are {}", names.len(), names.join(", ")),
            };
            Warning { code, message }
        }));
        let text = blocks::text(&mut plans, &self.configs.process, &mut warnings);
        Config { text, unplaced: distinct(unplaced), warnings }
    }
}
