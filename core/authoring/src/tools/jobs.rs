//! Jobs of real tools: with their whole ids, their types, and all the parameters of their forms.

use allot_base::data::Data;
use allot_base::json::{DocumentError, Read};
use allot_base::prelude::*;
use allot_base::source::{Warning, did_you_mean};
use allot_engine::rules::{Kind, RuleSet};
use allot_model::job::{Job, Tool};

use super::catalogue::{Catalogue, KnownTool};
use super::key::Key;
use super::toolbox::{keyed_entries, keys_matching};
use super::{fill, id};

impl Catalogue {
    /// The job that someone means who gives a tool's name and a few parameters: it has the tool's whole id and its
    /// newest version, and the defaults of its form. The warnings say what had to be assumed.
    pub fn complete(&self, rules: &RuleSet, mut job: Job) -> Read<(Job, Vec<Warning>)> {
        if self.is_empty() || job.tool.uuid.is_some() {
            return Ok((job, Vec::new()));
        }
        let (catalogue, written) = (self.with_ids(&[rules]), job.tool.clone());
        let (repository, name, version) = id::split(&written.id);
        let Some(versions) = catalogue.versions_meant(rules, repository, name)? else {
            let near = did_you_mean(name, catalogue.tools().iter().map(|tool| tool.name.as_str()));
            let message =
                format!("`{name}` is not among the known tools{}", near.map_or(String::new(), |it| format!("; {it}")));
            return Ok((job, vec![Warning { code: "unknown-tool".into(), message }]));
        };
        let version = written.version.as_deref().or(version);
        let exact = versions.iter().rfind(|tool| version.is_none_or(|version| tool.version() == version));
        let other =
            || KnownTool { version: version.map(Str::from), form: None, ..versions[versions.len() - 1].clone() };
        let (tool, mut warnings) = (exact.cloned().unwrap_or_else(other), Vec::new());
        let real = tool.to_tool();
        job.tool = Tool {
            tool_type: written.tool_type.clone().or(real.tool_type.clone()),
            requirements: if written.requirements.is_empty() { &real } else { &written }.requirements.clone(),
            requires_galaxy_python_environment: [&written, &real]
                .iter()
                .any(|it| it.requires_galaxy_python_environment),
            ..real
        };
        if job.tool.id != written.id {
            let how = if tool.is_inferred { ", going by its XML and the rules' keys or the lock files" } else { "" };
            warnings.push(Warning {
                code: "tool-id".into(),
                message: format!("taking `{}` for `{}`{how}", written.id, job.tool.id),
            });
        }
        match &tool.form {
            Some(form) => job.params = fill::strictly(form, &job.params, &job.inputs)?,
            None if exact.is_none() || job.params.as_map().is_some() => {
                let message = format!(
                    "the form of {} is not known, so its parameters are neither checked nor filled in",
                    tool.title()
                );
                warnings.push(Warning { code: "unknown-form".into(), message });
            }
            None => {}
        }
        Ok((job, warnings))
    }

    /// The parameters of a recorded job, with the types that the form of its tool's version gives them, if it is known.
    pub fn typed_params(&self, job: &Job) -> Option<Data> {
        let (_, name, version) = id::split(&job.tool.id);
        let version = job.tool.version.as_deref().or(version);
        let mut tools = self.named(name).iter().filter(|tool| version.is_none_or(|version| tool.version() == version));
        let form = tools.find_map(|tool| tool.form.as_ref())?;
        Some(fill::typed(&Vec::from_iter(form.iter()), &job.params))
    }

    /// The versions of the one tool that a name or an id stands for.
    fn versions_meant(&self, rules: &RuleSet, repository: Option<&str>, name: &str) -> Read<Option<Vec<KnownTool>>> {
        let (exact, named) = (self.versions(repository, name), self.named(name));
        if !exact.is_empty() {
            return Ok(Some(exact.to_vec()));
        }
        let moved = |tool: &KnownTool, home: &str| KnownTool {
            repository: Some(home.into()),
            is_inferred: false,
            ..tool.clone()
        };
        if let Some(repository) = repository {
            // XML does not say where a tool is from, so whoever gives a whole id knows better.
            let versions: Vec<_> = named.iter().filter(|it| !it.is_certain()).map(|it| moved(it, repository)).collect();
            let bare = KnownTool { name: name.into(), repository: Some(repository.into()), ..KnownTool::default() };
            return Ok(Some(versions)
                .filter(|it| !it.is_empty())
                .or_else(|| self.has_repository(repository).then(|| vec![bare])));
        }
        let mut choices: Vec<Vec<KnownTool>> = named.chunk_by(KnownTool::is_version_of).map(<[_]>::to_vec).collect();
        if choices.is_empty() && !keys_matching(rules, name).iter().any(|key| key.contains(name)) {
            // A lock file names no tools, but most have the name of their repository, and keys name the others.
            let keys: Vec<Key> = keyed_entries(rules).map(|entry| Key::read(&entry.key)).collect();
            let spelt: Vec<&str> =
                keys.iter().filter(|key| key.name() == Some(name)).filter_map(Key::repository).collect();
            let homes = self.repositories().filter(|it| spelt.contains(it) || it.rsplit('/').next() == Some(name));
            let bare = KnownTool { name: name.into(), ..KnownTool::default() };
            choices.extend(homes.map(|home| vec![KnownTool { is_inferred: true, ..moved(&bare, home) }]));
        }
        if choices.len() > 1 {
            let ids: Vec<String> = choices.iter().filter_map(|it| Some(format!("`{}`", it.last()?.id()))).collect();
            let error = DocumentError::new(format!("several tools are named `{name}`"), None);
            return Err(error.help(format!("give one of {}", ids.join(", "))));
        }
        Ok(choices.pop())
    }
}

/// Says that a job gets only the default entry, if it does and the rules have others that might have been meant.
pub fn default_note(rules: &RuleSet, tool: &Tool) -> Option<String> {
    let id = tool.matching_id();
    if keyed_entries(rules).next().is_none() || rules.matching(Kind::Tool, &id).ok()?.next().is_some() {
        return None;
    }
    let gets = match rules.default_entry(Kind::Tool) {
        Some(default) => format!("it gets the default, `{}`", default.key),
        None => "it gets nothing from `tools`, which has no default".into(),
    };
    let namesake = keyed_entries(rules).find(|entry| Key::read(&entry.key).name() == Some(id::split(&id).1));
    let help = namesake.map(|entry| format!("; `{}` needs the whole id", entry.key)).unwrap_or_default();
    Some(format!("no entry matches `{id}`, so {gets}{help}"))
}
