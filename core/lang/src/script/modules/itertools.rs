//! `itertools`. The iterators are lazy, so endless ones work within the budget.

use core::cell::RefCell;

use allot_base::prelude::*;

use super::support::{call, count, given, int_or, lazy};
use crate::script::{access, ops};
use crate::value::{Args, Class, Function, Module, NativeFn, Operator, Outcome, Raised, Runtime, Value};

pub static MODULE: Module = Module {
    name: "itertools",
    functions: &[Function { name: "tee", call: tee }],
    classes: &[
        &ACCUMULATE,
        &CHAIN,
        &COMBINATIONS,
        &WITH_REPLACEMENT,
        &COMPRESS,
        &COUNT,
        &CYCLE,
        &DROP_WHILE,
        &FILTER_FALSE,
        &GROUP_BY,
        &ISLICE,
        &PAIRWISE,
        &PERMUTATIONS,
        &PRODUCT,
        &REPEAT,
        &STARMAP,
        &TAKE_WHILE,
        &ZIP_LONGEST,
    ],
    other: |_, _| None,
};

const fn class(name: &'static str, construct: NativeFn) -> Class {
    Class::new("itertools", name).constructed_by(construct)
}

static ACCUMULATE: Class = class("accumulate", accumulate);
static CHAIN: Class = class("chain", |rt, args| rt.tuple(args.positional).and_then(|parts| chain(rt, &parts)))
    .with_members(|_, name| (name == FROM_ITERABLE.name).then_some(Value::Function(&FROM_ITERABLE)));
static FROM_ITERABLE: Function =
    Function { name: "from_iterable", call: |rt, args| chain(rt, &args.exactly::<1>("from_iterable")?[0]) };
static COMBINATIONS: Class = class("combinations", |rt, args| combinations(rt, args, &COMBINATIONS, 1));
static WITH_REPLACEMENT: Class =
    class("combinations_with_replacement", |rt, args| combinations(rt, args, &WITH_REPLACEMENT, 0));
static COMPRESS: Class = class("compress", compress);
static COUNT: Class = class("count", count_up);
static CYCLE: Class = class("cycle", cycle);
static DROP_WHILE: Class = class("dropwhile", drop_while);
static FILTER_FALSE: Class = class("filterfalse", filter_false);
static GROUP_BY: Class = class("groupby", group_by);
static GROUPER: Class = Class::new("itertools", "_grouper");
static ISLICE: Class = class("islice", islice);
static PAIRWISE: Class = class("pairwise", pairwise);
static PERMUTATIONS: Class = class("permutations", permutations);
static PRODUCT: Class = class("product", product);
static REPEAT: Class = class("repeat", repeat);
static STARMAP: Class = class("starmap", starmap);
static TAKE_WHILE: Class = class("takewhile", take_while);
static ZIP_LONGEST: Class = class("zip_longest", zip_longest);

enum Verdict {
    Give(Value),
    Skip,
    Stop,
}

type Judge = Box<dyn FnMut(&mut Runtime, Value) -> Outcome<Verdict>>;

/// An iterator that puts each item of `source` to `judge`.
fn sift(rt: &mut Runtime, class: &'static Class, source: &Value, mut judge: Judge) -> Outcome {
    let mut source = ops::iterate(rt, source)?;
    lazy(rt, class, move |rt| {
        while let Some(item) = source.next(rt)? {
            match judge(rt, item)? {
                Verdict::Give(item) => return Ok(Some(item)),
                Verdict::Skip => rt.step(1)?,
                Verdict::Stop => break,
            }
        }
        Ok(None)
    })
}

fn passes(rt: &mut Runtime, test: &Value, item: &Value) -> Outcome<bool> {
    let result = if test.is_none() { item.clone() } else { call(rt, test, core::slice::from_ref(item))? };
    ops::truth(rt, &result)
}

fn take_while(rt: &mut Runtime, args: Args) -> Outcome {
    let [test, items] = args.exactly("takewhile")?.clone();
    let judge = move |rt: &mut _, item| Ok(if passes(rt, &test, &item)? { Verdict::Give(item) } else { Verdict::Stop });
    sift(rt, &TAKE_WHILE, &items, Box::new(judge))
}

fn drop_while(rt: &mut Runtime, args: Args) -> Outcome {
    let [test, items] = args.exactly("dropwhile")?.clone();
    let mut dropping = true;
    let judge = move |rt: &mut _, item| {
        dropping = dropping && passes(rt, &test, &item)?;
        Ok(if dropping { Verdict::Skip } else { Verdict::Give(item) })
    };
    sift(rt, &DROP_WHILE, &items, Box::new(judge))
}

fn filter_false(rt: &mut Runtime, args: Args) -> Outcome {
    let [test, items] = args.exactly("filterfalse")?.clone();
    let judge = move |rt: &mut _, item| Ok(if passes(rt, &test, &item)? { Verdict::Skip } else { Verdict::Give(item) });
    sift(rt, &FILTER_FALSE, &items, Box::new(judge))
}

fn compress(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items, selectors], []) = args.bind("compress", ["data", "selectors"], [])?;
    let mut selectors = ops::iterate(rt, selectors)?;
    let judge = move |rt: &mut _, item| {
        let Some(selector) = selectors.next(rt)? else { return Ok(Verdict::Stop) };
        Ok(if ops::truth(rt, &selector)? { Verdict::Give(item) } else { Verdict::Skip })
    };
    sift(rt, &COMPRESS, items, Box::new(judge))
}

fn starmap(rt: &mut Runtime, args: Args) -> Outcome {
    let [function, items] = args.exactly("starmap")?.clone();
    let judge = move |rt: &mut _, item| {
        let arguments = ops::collect(rt, &item)?;
        call(rt, &function, &arguments).map(Verdict::Give)
    };
    sift(rt, &STARMAP, &items, Box::new(judge))
}

fn pairwise(rt: &mut Runtime, args: Args) -> Outcome {
    let [items] = args.exactly("pairwise")?;
    let mut previous = None;
    let judge = move |rt: &mut Runtime, item: Value| match previous.replace(item.clone()) {
        Some(first) => rt.tuple([first, item]).map(Verdict::Give),
        None => Ok(Verdict::Skip),
    };
    sift(rt, &PAIRWISE, items, Box::new(judge))
}

fn accumulate(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], [function, initial]) = args.bind("accumulate", ["iterable"], ["func", "initial"])?;
    let (function, mut initial) = (given(function).cloned(), given(initial).cloned());
    let (mut items, mut total) = (ops::iterate(rt, items)?, None);
    lazy(rt, &ACCUMULATE, move |rt| {
        let Some(item) = (if initial.is_some() { initial.take() } else { items.next(rt)? }) else { return Ok(None) };
        total = Some(match (total.take(), &function) {
            (None, _) => item,
            (Some(so_far), Some(function)) => call(rt, function, &[so_far, item])?,
            (Some(so_far), None) => ops::binary(rt, Operator::Add, &so_far, &item)?,
        });
        Ok(total.clone())
    })
}

fn chain(rt: &mut Runtime, parts: &Value) -> Outcome {
    let (mut parts, mut current) = (ops::iterate(rt, parts)?, None::<ops::Cursor>);
    lazy(rt, &CHAIN, move |rt| {
        loop {
            if let Some(part) = &mut current
                && let Some(item) = part.next(rt)?
            {
                return Ok(Some(item));
            }
            rt.step(1)?;
            let Some(part) = parts.next(rt)? else { return Ok(None) };
            current = Some(ops::iterate(rt, &part)?);
        }
    })
}

fn count_up(rt: &mut Runtime, args: Args) -> Outcome {
    let ([], [start, step]) = args.bind("count", [], ["start", "step"])?;
    let (mut next, step) = (start.cloned().unwrap_or(Value::Int(0)), step.cloned().unwrap_or(Value::Int(1)));
    if next.as_f64().and(step.as_f64()).is_none() {
        return Err(Raised::type_error("a number is required"));
    }
    lazy(rt, &COUNT, move |rt| {
        let following = ops::binary(rt, Operator::Add, &next, &step)?;
        Ok(Some(core::mem::replace(&mut next, following)))
    })
}

fn cycle(rt: &mut Runtime, args: Args) -> Outcome {
    let [items] = args.exactly("cycle")?;
    let (mut items, mut seen, mut at) = (ops::iterate(rt, items)?, Vec::new(), 0);
    lazy(rt, &CYCLE, move |rt| {
        if at == seen.len() {
            match items.next(rt)? {
                Some(item) => rt.allocate_items(1).map(|()| seen.push(item))?,
                None => at = 0,
            }
        }
        at += 1;
        Ok(seen.get(at - 1).cloned())
    })
}

fn repeat(rt: &mut Runtime, args: Args) -> Outcome {
    let ([item], [times]) = args.bind("repeat", ["object"], ["times"])?;
    let mut copies = core::iter::repeat_n(item.clone(), count(int_or(rt, times, i64::MAX)?));
    lazy(rt, &REPEAT, move |_| Ok(copies.next()))
}

fn islice(rt: &mut Runtime, args: Args) -> Outcome {
    let (items, bounds) = match args.positional {
        [items, stop] => (items, [None, Some(stop), None]),
        [items, start, stop] => (items, [Some(start), Some(stop), None]),
        [items, start, stop, step] => (items, [Some(start), Some(stop), Some(step)]),
        _ => return Err(Raised::type_error("islice expected 2 to 4 arguments")),
    };
    let bound = |index: usize, least: i64, default: i64| match given(bounds[index]) {
        None => Ok(default),
        Some(Value::Int(number)) if *number >= least => Ok(*number),
        _ => Err(Raised::value_error("Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")),
    };
    let (mut wanted, stop, step) = (bound(0, 0, 0)?, bound(1, 0, i64::MAX)?, bound(2, 1, 1)?);
    let (mut items, mut taken) = (ops::iterate(rt, items)?, 0);
    lazy(rt, &ISLICE, move |rt| {
        while taken < stop
            && let Some(item) = items.next(rt)?
        {
            taken += 1;
            if taken > wanted {
                wanted = wanted.saturating_add(step);
                return Ok(Some(item));
            }
            rt.step(1)?;
        }
        Ok(None)
    })
}

fn zip_longest(rt: &mut Runtime, args: Args) -> Outcome {
    let ([], [fill]) = Args { positional: &[], ..args }.bind("zip_longest", [], ["fillvalue"])?;
    let fill = fill.cloned().unwrap_or_default();
    rt.allocate_items(args.positional.len())?;
    let mut columns = args.positional.iter().map(|column| ops::iterate(rt, column)).collect::<Outcome<Vec<_>>>()?;
    lazy(rt, &ZIP_LONGEST, move |rt| {
        let row = columns.iter_mut().map(|column| column.next(rt)).collect::<Outcome<Vec<_>>>()?;
        if row.iter().all(Option::is_none) {
            return Ok(None);
        }
        rt.tuple(row.into_iter().map(|item| item.unwrap_or_else(|| fill.clone())).collect::<Vec<_>>()).map(Some)
    })
}

fn tee(rt: &mut Runtime, args: Args) -> Outcome {
    static TEE: Class = Class::new("itertools", "_tee");
    let ([items], [copies]) = args.bind("tee", ["iterable"], ["n"])?;
    let (source, seen) = (chain_of(rt, items)?, rt.list(Vec::new())?);
    let copies = (0..int_or(rt, copies, 2)?).map(|_| {
        let (mut source, seen, mut at) = (ops::iterate(rt, &source)?, seen.clone(), 0);
        lazy(rt, &TEE, move |rt| {
            if at == ops::length(rt, &seen)? as i64 {
                let Some(item) = source.next(rt)? else { return Ok(None) };
                access::call_method(rt, &seen, "append", Args::of(&[item]))?;
            }
            at += 1;
            ops::item(rt, &seen, &Value::Int(at - 1)).map(Some)
        })
    });
    let copies = copies.collect::<Outcome<Vec<_>>>()?;
    rt.tuple(copies)
}

/// An iterator value over `items`, which several cursors can share.
fn chain_of(rt: &mut Runtime, items: &Value) -> Outcome {
    sift(rt, &CHAIN, items, Box::new(|_, item| Ok(Verdict::Give(item))))
}

/// What `groupby` and its groups share.
#[derive(Default)]
struct Grouping {
    /// The key and item that were read ahead.
    ahead: Option<(Value, Value)>,
    /// Counts the groups; only the latest can still be read.
    group: u64,
}

fn group_by(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], [key_of]) = args.bind("groupby", ["iterable"], ["key"])?;
    let (source, key_of) = (chain_of(rt, items)?, given(key_of).cloned());
    let state = Rc::new(RefCell::new(Grouping::default()));
    let shared = state.clone();
    let take = Rc::new(move |rt: &mut Runtime| -> Outcome<Option<(Value, Value)>> {
        if let Some(pair) = shared.borrow_mut().ahead.take() {
            return Ok(Some(pair));
        }
        let Some(item) = ops::iterate(rt, &source)?.next(rt)? else { return Ok(None) };
        let key = key_of.as_ref().map_or(Ok(item.clone()), |key_of| call(rt, key_of, core::slice::from_ref(&item)))?;
        Ok(Some((key, item)))
    });
    let mut last_key = None;
    lazy(rt, &GROUP_BY, move |rt| {
        state.borrow_mut().group += 1;
        let (key, item) = loop {
            let Some((key, item)) = take(rt)? else { return Ok(None) };
            if !last_key.as_ref().map_or(Ok(false), |last| ops::equal(rt, last, &key))? {
                break (key, item);
            }
        };
        state.borrow_mut().ahead = Some((key.clone(), item));
        last_key = Some(key.clone());
        let (group, wanted, state, take) = (state.borrow().group, key.clone(), state.clone(), take.clone());
        let members = lazy(rt, &GROUPER, move |rt| {
            let is_latest = state.borrow().group == group;
            let Some((key, item)) = (if is_latest { take(rt)? } else { None }) else { return Ok(None) };
            if ops::equal(rt, &wanted, &key)? {
                return Ok(Some(item));
            }
            state.borrow_mut().ahead = Some((key, item));
            Ok(None)
        })?;
        rt.tuple([key, members]).map(Some)
    })
}

/// Which indices may stand at a place of a selection, given those before it: the first one from `least` on.
type Allowed = Box<dyn Fn(&[usize], usize) -> Option<usize>>;

/// Tuples of `length` items, one from each of `pools` in turn, in the lexical order of their indices.
fn selections(
    rt: &mut Runtime,
    class: &'static Class,
    pools: Vec<Vec<Value>>,
    length: usize,
    allowed: Allowed,
) -> Outcome {
    rt.allocate_items(length)?;
    let (mut chosen, mut started) = (Vec::new(), false);
    lazy(rt, class, move |rt| {
        let mut backing_up = core::mem::replace(&mut started, true);
        while backing_up || chosen.len() < length {
            rt.step(1 + chosen.len() / 8)?;
            let Some(least) = (if backing_up { chosen.pop().map(|last| last + 1) } else { Some(0) }) else {
                return Ok(None);
            };
            let next = allowed(&chosen, least).filter(|next| *next < pools[chosen.len() % pools.len()].len());
            backing_up = next.is_none();
            chosen.extend(next);
        }
        let items: Vec<_> = chosen.iter().zip(pools.iter().cycle()).map(|(index, pool)| pool[*index].clone()).collect();
        rt.tuple(items).map(Some)
    })
}

fn length_of(rt: &mut Runtime, name: &str, length: Option<&Value>, default: usize) -> Outcome<usize> {
    match int_or(rt, length, default as i64)? {
        ..0 => Err(Raised::value_error(format!("{name} must be non-negative"))),
        length => Ok(count(length)),
    }
}

fn product(rt: &mut Runtime, args: Args) -> Outcome {
    let ([], [times]) = Args { positional: &[], ..args }.bind("product", [], ["repeat"])?;
    let length = length_of(rt, "repeat", times, 1)?.saturating_mul(args.positional.len());
    let pools = args.positional.iter().map(|pool| ops::collect(rt, pool)).collect::<Outcome<Vec<_>>>()?;
    let is_possible = pools.iter().all(|pool| !pool.is_empty());
    selections(rt, &PRODUCT, pools, length, Box::new(move |_, least| is_possible.then_some(least)))
}

fn permutations(rt: &mut Runtime, args: Args) -> Outcome {
    let ([pool], [length]) = args.bind("permutations", ["iterable"], ["r"])?;
    let pool = ops::collect(rt, pool)?;
    let length = length_of(rt, "r", given(length), pool.len())?;
    let size = if length <= pool.len() { pool.len() } else { 0 };
    let unused = move |chosen: &[usize], least| {
        let mut used = chosen.to_vec();
        used.sort_unstable();
        (least..size).find(|index| used.binary_search(index).is_err())
    };
    selections(rt, &PERMUTATIONS, vec![pool], length, Box::new(unused))
}

/// Each index is at least `gap` above the one before.
fn combinations(rt: &mut Runtime, args: Args, class: &'static Class, gap: usize) -> Outcome {
    let ([pool, length], []) = args.bind(class.name, ["iterable", "r"], [])?;
    let (pool, length) = (ops::collect(rt, pool)?, length_of(rt, "r", Some(length), 0)?);
    let size = pool.len();
    let rising = move |chosen: &[usize], least: usize| {
        let next = least.max(chosen.last().map_or(0, |last| last + gap));
        (next + gap * (length - chosen.len() - 1) < size).then_some(next)
    };
    selections(rt, class, vec![pool], length, Box::new(rising))
}
