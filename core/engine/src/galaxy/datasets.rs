//! A job's input datasets: finding them and adding up their sizes.

use allot_base::prelude::*;
use allot_lang::script::host::{self, Part};
use allot_lang::script::{access, ops};
use allot_lang::value::{Args, Entries, Key, Outcome, Raised, Runtime, Value};
use allot_model::job::Input;

use super::input::{extension, id, name};
use super::kind::Kind;
use super::record::Record;

pub(super) const GIB: f64 = (1u64 << 30) as f64;
pub(super) const COMPRESSED_SUFFIXES: [&str; 2] = [".gz", ".bz2"];

/// Galaxy records a parameter's datasets as `name`, or as `name1`, `name2` and so on.
fn belongs_to(input_name: &str, parameter: Option<&str>) -> bool {
    parameter.is_none_or(|parameter| {
        input_name.strip_prefix(parameter).is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
    })
}

/// The value of `input_size`: GiB of the job's inputs, each file once.
pub fn input_size(runtime: &mut Runtime) -> Outcome<f64> {
    let mut total = 0.0;
    each_file(runtime, None, true, |input| total += input.size as f64)?;
    Ok(total / GIB)
}

/// Where a file is listed twice, `input_size` takes its last listing and the other helpers its first.
fn each_file(runtime: &mut Runtime, parameter: Option<&str>, last: bool, visit: impl FnMut(&Input)) -> Outcome<()> {
    host::fetch(runtime, Part::Inputs)?;
    runtime.step(runtime.job.inputs.len())?;
    let chosen = runtime.job.inputs.iter().enumerate().filter(|(_, input)| belongs_to(name(input), parameter));
    if runtime.job.inputs.len() < 2 {
        chosen.map(|(_, input)| input).for_each(visit);
        return Ok(());
    }
    let mut files = OrderedMap::<i64, &Input>::default();
    for (index, input) in chosen {
        let listing = files.entry(id(input, index)).or_insert(input);
        if last {
            *listing = input;
        }
    }
    files.into_values().for_each(visit);
    Ok(())
}

pub(super) fn is_own_job(job: &Value) -> bool {
    job.downcast::<Record>().is_some_and(|record| record.kind == Kind::Job)
}

/// GiB of a job's inputs, with compressed ones multiplied by `factor`.
pub(super) fn scaled_size(runtime: &mut Runtime, job: &Value, parameter: Option<&str>, factor: &Value) -> Outcome<f64> {
    let mut files = Vec::new();
    let is_compressed = |extension: &str| COMPRESSED_SUFFIXES.iter().any(|suffix| extension.ends_with(suffix));
    // For this job, one question to the host takes the place of several for each dataset.
    if is_own_job(job) {
        each_file(runtime, parameter, false, |input| files.push((input.size as f64, is_compressed(extension(input)))))?;
    } else {
        for dataset in of_parameter(runtime, job, parameter)? {
            let file = access::attribute(runtime, &dataset, "dataset")?;
            let extension = access::attribute(runtime, &dataset, "extension")?;
            files.push((size_of_file(runtime, &file)?, extension.as_str().is_some_and(is_compressed)));
        }
    }
    let not_a_number = || Raised::type_error("compression_factor must be a number");
    let bytes = files.into_iter().try_fold(0.0, |total, (size, is_compressed)| {
        Ok::<_, Raised>(total + if is_compressed { size * factor.as_f64().ok_or_else(not_a_number)? } else { size })
    })?;
    Ok(bytes / GIB)
}

pub(super) fn size_of_file(runtime: &mut Runtime, file: &Value) -> Outcome<f64> {
    let keywords = [("nice_size".into(), false.into()), ("calculate_size".into(), false.into())];
    let size = access::call_method(runtime, file, "get_size", Args { positional: &[], keywords: &keywords })?;
    ops::to_float(runtime, &size)
}

/// The file id, dataset and file of each of these inputs that has a dataset.
fn filled(runtime: &mut Runtime, inputs: &Value, parameter: Option<&str>) -> Outcome<Vec<(Key, Value, Value)>> {
    let mut found = Vec::new();
    if !ops::truth(runtime, inputs)? {
        return Ok(found);
    }
    for input in ops::collect(runtime, inputs)? {
        if parameter.is_some()
            && !belongs_to(access::attribute(runtime, &input, "name")?.as_str().unwrap_or_default(), parameter)
        {
            continue;
        }
        let dataset = access::attribute(runtime, &input, "dataset")?;
        let file = if dataset.is_none() { Value::None } else { access::attribute(runtime, &dataset, "dataset")? };
        if !file.is_none() {
            let id = access::attribute(runtime, &file, "id")?;
            found.push((ops::key(runtime, &id)?, dataset, file));
        }
    }
    Ok(found)
}

/// The datasets of one parameter or of all, each file once.
pub(super) fn of_parameter(runtime: &mut Runtime, job: &Value, parameter: Option<&str>) -> Outcome<Vec<Value>> {
    let inputs = access::attribute(runtime, job, "input_datasets")?;
    let mut datasets = Entries::default();
    for (id, dataset, _) in filled(runtime, &inputs, parameter)? {
        datasets.entry(id).or_insert(dataset);
    }
    Ok(datasets.into_values().collect())
}

/// Bytes of these inputs, each file once.
pub(super) fn total(runtime: &mut Runtime, inputs: &Value) -> Outcome<f64> {
    let files: Entries = filled(runtime, inputs, None)?.into_iter().map(|(id, _, file)| (id, file)).collect();
    files.values().try_fold(0.0, |total, file| Ok(total + size_of_file(runtime, file)?))
}

pub(super) fn attributes(runtime: &mut Runtime, inputs: &Value) -> Outcome {
    let mut described = Entries::default();
    for (id, _, file) in filled(runtime, inputs, None)? {
        let store = (Key::text("object_store_id"), access::attribute(runtime, &file, "object_store_id")?);
        let size = (Key::text("size"), size_of_file(runtime, &file)?.into());
        described.insert(id, runtime.dict([store, size].into_iter().collect())?);
    }
    runtime.dict(described)
}
