//! The engine for JavaScript. It only converts: `web/package/src` gives these calls their public form and types.

#![cfg(target_family = "wasm")]

mod convert;
mod history;

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::diff::{self, Change, Comparer};
use allot_core::explain::{self, NotFound};
use allot_core::inventory::Inventory;
use allot_core::outline::Outline;
use allot_core::render::{Rendering, Target};
use allot_core::suite::{self, Suite};
use allot_core::sweep::Sweep;
use allot_core::{Decision, Diagnostic, Job, RuleSet, Str, lint, nextflow, probe, reference, slurm, tidy};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use self::convert::{
    Failure, Reply, read, read_file, read_job, read_jobs, read_options, read_rules, read_settings, reply,
};

#[wasm_bindgen]
pub struct Rules {
    rules: Rc<RuleSet>,
    /// What rendering the templates had to say.
    rendering: Vec<Diagnostic>,
}

#[wasm_bindgen]
impl Rules {
    #[wasm_bindgen(constructor)]
    pub fn new(files: JsValue, variables: &str) -> Result<Rules, Failure> {
        Self { rules: Rc::default(), rendering: Vec::new() }.reload(files, variables)
    }

    pub fn reload(&self, files: JsValue, variables: &str) -> Result<Rules, Failure> {
        let (files, rendering) = read_rules(files, variables)?;
        Failure::if_any_error(&rendering)?;
        Ok(Self { rules: self.rules.reload(files)?.into(), rendering })
    }

    pub fn warnings(&self) -> Reply {
        reply(&[self.rendering.clone(), self.rules.warnings()].concat())
    }

    pub fn decide(&self, job: &str, options: JsValue) -> Reply {
        reply(&match Job::from_text(job) {
            Ok(job) => self.rules.decide(&job.into(), &read_options(options)?),
            Err(error) => Decision::malformed_job(error.to_string()),
        })
    }

    pub fn explain(&self, job: &str, options: JsValue) -> Reply {
        reply(&explain::explain(&self.rules, &read_job(job)?, &read_options(options)?))
    }

    pub fn why_rule(&self, job: &str, rule: &str, options: JsValue) -> Reply {
        reply(&explain::why_rule(&self.rules, &read_job(job)?, &read_options(options)?, rule)?)
    }

    pub fn why_destination(&self, job: &str, id: &str, options: JsValue) -> Reply {
        reply(&explain::why_destination(&self.rules, &read_job(job)?, &read_options(options)?, id)?)
    }

    pub fn sweep(&self, job: &str, options: JsValue) -> Reply {
        reply(&Sweep::new(&self.rules, &*read_job(job)?, &read_options(options)?))
    }

    pub fn render(&self, job: &str, target: &str, settings: &str, options: JsValue) -> Reply {
        let target = Target::from_name(target).ok_or_else(|| {
            Failure::new(format!(
                "there is no target `{target}`; there are {}",
                Target::ALL.map(Target::name).join(", ")
            ))
        })?;
        let job = read_job(job)?;
        reply(&Rendering::new(
            self.rules.decide(&job, &read_options(options)?),
            &job,
            target,
            &read_settings(settings)?,
        ))
    }

    pub fn nextflow_config(&self, pipeline: JsValue, settings: &str, options: JsValue) -> Reply {
        let pipeline: nextflow::Given = read(
            pipeline,
            "`scripts`, `processes`, `configs` and `profiles` to be arrays of strings, `files` of `{name, text}`, and \
             `attempts` a whole number",
        )?;
        let config = pipeline.config(&self.rules, &read_settings(settings)?, &read_options(options)?);
        reply(&config.map_err(Failure::new)?)
    }

    pub fn stand_ins(&self, job: &str, options: JsValue) -> Reply {
        reply(&Data::map(self.rules.idle_answers(&*read_job(job)?, &read_options(options)?)))
    }

    pub fn job_firing(&self, file: &str, line: u32, options: JsValue) -> Reply {
        let mut spans = self.rules.definitions().flat_map(|entry| &entry.rules).map(|(_, rule)| rule.span);
        let span =
            spans.find(|span| matches!(self.rules.sources().place(*span), at if at.file == file && at.line == line));
        let span = span.ok_or_else(|| Failure::new(format!("no rule starts at {file}:{line}")))?;
        reply(&probe::job_firing(&self.rules, &read_options(options)?, span))
    }

    pub fn diff(&self, new: Rules, jobs: JsValue, most_changes: usize, options: JsValue) -> Reply {
        #[derive(Serialize)]
        struct Diff {
            changes: Vec<Change>,
            #[serde(flatten)]
            report: diff::Report,
        }
        let jobs = read_jobs(jobs)?;
        let (report, mut changes) =
            Comparer::new(self.rules.clone(), new.rules).compare_all(jobs, &read_options(options)?);
        changes.truncate(most_changes);
        reply(&Diff { changes, report })
    }

    pub fn test(&self, suite: JsValue, options: JsValue) -> Reply {
        reply(&Suite::read(read_file(suite)?)?.run(&self.rules, read_options(options)?.now))
    }

    pub fn update_tests(&self, suite: JsValue, options: JsValue) -> Reply {
        let suite = Suite::read(read_file(suite)?)?;
        reply(&suite.updated(&suite.run(&self.rules, read_options(options)?.now))?)
    }

    pub fn add_test(&self, suite: JsValue, name: &str, job: &str, options: JsValue) -> Reply {
        let (suite, job) = (read_file(suite)?, read_job(job)?);
        let files: Vec<_> = self.rules.sources().0.iter().map(|file| file.name.clone()).collect();
        reply(&suite::append(&suite, &files, name, &job, &self.rules.decide(&job, &read_options(options)?))?)
    }

    pub fn dump(&self) -> Reply {
        reply(&self.rules.dump())
    }
}

#[wasm_bindgen]
pub fn lint(files: JsValue, variables: &str, ignore: JsValue, jobs: JsValue) -> Reply {
    let (files, mut found) = read_rules(files, variables)?;
    let ignore: Vec<Str> = read(ignore, "`ignore` to be an array of codes")?;
    if let Some(code) = ignore.iter().find(|code| !lint::CHECKS.iter().any(|check| check.answers_to(code))) {
        return Err(Failure::new(format!("there is no check `{code}` to ignore")));
    }
    let options = lint::Options { ignore, jobs: read_jobs(jobs)?.unwrap_or_default() };
    // A template that did not render is empty, and the rest would be blamed for what it should have held.
    if Failure::if_any_error(&found).is_ok() {
        found.retain(|it| !options.ignore.contains(&it.code));
        found.extend(lint::lint(files, &options));
    }
    reply(&found)
}

#[wasm_bindgen]
pub fn outline(files: JsValue, variables: &str) -> Reply {
    reply(&Outline::new(&RuleSet::load_leniently(read_rules(files, variables)?.0)))
}

#[wasm_bindgen]
pub fn format(file: JsValue) -> Reply {
    let file = read_file(file)?;
    reply(&tidy::tidy(&file.name, file.text())?)
}

#[wasm_bindgen]
pub fn inventory(listing: JsValue, destination: Option<String>) -> Reply {
    #[derive(Serialize)]
    struct WithText {
        text: String,
        #[serde(flatten)]
        inventory: Inventory,
    }
    let file = read_file(listing)?;
    let inventory = Inventory::read(&file.name, file.text()).map_err(|diagnostic| vec![diagnostic])?;
    let text = destination.map_or_else(|| inventory.to_yaml(), |id| inventory.to_rule_file(&id));
    reply(&WithText { text, inventory })
}

#[wasm_bindgen]
pub fn job_from_sbatch(text: &str) -> Reply {
    reply(&slurm::job_from_sbatch(text).map_err(Failure::new)?)
}

#[wasm_bindgen]
pub fn schema() -> Reply {
    reply(&reference::schema())
}

#[wasm_bindgen]
pub fn reference() -> Reply {
    reply(&reference::reference())
}

impl From<NotFound> for Failure {
    fn from(NotFound { message, help }: NotFound) -> Self {
        Self::new(format!("{message} ({help})"))
    }
}
