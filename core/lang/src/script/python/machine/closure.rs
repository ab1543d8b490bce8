//! A function with what it has captured, and binding the arguments of a call to its parameters.

use core::cell::RefCell;
use core::ops::Range;

use allot_base::prelude::*;

use super::frame::{Cell, Held};
use crate::script::python::ast::ParameterKind::{KeywordOnly, Ordinary, Rest, RestKeywords};
use crate::script::python::code::FunctionCode;
use crate::value::{Args, Entries, Key, Outcome, Raised, Runtime, Value};

pub(super) struct Call<'a> {
    pub closure: &'a Closure,
    pub args: Args<'a>,
}

impl Call<'_> {
    pub fn bind(&self, rt: &mut Runtime, held: &mut [Held]) -> Outcome<()> {
        self.closure.bind(rt, self.args, held)
    }
}

pub(super) struct Closure {
    pub function: Rc<FunctionCode>,
    pub defaults: Vec<Value>,
    /// One for each of the function's captures.
    pub cells: Vec<Cell>,
    pub attributes: RefCell<OrderedMap<Str, Value>>,
}

impl Closure {
    #[cold]
    fn refuse(&self, problem: String) -> Raised {
        Raised::type_error(format!("{}() {problem}", self.function.name))
    }

    pub fn bind(&self, rt: &mut Runtime, args: Args, held: &mut [Held]) -> Outcome<()> {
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
