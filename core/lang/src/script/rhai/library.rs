//! The names that Rhai code has beyond the context's variables and Rhai's own packages.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use rhai::Dynamic;

use super::calls;
use super::convert::{Handle, to_dynamic};
use crate::script::{access, builtins, host, modules, names, ops};
use crate::value::exceptions::*;
use crate::value::{Args, Class, Name, Operator, Outcome, Raised, Runtime, Value};

/// The functions of Rhai itself, and of the packages that the engine has.
const STANDARD: &str = "Fn abs all append bytes call chars chop clear contains crop curry debug dedup drain end \
    ends_with extract fill_with filter find find_map for_each get index_of insert is_anonymous is_def_fn is_def_var \
    is_empty is_even is_exclusive is_inclusive is_odd is_shared is_zero keys len make_lower make_upper map max min \
    mixin name named order order_by order_desc pad pop print push range reduce reduce_rev remove replace retain \
    reverse set shift sign some sort sort_by sort_desc splice split split_rev start starts_with sub_string to_binary \
    to_chars to_debug to_hex to_int to_json to_lower to_octal to_string to_upper trim truncate type_of values zip";

/// The functions of [`own_function`].
const OWN: &str = "refuse wait try_next try_next_or_wait import_module parse_int parse_float parse_json to_float sum \
    floor ceiling round int fraction sqrt exp ln log sin cos tan asin acos atan hypot is_nan is_finite is_infinite PI E";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub fn is_function(name: &str) -> bool {
    is_among(STANDARD, name) || is_among(OWN, name) || is_class(name)
}

/// Whether Rhai code has this variable without the import that Python code would need.
pub fn is_given_variable(name: &str) -> bool {
    modules::find(name).is_some() || name == "os" || is_class(name)
}

fn is_class(name: &str) -> bool {
    is_among(names::ENGINE_CLASSES, name) || GALAXY.iter().chain(TPV).any(|class| class.name == name)
}

fn class(rt: &Runtime, name: &str) -> Option<&'static Class> {
    let of_modules = rt.vocabulary.modules.iter().map(|module| module.classes);
    of_modules.chain([GALAXY, TPV]).flatten().copied().find(|class| class.name == name)
}

pub fn variable(rt: &mut Runtime, name: &Name) -> Outcome<Option<Value>> {
    // Python's builtins would hide a slip such as `type` or `input`.
    let found = match names::Known::of(name) {
        known if known.is_pythons() => rt.variable(name, None)?,
        known => names::lookup(rt, name, &known)?,
    };
    Ok(match found {
        None if is_given_variable(name) => {
            Some(class(rt, name).map(Value::Class).map_or_else(|| host::import(rt, name), Ok)?)
        }
        found => found,
    })
}

#[cold]
pub fn undefined<'a>(variables: &'a [Name], name: &str, locals: impl Iterator<Item = &'a str>) -> Raised {
    let help = match name {
        "None" => Some("Rhai's nothing is `()`".into()),
        "True" | "False" => Some(format!("write `{}`", name.to_ascii_lowercase())),
        _ => did_you_mean(
            name,
            variables.iter().map(|known| &**known).chain(locals).chain(names::RESERVED.iter().copied()),
        ),
    };
    Raised::new(&NAME_ERROR, format!("name '{name}' is not defined")).with_help(help)
}

pub const OPERATORS: [Operator; 17] = {
    use Operator::*;
    [
        Add,
        Subtract,
        Multiply,
        Divide,
        Modulo,
        Power,
        ShiftLeft,
        ShiftRight,
        BitAnd,
        BitOr,
        BitXor,
        Equal,
        NotEqual,
        Less,
        LessOrEqual,
        Greater,
        GreaterOrEqual,
    ]
};

pub fn operator(symbol: &str) -> Option<Operator> {
    OPERATORS.into_iter().find(|operator| operator.symbol() == symbol)
}

/// Rhai asks for this after any native call fails, so `None` leaves its own error standing.
pub fn missing(rt: &mut Runtime, name: &str, arguments: &[&mut Dynamic], is_method: bool) -> Outcome<Option<Dynamic>> {
    let receiver = arguments.first().and_then(|first| Handle::inside(first));
    let is_word = name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric());
    let result = match (receiver, arguments) {
        (Some(operand), [_]) if name == "-" => ops::unary(rt, "-", &operand)?,
        _ if !is_word => return Ok(None),
        (Some(container), [_, item]) if name == "contains" && !is_method => {
            let item = super::convert::to_value(rt, item)?;
            ops::contains(rt, &container, &item)?.into()
        }
        (Some(receiver), [_, rest @ ..]) if is_method || is_among("len is_empty", name) => {
            calls::call_method(rt, &receiver, name, rest)?
        }
        (_, [only]) if matches!(name, "max" | "min") && only.is_array() => {
            calls::with_args(rt, arguments, false, &|rt, args| builtin(rt, name, args))?
        }
        _ if is_among(OWN, name) => calls::with_args(rt, arguments, false, &|rt, args| own_function(rt, name, args))?,
        _ if is_among(STANDARD, name) => return Ok(None),
        _ => {
            let exception = BUILTIN.iter().find(|class| class.name == name).map(|class| Value::Class(class));
            let function = if is_method { None } else { variable(rt, &Name::new(name))?.or(exception) };
            let function = function.ok_or_else(|| no_function(name, is_method))?;
            calls::with_args(rt, arguments, false, &|rt, args| ops::call(rt, &function, args))?
        }
    };
    to_dynamic(rt, &result).map(Some)
}

#[cold]
fn no_function(name: &str, is_method: bool) -> Raised {
    let help = match name {
        "ceil" => Some("write `ceiling`, or `math.ceil` for an integer".into()),
        "float" | "str" => Some(format!("write `to_{}`", name.replace("str", "string"))),
        "lower" | "upper" => Some(format!("write `to_{name}`")),
        _ => did_you_mean(name, STANDARD.split(' ').chain(OWN.split(' '))),
    };
    let class = if is_method { &ATTRIBUTE_ERROR } else { &NAME_ERROR };
    Raised::new(class, format!("there is no function '{name}' that takes these arguments")).with_help(help)
}

fn builtin(rt: &mut Runtime, name: &str, args: Args) -> Outcome {
    ops::call(rt, &builtins::lookup(name).unwrap_or_default(), args)
}

fn from_module(rt: &mut Runtime, module: &str, name: &str, args: Args) -> Outcome {
    access::call_method(rt, &modules::find(module).map(Value::Module).unwrap_or_default(), name, args)
}

/// The ways to stop, and Rhai's mathematics on the engine's own, which takes integers too and is alike on all targets.
fn own_function(rt: &mut Runtime, name: &str, args: Args) -> Outcome {
    let stop = |class| Err(Raised::with_args(class, args.positional.to_vec()));
    let round: fn(f64) -> f64 = match name {
        "refuse" => return args.exactly::<1>(name).and_then(|_| stop(&JOB_MAPPING_EXCEPTION)),
        "wait" => return stop(&JOB_NOT_READY_EXCEPTION),
        "try_next" => return stop(&TRY_NEXT_OR_FAIL),
        "try_next_or_wait" => return stop(&TRY_NEXT_OR_WAIT),
        "import_module" => return host::import(rt, ops::to_str(&args.exactly::<1>(name)?[0], "a module's name")?),
        "parse_int" => return builtin(rt, "int", args),
        "parse_float" | "to_float" => return builtin(rt, "float", args),
        "parse_json" => return from_module(rt, "json", "loads", args),
        "sum" => return builtin(rt, name, args),
        "PI" => return Ok(core::f64::consts::PI.into()),
        "E" => return Ok(core::f64::consts::E.into()),
        "ln" => return from_module(rt, "math", "log", args),
        "log" if args.positional.len() == 1 => return from_module(rt, "math", "log10", args),
        "is_nan" | "is_finite" => return from_module(rt, "math", &name.replace('_', ""), args),
        "is_infinite" => return from_module(rt, "math", "isinf", args),
        "floor" => libm::floor,
        "ceiling" => libm::ceil,
        "round" => libm::round,
        "int" => libm::trunc,
        "fraction" => |number| number - libm::trunc(number),
        _ => return from_module(rt, "math", name, args),
    };
    match args.exactly(name)? {
        [whole @ Value::Int(_)] if name != "fraction" => Ok(whole.clone()),
        [number] => Ok(round(ops::to_float(rt, number)?).into()),
    }
}
