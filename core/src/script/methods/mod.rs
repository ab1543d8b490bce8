//! The methods and attributes of the built-in types.

use super::builtins::classes;
use super::ops::Part;
use crate::prelude::*;
use crate::value::{Args, Class, Dict, Exception, Object, Operator, Outcome, Runtime, Value};

pub struct Bytes(pub Vec<u8>);

impl Object for Bytes {
    fn class(&self) -> &'static Class {
        &classes::BYTES
    }
}

pub struct View {
    pub dict: Rc<Dict>,
    pub part: Part,
}

impl Object for View {
    fn class(&self) -> &'static Class {
        &classes::DICT_KEYS
    }
}

pub fn names(_: &'static Class) -> &'static [&'static str] {
    &[]
}

pub fn attribute(_: &mut Runtime, _: &Value, _: &str) -> Option<Outcome> {
    None
}

pub fn call(rt: &mut Runtime, receiver: &Value, name: &str, args: Args) -> Option<Outcome> {
    if let Value::Object(object) = receiver { object.call_method(rt, name, args) } else { None }
}

pub fn operate(_: &mut Runtime, _: Operator, _: &Value, _: &Value) -> Option<Outcome> {
    None
}

pub fn operate_in_place(_: &mut Runtime, _: Operator, _: &Value, _: &Value) -> Option<Outcome<()>> {
    None
}

pub fn new_exception(rt: &mut Runtime, class: &'static Class, args: Args) -> Outcome {
    rt.exception(Rc::new(Exception { class, args: args.positional.to_vec(), host_classes: Vec::new() }))
}
