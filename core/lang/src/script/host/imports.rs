//! Importing a module: the engine's own if it has one by that name, and otherwise the host's.

use allot_base::prelude::*;

use super::handle::Handle;
use super::os_path::OS_PATH;
use super::wire::ask_import;
use crate::protocol::Question;
use crate::script::modules;
use crate::value::{Module, Outcome, Runtime, Value};

/// The module with this whole dotted name.
pub fn import(runtime: &mut Runtime, name: &str) -> Outcome {
    own_module(runtime, name)
        .unwrap_or_else(|| ask_import(runtime, name.into(), &Question::Import { module: name.into(), member: None }))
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
    let question = Question::Import { module: module.into(), member: Some(member.into()) };
    own_module(runtime, &name).unwrap_or_else(|| ask_import(runtime, name.into(), &question))
}

/// One of the engine's modules, or a package that only leads to one. TPV's are never the host's, which may lack TPV.
pub(super) fn own_module(runtime: &mut Runtime, name: &str) -> Option<Outcome> {
    let is_package = match name {
        "tpv" | "tpv.core" => true,
        "galaxy.jobs" => runtime.host.live.is_none(),
        _ => false,
    };
    if is_package {
        return Some(runtime.object(Handle::absent(name.into())));
    }
    let module = importable(runtime, name).or(runtime.vocabulary.helpers_named(name));
    module.map(|module| Ok(Value::Module(module)))
}

/// A module that the engine has itself, so that importing it needs no host.
pub fn importable(runtime: &Runtime, name: &str) -> Option<&'static Module> {
    if name == OS_PATH.name { Some(&OS_PATH) } else { modules::importable(runtime, name) }
}
