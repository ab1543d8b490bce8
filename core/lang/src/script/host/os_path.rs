//! The functions of `os.path` that need no file system. The rest of `os` is the live host's.

use allot_base::prelude::*;

use super::wire::ask_import;
use crate::protocol::Question;
use crate::script::modules::support::{functions, is_among};
use crate::script::ops;
use crate::value::{Args, Module, Outcome, Raised, Runtime, Value};

pub static OS_PATH: Module = Module {
    name: "os.path",
    functions: functions![
        "join" => join,
        "basename" => |rt, args| only(rt, args, "basename").and_then(|path| rt.string(split(path).1)),
        "dirname" => dirname,
        "splitext" => splitext,
    ],
    classes: &[],
    other: |rt, name| is_among(OF_THE_HOST, name).then(|| from_host(rt, name).ok())?,
};

fn from_host(rt: &mut Runtime, member: &str) -> Outcome {
    let name = format!("os.path.{member}");
    let question = Question::Import { module: "os.path".into(), member: Some(member.into()) };
    rt.answer(&name)?.map_or_else(|| ask_import(rt, name.into(), &question), Ok)
}

const OF_THE_HOST: &str = "abspath commonpath commonprefix curdir exists expanduser expandvars extsep getatime getctime \
    getmtime getsize isabs isdir isfile islink ismount lexists normcase normpath pardir pathsep realpath relpath \
    samefile sep split splitdrive";

fn path(value: &Value) -> Outcome<&str> {
    let refuse =
        || Raised::type_error(format!("expected str, bytes or os.PathLike object, not {}", ops::type_name(value)));
    value.as_str().ok_or_else(refuse)
}

/// The only argument, which is a path. Steps are charged for searching it.
fn only<'a>(rt: &mut Runtime, args: Args<'a>, function: &str) -> Outcome<&'a str> {
    let ([value], []) = args.bind(function, ["p"], [])?;
    let path = path(value)?;
    rt.step(path.len() / 8).map(|()| path)
}

/// Splits a path after its last slash.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

fn join(rt: &mut Runtime, args: Args) -> Outcome {
    if args.positional.is_empty() {
        return Err(Raised::type_error("join() missing 1 required positional argument: 'a'"));
    }
    let mut joined = String::new();
    for part in args.positional {
        let part = path(part)?;
        rt.allocate(part.len() + 1)?;
        if part.starts_with('/') {
            joined.clear();
        } else if !joined.is_empty() && !joined.ends_with('/') {
            joined.push('/');
        }
        joined.push_str(part);
    }
    Ok(joined.as_str().into())
}

fn dirname(rt: &mut Runtime, args: Args) -> Outcome {
    let folder = split(only(rt, args, "dirname")?).0;
    rt.string(Some(folder.trim_end_matches('/')).filter(|trimmed| !trimmed.is_empty()).unwrap_or(folder))
}

fn splitext(rt: &mut Runtime, args: Args) -> Outcome {
    let path = only(rt, args, "splitext")?;
    let name = split(path).1.trim_start_matches('.');
    let (stem, extension) = path.split_at(path.len() - name.rfind('.').map_or(0, |dot| name.len() - dot));
    let parts = [rt.string(stem)?, rt.string(extension)?];
    rt.tuple(parts)
}
