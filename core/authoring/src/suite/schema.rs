//! A suite as it is written, for its JSON Schema. A test holds it to the keys of `read.rs`.

#![expect(dead_code, reason = "only the types' schemas are used")]

use alloc::borrow::Cow;

use allot_base::prelude::*;
use allot_model::job::Job;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::definition::{Suite, VERSION};
use super::read::{DECISION_KEYS, STATUSES};

/// The keys that only hold YAML anchors.
const ANCHORS: &str = "^[._]";

impl JsonSchema for Suite {
    fn schema_name() -> Cow<'static, str> {
        "Suite".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Document::json_schema(generator)
    }
}

/// Tests of rules: jobs, and the parts of their decisions that are expected.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("patternProperties" = {ANCHORS: true}))]
struct Document {
    #[schemars(extend("const" = VERSION))]
    version: i64,
    /// The rule files, in load order.
    #[schemars(default)]
    rules: Paths,
    /// The files of template variables.
    #[schemars(default)]
    vars: Paths,
    #[schemars(length(min = 1))]
    tests: Vec<Test>,
}

#[derive(Default, JsonSchema)]
#[schemars(untagged)]
enum Paths {
    One(String),
    Many(Vec<String>),
    #[default]
    #[schemars(skip)]
    None,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("patternProperties" = {ANCHORS: true}))]
struct Test {
    /// By default, the tool's id.
    #[schemars(extend("type" = ["string", "number"]))]
    name: Option<String>,
    job: Job,
    /// Without one, each random draw gives its likeliest outcome.
    #[schemars(default)]
    seed: u64,
    /// Any keys of the decision. `allot test --update` fills in an empty one.
    #[schemars(default, schema_with = "expectation")]
    expect: (),
}

fn expectation(_: &mut SchemaGenerator) -> Schema {
    let value = |key| if key == "status" { json_schema!({"enum": STATUSES}) } else { true.into() };
    let keys: alloc::collections::BTreeMap<_, _> = DECISION_KEYS.iter().map(|key| (*key, value(*key))).collect();
    json_schema!({
        "type": ["object", "null"],
        "properties": keys,
        "patternProperties": {ANCHORS: true},
        "additionalProperties": false,
    })
}
