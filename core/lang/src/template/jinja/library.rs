//! Filters, tests and methods that run in the engine's own Python.
//!
//! Jinja and Ansible are Python programs, so what a filter does with an odd argument, how it formats a number and what
//! its patterns match are Python's behaviour. The functions in `library/` get all of that from the interpreter.
//!
//! `test_NAME` is a test. `text_NAME`, `number_NAME` and `list_NAME` are filters, which take an unknown variable for
//! its placeholder text, for 1, and for an empty collection.

use allot_base::prelude::*;
use minijinja::value::{Rest, Tuple, ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::budget;
use super::changeable::entries;
use super::variables::Placeholder;
use crate::script::{Mode, Program, access, ops, python};
use crate::value::{self, Args, Entries, Outcome, Raised, Runtime};

const SOURCES: [&str; 3] =
    [include_str!("library/standard.py"), include_str!("library/ansible.py"), include_str!("library/write_yaml.py")];

std::thread_local! {
    /// Each source as a program that gives a dict of its functions.
    static PROGRAMS: [core::cell::OnceCell<Option<Rc<dyn Program>>>; SOURCES.len()] = Default::default();
}

#[derive(Clone, Copy)]
enum Unknown {
    Text,
    Number,
    Empty,
}

pub(super) fn add_to(environment: &mut Environment) {
    for (index, source) in SOURCES.iter().enumerate() {
        for function in source.lines().filter_map(|line| Some(line.strip_prefix("def ")?.split_once('(')?.0)) {
            let Some((kind, name)) = function.split_once('_') else { continue };
            let unknown = match kind {
                "text" => Unknown::Text,
                "number" => Unknown::Number,
                "list" | "test" => Unknown::Empty,
                _ => continue,
            };
            let call = move |state: &State, args: Rest<ValueOrKwargs>| {
                run(state, &args.into_values(), unknown, &|rt, args| {
                    let function = find(rt, index, function)?;
                    ops::call(rt, &function, args)
                })
                .map_err(|error| match error.detail() {
                    Some(detail) => Error::new(error.kind(), format!("`{name}`: {detail}")),
                    None => error,
                })
            };
            for name in [name.to_owned(), format!("ansible.builtin.{name}")] {
                match kind {
                    "test" => environment.add_test(name, move |state: &State, args| Ok(call(state, args)?.is_true())),
                    _ => environment.add_filter(name, call),
                }
            }
        }
    }
}

fn find(rt: &mut Runtime, source: usize, function: &str) -> Outcome {
    let compile = || python::compile(&[SOURCES[source], "globals()"].concat(), Mode::Expression).ok();
    let program = PROGRAMS.with(|programs| programs[source].get_or_init(compile).clone());
    let functions = program.ok_or_else(|| Raised::unsupported(function))?.run(rt)?;
    ops::item(rt, &functions, &function.into())
}

/// `subject.name(...)`, for a method that changes nothing.
pub(super) fn call_method(state: &State, subject: &Value, name: &str, args: &[Value]) -> Result<Value, Error> {
    run(state, &[core::slice::from_ref(subject), args].concat(), Unknown::Text, &|rt, args| {
        let Some((subject, positional)) = args.positional.split_first() else { return Ok(value::Value::None) };
        access::call_method(rt, subject, name, Args { positional, ..args })
    })
}

fn run(
    state: &State,
    args: &[Value],
    unknown: Unknown,
    work: &dyn Fn(&mut Runtime, Args) -> Outcome,
) -> Result<Value, Error> {
    let mut rt = Runtime::default();
    let (mut positional, mut keywords) = (Vec::new(), Vec::new());
    for argument in args {
        budget::pay_for(state, argument, 0)?;
        if !argument.is_kwargs() {
            positional.push(to_python(&mut rt, argument, unknown)?);
            continue;
        }
        for (name, value) in entries(argument)? {
            keywords.push((name.to_string().into(), to_python(&mut rt, &value, Unknown::Text)?));
        }
    }
    let result = work(&mut rt, Args { positional: &positional, keywords: &keywords });
    let result = result.and_then(|result| from_python(&mut rt, &result)).map_err(failure)?;
    state.consume_fuel(rt.steps_taken())?;
    budget::pay_for(state, &result, 0).map(|()| result)
}

fn failure(raised: Raised) -> Error {
    if raised.is(&value::exceptions::LIMIT_EXCEEDED) {
        return ErrorKind::OutOfFuel.into();
    }
    let exception = raised.exception();
    let message = ops::text(&mut Runtime::default(), &value::Value::Exception(exception.clone())).unwrap_or_default();
    // Python names the function that got the wrong arguments, and the template knows it by another name.
    let message = message.split_once("() ").map_or(&*message, |(_, complaint)| complaint);
    let is_key = raised.is(&value::exceptions::KEY_ERROR);
    Error::new(ErrorKind::InvalidOperation, if is_key { format!("there is no {message}") } else { message.into() })
}

/// The value must have been paid for, which bounds its size and depth.
fn to_python(rt: &mut Runtime, value: &Value, unknown: Unknown) -> Result<value::Value, Error> {
    let made = match (value.kind(), unknown) {
        // The library's own error for this names the key that was missing.
        (ValueKind::Undefined, _) => return Err(value.get_attr("").err().unwrap_or(ErrorKind::UndefinedError.into())),
        (_, Unknown::Number) if Placeholder::is(value) => Ok(value::Value::Int(1)),
        (_, Unknown::Empty) if Placeholder::is(value) => rt.dict(Entries::default()),
        (ValueKind::None, _) => Ok(value::Value::None),
        (ValueKind::Bool, _) => Ok(value.is_true().into()),
        (ValueKind::Number, _) if value.is_integer() => Ok(i64::try_from(value.clone())?.into()),
        (ValueKind::Number, _) => Ok(f64::try_from(value.clone())?.into()),
        (ValueKind::Seq | ValueKind::Iterable, _) => {
            let items = value.try_iter()?.map(|item| to_python(rt, &item, Unknown::Text));
            let items = items.collect::<Result<Vec<_>, _>>()?;
            if value.is_tuple() { rt.tuple(items) } else { rt.list(items) }
        }
        (ValueKind::Map, _) if !Placeholder::is(value) => {
            let mut made = Entries::default();
            for (key, item) in entries(value)? {
                let key = to_python(rt, &key, Unknown::Text)?;
                made.insert(ops::key(rt, &key).map_err(failure)?, to_python(rt, &item, Unknown::Text)?);
            }
            rt.dict(made)
        }
        _ => rt.string(&value.to_string()),
    };
    made.map_err(failure)
}

fn from_python(rt: &mut Runtime, value: &value::Value) -> Outcome<Value> {
    let all = |rt: &mut Runtime| -> Outcome<Vec<Value>> {
        ops::collect(rt, value)?.iter().map(|item| from_python(rt, item)).collect()
    };
    rt.nested(|rt| {
        Ok(match value {
            value::Value::None => ().into(),
            value::Value::Bool(flag) => (*flag).into(),
            value::Value::Int(number) => (*number).into(),
            value::Value::Float(number) => (*number).into(),
            value::Value::Str(text) => rt.allocate(text.len()).map(|()| text.as_str().into())?,
            value::Value::List(_) => all(rt)?.into(),
            value::Value::Tuple(_) => Tuple::from(all(rt)?).into(),
            value::Value::Dict(dict) => {
                let items =
                    dict.entries.borrow().values().map(|it| from_python(rt, it)).collect::<Outcome<Vec<_>>>()?;
                Value::from_pairs(all(rt)?.into_iter().zip(items))
            }
            other => ops::text(rt, other)?.as_str().into(),
        })
    })
}
