//! The job document as it is written, for its JSON Schema and TypeScript type. A test holds it to the keys of `read.rs`.

#![expect(dead_code, reason = "only the types' schemas are used")]

use alloc::borrow::Cow;

use allot_base::data::Data;
use allot_base::prelude::*;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::definition::Job;
use super::read::REQUIREMENTS;

impl JsonSchema for Job {
    fn schema_name() -> Cow<'static, str> {
        "Job".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = Document::json_schema(generator);
        if generator.contract().is_deserialize() {
            RecursiveTransform(as_lenient_as_the_reader).transform(&mut schema);
        }
        schema
    }
}

/// The reader takes a number for text, as in `version: 1.10`, and text for a number.
fn as_lenient_as_the_reader(schema: &mut Schema) {
    let Some(kinds) = schema.get_mut("type") else { return };
    let takes = |name: &str| *kinds == name || kinds.as_array().is_some_and(|all| all.iter().any(|kind| kind == name));
    if ["string", "number", "integer"].into_iter().any(takes) {
        let number = if takes("integer") { "integer" } else { "number" };
        *kinds = ["string", number].into_iter().chain(takes("null").then_some("null")).collect();
    }
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Either<A, B> {
    First(A),
    Second(B),
}

/// A number, or text with a unit.
type Quantity = Either<f64, String>;
type Mapping = OrderedMap<String, JobData>;

/// Any JSON value. `{$set: [...]}` is a set.
#[derive(JsonSchema)]
struct JobData(Data);

/// Everything a decision may know about one job. Sizes and times may be text, such as `"12 GiB"` and `"4h"`.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("required" = ["tool"]))]
struct Document {
    id: Option<Either<i64, String>>,
    /// Its id alone will do.
    tool: Either<String, Tool>,
    /// The email alone will do. Absent for an anonymous job.
    user: Option<Either<String, User>>,
    /// `{$input: NAME}` stands for that input's dataset.
    params: Option<Mapping>,
    inputs: Option<Vec<Input>>,
    history_tags: Option<Vec<String>>,
    state: Option<String>,
    resource_params: Option<Mapping>,
    destination_params: Option<Mapping>,
    /// In ISO 8601. With no offset it is UTC.
    now: Option<String>,
    /// What the submitter asked for. `mem` is GiB and `walltime` seconds.
    request: Option<Request>,
    /// What this user's running jobs hold.
    active: Option<Vec<Held>>,
    /// What the live host would say, by the dotted name that the rule uses.
    answers: Option<Mapping>,
}

#[derive(JsonSchema)]
#[schemars(inline, deny_unknown_fields, extend("required" = ["id"]))]
struct Tool {
    id: String,
    version: Option<String>,
    r#type: Option<String>,
    uuid: Option<String>,
    /// Galaxy's resource requirements. Sizes are MiB.
    #[schemars(extend("propertyNames" = {"enum": REQUIREMENTS}))]
    requirements: Option<OrderedMap<String, Option<f64>>>,
    requires_galaxy_python_environment: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(inline, deny_unknown_fields, extend("required" = ["email"]))]
struct User {
    id: Option<Either<i64, String>>,
    email: String,
    username: Option<String>,
    roles: Option<Vec<String>>,
    groups: Option<Vec<String>>,
    preferences: Option<JobData>,
}

#[derive(JsonSchema)]
#[schemars(inline, deny_unknown_fields, extend("required" = []))]
struct Input {
    name: Option<String>,
    /// Bytes.
    size: Option<Quantity>,
    extension: Option<String>,
    id: Option<i64>,
    object_store_id: Option<String>,
    metadata: Option<Mapping>,
}

#[derive(JsonSchema)]
#[schemars(inline, deny_unknown_fields, extend("required" = []))]
struct Request {
    /// For each task.
    cores: Option<f64>,
    /// On each node, as is `gpus`.
    mem: Option<Quantity>,
    gpus: Option<f64>,
    walltime: Option<Quantity>,
    accelerator: Option<JobData>,
    nodes: Option<i64>,
    tasks: Option<i64>,
    /// The three totals are worked out from the other amounts unless they are given.
    total_cores: Option<f64>,
    total_mem: Option<Quantity>,
    total_gpus: Option<f64>,
    exclusive: Option<bool>,
    partition: Option<String>,
    account: Option<String>,
    qos: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(inline, deny_unknown_fields, extend("required" = ["pool"]))]
struct Held {
    pool: String,
    cores: Option<f64>,
    mem: Option<Quantity>,
    gpus: Option<f64>,
    oversize: Option<bool>,
}
