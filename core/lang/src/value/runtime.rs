//! Everything that lasts for one decision: its budget, its heap, its variables and its view of the outside.

use core::cell::RefCell;
use core::mem::size_of;

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::job::Job;

use super::name::{Name, hash_text};
use super::types::{
    Allowance, Dict, DictKind, Entries, Exception, Heap, Key, Object, Outcome, Raised, Runtime, Set, Value, Variables,
    Vocabulary,
};

/// What is charged for a value in a container, and for the container, whatever they take on this target.
const ITEM_BYTES: usize = 24;
const OVERHEAD: usize = 64;

impl Runtime {
    pub fn for_job(job: Rc<Job>) -> Self {
        Self {
            answer_bits: job.answers.iter().fold(0, |bits, (name, _)| bits | Name::bit_of(hash_text(name))),
            job,
            vocabulary: Vocabulary::default(),
            now: None,
            random: None,
            warnings: Vec::new(),
            observations: None,
            host: Default::default(),
            patterns: OrderedMap::default(),
            variables: Variables::with_room(),
            steps: Allowance::default(),
            bytes: Allowance::default(),
            depth: 0,
            scratch: String::new(),
            heap: Heap(Vec::with_capacity(40)),
        }
    }
}

/// A share of the budget.
#[derive(Clone, Copy)]
pub struct Cost {
    steps: usize,
    bytes: usize,
}

impl core::ops::Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { steps: self.steps.saturating_sub(other.steps), bytes: self.bytes.saturating_sub(other.bytes) }
    }
}

/// The budget.
impl Runtime {
    #[inline]
    pub fn step(&mut self, count: usize) -> Outcome<()> {
        if self.steps.take(count) { Ok(()) } else { Err(self.out_of_steps()) }
    }

    /// Call it before allocating, with a size worked out by saturating arithmetic.
    #[inline]
    pub fn allocate(&mut self, bytes: usize) -> Outcome<()> {
        if self.bytes.take(bytes) { Ok(()) } else { Err(self.out_of_bytes()) }
    }

    #[cold]
    #[inline(never)]
    fn out_of_steps(&mut self) -> Raised {
        self.steps.0 = -1;
        over_limit("took more than", limits::STEPS, "steps")
    }

    #[cold]
    #[inline(never)]
    fn out_of_bytes(&mut self) -> Raised {
        self.bytes.0 = -1;
        over_limit("allocated more than", limits::ALLOCATED_BYTES >> 20, "MiB")
    }

    /// Charges for `count` more items in a container.
    #[inline]
    pub fn allocate_items(&mut self, count: usize) -> Outcome<()> {
        self.allocate(count.saturating_mul(ITEM_BYTES))
    }

    /// Charges for the work and the room of `count` new items.
    #[inline]
    pub fn copy_items(&mut self, count: usize) -> Outcome<()> {
        self.step(count).and_then(|()| self.allocate_items(count))
    }

    /// Refuses, before they are made, `count` items that [`Runtime::list`] or its like would then charge too much for.
    pub fn can_allocate_items(&mut self, count: usize) -> Outcome<()> {
        let before = self.bytes;
        self.allocate_items(count).map(|()| self.bytes = before)
    }

    pub fn steps_taken(&self) -> u64 {
        (limits::STEPS as i64 - self.steps.0) as u64
    }

    pub fn spent(&self) -> Cost {
        Cost { steps: self.steps_taken() as usize, bytes: (limits::ALLOCATED_BYTES as i64 - self.bytes.0) as usize }
    }

    /// Charges again what some work was charged before, in place of doing it.
    pub fn charge(&mut self, cost: Cost) -> Outcome<()> {
        self.step(cost.steps).and_then(|()| self.allocate(cost.bytes))
    }

    /// Runs `work` one level deeper. Everything that can recurse goes through here: calls, iterators that pull from
    /// iterators, and walks over values.
    #[inline]
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= limits::CALL_DEPTH {
            return Err(over_limit("nested calls or values more than", limits::CALL_DEPTH.into(), "deep"));
        }
        self.step(1)?;
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }

    pub fn warn(&mut self, code: &'static str, message: String) {
        const MOST: usize = 100;
        let warning = Warning { code: Str::from(code), message };
        if self.warnings.len() < MOST && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

#[cold]
fn over_limit(verb: &str, limit: u64, unit: &str) -> Raised {
    Raised::limit(format!("rule code {verb} {limit} {unit}"))
}

/// The heap.
impl Runtime {
    pub fn string(&mut self, text: &str) -> Outcome {
        self.allocate(text.len())?;
        Ok(text.into())
    }

    /// The text that `write` makes, and charges for.
    #[inline]
    pub fn built_text(&mut self, write: impl FnOnce(&mut Self, &mut String) -> Outcome<()>) -> Outcome {
        const USUAL_BYTES: usize = 256;
        let mut text = core::mem::take(&mut self.scratch);
        text.clear();
        text.reserve(USUAL_BYTES);
        let built = write(self, &mut text).map(|()| text.as_str().into());
        self.scratch = text;
        built
    }

    pub fn list(&mut self, items: Vec<Value>) -> Outcome {
        self.keep(items.len(), Value::List(Rc::new(RefCell::new(items))))
    }

    pub fn tuple(&mut self, items: impl Into<Rc<[Value]>>) -> Outcome {
        let items = items.into();
        self.keep(items.len(), Value::Tuple(items))
    }

    pub fn dict(&mut self, entries: Entries) -> Outcome {
        self.dict_of_kind(entries, DictKind::Plain)
    }

    pub fn dict_of_kind(&mut self, entries: Entries, kind: DictKind) -> Outcome {
        self.keep(entries.len() * 3, Value::Dict(Rc::new(Dict { entries: RefCell::new(entries), kind })))
    }

    pub fn set(&mut self, members: OrderedMap<Key, ()>, frozen: bool) -> Outcome {
        self.keep(
            members.len() * 2,
            Value::Set(Rc::new(Set { members: RefCell::new(members), frozen, slots: 0.into() })),
        )
    }

    pub fn exception(&mut self, exception: Rc<Exception>) -> Outcome {
        self.keep(exception.args.len(), Value::Exception(exception))
    }

    pub fn object<T: Object>(&mut self, object: T) -> Outcome {
        self.shared_object(Rc::new(object))
    }

    /// For an object that holds no container and no other object, and so can be freed as soon as it is let go.
    #[inline]
    pub fn leaf<T: Object>(&mut self, object: T) -> Outcome {
        self.allocate(size_of::<T>()).map(|()| Value::Object(Rc::new(object)))
    }

    pub fn shared_object(&mut self, object: Rc<dyn Object>) -> Outcome {
        self.keep(size_of_val(&*object) / ITEM_BYTES, Value::Object(object))
    }

    #[inline(always)]
    fn keep(&mut self, items: usize, value: Value) -> Outcome {
        self.heap.0.push(value.clone_inline());
        self.allocate(items.saturating_mul(ITEM_BYTES).saturating_add(OVERHEAD))?;
        Ok(value)
    }

    /// A fresh value for plain data.
    pub fn value_of(&mut self, data: &Data) -> Outcome {
        Ok(match data {
            Data::Null => Value::None,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Int(number) => Value::Int(*number),
            Data::Float(number) => Value::Float(*number),
            Data::Str(text) => Value::Str(text.clone()),
            Data::List(items) => {
                let items = items.iter().map(|item| self.value_of(item)).collect::<Outcome<_>>()?;
                self.list(items)?
            }
            Data::Map(entries) => {
                let mut made = Entries::with_capacity_and_hasher(entries.len(), Default::default());
                for (key, value) in entries.iter() {
                    made.insert(Key::text(key.clone()), self.value_of(value)?);
                }
                self.dict(made)?
            }
        })
    }

    /// Copies lists, dicts and sets at every level. Other values are shared.
    #[inline]
    pub fn deep_copy(&mut self, value: &Value) -> Outcome {
        if value.is_container() { self.copy_container(value) } else { Ok(value.clone()) }
    }

    fn copy_container(&mut self, value: &Value) -> Outcome {
        let copy_all = |runtime: &mut Self, items: &[Value]| -> Outcome<Vec<Value>> {
            items.iter().map(|item| runtime.deep_copy(item)).collect()
        };
        self.nested(|runtime| match value {
            Value::List(items) => copy_all(runtime, &items.borrow()).and_then(|items| runtime.list(items)),
            Value::Tuple(items) => copy_all(runtime, items).and_then(|items| runtime.tuple(items)),
            Value::Dict(dict) => {
                let mut entries = dict.entries.borrow().clone();
                for item in entries.values_mut() {
                    *item = runtime.deep_copy(item)?;
                }
                runtime.dict_of_kind(entries, dict.kind.clone())
            }
            Value::Set(set) => runtime.set(set.members.borrow().clone(), set.frozen),
            _ => Ok(value.clone()),
        })
    }
}

impl Runtime {
    /// The job's answer for a call, host attribute or assignment written with this dotted name.
    pub fn answer(&mut self, name: &str) -> Outcome<Option<Value>> {
        // There may be very many, each as long as this name.
        self.step(self.job.answers.len().saturating_mul(1 + name.len() / 8) / 16)?;
        let Some((_, answer)) = self.job.answers.iter().find(|(key, _)| key == name) else { return Ok(None) };
        self.value_of_answer(name, &answer.clone()).map(Some)
    }

    /// The [`Name::bit`] of every name in the job's `answers`.
    #[inline]
    pub fn answer_bits(&self) -> u64 {
        self.answer_bits
    }

    #[inline(never)]
    fn value_of_answer(&mut self, name: &str, answer: &Data) -> Outcome {
        if answer.get("$idle") == Some(&Data::Bool(true)) {
            return self.leaf(super::idle::Idle);
        }
        let Some(members) = answer.get("$set").and_then(Data::as_list) else {
            return self.value_of(answer);
        };
        let members = members.iter().map(|member| match member {
            Data::Str(text) => Ok((Key::text(text.clone()), ())),
            Data::Int(number) => Ok((Key::int(*number), ())),
            _ => Err(Raised::type_error(format!("the `$set` that answers `{name}` may hold only text and integers"))),
        });
        self.set(members.collect::<Outcome<_>>()?, false)
    }
}
