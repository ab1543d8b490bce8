//! The filters, tests and methods that must see a value as it is: undefined, a placeholder, or too large to copy.

use allot_base::prelude::*;
use allot_base::source::{SourceFile, yaml};
use minijinja::value::{Kwargs, Tuple, ValueKind};
use minijinja::{Environment, Error, ErrorKind, Output, State, UndefinedBehavior, Value};

use super::changeable::{changeable, entries};
use super::variables::{Placeholder, to_value};
use super::{budget, library};

pub(super) fn add_to(environment: &mut Environment) {
    environment.set_formatter(print);
    environment.set_unknown_method_callback(call_method);
    environment.add_test("defined", |value: Value| !Placeholder::is_unset(&value));
    environment.add_test("undefined", |value: Value| Placeholder::is_unset(&value));
    environment.add_filter("_changeable", changeable);
    for prefix in ["", "ansible.builtin."] {
        environment.add_filter(format!("{prefix}default"), default);
        environment.add_filter(format!("{prefix}d"), default);
        environment.add_filter(format!("{prefix}mandatory"), mandatory);
        environment.add_filter(format!("{prefix}ternary"), ternary);
        environment.add_filter(format!("{prefix}extract"), extract);
        environment.add_filter(format!("{prefix}from_yaml"), from_yaml);
    }
}

/// As in Ansible, `None` prints nothing.
fn print(out: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    budget::pay_for(state, value, 0)?;
    match value.kind() {
        ValueKind::Undefined if state.undefined_behavior() == UndefinedBehavior::Chainable => {
            value.get_attr("").map(drop)
        }
        ValueKind::None => Ok(()),
        ValueKind::Undefined | ValueKind::String => minijinja::escape_formatter(out, state, value),
        _ if value.is_integer() => minijinja::escape_formatter(out, state, value),
        _ => Ok(write!(out, "{}", state.apply_filter("_printed", core::slice::from_ref(value))?)?),
    }
}

fn call_method(state: &mut State, subject: &Value, name: &str, args: &[Value]) -> Result<Value, Error> {
    let column = |pick: fn((Value, Value)) -> Value| {
        state.consume_fuel(subject.len().unwrap_or(0) as u64)?;
        Ok(entries(subject)?.into_iter().map(pick).collect::<Vec<_>>().into())
    };
    match (subject.kind(), name, args) {
        (ValueKind::Map, "keys", []) => column(|(key, _)| key),
        (ValueKind::Map, "values", []) => column(|(_, value)| value),
        (ValueKind::Map, "items", []) => column(|(key, value)| Tuple::from(vec![key, value]).into()),
        (ValueKind::Map, "get", [key, fallback @ ..]) if fallback.len() < 2 => {
            let found = Some(subject.get_item(key)?).filter(|found| !found.is_undefined());
            Ok(found.or(fallback.first().cloned()).unwrap_or(().into()))
        }
        (ValueKind::Map | ValueKind::Seq, "copy", []) => changeable(subject.clone()),
        (ValueKind::String, ..) | (ValueKind::Seq, "count" | "index", _) => {
            library::call_method(state, subject, name, args)
        }
        _ => Err(ErrorKind::UnknownMethod.into()),
    }
}

/// An argument that was given in its place or by its name.
fn either(placed: Option<&Value>, named: &Kwargs, name: &str) -> Result<Option<Value>, Error> {
    if named.has(name) { named.get(name).map(Some) } else { Ok(placed.cloned()) }
}

/// Splits the arguments after the first into those given by place and by name.
fn arguments(mut args: Vec<Value>, most: usize) -> Result<(Vec<Value>, Kwargs), Error> {
    let named = args.pop_if(|last| last.is_kwargs()).unwrap_or_default();
    if args.len() > most {
        return Err(ErrorKind::TooManyArguments.into());
    }
    Ok((args, named.try_into()?))
}

type Rest = minijinja::value::Rest<minijinja::value::ValueOrKwargs>;

fn default(value: Value, rest: Rest) -> Result<Value, Error> {
    let (placed, named) = arguments(rest.into_values(), 2)?;
    let other = either(placed.first(), &named, "default_value")?.unwrap_or("".into());
    let if_false = either(placed.get(1), &named, "boolean")?.is_some_and(|flag| flag.is_true());
    named.assert_all_used()?;
    Ok(if Placeholder::is_unset(&value) || (if_false && !value.is_true()) { other } else { value })
}

fn mandatory(value: Value, rest: Rest) -> Result<Value, Error> {
    let (placed, named) = arguments(rest.into_values(), 1)?;
    match either(placed.first(), &named, "msg")? {
        Some(message) if value.is_undefined() => Err(Error::new(ErrorKind::InvalidOperation, message.to_string())),
        _ if value.is_undefined() => value.get_attr(""),
        _ => named.assert_all_used().map(|()| value),
    }
}

fn ternary(test: Value, rest: Rest) -> Result<Value, Error> {
    let (placed, named) = arguments(rest.into_values(), 3)?;
    let [yes, no, if_none] =
        [0, 1, 2].map(|at| either(placed.get(at), &named, ["true_val", "false_val", "none_val"][at]));
    let (Some(yes), Some(no)) = (yes?, no?) else { return Err(ErrorKind::MissingArgument.into()) };
    named.assert_all_used()?;
    match if_none?.filter(|other| test.is_none() && !other.is_none()) {
        Some(other) => Ok(other),
        None if test.is_undefined() => test.get_attr(""),
        None => Ok(if test.is_true() { yes } else { no }),
    }
}

fn extract(key: Value, container: Value, rest: Rest) -> Result<Value, Error> {
    let (placed, named) = arguments(rest.into_values(), 1)?;
    let further = match either(placed.first(), &named, "morekeys")? {
        Some(keys) if keys.kind() == ValueKind::Seq => keys.try_iter()?.collect(),
        key => Vec::from_iter(key),
    };
    further.iter().try_fold(container.get_item(&key)?, |inner, key| inner.get_item(key))
}

fn from_yaml(text: Value) -> Result<Value, Error> {
    let Some(text) = text.as_str() else { return Ok(text) };
    match yaml::parse_as_ansible(&SourceFile::new("", text)) {
        Ok((document, _)) => Ok(to_value(&document.map(|node| node.to_data()).unwrap_or_default())),
        Err(problem) => Err(Error::new(ErrorKind::InvalidOperation, problem.message)),
    }
}
