//! The instructions that build values and take them apart.

use core::mem::take;
use core::ops::Range;

use allot_base::prelude::*;

use super::super::code::{Container, DataOp, Label, Operand, Temp, Test};
use super::frame::{Frame, Held};
use super::import;
use crate::script::methods::bytes;
use crate::script::ops::{self, sets, type_name};
use crate::script::{access, builtins, classes};
use crate::value::{Args, Class, Entries, Object, Observation, Outcome, Raised, Runtime, Value};

/// Keeps a trace of a long loop within bounds.
const MOST_OBSERVATIONS: usize = 100_000;

impl Frame<'_> {
    #[inline(never)]
    pub(super) fn data(&mut self, rt: &mut Runtime, op: &DataOp) -> Outcome<()> {
        let (to, outcome) = match op {
            DataOp::Build { to, container, first, count } => {
                return self.build(rt, *to, *container, *first..first + count);
            }
            DataOp::ListToTuple(list) => (list, ops::collect(rt, self.temp(*list)).and_then(|items| rt.tuple(items))),
            DataOp::Slice(first) => (first, self.slice(rt, *first)),
            DataOp::Bytes { to, content } => (to, bytes::bytes(rt, content.to_vec())),
            DataOp::Ellipsis(to) => (to, rt.object(Ellipsis)),
            DataOp::Format { value, conversion, spec } => (value, self.format(rt, *value, *conversion, *spec)),
            DataOp::Unary { to, symbol, of } => (to, ops::unary(rt, symbol, self.get(*of))),
            DataOp::Update { target, operator, with } => {
                (target, ops::in_place(rt, *operator, self.temp(*target), self.get(*with)))
            }
            DataOp::Namespace { to, of_block } => (to, self.namespace(rt, *of_block)),
            DataOp::Function { to, code, defaults } => (to, self.make_function(rt, code, defaults.clone())),
            DataOp::Import { to, module, whole } => (to, import::module(rt, module, *whole)),
            DataOp::ImportFrom { to, module, name } => (to, import::member(rt, module, name)),
            DataOp::ImportAll(module) => return self.import_all(rt, module),
            DataOp::Add { into, item } => return add(rt, self.temp(*into), self.get(*item).clone()),
            DataOp::Extend { into, items } => return extend(rt, self.temp(*into), self.get(*items)),
            DataOp::Merge { into, entries, for_call } => {
                return merge(rt, self.temp(*into), self.get(*entries), *for_call);
            }
            DataOp::SetAttribute { of, name, from } => {
                return access::set_attribute(rt, self.get(*of), name, self.get(*from).clone());
            }
            DataOp::SetItem { of, index, from } => {
                return ops::set_item(rt, self.get(*of), self.get(*index), from.map(|from| self.get(from).clone()));
            }
            DataOp::Unpack { from, first, count, star } => return self.unpack(rt, *from, *first..first + count, *star),
            DataOp::Delete(slot) => {
                self.store(*slot, Held::Deleted);
                return Ok(());
            }
            DataOp::Renew(slot) => {
                self.held[*slot as usize] = Held::Nothing;
                return Ok(());
            }
            DataOp::Remember { memo, note, result } => {
                self.remember(rt, *memo, *note, *result);
                return Ok(());
            }
            DataOp::Observe(value) => {
                let (range, value) = (self.code.sites[self.next - 1].range.clone(), self.get(*value).clone());
                let seen = rt.observations.iter_mut().filter(|seen| seen.len() < MOST_OBSERVATIONS);
                seen.for_each(|seen| seen.push(Observation { range: range.clone(), value: value.clone() }));
                return Ok(());
            }
        };
        outcome.map(|value| self.set(*to, value))
    }

    #[inline(never)]
    pub(super) fn build(
        &mut self,
        rt: &mut Runtime,
        to: Temp,
        container: Container,
        items: Range<Temp>,
    ) -> Outcome<()> {
        let built = match container {
            Container::List if items.is_empty() => rt.list(Vec::new()),
            Container::Dict if items.is_empty() => rt.dict(Entries::default()),
            _ => build(rt, container, self.registers(items)),
        };
        built.map(|value| self.set(to, value))
    }

    #[inline(never)]
    pub(super) fn look_up(
        &mut self,
        rt: &mut Runtime,
        dict: Temp,
        key: Operand,
        default: Option<Operand>,
        target: Label,
    ) -> Outcome<()> {
        let Value::Dict(held) = self.temp(dict) else { return Ok(()) };
        let found = match self.get(key) {
            Value::Str(key) => ops::scan(rt, key.len()).map(|()| held.get_str(key))?,
            key => ops::key(rt, key).map(|key| held.entries.borrow().get(&key).cloned())?,
        };
        if let Some(found) = found.or_else(|| Some(self.get(default?).clone())) {
            self.set(dict, found);
            self.go_to(target);
        }
        Ok(())
    }

    pub(super) fn registers(&mut self, temps: Range<Temp>) -> &mut [Value] {
        &mut self.temps[temps.start as usize..temps.end as usize]
    }

    fn slice(&self, rt: &mut Runtime, first: Temp) -> Outcome {
        ops::slice(rt, self.temp(first).clone(), self.temp(first + 1).clone(), self.temp(first + 2).clone())
    }

    #[inline(never)]
    fn format(&self, rt: &mut Runtime, value: Temp, conversion: Option<char>, spec: Option<Operand>) -> Outcome {
        let value = match (conversion, self.temp(value)) {
            (Some('r'), value) => Value::Str(ops::repr(rt, value)?.into()),
            (Some('a'), value) => Value::Str(ops::ascii(rt, value)?.into()),
            (Some(_), value) => Value::Str(ops::text(rt, value)?),
            (None, value) => value.clone(),
        };
        let mut text = String::new();
        ops::format_into(rt, &mut text, &value, spec.and_then(|spec| self.get(spec).as_str()).unwrap_or_default())?;
        Ok(Value::Str(text.into()))
    }

    #[inline(never)]
    fn unpack(&mut self, rt: &mut Runtime, from: Operand, targets: Range<Temp>, star: Option<u32>) -> Outcome<()> {
        let (source, count) = (self.get(from), targets.len());
        if source.is_scalar() {
            return Err(Raised::type_error(format!("cannot unpack non-iterable {} object", type_name(source))));
        }
        let too_few = |got: usize| {
            let expected = if star.is_some() { format!("at least {}", count - 1) } else { count.to_string() };
            Raised::value_error(format!("not enough values to unpack (expected {expected}, got {got})"))
        };
        let Some(star) = star.map(|star| star as usize) else {
            let mut cursor = ops::iterate(rt, source)?;
            for (got, target) in targets.enumerate() {
                self.set(target, cursor.next(rt)?.ok_or_else(|| too_few(got))?);
            }
            let too_many = |_| Err(Raised::value_error(format!("too many values to unpack (expected {count})")));
            return cursor.next(rt)?.map_or(Ok(()), too_many);
        };
        let mut items = ops::collect(rt, source)?;
        let starred = (items.len() + 1).checked_sub(count).ok_or_else(|| too_few(items.len()))?;
        let list = rt.list(items.drain(star..star + starred).collect())?;
        items.insert(star, list);
        targets.zip(items).for_each(|(target, item)| self.set(target, item));
        Ok(())
    }

    /// One test of a `case` pattern.
    #[inline(never)]
    pub(super) fn matches(&mut self, rt: &mut Runtime, subject: Temp, test: &Test) -> Outcome<bool> {
        let subject = self.temp(subject);
        let builtin = if let Value::Object(object) = subject { object.as_builtin() } else { None };
        let plain = builtin.as_ref().unwrap_or(subject);
        let (to, part) = match test {
            Test::Sequence { count, has_star } => {
                let is_range = core::ptr::eq(classes::class_of(plain), &classes::RANGE);
                if !is_range && !matches!(plain, Value::List(_) | Value::Tuple(_)) {
                    return Ok(false);
                }
                let (length, count) = (ops::length(rt, plain)?, *count as usize);
                return Ok(if *has_star { length >= count - 1 } else { length == count });
            }
            Test::Mapping => return Ok(matches!(plain, Value::Dict(_))),
            Test::Instance(class) => return builtins::is_instance(rt, subject, self.get(*class)),
            Test::Key { to, key } => {
                let is_there = ops::contains(rt, subject, self.get(*key))?;
                (to, is_there.then(|| ops::item(rt, subject, self.get(*key))))
            }
            Test::Attribute { to, name } => (to, access::find_attribute(rt, subject, name)),
            Test::Positional { to, class, index } => (to, Some(positional(rt, subject, self.get(*class), *index))),
        };
        Ok(part.transpose()?.map(|part| self.set(*to, part)).is_some())
    }
}

/// What a class pattern's sub-pattern at `index` is matched against.
fn positional(rt: &mut Runtime, subject: &Value, class: &Value, index: u32) -> Outcome {
    let is_builtin = matches!(class, Value::Class(class) if class.module == "builtins");
    match subject {
        Value::Object(_) if !is_builtin && access::find_attribute(rt, subject, "_fields").is_some() => {
            ops::item(rt, subject, &Value::Int(index.into()))
        }
        Value::Exception(_) => Err(Raised::type_error("an exception accepts no positional sub-patterns")),
        _ if is_builtin && index == 0 => Ok(subject.clone()),
        _ => {
            Err(Raised::type_error(format!("{}() does not accept so many positional sub-patterns", type_name(subject))))
        }
    }
}

#[inline(never)]
fn build(rt: &mut Runtime, container: Container, items: &mut [Value]) -> Outcome {
    match container {
        Container::List => rt.list(items.iter_mut().map(take).collect()),
        Container::Tuple => rt.tuple(&*items),
        Container::Set => {
            let set = rt.set(OrderedMap::default(), false)?;
            items.iter_mut().try_for_each(|item| add(rt, &set, take(item))).map(|()| set)
        }
        Container::ConstantSet => {
            let constants = build(rt, Container::Set, items)?;
            sets::construct(rt, Some(&constants), false)
        }
        Container::Dict => {
            let mut entries = Entries::with_capacity_and_hasher(items.len() / 2, Default::default());
            for [key, value] in items.as_chunks_mut().0 {
                entries.insert(ops::key(rt, key)?, take(value));
            }
            rt.dict(entries)
        }
    }
}

fn add(rt: &mut Runtime, container: &Value, item: Value) -> Outcome<()> {
    match container {
        Value::List(items) => rt.allocate_items(1).map(|()| items.borrow_mut().push(item)),
        _ => access::call_method(rt, container, "add", Args::of(&[item])).map(drop),
    }
}

fn extend(rt: &mut Runtime, container: &Value, items: &Value) -> Outcome<()> {
    let method = if matches!(container, Value::List(_)) { "extend" } else { "update" };
    access::call_method(rt, container, method, Args::of(core::slice::from_ref(items))).map(drop)
}

#[inline(never)]
fn merge(rt: &mut Runtime, into: &Value, mapping: &Value, for_call: bool) -> Outcome<()> {
    let keys = match mapping {
        Value::Dict(_) => mapping.clone(),
        Value::Object(_) if let Some(keys) = access::find_attribute(rt, mapping, "keys") => {
            ops::call(rt, &keys?, Args::default())?
        }
        _ => return Err(Raised::type_error(format!("'{}' object is not a mapping", type_name(mapping)))),
    };
    let mut keys = ops::iterate(rt, &keys)?;
    while let Some(key) = keys.next(rt)? {
        if for_call && ops::contains(rt, into, &key)? {
            return Err(Raised::type_error(format!(
                "got multiple values for keyword argument {}",
                ops::repr(rt, &key)?
            )));
        }
        let value = ops::item(rt, mapping, &key)?;
        ops::set_item(rt, into, &key, Some(value))?;
    }
    Ok(())
}

type Gathered = (Vec<Value>, Vec<(Str, Value)>);

/// Empties the list and the dict in which a call's arguments were gathered.
pub(super) fn take_arguments(list: &Value, dict: &Value) -> Outcome<Gathered> {
    let (Value::List(list), Value::Dict(dict)) = (list, dict) else { return Ok(Gathered::default()) };
    let keywords = dict.entries.take().into_iter().map(|(key, value)| match key.value() {
        Value::Str(name) => Ok((name.clone(), value)),
        _ => Err(Raised::type_error("keywords must be strings")),
    });
    Ok((list.take(), keywords.collect::<Outcome<_>>()?))
}

static ELLIPSIS: Class = Class::builtin("ellipsis");

struct Ellipsis;

impl Object for Ellipsis {
    fn class(&self) -> &'static Class {
        &ELLIPSIS
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some()
    }

    fn hash_code(&self) -> Option<u64> {
        Some(0)
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok("Ellipsis".into())
    }
}
