//! `operator`.

use allot_base::prelude::*;

use super::support::{closure, functions, left_out, text_argument};
use crate::script::{access, ops};
use crate::value::Operator::{self, *};
use crate::value::{Args, Class, Module, Outcome, Raised, Runtime, Value};

pub static MODULE: Module = Module {
    name: "operator",
    functions: functions![
        "add" => |rt, args| binary(rt, args, Add),
        "concat" => |rt, args| binary(rt, args, Add),
        "sub" => |rt, args| binary(rt, args, Subtract),
        "mul" => |rt, args| binary(rt, args, Multiply),
        "truediv" => |rt, args| binary(rt, args, Divide),
        "floordiv" => |rt, args| binary(rt, args, FloorDivide),
        "mod" => |rt, args| binary(rt, args, Modulo),
        "pow" => |rt, args| binary(rt, args, Power),
        "lshift" => |rt, args| binary(rt, args, ShiftLeft),
        "rshift" => |rt, args| binary(rt, args, ShiftRight),
        "and_" => |rt, args| binary(rt, args, BitAnd),
        "or_" => |rt, args| binary(rt, args, BitOr),
        "xor" => |rt, args| binary(rt, args, BitXor),
        "eq" => |rt, args| binary(rt, args, Equal),
        "ne" => |rt, args| binary(rt, args, NotEqual),
        "lt" => |rt, args| binary(rt, args, Less),
        "le" => |rt, args| binary(rt, args, LessOrEqual),
        "gt" => |rt, args| binary(rt, args, Greater),
        "ge" => |rt, args| binary(rt, args, GreaterOrEqual),
        "iadd" => |rt, args| args.exactly("iadd").and_then(|[a, b]| ops::in_place(rt, Add, a, b)),
        "iconcat" => |rt, args| args.exactly("iconcat").and_then(|[a, b]| ops::in_place(rt, Add, a, b)),
        "ior" => |rt, args| args.exactly("ior").and_then(|[a, b]| ops::in_place(rt, BitOr, a, b)),
        "neg" => |rt, args| unary(rt, args, "-"),
        "pos" => |rt, args| unary(rt, args, "+"),
        "invert" => |rt, args| unary(rt, args, "~"),
        "abs" => |rt, args| unary(rt, args, "abs"),
        "index" => |rt, args| args.exactly("index").and_then(|[a]| Ok(ops::to_int(rt, a)?.into())),
        "truth" => |rt, args| args.exactly("truth").and_then(|[a]| Ok(ops::truth(rt, a)?.into())),
        "not_" => |rt, args| args.exactly("not_").and_then(|[a]| Ok((!ops::truth(rt, a)?).into())),
        "is_" => |_, args| args.exactly("is_").map(|[a, b]| ops::identical(a, b).into()),
        "is_not" => |_, args| args.exactly("is_not").map(|[a, b]| (!ops::identical(a, b)).into()),
        "contains" => |rt, args| args.exactly("contains").and_then(|[a, b]| Ok(ops::contains(rt, a, b)?.into())),
        "getitem" => |rt, args| args.exactly("getitem").and_then(|[a, key]| ops::item(rt, a, key)),
        "setitem" => |rt, args| args.exactly("setitem").and_then(|[a, key, item]| set_item(rt, a, key, Some(item))),
        "delitem" => |rt, args| args.exactly("delitem").and_then(|[a, key]| set_item(rt, a, key, None)),
    ],
    classes: &[&ITEM_GETTER, &ATTRIBUTE_GETTER, &METHOD_CALLER],
    other: |rt, name| {
        const REST: &str = "call countOf iand ifloordiv ilshift imatmul imod imul indexOf inv ipow irshift isub \
                            itruediv ixor length_hint matmul";
        left_out(rt, "operator", REST, name)
    },
};

static ITEM_GETTER: Class =
    Class::new("operator", "itemgetter").constructed_by(|rt, args| getter(rt, args, &ITEM_GETTER, ops::item));
static ATTRIBUTE_GETTER: Class =
    Class::new("operator", "attrgetter").constructed_by(|rt, args| getter(rt, args, &ATTRIBUTE_GETTER, follow));
static METHOD_CALLER: Class = Class::new("operator", "methodcaller").constructed_by(method_caller);

fn binary(rt: &mut Runtime, args: Args, operator: Operator) -> Outcome {
    let [left, right] = args.exactly(operator.symbol())?;
    ops::binary(rt, operator, left, right)
}

fn unary(rt: &mut Runtime, args: Args, symbol: &'static str) -> Outcome {
    let [operand] = args.exactly(symbol)?;
    ops::unary(rt, symbol, operand)
}

fn set_item(rt: &mut Runtime, container: &Value, key: &Value, item: Option<&Value>) -> Outcome {
    ops::set_item(rt, container, key, item.cloned()).map(|()| Value::None)
}

fn follow(rt: &mut Runtime, subject: &Value, path: &Value) -> Outcome {
    text_argument("attrgetter", path)?
        .split('.')
        .try_fold(subject.clone(), |value, name| access::attribute(rt, &value, name))
}

fn getter(
    rt: &mut Runtime,
    args: Args,
    class: &'static Class,
    get: fn(&mut Runtime, &Value, &Value) -> Outcome,
) -> Outcome {
    if args.positional.is_empty() {
        return Err(Raised::type_error(format!("{} expected 1 argument, got 0", class.name)));
    }
    rt.allocate_items(args.positional.len())?;
    let keys = args.positional.to_vec();
    closure(rt, class, move |rt, args| {
        let [subject] = args.exactly(class.name)?;
        if let [key] = &keys[..] {
            return get(rt, subject, key);
        }
        let parts = keys.iter().map(|key| get(rt, subject, key)).collect::<Outcome<Vec<_>>>()?;
        rt.tuple(parts)
    })
}

fn method_caller(rt: &mut Runtime, args: Args) -> Outcome {
    let [Value::Str(name), positional @ ..] = args.positional else {
        return Err(Raised::type_error("method name must be a string"));
    };
    rt.allocate_items(positional.len() + args.keywords.len())?;
    let (name, positional, keywords) = (name.clone(), positional.to_vec(), args.keywords.to_vec());
    closure(rt, &METHOD_CALLER, move |rt, args| {
        let [subject] = args.exactly("methodcaller")?;
        access::call_method(rt, subject, &name, Args { positional: &positional, keywords: &keywords })
    })
}
