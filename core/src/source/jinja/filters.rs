//! The filters and tests that Ansible adds to Jinja, and Python's methods.

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::budget;
use super::changeable::{changeable, entries};
use super::variables::{StandIn, to_data, to_value};
use crate::data::Data;
use crate::prelude::*;
use crate::quantity;
use crate::script::{modules, ops};
use crate::source::{SourceFile, yaml};
use crate::value::{self, Args, Outcome, Runtime};

type Filtered<T = Value> = Result<T, Error>;

pub(super) fn add_to(environment: &mut Environment) {
    environment.set_unknown_method_callback(|state, subject, name, args| {
        if subject.as_str().is_some() {
            budget::pay_for_call(state, name, &[core::slice::from_ref(subject), args].concat())?;
        }
        minijinja_contrib::pycompat::unknown_method_callback(state, subject, name, args)
    });
    environment.add_test("defined", |value: Value| !StandIn::is_unset(&value));
    environment.add_test("undefined", |value: Value| StandIn::is_unset(&value));
    environment.add_test("truthy", |value: Value| value.is_true());
    environment.add_test("falsy", |value: Value| !value.is_true());
    environment.add_test("contains", |within: Value, item: Value| match (within.as_str(), item.as_str()) {
        (Some(text), Some(part)) => Ok(text.contains(part)),
        _ => Ok::<_, Error>(items(&within)?.contains(&item)),
    });
    for (name, function) in [("match", "match"), ("search", "search"), ("regex", "search")] {
        environment.add_test(name, move |state: &State, text: String, pattern: String, options: Kwargs| {
            Ok::<_, Error>(python_re(state, function, &[&flagged(&pattern, &options)?, &text])?.is_some())
        });
    }
    for name in ["default", "d"] {
        environment.add_filter(name, |value: Value, other: Option<Value>, if_false: Option<bool>, named: Kwargs| {
            let if_false = if_false.or(named.get("boolean")?).unwrap_or(false);
            let is_replaced = StandIn::is_unset(&value) || (if_false && !value.is_true());
            Ok::<_, Error>(if is_replaced { other.unwrap_or_else(|| "".into()) } else { value })
        });
    }
    environment.add_filter("mandatory", |value: Value, _message: Option<Value>| defined(&value).map(|()| value));
    environment
        .add_filter("bool", |value: String| matches!(&*value.to_lowercase(), "true" | "yes" | "on" | "1" | "1.0"));
    environment.add_filter("int", |value: Value, fallback: Option<Value>, named: Kwargs| {
        defined(&value)?;
        let whole = value.as_i64().or_else(|| value.as_str()?.trim().parse().ok());
        number_or(whole.or_else(|| Some(to_float(&value)? as i64)).map(Value::from), fallback, &named, 0.into())
    });
    environment.add_filter("float", |value: Value, fallback: Option<Value>, named: Kwargs| {
        defined(&value)?;
        number_or(to_float(&value).map(Value::from), fallback, &named, 0.0.into())
    });
    environment.add_filter("truncate", minijinja_contrib::filters::truncate);
    environment.add_filter("_changeable", changeable);
    environment.add_filter("_percent", |state: &mut State, format: Value, values: Value| {
        let values = if values.is_tuple() { items(&values)? } else { vec![values] };
        state.apply_filter("format", &[vec![format], values].concat())
    });
    environment.add_filter("ternary", |test: Value, yes: Value, no: Value| if test.is_true() { yes } else { no });
    environment.add_filter("basename", |path: String| path.rsplit('/').next().unwrap_or_default().to_owned());
    environment
        .add_filter("dirname", |path: String| path.rfind('/').map_or("", |slash| &path[..slash.max(1)]).to_owned());
    environment.add_filter("quote", quote);
    environment.add_filter("comment", |text: String| {
        format!("#\n{}#", text.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect::<String>())
    });
    environment.add_filter("human_to_bytes", |text: String| quantity::bytes(&text).map_err(invalid));
    environment.add_filter(
        "regex_replace",
        |state: &State, text: String, pattern: String, with: Option<String>, options: Kwargs| {
            python_re(state, "sub", &[&flagged(&pattern, &options)?, &with.unwrap_or_default(), &text])
        },
    );
    environment.add_filter("regex_search", |state: &State, text: String, pattern: String, options: Kwargs| {
        python_re(state, "search", &[&flagged(&pattern, &options)?, &text])
    });
    environment.add_filter("regex_escape", |state: &State, text: String| python_re(state, "escape", &[&text]));
    add_collection_filters(environment);
    add_document_filters(environment);
}

fn add_collection_filters(environment: &mut Environment) {
    environment.add_filter("items", |map: Value| {
        Ok::<Vec<Value>, Error>(entries(&map)?.into_iter().map(|(key, value)| vec![key, value].into()).collect())
    });
    environment.add_filter("dict2items", |map: Value| {
        let item = |(key, value)| Value::from_pairs([("key", key), ("value", value)]);
        Ok::<Vec<Value>, Error>(entries(&map)?.into_iter().map(item).collect())
    });
    environment.add_filter("items2dict", |list: Value, named: Kwargs| {
        let key = named.get::<Option<&str>>("key_name")?.unwrap_or("key");
        let value = named.get::<Option<&str>>("value_name")?.unwrap_or("value");
        let entry = |item: &Value| Ok((item.get_attr(key)?, item.get_attr(value)?));
        Ok::<_, Error>(Value::from_pairs(items(&list)?.iter().map(entry).collect::<Filtered<Vec<_>>>()?))
    });
    environment.add_filter("combine", |base: Value, over: Value, named: Kwargs| {
        let is_recursive = named.get::<Option<bool>>("recursive")?.unwrap_or(false);
        named.assert_all_used().and_then(|()| combine(&base, &over, is_recursive))
    });
    environment.add_filter("flatten", |list: Value| flatten(&list));
    for (name, keeps_shared) in [("intersect", true), ("difference", false)] {
        environment.add_filter(name, move |state: &mut State, left: Value, right: Value| {
            let right: alloc::collections::BTreeSet<Value> = paid_items(state, &right)?.into_iter().collect();
            let kept: Vec<Value> =
                items(&left)?.into_iter().filter(|item| right.contains(item) == keeps_shared).collect();
            Ok::<_, Error>(distinct(kept))
        });
    }
    environment.add_filter("union", |state: &mut State, left: Value, right: Value| {
        Ok::<_, Error>(distinct([items(&left)?, paid_items(state, &right)?].concat()))
    });
}

/// Their layout options are accepted and have no effect, since the result is read as YAML and not by a person.
fn add_document_filters(environment: &mut Environment) {
    for name in ["to_json", "tojson"] {
        environment.add_filter(name, |value: Value, _layout: Kwargs| python_json(&to_data(&value)));
    }
    environment.add_filter("to_nice_json", |value: Value, _layout: Kwargs| {
        serde_json::to_string_pretty(&sorted(&to_data(&value))).map_err(invalid)
    });
    environment.add_filter("to_yaml", |value: Value, _layout: Kwargs| to_yaml(&value, true));
    environment.add_filter("to_nice_yaml", |value: Value, _layout: Kwargs| to_yaml(&value, false));
    for name in ["from_json", "from_yaml"] {
        environment.add_filter(name, |text: String| {
            let document = yaml::parse(&SourceFile::new("", &text), 0).map_err(|problem| invalid(problem.message))?;
            Ok::<_, Error>(to_value(&document.map(|node| node.to_data()).unwrap_or_default()))
        });
    }
}

fn defined(value: &Value) -> Filtered<()> {
    if value.is_undefined() { Err(ErrorKind::UndefinedError.into()) } else { Ok(()) }
}

fn to_float(value: &Value) -> Option<f64> {
    match value.kind() {
        _ if StandIn::is(value) => Some(1.0),
        ValueKind::Bool => Some(u8::from(value.is_true()).into()),
        ValueKind::String => value.as_str()?.trim().parse().ok(),
        _ => value.clone().try_into().ok(),
    }
}

/// Jinja's conversions give a default where they fail.
fn number_or(number: Option<Value>, fallback: Option<Value>, named: &Kwargs, zero: Value) -> Filtered {
    let fallback = fallback.or(named.get("default")?).unwrap_or(zero);
    named.assert_all_used().map(|()| number.unwrap_or(fallback))
}

fn invalid(error: impl ToString) -> Error {
    Error::new(ErrorKind::InvalidOperation, error.to_string())
}

fn items(value: &Value) -> Filtered<Vec<Value>> {
    Ok(value.try_iter()?.collect())
}

fn paid_items(state: &State, value: &Value) -> Filtered<Vec<Value>> {
    budget::pay_for(state, value, 0).and_then(|()| items(value))
}

fn distinct(mut items: Vec<Value>) -> Vec<Value> {
    let mut seen = alloc::collections::BTreeSet::new();
    items.retain(|item| seen.insert(item.clone()));
    items
}

fn flatten(list: &Value) -> Filtered<Vec<Value>> {
    let part = |item: Value| if item.kind() == ValueKind::Seq { flatten(&item) } else { Ok(vec![item]) };
    Ok(list.try_iter()?.filter(|item| !item.is_none()).map(part).collect::<Filtered<Vec<_>>>()?.concat())
}

fn combine(base: &Value, over: &Value, is_recursive: bool) -> Filtered {
    let mut combined = entries(base)?;
    for (key, value) in entries(over)? {
        let under = base.get_item(&key)?;
        let is_merged = is_recursive && under.kind() == ValueKind::Map && value.kind() == ValueKind::Map;
        combined.push((key, if is_merged { combine(&under, &value, true)? } else { value }));
    }
    Ok(Value::from_pairs(combined))
}

fn quote(text: String) -> String {
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "_@%+=:,./-".contains(character);
    if !text.is_empty() && text.chars().all(is_safe) { text } else { format!("'{}'", text.replace('\'', r#"'"'"'"#)) }
}

fn flagged(pattern: &str, options: &Kwargs) -> Filtered<String> {
    let flag = |name, flag| Ok::<_, Error>(if options.get::<Option<bool>>(name)? == Some(true) { flag } else { "" });
    let pattern = [flag("ignorecase", "(?i)")?, flag("multiline", "(?m)")?, pattern].concat();
    options.assert_all_used().map(|()| pattern)
}

/// Calls a function of the rules' own `re` module, and gives the text that it made or matched.
fn python_re(state: &State, function: &str, args: &[&str]) -> Filtered<Option<String>> {
    const COMPILING_STEPS: u64 = 1000;
    let call = |rt: &mut Runtime| -> Outcome<Option<String>> {
        let module = modules::find("re").map_or(value::Value::None, value::Value::Module);
        let args: Vec<value::Value> = args.iter().map(|text| (*text).into()).collect();
        let result = match ops::call_method(rt, &module, function, Args::of(&args))? {
            found @ value::Value::Object(_) => ops::call_method(rt, &found, "group", Args::default())?,
            other => other,
        };
        Ok(result.as_str().map(ToOwned::to_owned))
    };
    let mut rt = Runtime::default();
    let text =
        call(&mut rt).map_err(|raised| match raised.exception().args.first().and_then(value::Value::as_str) {
            Some(message) if raised.is_catchable() => invalid(message),
            _ => ErrorKind::OutOfFuel.into(),
        })?;
    state.consume_fuel(COMPILING_STEPS + rt.steps_taken())?;
    budget::pay(state, text.as_ref().map_or(0, String::len) as u64).map(|()| text)
}

/// With Python's spaces after `,` and `:`, which a plain YAML scalar or a comparison of texts would notice.
fn python_json(data: &Data) -> String {
    match data {
        Data::List(items) => format!("[{}]", items.iter().map(python_json).collect::<Vec<_>>().join(", ")),
        Data::Map(entries) => {
            let entry = |(key, value): &(Str, Data)| format!("{}: {}", Data::Str(key.clone()), python_json(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}

/// PyYAML sorts keys, and order matters to rules. With `is_compact`, a collection of scalars goes on one line.
fn to_yaml(value: &Value, is_compact: bool) -> String {
    let data = sorted(&to_data(value));
    let is_scalar = |data: &Data| !matches!(data, Data::List(_) | Data::Map(_));
    let is_flat = data.as_list().unwrap_or_default().iter().all(is_scalar)
        && data.as_map().unwrap_or_default().iter().all(|(_, value)| is_scalar(value));
    match &data {
        _ if is_compact && is_flat => python_json(&data) + "\n",
        Data::List(items) if !items.is_empty() => items.iter().map(|it| format!("- {}\n", yaml::flow(it))).collect(),
        Data::Map(entries) if !entries.is_empty() => format!("{}\n", yaml::block(&data, 0).trim_start()),
        _ => yaml::flow(&data) + "\n",
    }
}

fn sorted(data: &Data) -> Data {
    match data {
        Data::List(items) => Data::list(items.iter().map(sorted)),
        Data::Map(entries) => Data::map(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), sorted(value)))
                .collect::<alloc::collections::BTreeMap<_, _>>(),
        ),
        scalar => scalar.clone(),
    }
}
