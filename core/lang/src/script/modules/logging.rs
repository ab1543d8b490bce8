//! `logging`. Messages go to a live host that wants them; otherwise they are never formatted.

use alloc::borrow::Cow;

use allot_base::prelude::*;

use crate::protocol::Question;
use crate::script::ops;
use crate::value::{Args, Class, Function, Module, Object, Operator, Outcome, QUESTION_STEPS, Runtime, Value};

pub static MODULE: Module = Module {
    name: "logging",
    functions: &[
        Function { name: "getLogger", call: get_logger },
        Function { name: "basicConfig", call: discard },
        Function { name: "debug", call: |rt, args| emit(rt, "debug", args) },
        Function { name: "info", call: |rt, args| emit(rt, "info", args) },
        Function { name: "warn", call: |rt, args| emit(rt, "warn", args) },
        Function { name: "warning", call: |rt, args| emit(rt, "warning", args) },
        Function { name: "error", call: |rt, args| emit(rt, "error", args) },
        Function { name: "exception", call: |rt, args| emit(rt, "exception", args) },
        Function { name: "critical", call: |rt, args| emit(rt, "critical", args) },
        Function { name: "fatal", call: |rt, args| emit(rt, "fatal", args) },
        Function { name: "log", call: |rt, args| emit(rt, "log", args) },
    ],
    classes: &[&LOGGER],
    other: |_, name| {
        Some(Value::Int(match name {
            "NOTSET" => 0,
            "DEBUG" => 10,
            "INFO" => 20,
            "WARN" | "WARNING" => WARNING,
            "ERROR" => 40,
            "CRITICAL" | "FATAL" => 50,
            _ => return None,
        }))
    },
};

static LOGGER: Class = Class::new("logging", "Logger");
const WARNING: i64 = 30;

/// The `log` that all rule code can use without importing it.
pub fn logger(rt: &mut Runtime) -> Outcome {
    rt.leaf(Logger(Cow::Borrowed("tpv.core.loader")))
}

fn get_logger(rt: &mut Runtime, args: Args) -> Outcome {
    let ([], [name]) = args.bind("getLogger", [], ["name"])?;
    let name = name.and_then(Value::as_str).unwrap_or("root");
    rt.allocate(name.len())?;
    rt.leaf(Logger(name.to_owned().into()))
}

fn discard(_: &mut Runtime, _: Args) -> Outcome {
    Ok(Value::None)
}

/// The level at which a logger's method writes.
pub fn level_of(method: &str) -> Option<i64> {
    Some(match method {
        "debug" => 10,
        "info" => 20,
        "warn" | "warning" => WARNING,
        "error" | "exception" => 40,
        "critical" | "fatal" => 50,
        _ => return None,
    })
}

/// Whether this is a logger whose messages at this level go nowhere.
pub fn is_unheard(rt: &Runtime, logger: &Value, level: i64) -> bool {
    logger.downcast::<Logger>().is_some() && !wants_log(rt, level)
}

fn emit(rt: &mut Runtime, function: &str, args: Args) -> Outcome {
    match (function, args.positional) {
        ("log", [Value::Int(level), parts @ ..]) => log(rt, *level, parts),
        (_, parts) => level_of(function).map_or(Ok(Value::None), |level| log(rt, level, parts)),
    }
}

struct Logger(Cow<'static, str>);

impl Object for Logger {
    fn class(&self) -> &'static Class {
        &LOGGER
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        match name {
            "name" => Some(rt.string(&self.0)),
            "level" => Some(Ok(Value::Int(0))),
            _ => None,
        }
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["name", "level"]
    }

    fn methods(&self) -> &'static [&'static str] {
        &[
            "debug",
            "info",
            "warning",
            "warn",
            "error",
            "exception",
            "critical",
            "fatal",
            "log",
            "setLevel",
            "isEnabledFor",
            "getEffectiveLevel",
            "getChild",
        ]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        match name {
            "isEnabledFor" => Some(Ok(matches!(args.positional, [Value::Int(level)] if wants_log(rt, *level)).into())),
            "getEffectiveLevel" => Some(Ok(WARNING.into())),
            "getChild" => Some(get_logger(rt, args)),
            _ => self.methods().contains(&name).then(|| emit(rt, name, args)),
        }
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<Logger {} (WARNING)>", self.0))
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
