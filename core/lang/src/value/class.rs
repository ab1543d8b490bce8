//! The fixed things that rule code can name: native functions, classes and modules. Each is a `static`, and is
//! itself by its address.

use allot_base::bytes::same;

use super::{Args, Outcome, Runtime, Value};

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
    /// Calling the class. Exception classes need none.
    pub construct: Option<NativeFn>,
    /// Class methods and constants, such as `date.today` and `TagType.REQUIRE`.
    pub member: Option<fn(&mut Runtime, &str) -> Option<Value>>,
    /// For abstract classes such as `numbers.Number`: which other classes count as this one.
    pub admits: Option<fn(&'static Class) -> bool>,
}

impl Class {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { name, module, base: None, construct: None, member: None, admits: None }
    }

    pub const fn extending(self, base: &'static Class) -> Self {
        Self { base: Some(base), ..self }
    }

    pub const fn constructed_by(self, construct: NativeFn) -> Self {
        Self { construct: Some(construct), ..self }
    }

    pub const fn with_members(self, member: fn(&mut Runtime, &str) -> Option<Value>) -> Self {
        Self { member: Some(member), ..self }
    }

    pub const fn admitting(self, admits: fn(&'static Class) -> bool) -> Self {
        Self { admits: Some(admits), ..self }
    }

    /// This class, then each of its bases.
    pub fn lineage(&'static self) -> impl Iterator<Item = &'static Class> {
        core::iter::successors(Some(self), |class| class.base)
    }

    pub fn is_subclass_of(&'static self, other: &'static Class) -> bool {
        self.lineage().any(|class| core::ptr::eq(class, other) || other.admits.is_some_and(|admits| admits(class)))
    }
}

pub struct Module {
    pub name: &'static str,
    pub functions: &'static [Function],
    pub classes: &'static [&'static Class],
    /// Constants, sub-modules and whatever else the module has.
    pub other: fn(&mut Runtime, &str) -> Option<Value>,
}

impl Module {
    pub fn member(&'static self, runtime: &mut Runtime, name: &str) -> Option<Value> {
        let function = self.functions.iter().find(|function| same(function.name, name)).map(Value::Function);
        function
            .or_else(|| self.classes.iter().find(|class| same(class.name, name)).map(|class| Value::Class(class)))
            .or_else(|| (self.other)(runtime, name))
    }
}
