//! The built-in classes.

use super::range;
use crate::value::Class;

const fn builtin(name: &'static str) -> Class {
    Class::new("builtins", name)
}

pub static OBJECT: Class = builtin("object");
pub static TYPE: Class = builtin("type");
pub static NONE: Class = builtin("NoneType");
pub static INT: Class = builtin("int");
pub static BOOL: Class = builtin("bool").extending(&INT);
pub static FLOAT: Class = builtin("float");
pub static STR: Class = builtin("str");
pub static BYTES: Class = builtin("bytes");
pub static LIST: Class = builtin("list");
pub static TUPLE: Class = builtin("tuple");
pub static DICT: Class = builtin("dict");
pub static SET: Class = builtin("set");
pub static FROZEN_SET: Class = builtin("frozenset");
pub static RANGE: Class = builtin("range").constructed_by(range::construct);
pub static SLICE: Class = builtin("slice");
pub static DICT_KEYS: Class = builtin("dict_keys");
pub static ITERATOR: Class = builtin("iterator");
pub static MODULE: Class = builtin("module");
pub static BUILTIN_FUNCTION: Class = builtin("builtin_function_or_method");

pub static ORDERED_DICT: Class = Class::new("collections", "OrderedDict").extending(&DICT);
pub static COUNTER: Class = Class::new("collections", "Counter").extending(&DICT);
pub static DEFAULT_DICT: Class = Class::new("collections", "defaultdict").extending(&DICT);

/// Whether the class takes type parameters, as in `list[str]`.
pub fn is_generic(class: &'static Class) -> bool {
    class.module.starts_with("collections")
        || class.module == "typing"
        || [&LIST, &TUPLE, &DICT, &SET, &FROZEN_SET, &TYPE].iter().any(|generic| core::ptr::eq(*generic, class))
}
