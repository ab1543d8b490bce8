//! Galaxy as rule code sees it: the job, its tool and its user, and TPV's helper functions.

mod datasets;
pub mod helpers;
mod kind;
mod metadata;
mod params;
mod real_names;
mod record;
pub mod version;

pub use datasets::input_size;
pub use kind::Kind;
use record::Record;

use crate::host::{self, Handle};
use crate::value::{Given, Outcome, Runtime, Value};

/// The variables that [`bind`] sets.
pub const VARIABLES: &[&str] =
    &["tool", "user", "job", "app", "job_wrapper", "resource_params", "workflow_invocation_uuid"];

/// Sets the variables that describe `runtime.job` and its server. Link the host first.
pub fn bind(runtime: &mut Runtime) -> Outcome<()> {
    host::replay_if_recorded(runtime);
    let job = runtime.object(Record::new(Kind::Job, 0))?;
    runtime.host.job = job.clone();
    let tool = stand_in(runtime, "tool").unwrap_or_default();
    let user = stand_in(runtime, "user").unwrap_or_default();
    let app = host::root(runtime, "app")?;
    let job_wrapper = host::offered_variable(runtime, "job_wrapper");
    let job_wrapper = job_wrapper.unwrap_or_else(|| host::root(runtime, "job_wrapper"))?;
    let resource_params = host::offered_variable(runtime, "resource_params");
    let resource_params = resource_params.unwrap_or_else(|| runtime.value_of(&runtime.job.resource_params.clone()))?;
    let invocation = host::offered_variable(runtime, "workflow_invocation_uuid").transpose()?.unwrap_or_default();

    runtime.set_variable(Given::Tool, tool);
    runtime.set_variable(Given::User, user);
    runtime.set_variable(Given::Job, job);
    runtime.set_variable(Given::App, app);
    runtime.set_variable(Given::JobWrapper, job_wrapper);
    runtime.set_variable(Given::ResourceParams, resource_params);
    runtime.set_variable(Given::Invocation, invocation);
    Ok(())
}

/// This decision's one `job`, `tool` or `user`.
pub(crate) fn stand_in(runtime: &mut Runtime, name: &str) -> Option<Value> {
    let job = runtime.host.job.clone();
    let kind = match name {
        "job" => return Some(job),
        "tool" => Kind::Tool,
        "user" if runtime.job.user.is_some() => Kind::User,
        _ => return None,
    };
    job.downcast::<Record>()?.companion(runtime, kind).ok()
}

/// The host's own object behind a job, tool, user or dataset.
pub(crate) fn real_object(value: &Value) -> Option<&Handle> {
    value.downcast::<Record>().map(Record::real)
}
