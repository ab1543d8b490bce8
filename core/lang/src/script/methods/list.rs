//! The methods of lists and tuples.

use allot_base::prelude::*;

use crate::script::ops::{self, Slice, extend};
use crate::value::exceptions::INDEX_ERROR;
use crate::value::{Args, List, Outcome, Raised, Runtime, Value};

pub const NAMES: &[&str] =
    &["append", "clear", "copy", "count", "extend", "index", "insert", "pop", "remove", "reverse", "sort"];
pub const TUPLE_NAMES: &[&str] = &["count", "index"];

pub fn call(rt: &mut Runtime, receiver: &Value, items: &List, name: &str, args: Args) -> Outcome<Option<Value>> {
    let length = items.borrow().len();
    match name {
        "append" => {
            let [item] = args.exactly("list.append")?;
            rt.allocate_items(1)?;
            items.borrow_mut().push(item.clone());
        }
        "extend" => extend(rt, items, &args.exactly::<1>("list.extend")?[0])?,
        "insert" => {
            let [index, item] = args.exactly("insert")?;
            let index = ops::to_int(rt, index)?;
            let place = ops::to_size(if index < 0 { index + length as i64 } else { index }).min(length);
            rt.allocate_items(1).and_then(|()| ops::scan(rt, length - place))?;
            items.borrow_mut().insert(place, item.clone());
        }
        "pop" => {
            let [index] = args.between("pop", 0)?;
            let index = index.map_or(Ok(-1), |index| ops::to_int(rt, index))?;
            let place = if index < 0 { index + length as i64 } else { index };
            if !(0..length as i64).contains(&place) {
                let message = if length == 0 { "pop from empty list" } else { "pop index out of range" };
                return Err(Raised::new(&INDEX_ERROR, message));
            }
            ops::scan(rt, length - place as usize)?;
            return Ok(Some(items.borrow_mut().remove(place as usize)));
        }
        "remove" => {
            let found = find(rt, receiver, &args.exactly::<1>("list.remove")?[0], 0..i64::MAX)?;
            let place = found.ok_or_else(|| Raised::value_error("list.remove(x): x not in list"))?;
            ops::set_item(rt, receiver, &Value::Int(place), None)?;
        }
        "clear" => args.exactly::<0>("list.clear").map(|_| items.borrow_mut().clear())?,
        "reverse" => {
            args.exactly::<0>("list.reverse").and_then(|_| rt.step(length / 8))?;
            items.borrow_mut().reverse();
        }
        "copy" => {
            let copy = args.exactly::<0>("list.copy").and_then(|_| ops::collect(rt, receiver))?;
            return rt.list(copy).map(Some);
        }
        "sort" => sort(rt, items, args)?,
        _ => return search(rt, receiver, name, args),
    }
    Ok(Some(Value::None))
}

fn sort(rt: &mut Runtime, items: &List, args: Args) -> Outcome<()> {
    if !args.positional.is_empty() {
        return Err(Raised::type_error("sort() takes no positional arguments"));
    }
    let ([], [key, reverse]) = args.bind("sort", [], ["key", "reverse"])?;
    let reverse = reverse.map_or(Ok(0), |reverse| ops::to_int(rt, reverse))? != 0;
    // As in Python, the list looks empty to the key function.
    let unsorted = items.take();
    let sorted = rt.step(unsorted.len()).and_then(|()| ops::sort(rt, unsorted.clone(), key, reverse));
    match sorted {
        Ok(sorted) => match items.replace(sorted).is_empty() {
            true => Ok(()),
            false => Err(Raised::value_error("list modified during sort")),
        },
        Err(error) => {
            items.replace(unsorted);
            Err(error)
        }
    }
}

/// `count` and `index`, which tuples have too.
pub fn search(rt: &mut Runtime, sequence: &Value, name: &str, args: Args) -> Outcome<Option<Value>> {
    match name {
        "count" => {
            let ([wanted], mut cursor, mut count) = (args.exactly(name)?, ops::iterate(rt, sequence)?, 0);
            while let Some(item) = cursor.next(rt)? {
                count += i64::from(ops::same_item(rt, &item, wanted)?);
            }
            Ok(Some(Value::Int(count)))
        }
        "index" => {
            let [wanted, start, stop] = args.between(name, 1)?.map(|value| Value::from(value.cloned()));
            let length = ops::length(rt, sequence)? as i64;
            let span = Slice { start, stop, step: Value::None }.positions(rt, length)?;
            match (find(rt, sequence, &wanted, span.start..span.stop)?, sequence) {
                (Some(place), _) => Ok(Some(Value::Int(place))),
                (None, Value::Tuple(_)) => Err(Raised::value_error("tuple.index(x): x not in tuple")),
                (None, _) => Err(Raised::value_error(format!("{} is not in list", ops::repr(rt, &wanted)?))),
            }
        }
        _ => Ok(None),
    }
}

fn find(rt: &mut Runtime, sequence: &Value, wanted: &Value, span: core::ops::Range<i64>) -> Outcome<Option<i64>> {
    let mut cursor = ops::iterate(rt, sequence)?;
    for place in 0..span.end {
        match cursor.next(rt)? {
            None => break,
            Some(item) if place >= span.start && ops::same_item(rt, &item, wanted)? => return Ok(Some(place)),
            Some(_) => {}
        }
    }
    Ok(None)
}
