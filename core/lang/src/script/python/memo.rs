//! What a comprehension gave for the last few sets of values that it read. Some sites search all their destinations for
//! every job, with the same result each time.

use alloc::rc::Weak;
use core::cell::RefCell;

use allot_base::prelude::*;

use crate::script::ops;
use crate::value::{Cost, Object, Value};

/// The built-in functions and classes that change nothing, and that call nothing unless they are given a `key`.
pub(super) const PURE_BUILTINS: &[&str] = &[
    "abs",
    "all",
    "any",
    "bool",
    "enumerate",
    "float",
    "int",
    "isinstance",
    "len",
    "list",
    "max",
    "min",
    "range",
    "round",
    "set",
    "sorted",
    "str",
    "sum",
    "tuple",
    "zip",
];

/// These bound the memory of one memo.
const MOST_RESULTS: usize = 4;
const MOST_ITEMS: usize = 64;
const LONGEST_TEXT: usize = 128;

#[derive(Default)]
pub(super) struct Memo {
    /// The slots of the variables that it reads. `None` if it may depend on more, so that nothing is kept.
    pub slots: Option<Vec<u32>>,
    results: RefCell<Vec<Kept>>,
}

/// A value that means the same in every decision.
#[derive(Clone)]
pub(super) enum Input {
    Plain(Value),
    Loaded(Weak<dyn Object>),
}

struct Kept {
    inputs: Vec<Input>,
    /// A number, text, or a list's items as a tuple.
    result: Value,
    cost: Cost,
}

fn is_plain(value: &Value) -> bool {
    value.is_scalar() || value.as_str().is_some_and(|text| text.len() <= LONGEST_TEXT)
}

impl Input {
    pub fn of(value: &Value) -> Option<Self> {
        let is_steady = match value {
            Value::Object(object) => return object.is_as_loaded().then(|| Self::Loaded(Rc::downgrade(object))),
            Value::Function(function) => is_pure(function.name, value),
            Value::Class(class) => is_pure(class.name, value),
            _ => is_plain(value),
        };
        is_steady.then(|| Self::Plain(value.clone()))
    }

    fn is(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Plain(own), _) => ops::identical(own, value),
            (Self::Loaded(own), Value::Object(object)) => {
                core::ptr::addr_eq(own.as_ptr(), Rc::as_ptr(object)) && object.is_as_loaded()
            }
            (Self::Loaded(_), _) => false,
        }
    }
}

fn is_pure(name: &str, value: &Value) -> bool {
    PURE_BUILTINS.contains(&name) && crate::script::builtins::lookup(name).is_some_and(|it| ops::identical(&it, value))
}

impl Memo {
    /// The result for the values that `read` finds in its slots, and what working it out was charged.
    pub fn recall<'a>(&self, read: impl Fn(u32) -> Option<&'a Value>) -> Option<(Value, Cost)> {
        let (slots, results) = (self.slots.as_ref()?, self.results.borrow());
        let holds = |(input, slot): (&Input, &u32)| read(*slot).is_some_and(|value| input.is(value));
        let kept = results.iter().find(|kept| kept.inputs.iter().zip(slots).all(holds))?;
        Some((kept.result.clone(), kept.cost))
    }

    pub fn remember(&self, inputs: Vec<Input>, result: &Value, cost: Cost) {
        let result = match result {
            Value::List(items) => match &items.borrow()[..] {
                items if items.len() <= MOST_ITEMS && items.iter().all(is_plain) => Value::Tuple(items.into()),
                _ => return,
            },
            _ if is_plain(result) => result.clone(),
            _ => return,
        };
        let mut results = self.results.borrow_mut();
        results.truncate(MOST_RESULTS - 1);
        results.insert(0, Kept { inputs, result, cost });
    }
}
