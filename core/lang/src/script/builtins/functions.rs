//! The built-in functions that work on any value or any iterable.

use allot_base::prelude::*;

use crate::script::access;
use crate::script::classes::{self, class_of};
use crate::script::ops::{self, type_name};
use crate::value::exceptions::ATTRIBUTE_ERROR;
use crate::value::{Args, Class, Operator, Outcome, Raised, Runtime, Value};

/// `min`, which keeps what is `Less`, and `max`.
pub fn extreme(rt: &mut Runtime, args: Args, name: &str, better: Operator) -> Outcome {
    let ([], [key, default]) = Args { positional: &[], ..args }.bind(name, [], ["key", "default"])?;
    let mut best: Option<(Value, Value)> = None;
    let mut consider = |rt: &mut Runtime, item: Value| -> Outcome<()> {
        let rank = match key {
            None | Some(Value::None) => item.clone(),
            Some(key) => ops::call(rt, key, Args::of(core::slice::from_ref(&item)))?,
        };
        if best.as_ref().map_or(Ok(true), |(best, _)| ops::compare(rt, better, &rank, best))? {
            best = Some((rank, item));
        }
        Ok(())
    };
    match args.positional {
        [] => return Err(Raised::type_error(format!("{name} expected at least 1 argument, got 0"))),
        [items] => {
            let mut cursor = ops::iterate(rt, items)?;
            while let Some(item) = cursor.next(rt)? {
                consider(rt, item)?;
            }
        }
        _ if default.is_some() => {
            let message = format!("Cannot specify a default for {name}() with multiple positional arguments");
            return Err(Raised::type_error(message));
        }
        items => items.iter().try_for_each(|item| consider(rt, item.clone()))?,
    }
    let best = best.map(|(_, item)| item).or_else(|| default.cloned());
    best.ok_or_else(|| Raised::value_error(format!("{name}() arg is an empty sequence")))
}

/// `any`, which stops at a true item, and `all`, which stops at a false one.
pub fn quantify(rt: &mut Runtime, args: Args, name: &str, decisive: bool) -> Outcome {
    let mut cursor = ops::iterate(rt, &args.exactly::<1>(name)?[0])?;
    while let Some(item) = cursor.next(rt)? {
        if ops::truth(rt, &item)? == decisive {
            return Ok(Value::Bool(decisive));
        }
    }
    Ok(Value::Bool(!decisive))
}

pub fn sum(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], [start]) = args.bind("sum", ["iterable"], ["start"])?;
    let (mut cursor, mut total) = (ops::iterate(rt, items)?, start.cloned().unwrap_or(Value::Int(0)));
    if let Value::Str(_) = total {
        return Err(Raised::type_error("sum() can't sum strings [use ''.join(seq) instead]"));
    }
    while let Some(item) = cursor.next(rt)? {
        total = ops::binary(rt, Operator::Add, &total, &item)?;
    }
    Ok(total)
}

pub fn sorted(rt: &mut Runtime, args: Args) -> Outcome {
    let [items] = Args::of(args.positional).exactly("sorted")?;
    let list = ops::collect(rt, items).and_then(|items| rt.list(items))?;
    access::call_method(rt, &list, "sort", Args { positional: &[], ..args }).map(|_| list)
}

fn attribute_name<'a>(rt: &mut Runtime, name: &'a Value) -> Outcome<&'a str> {
    let wrong = || Raised::type_error(format!("attribute name must be string, not '{}'", type_name(name)));
    name.as_str().ok_or_else(wrong).and_then(|name| rt.allocate(name.len()).map(|()| name))
}

fn optional_attribute(rt: &mut Runtime, value: &Value, name: &Value) -> Outcome<Option<Value>> {
    let name = attribute_name(rt, name)?;
    match access::find_attribute(rt, value, name) {
        Some(Err(error)) if error.is(&ATTRIBUTE_ERROR) => Ok(None),
        found => found.transpose(),
    }
}

pub fn getattr(rt: &mut Runtime, args: Args) -> Outcome {
    let [value, name, default] = args.between("getattr", 2)?;
    let (value, name) = (value.unwrap_or(&Value::None), name.unwrap_or(&Value::None));
    match default {
        Some(default) => Ok(optional_attribute(rt, value, name)?.unwrap_or_else(|| default.clone())),
        None => attribute_name(rt, name).and_then(|name| access::attribute(rt, value, name)),
    }
}

pub fn hasattr(rt: &mut Runtime, args: Args) -> Outcome {
    let [value, name] = args.exactly("hasattr")?;
    Ok(Value::Bool(optional_attribute(rt, value, name)?.is_some()))
}

pub fn setattr(rt: &mut Runtime, args: Args) -> Outcome {
    let [target, name, value] = args.exactly("setattr")?;
    let name = attribute_name(rt, name)?;
    access::set_attribute(rt, target, name, value.clone()).map(|()| Value::None)
}

pub fn dir(rt: &mut Runtime, args: Args) -> Outcome {
    let [Some(value)] = args.between("dir", 0)? else { return Err(Raised::unsupported("`dir()` with no argument")) };
    let names: alloc::collections::BTreeSet<_> = access::attribute_names(value).into_iter().collect();
    rt.step(names.len())?;
    rt.list(names.into_iter().map(Value::from).collect())
}

pub fn isinstance(rt: &mut Runtime, args: Args) -> Outcome {
    let [value, classes] = args.exactly("isinstance")?;
    is_instance(rt, value, classes).map(Value::Bool)
}

pub fn issubclass(rt: &mut Runtime, args: Args) -> Outcome {
    match args.exactly("issubclass")? {
        [Value::Class(class), classes] => is_subclass(rt, class, classes).map(Value::Bool),
        _ => Err(Raised::type_error("issubclass() arg 1 must be a class")),
    }
}

pub fn format(rt: &mut Runtime, args: Args) -> Outcome {
    let [value, spec] = args.between("format", 1)?;
    let (spec, mut out) = (spec.map_or(Ok(""), |spec| ops::to_str(spec, "format() argument 2"))?, String::new());
    ops::format_into(rt, &mut out, value.unwrap_or(&Value::None), spec).map(|()| out.as_str().into())
}

pub fn ord(rt: &mut Runtime, args: Args) -> Outcome {
    let [value] = args.exactly("ord")?;
    let problem = match value {
        Value::Str(text) if let Ok(character) = text.parse::<char>() => {
            return Ok(Value::Int(u32::from(character).into()));
        }
        Value::Str(_) => format!("a character, but string of length {}", ops::length(rt, value)?),
        _ => format!("string of length 1, but {}", type_name(value)),
    };
    Err(Raised::type_error(format!("ord() expected {problem} found")))
}

/// Whole numbers hash as in CPython. It salts the hash of text anew in each process, so any value will do for that.
pub fn hash(rt: &mut Runtime, args: Args) -> Outcome {
    let [value] = args.exactly("hash")?;
    let code = ops::key(rt, value)?.hash_code() as i64;
    match value {
        Value::Str(_) => Ok(Value::Int(code)),
        _ if ops::equal(rt, value, &Value::Int(code))? => Ok(Value::Int(ops::int_hash(code))),
        _ => Err(Raised::unsupported(&format!("`hash` of a `{}`", type_name(value)))),
    }
}

/// The text goes nowhere, as it does for the user of a Galaxy server.
pub fn print(rt: &mut Runtime, args: Args) -> Outcome {
    let ([], [_, _, file, _]) = Args { positional: &[], ..args }.bind("print", [], ["sep", "end", "file", "flush"])?;
    let Some(file) = file.filter(|file| !file.is_none()) else { return Ok(Value::None) };
    let mut line = String::new();
    let option = |name, default| args.keyword(name).and_then(Value::as_str).unwrap_or(default);
    for (index, value) in args.positional.iter().enumerate() {
        ops::push(rt, &mut line, if index > 0 { option("sep", " ") } else { "" })?;
        ops::format_into(rt, &mut line, value, "")?;
    }
    ops::push(rt, &mut line, option("end", "\n"))?;
    access::call_method(rt, file, "write", Args::of(&[line.as_str().into()])).map(|_| Value::None)
}

pub fn is_instance(rt: &mut Runtime, value: &Value, classes: &Value) -> Outcome<bool> {
    match classes {
        Value::Tuple(options) => any_of(rt, options, &mut |rt, option| is_instance(rt, value, option)),
        _ => crate::script::host::is_instance(rt, value, classes)
            .unwrap_or_else(|| is_subclass(rt, class_of(value), classes)),
    }
}

/// `wanted` is a class, a union of them, or a tuple of those.
pub fn is_subclass(rt: &mut Runtime, class: &'static Class, wanted: &Value) -> Outcome<bool> {
    match wanted {
        Value::Class(wanted) => Ok(class.is_subclass_of(wanted) || core::ptr::eq(*wanted, &classes::OBJECT)),
        Value::Tuple(options) => any_of(rt, options, &mut |rt, option| is_subclass(rt, class, option)),
        _ => Err(Raised::type_error("isinstance() arg 2 must be a type, a tuple of types, or a union")),
    }
}

type Test<'a> = &'a mut dyn FnMut(&mut Runtime, &Value) -> Outcome<bool>;

fn any_of(rt: &mut Runtime, options: &[Value], test: Test) -> Outcome<bool> {
    for option in options {
        if rt.nested(|rt| test(rt, option))? {
            return Ok(true);
        }
    }
    Ok(false)
}
