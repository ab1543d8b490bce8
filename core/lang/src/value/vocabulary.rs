//! What the engine adds to the languages. Galaxy's and TPV's objects come in only through this, and the `Object` trait.

use super::{Module, Outcome, Runtime, Value};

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
