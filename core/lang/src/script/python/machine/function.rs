//! Making and calling the functions that rule code defines.

use core::cell::RefCell;
use core::ops::Range;

use allot_base::prelude::*;

use super::super::code::{FunctionCode, Temp};
use super::closure::{Call, Closure};
use super::execute::run_with;
use super::frame::{Frame, storage};
use super::generator::Generator;
use crate::value::{Args, Class, Object, Outcome, Runtime, Value};

static FUNCTION: Class = Class::builtin("function");

impl Frame<'_> {
    pub(super) fn make_function(
        &mut self,
        rt: &mut Runtime,
        function: &Rc<FunctionCode>,
        defaults: Range<Temp>,
    ) -> Outcome {
        rt.allocate_items(defaults.len() + 2 * function.captures.len())?;
        let cells = function.captures.iter().map(|(slot, _)| self.share(*slot)).collect();
        let defaults = self.registers(defaults).to_vec();
        rt.object(Closure { function: function.clone(), defaults, cells, attributes: RefCell::default() })
    }
}

impl Closure {
    fn invoke(&self, rt: &mut Runtime, args: Args) -> Outcome {
        if self.function.is_generator {
            return self.start_generator(rt, args);
        }
        run_with(rt, &self.function.code, Some(&Call { closure: self, args }))
    }

    fn start_generator(&self, rt: &mut Runtime, args: Args) -> Outcome {
        let code = &self.function.code;
        rt.step(code.cost as usize)?;
        rt.allocate_items(code.variables.len() + code.temps as usize)?;
        let (mut held, temps) = storage(code);
        self.bind(rt, args, &mut held)?;
        rt.object(Generator::new(self.function.clone(), held, temps))
    }
}

impl Object for Closure {
    fn class(&self) -> &'static Class {
        &FUNCTION
    }

    fn attribute(&self, _: &mut Runtime, name: &str) -> Option<Outcome> {
        let assigned = self.attributes.borrow().get(name).cloned();
        let fixed = || match name {
            "__name__" | "__qualname__" => Some(self.function.name.clone().into()),
            "__doc__" => Some(self.function.doc.clone()),
            _ => None,
        };
        assigned.or_else(fixed).map(Ok)
    }

    fn set_attribute(&self, rt: &mut Runtime, name: &str, value: Value) -> Option<Outcome<()>> {
        self.attributes.borrow_mut().insert(name.into(), value);
        Some(rt.allocate_items(3))
    }

    fn call(&self, rt: &mut Runtime, args: Args) -> Option<Outcome> {
        Some(rt.nested(|rt| self.invoke(rt, args)))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<function {}>", self.function.name))
    }

    fn release(&self) {
        self.cells.iter().for_each(|cell| drop(cell.take()));
        if !self.attributes.borrow().is_empty() {
            self.attributes.take();
        }
    }
}
