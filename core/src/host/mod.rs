//! The boundary with the live host: a running server whose objects and modules rule code may use.
//!
//! A host object is a handle, and each use of it is one [`Question`]. With no host, a use raises `HostUnavailable`.

mod deferred;
mod handle;
pub(crate) mod idle;
mod question;
mod transcript;
mod wire;

use core::ops::Range;

pub use deferred::fetch;
pub use handle::Handle;
pub use question::{Admission, Admitted, Amounts, Answer, HostException, Offer, Part, PoolClaim, Question};

use crate::galaxy::helpers;
use crate::prelude::*;
use crate::script::{modules, ops};
use crate::value::{Exception, Operator, Outcome, Raised, Runtime, Value, exceptions};

/// Makes the step limit stop an endless loop of questions within seconds.
const QUESTION_STEPS: usize = 25;

pub trait Host {
    fn ask(&self, question: &Question) -> Answer;

    fn offer(&self) -> &Offer;

    /// Asked only of a host whose offer has a ledger.
    fn admit(&self, _admission: &Admission) -> Admitted {
        Admitted::Unreachable("this host keeps no ledger".into())
    }
}

/// One decision's link with its host, if it has one.
#[derive(Default)]
pub struct Link {
    pub live: Option<Rc<dyn Host>>,
    /// The latest use that raised `HostUnavailable`. Take it after each block of code.
    pub missed: Option<Missed>,
    /// The first such use in the block, if there were several.
    pub(crate) missed_first: Option<Missed>,
    fetched: Vec<Part>,
    handles: OrderedMap<i64, Value>,
    /// The `job` that rule code was given, which owns the input datasets.
    pub(crate) job: Value,
}

impl Link {
    pub fn to(live: Option<Rc<dyn Host>>) -> Self {
        Self { live, ..Self::default() }
    }

    /// Whether the real job, tool and user are at hand.
    pub fn has_objects(&self) -> bool {
        self.live.as_ref().is_some_and(|host| host.offer().objects)
    }

    pub fn has_ledger(&self) -> bool {
        self.live.as_ref().is_some_and(|host| host.offer().ledger)
    }
}

/// A use of the host that could not be served.
#[derive(Clone, Debug, PartialEq)]
pub struct Missed {
    /// What was reached for, such as `app.model` or `helpers.concurrent_job_count_for_tool`.
    pub name: Str,
    /// Why a live host refused it.
    pub refusal: Option<String>,
}

impl Missed {
    /// Where the use stands in the block's code, and the key of `answers` that would do. `raised_at` is the range of
    /// the `HostUnavailable` itself, unless the code caught it.
    pub fn locate(&self, code: &str, raised_at: Option<Range<u32>>) -> (Option<Range<u32>>, Str) {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_dotted = |letter: char| is_word(letter) || letter == '.';
        let written_at = |name: &str| {
            code.match_indices(name).map(|(start, _)| start).find(|&start| {
                let (before, after) = (&code[..start], &code[start + name.len()..]);
                let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
                let is_use = !["import ", "from ", "#"].iter().any(|opening| line.starts_with(opening));
                is_use && !before.ends_with(is_word) && !after.starts_with(is_word)
            })
        };
        let last = self.name.rsplit('.').next().unwrap_or_default();
        let start = raised_at.as_ref().map(|range| range.start as usize);
        let start = start.or_else(|| written_at(&self.name)).or_else(|| written_at(last));
        let chain = start.filter(|start| code.is_char_boundary(*start)).map(|start| {
            let end = code.len() - code[start..].trim_start_matches(is_dotted).len();
            code[..start].trim_end_matches(is_dotted).len()..end
        });
        match chain.filter(|chain| !chain.is_empty() && !code[chain.clone()].starts_with('.')) {
            // Calls are answered by their written name, and attributes by the host object's own.
            Some(chain) => {
                let written = &code[chain.clone()];
                let is_call = code[chain.end..].starts_with('(') && written.split('.').any(|word| word == last);
                let key = if is_call || written.starts_with(&*self.name) { written.into() } else { self.name.clone() };
                (Some(chain.start as u32..chain.end as u32), key)
            }
            None => (raised_at, self.name.clone()),
        }
    }
}

/// Notes that `name` needs a host, and makes the exception for it.
#[cold]
pub fn unavailable(runtime: &mut Runtime, name: &str, refusal: Option<String>) -> Raised {
    let earlier = runtime.host.missed.replace(Missed { name: name.into(), refusal });
    runtime.host.missed_first = runtime.host.missed_first.take().or(earlier);
    Raised::new(&exceptions::HOST_UNAVAILABLE, name)
}

/// Puts one question, about the thing called `name`, and returns the answer still encoded.
fn ask(runtime: &mut Runtime, name: &str, question: &Question) -> Outcome<crate::data::Data> {
    let Some(host) = runtime.host.live.clone() else { return Err(unavailable(runtime, name, None)) };
    runtime.step(QUESTION_STEPS)?;
    match host.ask(question) {
        Answer::Value(data) => Ok(data),
        Answer::Raise(exception) => Err(wire::exception(runtime, name, &exception.classes, &exception.args)?.into()),
        Answer::Refuse(reason) => Err(unavailable(runtime, name, Some(reason))),
    }
}

fn ask_for_value(runtime: &mut Runtime, name: &str, question: &Question) -> Outcome {
    let answer = ask(runtime, name, question)?;
    wire::decode(runtime, name, &answer)
}

/// Where there is no live host, lets a recording or a made-up server in the job's `answers` stand in for one.
pub fn replay_if_recorded(runtime: &mut Runtime) {
    if runtime.host.live.is_none()
        && let Some(transcript) = transcript::Transcript::of(&runtime.job)
    {
        runtime.host.live = Some(Rc::new(transcript));
    } else if runtime.host.live.is_none()
        && let Some(server) = idle::Server::of(&runtime.job)
    {
        runtime.host.live = Some(Rc::new(server));
    }
}

pub fn wants_log(runtime: &Runtime, level: i64) -> bool {
    runtime.host.live.as_ref().and_then(|host| host.offer().log_level).is_some_and(|lowest| level >= lowest)
}

/// Gives the host a message and its `%` arguments. As in Python, a message that cannot be formatted fails nothing.
pub fn log(runtime: &mut Runtime, level: i64, parts: &[Value]) -> Outcome {
    let ([template, arguments @ ..], true) = (parts, wants_log(runtime, level)) else { return Ok(Value::None) };
    let formatted = (|| {
        let template = ops::text(runtime, template)?;
        let arguments = match arguments {
            [] => return Ok(template),
            [mapping @ Value::Dict(_)] => mapping.clone(),
            _ => runtime.tuple(arguments)?,
        };
        let message = ops::binary(runtime, Operator::Modulo, &template.into(), &arguments)?;
        ops::text(runtime, &message)
    })();
    let message = match formatted {
        Ok(message) => message.into(),
        Err(raised) if raised.is_catchable() => format!("a log message raised {}", raised.exception().class_name()),
        Err(raised) => return Err(raised),
    };
    runtime.step(QUESTION_STEPS)?;
    if let Some(host) = &runtime.host.live {
        host.ask(&Question::Log { level, message });
    }
    Ok(Value::None)
}

/// A name that only a host has, such as `app` or `open`. The host hears of it when it is first used.
pub fn root(runtime: &mut Runtime, name: &str) -> Outcome {
    runtime.object(Handle::root(name))
}

/// The value that the host's offer gives for a variable.
pub fn offered_variable(runtime: &mut Runtime, name: &str) -> Option<Outcome> {
    let data = runtime.host.live.as_ref()?.offer().variables.get(name)?.clone();
    Some(wire::decode(runtime, name, &data))
}

/// The host's module with this whole dotted name.
pub fn import(runtime: &mut Runtime, name: &str) -> Outcome {
    imported(runtime, name.into(), &Question::Import { module: name.into(), member: None })
}

/// `from module import member`, for a module of the host.
pub fn import_from(runtime: &mut Runtime, module: &str, member: &str) -> Outcome {
    let name = format!("{module}.{member}");
    if let Some(answer) = runtime.answer(&name)? {
        return Ok(answer);
    }
    if module == helpers::MODULE.name
        && let Some(helper) = helpers::MODULE.member(runtime, member)
    {
        return Ok(helper);
    }
    imported(runtime, name.into(), &Question::Import { module: module.into(), member: Some(member.into()) })
}

/// One of the engine's modules, or a package that only leads to one. TPV's are never the host's, which may lack TPV.
fn own_module(runtime: &mut Runtime, name: &str) -> Option<Outcome> {
    let is_package = match name {
        "tpv" | "tpv.core" => true,
        "galaxy.jobs" => runtime.host.live.is_none(),
        _ => false,
    };
    if is_package {
        return Some(runtime.object(Handle::absent(name.into())));
    }
    let module = modules::find(name).or((name == helpers::MODULE.name).then_some(&helpers::MODULE));
    module.map(|module| Ok(Value::Module(module)))
}

fn imported(runtime: &mut Runtime, name: Str, question: &Question) -> Outcome {
    if let Some(module) = own_module(runtime, &name) {
        return module;
    }
    if runtime.host.live.is_some() {
        let earlier = runtime.host.missed.take();
        let module = ask_for_value(runtime, &name, question);
        // A refused import is like one with no host: only using it fails.
        if core::mem::replace(&mut runtime.host.missed, earlier).is_none() {
            return module;
        }
    }
    runtime.object(Handle::absent(name))
}

/// Whether `except class` takes the exception, where `class` is not one of the engine's own.
pub fn catches(runtime: &mut Runtime, class: &Value, exception: &Exception) -> Outcome<bool> {
    match class.downcast::<Handle>() {
        Some(handle) if handle.is_absent() => Err(unavailable(runtime, handle.name(), None)),
        Some(Handle { class_name: Some(name), .. }) => Ok(exception.host_classes.contains(name)),
        _ => Err(Raised::type_error("catching classes that do not inherit from BaseException is not allowed")),
    }
}

/// `isinstance(value, class)` where either is a host object; `None` where neither is.
pub fn is_instance(runtime: &mut Runtime, value: &Value, class: &Value) -> Option<Outcome<bool>> {
    let handle = class.downcast::<Handle>().or(value.downcast())?;
    if let Value::Exception(exception) = value {
        return Some(catches(runtime, class, exception));
    }
    let answer = handle.operator(runtime, "isinstance", &[value, class]);
    Some(answer.and_then(|answer| ops::truth(runtime, &answer)))
}
