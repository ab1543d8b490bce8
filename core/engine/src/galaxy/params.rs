//! A job's parameters: as values, as the JSON text that Galaxy stores, and matched against a rule's wishes.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::host::{self, Part};
use allot_lang::script::{access, classes, ops};
use allot_lang::value::{Args, Entries, Key, Outcome, Raised, Runtime, Value, exceptions};

use super::input;

/// A fresh dict of the job's parameters, with datasets in place of `$input`.
pub(super) fn values(runtime: &mut Runtime) -> Outcome {
    host::fetch(runtime, Part::Params)?;
    match runtime.job.params.clone() {
        Data::Null => runtime.dict(Entries::default()),
        params => resolve(runtime, &params),
    }
}

fn resolve(runtime: &mut Runtime, data: &Data) -> Outcome {
    if let Some(name) = data.get("$input") {
        return input::named(runtime, name.as_str().unwrap_or_default());
    }
    match data {
        Data::Map(entries) => {
            let entries = entries.iter().map(|(key, item)| Ok((Key::text(key.clone()), resolve(runtime, item)?)));
            entries.collect::<Outcome<_>>().and_then(|entries| runtime.dict(entries))
        }
        Data::List(items) => {
            let items = items.iter().map(|item| resolve(runtime, item));
            items.collect::<Outcome<_>>().and_then(|items| runtime.list(items))
        }
        _ => runtime.value_of(data),
    }
}

fn json(runtime: &mut Runtime, function: &str, argument: Value) -> Outcome {
    let module = host::import(runtime, "json")?;
    access::call_method(runtime, &module, function, Args::of(&[argument]))
}

/// The stored text of the job's parameter at this place.
pub(super) fn encoded(runtime: &mut Runtime, index: usize) -> Outcome {
    let data = runtime.job.params.as_map().and_then(|entries| entries.get(index)).map(|(_, data)| data.clone());
    let value = runtime.value_of(&data.unwrap_or_default())?;
    json(runtime, "dumps", value)
}

pub(super) fn from_strings(runtime: &mut Runtime, strings: &Value) -> Outcome {
    let names = access::call_method(runtime, strings, "keys", Args::default())?;
    let mut entries = Entries::default();
    for name in ops::collect(runtime, &names)? {
        let text = ops::item(runtime, strings, &name)?;
        let value = json(runtime, "loads", text)?;
        let data = ops::to_data(runtime, &value)?;
        entries.insert(ops::key(runtime, &name)?, resolve(runtime, &data)?);
    }
    runtime.dict(entries)
}

/// TPV strings together every key under one top-level argument into a single path. So an argument with two keys at
/// one level never matches, and a path that runs into something other than a dict is a `TypeError`.
pub(super) fn args_match(runtime: &mut Runtime, job: &Value, app: &Value, wanted: &Value) -> Outcome<bool> {
    let arguments = match wanted {
        Value::Dict(dict) if !dict.entries.borrow().is_empty() => dict.entries.borrow().clone(),
        _ => return Ok(false),
    };
    let actual = access::call_method(runtime, job, "get_param_values", Args::of(core::slice::from_ref(app)))?;
    let mut matched = true;
    for (key, argument) in &arguments {
        let mut path = vec![key.clone()];
        gather_keys(runtime, argument, &mut path)?;
        matched &= match follow(&actual, &path)? {
            Some(found) => match follow(wanted, &path)? {
                Some(expected) => ops::equal(runtime, &expected, &found)?,
                None => false,
            },
            None => false,
        };
    }
    Ok(matched)
}

fn gather_keys(runtime: &mut Runtime, value: &Value, path: &mut Vec<Key>) -> Outcome<()> {
    let children: Vec<Value> = match value {
        Value::Dict(dict) => {
            runtime.allocate_items(dict.entries.borrow().len())?;
            path.extend(dict.entries.borrow().keys().cloned());
            dict.entries.borrow().values().cloned().collect()
        }
        Value::List(items) => items.borrow().clone(),
        _ => return Ok(()),
    };
    runtime.step(children.len())?;
    runtime.nested(|runtime| children.iter().try_for_each(|child| gather_keys(runtime, child, path)))
}

fn follow(start: &Value, path: &[Key]) -> Outcome<Option<Value>> {
    let mut current = start.clone();
    for (depth, key) in path.iter().enumerate() {
        let Value::Dict(dict) = &current else {
            let class = classes::class_of(&current).name;
            let message = format!("descriptor '__getitem__' for 'dict' objects doesn't apply to a '{class}' object");
            let reached: Vec<&str> = path[..depth].iter().filter_map(|key| key.value().as_str()).collect();
            let help = format!("`{}` is a {class}, so `job_args_match` cannot look inside it", reached.join("."));
            return Err(Raised::new(&exceptions::TYPE_ERROR, message).with_help(Some(help)));
        };
        let Some(next) = dict.entries.borrow().get(key).cloned() else { return Ok(None) };
        current = next;
    }
    Ok(Some(current))
}
