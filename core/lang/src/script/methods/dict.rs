//! The methods and operators of dicts, and of `OrderedDict`, `Counter` and `defaultdict`.

use allot_base::prelude::*;

use super::View;
use crate::script::ops::dicts::{count_of, new_dict};
use crate::script::ops::{self, Part, entries_of, most_common};
use crate::value::exceptions::{KEY_ERROR, NOT_IMPLEMENTED_ERROR};
use crate::value::{Args, Dict, DictKind, Key, Operator, Outcome, Raised, Runtime, Value};

pub use crate::script::ops::dicts::merge;

/// `OrderedDict`'s own method, the eleven of every dict, then `Counter`'s own.
#[rustfmt::skip]
pub(crate) const NAMES: &[&str] = &[
    "move_to_end",
    "clear", "copy", "fromkeys", "get", "items", "keys", "pop", "popitem", "setdefault", "update", "values",
    "elements", "most_common", "subtract", "total",
];

pub(crate) fn call(rt: &mut Runtime, dict: &Rc<Dict>, name: &str, args: Args) -> Outcome<Option<Value>> {
    let view =
        |rt: &mut Runtime, part| args.exactly::<0>(name).and_then(|_| rt.object(View { dict: dict.clone(), part }));
    let done = |()| Value::None;
    Ok(Some(match (name, &dict.kind) {
        ("get", _) => {
            let [key, default] = args.between(if args.keywords.is_empty() { "get" } else { "dict.get" }, 1)?;
            let key = ops::key(rt, key.unwrap_or(&Value::None))?;
            dict.entries.borrow().get(&key).or(default).cloned().into()
        }
        ("items", _) => view(rt, Part::Items)?,
        ("keys", _) => view(rt, Part::Keys)?,
        ("values", _) => view(rt, Part::Values)?,
        ("update", DictKind::Counter) => tally(rt, dict, Operator::Add, args).map(done)?,
        ("update", _) => update(rt, dict, name, args).map(done)?,
        ("setdefault", _) => {
            let [key, default] = args.between(name, 1)?.map(|value| Value::from(value.cloned()));
            let key = ops::key(rt, &key)?;
            let found = dict.entries.borrow().get(&key).cloned();
            found.map_or_else(|| dict.insert(rt, key, default.clone()).map(|()| default), Ok)?
        }
        ("pop", _) => {
            let [key, default] = args.between(name, 1)?;
            let key = ops::key(rt, key.unwrap_or(&Value::None))?;
            dict.remove(rt, &key)?.or(default.cloned()).ok_or_else(|| missing(key))?
        }
        ("popitem", _) => pop_item(rt, dict, args)?,
        ("clear", _) => args.exactly::<0>("dict.clear").map(|_| dict.entries.take()).map(|_| Value::None)?,
        ("copy", kind) => {
            args.exactly::<0>("dict.copy")?;
            let entries = dict.entries.borrow().clone();
            rt.dict_of_kind(entries, kind.clone())?
        }
        ("fromkeys", DictKind::Counter) => {
            let message = "Counter.fromkeys() is undefined.  Use Counter(iterable) instead.";
            return Err(Raised::new(&NOT_IMPLEMENTED_ERROR, message));
        }
        ("fromkeys", kind) => {
            let [keys, value] = args.between(name, 1)?.map(|value| Value::from(value.cloned()));
            let keys = ops::collect(rt, &keys)?;
            new_dict(rt, kind.clone(), &mut |rt, new| {
                keys.iter().try_for_each(|key| ops::key(rt, key).and_then(|key| new.insert(rt, key, value.clone())))
            })?
        }
        ("move_to_end", DictKind::Ordered) => {
            let ([key], [last]) = args.bind(name, ["key"], ["last"])?;
            let (key, last) = (ops::key(rt, key)?, last.is_none() || ops::is_set(rt, last)?);
            let mut entries = dict.entries.borrow_mut();
            let (from, length) = (entries.get_index_of(&key).ok_or_else(|| missing(key))?, entries.len());
            rt.step(length / 8).map(|()| entries.move_index(from, if last { length - 1 } else { 0 })).map(done)?
        }
        ("subtract", DictKind::Counter) => tally(rt, dict, Operator::Subtract, args).map(done)?,
        ("total", DictKind::Counter) => entries_of(rt, dict)?
            .iter()
            .try_fold(Value::Int(0), |sum, (_, count)| ops::binary(rt, Operator::Add, &sum, count))?,
        ("most_common", DictKind::Counter) => most_common(rt, dict, args)?,
        ("elements", DictKind::Counter) => {
            let mut elements = Vec::new();
            for (key, count) in entries_of(rt, dict)? {
                let count = ops::to_size(ops::to_int(rt, &count)?);
                rt.allocate_items(count)?;
                elements.extend(core::iter::repeat_n(key.into_value(), count));
            }
            ops::iterator(rt, elements)?
        }
        _ => return Ok(None),
    }))
}

pub(crate) fn attribute(dict: &Dict, name: &str) -> Option<Outcome> {
    if let (DictKind::Default(factory), "default_factory") = (&dict.kind, name) {
        Some(Ok(factory.clone()))
    } else {
        None
    }
}

fn missing(key: Key) -> Raised {
    Raised::with_args(&KEY_ERROR, vec![key.into_value()])
}

/// `dict(...)`, or the same call of one of its subclasses.
pub fn construct(rt: &mut Runtime, kind: DictKind, args: Args) -> Outcome {
    new_dict(rt, kind, &mut |rt, dict| match dict.kind {
        DictKind::Counter => tally(rt, dict, Operator::Add, args),
        _ => update(rt, dict, "dict", args),
    })
}

fn update(rt: &mut Runtime, dict: &Dict, name: &str, args: Args) -> Outcome<()> {
    if let [Some(source)] = Args::of(args.positional).between(name, 0)? {
        merge(rt, dict, source)?;
    }
    args.keywords.iter().try_for_each(|(name, value)| {
        ops::key(rt, &name.clone().into()).and_then(|key| dict.insert(rt, key, value.clone()))
    })
}

fn pop_item(rt: &mut Runtime, dict: &Dict, args: Args) -> Outcome {
    let is_ordered = matches!(dict.kind, DictKind::Ordered);
    let last = if is_ordered {
        args.bind("popitem", [], ["last"])?.1[0]
    } else {
        args.exactly::<0>("dict.popitem").map(|_| None)?
    };
    let length = dict.entries.borrow().len();
    let index = if last.is_none() || ops::is_set(rt, last)? { length.saturating_sub(1) } else { 0 };
    let Some((key, value)) = dict.entry_at(index) else {
        return Err(Raised::new(
            &KEY_ERROR,
            if is_ordered { "dictionary is empty" } else { "popitem(): dictionary is empty" },
        ));
    };
    rt.step(key.weight()).and_then(|()| dict.remove(rt, &key))?;
    rt.tuple([key.into_value(), value])
}

/// `Counter.update` and `Counter.subtract`.
fn tally(rt: &mut Runtime, counter: &Dict, operator: Operator, args: Args) -> Outcome<()> {
    let add = |rt: &mut Runtime, key: Key, amount: &Value| {
        let count = match counter.entries.borrow().contains_key(&key) || operator == Operator::Subtract {
            true => Some(count_of(counter, &key)),
            false => None,
        };
        let count = count.map_or(Ok(amount.clone()), |count| ops::binary(rt, operator, &count, amount))?;
        counter.insert(rt, key, count)
    };
    match Args::of(args.positional).between("update", 0)? {
        [None | Some(Value::None)] => {}
        [Some(Value::Dict(counts))] => {
            entries_of(rt, counts)?.into_iter().try_for_each(|(key, count)| add(rt, key, &count))?
        }
        [Some(items)] => {
            let mut cursor = ops::iterate(rt, items)?;
            while let Some(item) = cursor.next(rt)? {
                ops::key(rt, &item).and_then(|key| add(rt, key, &Value::Int(1)))?;
            }
        }
    }
    args.keywords
        .iter()
        .try_for_each(|(name, count)| ops::key(rt, &name.clone().into()).and_then(|key| add(rt, key, count)))
}
