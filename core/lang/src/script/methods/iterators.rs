//! The built-in iterators that draw on other iterators, one item at a time.

use core::cell::Cell;

use allot_base::prelude::*;

use super::View;
use crate::script::ops::{self, Range};
use crate::value::exceptions::STOP_ITERATION;
use crate::value::{Args, Class, Object, Outcome, Raised, Runtime, Value};

enum Lazy {
    Map {
        function: Value,
        sources: Vec<Value>,
    },
    Filter {
        test: Value,
        source: Value,
    },
    Zip {
        sources: Vec<Value>,
        strict: bool,
    },
    Enumerate {
        source: Value,
        next: Cell<Option<i64>>,
    },
    /// `iter(function, sentinel)`.
    Until {
        function: Value,
        sentinel: Value,
        is_done: Cell<bool>,
    },
}

fn iterators(rt: &mut Runtime, iterables: &[Value]) -> Outcome<Vec<Value>> {
    rt.allocate_items(iterables.len())?;
    iterables.iter().map(|iterable| ops::iter(rt, iterable)).collect()
}

pub fn map(rt: &mut Runtime, args: Args) -> Outcome {
    match (args.positional, args.keywords) {
        ([function, iterables @ ..], []) if !iterables.is_empty() => {
            iterators(rt, iterables).and_then(|sources| rt.object(Lazy::Map { function: function.clone(), sources }))
        }
        _ => Err(Raised::type_error("map() must have at least two arguments.")),
    }
}

pub fn filter(rt: &mut Runtime, args: Args) -> Outcome {
    let [test, items] = args.exactly("filter")?;
    ops::iter(rt, items).and_then(|source| rt.object(Lazy::Filter { test: test.clone(), source }))
}

pub fn zip(rt: &mut Runtime, args: Args) -> Outcome {
    let strict = ops::is_set(rt, Args { positional: &[], ..args }.bind("zip", [], ["strict"])?.1[0])?;
    iterators(rt, args.positional).and_then(|sources| rt.object(Lazy::Zip { sources, strict }))
}

pub fn enumerate(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], [start]) = args.bind("enumerate", ["iterable"], ["start"])?;
    let next = Cell::new(Some(start.map_or(Ok(0), |start| ops::to_int(rt, start))?));
    ops::iter(rt, items).and_then(|source| rt.object(Lazy::Enumerate { source, next }))
}

pub fn reversed(rt: &mut Runtime, args: Args) -> Outcome {
    let [items] = args.exactly("reversed")?;
    if items.downcast::<Range>().is_some() {
        let backwards = ops::slice(rt, Value::None, Value::None, Value::Int(-1))?;
        return ops::item(rt, items, &backwards).and_then(|range| ops::iter(rt, &range));
    }
    if items.downcast::<View>().is_none() && (matches!(items, Value::Set(_)) || ops::length(rt, items).is_err()) {
        return Err(Raised::type_error(format!("'{}' object is not reversible", ops::type_name(items))));
    }
    let mut items = ops::collect(rt, items)?;
    items.reverse();
    ops::iterator(rt, items)
}

pub fn iter(rt: &mut Runtime, args: Args) -> Outcome {
    match args.between("iter", 1)? {
        [Some(function), Some(sentinel)] if ops::is_callable(function) => {
            rt.object(Lazy::Until { function: function.clone(), sentinel: sentinel.clone(), is_done: Cell::new(false) })
        }
        [Some(items), None] => ops::iter(rt, items),
        _ => Err(Raised::type_error("iter(v, w): v must be callable")),
    }
}

pub fn next(rt: &mut Runtime, args: Args) -> Outcome {
    let [iterator, default] = args.between("next", 1)?;
    let item = ops::advance(rt, iterator.unwrap_or(&Value::None))?;
    item.or_else(|| default.cloned()).ok_or_else(|| Raised::with_args(&STOP_ITERATION, Vec::new()))
}

/// An item from each source, as far as the first that has run out.
fn one_of_each(rt: &mut Runtime, sources: &[Value]) -> Outcome<Vec<Value>> {
    sources.iter().map_while(|source| ops::advance(rt, source).transpose()).collect()
}

fn uneven(index: usize, comparison: &str) -> Raised {
    let earlier = if index == 1 { "argument 1".into() } else { format!("arguments 1-{index}") };
    Raised::value_error(format!("zip() argument {} is {comparison} than {earlier}", index + 1))
}

impl Lazy {
    fn produce(&self, rt: &mut Runtime) -> Outcome<Option<Value>> {
        match self {
            Self::Map { function, sources } => {
                let items = one_of_each(rt, sources)?;
                (items.len() == sources.len()).then(|| ops::call(rt, function, Args::of(&items))).transpose()
            }
            Self::Filter { test, source } => {
                while let Some(item) = ops::advance(rt, source)? {
                    let verdict = match test {
                        Value::None => item.clone(),
                        _ => ops::call(rt, test, Args::of(core::slice::from_ref(&item)))?,
                    };
                    if ops::truth(rt, &verdict)? {
                        return Ok(Some(item));
                    }
                }
                Ok(None)
            }
            Self::Zip { sources, strict } => match one_of_each(rt, sources)? {
                items if items.is_empty() => {
                    for (index, source) in sources.iter().enumerate().skip(1).take_while(|_| *strict) {
                        ops::advance(rt, source)?.map_or(Ok(()), |_| Err(uneven(index, "longer")))?;
                    }
                    Ok(None)
                }
                items if items.len() == sources.len() => rt.tuple(items).map(Some),
                items if *strict => Err(uneven(items.len(), "shorter")),
                _ => Ok(None),
            },
            Self::Enumerate { source, next } => {
                let Some(item) = ops::advance(rt, source)? else { return Ok(None) };
                let index = next.get().ok_or_else(ops::too_big)?;
                next.set(index.checked_add(1));
                rt.tuple([Value::Int(index), item]).map(Some)
            }
            Self::Until { is_done, .. } if is_done.get() => Ok(None),
            Self::Until { function, sentinel, is_done } => {
                let item = ops::call(rt, function, Args::default())?;
                is_done.set(ops::same_item(rt, &item, sentinel)?);
                Ok((!is_done.get()).then_some(item))
            }
        }
    }
}

impl Object for Lazy {
    fn class(&self) -> &'static Class {
        match self {
            Self::Map { .. } => &MAP,
            Self::Filter { .. } => &FILTER,
            Self::Zip { .. } => &ZIP,
            Self::Enumerate { .. } => &ENUMERATE,
            Self::Until { .. } => &ops::ITERATOR,
        }
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn next(&self, rt: &mut Runtime) -> Outcome<Option<Value>> {
        match self.produce(rt) {
            Err(error) if error.is(&STOP_ITERATION) => Ok(None),
            produced => produced,
        }
    }
}

pub static MAP: Class = Class::builtin("map").constructed_by(map);
pub static FILTER: Class = Class::builtin("filter").constructed_by(filter);
pub static ZIP: Class = Class::builtin("zip").constructed_by(zip);
pub static ENUMERATE: Class = Class::builtin("enumerate").constructed_by(enumerate);
pub static REVERSED: Class = Class::builtin("reversed").constructed_by(reversed);
