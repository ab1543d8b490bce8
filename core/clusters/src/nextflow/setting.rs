//! One directive's value, as a script or a config gives it.

use allot_base::prelude::*;

use super::groovy::{Excerpt, Expression, Scope, Statement, Value};

/// The directives that the rules read or write.
pub const DIRECTIVES: [&str; 13] = [
    "executor",
    "queue",
    "cpus",
    "memory",
    "time",
    "accelerator",
    "machineType",
    "pod",
    "clusterOptions",
    "containerOptions",
    "resourceLimits",
    "errorStrategy",
    "maxRetries",
];

pub type Directives = OrderedMap<&'static str, Setting>;

pub fn directive(name: &str) -> Option<&'static str> {
    DIRECTIVES.into_iter().find(|known| *known == name)
}

#[derive(Clone, Default)]
pub struct Setting {
    /// A closure, if it is worked out for each task.
    pub value: Value,
    /// An expression that would give the value inside a closure of another file.
    pub code: Option<String>,
    pub source: Option<Excerpt>,
    /// Working it out read a parameter that has no value.
    pub read_unset_param: bool,
}

impl Setting {
    pub fn of(value: Value) -> Self {
        Self { code: value.source(), value, ..Self::default() }
    }

    /// It depends on something that cannot be read, which is at `source`.
    pub fn unknown(source: &Excerpt) -> Self {
        Self { value: Value::Unknown, source: Some(source.clone()), ..Self::default() }
    }

    /// All but the value.
    pub fn written(expression: &Expression, scope: &Scope) -> Self {
        let code = match expression.body() {
            None => scope.portable(&expression.source),
            Some([Statement::Value(only)]) => scope.portable(&only.source),
            Some(_) => scope.portable(&expression.source).map(|closure| format!("({closure}).call()")),
        };
        Self { code, source: Some(expression.source.clone()), ..Self::default() }
    }
}
