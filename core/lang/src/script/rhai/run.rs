//! One run of a script: the state that the engine's callbacks share, and errors on their way in and out of Rhai.

use core::cell::Cell;
use core::mem::take;

use allot_base::limits;
use allot_base::prelude::*;
use rhai::{Dynamic, Engine, EvalAltResult as Error, Map, Position, Scope};

use super::convert::{Handle, is_unchanged, to_dynamic, to_value, too_large, update};
use super::library;
use super::metered::Metered;
use crate::script::program::Mode;
use crate::script::{access, ops};
use crate::value::exceptions::*;
use crate::value::{Outcome, Raised, Runtime, Value};

pub type Evaluated<T = Dynamic> = Result<T, Box<Error>>;

pub struct Run {
    pub rt: Runtime,
    pub code: Rc<Metered>,
    /// What each step of a chain last read, and from what. Rhai writes its copy back, changed or not.
    pub fetched: OrderedMap<Position, (Value, Value)>,
    /// The variables that closures captured. They may form cycles, so they are emptied at the end.
    pub captured: Vec<Dynamic>,
    /// The latest exception given to Rhai. Once it is one that cannot be caught, it stays and nothing more runs.
    raised: Option<Raised>,
    /// The function that raised it, if Rhai took that for a function that it could not find.
    failed_call: Option<Str>,
}

/// What an engine's callbacks have in common.
#[derive(Default)]
pub struct Shared {
    /// Empty during a callback, which may start another run.
    run: Cell<Option<Box<Run>>>,
    pub stack: Stack,
}

impl Shared {
    pub fn with<T>(&self, work: impl FnOnce(&mut Run) -> Outcome<T>) -> Evaluated<T> {
        let mut run = self.run.take().ok_or_else(terminated)?;
        let outcome =
            if run.is_stopped() { Err(terminated()) } else { work(&mut run).map_err(|raised| run.throw(raised)) };
        self.run.set(Some(run));
        outcome
    }
}

fn terminated() -> Box<Error> {
    Box::new(Error::ErrorTerminated(Dynamic::UNIT, Position::NONE))
}

/// Watches the native stack. Rhai bounds calls and nesting one by one, and their product is more than fits.
#[derive(Default)]
pub struct Stack {
    /// Where the outermost run began.
    start: Cell<Option<usize>>,
}

impl Stack {
    fn here() -> usize {
        let marker = 0u8;
        core::ptr::from_ref(core::hint::black_box(&marker)).addr()
    }

    fn watching<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = self.start.replace(self.start.get().or(Some(Self::here())));
        let result = work();
        self.start.set(outer);
        result
    }

    pub fn check(&self) -> Outcome<()> {
        const MOST: usize = if cfg!(debug_assertions) { 1_400_000 } else { 400_000 };
        if self.start.get().is_some_and(|start| start.abs_diff(Self::here()) > MOST) { Err(too_deep()) } else { Ok(()) }
    }
}

fn too_deep() -> Raised {
    Raised::limit("rule code nested its calls too deeply")
}

pub fn run(engine: &Engine, shared: &Shared, code: &Rc<Metered>, rt: &mut Runtime) -> Outcome {
    let mut scope = Scope::new();
    for name in &code.free {
        // Objects are given at each use instead, so that a closure can use the one whose method it is passed to.
        if let Some(value) = library::variable(rt, name)?.filter(|value| !Handle::holds(value)) {
            scope.push_dynamic(&**name, to_dynamic(rt, &value)?);
        }
    }
    let run = Run {
        rt: take(rt),
        code: code.clone(),
        fetched: OrderedMap::default(),
        captured: Vec::new(),
        raised: None,
        failed_call: None,
    };
    let outer = shared.run.replace(Some(Box::new(run)));
    let result = shared.stack.watching(|| engine.eval_ast_with_scope::<Dynamic>(&mut scope, &code.ast));
    let mut run = shared.run.replace(outer).ok_or_else(too_deep)?;
    let outcome = match result {
        Err(error) => Err(run.raised_by(&error)),
        Ok(_) if run.is_stopped() => Err(run.raised_by(&terminated())),
        Ok(_) if code.mode == Mode::Statements => Ok(Value::None),
        Ok(result) => to_value(&mut run.rt, &result),
    };
    for variable in &mut run.captured {
        drop(variable.write_lock::<Dynamic>().map(|mut value| value.take()));
    }
    *rt = run.rt;
    outcome
}

impl Run {
    fn is_stopped(&self) -> bool {
        self.raised.as_ref().is_some_and(|raised| !raised.is_catchable())
    }

    fn throw(&mut self, raised: Raised) -> Box<Error> {
        let exception = Handle(Value::Exception(raised.exception().clone()));
        (self.raised, self.failed_call) = (Some(raised), None);
        if self.is_stopped() {
            terminated()
        } else {
            Box::new(Error::ErrorRuntime(Dynamic::from(exception), Position::NONE))
        }
    }

    /// Rhai gives no position to an error from here. So a failure is kept aside, and Rhai's own "function not found",
    /// which has one, stands for it.
    pub fn call_missing(&mut self, name: &str, arguments: &[&mut Dynamic], is_method: bool) -> Option<Dynamic> {
        self.failed_call.take_if(|failed| failed == name);
        let is_scripts = || self.code.ast.iter_functions().any(|function| function.name == name);
        match library::missing(&mut self.rt, name, arguments, is_method) {
            Ok(result) => return result,
            // Rhai tries a function that it was handed with several lists of arguments.
            Err(raised) if raised.is_catchable() && is_scripts() => {}
            Err(raised) => (self.raised, self.failed_call) = (Some(raised), Some(name.into())),
        }
        None
    }

    fn is_failed_call(&self, signature: &str) -> bool {
        self.failed_call.is_some() && signature.split_once(" (").map(|(name, _)| name) == self.failed_call.as_deref()
    }

    /// What the variable of a `catch` holds, given what Rhai put there.
    pub fn caught(&mut self, error: &Dynamic) -> Outcome<Dynamic> {
        self.rt.step(limits::STEPS_AN_EXCEPTION)?;
        let message = error.read_lock::<Map>().and_then(|error| error.get("message").map(Dynamic::to_string));
        let message = message.unwrap_or_default();
        let is_failed_call = message.strip_prefix("Function not found: ").is_some_and(|call| self.is_failed_call(call));
        match (limit_in(&message), &self.raised) {
            (Some(limit), _) => Err(limit),
            (None, Some(raised)) if is_failed_call => {
                Ok(Dynamic::from(Handle(Value::Exception(raised.exception().clone()))))
            }
            _ => Ok(error.flatten_clone()),
        }
    }

    fn raised_by(&mut self, mut error: &Error) -> Raised {
        let mut position = error.position();
        while let Error::ErrorInFunctionCall(_, _, inner, _) = error {
            (error, position) = (inner, inner.position().or_else(position));
        }
        let raised = match (error, self.raised.take()) {
            (_, Some(stopped)) if !stopped.is_catchable() => stopped,
            (Error::ErrorFunctionNotFound(call, _), Some(raised)) if self.is_failed_call(call) => raised,
            (Error::ErrorRuntime(thrown, _), latest) => self.thrown(thrown, latest).unwrap_or_else(|raised| raised),
            _ => translate(error),
        };
        match self.code.locate(position) {
            Some(range) => raised.at(range),
            None => raised,
        }
    }

    fn thrown(&mut self, thrown: &Dynamic, latest: Option<Raised>) -> Outcome<Raised> {
        Ok(match to_value(&mut self.rt, thrown)? {
            Value::Exception(exception) => {
                latest.filter(|latest| Rc::ptr_eq(latest.exception(), &exception)).unwrap_or_else(|| exception.into())
            }
            other => Raised::new(&EXCEPTION, ops::text(&mut self.rt, &other)?)
                .with_help(Some("to turn a job away with a message, call `refuse(\"...\")`".into())),
        })
    }
}

/// Rhai's `map` and its like wrap an error in one that `catch` takes, limits included. Only the message shows it.
fn limit_in(message: &str) -> Option<Raised> {
    let first = message.split(['\n', '(']).next().unwrap_or_default().trim_end();
    let is_size =
        ["Length of string", "Size of "].iter().any(|start| first.starts_with(start)) && first.ends_with("too large");
    match first {
        "Stack overflow" => Some(too_deep()),
        "Too many variables defined" => Some(Raised::limit("rule code has too many variables")),
        _ => is_size.then(too_large),
    }
}

/// One of Rhai's own errors, with the class that Python raises for the same fault.
fn translate(error: &Error) -> Raised {
    let whole = error.to_string();
    let message = whole.strip_suffix(&format!(" ({})", error.position())).unwrap_or(&whole);
    let message = message.replace("&str | ImmutableString | String", "string");
    let says = |words: &str| message.contains(words);
    let mut help = None;
    let class = match error {
        _ if let Some(limit) = limit_in(&message) => return limit,
        Error::ErrorVariableNotFound(..) | Error::ErrorUnboundThis(_) => &NAME_ERROR,
        Error::ErrorDotExpr(..) if says("type '()'") => {
            help = Some("this is `()`; `?.` passes over a missing value, and `??` gives it a default".into());
            &ATTRIBUTE_ERROR
        }
        Error::ErrorDotExpr(..) | Error::ErrorPropertyNotFound(..) => &ATTRIBUTE_ERROR,
        Error::ErrorArrayBounds(..) | Error::ErrorStringBounds(..) | Error::ErrorBitFieldBounds(..) => &INDEX_ERROR,
        Error::ErrorArithmetic(..) if says("by zero") => &ZERO_DIVISION_ERROR,
        Error::ErrorArithmetic(..) if says("overflow") || says("underflow") => &OVERFLOW_ERROR,
        Error::ErrorArithmetic(..) => &VALUE_ERROR,
        Error::ErrorDataRace(..) => {
            help = Some("a closure cannot use the variable whose method it is passed to; use a copy".into());
            &RUNTIME_ERROR
        }
        Error::ErrorMismatchDataType(wanted, ..) if wanted == "bool" => {
            help = Some("a condition must be `true` or `false`: write `x != ()` or `!x.is_empty()`".into());
            &TYPE_ERROR
        }
        _ => &TYPE_ERROR,
    };
    Raised::new(class, message).with_help(help)
}

/// `owner.key` or `owner[key]`. Rhai tries the indexer for a property that it does not know.
pub fn read(run: &mut Run, position: Position, owner: &Dynamic, key: &Dynamic) -> Outcome<Dynamic> {
    let rt = &mut run.rt;
    let (owner, key) = (to_value(rt, owner)?, to_value(rt, key)?);
    let value = match (key.as_str().filter(|_| run.code.is_dotted(position)), &owner) {
        (None, _) => ops::item(rt, &owner, &key)?,
        // As on the maps that Rhai's own errors are caught as.
        (Some("message"), Value::Exception(_)) => ops::text(rt, &owner)?.into(),
        (Some("error"), Value::Exception(exception)) => exception.class_name().into(),
        (Some(name), _) => match access::find_attribute(rt, &owner, name) {
            None if name == "len" => Value::Int(ops::length(rt, &owner)? as i64),
            found => found.unwrap_or_else(|| access::attribute(rt, &owner, name))?,
        },
    };
    let copy = to_dynamic(rt, &value)?;
    run.fetched.insert(position, (owner, value));
    Ok(copy)
}

/// An assignment; or, where the same step of the chain has just read a value, Rhai handing its copy back.
pub fn write(run: &mut Run, position: Position, owner: &Dynamic, key: &Dynamic, copy: &Dynamic) -> Outcome<()> {
    let rt = &mut run.rt;
    let (owner, key) = (to_value(rt, owner)?, to_value(rt, key)?);
    if let Some((_, original)) = run.fetched.get(&position).filter(|(source, _)| ops::identical(source, &owner)) {
        let was_used_up = matches!(original, Value::Object(object) if object.is_iterator());
        if was_used_up || is_unchanged(rt, original, copy)? || update(rt, original, copy)? {
            return Ok(());
        }
    }
    let value = to_value(rt, copy)?;
    match key.as_str().filter(|_| run.code.is_dotted(position)) {
        Some(name) => access::set_attribute(rt, &owner, name, value),
        None => ops::set_item(rt, &owner, &key, Some(value)),
    }
}
