//! One input of the job, described as Galaxy describes a dataset.

use allot_base::prelude::*;
use allot_lang::script::host::{self, Part};
use allot_lang::script::{access, ops};
use allot_lang::value::{Outcome, Raised, Runtime, Value};
use allot_model::job::Input;

pub(super) fn name(input: &Input) -> &str {
    input.name.as_deref().unwrap_or("input")
}

pub(super) fn extension(input: &Input) -> &str {
    input.extension.as_deref().unwrap_or("data")
}

pub(super) fn id(input: &Input, index: usize) -> i64 {
    input.id.unwrap_or(index as i64 + 1)
}

/// Galaxy's text for a size, in powers of 1000.
pub(super) fn nice_size(bytes: i64) -> String {
    let power = bytes.unsigned_abs().checked_ilog(1000).unwrap_or(0);
    match "KMGTPE".chars().nth((power as usize).wrapping_sub(1)) {
        Some(prefix) => format!("{:.1} {prefix}B", bytes as f64 / 1000u64.pow(power) as f64),
        None => format!("{bytes} bytes"),
    }
}

/// The dataset of the first input with this name.
pub(super) fn named(runtime: &mut Runtime, wanted: &str) -> Outcome {
    host::fetch(runtime, Part::Inputs)?;
    runtime.step(runtime.job.inputs.len())?;
    let Some(index) = runtime.job.inputs.iter().position(|input| name(input) == wanted) else {
        return Err(Raised::value_error(format!("the job's `$input: {wanted}` names none of its inputs")));
    };
    let inputs = access::attribute(runtime, &runtime.host.job.clone(), "input_datasets")?;
    let input = ops::item(runtime, &inputs, &Value::Int(index as i64))?;
    access::attribute(runtime, &input, "dataset")
}
