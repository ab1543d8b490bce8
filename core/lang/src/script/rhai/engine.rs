//! Sets up Rhai's engine: its limits, its packages, and the callbacks that tie it to the decision.

// Rhai marks as deprecated the callbacks that it may still change.
#![allow(deprecated)]

use core::any::TypeId;
use core::cell::Cell;
use core::cmp::Ordering;

use allot_base::limits;
use allot_base::prelude::*;
use rhai::packages::{self, Package};
use rhai::{
    Array, Dynamic, Engine, EvalContext, FnPtr, FuncRegistration, ImmutableString, Map, Module, NativeCallContext,
    Position, RhaiFunc, Token,
};

use super::calls::{self, Named};
use super::convert::{Handle, snapshot, to_array, to_dynamic, to_value, too_large, weigh, weigh_for_search};
use super::library;
use super::metered::{ANSWER, CAUGHT, IS_ANSWERED, PEEK, SEEN};
use super::run::{self, Evaluated, Run, Shared};
use crate::script::{access, builtins, ops};
use crate::value::{Args, Name, Observation, Operator, Outcome, Raised, Value};

/// How much deeper metered code can be than the author's.
const METERING_DEPTH: usize = 6;
/// So that the budget of steps lasts about as long as in Python.
const STEPS_AN_OPERATION: usize = 2;
const MOST_VARIABLES: usize = 1000;
const MOST_FUNCTIONS: usize = 200;
const MOST_OBSERVATIONS: usize = 10_000;
const LARGEST_OBSERVATION: usize = 1 << 20;
/// The bytes of a value that are read or copied in the time of one step.
const BYTES_A_STEP: usize = 256;

pub struct Machine {
    /// For the author's text.
    pub parser: Engine,
    pub engine: Engine,
    pub shared: Rc<Shared>,
}

/// An engine that can only parse.
pub fn parser() -> Engine {
    // It fails only when the seed is set already.
    let _ = rhai::config::hashing::set_hashing_seed(Some([1, 2, 3, 4]));
    let mut engine = Engine::new_raw();
    engine.set_max_expr_depths(limits::RHAI_NESTING, limits::RHAI_NESTING).set_max_functions(MOST_FUNCTIONS);
    engine.disable_symbol("eval");
    // After a dot, words that Rhai only keeps for the future are names, as in `re.match`.
    let after_dot = Cell::new(false);
    engine.on_parse_token(move |token, _, _| {
        let is_property = after_dot.replace(matches!(token, Token::Period | Token::Elvis));
        match token {
            Token::Reserved(word) if is_property && word.starts_with(char::is_alphabetic) => Token::Identifier(word),
            other => other,
        }
    });
    engine
}

impl Machine {
    pub fn new() -> Self {
        let (shared, mut engine) = (Rc::<Shared>::default(), parser());
        engine
            .set_max_expr_depths(limits::RHAI_NESTING * METERING_DEPTH, limits::RHAI_NESTING * METERING_DEPTH)
            .set_max_call_levels(limits::CALL_DEPTH as usize)
            .set_max_variables(MOST_VARIABLES)
            .set_max_string_size(limits::RHAI_TEXT_BYTES)
            .set_max_array_size(limits::RHAI_ITEMS)
            .set_max_map_size(limits::RHAI_ITEMS)
            // So that `**` can be replaced, and that what an operator makes is held to the sizes above.
            .set_fast_operators(false)
            .register_type_with_name::<Handle>("object");
        packages::ArithmeticPackage::new().register_into_engine(&mut engine);
        packages::LogicPackage::new().register_into_engine(&mut engine);
        packages::BasicStringPackage::new().register_into_engine(&mut engine);
        packages::MoreStringPackage::new().register_into_engine(&mut engine);
        packages::BasicIteratorPackage::new().register_into_engine(&mut engine);
        packages::BasicArrayPackage::new().register_into_engine(&mut engine);
        packages::BasicMapPackage::new().register_into_engine(&mut engine);
        let mut functions = Functions { module: Module::new(), shared: shared.clone() };
        functions.metering();
        functions.objects();
        functions.replacements();
        engine.register_global_module(functions.module.into());
        let [counting, reading, calling] = [(); 3].map(|()| shared.clone());
        engine.on_progress(move |_| {
            counting
                .with(|run| counting.stack.check().and_then(|()| run.rt.step(STEPS_AN_OPERATION)))
                .err()
                .map(|_| Dynamic::UNIT)
        });
        engine.on_var(move |name, _, context| reading.with(|run| variable(run, name, &context)));
        engine.on_missing_function(move |name, arguments, is_method, _| {
            calling.with(|run| Ok(run.call_missing(name, arguments, is_method)))
        });
        Self { parser: parser(), engine, shared }
    }
}

/// Called at each use of a variable. `None` leaves it to Rhai's scope.
fn variable(run: &mut Run, name: &str, context: &EvalContext) -> Outcome<Option<Dynamic>> {
    if let Some(value) = context.scope().get(name) {
        run.rt.step(weigh_for_search(value)? / BYTES_A_STEP)?;
        if value.is_shared() {
            run.rt.allocate_items(1)?;
            run.captured.push(value.clone());
        }
        return Ok(None);
    }
    match library::variable(&mut run.rt, &Name::new(name))? {
        Some(value) => to_dynamic(&mut run.rt, &value).map(Some),
        None if run.code.ast.iter_functions().any(|function| function.name == name) => Ok(None),
        None => {
            Err(library::undefined(&run.rt.variable_names()?, name, context.scope().iter_raw().map(|(name, ..)| name)))
        }
    }
}

type Arguments<'a, 'b> = &'a mut [&'b mut Dynamic];
type Body = Box<dyn Fn(&Shared, &NativeCallContext, Arguments) -> Evaluated>;

const ANY: TypeId = TypeId::of::<Dynamic>();
const ARRAY: TypeId = TypeId::of::<Array>();
const CHAR: TypeId = TypeId::of::<char>();
const CLOSURE: TypeId = TypeId::of::<FnPtr>();
const FLOAT: TypeId = TypeId::of::<f64>();
const INT: TypeId = TypeId::of::<i64>();
const OBJECT: TypeId = TypeId::of::<Handle>();
const TEXT: TypeId = TypeId::of::<ImmutableString>();

/// Native functions. Rhai calls each only with the types that it is registered for, so indexing them is safe.
struct Functions {
    module: Module,
    shared: Rc<Shared>,
}

impl Functions {
    fn add_calling(&mut self, name: &str, types: &[TypeId], body: Body) {
        let shared = self.shared.clone();
        let call = move |context: Option<NativeCallContext>, arguments: Arguments| match context {
            Some(context) => body(&shared, &context, arguments),
            None => Err("no context".into()),
        };
        let function = RhaiFunc::Method { func: Rc::new(call), has_context: true, is_pure: true, is_volatile: true };
        FuncRegistration::new(name).set_into_module_raw(&mut self.module, types, function);
    }

    fn add(&mut self, name: &str, types: &[TypeId], body: fn(&mut Run, Position, Arguments) -> Outcome<Dynamic>) {
        let call = move |shared: &Shared, context: &NativeCallContext, arguments: Arguments| {
            shared.with(|run| body(run, context.call_position(), arguments))
        };
        self.add_calling(name, types, Box::new(call));
    }

    fn metering(&mut self) {
        self.add(SEEN, &[INT, ANY], |run, _, arguments| {
            let weight = weigh(arguments[1])?;
            run.rt.step(weight / BYTES_A_STEP)?;
            run.rt.allocate(weight)?;
            observe(run, arguments, weight, false);
            Ok(arguments[1].take())
        });
        self.add(PEEK, &[INT], |run, _, _| Ok(run.rt.observations.is_some().into()));
        self.add(PEEK, &[INT, ANY], |run, _, arguments| {
            observe(run, arguments, weigh(arguments[1])?, true);
            Ok(Dynamic::UNIT)
        });
        self.add(IS_ANSWERED, &[INT], |run, _, arguments| {
            let name = answer_name(run, arguments[0]);
            Ok(run.rt.job.answers.iter().any(|(key, _)| *key == name).into())
        });
        self.add(ANSWER, &[INT], |run, _, arguments| {
            let answer = run.rt.answer(&answer_name(run, arguments[0]))?;
            to_dynamic(&mut run.rt, &answer.unwrap_or_default())
        });
        self.add(CAUGHT, &[ANY], |run, _, arguments| run.caught(arguments[0]));
    }

    fn objects(&mut self) {
        self.add("index$get$", &[OBJECT, ANY], |run, at, arguments| run::read(run, at, arguments[0], arguments[1]));
        self.add("index$set$", &[OBJECT, ANY, ANY], |run, at, arguments| {
            run::write(run, at, arguments[0], arguments[1], arguments[2]).map(Dynamic::from)
        });
        self.add("named", &[TypeId::of::<Map>()], |_, _, arguments| {
            Ok(Dynamic::from(Named(arguments[0].clone().try_cast().unwrap_or_default())))
        });
        for name in ["to_string", "to_debug", "print", "debug"] {
            self.add(name, &[OBJECT], |run, _, arguments| {
                let value = to_value(&mut run.rt, arguments[0])?;
                Ok(ops::text(&mut run.rt, &value)?.as_str().into())
            });
        }
        for operator in library::OPERATORS {
            let call = move |shared: &Shared, _: &NativeCallContext, arguments: Arguments| {
                shared.with(|run| calls::operate(&mut run.rt, operator, arguments[0], arguments[1]))
            };
            // Rhai's own powers of floats differ from one target to the next.
            let powers =
                [[FLOAT, FLOAT], [FLOAT, INT], [INT, FLOAT]].into_iter().filter(|_| operator == Operator::Power);
            for types in powers.chain([[OBJECT, ANY], [ANY, OBJECT]]) {
                self.add_calling(operator.symbol(), &types, Box::new(call));
            }
        }
        let shared = self.shared.clone();
        self.module.set_iter_result(OBJECT, move |object| {
            match shared.with(|run| to_array(&mut run.rt, &Handle::inside(&object).unwrap_or_default())) {
                Ok(items) => Box::new(items.into_iter().map(Ok)),
                Err(error) => Box::new(core::iter::once(Err(error))),
            }
        });
    }

    /// For those of Rhai's functions that can panic, hide an error, or allocate far more than they are given.
    fn replacements(&mut self) {
        for (name, in_place) in [("sort", true), ("order", false)] {
            for (ending, descending) in [("", false), ("_desc", true)] {
                let call = move |shared: &Shared, _: &NativeCallContext, arguments: Arguments| {
                    let sorted = shared.with(|run| sort_plainly(run, arguments[0], descending))?;
                    deliver(shared, arguments[0], sorted, in_place)
                };
                self.add_calling(&[name, ending].concat(), &[ARRAY], Box::new(call));
            }
            for ending in ["", "_by"] {
                let call = move |shared: &Shared, context: &NativeCallContext, arguments: Arguments| {
                    let items: Array = arguments[0].clone().try_cast().unwrap_or_default();
                    let sorted = merge_sort(items, &|a, b| is_after(shared, context, arguments[1], [a, b]))?;
                    deliver(shared, arguments[0], sorted.into(), in_place)
                };
                self.add_calling(&[name, ending].concat(), &[ARRAY, CLOSURE], Box::new(call));
            }
        }
        for types in [[ARRAY, INT, ANY], [TEXT, INT, CHAR], [TEXT, INT, TEXT]] {
            self.add("pad", &types, pad);
        }
        for types in [[TEXT, TEXT, TEXT], [TEXT, CHAR, TEXT]] {
            self.add("replace", &types, |run, _, arguments| {
                let [text, old, new] = [0, 1, 2].map(|index| to_value(&mut run.rt, arguments[index]));
                let replaced = access::call_method(&mut run.rt, &text?, "replace", Args::of(&[old?, new?]))?;
                change(arguments[0], to_dynamic(&mut run.rt, &replaced)?)
            });
        }
        for types in [[FLOAT, FLOAT], [FLOAT, INT]] {
            self.add("**=", &types, |run, _, arguments| {
                let power = calls::operate(&mut run.rt, Operator::Power, arguments[0], arguments[1])?;
                change(arguments[0], power)
            });
        }
        for kind in [INT, FLOAT, TEXT] {
            self.add("to_int", &[kind], |run, _, arguments| {
                let number = [to_value(&mut run.rt, arguments[0])?];
                let whole = ops::call(&mut run.rt, &builtins::lookup("int").unwrap_or_default(), Args::of(&number))?;
                to_dynamic(&mut run.rt, &whole)
            });
        }
    }
}

fn answer_name(run: &Run, index: &Dynamic) -> Str {
    index.as_int().ok().and_then(|index| run.code.site(index)?.answer.clone()).unwrap_or_default()
}

/// `arguments` are a site's number and its value, or with `of_root` the value of the variable that it starts with.
fn observe(run: &mut Run, arguments: Arguments, weight: usize, of_root: bool) -> Option<()> {
    let seen = run.rt.observations.as_mut().filter(|seen| seen.len() < MOST_OBSERVATIONS)?;
    let site = run.code.site(arguments[0].as_int().ok()?).filter(|_| weight <= LARGEST_OBSERVATION)?;
    let range = run.code.in_whole_text(if of_root { site.root.as_ref()? } else { &site.range });
    seen.push(Observation { range, value: snapshot(arguments[1])? });
    Some(())
}

fn change(target: &mut Dynamic, value: Dynamic) -> Outcome<Dynamic> {
    let is_free = !target.is_read_only();
    let target = target.write_lock::<Dynamic>().filter(|_| is_free);
    *target.ok_or_else(|| Raised::type_error("a constant cannot be changed"))? = value;
    Ok(Dynamic::UNIT)
}

fn deliver(shared: &Shared, target: &mut Dynamic, result: Dynamic, in_place: bool) -> Evaluated {
    if in_place { shared.with(|_| change(target, result)) } else { Ok(result) }
}

fn sort_plainly(run: &mut Run, items: &Dynamic, descending: bool) -> Outcome<Dynamic> {
    let (list, keywords) = (to_value(&mut run.rt, items)?, [("reverse".into(), descending.into())]);
    access::call_method(&mut run.rt, &list, "sort", Args { positional: &[], keywords: &keywords })?;
    let were_chars = items.read_lock::<Array>().is_some_and(|items| items.iter().all(Dynamic::is_char));
    let as_char = |item: &Value| item.as_str()?.chars().next().filter(|_| were_chars).map(Dynamic::from);
    let sorted = ops::collect(&mut run.rt, &list)?;
    let sorted = sorted.iter().map(|item| as_char(item).map_or_else(|| to_dynamic(&mut run.rt, item), Ok));
    sorted.collect::<Outcome<Array>>().map(Dynamic::from)
}

/// A comparer gives a number, whose sign is the order, or `true` for items that are in order.
fn is_after(shared: &Shared, context: &NativeCallContext, comparer: &Dynamic, pair: [&Dynamic; 2]) -> Evaluated<bool> {
    shared.with(|run| run.rt.step((weigh(pair[0])? + weigh(pair[1])?) / BYTES_A_STEP))?;
    let comparer = comparer.read_lock::<FnPtr>().ok_or("the comparer is in use")?;
    let verdict = comparer.call_raw(context, None, pair.map(Dynamic::clone))?;
    shared.with(|run| match to_value(&mut run.rt, &verdict)? {
        Value::Bool(in_order) => Ok(!in_order),
        number => Ok(ops::to_float(&mut run.rt, &number)?.partial_cmp(&0.0) == Some(Ordering::Greater)),
    })
}

/// Stable, and unlike the library's it neither panics on a comparer that contradicts itself nor hides its errors.
fn merge_sort(mut items: Array, is_after: &dyn Fn(&Dynamic, &Dynamic) -> Evaluated<bool>) -> Evaluated<Array> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut second = merge_sort(items.split_off(items.len() / 2), is_after)?.into_iter().peekable();
    let mut merged = Array::new();
    for item in merge_sort(items, is_after)? {
        while second.peek().map_or(Ok(false), |other| is_after(&item, other))? {
            merged.extend(second.next());
        }
        merged.push(item);
    }
    merged.extend(second);
    Ok(merged)
}

fn pad(run: &mut Run, _: Position, arguments: Arguments) -> Outcome<Dynamic> {
    let length = arguments[1].as_int().unwrap_or(0).max(0);
    let length =
        usize::try_from(length).ok().filter(|length| *length <= limits::RHAI_TEXT_BYTES).ok_or_else(too_large)?;
    let each = if arguments[0].is_array() { weigh(arguments[2])? } else { size_of::<char>() };
    run.rt.allocate(length.saturating_mul(each))?;
    let padded = match arguments[0].clone().try_cast_result::<Array>() {
        Ok(mut items) => {
            items.resize(length.max(items.len()), arguments[2].clone());
            items.into()
        }
        Err(text) => {
            let (text, filler) = (text.to_string(), arguments[2].to_string());
            let missing = length.saturating_sub(text.chars().count());
            text.chars().chain(filler.chars().cycle().take(missing)).collect::<String>().into()
        }
    };
    change(arguments[0], padded)
}
