//! `collections.deque`, kept in a list so that it shares the list's meaning and its charges.

use allot_base::prelude::*;

use super::support::{count, given, int_or};
use crate::script::{access, ops};
use crate::value::{Args, Class, List, Object, Operator, Outcome, Raised, Runtime, Value, exceptions};

pub static DEQUE: Class = Class::new("collections", "deque").constructed_by(|rt, args| {
    let ([], [items, most]) = args.bind("deque", [], ["iterable", "maxlen"])?;
    let most = given(most).map(|most| ops::to_int(rt, most)).transpose()?;
    if most.is_some_and(|most| most < 0) {
        return Err(Raised::value_error("maxlen must be non-negative"));
    }
    Deque::of(rt, items, most)
});

struct Deque {
    items: Rc<List>,
    most: Option<i64>,
}

impl Deque {
    fn of(rt: &mut Runtime, items: Option<&Value>, most: Option<i64>) -> Outcome {
        let items = items.map_or(Ok(Vec::new()), |items| ops::collect(rt, items))?;
        let deque = Self { items: Rc::default(), most };
        deque.add(rt, items, false)?;
        rt.object(deque)
    }

    fn list(&self) -> Value {
        Value::List(self.items.clone())
    }

    fn add(&self, rt: &mut Runtime, added: Vec<Value>, on_left: bool) -> Outcome {
        rt.allocate_items(added.len())?;
        let mut items = self.items.borrow_mut();
        let kept = self.most.map_or(usize::MAX, count);
        if on_left {
            items.splice(..0, added.into_iter().rev());
            items.truncate(kept);
        } else {
            items.extend(added);
            let excess = items.len().saturating_sub(kept);
            items.drain(..excess);
        }
        ops::scan(rt, if on_left || self.most.is_some() { items.len() } else { 0 }).map(|()| Value::None)
    }

    fn method(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        let length = self.items.borrow().len();
        match name {
            "append" | "appendleft" => self.add(rt, args.exactly::<1>(name)?.to_vec(), name == "appendleft"),
            "extend" | "extendleft" => {
                let added = ops::collect(rt, &args.exactly::<1>(name)?[0])?;
                self.add(rt, added, name == "extendleft")
            }
            "pop" | "popleft" if length == 0 => Err(Raised::new(&exceptions::INDEX_ERROR, "pop from an empty deque")),
            "pop" | "popleft" => {
                let [] = args.exactly(name)?;
                access::call_method(rt, &self.list(), "pop", Args::of(&[Value::Int(-i64::from(name == "pop"))]))
            }
            "insert" if self.most == Some(length as i64) => {
                Err(Raised::new(&exceptions::INDEX_ERROR, "deque already at its maximum size"))
            }
            "rotate" => {
                let by = int_or(rt, args.bind(name, [], ["n"])?.1[0], 1)?;
                self.items.borrow_mut().rotate_right(by.checked_rem_euclid(length as i64).unwrap_or(0) as usize);
                ops::scan(rt, length).map(|()| Value::None)
            }
            "copy" => Self::of(rt, Some(&self.list()), self.most),
            _ => access::call_method(rt, &self.list(), name, args),
        }
    }
}

impl Object for Deque {
    fn class(&self) -> &'static Class {
        &DEQUE
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        (name == "maxlen").then(|| Ok(self.most.into()))
    }

    fn methods(&self) -> &'static [&'static str] {
        &[
            "append",
            "appendleft",
            "clear",
            "copy",
            "count",
            "extend",
            "extendleft",
            "index",
            "insert",
            "pop",
            "popleft",
            "remove",
            "reverse",
            "rotate",
        ]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| self.method(rt, name, args))
    }

    fn item(&self, rt: &mut Runtime, index: &Value) -> Option<Outcome> {
        Some(ops::to_int(rt, index).and_then(|_| ops::item(rt, &self.list(), index)))
    }

    fn set_item(&self, rt: &mut Runtime, index: &Value, item: Option<Value>) -> Option<Outcome<()>> {
        Some(ops::to_int(rt, index).and_then(|_| ops::set_item(rt, &self.list(), index, item)))
    }

    fn length(&self, _: &mut Runtime) -> Option<Outcome<usize>> {
        Some(Ok(self.items.borrow().len()))
    }

    fn iterate(&self, _: &mut Runtime) -> Option<Outcome> {
        Some(Ok(self.list()))
    }

    fn operate(&self, rt: &mut Runtime, operator: Operator, other: &Value, _: bool) -> Option<Outcome> {
        let other = other.downcast::<Self>()?.list();
        Some(rt.nested(|rt| match ops::binary(rt, operator, &self.list(), &other)? {
            joined @ Value::List(_) => Self::of(rt, Some(&joined), self.most),
            verdict => Ok(verdict),
        }))
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let most = self.most.map(|most| format!(", maxlen={most}")).unwrap_or_default();
        Ok(format!("deque({}{most})", rt.nested(|rt| ops::repr(rt, &self.list()))?))
    }

    fn release(&self) {
        self.items.take();
    }
}
