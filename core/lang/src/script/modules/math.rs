//! `math`, on `libm`, so that every target gives the same bits.

use core::f64::consts;

use allot_base::prelude::*;

use super::support::{functions, given, left_out};
use crate::script::ops;
use crate::value::{Args, Module, Operator, Outcome, Raised, Runtime, Value, exceptions};

pub static MODULE: Module = Module {
    name: "math",
    functions: functions![
        "ceil" => |rt, args| rounded(rt, args, "ceil", libm::ceil),
        "floor" => |rt, args| rounded(rt, args, "floor", libm::floor),
        "trunc" => |rt, args| rounded(rt, args, "trunc", libm::trunc),
        "fabs" => |rt, args| real(rt, args, "fabs", libm::fabs),
        "sqrt" => |rt, args| real(rt, args, "sqrt", libm::sqrt),
        "cbrt" => |rt, args| real(rt, args, "cbrt", libm::cbrt),
        "exp" => |rt, args| real(rt, args, "exp", ops::precise::exp),
        "exp2" => |rt, args| real(rt, args, "exp2", |x| ops::precise::pow(2.0, x)),
        "expm1" => |rt, args| real(rt, args, "expm1", libm::expm1),
        "log2" => |rt, args| real(rt, args, "log2", ops::precise::log2),
        "log10" => |rt, args| real(rt, args, "log10", libm::log10),
        "log1p" => |rt, args| real(rt, args, "log1p", libm::log1p),
        "sin" => |rt, args| real(rt, args, "sin", libm::sin),
        "cos" => |rt, args| real(rt, args, "cos", libm::cos),
        "tan" => |rt, args| real(rt, args, "tan", libm::tan),
        "asin" => |rt, args| real(rt, args, "asin", libm::asin),
        "acos" => |rt, args| real(rt, args, "acos", libm::acos),
        "atan" => |rt, args| real(rt, args, "atan", libm::atan),
        "tanh" => |rt, args| real(rt, args, "tanh", libm::tanh),
        "degrees" => |rt, args| Ok((one(rt, args, "degrees")? * (180.0 / consts::PI)).into()),
        "radians" => |rt, args| Ok((one(rt, args, "radians")? * (consts::PI / 180.0)).into()),
        "isnan" => |rt, args| Ok(one(rt, args, "isnan")?.is_nan().into()),
        "isinf" => |rt, args| Ok(one(rt, args, "isinf")?.is_infinite().into()),
        "isfinite" => |rt, args| Ok(one(rt, args, "isfinite")?.is_finite().into()),
        "pow" => |rt, args| real_of_two(rt, args, "pow", ops::precise::pow),
        "fmod" => |rt, args| real_of_two(rt, args, "fmod", libm::fmod),
        "atan2" => |rt, args| real_of_two(rt, args, "atan2", libm::atan2),
        "copysign" => |rt, args| real_of_two(rt, args, "copysign", libm::copysign),
        "log" => log,
        "hypot" => hypot,
        "modf" => modf,
        "isclose" => isclose,
        "fsum" => fsum,
        "prod" => prod,
        "isqrt" => isqrt,
        "gcd" => |rt, args| fold_integers(rt, args, 0, |a, b| Some(gcd(a, b))),
        "lcm" => |rt, args| fold_integers(rt, args, 1, |a, b| (a / gcd(a, b).max(1)).checked_mul(b)),
        "factorial" => |rt, args| arrangements(rt, &args.exactly::<1>("factorial")?[0], None, false),
        "perm" => |rt, args| args.bind("perm", ["n"], ["k"]).and_then(|([n], [k])| arrangements(rt, n, given(k), false)),
        "comb" => |rt, args| args.exactly("comb").and_then(|[n, k]| arrangements(rt, n, Some(k), true)),
    ],
    classes: &[],
    other: |rt, name| {
        const REST: &str = "acosh asinh atanh cosh dist erf erfc frexp gamma ldexp lgamma nextafter remainder sinh ulp";
        Some(Value::Float(match name {
            "pi" => consts::PI,
            "e" => consts::E,
            "tau" => consts::TAU,
            "inf" => f64::INFINITY,
            "nan" => f64::NAN,
            _ => return left_out(rt, "math", REST, name),
        }))
    },
};

fn one(rt: &mut Runtime, args: Args, name: &str) -> Outcome<f64> {
    let [number] = args.exactly(name)?;
    ops::to_float(rt, number)
}

fn rounded(rt: &mut Runtime, args: Args, name: &str, round: fn(f64) -> f64) -> Outcome {
    if let [whole @ Value::Int(_)] = args.exactly(name)? {
        return Ok(whole.clone());
    }
    ops::float_to_int(round(one(rt, args, name)?)).map(Value::Int)
}

/// A NaN or an infinity that the inputs do not explain is an error: of range if `overflows`, else of domain.
fn checked(result: f64, inputs: &[f64], overflows: bool) -> Outcome<f64> {
    let is_pole = result.is_infinite() && inputs.iter().all(|input| input.is_finite());
    if is_pole && overflows {
        return Err(Raised::new(&exceptions::OVERFLOW_ERROR, "math range error"));
    }
    if is_pole || (result.is_nan() && !inputs.iter().any(|input| input.is_nan())) {
        return Err(Raised::value_error("math domain error"));
    }
    Ok(result)
}

fn real(rt: &mut Runtime, args: Args, name: &str, function: fn(f64) -> f64) -> Outcome {
    rt.step(allot_base::limits::STEPS_OF_SLOW_ARITHMETIC)?;
    let x = one(rt, args, name)?;
    checked(function(x), &[x], x > 0.0).map(Value::Float)
}

fn real_of_two(rt: &mut Runtime, args: Args, name: &str, function: fn(f64, f64) -> f64) -> Outcome {
    rt.step(allot_base::limits::STEPS_OF_SLOW_ARITHMETIC)?;
    let [x, y] = args.exactly(name)?;
    let (x, y) = (ops::to_float(rt, x)?, ops::to_float(rt, y)?);
    checked(function(x, y), &[x, y], x != 0.0).map(Value::Float)
}

fn log(rt: &mut Runtime, args: Args) -> Outcome {
    let ([x], [base]) = args.bind("log", ["x"], ["base"])?;
    let natural = real(rt, Args::of(core::slice::from_ref(x)), "log", ops::precise::log)?;
    let Some(base) = base else { return Ok(natural) };
    let divisor = real(rt, Args::of(core::slice::from_ref(base)), "log", ops::precise::log)?;
    ops::binary(rt, Operator::Divide, &natural, &divisor)
}

fn hypot(rt: &mut Runtime, args: Args) -> Outcome {
    args.positional.iter().try_fold(0.0, |sum, side| Ok(libm::hypot(sum, ops::to_float(rt, side)?))).map(Value::Float)
}

fn modf(rt: &mut Runtime, args: Args) -> Outcome {
    let (fraction, whole) = libm::modf(one(rt, args, "modf")?);
    rt.tuple([fraction.into(), whole.into()])
}

fn isclose(rt: &mut Runtime, args: Args) -> Outcome {
    let ([a, b], [relative, absolute]) = args.bind("isclose", ["a", "b"], ["rel_tol", "abs_tol"])?;
    let (a, b) = (ops::to_float(rt, a)?, ops::to_float(rt, b)?);
    let relative = relative.map_or(Ok(1e-9), |value| ops::to_float(rt, value))?;
    let absolute = absolute.map_or(Ok(0.0), |value| ops::to_float(rt, value))?;
    if relative < 0.0 || absolute < 0.0 {
        return Err(Raised::value_error("tolerances must be non-negative"));
    }
    let gap = (a - b).abs();
    Ok((a == b || (gap.is_finite() && gap <= absolute.max(relative * a.abs().max(b.abs())))).into())
}

/// Shewchuk's exact sum: the partials never overlap, and add up to the total without rounding.
fn fsum(rt: &mut Runtime, args: Args) -> Outcome {
    let [numbers] = args.exactly("fsum")?;
    let two_sum = |a: f64, b: f64| {
        let (large, small) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
        (large + small, small - ((large + small) - large))
    };
    let (mut partials, mut special) = (Vec::new(), Vec::new());
    for number in ops::collect(rt, numbers)? {
        let mut carry = ops::to_float(rt, &number)?;
        if !carry.is_finite() {
            special.push(carry);
            continue;
        }
        partials.retain_mut(|partial| {
            (carry, *partial) = two_sum(carry, *partial);
            *partial != 0.0
        });
        if !carry.is_finite() {
            return Err(Raised::new(&exceptions::OVERFLOW_ERROR, "intermediate overflow in fsum"));
        }
        partials.push(carry);
    }
    if !special.is_empty() {
        return checked(special.iter().sum(), &special, false).map(Value::Float);
    }
    let (mut total, mut error) = (0.0, 0.0);
    while let Some(partial) = partials.pop_if(|_| error == 0.0) {
        (total, error) = two_sum(total, partial);
    }
    // An error of exactly half a unit is a tie only if nothing below it leans the same way.
    let leans = partials.last().is_some_and(|next| next * error.signum() > 0.0);
    Ok(if leans && (total + 2.0 * error) - total == 2.0 * error { total + 2.0 * error } else { total }.into())
}

fn prod(rt: &mut Runtime, args: Args) -> Outcome {
    let ([numbers], [start]) = args.bind("prod", ["iterable"], ["start"])?;
    let start = start.cloned().unwrap_or(Value::Int(1));
    ops::collect(rt, numbers)?
        .iter()
        .try_fold(start, |product, next| ops::binary(rt, Operator::Multiply, &product, next))
}

fn isqrt(rt: &mut Runtime, args: Args) -> Outcome {
    let [number] = args.exactly("isqrt")?;
    let root = ops::to_int(rt, number)?.checked_isqrt();
    root.map(Value::Int).ok_or_else(|| Raised::value_error("isqrt() argument must be nonnegative"))
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

fn fold_integers(rt: &mut Runtime, args: Args, mut result: u64, fold: fn(u64, u64) -> Option<u64>) -> Outcome {
    for number in args.positional {
        result = fold(result, ops::to_int(rt, number)?.unsigned_abs()).ok_or_else(ops::too_big)?;
    }
    i64::try_from(result).map(Value::Int).map_err(|_| ops::too_big())
}

fn arrangements(rt: &mut Runtime, n: &Value, k: Option<&Value>, unordered: bool) -> Outcome {
    let whole = ops::to_int(rt, n)?;
    let taken = k.map_or(Ok(whole), |k| ops::to_int(rt, k))?;
    if whole < 0 || taken < 0 {
        return Err(Raised::value_error(match k {
            None => "factorial() not defined for negative values",
            Some(_) if whole < 0 => "n must be a non-negative integer",
            Some(_) => "k must be a non-negative integer",
        }));
    }
    if taken > whole {
        return Ok(Value::Int(0));
    }
    let mut ways = 1;
    for done in 0..if unordered { taken.min(whole - taken) } else { taken } {
        let divisor = if unordered { done + 1 } else { 1 };
        ways = i64::try_from(i128::from(ways) * i128::from(whole - done) / i128::from(divisor))
            .map_err(|_| ops::too_big())?;
    }
    Ok(Value::Int(ways))
}
