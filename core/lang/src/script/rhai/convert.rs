//! Values between the engine and Rhai. Numbers, text, arrays and maps are copied; all else is a [`Handle`].

use core::cell::RefCell;

use allot_base::limits;
use allot_base::prelude::*;
use rhai::{Array, Dynamic, FnPtr, ImmutableString, Map};

use crate::script::{access, ops};
use crate::value::{Args, Dict, Entries, Key, Outcome, Raised, Runtime, Value};

/// What an item of an array and an entry of a map take, alike on every target.
const ITEM_BYTES: usize = 16;
const ENTRY_BYTES: usize = 80;
const MAP_BYTES: usize = 400;

pub fn to_dynamic(rt: &mut Runtime, value: &Value) -> Outcome<Dynamic> {
    Ok(match value {
        Value::None => Dynamic::UNIT,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Str(text) => rt.allocate(text.len() + 2 * ITEM_BYTES).map(|()| text.as_str().into())?,
        _ if Handle::holds(value) => Dynamic::from(Handle(value.clone())),
        Value::Dict(dict) => rt.nested(|rt| {
            let entries = dict.entries.borrow().clone();
            rt.step(entries.len())?;
            rt.allocate(MAP_BYTES + entries.len() * ENTRY_BYTES)?;
            let entry =
                |(key, item): (&Key, &Value)| Ok((ops::text(rt, key.value())?.as_str().into(), to_dynamic(rt, item)?));
            entries.iter().map(entry).collect::<Outcome<Map>>().map(Dynamic::from_map)
        })?,
        _ => to_array(rt, value)?.into(),
    })
}

pub fn to_array(rt: &mut Runtime, iterable: &Value) -> Outcome<Array> {
    rt.nested(|rt| {
        let items = ops::collect(rt, iterable)?;
        rt.step(items.len())?;
        rt.allocate(items.len() * ITEM_BYTES)?;
        items.iter().map(|item| to_dynamic(rt, item)).collect()
    })
}

pub fn to_value(rt: &mut Runtime, dynamic: &Dynamic) -> Outcome {
    if let Some(scalar) = scalar(dynamic) {
        return rt.allocate(scalar.as_str().map_or(0, str::len)).map(|()| scalar);
    }
    rt.nested(|rt| {
        if let Some(items) = dynamic.read_lock::<Array>() {
            let items = items.iter().map(|item| to_value(rt, item)).collect::<Outcome<_>>()?;
            return rt.list(items);
        }
        let Some(map) = dynamic.read_lock::<Map>() else {
            let kind = if dynamic.is_fnptr() { "closure" } else { "range" };
            return Err(Raised::type_error(format!("a {kind} cannot be used outside its Rhai code")));
        };
        let entries = map.iter().map(|(key, item)| Ok((Key::text(key.as_str()), to_value(rt, item)?)));
        let entries = entries.collect::<Outcome<_>>()?;
        rt.dict(entries)
    })
}

/// Any value that holds no Rhai values.
fn scalar(dynamic: &Dynamic) -> Option<Value> {
    let number = || dynamic.as_int().map(Value::Int).or_else(|_| dynamic.as_float().map(Value::Float));
    let plain =
        dynamic.as_bool().map(Value::Bool).or_else(|_| number()).or_else(|_| dynamic.as_unit().map(|()| Value::None));
    plain
        .ok()
        .or_else(|| dynamic.read_lock::<ImmutableString>().map(|text| text.as_str().into()))
        .or_else(|| dynamic.read_lock::<Handle>().map(|handle| handle.0.clone()))
        .or_else(|| dynamic.as_char().ok().map(|letter| letter.to_string().as_str().into()))
}

/// A copy for a trace, of a value that has been weighed. It costs the decision nothing.
pub fn snapshot(dynamic: &Dynamic) -> Option<Value> {
    if let Some(items) = dynamic.read_lock::<Array>() {
        return Some(Value::List(Rc::new(RefCell::new(items.iter().map(snapshot).collect::<Option<_>>()?))));
    }
    let Some(map) = dynamic.read_lock::<Map>() else { return scalar(dynamic) };
    let entries =
        map.iter().map(|(key, item)| Some((Key::text(key.as_str()), snapshot(item)?))).collect::<Option<_>>()?;
    Some(Value::Dict(Rc::new(Dict { entries: RefCell::new(entries), ..Dict::default() })))
}

/// The bytes that a copy of a value may take. Nothing deeper than the limit gets past this, so Rhai's own copying,
/// printing and freeing, which recurse, are safe.
pub fn weigh(dynamic: &Dynamic) -> Outcome<usize> {
    Weight::of(dynamic).map(|weight| weight.bytes)
}

/// As [`weigh`], with text counted as often as searching it is slower than copying it.
pub fn weigh_for_search(dynamic: &Dynamic) -> Outcome<usize> {
    Weight::of(dynamic).map(|weight| weight.bytes + 7 * weight.text_bytes)
}

#[derive(Default)]
struct Weight {
    bytes: usize,
    /// Those of `bytes` that are text.
    text_bytes: usize,
}

impl Weight {
    fn of(dynamic: &Dynamic) -> Outcome<Self> {
        let mut weight = Self::default();
        weight.add(dynamic, limits::NESTING).map(|()| weight)
    }

    fn add(&mut self, dynamic: &Dynamic, levels: usize) -> Outcome<()> {
        let Some(levels) = levels.checked_sub(1) else {
            return Err(Raised::limit(format!("rule code nested values more than {} deep", limits::NESTING)));
        };
        self.bytes += ITEM_BYTES;
        if self.bytes as u64 > limits::ALLOCATED_BYTES {
            return Err(too_large());
        }
        if dynamic.is_int() || dynamic.is_locked() {
            return Ok(());
        }
        if let Some(text) = dynamic.read_lock::<ImmutableString>() {
            self.bytes += text.len() + 2 * ITEM_BYTES;
            self.text_bytes += text.len();
        } else if let Some(items) = dynamic.read_lock::<Array>() {
            self.bytes += 2 * ITEM_BYTES;
            items.iter().try_for_each(|item| self.add(item, levels))?;
        } else if let Some(map) = dynamic.read_lock::<Map>() {
            self.bytes += MAP_BYTES + map.keys().map(|key| key.len() + ENTRY_BYTES).sum::<usize>();
            map.values().try_for_each(|item| self.add(item, levels))?;
        } else if let Some(closure) = dynamic.read_lock::<FnPtr>() {
            closure.iter_curry().try_for_each(|item| self.add(item, levels))?;
        }
        Ok(())
    }
}

/// Whether `copy` is still what [`to_dynamic`] made of `original`.
pub fn is_unchanged(rt: &mut Runtime, original: &Value, copy: &Dynamic) -> Outcome<bool> {
    if let Some(scalar) = scalar(copy) {
        return Ok(match (original, &scalar) {
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
            _ => ops::identical(original, &scalar),
        });
    }
    rt.nested(|rt| {
        let (mut is_same, items) = (true, copy.read_lock::<Array>());
        match (original, items, copy.read_lock::<Map>()) {
            (Value::List(_) | Value::Tuple(_) | Value::Set(_), Some(items), _) => {
                let originals = ops::collect(rt, original)?;
                is_same = originals.len() == items.len();
                for (original, item) in originals.iter().zip(items.iter()) {
                    is_same = is_same && is_unchanged(rt, original, item)?;
                }
            }
            (Value::Dict(dict), _, Some(map)) if dict.entries.borrow().len() == map.len() => {
                for (key, original) in dict.entries.borrow().clone() {
                    let item = map.get(ops::text(rt, key.value())?.as_str());
                    is_same = is_same && item.map_or(Ok(false), |item| is_unchanged(rt, &original, item))?;
                }
            }
            _ => is_same = false,
        }
        Ok(is_same)
    })
}

/// Makes `original` hold what its changed `copy` holds, as if it had been changed itself. Rhai's maps are sorted, so
/// this is also what keeps a dict's order. False if `original` is not a container of that kind.
pub fn update(rt: &mut Runtime, original: &Value, copy: &Dynamic) -> Outcome<bool> {
    let follow = |rt: &mut Runtime, original: Option<&Value>, item: &Dynamic| match original {
        Some(original) if is_unchanged(rt, original, item)? || update(rt, original, item)? => Ok(original.clone()),
        _ => to_value(rt, item),
    };
    rt.nested(|rt| {
        match (original, copy.read_lock::<Array>(), copy.read_lock::<Map>()) {
            (Value::List(list), Some(items), _) => {
                let originals = list.borrow().clone();
                rt.allocate_items(items.len())?;
                let items = items.iter().enumerate().map(|(index, item)| match originals.get(index) {
                    Some(original) if is_unchanged(rt, original, item)? => Ok(original.clone()),
                    _ => to_value(rt, item),
                });
                list.replace(items.collect::<Outcome<_>>()?);
            }
            (Value::Set(_), Some(_), _) => {
                let members = [to_value(rt, copy)?];
                access::call_method(rt, original, "clear", Args::default())?;
                access::call_method(rt, original, "update", Args::of(&members))?;
            }
            (Value::Dict(dict), _, Some(map)) => {
                let (mut entries, mut added) = (
                    Entries::default(),
                    map.iter().map(|(key, item)| (key.as_str(), item)).collect::<OrderedMap<_, _>>(),
                );
                rt.allocate_items(3 * map.len())?;
                for (key, original) in dict.entries.borrow().clone() {
                    if let Some(item) = added.swap_remove(ops::text(rt, key.value())?.as_str()) {
                        entries.insert(key, follow(rt, Some(&original), item)?);
                    }
                }
                for (key, item) in map.iter().filter(|(key, _)| added.contains_key(key.as_str())) {
                    entries.insert(Key::text(key.as_str()), follow(rt, None, item)?);
                }
                dict.entries.replace(entries);
            }
            _ => return Ok(false),
        }
        Ok(true)
    })
}

pub fn too_large() -> Raised {
    let (items, bytes) = (limits::RHAI_ITEMS, limits::RHAI_TEXT_BYTES);
    Raised::limit(format!("a Rhai value holds more than {items} items or {bytes} bytes of text"))
}

#[derive(Clone)]
pub struct Handle(pub Value);

impl Handle {
    /// Whether Rhai has no type of its own for this value.
    pub fn holds(value: &Value) -> bool {
        match value {
            Value::Object(object) => !object.is_iterator(),
            Value::Function(_) | Value::Class(_) | Value::Module(_) | Value::Exception(_) => true,
            _ => false,
        }
    }

    pub fn inside(dynamic: &Dynamic) -> Option<Value> {
        dynamic.read_lock::<Self>().map(|handle| handle.0.clone())
    }
}
