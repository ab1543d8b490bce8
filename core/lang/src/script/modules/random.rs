//! `random`, on the decision's own generator.

use allot_base::prelude::*;

use super::support::{count, functions, given, int_or, left_out};
use crate::script::{chance, ops};
use crate::value::{Args, Class, Module, Object, Outcome, Raised, Runtime, Value};

pub static MODULE: Module = Module {
    name: "random",
    functions: functions![
        "random" => |rt, args| args.exactly("random").map(|[]| chance::fraction(rt).into()),
        "uniform" => uniform,
        "randint" => randint,
        "randrange" => randrange,
        "choice" => choice,
        "choices" => choices,
        "sample" => sample,
        "shuffle" => shuffle,
        "seed" => seed,
    ],
    classes: &[&SYSTEM_RANDOM],
    other: |rt, name| {
        const REST: &str = "Random betavariate expovariate gammavariate gauss getrandbits getstate lognormvariate \
                            normalvariate paretovariate randbytes setstate triangular vonmisesvariate weibullvariate";
        left_out(rt, "random", REST, name)
    },
};

static SYSTEM_RANDOM: Class = Class::new("random", "SystemRandom").constructed_by(|rt, _| rt.object(Generator));

struct Generator;

impl Object for Generator {
    fn class(&self) -> &'static Class {
        &SYSTEM_RANDOM
    }

    fn attribute(&self, rt: &mut Runtime, name: &str) -> Option<Outcome> {
        MODULE.member(rt, name).map(Ok)
    }
}

/// Equal seeds give equal draws, though not CPython's.
fn seed(rt: &mut Runtime, args: Args) -> Outcome {
    let ([], [seed]) = args.bind("seed", [], ["a"])?;
    if let Some(seed) = given(seed) {
        let state = ops::key(rt, seed)?.hash_code();
        rt.random = rt.random.and(Some(state));
    }
    Ok(Value::None)
}

fn uniform(rt: &mut Runtime, args: Args) -> Outcome {
    let ([low, high], []) = args.bind("uniform", ["a", "b"], [])?;
    let (low, high) = (ops::to_float(rt, low)?, ops::to_float(rt, high)?);
    Ok(chance::uniform(rt, low, high).into())
}

fn randint(rt: &mut Runtime, args: Args) -> Outcome {
    let ([low, high], []) = args.bind("randint", ["a", "b"], [])?;
    let (low, high) = (integer(rt, low)?, integer(rt, high)?);
    from_range(rt, low, high + 1, 1)
}

fn randrange(rt: &mut Runtime, args: Args) -> Outcome {
    let ([first], [stop, step]) = args.bind("randrange", ["start"], ["stop", "step"])?;
    let (start, stop) = match given(stop) {
        Some(stop) => (integer(rt, first)?, integer(rt, stop)?),
        None => (0, integer(rt, first)?),
    };
    let step = int_or(rt, step, 1)?;
    from_range(rt, start, stop, step.into())
}

/// Python 3.11 still takes a whole float here.
fn integer(rt: &mut Runtime, bound: &Value) -> Outcome<i128> {
    match bound {
        Value::Float(number) if libm::trunc(*number) == *number => Ok((*number as i64).into()),
        Value::Float(_) => Err(Raised::value_error("non-integer arg for randrange()")),
        _ => ops::to_int(rt, bound).map(i128::from),
    }
}

fn from_range(rt: &mut Runtime, start: i128, stop: i128, step: i128) -> Outcome {
    let length = (stop - start + step - step.signum()).checked_div(step);
    let length = length.ok_or_else(|| Raised::value_error("zero step for randrange()"))?;
    if length <= 0 {
        return Err(Raised::value_error(format!("empty range for randrange() ({start}, {stop}, {})", stop - start)));
    }
    let index = chance::below(rt, u64::try_from(length).map_err(|_| ops::too_big())?);
    Ok(Value::Int((start + step * i128::from(index)) as i64))
}

fn at(rt: &mut Runtime, items: &Value, index: usize) -> Outcome {
    ops::item(rt, items, &Value::Int(index as i64))
}

fn picked(rt: &mut Runtime, items: &Value, indices: Vec<usize>) -> Outcome<Vec<Value>> {
    indices.into_iter().map(|index| at(rt, items, index)).collect()
}

fn choice(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], []) = args.bind("choice", ["seq"], [])?;
    let length = ops::length(rt, items)?;
    let index = chance::choice(rt, length)?;
    at(rt, items, index)
}

fn choices(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], [weights, running, draws]) = args.bind("choices", ["population"], ["weights", "cum_weights", "k"])?;
    let mut numbers = None;
    if let Some(listed) = given(weights).or(given(running)) {
        let mut reached = 0.0;
        let each = ops::collect(rt, listed)?.into_iter().map(|weight| {
            let number = ops::to_float(rt, &weight)?;
            Ok(if given(weights).is_some() { number } else { number - core::mem::replace(&mut reached, number) })
        });
        numbers = Some(each.collect::<Outcome<Vec<f64>>>()?);
    }
    let (length, draws) = (ops::length(rt, items)?, count(int_or(rt, draws, 1)?));
    let indices = chance::choices(rt, length, numbers.as_deref(), draws)?;
    picked(rt, items, indices).and_then(|items| rt.list(items))
}

fn sample(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items, draws], []) = args.bind("sample", ["population", "k"], [])?;
    let (items, draws) = (ops::collect(rt, items)?, ops::to_int(rt, draws)?);
    if draws < 0 {
        return Err(Raised::value_error("Sample larger than population or is negative"));
    }
    let indices = chance::sample(rt, items.len(), count(draws))?;
    rt.list(indices.into_iter().map(|index| items[index].clone()).collect())
}

fn shuffle(rt: &mut Runtime, args: Args) -> Outcome {
    let ([items], []) = args.bind("shuffle", ["x"], [])?;
    let length = ops::length(rt, items)?;
    let order = chance::sample(rt, length, length)?;
    for (index, item) in picked(rt, items, order)?.into_iter().enumerate() {
        ops::set_item(rt, items, &Value::Int(index as i64), Some(item))?;
    }
    Ok(Value::None)
}
