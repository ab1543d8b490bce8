//! Lists and dicts that a template builds up, as in `{% set _ = names.append(name) %}`. minijinja's own never change.

use alloc::sync::Arc;
use std::sync::Mutex;

use allot_base::prelude::*;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, State, Value};

use super::budget;
use super::variables::{lock, to_data, to_value};

#[derive(Debug)]
struct List(Mutex<Vec<Value>>);

#[derive(Debug)]
struct Dict(Mutex<OrderedMap<Value, Value>>);

pub(super) fn changeable(value: Value) -> Result<Value, Error> {
    Ok(match value.kind() {
        ValueKind::Seq => Value::from_object(List(Mutex::new(value.try_iter()?.collect()))),
        ValueKind::Map => Value::from_object(Dict(Mutex::new(entries(&value)?.into_iter().collect()))),
        _ => value,
    })
}

pub(super) fn entries(map: &Value) -> Result<Vec<(Value, Value)>, Error> {
    map.try_iter()?.map(|key| Ok((key.clone(), map.get_item(&key)?))).collect()
}

/// What is put in is a copy, so that nothing can come to hold itself.
fn copy(state: &State, value: &Value) -> Result<Value, Error> {
    budget::pay_for(state, value, 0).map(|()| to_value(&to_data(value)))
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, index: &Value) -> Option<Value> {
        lock(&self.0).get(index.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(lock(&self.0).len())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Result<Value, Error> {
        let added = match (name, args) {
            ("append", [item]) => vec![copy(state, item)?],
            ("extend", [items]) => copy(state, items)?.try_iter()?.collect(),
            _ => return Err(ErrorKind::UnknownMethod.into()),
        };
        lock(&self.0).extend(added);
        Ok(().into())
    }
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // Hashing a key that is this very dict would lock it twice.
        (!matches!(key.kind(), ValueKind::Map | ValueKind::Seq)).then(|| lock(&self.0).get(key).cloned())?
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(lock(&self.0).keys().cloned().collect())
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, args: &[Value]) -> Result<Value, Error> {
        let ("update", [other]) = (name, args) else { return Err(ErrorKind::UnknownMethod.into()) };
        let copied = |(key, value)| Ok((copy(state, &key)?, copy(state, &value)?));
        let added = entries(other)?.into_iter().map(copied).collect::<Result<Vec<_>, Error>>()?;
        lock(&self.0).extend(added);
        Ok(().into())
    }
}
