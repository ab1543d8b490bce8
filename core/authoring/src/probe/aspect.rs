//! The parts of a job that probing varies: how rule code reaches each, and how it is set.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::{Held, Input, Job, User};

/// Keys into a mapping, where `*` is the one item of a list.
type Keys = Vec<Str>;

/// The aspects of an input name the parameter that holds it, or none for the job's first input.
#[derive(Clone, PartialEq)]
pub(super) enum Aspect {
    /// In bytes.
    Size(Keys),
    Extension(Keys),
    ObjectStore(Keys),
    Metadata(Keys, Str),
    InputCount,
    Parameter(Keys),
    ResourceParameter(Keys),
    DestinationParameter(Keys),
    Request(Str),
    ToolId,
    Version,
    ToolType,
    NeedsGalaxyPython,
    SignedIn,
    Email,
    Username,
    Role,
    Preference(Str),
    HistoryTag,
    HistoryTagValue,
    State,
    /// What the live host would say.
    Answer(Str),
    /// Microseconds since the Unix epoch.
    Now,
    /// The `cores`, `mem` or `gpus` that the rules work out. A request sets it only where no entry does.
    Amount(Str),
    /// A whole email, for a user's entry.
    User,
    /// A role before all others, because only the first role that has an entry counts.
    FirstRole,
    /// A pool's name, then the cores, memory and GPUs held in it.
    Held,
}

const GIB: f64 = (1u64 << 30) as f64;
const MOST_INPUTS: f64 = 1000.0;

fn keys(steps: &[&str]) -> Keys {
    steps.iter().map(|step| step.trim_start_matches('.').into()).collect()
}

const CLUSTER_KEYS: [&str; 9] =
    ["nodes", "tasks", "total_cores", "total_mem", "total_gpus", "exclusive", "partition", "account", "qos"];

impl Aspect {
    /// The aspect that code reaches by these steps, and how many of its units make one of the code's.
    pub fn at(steps: &[Str]) -> Option<(Self, f64)> {
        let steps: Vec<&str> = steps.iter().map(Str::as_str).collect();
        let steps = match steps.as_slice() {
            ["job", ".user", rest @ ..] => [&["user"], rest].concat(),
            ["job", ".input_datasets", "*", rest @ ..] => [&["(parameters)"], rest].concat(),
            ["job" | "user" | "tool" | "helpers" | "app" | "job_wrapper" | "resource_params" | "(parameters)", ..] => {
                steps
            }
            ["input_size"] => return Some((Self::Size(Keys::new()), GIB)),
            ["(clock)"] => return Some((Self::Now, 1.0)),
            [name @ ("cores" | "mem" | "gpus")] | ["entity" | "self", name @ (".cores" | ".mem" | ".gpus")] => {
                return Some((Self::Amount(name.trim_start_matches('.').into()), 1.0));
            }
            _ => return None,
        };
        let aspect = match steps.as_slice() {
            ["(parameters)", rest @ ..] => Self::in_parameters(rest)?,
            ["job", ".input_datasets", ".len"] => Self::InputCount,
            ["resource_params", rest @ ..] | ["job", ".resource_params", rest @ ..] if !rest.is_empty() => {
                Self::ResourceParameter(keys(rest))
            }
            ["job", ".destination_params", rest @ ..] if !rest.is_empty() => Self::DestinationParameter(keys(rest)),
            ["job", ".request", key @ (".cores" | ".mem" | ".gpus" | ".walltime")] => Self::Request(key[1..].into()),
            ["job", ".request", key] if CLUSTER_KEYS.contains(&key.trim_start_matches('.')) => {
                Self::Request(key[1..].into())
            }
            ["tool", ".id" | ".old_id"] | ["job", ".tool_id"] => Self::ToolId,
            ["tool", ".version"] | ["job", ".tool_version"] => Self::Version,
            ["tool", ".tool_type"] => Self::ToolType,
            ["tool", ".requires_galaxy_python_environment"] => Self::NeedsGalaxyPython,
            ["user"] => Self::SignedIn,
            ["user", ".email"] => Self::Email,
            ["user", ".username"] => Self::Username,
            ["user", ".all_roles" | ".roles", "*", .., ".name"] => Self::Role,
            ["user", ".extra_preferences", key] => Self::Preference(key.trim_start_matches('.').into()),
            ["job", ".history", ".tags", "*", ".user_tname"] => Self::HistoryTag,
            ["job", ".history", ".tags", "*", ".user_value"] => Self::HistoryTagValue,
            ["job", ".state"] => Self::State,
            ["helpers", ".concurrent_job_count_for_tool"] | ["app" | "job_wrapper", _, ..] => {
                steps[1..].iter().all(|step| step.starts_with('.')).then(|| Self::Answer(steps.concat().into()))?
            }
            _ => return None,
        };
        Some((aspect, 1.0))
    }

    fn in_parameters(steps: &[&str]) -> Option<Self> {
        const OF_DATASETS: [&str; 7] =
            [".dataset", ".metadata", ".ext", ".extension", ".file_size", ".get_size", ".object_store_id"];
        let Some(start) = steps.iter().position(|step| OF_DATASETS.contains(step)) else {
            let is_value =
                steps.last().is_some_and(|last| ![".len", ".items", ".keys", ".values", ".split"].contains(last));
            return is_value.then(|| Self::Parameter(keys(steps)));
        };
        let (parameter, rest) = (keys(&steps[..start]), &steps[start..]);
        match &rest[rest.iter().take_while(|step| **step == ".dataset").count()..] {
            [".metadata", key] => Some(Self::Metadata(parameter, key.trim_start_matches('.').into())),
            [".ext" | ".extension"] => Some(Self::Extension(parameter)),
            [".file_size" | ".get_size"] => Some(Self::Size(parameter)),
            [".object_store_id"] => Some(Self::ObjectStore(parameter)),
            _ => None,
        }
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Size(_) | Self::InputCount)
    }

    /// Whether code that reads it may fail or do nothing unless the job has it.
    pub fn is_free_form(&self) -> bool {
        matches!(
            self,
            Self::Parameter(_)
                | Self::Metadata(..)
                | Self::ResourceParameter(_)
                | Self::Request(_)
                | Self::Preference(_)
        )
    }

    pub fn is_inside(&self, outer: &Self) -> bool {
        match (self, outer) {
            (Self::Parameter(keys), Self::Parameter(outer))
            | (Self::ResourceParameter(keys), Self::ResourceParameter(outer)) => {
                keys.len() > outer.len() && keys.starts_with(outer)
            }
            (
                Self::Size(keys) | Self::Extension(keys) | Self::ObjectStore(keys) | Self::Metadata(keys, _),
                Self::Parameter(outer),
            ) => keys.starts_with(outer),
            _ => false,
        }
    }

    /// `None` when the value does not suit, or the aspect is a user's and the job has none.
    pub fn set(&self, job: &mut Job, value: &Data) -> Option<()> {
        let text = || value.as_str().map(Str::from);
        match self {
            Self::Size(keys) => input(job, keys)?.size = value.as_f64().filter(|size| *size >= 0.0)? as i64,
            Self::Extension(keys) => input(job, keys)?.extension = text(),
            Self::ObjectStore(keys) => input(job, keys)?.object_store_id = text(),
            Self::Metadata(keys, key) => put(&mut input(job, keys)?.metadata, core::slice::from_ref(key), value),
            Self::InputCount => {
                job.inputs = (0..value.as_f64()?.min(MOST_INPUTS) as u32)
                    .map(|index| new_input(format!("input{index}").into()))
                    .collect()
            }
            Self::Request(key) if CLUSTER_KEYS.contains(&key.as_str()) => {
                let others = job.request.entries().into_iter().filter(|(name, _)| *name != key.as_str());
                let entries = others.map(|(name, value)| (name, value.clone())).chain([(key.as_str(), value.clone())]);
                job.request =
                    Job::from_data(&Data::map([("tool", "".into()), ("request", Data::map(entries))])).ok()?.request;
            }
            Self::Parameter(keys) => put(&mut job.params, keys, value),
            Self::ResourceParameter(keys) => put(&mut job.resource_params, keys, value),
            Self::DestinationParameter(keys) => put(&mut job.destination_params, keys, value),
            Self::Request(key) if key == "accelerator" => {
                job.request.accelerator = value.clone();
                job.request.gpus = Data::Int(1);
            }
            Self::Request(key) | Self::Amount(key) => {
                let request = &mut job.request;
                let index = ["cores", "mem", "gpus", "walltime"].iter().position(|known| known == key)?;
                *[&mut request.cores, &mut request.mem, &mut request.gpus, &mut request.walltime][index] =
                    value.as_f64().filter(|amount| *amount >= 0.0).map(|_| value.clone())?;
            }
            Self::ToolId => job.tool.id = text()?,
            Self::Version => {
                job.tool.version = Some(text()?);
                if let Some(stem) = job.tool.id.strip_suffix("/1.0") {
                    job.tool.id = format!("{stem}/{}", text()?).into();
                }
            }
            Self::ToolType => job.tool.tool_type = text(),
            Self::NeedsGalaxyPython => job.tool.requires_galaxy_python_environment = *value == Data::Bool(true),
            Self::SignedIn if *value == Data::Bool(false) => job.user = None,
            Self::SignedIn => drop(job.user.get_or_insert_with(|| new_user(EMAIL))),
            Self::Email => {
                let (user, part) = (job.user.as_mut()?, value.as_str()?);
                let email = match part.split_once('@') {
                    Some(("", _)) => ["someone", part].concat(),
                    Some((_, "")) => [part, "example.org"].concat(),
                    Some(_) => part.into(),
                    None => ["someone@", if part.starts_with('.') { "example" } else { "" }, part].concat(),
                };
                user.roles
                    .iter_mut()
                    .filter(|role| **role == user.email)
                    .for_each(|role| *role = email.as_str().into());
                user.email = email.into();
            }
            Self::Username => job.user.as_mut()?.username = text(),
            Self::Role => job.user.as_mut()?.roles.push(text()?),
            Self::Preference(key) => put(&mut job.user.as_mut()?.preferences, core::slice::from_ref(key), value),
            Self::HistoryTag => job.history_tags.push(text()?),
            Self::HistoryTagValue => {
                let name = job.history_tags.pop().unwrap_or("name".into());
                job.history_tags.push(format!("{name}:{}", text()?).into());
            }
            Self::State => job.state = text(),
            Self::Answer(name) => set_answer(job, name, Some(value)),
            Self::Now => job.now = Some(value.as_f64()? as i64),
            Self::User => {
                let (user, email) = (job.user.get_or_insert_with(|| new_user(EMAIL)), text()?);
                user.roles.iter_mut().filter(|role| **role == user.email).for_each(|role| *role = email.clone());
                user.email = email;
            }
            Self::FirstRole => job.user.get_or_insert_with(|| new_user(EMAIL)).roles.insert(0, text()?),
            Self::Held => {
                let [Data::Str(pool), cores, mem, gpus] = value.as_list()? else { return None };
                let (cores, mem, gpus) = (cores.as_f64()?, mem.as_f64()?, gpus.as_f64()?);
                job.active.push(Held { pool: pool.clone(), cores, mem, gpus, oversize: cores + mem + gpus == 0.0 });
            }
        }
        Some(())
    }
}

/// Replaces the job's answer of this name, or removes it.
pub(crate) fn set_answer(job: &mut Job, name: &str, value: Option<&Data>) {
    let others = job.answers.iter().filter(|(key, _)| key != name).cloned();
    job.answers = others.chain(value.map(|value| (name.into(), value.clone()))).collect();
}

pub(super) const EMAIL: &str = "someone@example.org";

/// With the private role that Galaxy gives everyone.
pub(super) fn new_user(email: &str) -> User {
    User { email: email.into(), roles: vec![email.into()], ..User::default() }
}

pub(super) fn new_input(name: Str) -> Input {
    Input { name: Some(name), size: 1 << 30, ..Input::default() }
}

/// The input that this parameter holds, made if need be.
fn input<'a>(job: &'a mut Job, parameter: &[Str]) -> Option<&'a mut Input> {
    let names: Vec<&str> = parameter.iter().map(Str::as_str).filter(|key| *key != "*").collect();
    if names.is_empty() {
        return job.inputs.first_mut();
    }
    let name = Str::from(names.join("|"));
    if !job.inputs.iter().any(|input| input.name.as_ref() == Some(&name)) {
        // The first takes the place of the nameless input, so that the total size is its size.
        match job.inputs.first_mut().filter(|input| input.name.as_deref() == Some("input")) {
            Some(first) => first.name = Some(name.clone()),
            None => job.inputs.push(new_input(name.clone())),
        }
    }
    put(&mut job.params, parameter, &Data::map([("$input", Data::Str(name.clone()))]));
    job.inputs.iter_mut().find(|input| input.name.as_ref() == Some(&name))
}

fn put(data: &mut Data, keys: &[Str], value: &Data) {
    let Some((key, rest)) = keys.split_first() else { return *data = value.clone() };
    if key == "*" {
        let mut item = data.as_list().and_then(<[Data]>::first).cloned().unwrap_or_default();
        put(&mut item, rest, value);
        return *data = Data::list([item]);
    }
    let mut entries = data.as_map().unwrap_or_default().to_vec();
    let index = entries.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
        entries.push((key.clone(), Data::Null));
        entries.len() - 1
    });
    put(&mut entries[index].1, rest, value);
    *data = Data::map(entries);
}
