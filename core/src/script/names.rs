//! What a free name in rule code stands for.

use super::{builtins, modules};
use crate::galaxy::helpers;
use crate::host;
use crate::prelude::*;
use crate::source::did_you_mean;
use crate::value::{Name, Outcome, Raised, Runtime, Value, exceptions};

const HELPERS: Name = Name::fixed("helpers");
const INPUT_SIZE: Name = Name::fixed("input_size");

/// Set for every block, over any context variable of the same name.
pub const RESERVED: &[&str] = &["helpers", "input_size"];

/// The globals of TPV's loader module, which rule code inherits without an import.
pub const LOADER_GLOBALS: &[&str] = &[
    "log",
    "logging",
    "functools",
    "ast",
    "util",
    "Any",
    "Callable",
    "CodeType",
    "Entity",
    "EntityType",
    "GlobalConfig",
    "InvalidParentException",
    "TPVCodeEvaluator",
    "TPVConfig",
    "TPVConfigLoader",
    "TypeVar",
    "annotations",
    "cast",
    "__name__",
];

pub fn resolve(runtime: &mut Runtime, name: &Name) -> Outcome {
    match lookup(runtime, name)? {
        Some(value) => Ok(value),
        None => Err(undefined(runtime, name)),
    }
}

/// As [`resolve`], with `None` for a name that is not defined.
#[inline]
pub fn lookup(runtime: &mut Runtime, name: &Name) -> Outcome<Option<Value>> {
    if *name == HELPERS {
        return Ok(Some(Value::Module(&helpers::MODULE)));
    }
    if *name == INPUT_SIZE {
        return crate::galaxy::input_size(runtime).map(|size| Some(size.into()));
    }
    match runtime.variable(name)? {
        Some(value) => Ok(Some(value)),
        None => global(runtime, name).transpose(),
    }
}

fn global(runtime: &mut Runtime, name: &str) -> Option<Outcome> {
    let member = |runtime: &mut Runtime, module: &str| match modules::find(module) {
        Some(own) => own.member(runtime, name).ok_or_else(|| Raised::unsupported(&format!("`{module}.{name}`"))),
        None => host::import_from(runtime, module, name),
    };
    Some(match name {
        "log" => modules::logging::logger(runtime),
        "logging" | "functools" | "ast" => host::import(runtime, name),
        "Any" | "Callable" | "TypeVar" | "cast" => member(runtime, "typing"),
        "Entity" => member(runtime, "tpv.core.entities"),
        "__name__" => Ok("tpv.core.loader".into()),
        "open" => host::root(runtime, name),
        _ => match builtins::lookup(name) {
            Some(builtin) => Ok(builtin),
            None if LOADER_GLOBALS.contains(&name) => member(runtime, "tpv.core.loader"),
            None => return None,
        },
    })
}

#[cold]
fn undefined(runtime: &mut Runtime, name: &Name) -> Raised {
    if let Err(limit) = runtime.step(runtime.variable_names().count()) {
        return limit;
    }
    let variables = runtime.variable_names().map(|variable| &**variable);
    let fixed = RESERVED.iter().copied().chain(["log"]).chain(builtins::names());
    let help = did_you_mean(name, variables.chain(fixed.map(|name| -> &str { name })));
    let is_module = modules::find(name).is_some() || matches!(&**name, "os" | "sys" | "time");
    let help = if is_module { Some(format!("add `import {name}` to this block")) } else { help };
    Raised::new(&exceptions::NAME_ERROR, format!("name '{name}' is not defined")).with_help(help)
}
