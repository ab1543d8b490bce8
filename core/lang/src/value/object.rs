//! The trait for every value that is not a built-in scalar or container: entities, datasets, dates, functions,
//! iterators and the live host's handles.
//!
//! A method that answers `None` means "this object does not support that", and `ops` then raises Python's usual error.

use core::any::Any;
use core::cmp::Ordering;

use allot_base::prelude::*;

use super::{Args, Class, Name, Outcome, Raised, Runtime, Value};

/// Python's binary operators, comparisons included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    MatrixMultiply,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 19] =
            ["+", "-", "*", "/", "//", "%", "**", "@", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="];
        SYMBOLS[self as usize]
    }

    /// Whether a comparison holds for two values in that order; `None` for the other operators.
    pub fn holds_for(self, order: Ordering) -> Option<bool> {
        Some(match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
            _ => return None,
        })
    }
}

#[allow(unused_variables)]
pub trait Object: Any {
    fn class(&self) -> &'static Class;

    /// A data attribute. Methods are listed by [`Object::methods`] instead.
    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        None
    }

    fn set_attribute(&self, runtime: &mut Runtime, name: &str, value: Value) -> Option<Outcome<()>> {
        None
    }

    /// The data attributes, for `dir`, suggestions and completion.
    fn attributes(&self) -> &'static [&'static str] {
        &[]
    }

    /// The names that [`Object::call_method`] answers.
    fn methods(&self) -> &'static [&'static str] {
        &[]
    }

    /// Tried before [`Object::attribute`] for `object.name(...)`. `with` calls `__enter__` and `__exit__` this way.
    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        None
    }

    fn call(&self, runtime: &mut Runtime, args: Args) -> Option<Outcome> {
        None
    }

    fn is_callable(&self) -> bool {
        false
    }

    fn item(&self, runtime: &mut Runtime, key: &Value) -> Option<Outcome> {
        None
    }

    /// Sets an item, or deletes it when `value` is `None`.
    fn set_item(&self, runtime: &mut Runtime, key: &Value, value: Option<Value>) -> Option<Outcome<()>> {
        None
    }

    /// Without this, `in` walks the object.
    fn contains(&self, runtime: &mut Runtime, item: &Value) -> Option<Outcome<bool>> {
        None
    }

    fn length(&self, runtime: &mut Runtime) -> Option<Outcome<usize>> {
        None
    }

    /// Without this, an object is true unless its length is zero.
    fn truth(&self, runtime: &mut Runtime) -> Option<Outcome<bool>> {
        None
    }

    /// For an iterable that is not itself an iterator: a list, tuple or iterator to walk in its place.
    fn iterate(&self, runtime: &mut Runtime) -> Option<Outcome> {
        None
    }

    fn is_iterator(&self) -> bool {
        false
    }

    /// An iterator's next item.
    fn next(&self, runtime: &mut Runtime) -> Outcome<Option<Value>> {
        Err(Raised::type_error(format!("'{}' object is not an iterator", self.class().name)))
    }

    /// `self OP other`, or `other OP self` when `reflected`.
    fn operate(&self, runtime: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        None
    }

    /// `-`, `+`, `~` or `abs`.
    fn operate_unary(&self, runtime: &mut Runtime, symbol: &str) -> Option<Outcome> {
        None
    }

    /// Equality with a different object or value, where `operate` has no answer, and as a key.
    fn equals(&self, other: &Value) -> bool {
        false
    }

    /// Whether equal objects of this class are one and the same to `is`, as the members of an enum are.
    fn is_singleton(&self) -> bool {
        false
    }

    /// Must be given with [`Object::equals`]. Without it, an object is hashed by identity.
    fn hash_code(&self) -> Option<u64> {
        None
    }

    /// The bytes that [`Object::equals`] and [`Object::hash_code`] read, where rule code can make that many.
    fn size(&self) -> usize {
        0
    }

    /// The built-in value that this is a subclass instance of: an enum's int, a named tuple's tuple.
    fn as_builtin(&self) -> Option<Value> {
        None
    }

    fn repr(&self, runtime: &mut Runtime) -> Outcome<String> {
        Ok(format!("<{} object>", self.class().name))
    }

    fn text(&self, runtime: &mut Runtime) -> Outcome<String> {
        self.repr(runtime)
    }

    /// `format(self, spec)` with a spec that is not empty.
    fn format(&self, runtime: &mut Runtime, spec: &str) -> Option<Outcome<String>> {
        None
    }

    /// What `object.table.get(key)` finds, where that can be told without making the dict.
    fn peek(&self, table: &str, key: &Name) -> Option<Option<&Value>> {
        None
    }

    /// The handle of the host's own object that this one mirrors.
    fn host_twin(&self) -> Option<&dyn Any> {
        None
    }

    /// Called when the decision ends. An object that can be given values after it was made must drop them here,
    /// since they may lead back to it.
    fn release(&self) {}
}
