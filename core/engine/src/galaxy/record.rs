//! The one object type behind every [`Kind`]. It reads the job document only when an attribute is asked for.

use alloc::borrow::Cow;
use core::cell::{OnceCell, RefCell};

use allot_base::bytes::same;
use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_lang::script::host::{self, Handle, Part};
use allot_lang::script::ops;
use allot_lang::value::{
    Args, Class, DictKind, Entries, Function, Object, Outcome, Raised, Runtime, Value, exceptions,
};
use allot_model::job::Job;

use super::kind::Kind;
use super::metadata::Metadata;
use super::{input, params};

pub(super) struct Record {
    pub kind: Kind,
    /// Which input, role, tag, parameter or requirement of the job this is.
    index: usize,
    /// Attributes that code has set, and those that must be the same object each time they are read.
    kept: RefCell<Vec<(Cow<'static, str>, Value)>>,
    real: OnceCell<Box<Handle>>,
}

static NO_PREFERENCE: Function = Function { name: "<lambda>", call: |_, _| Ok(Value::None) };

impl Record {
    pub fn new(kind: Kind, index: usize) -> Self {
        Self { kind, index, kept: RefCell::default(), real: OnceCell::new() }
    }

    pub fn real(&self) -> &Handle {
        self.real.get_or_init(|| {
            let label = self.kind.label();
            Box::new(if self.is_root() { Handle::root(label) } else { Handle::out_of_reach(label) })
        })
    }

    fn is_root(&self) -> bool {
        matches!(self.kind, Kind::Job | Kind::Tool | Kind::User)
    }

    #[inline(always)]
    fn kept(&self, name: &str) -> Option<Value> {
        self.kept.borrow().iter().find(|(key, _)| same(key, name)).map(|(_, value)| value.clone())
    }

    fn keep(&self, runtime: &mut Runtime, name: &'static str, make: impl FnOnce(&mut Runtime) -> Outcome) -> Outcome {
        if let Some(value) = self.kept(name) {
            return Ok(value);
        }
        let value = make(runtime)?;
        let mut kept = self.kept.borrow_mut();
        if kept.capacity() == 0 {
            *kept = Vec::with_capacity(4);
        }
        kept.push((name.into(), value.clone()));
        Ok(value)
    }

    /// The job's one tool or user, under a key that no attribute has.
    pub fn companion(&self, runtime: &mut Runtime, kind: Kind) -> Outcome {
        self.keep(runtime, if kind == Kind::Tool { " tool" } else { " user" }, |runtime| {
            runtime.object(Self::new(kind, 0))
        })
    }

    /// Whether this name is served by the host's real object and not by the document.
    #[inline]
    fn is_live(&self, runtime: &Runtime, name: &str) -> bool {
        let identifies = || match self.kind {
            Kind::Tool => matches!(name, "id" | "version" | "tool_type" | "requires_galaxy_python_environment"),
            Kind::User => matches!(name, "id" | "email" | "extra_preferences"),
            Kind::Job => matches!(name, "id" | "user" | "request"),
            _ => true,
        };
        runtime.host.has_objects() && !identifies()
    }

    fn scalar(&self, job: &Job, name: &str) -> Option<Value> {
        let (tool, user, input) = (&job.tool, job.user.as_ref(), job.inputs.get(self.index));
        let text_or = |text: &Option<Str>, default: &str| text.clone().map_or_else(|| default.into(), Value::Str);
        let tag = || job.history_tags.get(self.index).map(|tag| tag.split_once(':').unwrap_or((tag, "")));
        Some(match (self.kind, name) {
            (Kind::Tool, "id") | (Kind::Job, "tool_id") => tool.id.clone().into(),
            (Kind::Tool, "version") | (Kind::Job, "tool_version") => tool.version().into(),
            (Kind::Tool, "old_id") => tool.id.rsplit('/').nth(1).unwrap_or(&tool.id).into(),
            (Kind::Tool, "tool_type") => tool.tool_type().into(),
            (Kind::Tool, "requires_galaxy_python_environment") => tool.requires_galaxy_python_environment.into(),
            (Kind::Tool, "dynamic_tool") if tool.uuid.is_none() => Value::None,
            (Kind::DynamicTool, "uuid") => tool.uuid.clone().into(),
            (Kind::Requirement, "resource_type") => tool.requirements.get(self.index)?.0.clone().into(),
            (Kind::User, "id") => user?.text_id.clone().map_or(user?.id.unwrap_or(1).into(), Value::from),
            (Kind::User, "email") => user?.email.clone().into(),
            (Kind::User, "username") => text_or(&user?.username, user?.email.split('@').next()?),
            (Kind::Role, "name") => user?.roles.get(self.index)?.clone().into(),
            (Kind::Role, "deleted") => false.into(),
            (Kind::Job, "id") => job.text_id.clone().map_or(job.id.unwrap_or(1).into(), Value::from),
            (Kind::Job, "state") => text_or(&job.state, "new"),
            (Kind::Job, "user") if user.is_none() => Value::None,
            (Kind::Tag, "user_tname") => tag()?.0.into(),
            (Kind::Tag, "user_value") => Some(tag()?.1).filter(|value| !value.is_empty()).into(),
            (Kind::Parameter, "name") => job.params.as_map()?.get(self.index)?.0.clone().into(),
            (Kind::Input | Kind::Dataset, "name") => input::name(input?).into(),
            (Kind::Dataset, "extension" | "ext") => input::extension(input?).into(),
            (Kind::File, "id") => input::id(input?, self.index).into(),
            (Kind::File, "file_size") => input?.size.into(),
            (Kind::File, "object_store_id") => input?.object_store_id.clone().into(),
            _ => return None,
        })
    }

    /// The most text that [`Record::scalar`] searches.
    fn text_bytes(&self, job: &Job) -> usize {
        match self.kind {
            Kind::Tool | Kind::Job => job.tool.id.len(),
            Kind::User => job.user.as_ref().map_or(0, |user| user.email.len()),
            Kind::Tag => job.history_tags.get(self.index).map_or(0, |tag| tag.len()),
            _ => 0,
        }
    }

    /// Makes an attribute that is an object or a container.
    fn compound(&self, runtime: &mut Runtime, name: &str) -> Outcome {
        match (self.kind, name) {
            (Kind::Job, "parameters") => host::fetch(runtime, Part::Params)?,
            (Kind::Job, "input_datasets") => host::fetch(runtime, Part::Inputs)?,
            (Kind::History, "tags") => host::fetch(runtime, Part::HistoryTags)?,
            (Kind::User, "extra_preferences") => host::fetch(runtime, Part::Preferences)?,
            _ => {}
        }
        let job = runtime.job.clone();
        if let Some(kind) = self.kind.items(name) {
            let count = match kind {
                Kind::Requirement => job.tool.requirements.len(),
                Kind::Role => job.user.as_ref().map_or(0, |user| user.roles.len()),
                Kind::Input => job.inputs.len(),
                Kind::Parameter => job.params.as_map().map_or(0, <[_]>::len),
                _ => job.history_tags.len(),
            };
            let items = (0..count).map(|index| runtime.object(Self::new(kind, index))).collect::<Outcome<_>>()?;
            return runtime.list(items);
        }
        match (self.kind.member(name), name) {
            (Some(Kind::User), _) => self.companion(runtime, Kind::User),
            (Some(kind), _) => runtime.object(Self::new(kind, self.index)),
            (_, "destination_params") => mapping(runtime, &job.destination_params, DictKind::Plain),
            (_, "extra_preferences") => {
                let preferences = job.user.as_ref().map_or(&Data::Null, |user| &user.preferences);
                mapping(runtime, preferences, DictKind::Default(Value::Function(&NO_PREFERENCE)))
            }
            (_, "metadata") => {
                let metadata = job.inputs.get(self.index).map_or(&Data::Null, |input| &input.metadata);
                let entries = mapping(runtime, metadata, DictKind::Plain)?;
                runtime.object(Metadata(entries))
            }
            (_, "value") => params::encoded(runtime, self.index),
            _ if self.kind == Kind::Request => runtime.value_of(&job.request.get(name)),
            _ => runtime.list(Vec::new()),
        }
    }

    fn method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Outcome {
        match (self.kind, name) {
            (Kind::User, _) => {
                args.exactly::<0>(name)?;
                self.keep(runtime, " roles", |runtime| self.compound(runtime, name))
            }
            (Kind::Requirement, _) => {
                args.bind(name, [], ["runtime", "js_evaluator"])?;
                Ok(runtime.job.tool.requirements.get(self.index).map(|(_, amount)| *amount).into())
            }
            (Kind::Tool, "params_from_strings") => {
                let ([strings, _], _) = args.bind(name, ["params", "app"], ["ignore_errors"])?;
                params::from_strings(runtime, strings)
            }
            (Kind::Tool | Kind::Job, _) => {
                args.bind(name, [if self.kind == Kind::Job { "app" } else { "job" }], ["ignore_errors"])?;
                params::values(runtime)
            }
            _ => {
                let ([], [nice, _]) = args.bind(name, [], ["nice_size", "calculate_size"])?;
                let size = runtime.job.inputs.get(self.index).map_or(0, |input| input.size);
                let is_nice = ops::truth(runtime, nice.unwrap_or(&Value::None))?;
                Ok(if is_nice { input::nice_size(size).as_str().into() } else { size.into() })
            }
        }
    }

    /// An attribute that is not kept.
    #[inline(never)]
    fn read(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        if !self.is_live(runtime, name) {
            if let Some(value) = self.scalar(&runtime.job, name) {
                let bytes = self.text_bytes(&runtime.job) + value.as_str().map_or(0, str::len);
                return Some(runtime.step(bytes / 256).map(|()| value));
            }
            if let Some(name) = among(self.kind.attributes(), name) {
                return Some(self.keep(runtime, name, |runtime| self.compound(runtime, name)));
            }
            if self.kind.methods().contains(&name) {
                return None;
            }
            // Without them in the document, these are Galaxy's own groups, which only the host has.
            if (self.kind, name) == (Kind::User, "groups")
                && let Some(groups) = runtime.job.user.as_ref().and_then(|user| user.groups.as_ref())
            {
                let names = Data::list(groups.iter().cloned().map(Data::Str));
                return Some(self.keep(runtime, "groups", |runtime| runtime.value_of(&names)));
            }
        }
        let outcome = if self.needs_host(runtime, name) {
            self.real().read(runtime, name)
        } else {
            let message = format!("'{}' object has no attribute '{name}'", self.class().name);
            Err(Raised::new(&exceptions::ATTRIBUTE_ERROR, message))
        };
        Some(outcome.map_err(|raised| self.explained(name, raised)))
    }

    #[cold]
    fn explained(&self, name: &str, raised: Raised) -> Raised {
        if raised.is(&exceptions::ATTRIBUTE_ERROR) && !self.kind.names().any(|known| known == name) {
            raised.with_help(did_you_mean(name, self.kind.names()))
        } else {
            raised
        }
    }

    fn needs_host(&self, runtime: &Runtime, name: &str) -> bool {
        self.is_live(runtime, name) || self.kind.real_names().any(|real| real == name)
    }
}

fn among(names: &[&'static str], name: &str) -> Option<&'static str> {
    names.iter().copied().find(|known| same(known, name))
}

fn mapping(runtime: &mut Runtime, data: &Data, kind: DictKind) -> Outcome {
    let entries =
        if let Value::Dict(dict) = runtime.value_of(data)? { dict.entries.take() } else { Entries::default() };
    runtime.dict_of_kind(entries, kind)
}

impl Object for Record {
    fn host_twin(&self) -> Option<&dyn core::any::Any> {
        Some(self.real())
    }

    fn class(&self) -> &'static Class {
        self.kind.class()
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        if let Err(limit) = ops::search(runtime, name, self.kept.borrow().len()) {
            return Some(Err(limit));
        }
        self.kept(name).map(Ok).or_else(|| self.read(runtime, name))
    }

    fn set_attribute(&self, runtime: &mut Runtime, name: &str, value: Value) -> Option<Outcome<()>> {
        if self.is_live(runtime, name) {
            return self.real().set_attribute(runtime, name, value);
        }
        let mut kept = self.kept.borrow_mut();
        kept.retain(|(key, _)| key != name);
        kept.push((name.to_owned().into(), value));
        Some(runtime.step(kept.len()).and_then(|()| runtime.allocate_items(2 + name.len() / 24)))
    }

    fn attributes(&self) -> &'static [&'static str] {
        self.kind.attributes()
    }

    fn methods(&self) -> &'static [&'static str] {
        self.kind.methods()
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        if let Err(limit) = ops::search(runtime, name, self.kept.borrow().len()) {
            return Some(Err(limit));
        }
        if self.kept(name).is_some() {
            return None;
        }
        if among(self.kind.methods(), name).is_some() && !self.is_live(runtime, name) {
            return Some(self.method(runtime, name, args));
        }
        if self.kind.attributes().contains(&name) {
            return None;
        }
        let outcome = self.needs_host(runtime, name).then(|| self.real().invoke(runtime, Some(name), args))?;
        Some(outcome.map_err(|raised| self.explained(name, raised)))
    }

    fn release(&self) {
        self.kept.borrow_mut().clear();
    }
}
