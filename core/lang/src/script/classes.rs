//! The built-in classes, and what calling each one does.

use allot_base::prelude::*;

use super::{iterators, numbers, range};
use crate::script::methods::{self, Bytes, dict, set};
use crate::script::ops;
use crate::value::{Args, Class, DictKind, Object, Outcome, Raised, Runtime, Value};

const fn builtin(name: &'static str) -> Class {
    Class::new("builtins", name)
}

pub static OBJECT: Class =
    builtin("object").constructed_by(|rt, args| args.exactly::<0>("object").and_then(|_| rt.object(Sentinel)));
pub static TYPE: Class = builtin("type").constructed_by(|_, args| match args.positional {
    [value] => Ok(Value::Class(ops::class_of(value))),
    [_, _, _] => Err(Raised::unsupported("classes")),
    _ => Err(Raised::type_error("type() takes 1 or 3 arguments")),
});
pub static NONE: Class =
    builtin("NoneType").constructed_by(|_, args| args.exactly::<0>("NoneType").map(|_| Value::None));
pub static INT: Class = builtin("int").constructed_by(numbers::int);
pub static BOOL: Class = builtin("bool")
    .extending(&INT)
    .constructed_by(|rt, args| ops::is_set(rt, args.between::<1>("bool", 0)?[0]).map(Value::Bool));
pub static FLOAT: Class = builtin("float").constructed_by(numbers::float);
pub static COMPLEX: Class = builtin("complex");
pub static STR: Class = builtin("str").constructed_by(text);
pub static BYTES: Class = builtin("bytes").constructed_by(Bytes::construct);
pub static BYTE_ARRAY: Class = builtin("bytearray");
pub static LIST: Class =
    builtin("list").constructed_by(|rt, args| items(rt, "list", args).and_then(|items| rt.list(items)));
pub static TUPLE: Class =
    builtin("tuple").constructed_by(|rt, args| items(rt, "tuple", args).and_then(|items| rt.tuple(items)));
pub static DICT: Class = builtin("dict").constructed_by(|rt, args| dict::construct(rt, DictKind::Plain, args));
pub static SET: Class =
    builtin("set").constructed_by(|rt, args| set::construct(rt, args.between::<1>("set", 0)?[0], false));
pub static FROZEN_SET: Class =
    builtin("frozenset").constructed_by(|rt, args| set::construct(rt, args.between::<1>("frozenset", 0)?[0], true));
pub static RANGE: Class = builtin("range").constructed_by(range::construct);
pub static SLICE: Class = builtin("slice").constructed_by(|rt, args| {
    let [first, stop, step] = args.between("slice", 1)?.map(|value| Value::from(value.cloned()));
    if args.positional.len() == 1 { ops::slice(rt, stop, first, step) } else { ops::slice(rt, first, stop, step) }
});
pub static MAP: Class = builtin("map").constructed_by(iterators::map);
pub static FILTER: Class = builtin("filter").constructed_by(iterators::filter);
pub static ZIP: Class = builtin("zip").constructed_by(iterators::zip);
pub static ENUMERATE: Class = builtin("enumerate").constructed_by(iterators::enumerate);
pub static REVERSED: Class = builtin("reversed").constructed_by(iterators::reversed);

pub static DICT_KEYS: Class = builtin("dict_keys");
pub static DICT_VALUES: Class = builtin("dict_values");
pub static DICT_ITEMS: Class = builtin("dict_items");
pub static ITERATOR: Class = builtin("iterator");
pub static MODULE: Class = builtin("module");
pub static BUILTIN_FUNCTION: Class = builtin("builtin_function_or_method");
pub static METHOD_DESCRIPTOR: Class = builtin("method_descriptor");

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

/// Whether the class takes type parameters, as in `list[str]`.
pub fn is_generic(class: &'static Class) -> bool {
    class.module.starts_with("collections")
        || class.module == "typing"
        || [&LIST, &TUPLE, &DICT, &SET, &FROZEN_SET, &TYPE].iter().any(|generic| core::ptr::eq(*generic, class))
}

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
