//! The schemas of jobs and suites have the keys that their readers take. `web/tests/schemas.js` validates documents.

use std::collections::BTreeSet;

use allot_core::suite::Suite;
use allot_core::{DocumentKind, Job, SourceFile, schema};
use serde_json::{Value, json};

/// Unlike any real key, so that a reader answers it with all that it knows.
const UNKNOWN: &str = "zzzzzzzzzzzzzzzz";

fn schema_of(document: DocumentKind) -> Value {
    serde_json::to_value(schema(document)).unwrap()
}

/// The keys of each mapping that a schema describes.
fn described(schema: &Value) -> BTreeSet<BTreeSet<String>> {
    let own = schema["properties"].as_object().map(|keys| keys.keys().cloned().collect());
    let inner = schema.as_object().into_iter().flat_map(|object| object.values());
    inner.chain(schema.as_array().into_iter().flatten()).flat_map(described).chain(own).collect()
}

fn listed_in(help: Option<String>) -> BTreeSet<String> {
    help.unwrap().split('`').skip(1).step_by(2).map(String::from).collect()
}

#[test]
fn the_job_schema_has_the_readers_keys() {
    let odd = json!({UNKNOWN: 1});
    let jobs = ["tool", "user", "request"].map(|key| json!({key: odd})).into_iter();
    let jobs = jobs.chain(["inputs", "active"].map(|key| json!({key: [odd]}))).chain([odd.clone()]);
    let read = jobs.map(|job| listed_in(Job::from_json(&job.to_string()).unwrap_err().help)).collect();
    assert_eq!(described(&schema_of(DocumentKind::Job)), read, "edit job/schema.rs, then run `cargo xtask types`");
}

#[test]
fn the_suite_schema_has_the_readers_keys_and_expects_those_of_a_decision() {
    let job = json!({"tool": "t"});
    let read = [
        json!({"version": 1, UNKNOWN: 1, "tests": [{"job": job}]}),
        json!({"version": 1, "tests": [{"job": job, UNKNOWN: 1}]}),
        json!({"version": 1, "tests": [{"job": job, "expect": {UNKNOWN: 1}}]}),
    ]
    .map(|suite| listed_in(Suite::read(SourceFile::new("", &suite.to_string())).err().unwrap().remove(0).help));
    let own = &described(&schema_of(DocumentKind::Suite)) - &described(&schema_of(DocumentKind::Job));
    assert_eq!(own, read.clone().into(), "edit suite/schema.rs, then run `cargo xtask types`");

    let decision = schema_of(DocumentKind::Decision);
    let parts = [&decision, &decision["definitions"]["Placement"], &decision["definitions"]["Reason"]];
    let keys = parts.iter().filter_map(|part| part["properties"].as_object()).flat_map(|keys| keys.keys().cloned());
    // A decision's place moves whenever a file is edited, so no test may expect it.
    let expectable = keys.chain(["status".into()]).filter(|key| key != "place").collect();
    assert_eq!(read[2], expectable);
}
