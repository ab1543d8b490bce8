//! Walking over anything iterable.

use core::cell::RefCell;

use allot_base::prelude::*;

use super::basic::type_name;
use super::set_order::set_members;
use crate::value::exceptions::RUNTIME_ERROR;
use crate::value::{Class, Dict, Key, List, Object, Outcome, Raised, Runtime, Set, Value};

/// A place in an iterable. Making one allocates nothing, except for a set.
pub struct Cursor {
    source: Source,
    index: usize,
}

/// Which part of a dict's entries is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Keys,
    Values,
    Items,
}

enum Source {
    Done,
    List(Rc<List>),
    Tuple(Rc<[Value]>),
    Text(Str),
    Dict { dict: Rc<Dict>, part: Part, size: usize },
    Set { set: Rc<Set>, members: Vec<Value> },
    Range { next: i64, step: i64, left: u64 },
    Iterator(Rc<dyn Object>),
}

impl Cursor {
    pub fn next(&mut self, rt: &mut Runtime) -> Outcome<Option<Value>> {
        rt.step(1)?;
        let index = self.index;
        self.index = index.saturating_add(1);
        let item = match &self.source {
            Source::List(items) => items.borrow().get(index).map(Value::clone_inline),
            Source::Tuple(items) => items.get(index).map(Value::clone_inline),
            Source::Iterator(object) => return rt.nested(|rt| object.next(rt)),
            _ => return self.next_of_other(rt, index),
        };
        if item.is_none() {
            // A list that grows later has still ended.
            self.index = usize::MAX;
        }
        Ok(item)
    }

    #[inline(never)]
    fn next_of_other(&mut self, rt: &mut Runtime, index: usize) -> Outcome<Option<Value>> {
        let item = match &mut self.source {
            Source::Text(text) => text.get(index..).and_then(|rest| rest.chars().next()).map(|character| {
                self.index = index + character.len_utf8();
                Value::from(&*character.encode_utf8(&mut [0; 4]))
            }),
            Source::Dict { dict, size, .. } if dict.entries.borrow().len() != *size => {
                return Err(Raised::new(&RUNTIME_ERROR, "dictionary changed size during iteration"));
            }
            Source::Dict { dict, part: Part::Values, .. } => {
                dict.entries.borrow().get_index(index).map(|it| it.1.clone())
            }
            Source::Dict { dict, part, .. } => match (dict.entry_at(index), part) {
                (None, _) => None,
                (Some((key, value)), Part::Items) => Some(rt.tuple([key.into_value(), value])?),
                (Some((key, _)), _) => Some(key.into_value()),
            },
            Source::Set { set, members } if set.members.borrow().len() != members.len() => {
                return Err(Raised::new(&RUNTIME_ERROR, "Set changed size during iteration"));
            }
            Source::Set { members, .. } => members.get(index).cloned(),
            Source::Range { left: 0, .. } => None,
            Source::Range { next, step, left } => {
                *left -= 1;
                Some(Value::Int(core::mem::replace(next, next.wrapping_add(*step))))
            }
            _ => None,
        };
        if item.is_none() {
            self.source = Source::Done;
        }
        Ok(item)
    }
}

#[inline]
pub fn iterate(rt: &mut Runtime, value: &Value) -> Outcome<Cursor> {
    if let Value::List(items) = value {
        return Ok(Cursor { source: Source::List(items.clone()), index: 0 });
    }
    try_iterate(rt, value)?.ok_or_else(|| Raised::type_error(format!("'{}' object is not iterable", type_name(value))))
}

pub(super) fn try_iterate(rt: &mut Runtime, value: &Value) -> Outcome<Option<Cursor>> {
    let entries = |dict: &Rc<Dict>, part| Source::Dict { dict: dict.clone(), part, size: dict.entries.borrow().len() };
    let source = match value {
        Value::List(items) => Source::List(items.clone()),
        Value::Tuple(items) => Source::Tuple(items.clone()),
        Value::Str(text) => Source::Text(text.clone()),
        Value::Dict(dict) => entries(dict, Part::Keys),
        Value::Set(set) => Source::Set { set: set.clone(), members: set_members(rt, set)? },
        Value::Object(object) if object.is_iterator() => Source::Iterator(object.clone()),
        _ if let Some(view) = value.downcast::<View>() => entries(&view.dict, view.part),
        _ if let Some(range) = value.downcast::<Range>() => {
            Source::Range { next: range.start, step: range.step, left: range.count() }
        }
        Value::Object(object) => {
            let Some(substitute) = object.iterate(rt).or_else(|| object.as_builtin().map(Ok)) else { return Ok(None) };
            return rt.nested(|rt| try_iterate(rt, &substitute?));
        }
        _ => return Ok(None),
    };
    Ok(Some(Cursor { source, index: 0 }))
}

/// Every item of an iterable.
pub fn collect(rt: &mut Runtime, value: &Value) -> Outcome<Vec<Value>> {
    let copy = |rt: &mut Runtime, items: &[Value]| {
        rt.step(items.len() / 4)?;
        rt.allocate_items(items.len()).map(|()| items.to_vec())
    };
    match value {
        Value::List(items) => copy(rt, &items.borrow()),
        Value::Tuple(items) => copy(rt, items),
        _ => {
            let (mut cursor, mut items) = (iterate(rt, value)?, Vec::new());
            while let Some(item) = cursor.next(rt)? {
                rt.allocate_items(1)?;
                items.push(item);
            }
            Ok(items)
        }
    }
}

/// `iter(value)`.
pub fn iter(rt: &mut Runtime, value: &Value) -> Outcome {
    match iterate(rt, value)? {
        Cursor { source: Source::Iterator(object), .. } => Ok(Value::Object(object)),
        cursor => rt.object(Walker(RefCell::new(cursor))),
    }
}

/// An iterator over items that are already known.
pub fn iterator(rt: &mut Runtime, items: Vec<Value>) -> Outcome {
    let items = rt.list(items)?;
    iter(rt, &items)
}

/// `next(iterator)`, with `None` at its end.
pub fn advance(rt: &mut Runtime, iterator: &Value) -> Outcome<Option<Value>> {
    match iterator {
        Value::Object(object) => rt.nested(|rt| object.next(rt)),
        _ => Err(Raised::type_error(format!("'{}' object is not an iterator", type_name(iterator)))),
    }
}

/// A cursor as a value. Its source is never another iterator, so no other code runs while it is borrowed.
struct Walker(RefCell<Cursor>);

impl Object for Walker {
    fn class(&self) -> &'static Class {
        &ITERATOR
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn next(&self, rt: &mut Runtime) -> Outcome<Option<Value>> {
        self.0.borrow_mut().next(rt)
    }
}

pub static ITERATOR: Class = Class::builtin("iterator");

#[derive(Clone, Copy)]
pub struct Range {
    pub start: i64,
    pub stop: i64,
    /// Never zero.
    pub step: i64,
}

impl Range {
    pub fn count(&self) -> u64 {
        let is_empty = if self.step > 0 { self.start >= self.stop } else { self.start <= self.stop };
        if is_empty { 0 } else { self.start.abs_diff(self.stop).div_ceil(self.step.unsigned_abs()) }
    }

    /// For the positions of a slice, which are never negative.
    pub fn indices(self) -> impl Iterator<Item = usize> {
        (0..self.count()).map(move |index| (self.start + index as i64 * self.step) as usize)
    }

    pub fn includes(&self, number: i64) -> bool {
        let within = if self.step > 0 {
            (self.start..self.stop).contains(&number)
        } else {
            self.stop < number && number <= self.start
        };
        within && number.abs_diff(self.start).is_multiple_of(self.step.unsigned_abs())
    }
}

#[derive(Clone)]
pub struct View {
    pub dict: Rc<Dict>,
    pub part: Part,
}

pub(crate) fn entries_of(rt: &mut Runtime, dict: &Dict) -> Outcome<Vec<(Key, Value)>> {
    let entries = dict.entries.borrow();
    entries.iter().map(|(key, value)| rt.step(key.weight()).map(|()| (key.clone(), value.clone()))).collect()
}

pub fn extend(rt: &mut Runtime, items: &List, more: &Value) -> Outcome<()> {
    collect(rt, more).map(|more| items.borrow_mut().extend(more))
}
