//! The fixed things that rule code can name: native functions, classes and modules. Each is a `static`, and is
//! itself by its address.

use allot_base::bytes::same;

use super::types::{Class, Module, NativeFn, Runtime, Value};

impl Class {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { name, module, base: None, construct: None, member: None, admits: None }
    }

    pub(crate) const fn builtin(name: &'static str) -> Self {
        Self::new("builtins", name)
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

impl Module {
    pub fn member(&'static self, runtime: &mut Runtime, name: &str) -> Option<Value> {
        let function = self.functions.iter().find(|function| same(function.name, name)).map(Value::Function);
        function
            .or_else(|| self.classes.iter().find(|class| same(class.name, name)).map(|class| Value::Class(class)))
            .or_else(|| (self.other)(runtime, name))
    }
}
