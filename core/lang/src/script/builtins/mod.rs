//! The names that Python has without an import.

mod functions;
mod numbers;

use super::classes::{OS_ERROR_ALIASES, all_classes, class_named};
use super::methods::iterators;
use super::ops;
use crate::value::{Args, Function, NativeFn, Operator, Outcome, Raised, Value};

pub use super::ops::Range;
pub use functions::{is_instance, is_subclass};

const fn function(name: &'static str, call: NativeFn) -> Function {
    Function { name, call }
}

fn only<'a>(args: Args<'a>, name: &str) -> Outcome<&'a Value> {
    args.exactly(name).map(|[value]| value)
}

static FUNCTIONS: &[Function] = &[
    function("len", |rt, args| Ok(Value::Int(ops::length(rt, only(args, "len")?)? as i64))),
    function("min", |rt, args| functions::extreme(rt, args, "min", Operator::Less)),
    function("max", |rt, args| functions::extreme(rt, args, "max", Operator::Greater)),
    function("any", |rt, args| functions::quantify(rt, args, "any", true)),
    function("all", |rt, args| functions::quantify(rt, args, "all", false)),
    function("round", numbers::round),
    function("sum", functions::sum),
    function("sorted", functions::sorted),
    function("isinstance", functions::isinstance),
    function("getattr", functions::getattr),
    function("hasattr", functions::hasattr),
    function("next", iterators::next),
    function("iter", iterators::iter),
    function("abs", |rt, args| ops::unary(rt, "abs", only(args, "abs")?)),
    function("ascii", |rt, args| Ok(ops::ascii(rt, only(args, "ascii")?)?.as_str().into())),
    function("bin", |rt, args| numbers::in_base(rt, args, "bin", "#b")),
    function("callable", |_, args| Ok(ops::is_callable(only(args, "callable")?).into())),
    function("chr", |rt, args| {
        let character = ops::to_char(ops::to_int(rt, only(args, "chr")?)?)?;
        Ok(Value::from(&*character.encode_utf8(&mut [0; 4])))
    }),
    function("dir", functions::dir),
    function("divmod", numbers::divmod),
    function("format", functions::format),
    function("hash", functions::hash),
    function("hex", |rt, args| numbers::in_base(rt, args, "hex", "#x")),
    function("issubclass", functions::issubclass),
    function("oct", |rt, args| numbers::in_base(rt, args, "oct", "#o")),
    function("ord", functions::ord),
    function("pow", numbers::pow),
    function("print", functions::print),
    function("repr", |rt, args| Ok(ops::repr(rt, only(args, "repr")?)?.as_str().into())),
    function("setattr", functions::setattr),
];

macro_rules! left_out {
    ($($name:literal)*) => {
        &[$(function($name, |_, _| Err(Raised::unsupported(concat!("the built-in function `", $name, "`"))))),*]
    };
}

/// Python has these, so using one is not a `NameError`.
static LEFT_OUT: &[Function] = left_out! {
    "__import__" "aiter" "anext" "breakpoint" "classmethod" "compile" "delattr" "eval" "exec" "exit" "globals" "help"
    "id" "input" "locals" "memoryview" "property" "quit" "staticmethod" "super" "vars"
};

/// Whether this is one of Python's built-in functions that allot refuses to run.
pub fn is_left_out(name: &str) -> bool {
    LEFT_OUT.iter().any(|function| function.name == name)
}

pub fn lookup(name: &str) -> Option<Value> {
    let among = |functions: &'static [Function]| functions.iter().find(|function| function.name == name);
    among(FUNCTIONS)
        .map(Value::Function)
        .or_else(|| class_named(name).map(Value::Class))
        .or_else(|| among(LEFT_OUT).map(Value::Function))
}

pub fn names() -> impl Iterator<Item = &'static str> {
    let functions = FUNCTIONS.iter().chain(LEFT_OUT).map(|function| function.name);
    functions.chain(all_classes().map(|class| class.name)).chain(OS_ERROR_ALIASES)
}
