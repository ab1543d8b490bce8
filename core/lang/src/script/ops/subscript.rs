//! Reading, setting and deleting items, by index, key or slice.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::basic::{self, scan, type_name};
use super::call;
use super::convert::to_int;
use super::hash::key;
use super::iterate::Range;
use super::iterate::collect;
use super::text::repr;
use crate::value::exceptions::{INDEX_ERROR, KEY_ERROR};
use crate::value::{Args, Class, Dict, DictKind, List, Object, Outcome, Raised, Runtime, Value};

pub struct Slice {
    pub start: Value,
    pub stop: Value,
    pub step: Value,
}

pub fn slice(rt: &mut Runtime, start: Value, stop: Value, step: Value) -> Outcome {
    rt.object(Slice { start, stop, step })
}

pub fn slice_index(rt: &mut Runtime, index: &Value) -> Outcome<i64> {
    to_int(rt, index)
        .map_err(|_| Raised::type_error("slice indices must be integers or None or have an __index__ method"))
}

impl Slice {
    /// The positions that this picks from a sequence of that length.
    pub fn positions(&self, rt: &mut Runtime, length: i64) -> Outcome<Range> {
        let mut bound = |value: &Value| match value {
            Value::None => Ok(None),
            _ => slice_index(rt, value).map(Some),
        };
        let step = bound(&self.step)?.unwrap_or(1);
        if step == 0 {
            return Err(Raised::value_error("slice step cannot be zero"));
        }
        let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
        let (first, last) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
        let clamp = |index: i64| if index < 0 { index + length } else { index }.clamp(lowest, highest);
        Ok(Range {
            start: bound(&self.start)?.map_or(first, clamp),
            stop: bound(&self.stop)?.map_or(last, clamp),
            step,
        })
    }

    pub fn pick<T: Clone>(&self, rt: &mut Runtime, items: &[T]) -> Outcome<Vec<T>> {
        Ok(self.positions(rt, items.len() as i64)?.indices().filter_map(|index| items.get(index).cloned()).collect())
    }
}

impl Object for Slice {
    fn class(&self) -> &'static Class {
        &SLICE
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        let index = self.attributes().iter().position(|known| *known == name)?;
        Some(Ok([&self.start, &self.stop, &self.step][index].clone()))
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["start", "stop", "step"]
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        Ok(format!("slice({}, {}, {})", repr(rt, &self.start)?, repr(rt, &self.stop)?, repr(rt, &self.step)?))
    }
}

/// The place that an index names, counting from the end when it is negative.
fn position(rt: &mut Runtime, sequence: &Value, index: &Value, length: usize, action: &str) -> Outcome<usize> {
    let kind = if let Value::Str(_) = sequence { "string" } else { type_name(sequence) };
    let index = to_int(rt, index).map_err(|_| {
        Raised::type_error(match sequence {
            Value::Str(_) => format!("string indices must be integers, not '{}'", type_name(index)),
            _ => format!("{kind} indices must be integers or slices, not {}", type_name(index)),
        })
    })?;
    let place = usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
    place
        .filter(|place| *place < length)
        .ok_or_else(|| Raised::new(&INDEX_ERROR, format!("{kind} {action}index out of range")))
}

pub fn item(rt: &mut Runtime, container: &Value, index: &Value) -> Outcome {
    match (container, index.downcast::<Slice>()) {
        (Value::Dict(dict), None) => dict_item(rt, dict, index),
        (Value::Dict(_), Some(_)) => Err(Raised::type_error("unhashable type: 'slice'")),
        (Value::List(items), None) => {
            let items = items.borrow();
            Ok(items[position(rt, container, index, items.len(), "")?].clone())
        }
        (Value::Tuple(items), None) => Ok(items[position(rt, container, index, items.len(), "")?].clone()),
        (Value::List(items), Some(slice)) => slice.pick(rt, &items.borrow()).and_then(|items| rt.list(items)),
        (Value::Tuple(items), Some(slice)) => slice.pick(rt, items).and_then(|items| rt.tuple(items)),
        (Value::Str(text), Some(slice)) => text_slice(rt, text, slice),
        (Value::Str(text), None) => {
            let length = basic::length(rt, container)?;
            let place = position(rt, container, index, length, "")?;
            let found = if length == text.len() { text[place..].chars().next() } else { text.chars().nth(place) };
            Ok(Value::Str(found.into_iter().collect()))
        }
        (Value::Object(object), _) if let Some(found) = object.item(rt, index) => found,
        (Value::Object(object), _) if let Some(builtin) = object.as_builtin() => item(rt, &builtin, index),
        // As in annotations, where `list[str]` is as good as `list`.
        (Value::Class(class), _) if is_generic(class) => Ok(container.clone()),
        (Value::Class(class), _) => Err(Raised::type_error(format!("type '{}' is not subscriptable", class.name))),
        _ => Err(Raised::type_error(format!("'{}' object is not subscriptable", type_name(container)))),
    }
}

fn text_slice(rt: &mut Runtime, text: &str, slice: &Slice) -> Outcome {
    scan(rt, text.len())?;
    if text.is_ascii() {
        let picked = slice.positions(rt, text.len() as i64)?;
        if picked.step == 1 {
            return rt.string(text.get(picked.start as usize..picked.stop as usize).unwrap_or_default());
        }
    }
    rt.step(text.len() / 4)?;
    let picked: String = slice.pick(rt, &text.chars().collect::<Vec<_>>())?.into_iter().collect();
    rt.string(&picked)
}

fn dict_item(rt: &mut Runtime, dict: &Dict, index: &Value) -> Outcome {
    let key = key(rt, index)?;
    if let Some(found) = dict.entries.borrow().get(&key) {
        return Ok(found.clone());
    }
    match &dict.kind {
        DictKind::Counter => Ok(Value::Int(0)),
        DictKind::Default(factory) if !factory.is_none() => {
            let made = rt.nested(|rt| call(rt, factory, Args::default()))?;
            dict.insert(rt, key, made.clone()).map(|()| made)
        }
        _ => Err(missing_key(rt, dict, index)),
    }
}

#[cold]
fn missing_key(rt: &mut Runtime, dict: &Dict, index: &Value) -> Raised {
    const MOST_CANDIDATES: usize = 100;
    let entries = dict.entries.borrow();
    let names = entries.keys().take(MOST_CANDIDATES).filter_map(|key| key.value().as_str());
    let help = index.as_str().and_then(|name| {
        let cost = name.len().min(300);
        rt.step(entries.len().min(MOST_CANDIDATES) * cost * cost / 64).ok()?;
        did_you_mean(name, names)
    });
    Raised::with_args(&KEY_ERROR, vec![index.clone()]).with_help(help)
}

/// Sets an item, or deletes it when `value` is `None`.
pub fn set_item(rt: &mut Runtime, container: &Value, index: &Value, value: Option<Value>) -> Outcome<()> {
    let is_deletion = value.is_none();
    match container {
        Value::Dict(dict) => {
            let key = key(rt, index)?;
            return match value {
                Some(value) => dict.insert(rt, key, value),
                None if dict.remove(rt, &key)?.is_some() || matches!(dict.kind, DictKind::Counter) => Ok(()),
                None => Err(missing_key(rt, dict, index)),
            };
        }
        Value::List(items) if let Some(slice) = index.downcast() => return set_slice(rt, items, slice, value),
        Value::List(items) => {
            let mut items = items.borrow_mut();
            let place = position(rt, container, index, items.len(), "assignment ")?;
            match value {
                Some(value) => items[place] = value,
                None => drop(scan(rt, items.len() - place).map(|()| items.remove(place))?),
            }
            return Ok(());
        }
        Value::Object(object) if let Some(done) = object.set_item(rt, index, value) => return done,
        _ => {}
    }
    let action = if is_deletion { "doesn't support item deletion" } else { "does not support item assignment" };
    Err(Raised::type_error(format!("'{}' object {action}", type_name(container))))
}

fn set_slice(rt: &mut Runtime, items: &List, slice: &Slice, value: Option<Value>) -> Outcome<()> {
    let replacement = value.map(|value| collect(rt, &value)).transpose()?;
    let mut items = items.borrow_mut();
    rt.step(items.len() / 8)?;
    let picked = slice.positions(rt, items.len() as i64)?;
    match replacement {
        _ if picked.step == 1 => {
            items
                .splice(picked.start as usize..picked.stop.max(picked.start) as usize, replacement.unwrap_or_default());
        }
        None => {
            let mut places = 0..;
            items.retain(|_| places.next().is_some_and(|place| !picked.includes(place)));
        }
        Some(new) if new.len() as u64 == picked.count() => {
            picked.indices().zip(new).for_each(|(place, item)| items[place] = item);
        }
        Some(new) => {
            let (given, wanted) = (new.len(), picked.count());
            let message = format!("attempt to assign sequence of size {given} to extended slice of size {wanted}");
            return Err(Raised::value_error(message));
        }
    }
    Ok(())
}

pub static SLICE: Class = Class::builtin("slice").constructed_by(|rt, args| {
    let [first, stop, step] = args.between("slice", 1)?.map(|value| Value::from(value.cloned()));
    if args.positional.len() == 1 { slice(rt, stop, first, step) } else { slice(rt, first, stop, step) }
});

/// Whether the class takes type parameters, as in `list[str]`.
pub fn is_generic(class: &'static Class) -> bool {
    class.module.starts_with("collections")
        || class.module == "typing"
        || (class.module == "builtins"
            && matches!(class.name, "list" | "tuple" | "dict" | "set" | "frozenset" | "type"))
}
