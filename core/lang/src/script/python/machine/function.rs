//! Functions that rule code defines, and binding arguments to their parameters.

use core::cell::RefCell;
use core::ops::Range;

use allot_base::prelude::*;

use super::super::ast::ParameterKind::{KeywordOnly, Ordinary, Rest, RestKeywords};
use super::super::code::{FunctionCode, Temp};
use super::generator::Generator;
use super::variable::{Cell, Held};
use super::{Frame, run_with, storage};
use crate::value::{Args, Class, Entries, Key, Object, Outcome, Raised, Runtime, Value};

static FUNCTION: Class = Class::new("builtins", "function");

pub(super) struct Call<'a> {
    closure: &'a Closure,
    args: Args<'a>,
}

impl Call<'_> {
    pub fn bind(&self, rt: &mut Runtime, held: &mut [Held]) -> Outcome<()> {
        self.closure.bind(rt, self.args, held)
    }
}

struct Closure {
    function: Rc<FunctionCode>,
    defaults: Vec<Value>,
    /// One for each of the function's captures.
    cells: Vec<Cell>,
    attributes: RefCell<OrderedMap<Str, Value>>,
}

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

    #[cold]
    fn refuse(&self, problem: String) -> Raised {
        Raised::type_error(format!("{}() {problem}", self.function.name))
    }

    fn bind(&self, rt: &mut Runtime, args: Args, held: &mut [Held]) -> Outcome<()> {
        let FunctionCode { parameters, captures, .. } = &*self.function;
        for ((_, slot), cell) in captures.iter().zip(&self.cells) {
            held[*slot as usize].fill(Held::Shared(cell.clone()));
        }
        let positional = parameters.iter().take_while(|(kind, _)| *kind <= Ordinary).count();
        let (given, extra) = args.positional.split_at(positional.min(args.positional.len()));
        held.iter_mut().zip(given).for_each(|(held, value)| held.fill(Held::Value(value.clone())));
        if given.len() == parameters.len() && extra.is_empty() && args.keywords.is_empty() {
            return Ok(());
        }
        self.bind_rest(rt, args, held, positional)
    }

    /// Keywords, defaults and extra arguments, once the first `positional` parameters have what was given for them.
    #[inline(never)]
    fn bind_rest(&self, rt: &mut Runtime, args: Args, held: &mut [Held], positional: usize) -> Outcome<()> {
        let FunctionCode { parameters, code, .. } = &*self.function;
        let extra = args.positional.get(positional..).unwrap_or_default();
        rt.step(parameters.len().saturating_mul(args.keywords.len() + 1) / 8)?;
        let takes = |wanted| parameters.iter().any(|(kind, _)| *kind == wanted);
        let mut others = Entries::default();
        for (name, value) in args.keywords {
            let is_named = |slot: &usize| {
                matches!(parameters[*slot].0, Ordinary | KeywordOnly) && code.variables[*slot].name.text() == name
            };
            match (0..parameters.len()).find(is_named) {
                Some(slot) if matches!(held[slot], Held::Nothing) => held[slot] = Held::Value(value.clone()),
                Some(_) => return Err(self.refuse(format!("got multiple values for argument '{name}'"))),
                None if takes(RestKeywords) => drop(others.insert(Key::text(name.clone()), value.clone())),
                None => return Err(self.refuse(format!("got an unexpected keyword argument '{name}'"))),
            }
        }
        if !extra.is_empty() && !takes(Rest) {
            return Err(self.too_many(positional, args.positional.len()));
        }
        for (held, (kind, default)) in held.iter_mut().zip(parameters) {
            match (kind, default) {
                (Rest, _) => *held = Held::Value(rt.tuple(extra)?),
                (RestKeywords, _) => *held = Held::Value(rt.dict(core::mem::take(&mut others))?),
                (_, Some(index)) if matches!(held, Held::Nothing) => {
                    *held = Held::Value(self.defaults[*index as usize].clone())
                }
                _ => {}
            }
        }
        self.require(held, 0..positional, "positional")?;
        self.require(held, positional..parameters.len(), "keyword-only")
    }

    #[cold]
    fn too_many(&self, most: usize, given: usize) -> Raised {
        let least = self.function.parameters[..most].iter().filter(|(_, default)| default.is_none()).count();
        let takes = if least < most { format!("from {least} to {most}") } else { most.to_string() };
        let (plural, verb) = (if takes == "1" { "" } else { "s" }, if given == 1 { "was" } else { "were" });
        self.refuse(format!("takes {takes} positional argument{plural} but {given} {verb} given"))
    }

    fn require(&self, held: &[Held], slots: Range<usize>, kind: &str) -> Outcome<()> {
        let missing = slots.filter(|slot| matches!(held[*slot], Held::Nothing));
        let names: Vec<String> = missing.map(|slot| format!("'{}'", self.function.code.variables[slot].name)).collect();
        let listed = match names.as_slice() {
            [] => return Ok(()),
            [only] => format!(": {only}"),
            [first, last] => format!("s: {first} and {last}"),
            [rest @ .., last] => format!("s: {}, and {last}", rest.join(", ")),
        };
        Err(self.refuse(format!("missing {} required {kind} argument{listed}", names.len())))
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
