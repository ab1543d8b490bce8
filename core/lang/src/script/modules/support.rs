//! What the modules share: lazy iterators, native closures, and placeholders for members that are left out.

use core::cell::Cell;

use allot_base::prelude::*;

use crate::script::ops;
use crate::value::{Args, Class, Object, Operator, Outcome, Raised, Runtime, Value};

/// `functions!["name" => call, ...]`: a module's table of functions.
macro_rules! functions {
    ($($name:literal => $call:expr),* $(,)?) => { &[$($crate::value::Function { name: $name, call: $call }),*] };
}
pub(crate) use functions;

/// An optional argument, where `None` means the same as leaving it out.
pub fn given(argument: Option<&Value>) -> Option<&Value> {
    argument.filter(|value| !value.is_none())
}

pub fn int_or(rt: &mut Runtime, argument: Option<&Value>, default: i64) -> Outcome<i64> {
    argument.map_or(Ok(default), |value| ops::to_int(rt, value))
}

pub fn flag_or(rt: &mut Runtime, argument: Option<&Value>, default: bool) -> Outcome<bool> {
    argument.map_or(Ok(default), |value| ops::truth(rt, value))
}

/// A count, equal on every target. Negative is none, and the most is beyond any budget.
pub fn count(number: i64) -> usize {
    number.clamp(0, i32::MAX.into()) as usize
}

pub fn text_argument<'a>(function: &str, value: &'a Value) -> Outcome<&'a Str> {
    match value {
        Value::Str(text) => Ok(text),
        _ => Err(Raised::type_error(format!("{function}() argument must be str, not {}", ops::type_name(value)))),
    }
}

pub fn call(rt: &mut Runtime, function: &Value, arguments: &[Value]) -> Outcome {
    ops::call(rt, function, Args::of(arguments))
}

type Advance = Box<dyn FnMut(&mut Runtime) -> Outcome<Option<Value>>>;

struct Lazy {
    class: &'static Class,
    /// Taken out while it runs, and for good once it has ended.
    advance: Cell<Option<Advance>>,
}

pub fn lazy(
    rt: &mut Runtime,
    class: &'static Class,
    advance: impl FnMut(&mut Runtime) -> Outcome<Option<Value>> + 'static,
) -> Outcome {
    rt.object(Lazy { class, advance: Cell::new(Some(Box::new(advance))) })
}

impl Object for Lazy {
    fn class(&self) -> &'static Class {
        self.class
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn next(&self, rt: &mut Runtime) -> Outcome<Option<Value>> {
        let Some(mut advance) = self.advance.take() else { return Ok(None) };
        let item = rt.nested(&mut advance);
        if !matches!(item, Ok(None)) {
            self.advance.set(Some(advance));
        }
        item
    }

    fn release(&self) {
        self.advance.take();
    }
}

type Body = Box<dyn Fn(&mut Runtime, Args) -> Outcome>;

struct Closure {
    class: &'static Class,
    body: Body,
}

pub fn closure(
    rt: &mut Runtime,
    class: &'static Class,
    body: impl Fn(&mut Runtime, Args) -> Outcome + 'static,
) -> Outcome {
    rt.object(Closure { class, body: Box::new(body) })
}

impl Object for Closure {
    fn class(&self) -> &'static Class {
        self.class
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, rt: &mut Runtime, args: Args) -> Option<Outcome> {
        Some(rt.nested(|rt| (self.body)(rt, args)))
    }
}

/// If `name` is one of the space-separated `real` members of `owner`: a value that names it when it is used.
pub fn left_out(rt: &mut Runtime, owner: &str, real: &str, name: &str) -> Option<Value> {
    is_among(real, name).then(|| rt.object(LeftOut(format!("`{owner}.{name}`"))).ok())?
}

/// The same for an object's attribute.
pub fn left_out_attribute(owner: &str, real: &str, name: &str) -> Option<Outcome> {
    is_among(real, name).then(|| Err(Raised::unsupported(&format!("`{owner}.{name}`"))))
}

pub fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

struct LeftOut(String);

impl LeftOut {
    fn refuse<T>(&self) -> Option<Outcome<T>> {
        Some(Err(Raised::unsupported(&self.0)))
    }
}

impl Object for LeftOut {
    fn class(&self) -> &'static Class {
        static CLASS: Class = Class::new("allot", "unsupported");
        &CLASS
    }

    fn attribute(&self, _: &mut Runtime, _: &str) -> Option<Outcome> {
        self.refuse()
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, _: &mut Runtime, _: Args) -> Option<Outcome> {
        self.refuse()
    }

    fn item(&self, _: &mut Runtime, _: &Value) -> Option<Outcome> {
        self.refuse()
    }

    fn operate(&self, _: &mut Runtime, _: Operator, _: &Value, _: bool) -> Option<Outcome> {
        self.refuse()
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Err(Raised::unsupported(&self.0))
    }
}
