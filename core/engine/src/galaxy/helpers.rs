//! TPV's `helpers` module, quirks included.

use core::slice::from_ref;

use allot_base::prelude::*;
use allot_lang::script::{access, chance, classes, host, ops};
use allot_lang::value::{Args, Function, Module, Name, Operator, Outcome, Raised, Runtime, Value};

use super::{datasets, params};
use crate::objects::EntityObject;
use allot_lang::script::version;

/// A helper's parameters, for checking a call without running it.
pub struct Signature {
    pub name: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

macro_rules! helpers {
    ($runtime:ident; $($name:ident($($required:ident),*; $($optional:ident),*) $body:block)*) => {
        pub static SIGNATURES: &[Signature] = &[$(Signature {
            name: stringify!($name),
            required: &[$(stringify!($required)),*],
            optional: &[$(stringify!($optional)),*],
        }),*];

        static FUNCTIONS: &[Function] = &[$(Function {
            name: stringify!($name),
            call: |$runtime, args| {
                let ([$($required),*], [$($optional),*]) =
                    args.bind(stringify!($name), [$(stringify!($required)),*], [$(stringify!($optional)),*])?;
                $body
            },
        }),*];
    };
}

const COMPRESSION_FACTOR: f64 = 3.4;

helpers! { runtime;
    job_args_match(job, app, args;) { params::args_match(runtime, job, app, args).map(Value::from) }
    weighted_random_sampling(destinations;) { sample_destinations(runtime, destinations) }
    weighted_choice(items;) { choose(runtime, items) }
    tool_version_eq(tool, version;) { compare_versions(runtime, tool, Operator::Equal, version) }
    tool_version_gte(tool, version;) { compare_versions(runtime, tool, Operator::GreaterOrEqual, version) }
    tool_version_gt(tool, version;) { compare_versions(runtime, tool, Operator::Greater, version) }
    tool_version_lte(tool, version;) { compare_versions(runtime, tool, Operator::LessOrEqual, version) }
    tool_version_lt(tool, version;) { compare_versions(runtime, tool, Operator::Less, version) }
    tag_values_match(entity; match_tag_values, exclude_tag_values) {
        let has_all = !tags_held(runtime, entity, match_tag_values)?.contains(&false);
        Ok((has_all && !tags_held(runtime, entity, exclude_tag_values)?.contains(&true)).into())
    }
    concurrent_job_count_for_tool(app, tool; user) { count_jobs(runtime, app, tool, user) }
    get_tool_resource_field(tool, field_name;) { resource_field(runtime, tool, field_name) }
    input_size(job;) {
        if datasets::is_own_job(job) {
            return datasets::input_size(runtime).map(Value::from);
        }
        let inputs = access::attribute(runtime, job, "input_datasets")?;
        Ok((datasets::total(runtime, &inputs)? / datasets::GIB).into())
    }
    get_input_size(job; param_name, estimate_uncompressed_size, compression_factor) {
        let estimates = ops::truth(runtime, estimate_uncompressed_size.unwrap_or(&Value::Bool(true)))?;
        let factor = compression_factor.unwrap_or(&Value::Float(COMPRESSION_FACTOR));
        let factor = if estimates { factor } else { &Value::Float(1.0) };
        datasets::scaled_size(runtime, job, parameter(param_name)?, factor).map(Value::from)
    }
    get_input_datasets(job; param_name) {
        datasets::of_parameter(runtime, job, parameter(param_name)?).and_then(|found| runtime.list(found))
    }
    get_input_dataset(job, param_name;) {
        Ok(datasets::of_parameter(runtime, job, parameter(Some(param_name))?)?.into_iter().next().into())
    }
    get_dataset_size(dataset;) { datasets::size_of_file(runtime, dataset).map(Value::from) }
    get_dataset_attributes(datasets;) { datasets::attributes(runtime, datasets) }
    calculate_dataset_total(datasets;) { datasets::total(runtime, datasets).map(Value::from) }
    sum_total(prev, current;) { ops::binary(runtime, Operator::Add, prev, current) }
    parse_version(version;) { parse_version(runtime, version) }
}

/// What `helpers` has besides its functions: constants, and what TPV's module happens to import.
pub const OTHER_NAMES: &[&str] = &[
    "GIGABYTES",
    "DEFAULT_COMPRESSION_FACTOR",
    "COMPRESSED_EXTENSION_SUFFIXES",
    "log",
    "logging",
    "operator",
    "random",
    "re",
    "reduce",
    "model",
    "Entity",
    "Destination",
];

pub static MODULE: Module = Module { name: "tpv.core.helpers", functions: FUNCTIONS, classes: &[], other };

fn other(runtime: &mut Runtime, name: &str) -> Option<Value> {
    let member =
        |runtime: &mut Runtime, module| allot_lang::script::host::importable(runtime, module)?.member(runtime, name);
    match name {
        "GIGABYTES" => Some(datasets::GIB.into()),
        "DEFAULT_COMPRESSION_FACTOR" => Some(COMPRESSION_FACTOR.into()),
        "COMPRESSED_EXTENSION_SUFFIXES" => runtime.tuple(datasets::COMPRESSED_SUFFIXES.map(Value::from)).ok(),
        "log" => allot_lang::script::modules::logging::logger(runtime).ok(),
        "logging" | "operator" | "random" | "re" => host::import(runtime, name).ok(),
        "model" => host::import(runtime, "galaxy.model").ok(),
        "reduce" => member(runtime, "functools"),
        "Entity" | "Destination" => member(runtime, "tpv.core.entities"),
        _ => None,
    }
}

fn parameter(name: Option<&Value>) -> Outcome<Option<&str>> {
    match name {
        None | Some(Value::None) => Ok(None),
        Some(Value::Str(name)) => Ok(Some(name)),
        Some(_) => Err(Raised::type_error("param_name must be a string")),
    }
}

fn version_text(value: &Value) -> Outcome<&str> {
    value.as_str().ok_or_else(|| {
        let message = format!("expected string or bytes-like object, got '{}'", classes::class_of(value).name);
        Raised::type_error(message).with_help(Some("put the version in quotes".into()))
    })
}

fn compare_versions(runtime: &mut Runtime, tool: &Value, operator: Operator, other: &Value) -> Outcome {
    let own = access::attribute(runtime, tool, "version")?;
    if own.is_none() || other.is_none() {
        return Ok(Value::None);
    }
    let (own, other) = (version_text(&own)?, version_text(other)?);
    runtime.step(own.len() + other.len())?;
    Ok(operator.holds_for(version::compare(own, other)).into())
}

fn parse_version(runtime: &mut Runtime, text: &Value) -> Outcome {
    let written = version_text(text)?;
    runtime.step(written.len())?;
    if let version::ToolVersion::Legacy(pieces) = version::ToolVersion::parse(written) {
        runtime.allocate_items(pieces.len())?;
        return runtime.object(version::LegacyVersion { text: written.into(), pieces });
    }
    let module = host::import(runtime, "packaging.version")?;
    access::call_method(runtime, &module, "Version", Args::of(from_ref(text)))
}

/// For each of the values, whether the entity has a tag with it. A rejected tag counts too.
fn tags_held(runtime: &mut Runtime, entity: &Value, values: Option<&Value>) -> Outcome<Vec<bool>> {
    let values = values.unwrap_or(&Value::None);
    let values = if ops::truth(runtime, values)? { ops::collect(runtime, values)? } else { Vec::new() };
    let held = values.into_iter().map(|value| {
        if let (Some(tags), Some(name)) = (EntityObject::plain_tags(entity), value.as_str().filter(|it| !it.is_empty()))
        {
            return runtime.step(1 + tags.len() / 4).map(|()| tags.iter().any(|tag| *tag.name == *name));
        }
        let tags = access::attribute(runtime, entity, "tpv_tags")?;
        let args = Args { positional: &[], keywords: &[("tag_value".into(), value)] };
        let found = access::call_method(runtime, &tags, "filter", args)?;
        Ok(ops::iterate(runtime, &found)?.next(runtime)?.is_some())
    });
    held.collect()
}

fn weight_of(runtime: &mut Runtime, mapping: &Value) -> Outcome<f64> {
    let weight = match mapping {
        Value::Dict(dict) => dict.get_str("weight").unwrap_or(Value::Int(1)),
        _ => access::call_method(runtime, mapping, "get", Args::of(&["weight".into(), Value::Int(1)]))?,
    };
    match weight.as_f64() {
        Some(weight) => Ok(weight.max(0.0)),
        None => {
            ops::binary(runtime, Operator::Greater, &Value::Int(0), &weight)?;
            ops::to_float(runtime, &weight)
        }
    }
}

/// With any weight other than 1 the draws repeat, so some items may be missing from the result.
fn draw(runtime: &mut Runtime, items: &[Value], weights: &[f64], count: usize) -> Outcome<Vec<Value>> {
    let is_weighted = weights.iter().any(|weight| *weight != 1.0) && weights.iter().any(|weight| *weight > 0.0);
    let drawn = match is_weighted {
        true => chance::choices(runtime, items.len(), Some(weights), count)?,
        false => chance::sample(runtime, items.len(), count)?,
    };
    Ok(drawn.into_iter().filter_map(|index| items.get(index).cloned()).collect())
}

fn sample_destinations(runtime: &mut Runtime, destinations: &Value) -> Outcome {
    let items = if ops::truth(runtime, destinations)? { ops::collect(runtime, destinations)? } else { Vec::new() };
    let key = Name::new("weight");
    let weights = items.iter().map(|destination| {
        if let Some(None) = EntityObject::plain_setting(destination, "params", &key) {
            return Ok(1.0);
        }
        let params = access::attribute(runtime, destination, "params")?;
        if ops::truth(runtime, &params)? { weight_of(runtime, &params) } else { Ok(1.0) }
    });
    let weights = weights.collect::<Outcome<Vec<_>>>()?;
    draw(runtime, &items, &weights, items.len()).and_then(|drawn| runtime.list(drawn))
}

fn choose(runtime: &mut Runtime, items: &Value) -> Outcome {
    if !ops::truth(runtime, items)? {
        return Err(Raised::value_error("weighted_choice requires a non-empty list of items"));
    }
    let items = ops::collect(runtime, items)?;
    let weights = items.iter().map(|item| weight_of(runtime, item)).collect::<Outcome<Vec<_>>>()?;
    Ok(draw(runtime, &items, &weights, 1)?.pop().into())
}

fn resource_field(runtime: &mut Runtime, tool: &Value, field: &Value) -> Outcome {
    let is_own_tool =
        tool.downcast::<super::record::Record>().is_some_and(|record| record.kind == super::kind::Kind::Tool);
    let field = field.as_str().unwrap_or_default();
    if is_own_tool {
        return Ok(runtime.job.tool.provided(field).into());
    }
    let mut described = allot_model::job::Tool::default();
    if tool.downcast::<host::Handle>().is_some() {
        let requirements = access::attribute(runtime, tool, "resource_requirements")?;
        for requirement in ops::collect(runtime, &requirements)? {
            let kind = access::attribute(runtime, &requirement, "resource_type")?;
            match access::call_method(runtime, &requirement, "get_value", Args::default()) {
                Ok(amount) => described.requirements.extend(kind.as_str().map(Str::from).zip(amount.as_f64())),
                Err(raised) if raised.is(&allot_lang::value::exceptions::NOT_IMPLEMENTED_ERROR) => {}
                Err(raised) => return Err(raised),
            }
        }
    }
    Ok(described.provided(field).into())
}

/// Counts the queued and running jobs of any version of the tool, through the host's database session.
fn count_jobs(runtime: &mut Runtime, app: &Value, tool: &Value, user: Option<&Value>) -> Outcome {
    const NAME: &str = "helpers.concurrent_job_count_for_tool";
    if let Some(answer) = runtime.answer(NAME)? {
        return Ok(answer);
    }
    let tool_id = access::attribute(runtime, tool, "id")?;
    query_job_count(runtime, app, &tool_id, user.filter(|user| !user.is_none())).map_err(|raised| {
        if !raised.is(&allot_lang::value::exceptions::HOST_UNAVAILABLE) {
            return raised;
        }
        let refusal = runtime.host.missed.take().and_then(|missed| missed.refusal);
        host::unavailable(runtime, NAME, refusal)
    })
}

fn query_job_count(runtime: &mut Runtime, app: &Value, tool_id: &Value, user: Option<&Value>) -> Outcome {
    let walk = |runtime: &mut Runtime, start: &Value, path: &str| {
        path.split('.').try_fold(start.clone(), |value, name| access::attribute(runtime, &value, name))
    };
    let call = |runtime: &mut Runtime, of: &Value, method: &str, argument: &Value| {
        access::call_method(runtime, of, method, Args::of(from_ref(argument)))
    };
    let session = walk(runtime, app, "model.context")?;
    let job = host::import_from(runtime, "galaxy.model", "Job")?;
    let columns = walk(runtime, &job, "table.c")?;

    let mut conditions = Vec::new();
    if let Some(user) = user {
        let (column, id) = (walk(runtime, &columns, "user_id")?, walk(runtime, user, "id")?);
        conditions.push(ops::binary(runtime, Operator::Equal, &column, &id)?);
    }
    let (column, states) = (walk(runtime, &columns, "state")?, runtime.list(vec!["queued".into(), "running".into()])?);
    conditions.push(call(runtime, &column, "in_", &states)?);
    let column = walk(runtime, &columns, "tool_id")?;
    conditions.push(match tool_id.as_str().and_then(|id| id.rsplit_once('/')) {
        Some((stem, _)) => call(runtime, &column, "like", &format!("{stem}/%").as_str().into())?,
        None => ops::binary(runtime, Operator::Equal, &column, tool_id)?,
    });

    let id = walk(runtime, &job, "id")?;
    let query = call(runtime, &session, "query", &id)?;
    let query = access::call_method(runtime, &query, "filter", Args::of(&conditions))?;
    access::call_method(runtime, &query, "count", Args::default())
}
