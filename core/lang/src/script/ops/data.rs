//! From values to plain data.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::basic::type_name;
use super::convert::builtin;
use super::iterate::collect;
use super::text;
use crate::value::{Outcome, Raised, Runtime, Value};

/// What `json.dumps(value, default=str)` would write.
pub fn to_data(rt: &mut Runtime, value: &Value) -> Outcome<Data> {
    Ok(match value {
        Value::None => Data::Null,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Int(number) => Data::Int(*number),
        Value::Float(number) => Data::Float(*number),
        // Shared here, but written out in full by whoever reads the data.
        Value::Str(text) => rt.allocate(text.len()).map(|()| Data::Str(text.clone()))?,
        Value::List(_) | Value::Tuple(_) => {
            Data::List(rt.nested(|rt| collect(rt, value)?.iter().map(|item| to_data(rt, item)).collect())?)
        }
        Value::Dict(dict) => rt.nested(|rt| {
            let mut entries = Vec::new();
            while let Some((key, item)) = dict.entry_at(entries.len()) {
                rt.allocate_items(2)?;
                entries.push((json_key(rt, key.value())?, to_data(rt, &item)?));
            }
            Ok(Data::Map(entries.into()))
        })?,
        _ if let Some(builtin) = builtin(value) => to_data(rt, &builtin)?,
        _ => Data::Str(text(rt, value)?),
    })
}

pub fn json_key(rt: &mut Runtime, key: &Value) -> Outcome<Str> {
    match key {
        Value::Str(text) => rt.allocate(text.len()).map(|()| text.clone()),
        Value::None => Ok("null".into()),
        Value::Bool(flag) => Ok(if *flag { "true" } else { "false" }.into()),
        Value::Int(_) | Value::Float(_) => text(rt, key),
        _ if let Some(builtin) = builtin(key) => json_key(rt, &builtin),
        _ => Err(Raised::type_error(format!("keys must be str, int, float, bool or None, not {}", type_name(key)))),
    }
}
