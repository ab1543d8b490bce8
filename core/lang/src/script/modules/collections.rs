//! `collections`: named tuples, and the classes that are built elsewhere.

use allot_base::limits::NAME_BYTES;
use allot_base::prelude::*;

use super::deque::DEQUE;
use super::support::{functions, given, left_out};
use crate::script::classes::{COUNTER, DEFAULT_DICT, ORDERED_DICT, TUPLE, TYPE};
use crate::script::{access, ops};
use crate::value::{Args, Class, Key, Module, Object, Outcome, Raised, Runtime, Value};

pub static MODULE: Module = Module {
    name: "collections",
    functions: functions!["namedtuple" => define],
    classes: &[&COUNTER, &DEFAULT_DICT, &DEQUE, &ORDERED_DICT],
    other: |rt, name| left_out(rt, "collections", "ChainMap UserDict UserList UserString abc", name),
};

static NAMED_TUPLE: Class = Class::new("collections", "namedtuple").extending(&TUPLE);

/// What `namedtuple` gives: it stands in for a class.
#[derive(Clone)]
struct Shape {
    name: Str,
    fields: Rc<[Str]>,
    /// For the last fields.
    defaults: Rc<[Value]>,
}

struct NamedTuple {
    shape: Shape,
    items: Value,
}

/// A named tuple of integers, with space-separated field names.
pub fn named_tuple(rt: &mut Runtime, name: &str, fields: &str, numbers: &[i64]) -> Outcome {
    let shape =
        Shape { name: name.into(), fields: fields.split(' ').map(Str::from).collect(), defaults: Rc::default() };
    shape.instance(rt, numbers.iter().copied().map(Value::Int).collect())
}

fn define(rt: &mut Runtime, args: Args) -> Outcome {
    let ([name, fields], [defaults, _]) =
        args.bind("namedtuple", ["typename", "field_names"], ["defaults", "module"])?;
    let fields = match fields {
        Value::Str(names) => {
            rt.allocate_items(names.len())?;
            names.replace(',', " ").split_whitespace().map(Str::from).collect()
        }
        _ => ops::collect(rt, fields)?.iter().map(|field| ops::text(rt, field)).collect::<Outcome<Rc<[Str]>>>()?,
    };
    rt.step(fields.len().saturating_mul(fields.len()))?;
    let name = ops::text(rt, name)?;
    if fields.iter().chain([&name]).any(|name| name.len() > NAME_BYTES) {
        return Err(Raised::limit(format!("a name in this named tuple is longer than {NAME_BYTES} bytes")));
    }
    for (index, field) in fields.iter().enumerate() {
        let is_name = field.starts_with(char::is_alphabetic) && field.chars().all(|c| c == '_' || c.is_alphanumeric());
        if !is_name || fields[..index].contains(field) {
            return Err(Raised::value_error(format!("Field names must be distinct, valid identifiers: '{field}'")));
        }
    }
    let defaults = given(defaults).map_or(Ok(Vec::new()), |defaults| ops::collect(rt, defaults))?;
    if defaults.len() > fields.len() {
        return Err(Raised::type_error("Got more default values than field names"));
    }
    rt.object(Shape { name, fields, defaults: defaults.into() })
}

impl Shape {
    fn instance(&self, rt: &mut Runtime, items: Vec<Value>) -> Outcome {
        let items = rt.tuple(items)?;
        rt.object(NamedTuple { shape: self.clone(), items })
    }

    /// `fallbacks` stand for the last fields where `args` leave them out.
    fn build(&self, rt: &mut Runtime, args: Args, fallbacks: &[Value]) -> Outcome {
        rt.step(self.fields.len())?;
        let mismatch = || Raised::type_error(format!("{}() takes the arguments {}", self.name, self.fields.join(", ")));
        let by_name = self.fields.get(args.positional.len()..).ok_or_else(mismatch)?;
        rt.step(by_name.len().saturating_mul(args.keywords.len()))?;
        if args.keywords.iter().any(|(name, _)| !by_name.contains(name)) {
            return Err(mismatch());
        }
        let fallback = |index: usize| fallbacks.get(fallbacks.len().checked_sub(by_name.len() - index)?);
        let rest = by_name.iter().enumerate().map(|(index, name)| args.keyword(name).or(fallback(index)));
        let items = args.positional.iter().map(Some).chain(rest).map(Option::<&Value>::cloned).collect::<Option<_>>();
        self.instance(rt, items.ok_or_else(mismatch)?)
    }
}

impl Object for Shape {
    fn class(&self) -> &'static Class {
        &TYPE
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        match name {
            "__name__" => Some(Ok(self.name.clone().into())),
            "_fields" => Some(rt.tuple(self.fields.iter().cloned().map(Value::Str).collect::<Vec<_>>())),
            _ => None,
        }
    }

    fn methods(&self) -> &'static [&'static str] {
        &["_make"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        (name == "_make").then(|| {
            let items = ops::collect(rt, &args.exactly::<1>(name)?[0])?;
            self.build(rt, Args::of(&items), &[])
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, rt: &mut Runtime, args: Args) -> Option<Outcome> {
        Some(self.build(rt, args, &self.defaults))
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<class '{}'>", self.name))
    }
}

impl NamedTuple {
    fn items(&self) -> &[Value] {
        if let Value::Tuple(items) = &self.items { items } else { &[] }
    }

    fn named(&self) -> impl Iterator<Item = (&Str, &Value)> {
        self.shape.fields.iter().zip(self.items())
    }
}

impl Object for NamedTuple {
    fn class(&self) -> &'static Class {
        &NAMED_TUPLE
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        if let Err(limit) = ops::search(rt, name, self.shape.fields.len()) {
            return Some(Err(limit));
        }
        let field = self.named().find(|(field, _)| *field == name);
        field.map(|(_, item)| Ok(item.clone())).or_else(|| self.shape.attribute(rt, name))
    }

    fn methods(&self) -> &'static [&'static str] {
        &["_asdict", "_replace"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        Some(match name {
            "_asdict" => rt.dict(self.named().map(|(field, item)| (Key::text(field.clone()), item.clone())).collect()),
            "_replace" => self.shape.build(rt, args, self.items()),
            "count" | "index" => access::call_method(rt, &self.items, name, args),
            _ => return None,
        })
    }

    fn as_builtin(&self) -> Option<Value> {
        Some(self.items.clone())
    }

    fn repr(&self, rt: &mut Runtime) -> Outcome<String> {
        let parts = self.named().map(|(field, item)| Ok(format!("{field}={}", rt.nested(|rt| ops::repr(rt, item))?)));
        Ok(format!("{}({})", self.shape.name, parts.collect::<Outcome<Vec<_>>>()?.join(", ")))
    }
}
