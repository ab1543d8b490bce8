//! Dicts and sets, and the hashed keys that they hold.

use core::hash::{Hash, Hasher};

use allot_base::prelude::*;

use super::name::{Name, hash_text};
use super::types::{Dict, Key, Outcome, Runtime, Value};

impl Dict {
    pub fn get_str(&self, key: &str) -> Option<Value> {
        let entries = self.entries.borrow();
        if entries.is_empty() { None } else { entries.get(&TextKey(key, hash_text(key))).cloned() }
    }

    /// A copy of one entry, for walks that must not keep the dict borrowed.
    #[inline]
    pub fn entry_at(&self, index: usize) -> Option<(Key, Value)> {
        self.entries.borrow().get_index(index).map(|(key, value)| (key.clone(), value.clone()))
    }

    /// Sets an entry, and charges for it when it is new.
    pub fn insert(&self, runtime: &mut Runtime, key: Key, value: Value) -> Outcome<()> {
        let is_new = self.entries.borrow_mut().insert(key, value).is_none();
        runtime.allocate_items(if is_new { 3 } else { 0 })
    }

    /// Removes an entry, and charges for moving the later ones up.
    pub fn remove(&self, runtime: &mut Runtime, key: &Key) -> Outcome<Option<Value>> {
        let mut entries = self.entries.borrow_mut();
        let Some((index, _, value)) = entries.shift_remove_full(key) else { return Ok(None) };
        runtime.step((entries.len() - index) / 8).map(|()| Some(value))
    }
}

impl Key {
    /// `hash` must agree for values that Python holds equal, and with [`Key::text`] and [`Key::int`].
    pub fn with_hash(value: Value, hash: u64) -> Self {
        Self { hash, steps: 0, value }
    }

    pub fn text(text: impl Into<Str>) -> Self {
        let text = text.into();
        Self { hash: hash_text(&text), steps: 0, value: Value::Str(text) }
    }

    pub fn int(number: i64) -> Self {
        Self { hash: number as u64, steps: 0, value: Value::Int(number) }
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn into_value(self) -> Value {
        self.value
    }

    pub fn weighing(self, steps: u64) -> Self {
        Self { steps: u32::try_from(steps).unwrap_or(u32::MAX), ..self }
    }

    /// The steps to charge for looking up a key that was hashed earlier.
    pub fn weight(&self) -> usize {
        (self.steps as usize).saturating_add(1 + self.value.as_str().map_or(0, |text| text.len() / 256))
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
        Self { hash: name.hash_code(), steps: 0, value: Value::Str(name.text().clone()) }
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

/// Text and its hash, to look up without making a [`Key`].
struct TextKey<'a>(&'a str, u64);

impl Hash for TextKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.1);
    }
}

impl indexmap::Equivalent<Key> for TextKey<'_> {
    fn equivalent(&self, key: &Key) -> bool {
        self.1 == key.hash
            && match &key.value {
                Value::Str(text) => text == self.0,
                other => same_key(other, &self.0.into()),
            }
    }
}

/// Needs no budget: hashing has already walked both values within the limits.
fn same_key(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) => a == b,
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::None, Value::None) => true,
        (Value::Float(a), Value::Float(b)) => a == b || a.to_bits() == b.to_bits(),
        (Value::Tuple(a), Value::Tuple(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_key(a, b)),
        (Value::Set(a), Value::Set(b)) => *a.members.borrow() == *b.members.borrow(),
        (Value::Function(a), Value::Function(b)) => core::ptr::eq(*a, *b),
        (Value::Class(a), Value::Class(b)) => core::ptr::eq(*a, *b),
        (Value::Module(a), Value::Module(b)) => core::ptr::eq(*a, *b),
        (Value::Exception(a), Value::Exception(b)) => Rc::ptr_eq(a, b),
        (Value::Object(a), Value::Object(b)) if Rc::ptr_eq(a, b) => true,
        (Value::Object(object), other) | (other, Value::Object(object)) => {
            object.equals(other) || object.as_builtin().is_some_and(|builtin| same_key(&builtin, other))
        }
        _ => left.as_f64().is_some() && left.as_f64() == right.as_f64(),
    }
}
