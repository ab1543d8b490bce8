//! `range`.

use allot_base::prelude::*;

use crate::script::ops::{self, Range, Slice};
use crate::value::exceptions::INDEX_ERROR;
use crate::value::{Args, Class, Object, Outcome, Raised, Runtime, Value};

fn construct(rt: &mut Runtime, args: Args) -> Outcome {
    let mut int = |value| ops::to_int(rt, value);
    let range = match args.between("range", 1)? {
        [Some(stop), None, _] => Range { start: 0, stop: int(stop)?, step: 1 },
        [start, stop, step] => Range {
            start: start.map_or(Ok(0), &mut int)?,
            stop: stop.map_or(Ok(0), &mut int)?,
            step: step.map_or(Ok(1), &mut int)?,
        },
    };
    if range.step == 0 { Err(Raised::value_error("range() arg 3 must not be zero")) } else { rt.object(range) }
}

impl Range {
    fn at(&self, index: i64) -> Outcome<i64> {
        i64::try_from(i128::from(self.start) + i128::from(index) * i128::from(self.step)).map_err(|_| ops::too_big())
    }

    /// What equal ranges have in common.
    fn normal_form(&self) -> (u64, i64, i64) {
        let count = self.count();
        (count, if count > 0 { self.start } else { 0 }, if count > 1 { self.step } else { 0 })
    }

    fn subscript(&self, rt: &mut Runtime, key: &Value) -> Outcome {
        let count = i64::try_from(self.count()).map_err(|_| ops::too_big())?;
        if let Some(slice) = key.downcast::<Slice>() {
            let picked = slice.positions(rt, count)?;
            let step = self.step.checked_mul(picked.step).ok_or_else(ops::too_big)?;
            return rt.object(Self { start: self.at(picked.start)?, stop: self.at(picked.stop)?, step });
        }
        let index = ops::to_int(rt, key).map_err(|_| {
            Raised::type_error(format!("range indices must be integers or slices, not {}", ops::type_name(key)))
        })?;
        match if index < 0 { index + count } else { index } {
            index if (0..count).contains(&index) => self.at(index).map(Value::Int),
            _ => Err(Raised::new(&INDEX_ERROR, "range object index out of range")),
        }
    }
}

impl Object for Range {
    fn class(&self) -> &'static Class {
        &RANGE
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        let index = self.attributes().iter().position(|known| *known == name)?;
        Some(Ok(Value::Int([self.start, self.stop, self.step][index])))
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["start", "stop", "step"]
    }

    fn methods(&self) -> &'static [&'static str] {
        &["count", "index"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| {
            let items = ops::collect(rt, &Value::Object(Rc::new(*self)))?;
            super::list::search(rt, &Value::Tuple(items.into()), name, args).map(Value::from)
        })
    }

    fn item(&self, rt: &mut Runtime, key: &Value) -> Option<Outcome> {
        Some(self.subscript(rt, key))
    }

    fn contains(&self, rt: &mut Runtime, item: &Value) -> Option<Outcome<bool>> {
        Some(Ok(match *item {
            Value::Float(number) => number as i64 as f64 == number && self.includes(number as i64),
            _ => ops::to_int(rt, item).is_ok_and(|number| self.includes(number)),
        }))
    }

    fn length(&self, _: &mut Runtime) -> Option<Outcome<usize>> {
        let count = u32::try_from(self.count()).map(|count| count as usize);
        Some(count.map_err(|_| Raised::unsupported("the length of a range of more than 2**32 numbers")))
    }

    fn truth(&self, _: &mut Runtime) -> Option<Outcome<bool>> {
        Some(Ok(self.count() > 0))
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.normal_form() == other.normal_form())
    }

    fn hash_code(&self) -> Option<u64> {
        let (count, start, step) = self.normal_form();
        Some(count ^ (start as u64).rotate_left(21) ^ (step as u64).rotate_left(42))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        let Self { start, stop, step } = self;
        Ok(if *step == 1 { format!("range({start}, {stop})") } else { format!("range({start}, {stop}, {step})") })
    }
}

pub static RANGE: Class = Class::builtin("range").constructed_by(construct);
