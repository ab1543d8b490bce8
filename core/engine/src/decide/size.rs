//! Evaluates an entity's cores, memory and GPUs, and clamps them.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::ops;
use allot_lang::value::{Operator, Outcome, Predefined, Raised, Runtime, Value};

use super::decider::Decider;
use super::stop::{Flow, Stop};
use super::trace::Sized;
use crate::rules::acceptance::float_of;
use crate::rules::{Entity, Field, Resource};

const COUNT: usize = Field::Mem as usize + 1;

/// By [`Field`].
const VARIABLES: [Predefined; COUNT] = {
    use Predefined::*;
    [MinGpus, MinCores, MinMem, MaxGpus, MaxCores, MaxMem, Gpus, Cores, Mem]
};

/// The three amounts and their bounds, by [`Field`]. `None` is a field that is not set.
#[derive(Default)]
pub(super) struct Sizes([Option<Value>; COUNT]);

impl Sizes {
    pub fn get(&self, field: Field) -> &Value {
        self.0[field as usize].as_ref().unwrap_or(&Value::None)
    }

    /// Makes them the variables `cores`, `max_mem` and so on.
    pub fn share(&self, runtime: &mut Runtime) {
        for (variable, value) in VARIABLES.into_iter().zip(&self.0) {
            value.iter().for_each(|value| runtime.set_variable(variable, value.clone()));
        }
    }
}

impl Decider<'_> {
    pub(super) fn size(&mut self, entity: &Entity) -> Flow<Sizes> {
        self.runtime.share_context(&entity.context);
        self.record(|trace| trace.sized.clear());
        let mut sizes = Sizes::default();
        for (index, &field) in Field::ALL[..COUNT].iter().enumerate() {
            let Some(setting) = &entity[field] else { continue };
            let mut value = self.value_of(&setting.form)?;
            if let Some(resource) = Resource::ALL.iter().find(|resource| resource.amount == field) {
                let unclamped = self.trace.is_some().then(|| plain(&value));
                let clamped_by = clamp(&mut self.runtime, &mut value, resource, &sizes);
                let clamped_by = clamped_by.map_err(|raised| Stop::about(raised, entity, field))?;
                let clamped_by = clamped_by.and_then(|bound| Some((bound, entity[bound].clone()?)));
                self.record(|trace| {
                    let (setting, unclamped) = (setting.clone(), unclamped.unwrap_or_default());
                    trace.sized.push(Sized { field, setting, unclamped, value: plain(&value), clamped_by });
                });
            }
            self.runtime.set_variable(VARIABLES[index], value.clone());
            sizes.0[index] = Some(value);
        }
        Ok(sizes)
    }

    /// An amount as the decision reports it.
    pub(super) fn amount(&mut self, entity: &Entity, sizes: &Sizes, field: Field) -> Flow<Data> {
        let value = sizes.get(field);
        let data = match value {
            Value::None => return Ok(Data::Null),
            Value::Bool(flag) => return Ok(Data::Bool(*flag)),
            Value::Int(number) => Ok(Data::Int(*number)),
            Value::Str(text) if let Ok(number) = text.trim().parse() => Ok(Data::Int(number)),
            _ => float_of(&mut self.runtime, value).map(Data::Float),
        };
        let checked = data.and_then(|data| match data.as_f64() {
            Some(number) if number >= 0.0 && number.is_finite() => Ok(data),
            _ => {
                let shown = ops::text(&mut self.runtime, value)?;
                Err(Raised::value_error(format!("`{}` is {shown}, but must be finite and not negative", field.key())))
            }
        });
        checked.map_err(|raised| Stop::about(raised, entity, field))
    }
}

/// Gives the bound that changed the value. As in TPV, a bound of zero is no bound.
fn clamp(runtime: &mut Runtime, value: &mut Value, resource: &Resource, sizes: &Sizes) -> Outcome<Option<Field>> {
    let mut clamped_by = None;
    for (field, is_within) in [(resource.min, Operator::Greater), (resource.max, Operator::Less)] {
        let bound = sizes.get(field);
        if bound.is_none() || !ops::truth(runtime, bound)? {
            continue;
        }
        if !ops::truth(runtime, value)? {
            *value = Value::Int(0);
        }
        if !ops::compare(runtime, is_within, value, bound)? {
            clamped_by = Some(field).filter(|_| value.as_f64() != bound.as_f64()).or(clamped_by);
            *value = bound.clone();
        }
    }
    Ok(clamped_by)
}

/// For the trace, on a budget of its own.
fn plain(value: &Value) -> Data {
    ops::to_data(&mut Runtime::default(), value).unwrap_or_else(|_| Data::Str(Str::from("?")))
}
