//! The boundary with the live host: a running server whose objects and modules rule code may use.
//!
//! A host object is a handle, and each use of it is one [`Question`]. With no host, a use raises `HostUnavailable`.

mod deferred;
mod handle;
pub mod idle;
mod imports;
mod object;
mod os_path;
mod wire;

use allot_base::prelude::*;

use crate::protocol::Transcript;
use crate::script::ops;
use crate::value::{Exception, Outcome, Raised, Runtime, Value};

pub use super::modules::logging::{log, wants_log};
pub use crate::protocol::{
    Admission, Admitted, Amounts, Answer, Host, HostException, Offer, Part, PoolClaim, Question,
};
pub use crate::value::{Link, Missed};
pub use deferred::fetch;
pub use handle::{Handle, unavailable};
pub use imports::{import, import_from, importable};
pub use os_path::OS_PATH;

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

/// A name that only a host has, such as `app` or `open`. The host hears of it when it is first used.
pub fn root(runtime: &mut Runtime, name: &str) -> Outcome {
    runtime.object(Handle::root(name))
}

/// The value that the host's offer gives for a variable.
pub fn offered_variable(runtime: &mut Runtime, name: &str) -> Option<Outcome> {
    let data = runtime.host.live.as_ref()?.offer().variables.get(name)?.clone();
    Some(wire::decode(runtime, name, &data))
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
