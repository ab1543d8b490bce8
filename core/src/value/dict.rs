//! Dicts and sets, and the hashed keys that they hold.

use core::cell::RefCell;
use core::hash::{Hash, Hasher};

use super::name::hash_text;
use super::{Name, Value};
use crate::prelude::*;

pub type Entries = OrderedMap<Key, Value>;

#[derive(Default)]
pub struct Dict {
    pub entries: RefCell<Entries>,
    pub kind: DictKind,
}

#[derive(Clone, Default)]
pub enum DictKind {
    #[default]
    Plain,
    Ordered,
    Counter,
    /// A `defaultdict` and its factory.
    Default(Value),
}

impl Dict {
    pub fn get_str(&self, key: &str) -> Option<Value> {
        self.entries.borrow().get(&Key::text(key)).cloned()
    }
}

#[derive(Default)]
pub struct Set {
    pub members: RefCell<OrderedMap<Key, ()>>,
    pub frozen: bool,
}

/// A hashable value with its hash. `ops::key` makes one from any value.
#[derive(Clone)]
pub struct Key {
    hash: u64,
    value: Value,
}

impl Key {
    /// `hash` must agree for values that Python holds equal, and with [`Key::text`] and [`Key::int`].
    pub fn with_hash(value: Value, hash: u64) -> Self {
        Self { hash, value }
    }

    pub fn text(text: impl Into<Str>) -> Self {
        let text = text.into();
        Self { hash: hash_text(&text), value: Value::Str(text) }
    }

    pub fn int(number: i64) -> Self {
        Self { hash: number as u64, value: Value::Int(number) }
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn hash_code(&self) -> u64 {
        self.hash
    }

    pub fn as_name(&self) -> Option<Name> {
        if let Value::Str(text) = &self.value { Some(Name::with_hash(text.clone(), self.hash)) } else { None }
    }
}

impl From<&Name> for Key {
    fn from(name: &Name) -> Self {
        Self { hash: name.hash_code(), value: Value::Str(name.text().clone()) }
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && same_key(&self.value, &other.value)
    }
}

impl Eq for Key {}

/// Needs no budget: hashing has already walked both values within the limits.
fn same_key(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) => a == b,
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::None, Value::None) => true,
        (Value::Tuple(a), Value::Tuple(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_key(a, b)),
        (Value::Set(a), Value::Set(b)) => *a.members.borrow() == *b.members.borrow(),
        (Value::Function(a), Value::Function(b)) => core::ptr::eq(*a, *b),
        (Value::Class(a), Value::Class(b)) => core::ptr::eq(*a, *b),
        (Value::Module(a), Value::Module(b)) => core::ptr::eq(*a, *b),
        (Value::Exception(a), Value::Exception(b)) => Rc::ptr_eq(a, b),
        (Value::Object(a), Value::Object(b)) if Rc::ptr_eq(a, b) => true,
        (Value::Object(object), other) | (other, Value::Object(object)) => object.equals(other),
        _ => left.as_f64().is_some() && left.as_f64() == right.as_f64(),
    }
}
