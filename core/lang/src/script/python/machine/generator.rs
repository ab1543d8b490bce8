//! Generators: frames that stop at each `yield`.

use core::cell::Cell;

use allot_base::prelude::*;

use super::super::code::{FunctionCode, Temp};
use super::frame::{Frame, Held};
use crate::script::ops::{self, Cursor};
use crate::script::{access, host};
use crate::value::exceptions::{BASE_EXCEPTION, GENERATOR_EXIT, RUNTIME_ERROR, STOP_ITERATION};
use crate::value::{Args, Class, Object, Outcome, Raised, Runtime, Value};

static GENERATOR: Class = Class::builtin("generator");

pub(super) struct Generator {
    function: Rc<FunctionCode>,
    state: Cell<State>,
}

enum State {
    Paused(Box<Paused>),
    Running,
    Done,
}

struct Paused {
    held: Vec<Held>,
    temps: Vec<Value>,
    cursors: Vec<Cursor>,
    next: usize,
    awaits: Option<Temp>,
}

pub(super) enum Resumed {
    Yielded(Value),
    Returned(Value),
}

/// One round of `yield from`.
pub(super) fn send(rt: &mut Runtime, iterator: &Value, sent: &Value) -> Outcome<Resumed> {
    match iterator.downcast::<Generator>() {
        Some(generator) => rt.nested(|rt| generator.resume(rt, Ok(sent.clone()))),
        None if sent.is_none() => {
            Ok(ops::advance(rt, iterator)?.map_or(Resumed::Returned(Value::None), Resumed::Yielded))
        }
        None => access::call_method(rt, iterator, "send", Args::of(core::slice::from_ref(sent))).map(Resumed::Yielded),
    }
}

impl Generator {
    pub fn new(function: Rc<FunctionCode>, held: Vec<Held>, temps: Vec<Value>) -> Self {
        let paused = Paused { held, temps, cursors: Vec::new(), next: 0, awaits: None };
        Self { function, state: Cell::new(State::Paused(paused.into())) }
    }

    /// Goes on from the last `yield`, which gives `sent` or raises it.
    fn resume(&self, rt: &mut Runtime, sent: Outcome) -> Outcome<Resumed> {
        let mut paused = match self.state.replace(State::Running) {
            State::Running => return Err(Raised::value_error("generator already executing")),
            State::Paused(paused) if paused.awaits.is_none() && sent.as_ref().is_ok_and(|sent| !sent.is_none()) => {
                self.state.set(State::Paused(paused));
                return Err(Raised::type_error("can't send non-None value to a just-started generator"));
            }
            State::Paused(paused) => paused,
            State::Done => {
                self.state.set(State::Done);
                return sent.map(|_| Resumed::Returned(Value::None));
            }
        };
        let Paused { held, temps, cursors, next, awaits } = &mut *paused;
        let mut frame = Frame { code: &self.function.code, held, temps, cursors, next: *next, awaits: None };
        let delivered = match sent {
            Ok(value) => {
                if let Some(temp) = *awaits {
                    frame.set(temp, value);
                }
                Ok(())
            }
            Err(raised) => frame.handle(raised),
        };
        let outcome = delivered.and_then(|()| frame.run(rt));
        (*next, *awaits) = (frame.next, frame.awaits);
        let has_yielded = awaits.is_some();
        self.state.set(if has_yielded { State::Paused(paused) } else { State::Done });
        outcome.map(if has_yielded { Resumed::Yielded } else { Resumed::Returned }).map_err(leaving)
    }

    fn method(&self, rt: &mut Runtime, name: &str, args: Args) -> Outcome {
        let sent = match name {
            "send" => Ok(args.exactly::<1>(name)?[0].clone()),
            "throw" => Err(instantiate(rt, &args.exactly::<1>(name)?[0], "exceptions")?),
            "close" => args.exactly::<0>(name).map(|_| Err(Raised::with_args(&GENERATOR_EXIT, Vec::new())))?,
            _ => args.exactly::<0>(name).map(|_| Ok(Value::None))?,
        };
        match (self.resume(rt, sent), name == "close") {
            (Ok(Resumed::Yielded(_)), true) => Err(Raised::new(&RUNTIME_ERROR, "generator ignored GeneratorExit")),
            (Ok(Resumed::Yielded(item)), false) => Ok(item),
            (Ok(Resumed::Returned(_)), true) => Ok(Value::None),
            (Ok(Resumed::Returned(result)), false) => Err(Raised::with_args(
                &STOP_ITERATION,
                Some(result).filter(|result| !result.is_none()).into_iter().collect(),
            )),
            (Err(raised), true) if raised.is(&GENERATOR_EXIT) => Ok(Value::None),
            (Err(raised), _) => Err(raised),
        }
    }
}

impl Object for Generator {
    fn class(&self) -> &'static Class {
        &GENERATOR
    }

    fn methods(&self) -> &'static [&'static str] {
        &["send", "throw", "close", "__next__"]
    }

    fn call_method(&self, rt: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| rt.nested(|rt| self.method(rt, name, args)))
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn next(&self, rt: &mut Runtime) -> Outcome<Option<Value>> {
        Ok(if let Resumed::Yielded(item) = self.resume(rt, Ok(Value::None))? { Some(item) } else { None })
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("<generator object {}>", self.function.name))
    }

    fn release(&self) {
        self.state.set(State::Done);
    }
}

/// What an exception becomes on its way out of a generator.
pub(super) fn leaving(raised: Raised) -> Raised {
    if raised.is(&STOP_ITERATION) { Raised::new(&RUNTIME_ERROR, "generator raised StopIteration") } else { raised }
}

/// What `raise value` raises. `role` names it in the error for a value that is no exception.
pub(super) fn instantiate(rt: &mut Runtime, value: &Value, role: &str) -> Outcome<Raised> {
    let is_class = matches!(value, Value::Class(class) if class.is_subclass_of(&BASE_EXCEPTION));
    let is_hosted = value.downcast::<host::Handle>().is_some();
    match if is_class || is_hosted { ops::call(rt, value, Args::default())? } else { value.clone() } {
        Value::Exception(exception) => Ok(exception.into()),
        _ => Err(Raised::type_error(format!("{role} must derive from BaseException"))),
    }
}
