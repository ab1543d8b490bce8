//! Galaxy as rule code sees it: the job, its tool and its user, and TPV's helper functions.

mod datasets;
pub mod helpers;
mod input;
mod kind;
mod metadata;
pub mod modules;
mod params;
mod real_names;
mod record;

use allot_lang::script::host;
use allot_lang::value::{Outcome, Predefined, Runtime, Value, Vocabulary};
pub use datasets::input_size;
pub use kind::Kind;
use record::Record;

pub use allot_lang::script::version;

/// The variables that [`bind`] sets.
pub const VARIABLES: &[&str] =
    &["tool", "user", "job", "app", "job_wrapper", "resource_params", "workflow_invocation_uuid"];

/// Sets the variables that describe `runtime.job` and its server. Link the host first.
pub fn bind(runtime: &mut Runtime) -> Outcome<()> {
    let helpers = Value::Module(&helpers::MODULE);
    runtime.vocabulary = Vocabulary { helpers, modules: &modules::OWN, input_size, root_object };
    host::replay_if_recorded(runtime);
    let job = runtime.object(Record::new(Kind::Job, 0))?;
    runtime.host.job = job.clone();
    runtime.set_variable(Predefined::Job, job);
    runtime.defer_variable(Predefined::Tool, |runtime| companion(runtime, Kind::Tool));
    runtime.defer_variable(Predefined::User, |runtime| companion(runtime, Kind::User));
    runtime.defer_variable(Predefined::App, |runtime| host::root(runtime, "app"));
    runtime.defer_variable(Predefined::JobWrapper, |runtime| host::root(runtime, "job_wrapper"));
    runtime.share_data(Predefined::ResourceParams, runtime.job.resource_params.clone());
    runtime.set_variable(Predefined::Invocation, Value::None);
    for variable in [Predefined::JobWrapper, Predefined::ResourceParams, Predefined::Invocation] {
        if let Some(offered) = host::offered_variable(runtime, variable.name()) {
            runtime.set_variable(variable, offered?);
        }
    }
    Ok(())
}

/// This decision's one `job`, `tool` or `user`.
fn root_object(runtime: &mut Runtime, name: &str) -> Option<Value> {
    match name {
        "job" => Some(runtime.host.job.clone()),
        "tool" => companion(runtime, Kind::Tool).ok(),
        "user" => companion(runtime, Kind::User).ok(),
        _ => None,
    }
    .filter(|value| !value.is_none())
}

fn companion(runtime: &mut Runtime, kind: Kind) -> Outcome {
    let job = runtime.host.job.clone();
    let job = job.downcast::<Record>().filter(|_| kind != Kind::User || runtime.job.user.is_some());
    job.map_or(Ok(Value::None), |job| job.companion(runtime, kind))
}
