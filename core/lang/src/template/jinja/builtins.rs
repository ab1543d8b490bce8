//! Those of minijinja's filters, tests and functions that `library` and `filters` do not replace.
//!
//! `Environment::new` would link the replaced ones too, which only adds to the browser's download.

use allot_base::prelude::*;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, ErrorKind, State, UndefinedBehavior, Value, filters, functions, tests};

use super::budget;

macro_rules! add {
    ($environment:ident.$method:ident: $($names:literal $function:path),*) => {
        $($names.split(' ').for_each(|name| $environment.$method(name, $function));)*
    };
}

pub(super) fn add_to(environment: &mut Environment) {
    use filters::{attr, capitalize, chain, escape, lines, list, lower, map, safe, title, trim, upper};
    use filters::{reject, rejectattr, select, selectattr};
    use tests::*;
    add!(environment.add_filter: "attr" attr, "capitalize" capitalize, "chain" chain, "escape e" escape, "first" first,
        "groupby" groupby, "last" last, "length count" length, "lines" lines, "list" list, "lower" lower, "map" map,
        "pprint" pprint, "reject" reject, "rejectattr" rejectattr, "reverse" reverse, "safe" safe, "select" select,
        "selectattr" selectattr, "title" title, "trim" trim, "upper" upper);
    add!(environment.add_test: "boolean" is_boolean, "divisibleby" divides, "endingwith" is_endingwith,
        "eq equalto ==" is_eq, "even" is_even, "false" is_false, "filter" is_filter, "float" is_float, "ge >=" is_ge,
        "gt greaterthan >" is_gt, "in" is_in, "integer int" is_integer, "le <=" is_le, "lower" is_lower,
        "lt lessthan <" is_lt, "mapping" is_mapping, "ne !=" is_ne, "none" is_none, "odd" is_odd,
        "safe escaped" is_safe, "sameas" is_sameas, "startingwith" is_startingwith, "string" is_string,
        "test" is_test, "true" is_true, "upper" is_upper);
    add!(environment.add_function: "dict" functions::dict, "namespace" functions::namespace);
}

/// minijinja's public filters take an undefined value for an empty one. Ansible's do not.
fn defined<'a>(state: &State, value: &'a Value) -> Result<&'a Value, Error> {
    if state.undefined_behavior() == UndefinedBehavior::Strict && value.is_undefined() {
        filters::list(state, value.clone())?;
    }
    Ok(value)
}

fn paid<'a>(state: &State, value: &'a Value) -> Result<&'a Value, Error> {
    budget::pay_for(state, value, 0).and_then(|()| defined(state, value))
}

fn length(state: &State, value: &Value) -> Result<usize, Error> {
    filters::length(defined(state, value)?)
}

fn first(state: &State, value: &Value) -> Result<Value, Error> {
    filters::first(defined(state, value)?)
}

fn last(state: &State, value: &Value) -> Result<Value, Error> {
    filters::last(paid(state, value)?.clone())
}

fn reverse(state: &State, value: &Value) -> Result<Value, Error> {
    filters::reverse(paid(state, value)?)
}

fn groupby(state: &State, value: &Value, attribute: Option<&str>, named: Kwargs) -> Result<Value, Error> {
    filters::groupby(paid(state, value)?.clone(), attribute, named)
}

fn pprint(state: &State, value: &Value) -> Result<String, Error> {
    budget::pay_for(state, value, 0).map(|()| filters::pprint(value))
}

fn divides(value: &Value, divisor: &Value) -> Result<bool, Error> {
    if divisor.is_number() && !divisor.is_true() {
        return Err(Error::new(ErrorKind::InvalidOperation, "cannot divide by zero"));
    }
    Ok(tests::is_divisibleby(value, divisor))
}
