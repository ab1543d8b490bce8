//! `functools`.

use allot_base::prelude::*;

use super::support::{call, closure, functions, left_out};
use crate::script::ops;
use crate::value::{Args, Class, Entries, Module, Object, Operator, Outcome, Raised, Runtime, Value, exceptions};

pub static MODULE: Module = Module {
    name: "functools",
    functions: functions![
        "reduce" => reduce,
        "cmp_to_key" => cmp_to_key,
        "cache" => cached,
        "lru_cache" => lru_cache,
        "wraps" => |rt, _| closure(rt, &PARTIAL, |_, args| Ok(args.exactly::<1>("wraps")?[0].clone())),
    ],
    classes: &[&PARTIAL],
    other: |rt, name| {
        const REST: &str =
            "cached_property partialmethod singledispatch singledispatchmethod total_ordering update_wrapper";
        left_out(rt, "functools", REST, name)
    },
};

static PARTIAL: Class = Class::new("functools", "partial").constructed_by(partial);
static KEY_WRAPPER: Class = Class::new("functools", "KeyWrapper");
static CACHE: Class = Class::new("functools", "_lru_cache_wrapper");

fn reduce(rt: &mut Runtime, args: Args) -> Outcome {
    let ([function, items], [initial]) = args.bind("reduce", ["function", "iterable"], ["initial"])?;
    let (mut items, mut result) = (ops::iterate(rt, items)?, initial.cloned());
    while let Some(item) = items.next(rt)? {
        result = Some(match result {
            Some(so_far) => call(rt, function, &[so_far, item])?,
            None => item,
        });
    }
    result.ok_or_else(|| Raised::type_error("reduce() of empty iterable with no initial value"))
}

fn partial(rt: &mut Runtime, args: Args) -> Outcome {
    let [function, leading @ ..] = args.positional else {
        return Err(Raised::type_error("type 'partial' takes at least one argument"));
    };
    rt.allocate_items(leading.len() + args.keywords.len())?;
    let (function, leading, defaults) = (function.clone(), leading.to_vec(), args.keywords.to_vec());
    closure(rt, &PARTIAL, move |rt, args| {
        rt.step(leading.len() + defaults.len())?;
        let kept = defaults.iter().filter(|(name, _)| args.keyword(name).is_none());
        let keywords: Vec<_> = kept.chain(args.keywords).cloned().collect();
        ops::call(rt, &function, Args { positional: &[&leading, args.positional].concat(), keywords: &keywords })
    })
}

fn lru_cache(rt: &mut Runtime, args: Args) -> Outcome {
    match args.bind("lru_cache", [], ["maxsize", "typed"])? {
        ([], [None | Some(Value::None | Value::Int(_)), _]) => closure(rt, &CACHE, cached),
        _ => cached(rt, args),
    }
}

/// The cache lasts for one decision and is within its budget, so it needs no size of its own.
fn cached(rt: &mut Runtime, args: Args) -> Outcome {
    let [function] = args.exactly("cache")?.clone();
    let results = rt.dict(Entries::default())?;
    closure(rt, &CACHE, move |rt, args| {
        let mut parts = vec![rt.tuple(args.positional)?];
        parts.extend(args.keywords.iter().flat_map(|(name, value)| [name.clone().into(), value.clone()]));
        let key = rt.tuple(parts)?;
        match ops::item(rt, &results, &key) {
            Err(missing) if missing.is(&exceptions::KEY_ERROR) => {
                let result = ops::call(rt, &function, args)?;
                ops::set_item(rt, &results, &key, Some(result.clone()))?;
                Ok(result)
            }
            found => found,
        }
    })
}

fn cmp_to_key(rt: &mut Runtime, args: Args) -> Outcome {
    let ([compare], []) = args.bind("cmp_to_key", ["mycmp"], [])?;
    let compare = compare.clone();
    closure(rt, &KEY_WRAPPER, move |rt, args| {
        let [item] = args.exactly("K")?.clone();
        rt.object(Compared { compare: compare.clone(), item })
    })
}

struct Compared {
    compare: Value,
    item: Value,
}

impl Object for Compared {
    fn class(&self) -> &'static Class {
        &KEY_WRAPPER
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, _: bool) -> Option<Outcome> {
        let other = other.downcast::<Self>()?;
        operator.holds_for(core::cmp::Ordering::Equal)?;
        let order = call(rt, &self.compare, &[self.item.clone(), other.item.clone()]);
        Some(order.and_then(|order| ops::binary(rt, operator, &order, &Value::Int(0))))
    }
}
