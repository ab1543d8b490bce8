//! The built-in classes, and what calling each one does.

use allot_base::prelude::*;

use super::methods::to_number;
use super::ops::sets;
use crate::script::methods::{self, Bytes, dict};
use crate::script::ops;
use crate::value::{Args, Class, DictKind, Object, Outcome, Raised, Runtime, Value, exceptions};

pub use super::methods::bytes::BYTES;
pub use super::methods::iterators::{ENUMERATE, FILTER, MAP, REVERSED, ZIP};
pub use super::methods::range::RANGE;
pub use super::methods::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES};
pub use super::ops::{ITERATOR, NONE, SLICE, is_generic};

pub static OBJECT: Class =
    Class::builtin("object").constructed_by(|rt, args| args.exactly::<0>("object").and_then(|_| rt.object(Sentinel)));
pub static TYPE: Class = Class::builtin("type").constructed_by(|_, args| match args.positional {
    [value] => Ok(Value::Class(class_of(value))),
    [_, _, _] => Err(Raised::unsupported("classes")),
    _ => Err(Raised::type_error("type() takes 1 or 3 arguments")),
});
pub static INT: Class = Class::builtin("int").constructed_by(to_number::int);
pub static BOOL: Class = Class::builtin("bool")
    .extending(&INT)
    .constructed_by(|rt, args| ops::is_set(rt, args.between::<1>("bool", 0)?[0]).map(Value::Bool));
pub static FLOAT: Class = Class::builtin("float").constructed_by(to_number::float);
pub static COMPLEX: Class = Class::builtin("complex");
pub static STR: Class = Class::builtin("str").constructed_by(text);
pub static BYTE_ARRAY: Class = Class::builtin("bytearray");
pub static LIST: Class =
    Class::builtin("list").constructed_by(|rt, args| items(rt, "list", args).and_then(|items| rt.list(items)));
pub static TUPLE: Class =
    Class::builtin("tuple").constructed_by(|rt, args| items(rt, "tuple", args).and_then(|items| rt.tuple(items)));
pub static DICT: Class = Class::builtin("dict").constructed_by(|rt, args| dict::construct(rt, DictKind::Plain, args));
pub static SET: Class =
    Class::builtin("set").constructed_by(|rt, args| sets::construct(rt, args.between::<1>("set", 0)?[0], false));
pub static FROZEN_SET: Class = Class::builtin("frozenset")
    .constructed_by(|rt, args| sets::construct(rt, args.between::<1>("frozenset", 0)?[0], true));
pub static MODULE: Class = Class::builtin("module");
pub static BUILTIN_FUNCTION: Class = Class::builtin("builtin_function_or_method");
pub static METHOD_DESCRIPTOR: Class = Class::builtin("method_descriptor");

pub static ORDERED_DICT: Class = Class::new("collections", "OrderedDict")
    .extending(&DICT)
    .constructed_by(|rt, args| dict::construct(rt, DictKind::Ordered, args));
pub static COUNTER: Class = Class::new("collections", "Counter")
    .extending(&DICT)
    .constructed_by(|rt, args| dict::construct(rt, DictKind::Counter, args));
pub static DEFAULT_DICT: Class =
    Class::new("collections", "defaultdict").extending(&DICT).constructed_by(|rt, args| {
        let (factory, positional) = args.positional.split_first().unwrap_or((&Value::None, &[]));
        if !factory.is_none() && !ops::is_callable(factory) {
            return Err(Raised::type_error("first argument must be callable or None"));
        }
        dict::construct(rt, DictKind::Default(factory.clone()), Args { positional, ..args })
    });

/// The classes that have a name without an import.
#[rustfmt::skip]
pub(super) static NAMED: &[&Class] = &[
    &INT, &STR, &FLOAT, &BOOL, &LIST, &DICT, &SET, &TUPLE, &FROZEN_SET, &RANGE, &TYPE, &MAP, &FILTER, &ZIP, &ENUMERATE,
    &REVERSED, &BYTES, &SLICE, &OBJECT, &COMPLEX, &BYTE_ARRAY,
];

fn items(rt: &mut Runtime, name: &str, args: Args) -> Outcome<Vec<Value>> {
    args.between::<1>(name, 0)?[0].map_or(Ok(Vec::new()), |items| ops::collect(rt, items))
}

fn text(rt: &mut Runtime, args: Args) -> Outcome {
    match args.bind("str", [], ["object", "encoding", "errors"])?.1 {
        [None, ..] => Ok("".into()),
        [Some(value), None, None] => ops::text(rt, value).map(Value::Str),
        [Some(value), encoding, errors] => match value.downcast() {
            Some(Bytes(content)) => methods::decode(rt, content, encoding, errors),
            None => {
                let kind = ops::type_name(value);
                Err(Raised::type_error(format!("decoding to str: need a bytes-like object, {kind} found")))
            }
        },
    }
}

/// What `object()` gives: something that is equal only to itself.
struct Sentinel;

impl Object for Sentinel {
    fn class(&self) -> &'static Class {
        &OBJECT
    }
}

pub fn class_of(value: &Value) -> &'static Class {
    match value {
        Value::None => &NONE,
        Value::Bool(_) => &BOOL,
        Value::Int(_) => &INT,
        Value::Float(_) => &FLOAT,
        Value::Str(_) => &STR,
        Value::List(_) => &LIST,
        Value::Tuple(_) => &TUPLE,
        Value::Dict(dict) => match dict.kind {
            DictKind::Plain => &DICT,
            DictKind::Ordered => &ORDERED_DICT,
            DictKind::Counter => &COUNTER,
            DictKind::Default(_) => &DEFAULT_DICT,
        },
        Value::Set(set) if set.frozen => &FROZEN_SET,
        Value::Set(_) => &SET,
        Value::Function(_) => &BUILTIN_FUNCTION,
        Value::Class(_) => &TYPE,
        Value::Module(_) => &MODULE,
        Value::Exception(exception) => exception.class,
        Value::Object(object) => object.class(),
    }
}

pub(super) fn all_classes() -> impl Iterator<Item = &'static Class> {
    NAMED.iter().chain(exceptions::BUILTIN).copied().chain([&exceptions::BASE_EXCEPTION])
}

pub(super) const OS_ERROR_ALIASES: [&str; 2] = ["IOError", "EnvironmentError"];

pub(super) fn class_named(name: &str) -> Option<&'static Class> {
    all_classes().find(|class| class.name == name).or(OS_ERROR_ALIASES.contains(&name).then_some(&exceptions::OS_ERROR))
}
