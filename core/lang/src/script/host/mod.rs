//! The boundary with the live host: a running server whose objects and modules rule code may use.
//!
//! A host object is a handle, and each use of it is one [`Question`]. With no host, a use raises `HostUnavailable`.

mod deferred;
mod handle;
pub mod idle;
mod wire;

pub use deferred::fetch;
pub use handle::Handle;

use allot_base::prelude::*;

use crate::protocol::Transcript;

pub use crate::protocol::{
    Admission, Admitted, Amounts, Answer, Host, HostException, Offer, Part, PoolClaim, Question,
};
use crate::script::{modules, ops};
use crate::value::{Exception, Operator, Outcome, Raised, Runtime, Value, exceptions};
pub use crate::value::{Link, Missed};

/// Makes the step limit stop an endless loop of questions within seconds.
const QUESTION_STEPS: usize = 25;

/// Notes that `name` needs a host, and makes the exception for it.
#[cold]
pub fn unavailable(runtime: &mut Runtime, name: &str, refusal: Option<String>) -> Raised {
    let earlier = runtime.host.missed.replace(Missed { name: name.into(), refusal });
    runtime.host.missed_first = runtime.host.missed_first.take().or(earlier);
    Raised::new(&exceptions::HOST_UNAVAILABLE, name)
}

/// Puts one question, about the thing called `name`, and returns the answer still encoded.
fn ask(runtime: &mut Runtime, name: &str, question: &Question) -> Outcome<allot_base::data::Data> {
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
        && let Some(transcript) = Transcript::of(&runtime.job)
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
    if let Some(helpers) = runtime.vocabulary.helpers_named(module)
        && let Some(helper) = helpers.member(runtime, member)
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
    let module = modules::importable(runtime, name).or(runtime.vocabulary.helpers_named(name));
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
