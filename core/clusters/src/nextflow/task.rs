//! One attempt of one process, with its directives worked out as Nextflow does.

use allot_base::prelude::*;

use super::configs::Configs;
use super::groovy::{Evaluator, Value};
use super::selectors::{Call, Rank};
use super::setting::{Setting, directive};

const GIB: f64 = (1u64 << 30) as f64;

/// What the rules size. Amounts are in their units: cores, GiB, seconds and cards.
#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    Cpus,
    Memory,
    Time,
    Gpus,
}

impl Resource {
    pub const ALL: [Self; 4] = [Self::Cpus, Self::Memory, Self::Time, Self::Gpus];
    /// Those that `resourceLimits` bounds.
    pub const SIZES: [Self; 3] = [Self::Cpus, Self::Memory, Self::Time];

    pub fn directive(self) -> &'static str {
        ["cpus", "memory", "time", "accelerator"][self as usize]
    }

    pub fn amount(self, value: &Value) -> Amount {
        let amount = match (self, value) {
            _ if value.truth() == Some(false) => return Amount::Unset,
            (Self::Memory, _) => value.bytes().map(|bytes| bytes / GIB),
            (Self::Time, _) => value.milliseconds().map(|milliseconds| milliseconds / 1000.0),
            (Self::Gpus, Value::Map(_)) => {
                let key = if value.get("request") == Value::Null { "limit" } else { "request" };
                return self.amount(&value.get(key));
            }
            _ => value.whole().map(|count| count as f64),
        };
        amount.filter(|amount| *amount >= 0.0).map_or(Amount::Unread, Amount::Of)
    }

    /// Rounded up to whole cores, MiB and minutes.
    pub fn value(self, amount: f64) -> Value {
        let steps = allot_model::gpu::round_up(amount / self.step()) as f64;
        match self {
            _ if steps == 0.0 && self != Self::Cpus => Value::Null,
            Self::Memory => Value::Memory(steps * f64::from(1 << 20)),
            Self::Time => Value::Duration(steps * 60_000.0),
            _ => Value::Integer(steps.max(1.0) as i64),
        }
    }

    pub fn step(self) -> f64 {
        [1.0, 1.0 / 1024.0, 60.0, 1.0][self as usize]
    }

    /// A decision holds its time in whole seconds.
    pub fn is_same(self, first: Option<f64>, second: Option<f64>) -> bool {
        let slack = if self == Self::Time { 1.0 } else { 1e-10 };
        (first.unwrap_or(0.0) - second.unwrap_or(0.0)).abs() < slack
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Amount {
    Unset,
    Of(f64),
    Unread,
}

impl Amount {
    pub fn known(self) -> Option<f64> {
        if let Self::Of(amount) = self { Some(amount) } else { None }
    }
}

#[derive(Clone)]
pub struct Task<'a> {
    configs: &'a Configs,
    pub call: &'a Call,
    settings: OrderedMap<&'static str, (Setting, Rank)>,
    pub attempt: u32,
}

impl<'a> Task<'a> {
    pub fn new(configs: &'a Configs, call: &'a Call) -> Self {
        Self { configs, call, settings: configs.process.settings_of(call), attempt: 1 }
    }

    pub fn at(&self, attempt: u32) -> Self {
        Self { attempt, ..self.clone() }
    }

    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.get(name).map(|(setting, _)| setting)
    }

    pub fn rank(&self, name: &str) -> Rank {
        self.settings.get(name).map_or(Rank::Default, |(_, rank)| *rank)
    }

    pub fn set(&mut self, name: &'static str, value: Value) {
        self.settings.insert(name, (Setting::of(value), Rank::QualifiedName));
    }

    /// "its `memory` (conf/base.config:12)".
    pub fn describe(&self, name: &str) -> String {
        let source = self.setting(name).and_then(|setting| setting.source.as_ref());
        let source = source.filter(|source| !source.file.path.is_empty());
        format!("its `{name}`{}", source.map(|source| format!(" ({})", source.place())).unwrap_or_default())
    }

    /// Before `resourceLimits`.
    pub fn value(&self, name: &str) -> Value {
        self.evaluate(name).0
    }

    /// With whether it read a parameter that has no value.
    pub fn evaluate(&self, name: &str) -> (Value, bool) {
        let property = |evaluator: &mut Evaluator, name: &str| self.property(evaluator, name);
        let mut evaluator = Evaluator::new(&self.configs.params, &self.configs.given, Some(&property));
        (self.resolve(&mut evaluator, name), evaluator.read_unset_param)
    }

    fn resolve(&self, evaluator: &mut Evaluator, name: &str) -> Value {
        let Some(setting) = self.setting(name) else { return Value::Null };
        evaluator.read_unset_param |= setting.read_unset_param;
        evaluator.resolve(&setting.value)
    }

    /// After `resourceLimits`. A limit that cannot be read can only lower it, and is left out.
    pub fn size(&self, resource: Resource) -> Value {
        let value = self.value(resource.directive());
        let limit = self.value("resourceLimits").get(resource.directive());
        within(resource, value, &limit)
    }

    /// The most that the pipeline lets this process have, and the setting that says so.
    pub fn limit(&self, resource: Resource) -> Option<(f64, String)> {
        let name = resource.directive();
        let limit = resource.amount(&self.value("resourceLimits").get(name)).known();
        let source = self.setting(name).and_then(|setting| setting.source.as_ref());
        let is_checked = source.is_some_and(|source| source.words().any(|word| word == "check_max"));
        let older = resource.amount(&self.configs.params.get(&format!("max_{name}"))).known();
        match older.filter(|older| is_checked && limit.is_none_or(|limit| *older < limit)) {
            Some(older) => Some((older, format!("`params.max_{name}`, through `check_max`,"))),
            None => Some((limit?, self.describe("resourceLimits"))),
        }
    }

    fn property(&self, evaluator: &mut Evaluator, name: &str) -> Value {
        if let Some(resource) = Resource::SIZES.into_iter().find(|resource| resource.directive() == name) {
            let (value, limit) = (self.resolve(evaluator, name), self.resolve(evaluator, "resourceLimits").get(name));
            return match within(resource, value, &limit) {
                _ if !limit.is_known() => Value::Unknown,
                Value::Null if resource == Resource::Cpus => Value::Integer(1),
                value => value,
            };
        }
        match name {
            "attempt" => Value::Integer(self.attempt.into()),
            "process" => Value::Text(self.call.qualified.clone()),
            "exitStatus" if self.attempt == 1 => Value::Null,
            "accelerator" => {
                let mut value = self.resolve(evaluator, name);
                let Some(count) = Resource::Gpus.amount(&value).known() else {
                    return if value == Value::Null { value } else { Value::Unknown };
                };
                if !matches!(value, Value::Map(_)) {
                    value = Value::Null;
                    value.set(&["limit".into()], Value::Integer(count as i64));
                }
                value.set(&["request".into()], Value::Integer(count as i64));
                value
            }
            _ if directive(name).is_some() => self.resolve(evaluator, name),
            _ => Value::Unknown,
        }
    }
}

/// The lesser of the two, as an amount of its kind.
fn within(resource: Resource, value: Value, limit: &Value) -> Value {
    let least = match (resource.amount(&value), resource.amount(limit)) {
        (Amount::Unset, _) => return Value::Null,
        (Amount::Of(amount), Amount::Of(most)) if most < amount => limit,
        _ => &value,
    };
    let typed = match resource {
        Resource::Memory => least.bytes().map(Value::Memory),
        Resource::Time => least.milliseconds().map(Value::Duration),
        _ => least.whole().map(Value::Integer),
    };
    typed.unwrap_or(Value::Unknown)
}
