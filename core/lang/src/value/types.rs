//! The types that are defined in terms of each other: a value can be a function, a function takes the runtime and may
//! raise, and the runtime and an exception hold values.
//!
//! The methods of the larger types are in the files named after them.

use core::any::Any;
use core::cell::{Cell, RefCell};
use core::ops::Range;

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::job::Job;

use super::name::{Name, NameFilter};
use super::operator::Operator;
use super::predefined::Predefined;
use crate::protocol::{Host, Part};

pub type List = RefCell<Vec<Value>>;

// With a whole word for the tag, a value is moved word by word. The kinds with nothing to free come first, so that one
// comparison tells them.
#[derive(Default)]
#[repr(usize)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Function(&'static Function),
    Class(&'static Class),
    Module(&'static Module),
    Str(Str),
    List(Rc<List>),
    Tuple(Rc<[Value]>),
    Dict(Rc<Dict>),
    Set(Rc<Set>),
    Exception(Rc<Exception>),
    Object(Rc<dyn Object>),
}

pub type NativeFn = fn(&mut Runtime, Args) -> Outcome;

pub struct Function {
    pub name: &'static str,
    pub call: NativeFn,
}

pub struct Class {
    /// Python's `__name__`.
    pub name: &'static str,
    pub module: &'static str,
    pub base: Option<&'static Class>,
    /// What calling the class does. Exception classes need none.
    pub construct: Option<NativeFn>,
    /// Class methods and constants, such as `date.today` and `TagType.REQUIRE`.
    pub member: Option<fn(&mut Runtime, &str) -> Option<Value>>,
    /// For abstract classes such as `numbers.Number`: which other classes count as this one.
    pub admits: Option<fn(&'static Class) -> bool>,
}

pub struct Module {
    pub name: &'static str,
    pub functions: &'static [Function],
    pub classes: &'static [&'static Class],
    /// Looks up constants, sub-modules and whatever else the module has.
    pub other: fn(&mut Runtime, &str) -> Option<Value>,
}

#[derive(Clone, Copy, Default)]
pub struct Args<'a> {
    pub positional: &'a [Value],
    pub keywords: &'a [(Str, Value)],
}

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

#[derive(Default)]
pub struct Set {
    pub members: RefCell<OrderedMap<Key, ()>>,
    pub frozen: bool,
    /// The least size that CPython's hash table would have, on which the order of integers depends.
    pub slots: Cell<usize>,
}

/// A hashable value with its hash. `ops::key` makes one from any value.
#[derive(Clone)]
pub struct Key {
    pub(super) hash: u64,
    /// The steps that hashing a compound value took. Comparing it with an equal one takes as many.
    pub(super) steps: u32,
    pub(super) value: Value,
}

pub type Outcome<T = Value> = Result<T, Raised>;

pub struct Exception {
    pub class: &'static Class,
    pub args: Vec<Value>,
    /// For an exception of the live host: the dotted names of its class and bases, most specific first. `class` is
    /// then the nearest class that the engine knows.
    pub host_classes: Vec<Str>,
}

impl Exception {
    pub fn class_name(&self) -> &str {
        self.host_classes.first().and_then(|name| name.rsplit('.').next()).unwrap_or(self.class.name)
    }
}

/// An exception in flight. Boxed, so that an [`Outcome`] is no larger than a value.
#[derive(Clone)]
pub struct Raised(pub(super) Box<InFlight>);

#[derive(Clone)]
pub(super) struct InFlight {
    pub exception: Rc<Exception>,
    pub range: Option<Range<u32>>,
    pub help: Option<String>,
}

/// The value that one expression had, recorded for `explain`.
#[derive(Clone)]
pub struct Observation {
    /// Bytes of the code's own text.
    pub range: Range<u32>,
    pub value: Value,
}

#[derive(Default)]
pub struct Runtime {
    pub job: Rc<Job>,
    /// The front end's clock, or the job's `now`: microseconds since the Unix epoch.
    pub now: Option<i64>,
    /// The state of the random generator; `None` when each draw gives its likeliest outcome.
    pub random: Option<u64>,
    pub warnings: Vec<Warning>,
    /// When present, each evaluated expression is appended, inner ones first.
    pub observations: Option<Vec<Observation>>,
    pub host: Link,
    pub vocabulary: Vocabulary,
    /// The patterns that `re` has compiled, by their text and flags.
    pub patterns: OrderedMap<(Name, u32), Rc<dyn Any>>,
    pub(super) variables: Variables,
    pub(super) answer_bits: u64,
    pub(super) steps: Allowance<{ limits::STEPS }>,
    pub(super) bytes: Allowance<{ limits::ALLOCATED_BYTES }>,
    pub(super) depth: u32,
    /// Room to build text in.
    pub(super) scratch: String,
    /// Last, so that it is dropped last.
    pub(super) heap: Heap,
}

/// What is left of a limit. It is negative once the limit is passed, and stays so.
#[derive(Clone, Copy)]
pub(super) struct Allowance<const LIMIT: u64>(pub i64);

impl<const LIMIT: u64> Default for Allowance<LIMIT> {
    fn default() -> Self {
        Self(LIMIT as i64)
    }
}

impl<const LIMIT: u64> Allowance<LIMIT> {
    #[inline(always)]
    pub fn take(&mut self, count: usize) -> bool {
        self.0 -= (count as u64).min(LIMIT + 1) as i64;
        self.0 >= 0
    }
}

/// Every value of a decision that can hold another.
#[derive(Default)]
pub(super) struct Heap(pub Vec<Value>);

impl Drop for Heap {
    /// Emptying what can change breaks every cycle. What is left can only refer to older values, so freeing the
    /// newest first never recurses.
    fn drop(&mut self) {
        for value in &self.0 {
            match value {
                Value::List(items) => items.borrow_mut().clear(),
                Value::Dict(dict) if !dict.entries.borrow().is_empty() => drop(dict.entries.take()),
                Value::Set(set) => drop(set.members.take()),
                Value::Object(object) => object.release(),
                _ => {}
            }
        }
        while self.0.pop().is_some() {}
    }
}

/// Variables that the rules define, and that outlive a decision.
pub trait Context {
    fn value(&self, name: &Name) -> Option<&Value>;

    fn names(&self) -> Vec<Name>;

    /// An upper bound on how many names it has, to charge for listing them.
    fn weight(&self) -> usize;
}

#[derive(Default)]
pub(super) struct Variables {
    /// Each predefined variable that is set, with how many contexts came before it. It hides their variables.
    pub predefined: [Option<(Slot, usize)>; Predefined::NAMES.len()],
    pub contexts: Vec<(NameFilter, Rc<dyn Context>)>,
    /// A filter for the names in all of `contexts`.
    pub names: NameFilter,
    /// A context belongs to the loaded rules, so code gets a copy of a container: one for each time it is shared.
    pub copies: OrderedMap<(usize, Name), Value>,
}

/// What a predefined variable holds. `Data` and `Later` become a value only if code reads them.
#[derive(Clone)]
pub(super) enum Slot {
    Value(Value),
    Data(Data),
    Later(fn(&mut Runtime) -> Outcome),
}

/// One decision's link with its host, if it has one.
#[derive(Default)]
pub struct Link {
    pub live: Option<Rc<dyn Host>>,
    /// The latest use that raised `HostUnavailable`. Take it after each block of code.
    pub missed: Option<Missed>,
    /// The first such use in the block, if there were several.
    pub missed_first: Option<Missed>,
    pub(crate) fetched: Vec<Part>,
    pub(crate) handles: OrderedMap<i64, Value>,
    /// The `job` that rule code was given, which owns the input datasets.
    pub job: Value,
}

/// A use of the host that could not be served.
#[derive(Clone, Debug, PartialEq)]
pub struct Missed {
    /// What was reached for, such as `app.model` or `helpers.concurrent_job_count_for_tool`.
    pub name: Str,
    /// Why a live host refused it.
    pub refusal: Option<String>,
}

/// What the engine adds to the languages. Galaxy's and TPV's objects come in only through this and [`Object`].
pub struct Vocabulary {
    /// The module that is the variable `helpers`.
    pub helpers: Value,
    /// The modules that can be imported, beyond Python's own.
    pub modules: &'static [&'static Module],
    /// Works out the variable `input_size`.
    pub input_size: fn(&mut Runtime) -> Outcome<f64>,
    /// The engine's own object for one that the host calls by this name, such as `job`.
    pub root_object: fn(&mut Runtime, &str) -> Option<Value>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        Self { helpers: Value::None, modules: &[], input_size: |_| Ok(0.0), root_object: |_, _| None }
    }
}

impl Vocabulary {
    /// The module of the helpers, if it has this dotted name.
    pub(crate) fn helpers_named(&self, name: &str) -> Option<&'static Module> {
        if let Value::Module(module) = self.helpers { (module.name == name).then_some(module) } else { None }
    }
}

/// Every value that is not a built-in scalar or container: entities, datasets, dates, functions, iterators and the live
/// host's handles. A method that answers `None` means "this object does not support that", and the caller then raises
/// Python's usual error.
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
    fn peek(&self, table: &str, key: &Name) -> Option<Option<Value>> {
        None
    }

    /// Does `object.table[key] = value` and answers true, where that can be done without making the dict.
    fn poke(&self, table: &str, key: &Name, value: &Value) -> bool {
        false
    }

    /// Whether it outlives the decision, and shows nothing but the rules as they were loaded.
    fn is_as_loaded(&self) -> bool {
        false
    }

    /// The handle of the host's own object that this one mirrors.
    fn host_twin(&self) -> Option<&dyn Any> {
        None
    }

    /// Called when the decision ends. An object that can be given values after it was made must drop them here,
    /// since they may lead back to it.
    fn release(&self) {}
}
